"""Programs, and launching their kernels."""

import ctypes
import functools
import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._library import (
    CONSTANTS,
    SIZE_LIMIT,
    TIMED_OUT,
    TYPES,
    c_text,
    check,
    layout_of,
    lib,
    new_handle,
    pointer_to,
    sized,
    text,
)
from .array import Shape
from .fast_launch import HEAD, NO_GRID, with_fast_call
from .lifetime import owned
from .parameter import Parameter
from .session import WAIT_LIMIT, Session
from .source import source_in
from .struct_layout import Layouts

KINDS = {
    CONSTANTS[f"PINION_PARAMETER_{kind.upper()}"]: kind
    for kind in ("value", "global", "constant", "local", "image", "sampler")
}
GRID_FIELDS = {"size": "Q", "global": "3Q", "local": "3Q", "offset": "3Q", "dimensions": "I"}
GRID = struct.Struct("<" + layout_of("pinion_grid", **GRID_FIELDS))
NO_SIZES = (0, 0, 0)


def _sizes(given: Shape, name: str) -> tuple[int, ...]:
    try:
        listed = given if isinstance(given, Sequence) or np.ndim(given) else [given]
        sizes = tuple(map(operator.index, listed))  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"{name} is {given!r}, but must be whole numbers") from None
    if not 1 <= len(sizes) <= 3 or min(sizes) < 0 or max(sizes) >= SIZE_LIMIT:
        raise ValueError(f"{name} is {given!r}, but must be 1 to 3 numbers from 0 up")
    return sizes


def _grid_of(grid: Shape, local: Shape | None, offset: Shape | None) -> bytes:
    words = list(_sizes(grid, "grid"))
    dimensions = len(words)
    words += NO_SIZES[dimensions:]
    for name, given in ("local", local), ("offset", offset):
        sizes = NO_SIZES[:dimensions] if given is None else _sizes(given, name)
        if len(sizes) != dimensions or (name == "local" and given is not None and 0 in sizes):
            raise ValueError(f"{name} is {given!r}, which does not suit the grid {grid!r}")
        words += sizes + NO_SIZES[dimensions:]
    return GRID.pack(GRID.size, *words, dimensions)


def _head_of(
    program: int, name: bytes, count: int, grid: Shape, local: Shape | None, offset: Shape | None
) -> tuple[Any, ...]:
    """See NO_GRID."""
    shape = _grid_of(grid, local, offset)
    head = HEAD.pack(program, pointer_to(name).value, pointer_to(shape).value, count, WAIT_LIMIT)
    return grid, local, offset, head, shape


class _Launch(NamedTuple):
    words: tuple[object, ...]  # the arguments of pinion_run
    packed: bytes  # the same for pinion_run_packed
    held: list[bytes]  # what those point to


class Kernel:
    """A kernel of a Program. Calling it enqueues a launch on the device's main queue.

    `name` is the kernel's, and `parameters` is a tuple of Parameter. `handle` is the `pi_kernel`,
    for queries: launches share it, so do not set its arguments.
    """

    def __init__(self, program: "Program", name: str) -> None:
        self.name = name
        self._session, self._layouts = program._session, program._layouts
        # Not the Program itself, which holds its kernels: a cycle would put off their release.
        self._program, self._program_owner = program._handle, vars(program)["_finalizer"]
        self._c_name = c_text(name, "the name")
        self.handle = handle = new_handle(
            lib.pinion_program_get_kernel, program._handle, self._c_name
        )
        count = self._session.plugin.query(
            "piKernelGetInfo", handle, CONSTANTS["PI_KERNEL_INFO_NUM_ARGS"]
        )
        self.parameters = tuple(
            self._parameter(handle, i) for i in range(int.from_bytes(count, "little"))
        )
        head_of = functools.partial(_head_of, self._program, self._c_name, len(self.parameters))
        self._recent_grid = functools.lru_cache(maxsize=64, typed=True)(head_of)
        self._last_grid: tuple[Any, ...] = NO_GRID
        self.__class__ = with_fast_call(Kernel, self.parameters)

    def _parameter(self, handle: int, index: int) -> Parameter:
        name, type_name, kind, size, flags = (
            self._session.plugin.query(
                "pinionKernelGetParameterInfo",
                handle,
                index,
                CONSTANTS[f"PINION_PARAMETER_INFO_{what}"],
            ).rstrip(b"\0")
            for what in ("NAME", "TYPE_NAME", "KIND", "SIZE", "TYPE_FLAGS")
        )
        return Parameter(
            self._session,
            self._layouts,
            self.name,
            text(name) or f"#{index}",
            text(type_name),
            KINDS[int.from_bytes(kind, "little")],
            int.from_bytes(size, "little"),
            int.from_bytes(flags, "little"),
        )

    def _launch_of(
        self, arguments: tuple[Any, ...], grid: Shape, local: Shape | None, offset: Shape | None
    ) -> _Launch:
        if len(arguments) != len(self.parameters):
            raise TypeError(
                f"{self._signature()} takes {len(self.parameters)} arguments, not {len(arguments)}"
            )
        pairs = zip(self.parameters, arguments, strict=True)
        held: list[bytes] = []
        block = b"".join([parameter._argument(value, held) for parameter, value in pairs])
        try:
            *_, head, shape = self._recent_grid(grid, local, offset)
        except TypeError:  # such as for a list, which has no hash
            *_, head, shape = self._recent_grid.__wrapped__(grid, local, offset)
        words = self._program, self._c_name, shape, len(arguments), block
        return _Launch(words, head + block, held)

    def __call__(
        self, *arguments: Any, grid: Shape, local: Shape | None = None, offset: Shape | None = None
    ) -> None:
        """Enqueues a launch, and returns at once.

        `grid` is the number of work-items, in up to three dimensions with the fastest first.
        `local` is the size of a work-group, which must divide the grid; by default the device
        chooses. `offset` is the global ID of the first work-item.
        """
        launch = self._launch_of(arguments, grid, local, offset)
        while (result := lib.pinion_run_packed(launch.packed)) == TIMED_OUT:
            self._session.throttle()
        check(result)

    def _signature(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.parameters))})"

    def __repr__(self) -> str:
        return f"<pinion.Kernel {self._signature()} on {self._session.id}>"


