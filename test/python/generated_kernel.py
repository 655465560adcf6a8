"""Random kernels whose results the language defines, whatever order work-items run in."""

import random

SIZE = 1024  # of the input; an index is brought into it by the code or by a guard
INTEGERS = ["a", "b", "c", "d"]


class KernelWriter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.has_barriers = self.random.random() < 0.5

    def one_of(self, *choices):
        """Callables are called, so that only the chosen one costs anything."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def number(self, most=9):
        return self.random.randint(1, most)

    def uniform(self):
        return self.one_of("n", "m", "(uint)get_group_id(0)", "y", f"{self.number(40)}u")

    def regular(self):
        """What the compiler may find, or guess, a stride in."""
        step = self.one_of("x", "x", "x", "lx", "id", f"x * {self.number(5)}", "(2000 - x)")
        moved = f"({step} {self.one_of('+', '+', '-')} {self.one_of(self.uniform, *self.counters)})"
        return self.one_of(
            moved,
            moved,
            f"({moved} % n)",
            f"({moved} / n)",
            f"({moved} & {self.one_of(7, 63, 'n', '(m - 1)')})",
            f"({moved} >> {self.number(6)})",
            f"min({moved}, {self.uniform()})",
            f"(uint)clamp((int){moved}, 0, (int)n)",
            f"(uint)(uchar){moved}",
            f"(uint)(short)({moved} + 32740)",
            f"({moved} < n ? {moved} : m)",
        )

    def index(self):
        return f"({self.one_of(self.regular, self.regular, *INTEGERS)}) % {SIZE}"

    def guarded_load(self):
        at = self.regular()
        array = self.one_of("in[{}]", "((global const uchar *)in)[{}]")
        return f"({at} < {SIZE} ? {array.format(at)} : 5u)"

    def value(self, depth=2):
        if depth == 0:
            return self.one_of(*INTEGERS, *self.counters, self.uniform, self.regular)

        def inner():
            return self.value(depth - 1)

        return self.one_of(
            lambda: f"({inner()} {self.one_of(*'+-*^&|')} {inner()})",
            lambda: f"({inner()} {self.one_of('+', '-', '>>', '<<')} {inner()})",
            lambda: f"({inner()} {self.one_of(*'/%')} ({inner()} | 1))",
            lambda: f"(uint)((int){inner()} {self.one_of(*'/%')} (int)({inner()} % 50 + 1))",
            lambda: f"(uint)(({inner()} + 0x100000000ul) * {inner()} >> 29)",
            lambda: f"({self.condition()} ? {inner()} : {inner()})",
            lambda: f"{self.one_of('min', 'max', 'rotate', 'mul_hi')}(0u+{inner()}, 0u+{inner()})",
            lambda: f"(uint)sqrt((float){inner()})",
            lambda: f"in[{self.index()}]",
            lambda: f"((global const ushort *)in)[{self.index()}]",
            lambda: f"own[{inner()} % 5]",
            lambda: f"v.{self.one_of(*'xyzw')}",
            self.guarded_load,
            self.guarded_load,
        )

    def condition(self):
        return self.one_of(
            lambda: f"{self.regular()} {self.one_of('<', '>=', '==', '!=')} {self.uniform()}",
            lambda: f"(int){self.regular()} <= (int){self.uniform()}",
            lambda: f"lx < {self.uniform()}",
            lambda: f"{self.value(0)} % {self.number(3) + 1} == 0",
            lambda: f"{self.uniform()} > {self.uniform()}",
        )

    def loop(self, bound, body):
        counter = f"i{len(self.counters)}"
        self.counters.append(counter)
        text = f"for (uint {counter} = 0; {counter} < {bound}; ++{counter}) {{\n{body()}}}"
        self.counters.pop()
        return text

    def exit(self, in_loop):
        ways = ["break", "continue"] if in_loop else []
        ways += [] if self.has_barriers else ["return"]
        return f"if ({self.condition()}) {self.one_of(*ways)};" if ways else ""

    def statement(self, depth, in_loop):
        target = self.one_of(*INTEGERS)
        simple = [
            lambda: f"{target} = {self.value()};",
            lambda: f"{target} += {self.value()};",
            lambda: f"{target} = {self.regular()};",
            lambda: f"own[{self.value(0)} % 5] = {self.value(1)};",
            lambda: f"out[{self.number(3)} * count + id] ^= {self.value()};",
            lambda: f"((global uchar *)out)[16 * count + id] += {self.value(1)};",
            lambda: f"out[6 * count - 1 - id] = {self.value(1)};",
            lambda: f"v = v.yzwx + ((global const uint4 *)in)[{self.index()} / 4];",
            lambda: f"vstore2(v.xz + {target}, id, out + 6 * count);",
            lambda: f"atomic_add(out + 12 * count + {self.value(0)} % 4, {self.value(1)});",
            lambda: self.exit(in_loop),
        ]

        def block(looping=in_loop):
            return self.block(depth - 1, looping)

        nested = [
            lambda: f"if ({self.condition()}) {{\n{block()}}}",
            lambda: f"if ({self.condition()}) {{\n{block()}}} else {{\n{block()}}}",
            lambda: self.loop(f"{self.one_of(self.uniform, target)} % 6", lambda: block(True)),
            lambda: f"switch ({self.value(0)} % 4) {{\ncase 0: {block()}case 1: {block()}break;\n"
            f"case 3: {block()}}}",
        ]
        return self.one_of(*simple, *(nested * 2 if depth else []))

    def block(self, depth, in_loop=False):
        return "".join(self.statement(depth, in_loop) + "\n" for _ in range(self.number(3)))

    def exchange(self):
        return (
            f"shared[place] = {self.value(1)};\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            f"{self.one_of(*INTEGERS)} += shared[{self.one_of(self.regular, 'a')} % size];\n"
            f"{self.block(1)}barrier(CLK_LOCAL_MEM_FENCE);\n"
        )

    def part(self):
        if not self.has_barriers:
            return self.block(3)
        return self.one_of(
            lambda: self.block(2),
            self.exchange,
            lambda: self.loop(f"m % {self.number(4)}", lambda: self.block(1) + self.exchange()),
            lambda: f"if (get_group_id(0) % 2) {{\n{self.exchange()}}}",
        )

    def kernel(self, name):
        body = "\n".join(self.part() for _ in range(3))
        return f"""
            kernel void {name}(global uint *out, global const uint *in, uint n, uint m) {{
                local uint shared[512];
                const uint x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0);
                const uint id = y * get_global_size(0) + x;
                const uint count = get_global_size(0) * get_global_size(1);
                const uint place = get_local_id(1) * get_local_size(0) + lx;
                const uint size = get_local_size(0) * get_local_size(1);
                uint a = in[id % {SIZE}], b = x, c = n, d = 0, own[5] = {{1, 2, 3, n, x}};
                uint4 v = (uint4)(a, b, c, d);
                {body}
                out[id] = a + 3 * b + 5 * c + 7 * d + own[m % 5];
                ((global uint4 *)out)[2 * count + id] = v;
            }}"""
