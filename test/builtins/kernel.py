"""Kernels that make some calls, with a case for each work-item, and the judging of the results."""

import numpy as np
from calls import Memory
from inputs import GROUP

PARAMETERS = "global const uchar *in, constant uchar *fixed, global uchar *out"
PRELUDE = """
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
"""
# In elements of vectors. A larger kernel takes longer to build than its parts would.
KERNEL_SIZE = 16


class Buffer:
    """Arrays laid end to end, each aligned for any vector."""

    def __init__(self):
        self.parts, self.size = [], 0

    def add(self, array):
        assert array.nbytes % 128 == 0
        self.parts.append(array)
        self.size += array.nbytes
        return self.size - array.nbytes

    def bytes(self):
        parts = [np.ascontiguousarray(part).view(np.uint8).ravel() for part in self.parts]
        return np.concatenate([*parts, np.zeros(1, np.uint8)])


def padded(rows, type):
    """A vector of three takes the room of four."""
    return np.pad(rows, [(0, 1), (0, 0)]) if type.width == 3 else rows


class Kernel:
    """All of its calls have the same number of cases."""

    def __init__(self, calls):
        self.calls, self.count = calls, calls[0].count
        self.inputs, self.constants, self.outputs = Buffer(), Buffer(), Buffer()
        self.checks = []  # a call, what it may give, and how to find that in the outputs
        self.body = "\n".join(map(self.statement, calls))

    def source(self, name, in_lanes):
        """A kernel that uses a sub-group function always runs in lanes."""
        return f"""
            kernel void {name}({PARAMETERS}) {{
                local long16 shared[{3 * GROUP}];
                const size_t i = get_global_id(0);
                {"sub_group_barrier(0);" if in_lanes else ""}
                {self.body}
            }}"""

    def statement(self, call):
        before, arguments, after = [], [], []
        for type, argument in zip(call.overload.parameters, call.arguments, strict=True):
            if isinstance(argument, Memory):
                before, after = self.memory(call, type, argument)
                arguments.append(f"({type.space} {type.name} *)(p + {argument.skip})")
            else:
                elements = self.elements("in", self.inputs.add(argument), type)
                arguments.append(f"({type.name})({', '.join(elements)})")
        text = f"{call.overload.name}({', '.join(arguments)});"
        if call.result:
            type, shape = call.overload.result, call.result.low.shape
            at = self.outputs.add(np.full(shape, 55, type.dtype))
            self.checks.append((call, call.result, at, shape, False))
            text = f"const {type.name} r = {text}"
            for j, element in enumerate(self.elements("out", at, type)):
                after.append(f"{element} = r{f'.s{j:x}' if type.width > 1 else ''};")
        return "\n".join(["{", *before, text, *after, "}"])

    def elements(self, buffer, at, type):
        name = "ulong" if type.element == "size_t" else type.element
        starts = range(0, type.width * self.count, self.count)
        return [f"((global {name} *)({buffer} + {at}))[i + {start}]" for start in starts]

    def memory(self, call, type, memory):
        """Gives the statements that point `p` at a work-item's room, and those that copy it out."""
        rows, element, space = padded(memory.before, type), type.element, type.space
        size = len(rows)
        if space == "constant":
            start = f"(constant {element} *)(fixed + {self.constants.add(rows.T)})"
            return [f"constant {element} *p = {start} + i * {size};"], []
        at = self.outputs.add(rows.T)
        if memory.after:
            self.checks.append((call, memory.after, at, rows.T.shape, True))
        room = f"global {element} *room = (global {element} *)(out + {at}) + i * {size};"
        if space in ("global", "generic"):
            return [room, f"global {element} *p = room;"], []
        own = {
            "local": f"local {element} *p = (local {element} *)(shared + 3 * get_local_id(0));",
            "private": f"{element} p[{size}] __attribute__((aligned(128)));",
        }[space]
        each = f"for (int k = 0; k < {size}; ++k)"
        return [room, own, f"{each} p[k] = room[k];"], [f"{each} room[k] = p[k];"]

    def faults(self, device, launch):
        """Runs the kernel, and describes a wrong case of each call that has one."""
        buffers = [device.array(b.bytes()) for b in (self.inputs, self.constants, self.outputs)]
        launch(*buffers, grid=self.count, local=GROUP)
        outputs = buffers[-1].numpy()
        for call, allowed, at, shape, by_case in self.checks:
            found = np.ndarray(shape, allowed.dtype, outputs, at)
            found = found.T[: len(allowed.low)] if by_case else found
            wrong = allowed.refuses(found)
            if wrong.any():
                row, case = np.argwhere(wrong)[0]
                given = [x[:, case].tolist() for x in call.arguments if not isinstance(x, Memory)]
                yield (
                    f"{call.overload.declaration} is wrong in {wrong.any(axis=0).sum()} of "
                    f"{self.count} cases: for {', '.join(map(str, given))}, element {row} of "
                    f"{'the memory' if by_case else 'the result'} is {found[row, case].item()!r}, "
                    f"not {allowed.describe((row, case))}"
                )


def kernels_of(calls):
    waiting, size = [], 0
    for call in calls:
        size += call.overload.width
        if waiting and (size > KERNEL_SIZE or call.count != waiting[0].count):
            yield Kernel(waiting)
            waiting, size = [], call.overload.width
        waiting.append(call)
    if waiting:
        yield Kernel(waiting)


def program_source(kernels, in_lanes):
    """Each overload is declared, so that a call reaches it and none that it converts to."""
    declarations = [call.overload.declaration for kernel in kernels for call in kernel.calls]
    parts = [PRELUDE, *(f"__attribute__((overloadable)) {text};" for text in declarations)]
    return "\n".join(parts + [kernel.source(f"k{i}", in_lanes) for i, kernel in enumerate(kernels)])