def _constant(name: str | int, value: Any) -> Any:
    if not isinstance(value, bytes | bool | np.generic):
        raise TypeError(f"constant {name!r} needs a size: give a NumPy scalar, a bool or bytes")
    data = value if isinstance(value, bytes) else np.asarray(value).tobytes()
    return TYPES["pinion_constant"](
        c_text(str(name), "a constant's name"), pointer_to(data), len(data)
    )


class Program:
    """Code that has been built for a device. `Device.build` makes one.

    Its kernels are its attributes, as in `program.saxpy`, and its items, as in `program["saxpy"]`.
    """

    def __init__(
        self,
        session: Session,
        code: str | bytes,
        options: str | Sequence[str],
        constants: Mapping[str | int, Any],
    ) -> None:
        if not isinstance(options, Sequence) or not all(isinstance(one, str) for one in options):
            raise TypeError(f"options are a str or a list of them, not {options!r:.200}")
        options = options if isinstance(options, str) else " ".join(options)
        values = [_constant(name, value) for name, value in constants.items()]
        given = sized(
            "pinion_code",
            options=c_text(options, "options"),
            constant_count=len(values),
            constants=(TYPES["pinion_constant"] * len(values))(*values),
        )
        if not isinstance(code, str | bytes):
            raise TypeError(f"code is source or a binary, as a str or bytes, not {code!r:.200}")
        if (source := source_in(code)) is not None:
            given.source = source
        elif isinstance(code, bytes):
            given.binary, given.binary_size = pointer_to(code), len(code)
        self._session = session
        self._layouts = Layouts(session, source, options)
        self._kernels: dict[str, Kernel] = {}
        self._handle = owned(
            self,
            lib.pinion_program_release,
            new_handle(lib.pinion_build_code, session.handle, ctypes.byref(given)),
        )
        for name in {"dtype", "handle"}.intersection(self._names()):
            vars(self)[name] = self[name]  # a kernel keeps its name

    @functools.cached_property
    def handle(self) -> int:
        """The `pi_program`, which is valid while this object or one of its kernels lives."""
        handle: int = lib.pinion_program_get_handle(self._handle)
        return handle

    def dtype(self, name: str) -> np.dtype[Any]:
        """The NumPy dtype of a struct or union of the source, as the device lays it out.

        `name` is its typedef or its tag. Arrays and vectors among its members get a shape, and
        nested structs become records. A member that is declared by a macro is left as padding. The
        first call for each struct builds the source once more.
        """
        return self._layouts.dtype_of(name)

    def __getitem__(self, name: str) -> Kernel:
        """The kernel of that name."""
        if name not in self._kernels:
            if name not in (names := self._names()):
                raise KeyError(f"the program has no kernel {name!r}; it has: {', '.join(names)}")
            self._kernels[name] = Kernel(self, name)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            kernel = self.__dict__[name] = self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None
        return kernel

    def _names(self) -> list[str]:
        program = lib.pinion_program_get_handle(self._handle)
        names = self._session.plugin.query(
            "piProgramGetInfo", program, CONSTANTS["PI_PROGRAM_INFO_KERNEL_NAMES"]
        )
        return [name for name in text(names.rstrip(b"\0")).split(";") if name]

    def __dir__(self) -> list[str]:
        return self._names()

    def __repr__(self) -> str:
        return (
            f"<pinion.Program of {', '.join(self._names()) or 'no kernels'} on {self._session.id}>"
        )
