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
    "whole vectors": "uint8 a = vload8(l, in); for (int k = 0; k < n; ++k)"
    "a = (a ^ vload8(k, in)) * v + rotate(a, (uint8)5).s76543210; vstore4(a.even, i + 64, out);",
    "whole vectors that part": "uint4 a = vload4(i, in); for (uint k = 0; k < u % 7; ++k)"
    "a = v >> k & 1 ? a * 3 + vload4(u % 99 + k, in) : max(a, a.yzwx ^ 9);"
    "if (u & 1) vstore4(a, i + 64, out);",
    "whole vectors under a mask": "global uint2 *p = (global uint2 *)out + 128;"
    "if (u & 2) { p[i] = ((global const uint2 *)in)[i] * 3 + p[i]; }",
    "whole vectors of bytes": "global uchar16 *p = (global uchar16 *)out + 64;"
    "if (u & 2) p[i] = add_sat(((global const uchar16 *)in)[i], (uchar16)(v)) / (uchar)3;",
    "joined elements": "uint4 a = vload4(i, in), b = vload4(i + 1, in);"
    "vstore4(clamp(a, b >> 1, (uint4)(-9, -8, -7, -6)) + abs_diff(a, b), i + 64, out);",
    "a row of its own": "for (int k = 0; k < n - 3; ++k) r = r * 3 + in[(int)i * (n / 5) + k];",
    "a row of its own under a mask": "if (u & 4) for (int k = 0; k < n; ++k)"
    "r = r * 3 + in[(int)(v % 900) + k];",
    "a struct of its own": "global const uint *p = in + v % 999;"
    "r = p[2] - p[0] * p[4] + (uint)(as_float(p[1] >> 9) > 0) * p[3];",
    "a write between neighbours": "global uint *p = out + 256 + 4 * i; p[0] = u; r = p[0] + p[1];"
    "out[256 + 4 * i + v % 4] = v; r += p[2] * 3 + p[3];",
    "more sums than registers": "uint s[40] = {0}; for (int k = 0; k < n; ++k) {"
    '_Pragma("unroll") for (int j = 0; j < 40; ++j) s[j] += in[i + 7 * j + k]; }'
    '_Pragma("unroll") for (int j = 0; j < 40; ++j) r = r * 3 + s[j];',
    "atomics in a counted loop": "for (int k = 0; k < n; ++k)"
    "r += atomic_add(out + 256 + i, v + k);",
    "a very long block": "r = u;" + "".join(f"r = r * v + {k}; v ^= r >> 9;" for k in range(700)),
    "very many barriers": "local uint s[64];"
    + "".join(
        f"s[l] = v; barrier(CLK_LOCAL_MEM_FENCE); v = v * 3 + s[(l + {k}) % 64] + in[n];"
        "barrier(CLK_LOCAL_MEM_FENCE);"
        for k in range(26)
    )
    + "r = v + u;",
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


# Dimension 0 counts the rows here, so the lanes lie along dimension 1.
BY_ROWS = """
kernel void add_place(global int *out, global const int *in, int width) {
    const int at = (get_global_id(2) * get_global_size(0) + get_global_id(0)) * width
        + get_global_id(1);
    out[at] = in[at] + at;
}
kernel void mirror_groups(global int *out, global const int *in, int width, local int *tile) {
    const int x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    const int w = get_local_size(0), h = get_local_size(1);
    const int at = (get_global_id(2) * get_global_size(0) + get_global_id(0)) * width
        + get_global_id(1);
    int kept[3] = {in[at], get_local_linear_id(), 0};
    tile[(z * w + x) * h + y] = kept[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = tile[(z * w + x) * h + h - 1 - y] * 1000 + kept[1 + (kept[0] < 0)];
}"""


@pytest.mark.parametrize("local", [(1, 1, 1), (3, 20, 2), (6, 5, 1), (2, 60, 4)])
def test_rows_along_dimension_1_keep_their_ids(emulator, local):
    grid = 6, 60, 4
    shape = grid[2], grid[0], grid[1]
    values = np.random.default_rng(1).integers(0, 1000, shape, np.int32)
    program = emulator.build(BY_ROWS, "-cl-std=CL2.0")
    source, out = emulator.array(values), emulator.zeros(shape, np.int32)
    program.add_place(out, source, grid[1], grid=grid, local=local)
    assert np.array_equal(out.numpy(), values + np.arange(values.size).reshape(shape))

    tile = pinion.Local(4 * int(np.prod(local)))
    program.mirror_groups(out, source, grid[1], tile, grid=grid, local=local)
    z, x, y = (place % local[d] for place, d in zip(np.indices(shape), (2, 0, 1), strict=True))
    mirrored = values.reshape(-1, local[1])[:, ::-1].reshape(shape)
    assert np.array_equal(out.numpy(), mirrored * 1000 + (z * local[1] + y) * local[0] + x)
