"""Valid kernels that tempt the host's compiler to assume something, against NumPy."""

import subprocess

import numpy as np
import pytest
from generated.memory import FarArray, between_guards
from generated.writer import PERIOD, REACH
from tools import BUILD

import pinion

COUNT = 128
IDS = np.arange(COUNT, dtype=np.uint32)
VALUES = np.random.default_rng(2).integers(0, 2**32, 1024, np.uint32)


@pytest.fixture(scope="module")
def emulator():
    return pinion.open("emulator")


# A kernel with a sub-group function runs in lanes whatever they gain, even when not optimised.
@pytest.fixture(params=["", "-DSUB_GROUPS", "-DSUB_GROUPS -cl-opt-disable"])
def run(request, emulator):
    """Runs a body for `i` up to COUNT, and gives `out`, which starts as zeros between guards."""

    def run(body, n=0, far=0, local=64, size=COUNT):
        source = f"""kernel void k(global uint *out, global const uint *in, int n, ulong far) {{
            #ifdef SUB_GROUPS
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            #endif
            const uint i = get_global_id(0), l = get_local_id(0);
            {body}
        }}"""
        out = between_guards(size)
        program = emulator.build(source, f"-w -cl-std=CL2.0 {request.param}")
        program.k(emulator.share(out), emulator.array(VALUES), n, far, grid=COUNT, local=local)
        emulator.wait()
        return out

    return run


@pytest.mark.parametrize("factor", [0x40000001, 2654435761, 0x7FFFFFFF, 0xC0000001])
@pytest.mark.parametrize("kind", ["uint", "int"])
def test_a_hash_under_a_guard_stores_only_where_it_lands(run, factor, kind):
    out = run(f"{kind} h = (i - n) * {factor}u; if (h >= 0 && h < 64) out[h] = 1;", n=5)
    hashes = (IDS - np.uint32(5)) * np.uint32(factor)
    assert np.flatnonzero(out).tolist() == sorted(hashes[hashes < 64])


@pytest.mark.parametrize(
    "load",
    [
        "r = words[(int)(i + n)];",
        "out[i] = 1; r = words[(int)(i + n)];",
        "for (int k = 0; k < 3; ++k) out[i] = r = words[(int)(i + n + in[k] % 1)];",
    ],
)
def test_an_int_index_may_wrap_between_neighbours(run, load):
    far = FarArray()
    far.windows[0, REACH:][:COUNT] = VALUES[:COUNT]  # from index -2**31
    far.windows[16, :REACH][-COUNT:] = VALUES[COUNT : 2 * COUNT]  # up to index 2**31
    body = f"global uint *words = (global uint *)far; uint r; {load} out[i] = r;"
    out = run(body, n=2**31 - 21, far=far.address)
    assert out.tolist() == [*VALUES[2 * COUNT - 21 : 2 * COUNT], *VALUES[: COUNT - 21]]


def test_an_idle_lane_may_overflow(run):
    far = FarArray()
    far.windows[0, REACH:][:COUNT] = VALUES[:COUNT]
    body = "int j = i; if (j >= 5) out[i] = ((global uint *)far)[j - 5 + n];"
    out = run(body, n=-2 * PERIOD, far=far.address)
    assert out.tolist() == [0] * 5 + VALUES[: COUNT - 5].tolist()


def test_elements_four_gibibytes_apart_are_no_neighbours(emulator):
    far = FarArray()
    far.windows[8::4, REACH : REACH + 4] = VALUES[:20].reshape(5, 4)
    source = """kernel void k(global uint4 *out, ulong far) {
        global uint *words = (global uint *)far;
        *out = (uint4)(words[0], words[0x40000001], words[0x80000002], words[0xC0000003]) * 3;
    }"""
    out = emulator.zeros(4, np.uint32)
    emulator.build(source).k(out, far.address, grid=1)
    assert np.array_equal(out.numpy(), VALUES[:20:5] * 3)


