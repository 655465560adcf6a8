"""What pinion-cc offers beyond OpenCL C 1.2, on each device that it compiles for."""

import numpy as np
import pytest

import pinion

GROUP, COUNT = 77, 154  # the last sub-group of each group is not full
IDS = np.arange(COUNT)
TYPES = {"char": "b", "int": "i", "ulong": "Q", "float": "f", "double": "d"}


@pytest.fixture
def run(device):
    """Runs statements that set the rows `out(0)`, `out(1)` and so on from `x`, and gives them."""
    if "opencl" in device.info.id:
        pytest.skip("the OpenCL plugin leaves the language to its driver")

    def run(body, values, rows, kind="int", local=GROUP):
        source = f"""
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            #define out(row) rows[row * {len(values)} + get_global_linear_id()]
            kernel void test(global {kind} *rows, global {kind} *in) {{
                const {kind} x = in[get_global_linear_id()];
                {body}
            }}"""
        out = device.zeros((rows, len(values)), values.dtype)
        grid = len(values) if np.isscalar(local) else (local[0], len(values) // local[0])
        device.build(source, "-cl-std=CL3.0").test(
            out, device.array(values), grid=grid, local=local
        )
        return out.numpy()

    return run


def samples(kind="int"):
    return np.random.default_rng(1).integers(0, 100, COUNT).astype(TYPES[kind])


def sub_groups(run):
    """The indices of each one's work-items."""
    [size], [ids], [lanes] = (
        run(f"out(0) = get_{what}();", samples(), 1)
        for what in ("max_sub_group_size", "sub_group_id", "sub_group_local_id")
    )
    assert np.array_equal(ids * size + lanes, IDS % GROUP)
    return np.split(IDS, np.flatnonzero(lanes == 0)[1:])


def scans(x):
    sums = np.cumsum(x, dtype=x.dtype)
    return sums[-1], sums, sums - x, x.min(), np.maximum.accumulate(x), x[len(x) // 2]


def collectives(scope, size):
    return f"""
        out(0) = {scope}_reduce_add(x), out(1) = {scope}_scan_inclusive_add(x);
        out(2) = {scope}_scan_exclusive_add(x), out(3) = {scope}_reduce_min(x);
        out(4) = {scope}_scan_inclusive_max(x), out(5) = {scope}_broadcast(x, {size} / 2);"""


def check(results, groups, expected):
    for group in groups:
        for row, wanted in zip(results, expected(group), strict=True):
            np.testing.assert_array_equal(row[group], wanted)


@pytest.mark.parametrize("local", [GROUP, (11, 7)])
@pytest.mark.parametrize("kind", ["char", "ulong", "float"])
def test_sub_group_collectives(run, kind, local):
    x = samples(kind)
    results = run(collectives("sub_group", "get_sub_group_size()"), x, 6, kind, local)
    check(results, sub_groups(run), lambda group: scans(x[group]))


@pytest.mark.parametrize("kind", ["int", "double"])
def test_work_group_collectives(run, kind):
    x = samples(kind)
    body = (
        collectives("work_group", GROUP)
        + "out(6) = work_group_any(x == 99) + 2 * work_group_all(x > 0);"
    )
    check(
        run(body, x, 7, kind),
        np.split(IDS, 2),
        lambda group: (*scans(x[group]), any(x[group] == 99) + 2 * all(x[group] > 0)),
    )


def test_lanes_that_have_parted_see_only_each_other(run):
    x = samples()
    body = """
        out(0) = sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id());
        if (x % 3 == 0) {
            out(1) = sub_group_non_uniform_scan_inclusive_add(x);
            out(2) = sub_group_ballot_bit_count(sub_group_ballot(1));
            out(3) = sub_group_broadcast_first(x), out(4) = sub_group_elect();
        }"""

    def expected(group):
        own, active = x[group], x[group] % 3 == 0
        first = np.argmax(active)
        rows = np.cumsum(own * active), active.sum(), own[first], np.arange(len(own)) == first
        return own[::-1], *(row * active for row in rows)

    check(run(body, x, 5), sub_groups(run), expected)


def test_lanes_meet_again_where_their_paths_join(run):
    x = samples()
    body = """
        #define LANES sub_group_non_uniform_reduce_add(1)
        if (x % 2 == 0 || in[x] % 3 == 0) out(0) = LANES;
        for (int i = 0; i < x % 7; ++i) {
            if (i == x % 3) continue;
            out(1) += LANES;
            if (i == x % 5) break;
        }
        out(2) = LANES;
        switch (x % 4) {
        case 0: out(3) = LANES;
        case 1: out(4) = LANES;
        }
        if (x > 30) {
            if (x > 70) return;
            out(5) = LANES;
        }
        if (in[0] >= 0) {
            if (x < 5) { out(6) = -1; return; }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
        out(6) = LANES;"""

    def expected(group):
        def lanes(active):
            return active * active.sum()

        own = x[group]
        rounds, stays = np.zeros_like(own), np.full(len(own), True)
        for i in range(7):
            active = stays & (i < own % 7) & (i != own % 3)
            rounds += lanes(active)
            stays &= ~(active & (i == own % 5))
        either = lanes((own % 2 == 0) | (x[own] % 3 == 0))
        rest = own >= 0, own % 4 == 0, own % 4 < 2, (own > 30) & (own <= 70)
        return either, rounds, *map(lanes, rest), lanes((own >= 5) & (own <= 70)) - (own < 5)

    check(run(body, x, 7), sub_groups(run), expected)


def test_a_kernel_runs_once_for_each_place_in_dimensions_that_it_never_asks_about(device):
    source = "kernel void count(global int *counts) { atomic_inc(counts + get_global_id(0)); }"
    counts = device.zeros(3, np.int32)
    device.build(source).count(counts, grid=(3, 89, 7))
    assert list(counts.numpy()) == 3 * [89 * 7]


@pytest.mark.parametrize(("prefix", "options"), [("native_", ""), ("", "-cl-fast-relaxed-math")])
def test_approximate_functions_have_eleven_bits(device, prefix, options):
    if "opencl" in device.info.id:
        pytest.skip("the OpenCL plugin leaves the language to its driver")
    x = np.linspace(0.05, 1.4, 64, dtype=np.float32)
    names = "sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "sqrt"
    cases = {f"{prefix}{name}(x)": getattr(np, name)(x) for name in names} | {
        f"{prefix}exp10(x)": 10**x,
        f"{prefix}rsqrt(x)": x**-0.5,
        f"{prefix}powr(x, x + 1)": x ** (x + 1),
        "native_divide(x + 1, x) + native_recip(x)": (x + 2) / x,
        "pow(-x, rint(3 * x))": (-x) ** np.rint(3 * x),
        "(x + 1) / sqrt(x)": (x + 1) / np.sqrt(x),
    }
    source = f"""kernel void test(global float2 *out, global float2 *in) {{
        const float2 x = in[get_global_id(0)];
        {"".join(f"out[{32 * i} + get_global_id(0)] = {call};" for i, call in enumerate(cases))}
    }}"""
    out = device.zeros((len(cases), len(x)), np.float32)
    device.build(source, options).test(out, device.array(x), grid=32)
    for row, (call, expected) in zip(out.numpy(), cases.items(), strict=True):
        np.testing.assert_allclose(row, expected, rtol=2**-11, atol=2**-11, err_msg=call)


def test_atomics_that_a_gpu_makes_of_swaps(run):
    x = samples("float") + 1
    body = """
        volatile global atomic_float *cell = (volatile global atomic_float *)rows;
        const memory_scope system = (memory_scope)3; // OpenCL C 3.0 has no name for it here
        atomic_fetch_max_explicit(cell, x, memory_order_acq_rel, memory_scope_device);
        atomic_fetch_sub_explicit(cell + 1, x, memory_order_release, system);
        atomic_fetch_max_explicit((volatile global atomic_uint *)cell + 2, as_uint(x),
                                  x > 50 ? memory_order_relaxed : memory_order_seq_cst, system);"""
    assert list(run(body, x, 1, "float")[0][:3]) == [x.max(), -x.sum(), x.max()]


def test_c11_atomics(run):
    x = samples()
    body = """
        volatile global atomic_int *cell = (volatile global atomic_int *)rows;
        local atomic_int largest;
        if (get_local_id(0) == 0) atomic_init(&largest, -1);
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        out(1) = atomic_fetch_add(cell, 1);
        atomic_fetch_min_explicit(cell + 1, -x, memory_order_relaxed);
        atomic_fetch_max((volatile global atomic_uint *)cell + 2, (uint)-x);
        atomic_fetch_add((volatile global atomic_float *)cell + 3, (float)x);
        for (int seen = 0; !atomic_compare_exchange_weak(cell + 4, &seen, seen + x);) {}
        volatile global atomic_flag *lock = (volatile global atomic_flag *)(cell + 5);
        if (!atomic_flag_test_and_set(lock)) atomic_fetch_sub(cell + 6, 1);
        atomic_fetch_max_explicit(&largest, x, memory_order_acq_rel, memory_scope_work_group);
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
        out(2) = atomic_load(&largest);"""
    cells, tickets, largest = run(body, x, 3)
    total = np.float32(x.sum()).view(np.int32)
    assert list(cells[:7]) == [COUNT, -x.max(), -x[x > 0].min(), total, x.sum(), 1, -1]
    assert np.array_equal(np.sort(tickets), IDS)
    assert np.array_equal(largest, np.repeat(x.reshape(2, -1).max(1), GROUP))


def test_halves(run):
    x = np.linspace(-3, 3, COUNT).astype(np.float16)
    body = """
        half whole;
        out(0) = x * x, out(1) = exp((half4)x).w, out(2) = nextafter(x, 9.0h);
        out(3) = modf(x, &whole), out(4) = whole, out(5) = convert_int_rtn(x);
        out(6) = convert_half_rtp(x + 1e-6);
        out(7) = select((half2)x, (half2)0, isless((half2)x, (half2)0)).y;"""
    above = np.nextafter(x, np.float16(9))
    wanted = x * x, np.exp(x, dtype=float), above, *np.modf(x), np.floor(x), above, np.maximum(x, 0)
    np.testing.assert_array_equal(run(body, x, 8, "half"), np.array(wanted, np.float16))


def test_a_cast_to_another_address_space_gives_null(run):
    body = """
        local int shared;
        int own, *p[] = {in, &shared, &own};
        for (int i = 0; i < 3; ++i)
            out(i) = !to_global(p[i]) + 2 * !to_local(p[i]) + 4 * !to_private(p[i]);"""
    assert list(run(body, samples(), 3)[:, 0]) == [6, 5, 3]


def test_what_libclc_lacks(run):
    x = samples() + 1
    body = """
        local int3 copy[4];
        event_t done = async_work_group_copy(copy, (global const int3 *)in, 4, 0);
        wait_group_events(1, &done);
        out(0) = ctz(x), out(1) = mad_hi(x << 20, 1 << 20, 3), out(2) = copy[x % 4].z;
        out(3) = 4 * smoothstep(0.0, 2.0 * x, (double2)x).y;
        out(4) = to_global((generic int *)in) == in && to_local((generic int3 *)copy) == copy;"""
    wanted = np.log2(x & -x), 256 * x + 3, x[x % 4 * 4 + 2], [2] * COUNT, [1] * COUNT
    np.testing.assert_array_equal(run(body, x, 5), wanted)


# With the specification's bound, in ulps, and a range of arguments.
FUNCTIONS = {
    **dict.fromkeys(["sin", "cos"], (4, -1e4, 1e4)),
    **dict.fromkeys(["exp", "exp2", "expm1"], (3, -80, 80)),
    "exp10": (3, -44, 38),
    **dict.fromkeys(["log", "log2", "log10"], (3, 0.01, 4)),
    **dict.fromkeys(["asin", "acos"], (4, -1, 1)),
    **dict.fromkeys(["tan", "atan", "tanh"], (5, -9, 9)),
    **dict.fromkeys(["sinh", "cosh", "asinh"], (4, -9, 9)),
    **dict.fromkeys(["cbrt", "log1p"], (2, -0.9, 9)),
}


def exactly(name, x):
    name = f"arc{name[1:]}" if name.startswith("a") else name  # NumPy 1 has no shorter names
    return getattr(np, name, lambda x: 10**x)(x.astype(np.longdouble))


EDGES = np.float32(
    [0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, 1e-45, 3e38, -3e38, np.inf, -np.inf, np.nan]
)


def check_ulps(got, exact, bound):
    rounded = exact.astype(np.float32)
    finite, zero = np.isfinite(rounded), exact == 0
    np.testing.assert_array_equal(got[~finite], rounded[~finite])
    np.testing.assert_array_equal(np.signbit(got[zero]), np.signbit(rounded[zero]))
    assert np.max(np.abs(got - exact)[finite] / np.spacing(np.abs(rounded[finite]))) <= bound


@pytest.mark.parametrize("name", ["exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos"])
@np.errstate(all="ignore")
def test_the_commonest_functions_over_all_floats(run, name):
    x = np.random.default_rng(1).integers(0, 1 << 32, 1 << 17, np.uint32).view(np.float32)
    x[:4096] = np.arange(4096) * np.pi / 2
    x[-len(EDGES) :] = EDGES
    [got] = run(f"out(0) = {name}(x);", x, 1, "float", 256)
    check_ulps(got, exactly(name, x), FUNCTIONS[name][0])


@np.errstate(all="ignore")
def test_powers(run, device):
    random = np.random.default_rng(1)
    bases = np.float32(2 ** (random.uniform(-1, 1, 8192) ** 5 * 140))
    exponents = random.uniform(-150, 130, 8192) / np.log2(bases)
    edges = [each.ravel() for each in np.meshgrid(EDGES, EDGES)]
    pairs = np.concatenate([(bases, exponents), edges], axis=1, dtype=np.float32)
    body = f"out(0) = pow(x, in[(get_global_id(0) + {pairs.shape[1]}) % {pairs.size}]);"
    [got] = run(body, pairs.ravel(), 1, "float", 256)
    bound = 1 if "emulator" in device.info.id else 16  # a GPU keeps only to the specification's
    check_ulps(got[: pairs.shape[1]], np.power(*pairs.astype(np.longdouble)), bound)


@pytest.mark.parametrize("kind", ["float", "double"])
def test_elementary_functions_keep_their_bounds_in_lanes(run, kind):
    fractions = np.random.default_rng(1).random(1 << 15)
    bounds, lows, highs = np.array(list(FUNCTIONS.values())).T
    x = (lows[:, None] + (highs - lows)[:, None] * fractions).astype(TYPES[kind])
    cases = "".join(f"case {i}: out(0) = {name}(x); break;" for i, name in enumerate(FUNCTIONS))
    [results] = run(f"switch (get_global_id(0) >> 15) {{ {cases} }}", x.ravel(), 1, kind, 256)
    for name, bound, own, got in zip(FUNCTIONS, bounds, x, results.reshape(x.shape), strict=True):
        exact = exactly(name, own)
        assert np.max(np.abs(got - exact) / np.spacing(np.abs(exact).astype(x.dtype))) <= bound, (
            name
        )


def test_the_host_has_the_sub_group_size_that_a_kernel_requires():
    device = pinion.open("emulator")
    source = """__attribute__((intel_reqd_sub_group_size(SIZE)))
        kernel void sizes(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }"""
    for size in 4, 16, 64:
        out = device.zeros(128, np.int32)
        device.build(source, f"-cl-std=CL3.0 -DSIZE={size}").sizes(out, grid=128, local=128)
        assert set(out.numpy()) == {size}
    with pytest.raises(pinion.BuildError, match="requires sub-groups of 12"):
        device.build(source, "-cl-std=CL3.0 -DSIZE=12")


def test_the_kernels_of_a_large_program_share_its_variables(device, run):
    """The host's compiler cuts this one into pieces. Dynamic linkers give _init a meaning."""
    names = ["_init", "_fini", *(f"step{i}" for i in range(30))]
    source = "global uint state = 1; constant uint table[] = {3, 5, 7, 11};" + "".join(
        f"""kernel void {name}(global uint *out) {{
            uint x = state;
            {"x = (x >> 3) * table[x & 3] + x + 1;" * 50}
            *out = state = x;
        }}"""
        for name in names
    )
    # The smallest kernel goes to the last piece, and is alone in using libclc's tables.
    source += "kernel void logarithm(global float *x) { *x = half_log(*x); }"
    program, out, x = device.build(source, "-cl-std=CL2.0"), device.zeros(1, np.uint32), 1
    for name in names:
        program[name](out, grid=1)
        for _ in range(50):
            x = ((x >> 3) * (3, 5, 7, 11)[x & 3] + x + 1) % 2**32
        assert out.numpy() == x
    value = device.array([5], np.float32)
    program.logarithm(value, grid=1)
    assert value.numpy() == pytest.approx(np.log(5), rel=1e-3)
