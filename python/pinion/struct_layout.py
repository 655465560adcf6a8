"""The sizes and dtypes of a program's structs, as the device's own compiler lays them out.

No driver reports them. So the source is built again, with one more kernel that stores the answers.
"""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._library import CONSTANTS, c_text, lib, new_handle
from .errors import BuildError
from .session import Session
from .struct_source import Definitions, Member, Members

# The letter by which both struct and NumPy know each type of OpenCL C.
LETTERS = {
    **{"char": "b", "short": "h", "int": "i", "long": "q"},
    **{"uchar": "B", "ushort": "H", "uint": "I", "ulong": "Q"},
    **{"half": "e", "float": "f", "double": "d"},
}
WIDTHS = 1, 2, 3, 4, 8, 16
# Each type that a member may have, with its scalar and its width. Its code is its place, from 1 on.
NUMBERS = [
    ("bool", "?", 1),
    *(
        (f"{name}{n if n > 1 else ''}", letter, n)
        for name, letter in LETTERS.items()
        for n in WIDTHS
    ),
]


def _classifier() -> str:
    """Defines PINION_CODE(x), which is 0 for a type that is no number. The source may have left a
    macro of any name behind."""
    lines = []
    for name, letter, width in NUMBERS:
        extension = "fp64" if letter == "d" else "fp16" if letter == "e" and width > 1 else ""
        lines += [
            f"#ifdef cl_khr_{extension}" if extension else "#if 1",
            f"#undef {name}",
            f"#define PINION_IS_{name}(x) __builtin_types_compatible_p(__typeof__(x), {name})",
            f"#else\n#define PINION_IS_{name}(x) 0\n#endif",
        ]
    choices = (f"PINION_IS_{name}(x) ? {code} :" for code, (name, _, _) in enumerate(NUMBERS, 1))
    return "\n".join([*lines, f"#define PINION_CODE(x) ({' '.join(choices)} 0)\n"])


def _run_probe(session: Session, program: int, count: int) -> list[int]:
    """Goes through the table, so that no recording, profile or earlier work is involved."""
    plugin, context = session.plugin, lib.pinion_device_get_context(session.handle)
    answers = (ctypes.c_uint64 * count)()
    kernel, queue, buffer = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    size, one, byref = ctypes.sizeof(answers), ctypes.c_size_t(1), ctypes.byref
    with contextlib.ExitStack() as held:
        handle = lib.pinion_program_get_handle(program)
        plugin.check(plugin.piKernelCreate(handle, b"pinion_layout", byref(kernel)))
        held.callback(plugin.piKernelRelease, kernel)
        plugin.check(plugin.piQueueCreate(context, session.device, 0, byref(queue)))
        held.callback(plugin.piQueueRelease, queue)
        flags = CONSTANTS["PI_MEM_FLAGS_ACCESS_RW"] | CONSTANTS["PI_MEM_FLAGS_HOST_PTR_COPY"]
        plugin.check(plugin.piMemBufferCreate(context, flags, size, answers, byref(buffer), None))
        held.callback(plugin.piMemRelease, buffer)
        plugin.check(plugin.piextKernelSetArgMemObj(kernel, 0, None, byref(buffer)))
        plugin.check(
            plugin.piEnqueueKernelLaunch(queue, kernel, 1, None, byref(one), None, 0, None, None)
        )
        plugin.check(
            plugin.piEnqueueMemBufferRead(queue, buffer, True, 0, size, answers, 0, None, None)
        )
    return list(answers)


class _Place:
    """A member of the struct `root`, such as "a[0].b", and the expressions that describe it."""

    def __init__(self, root: str, prefix: str, member: Member) -> None:
        paths = [prefix + member.name + "[0]" * n for n in range(member.rank + 1)]
        self.inner_prefix = f"{paths[-1]}."
        self.offset = f"__builtin_offsetof({root}, {paths[0]})"
        self.sizes = [f"sizeof((({root} *)0)->{path})" for path in paths]
        self.code = f"PINION_CODE((({root} *)0)->{paths[-1]})"


