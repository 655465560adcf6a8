"""libpinion's structs and functions, as ctypes needs them."""

import ctypes
import json
import struct
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from .errors import BuildError, Error, OutOfMemoryError

TABLES = json.loads(Path(__file__).with_name("tables.json").read_text())
CONSTANTS: dict[str, int] = TABLES["constants"]
LIBRARY: Path = Path(__file__).parent / TABLES["library"]
TIMED_OUT = -2001
FOREVER = 0xFFFFFFFF
SIZE_LIMIT = 1 << 63

lib = ctypes.CDLL(str(LIBRARY))

# A pinion_launch_argument, and its kinds.
ARGUMENT = struct.Struct("<i4xQQ")
VALUE, POINTER_KIND, LOCAL, SAMPLER, MEMORY, RING, INLINE = 0, 2, 3, 5, 7, 8, 9

NOTIFY = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, ctype) for ctype, names in groups for name in names.split()]


class Sized(ctypes.Structure):
    _fields_ = fields((c_size_t, "size"))

    def __init__(self, **values: Any) -> None:
        super().__init__(ctypes.sizeof(self), **values)


class Plugin(ctypes.Structure):
    _fields_ = fields(
        (c_char_p, "name path"),
        (c_int, "verdict"),
        (c_char_p, "reason version"),
        (c_void_p, "pi ext"),
    )


class Info(ctypes.Structure):
    _fields_ = fields(
        (c_size_t, "index"),
        (c_char_p, "id aliases identity name vendor driver"),
        (c_uint64, "type"),
        (c_bool, "shares_host_memory has_doubles has_images"),
        (c_uint32, "compute_units"),
        (c_uint64, "memory_size max_allocation local_memory_size"),
        (c_size_t, "max_group_size max_image_width max_image_height"),
        (c_char_p, "build_options"),
        (c_void_p, "settings"),
        (c_size_t, "setting_count"),
        (c_void_p, "setting_list"),
        (POINTER(Plugin), "plugin"),
        (c_void_p, "handle"),
    )


class ManagerOptions(Sized):
    _fields_ = fields(
        (c_char_p, "plugins device config settings"),
        (c_bool, "profiles"),
        (NOTIFY, "notify"),
        (c_void_p, "user_data"),
    )


class Choice(Sized):
    _fields_ = fields(
        (c_char_p, "selector"),
        (c_bool, "needs_doubles needs_images"),
        (c_uint64, "needs_memory"),
        (c_bool, "by_local_rank"),
        (c_void_p, "local_rank"),
    )


class Constant(ctypes.Structure):
    _fields_ = fields((c_char_p, "name value"), (c_size_t, "size"))


class Code(Sized):
    _fields_ = fields(
        (c_char_p, "source binary"),
        (c_size_t, "binary_size"),
        (c_char_p, "options"),
        (c_size_t, "constant_count"),
        (POINTER(Constant), "constants"),
    )


class Budget(Sized):
    _fields_ = fields((c_uint64, "total headroom in_use peak pooled available"))


class ProfileEntry(ctypes.Structure):
    _fields_ = fields((c_char_p, "tag"), (c_uint64, "count nanoseconds"))


class ImageFormat(ctypes.Structure):
    _fields_ = fields((c_uint32, "order channel"))


class RingOptions(Sized):
    _fields_ = fields((c_bool, "wraps_exactly always_copies"))


class RingInfo(ctypes.Structure):
    _fields_ = fields((c_size_t, "count element_size period"), (c_char_p, "copy_reason"))


def text(data: bytes) -> str:
    return data.decode(errors="replace")


def c_text(value: str, name: str) -> bytes:
    if "\0" in value:
        raise ValueError(f"{name} has a null character")
    return value.encode(errors="surrogateescape")


def error_for(code: int, message: str) -> Error:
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


def made(create: Callable[..., int], *arguments: Any) -> int:
    """The handle that a function leaves in its last parameter."""
    handle = c_void_p()
    check(create(*arguments, ctypes.byref(handle)))
    return handle.value or 0


def _declare() -> None:
    """Gives each function its result, and its parameters as a letter each."""
    letters = {
        "p": c_void_p,
        "s": c_char_p,
        "z": c_size_t,
        "u": c_uint32,
        "i": ctypes.c_int64,
        "f": ImageFormat,
    }
    results = {
        c_int: "loader_open:pp device_manager_create:pp choose:ppp wait:pu device_trim:p "
        "device_get_budget:pp device_get_profile:pzpp device_reset_profile:p build_code:ppp "
        "program_get_kernel:psp run:pppzp allocate:pzpp allocate_image:pfzzzpp read:ppz write:ppz "
        "fill:ppz ring_create:pzzpp ring_rotate:pi ring_get_mirror:pp ring_download:p "
        "ring_upload:p halo_create:pzpp ring_gather:pppz ring_scatter:pppz checkpoint_save:szppz "
        "checkpoint_open:sp checkpoint_restore:pzp",
        None: "device_manager_release:p close:p program_release:p memory_release:p ring_release:p "
        "halo_release:p checkpoint_close:p",
        c_char_p: "last_error: last_build_log: device_get_fallback_reason:p",
        c_void_p: "device_get_context:p device_get_queue:p program_get_handle:p "
        "memory_get_handle:p",
        POINTER(Plugin): "loader_get:pz",
        POINTER(Info): "device_get_info:p device_manager_get_info:pz",
        POINTER(RingInfo): "ring_get_info:p",
    }
    for result, functions in results.items():
        for name, parameters in (function.split(":") for function in functions.split()):
            function = getattr(lib, f"pinion_{name}")
            function.restype = result
            function.argtypes = [letters[letter] for letter in parameters]


_declare()
