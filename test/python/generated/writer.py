"""Random kernels whose results the language defines, whatever order work-items run in.

Their text is both OpenCL C and C, after dialect.h. Every work-item writes only its own elements.
"""

import random

SIZE = 1024  # words of `in`; an index is brought into it by the code or by a guard
OUTPUTS = 20  # words of `out` for each work-item
PERIOD = 2**30  # `far` and `far_out` have elements only round the multiples of this index
REACH = 2048  # and this many on each side

WORDS = ["a", "b", "c", "d"]
OTHERS = {"s8": "char", "u8": "uchar", "s16": "short", "u16": "ushort", "s64": "long"}
TYPES = ["char", "uchar", "short", "ushort", "int", "int", "uint", "uint", "long", "ulong"]
# All are odd, so that no two IDs have one product.
NEAR_PERIODS = ["1u", "3u", "0x3FFFFFFFu", "0x40000001u", "0x7FFFFFFFu", "0x80000001u", "~0u"]
MULTIPLIERS = [*NEAR_PERIODS, "2654435761u", "0x10001u", "0x4001u", "0x4000000000000001ul"]
LIMITS = ["0u", "0x7FFFFFE3u", "0x80000005u", "0xFFFFFFD9u"]


class KernelWriter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.labels = 0
        self.has_barriers = self.random.random() < 0.5
        self.has_collectives = self.random.random() < 0.3
        self.hashed = f"({self.one_of(*TYPES[2:])})(id * {self.one_of(*MULTIPLIERS)})"
        self.own_far = self.far_index("id")

    def one_of(self, *choices):
        """Callables are called, so that only the chosen one costs anything."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def number(self, most=9):
        return self.random.randint(1, most)

    def uniform(self):
        return self.one_of("n", "m", "(uint)get_group_id(0)", "y", f"{self.number(40)}u")

    def offset(self):
        return self.one_of(self.uniform, *self.counters)

    def moving(self):
        """An unsigned value with a stride, which may be large."""
        step = self.one_of(
            *("x", "x", "x", "lx", "id", "(2000 - x)", "get_global_id(0)"),
            f"x * {self.number(5)}",
            f"{self.one_of('x', 'lx', 'id')} * {self.one_of(*MULTIPLIERS)}",
            f"(x << {self.number(31)})",
        )
        return f"({step} {self.one_of('+', '+', '-')} {self.offset()})"

    def regular(self):
        """What the compiler may find, or guess, a stride in."""
        moved = f"(uint){self.moving()}"
        return self.one_of(
            moved,
            moved,
            f"({moved} % n)",
            f"({moved} / n)",
            f"({moved} & {self.one_of(7, 63, 'n', '(m - 1)')})",
            f"({moved} >> {self.number(self.one_of(6, 31))})",
            f"(uint)((int){moved} {self.one_of('/', '%')} (int)n)",
            f"(uint)((long){self.moving()} >> {self.one_of(1, 32, 62)})",
            f"min({moved}, {self.uniform()})",
            f"(uint)clamp((int){moved}, 0, (int)n)",
            f"(uint)({self.one_of(*TYPES[:4])})({moved} + {self.one_of(0, 100, 32740)})",
            f"({moved} < n ? {moved} : m)",
        )

    def index(self):
        return f"({self.one_of(self.regular, self.regular, *WORDS)}) % {SIZE}"

    def array(self, name, *more):
        return f"((global const {self.one_of('uint', 'uint', 'uchar', 'ushort', *more)} *){name})"

    def guarded_load(self):
        at = f"({self.one_of(*TYPES)}){self.one_of(self.regular, self.moving)}"
        before = self.one_of(0, 0, 9)
        guard = f"(ulong){at} + {before} < {SIZE // 4}"
        return f"({guard} ? (uint)({self.array('in', 'ulong')} + {before})[{at}] : 5u)"

    def far_index(self, small):
        """Of `far`, for any number up to 600. It may wrap from one lane to the next."""
        at = f"{small} * {self.one_of('1u', *NEAR_PERIODS)} + {self.one_of(*LIMITS)}"
        return f"({self.one_of('int', 'int', 'uint')})({at})"

    def far_load(self):
        def is_near(at):
            return f"((ulong){at} + {REACH}) % {PERIOD} < {2 * REACH}"

        def fits(at):
            return f"{at} == (int){at}"

        far = self.array("far")
        any_index = f"({self.one_of(*TYPES[2:8])})({self.moving()} + {self.one_of(*LIMITS)})"
        # Signed arithmetic, which would overflow in the lanes that the guard leaves idle.
        small = f"(int)({self.one_of('x', 'lx')} - {self.offset()})"
        factor = self.one_of(1, 1, -1, 2, 0x40000001, -0x3FFFFFFF)
        added = f"(int)({self.one_of(*LIMITS)} + {self.uniform()})"
        product = f"((long){small} * {factor})"
        total = f"({product} + {added})"
        return self.one_of(
            f"{far}[{self.far_index(f'(x + {self.offset()})')}]",
            f"{far}[(long){self.far_index('lx')} + {self.offset()}]",
            f"{far}[(int)get_global_id(0)]",
            f"({is_near(any_index)} ? {far}[{any_index}] : 3u)",
            f"({fits(product)} && {fits(total)} ? {far}[{small} * {factor} + {added}] : 7u)",
        )

    def value(self, depth=2):
        if depth == 0:
            other = f"(uint){self.one_of(*OTHERS)}"
            return self.one_of(*WORDS, other, *self.counters, self.uniform, self.regular)

        def inner():
            return self.value(depth - 1)

        def signed_quotient():
            kind = self.one_of("char", "short", "int", "long")
            return f"(uint)(({kind}){inner()} {self.one_of(*'/%')} (int)({inner()} % 50 + 1))"

        return self.one_of(
            lambda: f"({inner()} {self.one_of(*'+-*^&|')} {inner()})",
            lambda: f"({inner()} {self.one_of('>>', '<<')} ({inner()} & 31))",
            lambda: f"({inner()} {self.one_of(*'/%')} ({inner()} | 1))",
            signed_quotient,
            lambda: f"(uint)(({inner()} + 0x100000000ul) * {inner()} >> 29)",
            lambda: f"({self.condition()} ? {inner()} : {inner()})",
            lambda: f"{self.one_of('min', 'max', 'rotate', 'mul_hi')}({inner()}, {inner()})",
            lambda: f"(uint)sqrt((float){inner()})",
            lambda: f"(uint){self.array('in')}[{self.index()}]",
            lambda: f"own[{inner()} % 5]",
            lambda: f"v[{self.one_of(0, 3, lambda: f'{inner()} % 4')}]",
            self.guarded_load,
            self.guarded_load,
            lambda: f"(uint){self.far_load()}",
            lambda: f"(uint){self.far_load()}",
        )

    def condition(self):
        kind = self.one_of(*TYPES)
        return self.one_of(
            lambda: f"{self.regular()} {self.one_of('<', '>=', '==', '!=')} {self.uniform()}",
            lambda: f"({kind}){self.moving()} <= ({kind}){self.uniform()}",
            lambda: f"lx < {self.uniform()}",
            lambda: f"{self.value(0)} % {self.number(3) + 1} == 0",
            lambda: f"{self.uniform()} > {self.uniform()}",
        )

    def loop(self, bound, body, jump=None):
        """With `jump`, a condition, it may be entered in the middle."""
        counter = f"i{len(self.counters)}"
        self.counters.append(f"(uint){counter}")
        start, text = f"{self.one_of('uint', 'int', 'uchar', 'long')} {counter} = 0;", body()
        if jump:
            self.labels += 1
            label = f"inside{self.labels}"
            start += f" if ({jump}) goto {label};"
            text = f"{self.simple(False)}\n{label}:;\n{text}"
        self.counters.pop()
        return f"{{ {start} for (; {counter} < {bound}; ++{counter}) {{\n{text}}} }}"

    def exit(self, in_loop):
        ways = ["break", "continue"] if in_loop else []
        ways += [] if self.has_barriers else ["return"]
        return f"if ({self.condition()}) {self.one_of(*ways)};" if ways else ""

    def store(self):
        value = self.value(1)
        quads = "((global uint4 *)(out + {} * count))".format
        return self.one_of(
            f"out[{self.number(3)} * count + id] ^= {value};",
            f"((global {self.one_of('uchar', 'char')} *)out)[16 * count + id] += {value};",
            f"out[6 * count - 1 - id] = {value};",
            f"STORE_PAIR(v[0] + {value}, v[2], id, out + 6 * count);",
            f"atomic_add(out + 12 * count + {self.value(0)} % 4, {value});",
            f"if ((ulong){self.hashed} < count) (out + 13 * count)[{self.hashed}] += {value};",
            f"((global ushort *)(out + 14 * count))[2 * id + 1] -= {value};",
            f"{quads(16)}[id / 4][id % 4] += {value};",
            f"if (id % 2) SET_ODD({quads(18)}[id / 2], {value}, a);"
            f" else SET_EVEN({quads(18)}[id / 2], b, c);",
            f"far_out[{self.own_far}] += {value};",
        )

    def simple(self, in_loop):
        target, other = self.one_of(*WORDS), self.one_of(*OTHERS)
        return self.one_of(
            lambda: f"{target} = {self.value()};",
            lambda: f"{target} += {self.value()};",
            lambda: f"{target} = {self.regular()};",
            lambda: f"{other} = {self.one_of(self.moving, f'(ulong){other} * {self.value(1)}')};",
            lambda: f"own[{self.value(0)} % 5] = {self.value(1)};",
            lambda: f"v = ROTATED(v) + ((global const uint4 *)in)[{self.index()} / 4];",
            *[self.store] * 4,
            lambda: self.exit(in_loop),
        )

    def statement(self, depth, in_loop):
        def block(looping=in_loop):
            return self.block(depth - 1, looping)

        def loop():
            bound = f"{self.one_of(self.uniform, *WORDS)} % 6"
            return self.loop(bound, lambda: block(True), self.one_of(None, None, self.condition))

        nested = [
            lambda: f"if ({self.condition()}) {{\n{block()}}}",
            lambda: f"if ({self.condition()}) {{\n{block()}}} else {{\n{block()}}}",
            loop,
            lambda: f"switch ({self.value(0)} % 4) {{\ncase 0: {block()}case 1: {block()}break;\n"
            f"case 3: {block()}}}",
        ]
        return self.one_of(*[lambda: self.simple(in_loop)] * 4, *(nested if depth else []))

    def block(self, depth, in_loop=False):
        return "".join(self.statement(depth, in_loop) + "\n" for _ in range(self.number(2)))

    def exchange(self):
        target = self.one_of(*WORDS)
        if self.has_collectives and self.number(3) != 1:
            function = self.one_of("reduce", "scan_inclusive")
            return f"{target} += work_group_{function}_add({self.value(1)});\n"
        return (
            f"shared[place] = {self.value(1)};\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            f"{target} += shared[{self.one_of(self.regular, 'a')} % size];\n"
            f"{self.block(1)}barrier(CLK_LOCAL_MEM_FENCE);\n"
        )

    def together(self, depth):
        """Code that all of a group's work-items go through in the same way."""
        if depth == 0:
            return self.one_of(self.exchange, self.exchange, lambda: self.block(1))

        def inner():
            return self.together(depth - 1)

        def alike():
            return f"({self.one_of('n', '(uint)get_group_id(0)', *self.counters)} + m) % 2"

        def loop():
            jump = self.one_of(None, None, alike)
            return self.loop(f"m % {self.number(3) + 1}", lambda: self.block(0) + inner(), jump)

        return self.one_of(
            lambda: self.block(2),
            self.exchange,
            loop,
            loop,
            lambda: f"if ({alike()}) {{{inner()}}}",
        )

    def kernel(self, name):
        body = "\n".join(self.together(3) if self.has_barriers else self.block(2) for _ in range(2))
        others = " ".join(f"{kind} {other} = x;" for other, kind in OTHERS.items())
        return f"""
kernel void {name}(global uint *out, global const uint *in, ulong far, ulong far_words, uint n,
                   uint m) {{
local uint shared[512];
global uint *const far_out = (global uint *)far_words;
const uint x = get_global_id(0) - get_global_offset(0), y = get_global_id(1), lx = get_local_id(0);
const uint id = y * get_global_size(0) + x, count = get_global_size(0) * get_global_size(1);
const uint place = get_local_id(1) * get_local_size(0) + lx;
const uint size = get_local_size(0) * get_local_size(1);
uint a = in[id % {SIZE}], b = x, c = n, d = 0, own[5] = {{1, 2, 3, n, x}};
{others}
uint4 v = {{a, b, c, d}};
{body}
out[id] = a + 3 * b + 5 * c + 7 * d + own[m % 5];
out[15 * count + id] = (ulong)s64 / 3 + s8 + 3 * u8 + 5 * s16 + 7 * u16;
((global uint4 *)out)[2 * count + id] = v;
}}
"""