PARTS = {
    "an index": "((global uint4 *)out)[i / 4][i % 4] = i;",
    "names": "global uint4 *v = (global uint4 *)out + i / 4; switch (i % 4) { case 0: v->x = i;"
    "break; case 1: v->y += i; break; case 2: v->z = i; break; case 3: v->w |= i; }",
    "halves": "global uint4 *v = (global uint4 *)out + i / 4; uint2 pair = (uint2)(i, i + 1);"
    "if (i % 4 == 0) v->lo = pair; if (i % 4 == 2) v->wz = pair.yx;",
    "bytes": "((volatile global uchar16 *)out)[i / 4][i % 4 * 4] = i;",
    "a generic pointer": "uint8 *v = (uint8 *)out; v[i / 8][i % 8] = i;",
    "a member": "struct S { uint2 a, b; }; global struct S *s = (global struct S *)out + i / 4;"
    "if (i & 2) s->b[i % 2] = i; else s->a[i % 2] = i;",
    "local threes": "local uint3 v[22]; v[l / 3][l % 3] = i; barrier(CLK_LOCAL_MEM_FENCE);"
    "out[i] = v[l / 3][l % 3];",
}


@pytest.mark.parametrize("name", PARTS)
def test_work_items_may_each_store_a_part_of_one_vector(run, name):
    assert np.array_equal(run(PARTS[name]), IDS)


def test_a_store_to_part_of_a_vector_leaves_the_rest_alone_on_nvidia():
    source = "kernel void k(global int4 *v, int i) { v[i].y = i; v[1][i] = 3; v[2].xw = i; }"
    command = [BUILD / "pinion-cc", "--target", "sm_90", "-", "-o-"]
    code = subprocess.check_output(command, input=source, text=True, errors="replace")
    accesses = [word for word in code.split() if word.startswith(("ld.global", "st.global"))]
    assert accesses == ["st.global.u32"] * 4


def test_a_bool_may_index_a_vector(run):
    out = run("uint4 v = vload4(i, in); bool b = v.w & 1; v[b] += 1; out[i] = v[b] + v.z;")
    rows = VALUES[: 4 * COUNT].reshape(-1, 4)
    assert np.array_equal(out, rows[IDS, rows[:, 3] & 1] + 1 + rows[:, 2])


def test_an_integer_may_have_an_odd_width(run):
    out = run("out[i] = ((global const unsigned _BitInt(24) *)in)[i] + 1u;")
    assert np.array_equal(out, (VALUES[:COUNT] & 0xFFFFFF) + 1)


def test_a_real_that_fits_no_int_still_converts_to_one(run):
    out = run("float f = 1e30f; int k = f; out[i] = k == k ? in[i] : 0;")
    assert np.array_equal(out, VALUES[:COUNT])


def sums_of_groups(values):
    return values.reshape(-1, 64).sum(axis=1, dtype=np.uint32).repeat(64)


def test_a_goto_may_enter_a_loop_before_a_work_group_function(run):
    out = run("""uint a = 0, k = 0;
        if (i % 2) goto inside;
        for (; k < i % 5; ++k) { a += 100; inside: a += 1; }
        out[i] = work_group_reduce_add(a);""")
    trips = IDS % 5
    each = np.where(IDS % 2, 101 * np.maximum(trips, 1) - 100, 101 * trips)
    assert np.array_equal(out, sums_of_groups(each))


@pytest.mark.parametrize("n", [3, 4])
def test_a_goto_may_enter_a_branch_of_a_loop_with_a_work_group_function(run, n):
    body = """uint a = 0, k = 0;
        if (n % 2) goto inside;
        for (; k < n; ++k) {
            if (i % 3) { inside: a += in[i]; out[i] = a; }
            a = work_group_reduce_add(a) + sub_group_all(true);
        }
        out[i] = a;"""
    a = np.zeros(COUNT, np.uint32)
    for k in range(n):
        a = sums_of_groups(a + VALUES[:COUNT] * ((IDS % 3 != 0) | (k == 0 and n % 2 == 1))) + 1
    assert np.array_equal(run(body, n), a)


def test_a_work_group_function_may_stand_in_a_branch_of_nested_loops(run):
    body = """uint a = i;
        for (uint j = 0; j < n; ++j) {
            out[i] = a;
            for (uint k = 0; k < in[j] % 4; ++k) {
                if (in[k + j] & 1) a = work_group_reduce_add(a);
                out[i] = a += i;
            }
        }"""
    a = IDS
    for j in range(9):
        for k in range(VALUES[j] % 4):
            a = (sums_of_groups(a) if VALUES[k + j] & 1 else a) + IDS
    assert np.array_equal(run(body, 9), a)


