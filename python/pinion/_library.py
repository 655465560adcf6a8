"""libpinion through ctypes, declared from tables.json, which the build makes of the headers."""

import ctypes
import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import BuildError, Error, KernelError, OutOfMemoryError

TABLES = json.loads(Path(__file__).with_name("tables.json").read_text())
CONSTANTS: dict[str, int] = TABLES["constants"]  # of the plugins' headers
LIBRARY: Path = Path(__file__).parent / TABLES["library"]
TIMED_OUT: int = TABLES["runtime_constants"]["PINION_TIMED_OUT"]
FOREVER: int = TABLES["runtime_constants"]["PINION_FOREVER"]
SIZE_LIMIT = 1 << 63

lib = ctypes.CDLL(str(LIBRARY))
TYPES: dict[str, Any] = {}  # the structs and callbacks, by their names in C


def _ctype(name: str | None) -> Any:
    if name is None:
        return None
    if name.endswith("*"):
        return ctypes.POINTER(TYPES[name[:-1]])
    return TYPES[name] if name in TYPES else getattr(ctypes, name)


def _declare() -> None:
    for name, signature in TABLES["callbacks"].items():
        TYPES[name] = ctypes.CFUNCTYPE(*map(_ctype, signature))
    for name, described in TABLES["structs"].items():
        fields = [(field, _ctype(of) * n if n else _ctype(of)) for field, of, n in described]
        TYPES[name] = type(name, (ctypes.Structure,), {"_fields_": fields})
    for name, signature in TABLES["functions"].items():
        function = getattr(lib, name)
        function.restype, *function.argtypes = map(_ctype, signature)


_declare()


def sized(name: str, **values: Any) -> Any:
    """A struct that starts with its own size. The fields that are not given are 0."""
    return TYPES[name](ctypes.sizeof(TYPES[name]), **values)


def layout_of(name: str, **letters: str) -> str:
    """A format for the struct module that packs those fields of a C struct, and zeros the rest.

    A launch packs its structs this way, since making ctypes objects would cost more than it does.
    """
    layout = ""
    for field, letter in letters.items():
        layout += f"{getattr(TYPES[name], field).offset - struct.calcsize(f'<{layout}')}x{letter}"
    return f"{layout}{ctypes.sizeof(TYPES[name]) - struct.calcsize(f'<{layout}')}x"


ARGUMENT = struct.Struct("<" + layout_of("pinion_launch_argument", kind="i", value="Q", size="Q"))
VALUE, POINTER_KIND, LOCAL, SAMPLER, MEMORY, RING, INLINE = (
    TABLES["runtime_constants"][f"PINION_ARGUMENT_{kind}"]
    for kind in ("VALUE", "POINTER", "LOCAL", "SAMPLER", "MEMORY", "RING", "INLINE")
)


def pointer_to(data: bytes) -> ctypes.c_void_p:
    """The pointer, and any struct that it is stored in, keeps `data` alive."""
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p)


def text(data: bytes) -> str:
    return data.decode(errors="replace")


def c_text(value: str, name: str) -> bytes:
    if "\0" in value:
        raise ValueError(f"{name} has a null character")
    return value.encode(errors="surrogateescape")


def error_for(code: int, message: str) -> Error:
    if code == CONSTANTS["PINION_KERNEL_FAULT"]:
        return KernelError(message, code)
    is_shortage = code == CONSTANTS["PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE"]
    return (OutOfMemoryError if is_shortage else Error)(message, code)


def check(code: int) -> None:
    """Raises the last error, less the name of the C function, unless `code` is success."""
    if code == 0:
        return
    message = text(lib.pinion_last_error()).partition(": ")[2]
    if code == TIMED_OUT:
        raise TimeoutError(message)
    if code != CONSTANTS["PI_ERROR_BUILD_PROGRAM_FAILURE"]:
        raise error_for(code, message)
    log = text(lib.pinion_last_build_log()).strip()
    error = BuildError(message if log in message else f"{message}\nThe whole log:\n{log}", code)
    error.log = log
    raise error


def new_handle(create: Callable[..., int], *arguments: Any) -> int:
    """Calls a C function that returns a new handle through its last parameter, and gives that."""
    handle = ctypes.c_void_p()
    check(create(*arguments, ctypes.byref(handle)))
    return handle.value or 0
