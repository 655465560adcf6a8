"""The plugins' raw tables, and each number of pi.h under its own name."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from . import _library
from ._library import CONSTANTS, TABLES, lib, text


def __getattr__(name: str) -> int:
    if name not in CONSTANTS:
        raise AttributeError(f"pinion.pi has no {name}")
    return CONSTANTS[name]


class Plugin:
    """A plugin's function tables. Each function is an attribute, and returns PI's result code.

    `name` is the plugin's, such as "cuda". Pass handles as integers, and pointers as with ctypes.
    """

    def __init__(self, record: Any) -> None:
        # `record` is a pinion_plugin.
        self.name = text(record.name)
        self._slots: dict[str, tuple[int, list[str]]] = {}
        self._add_slots(record.pi, TABLES["pi"], len(TABLES["pi"]))
        if record.ext:
            count = ctypes.c_size_t.from_address(record.ext).value // 8 - 1
            self._add_slots(record.ext + 8, TABLES["ext"], count)

    def _add_slots(self, table: int, functions: dict[str, list[str]], count: int) -> None:
        addresses = (ctypes.c_size_t * count).from_address(table)
        for (name, parameters), address in zip(functions.items(), addresses, strict=False):
            self._slots[name] = address, parameters

    def __getattr__(self, name: str) -> Callable[..., int]:
        if name.startswith("_") or name not in self._slots:
            raise AttributeError(f"the tables have no {name}")
        address, parameters = self._slots[name]
        prototype = ctypes.CFUNCTYPE(ctypes.c_int, *(getattr(ctypes, p) for p in parameters))
        function: Callable[..., int] = prototype(address)
        setattr(self, name, function)
        return function

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._slots]

    def __repr__(self) -> str:
        return f"<pinion.pi.Plugin {self.name}>"

    def check(self, result: int) -> None:
        """Raises this thread's last error of the plugin, unless `result` is success."""
        if result != 0:
            message = ctypes.c_char_p()
            self.piPluginGetLastError(ctypes.byref(message))
            raise _library.error_for(result, text(message.value or b""))

    def query(self, function: str, *arguments: Any) -> bytes:
        """Calls a GetInfo function by its name, and gives the bytes of the answer.

        `arguments` are those before the last three, which are the size and place of the answer.
        """
        size = ctypes.c_size_t()
        self.check(getattr(self, function)(*arguments, 0, None, ctypes.byref(size)))
        answer = ctypes.create_string_buffer(size.value)
        self.check(getattr(self, function)(*arguments, size, answer, None))
        return answer.raw


@functools.cache
def plugins() -> dict[str, Plugin]:
    """The plugins that can be loaded, by name. They are never unloaded."""
    loader = _library.new_handle(lib.pinion_loader_open, None)
    found: dict[str, Plugin] = {}
    index = 0
    while record := lib.pinion_loader_get(loader, index):
        if record.contents.pi:
            found.setdefault(text(record.contents.name), Plugin(record.contents))
        index += 1
    return found