def test_an_endless_loop_may_go_unused(run):
    out = run("if (in[i] == n) for (;;) atomic_inc(out); out[i] = work_group_reduce_add(i);")
    assert np.array_equal(out, sums_of_groups(IDS))


def test_a_computed_goto_is_refused_by_its_line(emulator):
    source = "kernel void k(global int *v) {\n goto *(*v ? &&a : &&b); a: v[1] = 1; b:; }"
    with pytest.raises(pinion.BuildError, match=r"source\.cl:2:.*error"):
        emulator.build(source)


def test_what_is_read_under_a_lock_differs_between_work_items(emulator):
    source = """kernel void k(global uint *out, global atomic_uint *lock, global uint *next) {
        while (atomic_exchange(lock, 1) != 0) {}
        const uint ticket = (*next)++;
        atomic_store(lock, 0);
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = ticket;
    }"""
    out, lock, following = (emulator.zeros(size, np.uint32) for size in (COUNT, 1, 1))
    emulator.build(source, "-cl-std=CL2.0").k(out, lock, following, grid=COUNT, local=64)
    assert np.array_equal(np.sort(out.numpy()), IDS)


def test_local_memory_may_change_its_type_at_a_barrier(run):
    body = """local uint s[64];
        for (int k = 0; k < n; ++k) {
            ((local float *)s)[l] = k;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] += s[5] >> 23;
            barrier(CLK_LOCAL_MEM_FENCE);
        }"""
    assert (run(body, 5) == sum(np.arange(5, dtype=np.float32).view(np.uint32) >> 23)).all()


@pytest.mark.parametrize("alignment", [256, 4096])
@pytest.mark.parametrize("wait", ["", "barrier(CLK_LOCAL_MEM_FENCE);"])
def test_a_variable_has_the_alignment_that_it_asks_for(emulator, alignment, wait):
    source = f"""
        #define ALIGNED __attribute__((aligned({alignment})))
        typedef struct {{ char bytes[256]; }} __attribute__((aligned(256))) Block;
        constant char table[3] ALIGNED = {{1}};
        kernel void k(global ulong *out, Block block) {{
            local char first[3], shared[5] ALIGNED, last[7] ALIGNED;
            char own[3] ALIGNED;
            {wait}
            vstore8((ulong8)((ulong)shared, (ulong)last, (ulong)own, (ulong)table, (ulong)&block,
                             (ulong)first, 0, 0), get_global_id(0), out);
        }}"""
    out = emulator.zeros((15, 8), np.uint64)
    emulator.build(source).k(out, np.zeros((), "V256")[()], grid=15, local=5)
    addresses = out.numpy()
    assert not (addresses[:, :4] % alignment).any() and not (addresses[:, 4] % 256).any()
    assert all(len(set(row[:6])) == 6 for row in addresses)


# Each index is contiguous for some values of n alone, or only in some lanes.
@pytest.mark.parametrize(
    ("index", "n", "expected"),
    [
        ("i * n", 1, IDS),
        ("i * n", 3, IDS * 3),
        ("i ^ n", 32, IDS ^ 32),
        ("i ^ n", 34, IDS ^ 34),
        ("(int)(i ^ n) - 64 + 200L", 64, (IDS ^ 64) + 136),
        ("(i ^ n) - 4 + 4L", 0, np.where(IDS < 4, 0, IDS)),  # wraps in lanes that are inactive
        ("2 * i - (i & n)", 15, 2 * IDS - (IDS & 15)),
    ],
)
@pytest.mark.parametrize("guard", ["i >= 4", "i >= 4 && i % 5 != 0"])
def test_an_index_that_is_only_sometimes_contiguous(run, index, n, expected, guard):
    out = run(f"if ({guard}) out[{index}] = in[{index}] + i;", n, size=512)
    active = (IDS >= 4) & ((IDS % 5 != 0) | ("%" not in guard))
    wanted = np.zeros(512, np.uint32)
    wanted[expected[active]] = (VALUES[expected] + IDS)[active]
    assert np.array_equal(out, wanted)
