"""The executor on nvcc's PTX, against Python, so that it shares no misreading with our compiler."""

import math
import random
import struct
from fractions import Fraction

from mocks import ForeignTest, require

THREADS = 96
FORMATS = {"h": ("e", "H"), "f": ("f", "I"), "d": ("d", "Q")}


def bits_of(value, kind):
    return struct.unpack(FORMATS[kind][1], struct.pack(FORMATS[kind][0], value))[0]


def real_of(bits, kind):
    real, word = FORMATS[kind]
    return struct.unpack(real, struct.pack(word, bits % 256 ** struct.calcsize(word)))[0]


def rounded(exact, kind, mode="rn"):
    """The bits of a number that is well within the type's range."""
    digits = {"h": 11, "f": 24, "d": 53}[kind]
    exponent = math.frexp(exact)[1] - (abs(exact) < 2 ** (math.frexp(exact)[1] - 1))
    unit = Fraction(2) ** max(exponent - digits, -24 if kind == "h" else -149)
    return bits_of(float(TO_INTEGER[mode](Fraction(exact) / unit) * unit), kind)


def signed(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def quotient(a, b):
    return math.trunc(Fraction(a, b))


class Inputs:
    """Three words for a thread, seen as the variables of PROLOGUE."""

    def __init__(self, generator, t):
        self.t = t
        self.a, self.b = (generator.getrandbits(64) >> generator.choice([0, 0, 40]) for _ in "ab")
        self.d = generator.uniform(1, 2) * 2 ** generator.randint(-6, 6) * generator.choice([-1, 1])
        self.u, self.v = self.a % 2**32, self.b % 2**32 | 1
        self.i, self.j = signed(self.u, 32), signed(self.v, 32)
        self.f = Fraction(real_of(rounded(self.d, "f"), "f"))
        self.g = Fraction(self.v % 4096 + 8192, 1024)
        self.h = Fraction(real_of(rounded(self.f, "h"), "h"))


PROLOGUE = """#include <cuda_fp16.h>
#include <stdio.h>
typedef unsigned long long U;
typedef long long L;
#define F __float_as_uint
#define D __double_as_longlong
#define H __half_as_ushort
__constant__ short primes[5] = {2, 3, 5, 7, -11};
__device__ int pair[2] = {40, 41}, *second = pair + 1;
__device__ __noinline__ int3 spread(int a, char b) { return {a, b, a ^ b}; }
extern "C" __global__ void k(U *words) {
    const unsigned t = threadIdx.x;
    U *out = words + t * COUNT;
    const U a = out[0], b = out[1];
    const double d = __longlong_as_double(out[2]);
    const unsigned u = a, v = b | 1;
    const int i = u, j = v;
    const float f = d, g = (v % 4096 + 8192) / 1024.f;
    const __half h = f;
    __shared__ unsigned shared[96], counts[4];
    shared[t] = u;
    counts[t % 4] = 0;
    __syncthreads();
    atomicAdd(counts, u), atomicMax((int *)counts + 1, i), atomicXor(counts + 2, u);
    atomicInc(counts + 3, 9);
    __syncthreads();
"""
TO_INTEGER = {"rn": round, "rz": math.trunc, "rd": math.floor, "ru": math.ceil}

# Each gets the thread's inputs.
EXACT = {
    "a * b + u": lambda x: x.a * x.b + x.u,
    "(L)i * j": lambda x: x.i * x.j,
    "__umul64hi(a, b)": lambda x: x.a * x.b >> 64,
    "__mul64hi(a, b)": lambda x: signed(x.a, 64) * signed(x.b, 64) >> 64,
    "__mulhi(i, j)": lambda x: x.i * x.j >> 32,
    "__mul24(i, j)": lambda x: signed(signed(x.i, 24) * signed(x.j, 24), 32),
    "((unsigned __int128)a * b + ((unsigned __int128)u << 64) - ~b) >> 60": lambda x: (
        x.a * x.b + (x.u << 64) - (~x.b % 2**64) >> 60
    ),
    "i / j": lambda x: quotient(x.i, x.j),
    "(L)a % j": lambda x: signed(x.a, 64) - quotient(signed(x.a, 64), x.j) * x.j,
    "a / v": lambda x: x.a // x.v,
    "(short)i >> (v & 15)": lambda x: signed(x.i, 16) >> (x.v & 15),
    "(signed char)u * (unsigned char)v": lambda x: signed(x.u, 8) * (x.v & 255),
    "min(i, j) + (U)max(u, v)": lambda x: min(x.i, x.j) + max(x.u, x.v),
    "__sad(i, j, u)": lambda x: (abs(x.i - x.j) + x.u) % 2**32,
    "__popcll(a) * 100 + __clz(u)": lambda x: x.a.bit_count() * 100 + 32 - x.u.bit_length(),
    "__ffsll(a)": lambda x: (x.a & -x.a).bit_length(),
    "__brev(u)": lambda x: int(f"{x.u:032b}"[::-1], 2),
    "u >> 5 & 0x3FF": lambda x: x.u >> 5 & 0x3FF,
    "(int)(u << 7) >> 20": lambda x: signed(x.u << 7, 32) >> 20,
    "__byte_perm(u, v, 0x5072)": lambda x: sum(
        ((x.v << 32 | x.u) >> 8 * byte & 255) << 8 * at for at, byte in enumerate([2, 7, 0, 5])
    ),
    "__funnelshift_l(u, v, t)": lambda x: ((x.v << 32 | x.u) << x.t % 32 >> 32) % 2**32,
    "__funnelshift_rc(u, v, t)": lambda x: ((x.v << 32 | x.u) >> min(x.t, 32)) % 2**32,
    "primes[u % 5] + *second": lambda x: [2, 3, 5, 7, -11][x.u % 5] + 41,
    "spread(i, j).z": lambda x: x.i ^ signed(x.j, 8),
    "F(fminf(f, -g / 8))": lambda x: rounded(min(x.f, -x.g / 8), "f"),
    "F(copysignf(g, f))": lambda x: rounded(math.copysign(x.g, x.f), "f"),
    "F(__saturatef(f))": lambda x: rounded(min(max(x.f, 0), 1), "f"),
    "F(rintf(f) + 2 * floorf(f))": lambda x: rounded(round(x.f) + 2 * math.floor(x.f), "f")
    or ((-0.5 <= x.f < 0) << 31),
    "__float2int_rz(f * 1e30f)": lambda x: 2**31 - 1 if x.f > 0 else -(2**31),
    "__float2uint_rz(sqrtf(f) * 0)": lambda x: 0,
    "(sqrtf(f) < g) + 2 * !(sqrtf(f) >= g)": lambda x: 3
    if x.f > 0 and x.f < x.g**2
    else 2 * (x.f < 0),
    "H(__hfma(h, h, h))": lambda x: rounded(x.h * x.h + x.h, "h"),
    "H(__hmul2(__halves2half2(g, h), __halves2half2(h, 3)).y)": lambda x: rounded(x.h * 3, "h"),
    "H(__double2half(d))": lambda x: rounded(x.d, "h"),
}
ROUNDED = {
    "F(__fadd_MODE(f, g))": lambda x, mode: rounded(x.f + x.g, "f", mode),
    "F(__fmaf_MODE(f, g, f))": lambda x, mode: rounded(x.f * x.g + x.f, "f", mode),
    "F(__fdiv_MODE(f, g))": lambda x, mode: rounded(x.f / x.g, "f", mode),
    "D(__dmul_MODE(d, g))": lambda x, mode: rounded(Fraction(x.d) * x.g, "d", mode),
    "D(__drcp_MODE(d))": lambda x, mode: rounded(1 / Fraction(x.d), "d", mode),
    "F(__ull2float_MODE(a))": lambda x, mode: rounded(x.a, "f", mode),
    "D(__ll2double_MODE(a))": lambda x, mode: rounded(signed(x.a, 64), "d", mode),
    "F(__double2float_MODE(d))": lambda x, mode: rounded(x.d, "f", mode),
    "H(__float2half_MODE(f))": lambda x, mode: rounded(x.f, "h", mode),
    "__double2ll_MODE(d)": lambda x, mode: TO_INTEGER[mode](x.d),
}
EXACT |= {
    text.replace("MODE", mode): lambda x, function=function, mode=mode: function(x, mode)
    for text, function in ROUNDED.items()
    for mode in TO_INTEGER
}

# Each gets the thread's index, and the `u` of its warp and of its block.
COLLECTIVE = {
    "shared[95 - t]": lambda t, warp, block: block[95 - t],
    "counts[0]": lambda t, warp, block: sum(block) % 2**32,
    "counts[1]": lambda t, warp, block: max(u for u in block if u < 2**31),
    "counts[3]": lambda t, warp, block: THREADS % 10,
    "__shfl_sync(~0, u, t * 3, 8)": lambda t, warp, block: warp[t % 32 // 8 * 8 + t * 3 % 8],
    "__shfl_up_sync(~0, u, 3, 16)": lambda t, warp, block: warp[t % 32 - 3 * (t % 16 >= 3)],
    "__shfl_down_sync(~0, u, 5)": lambda t, warp, block: warp[t % 32 + 5 * (t % 32 < 27)],
    "__shfl_xor_sync(~0, u, 6)": lambda t, warp, block: warp[t % 32 ^ 6],
    "__ballot_sync(~0, u & 1)": lambda t, warp, block: sum(
        u % 2 << at for at, u in enumerate(warp)
    ),
    "__any_sync(~0, t == 40) + 2 * __all_sync(~0, t < 70)": lambda t, *_: [2, 3, 0][t // 32],
    "__match_any_sync(~0, t % 4)": lambda t, warp, block: 0x11111111 << t % 4,
    "t % 2 ? __reduce_max_sync(0xAAAAAAAA, u) : 0": lambda t, warp, block: t % 2 * max(warp[1::2]),
}

# From libdevice, which leans on the approximate instructions. X is f, and then d.
ELEMENTARY = {
    "sin(X)": math.sin,
    "cos(X * 0x1p40f)": lambda x: math.cos(x * 2**40),
    "exp(X / 4)": lambda x: math.exp(x / 4),
    "log(fabs(X))": lambda x: math.log(abs(x)),
    "cbrt(X)": math.cbrt,
    "rsqrt(fabs(X))": lambda x: abs(x) ** -0.5,
    "atan(X)": math.atan,
    "tanh(X)": math.tanh,
    "erf(X)": math.erf,
    "pow(fabs(X), decltype(X)(2.5))": lambda x: abs(x) ** 2.5,
    "fmod(X, decltype(X)(0.375))": lambda x: math.fmod(x, 0.375),
}


class Results(ForeignTest):
    def evaluate(self, expressions, *options):
        """Gives each thread's inputs, its value of each expression, and what was printed."""
        count = max(len(expressions), 3)
        lines = [f"out[{at}] = {text};\n" for at, text in enumerate(expressions)]
        (self.folder / "k.cu").write_text(PROLOGUE + "".join(lines) + "}")
        nvcc = require(self, "nvcc")
        self.run_tool(nvcc, "-w", "-ptx", "-arch=sm_80", f"-DCOUNT={count}", *options, "k.cu")
        generator = random.Random(1)
        inputs = [Inputs(generator, t) for t in range(THREADS)]
        rows = [[x.a, x.b, bits_of(x.d, "d")] + [0] * (count - 3) for x in inputs]
        words, done = self.run_ptx("k.ptx", "k", THREADS, [word for row in rows for word in row])
        return inputs, {text: words[at::count] for at, text in enumerate(expressions)}, done.stdout

    def test_arithmetic_collectives_and_libdevice(self):
        elementary = {
            f"{kind.upper()}({text.replace('X', kind)})": (kind, function)
            for text, function in ELEMENTARY.items()
            for kind in "fd"
        }
        printing = r't == 7 ? printf("%5.2f|%s|%lld|%c\n", 2.5f, "text", -3LL << 40, 65) : 4'
        inputs, results, printed = self.evaluate([*EXACT, *COLLECTIVE, *elementary, printing])
        self.assertEqual((printed, set(results[printing])), (f" 2.50|text|{-3 << 40}|A\n", {4}))
        for text, function in EXACT.items():
            with self.subTest(text):
                self.assertEqual(results[text], [function(x) % 2**64 for x in inputs])
        block = [x.u for x in inputs]
        for text, function in COLLECTIVE.items():
            with self.subTest(text):
                expected = [function(t, block[t - t % 32 :][:32], block) for t in range(THREADS)]
                self.assertEqual(results[text], expected)
        for text, (kind, function) in elementary.items():
            with self.subTest(text):
                expected = [bits_of(function(float(getattr(x, kind))), kind) for x in inputs]
                ulps = max(abs(a - b) for a, b in zip(results[text], expected, strict=True))
                self.assertLessEqual(ulps, 4)

    def test_an_approximation_is_not_exact_but_keeps_its_bound(self):
        inputs, results, _ = self.evaluate(["F(exp2f(f * .5f))"], "--use_fast_math")
        exact = [bits_of(2 ** float(x.f / 2), "f") for x in inputs]
        errors = {a - b for a, b in zip(results["F(exp2f(f * .5f))"], exact, strict=True)}
        self.assertTrue({-1, 0, 1} <= errors <= {-2, -1, 0, 1, 2}, errors)
