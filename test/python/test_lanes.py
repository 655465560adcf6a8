"""Kernels that run in vector lanes, against the same ones run one work-item at a time."""

import numpy as np
import pytest

import pinion


@pytest.fixture(scope="module")
def emulator():
    return pinion.open("emulator")


# What the generator does not write. Each computes r from u and v, which differ in every lane.
BODIES = {
    "bytes of a word": "uchar4 b = as_uchar4(u); b.x += v; b.w ^= b.y; r = as_uint(b);",
    "halves of longs": "ulong2 w = as_ulong2((uint4)(u, v, u + v, 3)) * 77; r = as_ushort8(w).s5;",
    "words of a long": "r = as_ulong((uint2)(u, v) * 3) / 7;",
    "shuffled": "uint4 a = vload4(u % 64, in); a = a.wzxy + a.yyzx * v; vstore4(a, i + 64, out);",
    "a vector's index": "uint8 a = (uint8)(u) * (uint8)(1, 2, 3, 4, 5, 6, 7, 8); a[v % 8] = 5;"
    "r = a[u % 8];",
    "an overflow": "uint p; r = __builtin_mul_overflow(u >> 15, v >> 16, &p) ? 7 : p;",
    "flags in memory": "global bool *f = (global bool *)(out + 256); f[i] = u & 1;"
    "barrier(CLK_GLOBAL_MEM_FENCE); r = f[i / 64 * 64 + v % 64] ? u : v;",
    "a cleared array": "uint a[300] = {0}; a[u % 300] = v; r = a[(u + v % 2) % 300];",
    "a copied array": "struct S { uint a[300]; } s = *(global const struct S *)(in + n);"
    "s.a[u % 300] = v; r = s.a[v % 300] + s.a[u % 300];",
    "strided stores": "out[256 + 3 * i] = u * v;",
    "atomics on one word": "atomic_xor(out + 300, u); atomic_max(out + 301, u);"
    "atomic_min((global int *)out + 302, u); atomic_or(out + 303, u & v & 0x1111);"
    "atomic_and(out + 304, u); atomic_xchg(out + 305, 9);",
    "a local swap": "local uint s[64]; s[l] = u; barrier(CLK_LOCAL_MEM_FENCE);"
    "r = atomic_cmpxchg(s + 63 - l, in[i ^ 63], v); barrier(CLK_LOCAL_MEM_FENCE); r += s[l];",
    "a signed bound": "if ((int)l < n - 9) out[256 + i] = u * v; return;",
    "loops that part": "for (uint k = 0; k < 9; ++k) { if (u >> k & 1) { uint t = in[v % 99 + k];"
    "if (t & 1) { r += t; if (r & 4) break; continue; } if (t & 2) r ^= t * 3; else goto done; }"
    "r += k; } r *= 5; done:;",
}


# With a sub-group, even the code that is not optimised runs in lanes, with its vectors still whole.
@pytest.mark.parametrize("start", ["u", "u + sub_group_broadcast(u, 1)"])
@pytest.mark.parametrize("name", BODIES)
def test_a_written_kernel_gives_the_same_in_lanes(emulator, name, start):
    source = f"""kernel void written(global uint *out, global const uint *in, int n) {{
        const uint i = get_global_id(0), l = get_local_id(0), u = in[i];
        uint v = {start}, r = 0;
        for (int k = 0; k < n; ++k) // work enough to be worth the lanes
            v = (v ^ v >> 7) * 0x9E3779B1 + k;
        {BODIES[name]}
        out[i] = r;
    }}"""
    values = emulator.array(np.random.default_rng(1).integers(0, 2**32, 1024, np.uint32))
    results = []
    for options in "", "-cl-opt-disable":
        out = emulator.zeros(1024, np.uint32)
        program = emulator.build(source, f"-w -cl-std=CL2.0 {options}")
        program.written(out, values, 30, grid=128, local=64)
        results.append(out.numpy())
    assert results[0].any() and np.array_equal(*results)