def _questions(root: str, prefix: str, members: Members) -> Iterator[str]:
    for member in members:
        if isinstance(member, str):
            yield member
            continue
        place = _Place(root, prefix, member)
        yield from (place.offset, *place.sizes, place.code)
        yield from _questions(root, place.inner_prefix, member.inner or ())


def _record(
    root: str, prefix: str, members: Members, start: int, size: int, answers: dict[str, int]
) -> np.dtype[Any]:
    fields: dict[str, tuple[np.dtype[Any], int]] = {}
    for member in members:
        if isinstance(member, str) or (place := _Place(root, prefix, member)).code not in answers:
            continue
        offset, sizes = answers[place.offset], [answers[one] for one in place.sizes]
        shape = [whole // max(part, 1) for whole, part in zip(sizes, sizes[1:], strict=False)]
        if code := answers[place.code]:
            _, letter, width = NUMBERS[code - 1]
            element = np.dtype(letter)
            if width > 1:  # in an array, a vector of 3 shows the fourth component that pads it
                shape.append(sizes[-1] // element.itemsize if shape else width)
        elif member.inner is not None:
            element = _record(root, place.inner_prefix, member.inner, offset, sizes[-1], answers)
        else:
            element = np.dtype(f"V{sizes[-1]}")
        fields[member.name] = np.dtype((element, tuple(shape))), offset - start
    formats, offsets = ([field[n] for field in fields.values()] for n in (0, 1))
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    record: np.dtype[Any] = np.dtype(layout)
    return record


class Layouts:
    """Answers for one program, each of which costs a build the first time that it is asked for."""

    def __init__(self, session: Session, source: bytes | None, options: str) -> None:
        self._session, self._source, self._options = session, source, options
        self._sizes: dict[str, int | None] = {}
        self._dtypes: dict[str, np.dtype[Any]] = {}

    def _ask(self, source: bytes, questions: list[str], prelude: str = "") -> dict[str, int]:
        """The values of expressions. A line of the preprocessor among them may leave some out."""
        slots = {one: slot for slot, one in enumerate(questions) if not one.startswith("#")}
        lines = (
            f"pinion_out[{slots[one]}] = 1 + {one};" if one in slots else one for one in questions
        )
        head = "__kernel void pinion_layout(__global unsigned long *pinion_out) {"
        source += "\n".join(["\n", prelude, head, *lines, "}\n"]).encode()
        options = c_text(f"{self._options} -w", "options")
        program = new_handle(lib.pinion_build, self._session.handle, source, options)
        try:
            stored = _run_probe(self._session, program, len(questions))
        finally:
            lib.pinion_program_release(program)
        return {one: stored[slot] - 1 for one, slot in slots.items() if stored[slot]}

    def size_of(self, name: str) -> int | None:
        """None for a program that has no source, and for a type that it does not complete."""
        if self._source is not None and name not in self._sizes:
            try:
                [self._sizes[name]] = self._ask(self._source, [f"sizeof({name})"]).values()
            except BuildError:
                self._sizes[name] = None
        return self._sizes.get(name)

    @functools.cached_property
    def _definitions(self) -> Definitions:
        return Definitions(self._source or b"", self._options)

    def dtype_of(self, name: str) -> np.dtype[Any]:
        if self._source is None:
            raise ValueError(
                "the members of a struct are known only in a program built from source"
            )
        spellings, bare = self._definitions.spellings, name.rpartition(" ")[2]
        if bare not in spellings:
            known = ", ".join(spellings) or "none"
            raise ValueError(f"the source defines no struct {name!r}; it defines: {known}")
        if bare not in self._dtypes:
            root, members = spellings[bare], self._definitions.members_of(bare)
            whole = f"sizeof({root})"
            answers = self._ask(
                self._source, [whole, *_questions(root, "", members)], _classifier()
            )
            self._dtypes[bare] = _record(root, "", members, 0, answers[whole], answers)
            self._sizes[name] = self._sizes[root] = answers[whole]
        return self._dtypes[bare]
