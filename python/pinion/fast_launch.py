"""A kernel's `__call__`, generated for the types of its parameters.

A loop over the parameters, a second Python function or a second argument for ctypes would each cost
a good part of a launch. Whatever the generated code cannot pack goes to the general `__call__`,
which also words the errors.
"""

import functools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._library import ARGUMENT, INLINE, TIMED_OUT, check, layout_of, lib
from .array import Array
from .parameter import Parameter

HEAD_FIELDS = "program", "kernel", "grid", "argument_count", "pending_limit"
HEAD = struct.Struct("<" + layout_of("pinion_packed_launch", **dict.fromkeys(HEAD_FIELDS, "Q")))
# A kernel's `_last_grid` has the grid, local size and offset of its last launch, the packed HEAD,
# and the bytes that this points to. A loop mostly gives the very same objects again. Sizes that
# could change, such as a list, never get there, since the cache before it cannot hash them.
NO_GRID = (object(), None, None, b"", b"")
CALL = """
def __call__(self, *arguments, grid, local=None, offset=None):
    try:
        [{names}] = arguments
        last = self._last_grid
        if grid is not last[0] or local is not last[1] or offset is not last[2]:
            last = self._last_grid = self._recent_grid(grid, local, offset)
        session = self._session
        block = pack(last[3], {words})
    except (TypeError, ValueError, OverflowError, struct.error):
        pass
    else:
        if not (result := run(block)):
            return
        if result != TIMED_OUT:
            check(result)
    general(self, *arguments, grid=grid, local=local, offset=offset)
"""
# This copy of the function has no argtypes, which ctypes would have to apply.
_run = lib["pinion_run_packed"]


@functools.cache
def _subclass(base: Any, signature: tuple[tuple[str, str | None], ...]) -> Any:
    scope = {"Array": Array, "struct": struct, "run": _run, "check": check, "TIMED_OUT": TIMED_OUT}
    layout, words = f"<{HEAD.size}s", []
    for i, (kind, letter) in enumerate(signature):
        if kind == "value" and letter:
            layout += layout_of("pinion_launch_argument", kind="i", value=letter, size="Q")
            words.append(f"{INLINE}, a{i}, {struct.calcsize(letter)}")
            continue
        layout += f"{ARGUMENT.size}s"
        if kind in ("global", "constant"):
            scope[f"dtype{i}"] = np.dtype(letter) if letter else None
            is_plain = (
                f"type(a{i}) is Array and a{i}._dtype is dtype{i} and a{i}._session is session"
            )
            words.append(f"a{i}._argument if {is_plain} else self.parameters[{i}]._pointer(a{i})")
        else:
            words.append(f"self.parameters[{i}]._object(a{i})")
    scope |= {"pack": struct.Struct(layout).pack, "general": base.__call__}
    names = ", ".join(f"a{i}" for i in range(len(signature)))
    exec(
        compile(CALL.format(names=names, words=", ".join(words)), f"{__file__}:CALL", "exec"), scope
    )
    call: Any = scope["__call__"]
    members = {"__call__": functools.wraps(base.__call__)(call), "__doc__": base.__doc__}
    return type(base.__name__, (base,), members | {"__module__": base.__module__})


def with_fast_call(base: Any, parameters: Sequence[Parameter]) -> Any:
    """A subclass of Kernel for these parameters, or Kernel itself if a value is no scalar."""
    if any(p.kind == "value" and (not p._letter or p._components > 1) for p in parameters):
        return base
    return _subclass(base, tuple((p.kind, p._letter) for p in parameters))
