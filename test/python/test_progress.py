"""Work-items that take turns, since they spin until others write or are in a grid-stride loop."""

import numpy as np
import pytest

import pinion

# A token goes from the last member of a group to the first, and back. So no order of running them
# one after another would do. A wait gives up in the end, so that a fault is no hang.
RELAY = """
#define TURN(turn) \\
    for (int spins = 0; atomic_load(&token) != (turn) && spins < 100000; ++spins) {}

kernel void k(global uint *out, int rounds) {
    local atomic_uint token;
    const uint l = get_local_linear_id();
    const uint size = get_local_size(0) * get_local_size(1);
    uint own[4] = {l, 2 * l, 3 * l, 4 * l};
    for (int round = 0; round < rounds; ++round) {
        if (l == 0)
            atomic_init(&token, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int back = 0; back < 2; ++back) {
            const uint turn = back ? MEMBERS + MEMBER : MEMBERS - 1 - MEMBER;
            uint seen = 0;
            if (LEADS) {
                TURN(turn)
                seen = atomic_fetch_add(&token, 1);
            }
            own[(l + round) % 4] += SHARE(seen) == turn ? 1000 : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_group_id(0) * size + l] = own[0] + own[1] + own[2] + own[3];
}"""
OF_SUB_GROUPS = """#define MEMBER get_sub_group_id()
    #define MEMBERS get_num_sub_groups()
    #define LEADS (get_sub_group_local_id() == 0)
    #define SHARE(x) sub_group_broadcast(x, 0)"""
OF_WORK_ITEMS = "#define MEMBER l\n#define MEMBERS size\n#define LEADS true\n#define SHARE(x) x"
SHAPES = [(1, 1), (70, 1), (13, 10)]


def check_relay(device, members, shape, options=""):
    size, groups, rounds = shape[0] * shape[1], 3, 2
    out = device.zeros(groups * size, np.uint32)
    program = device.build(members + RELAY, f"-cl-std=CL3.0 {options}")
    program.k(out, rounds, grid=(groups * shape[0], shape[1]), local=shape)
    assert out.numpy().tolist() == [10 * i + 2000 * rounds for i in range(size)] * groups


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
def test_a_sub_group_may_wait_for_another(device, shape):
    check_relay(device, OF_SUB_GROUPS, shape)


@pytest.mark.parametrize("options", ["", "-cl-opt-disable -g", "-pinion-check=all"])
@pytest.mark.parametrize("members", [OF_SUB_GROUPS, OF_WORK_ITEMS], ids=["sub-groups", "items"])
def test_the_emulator_suspends_those_that_wait(members, options):
    for shape in SHAPES:
        check_relay(pinion.open("emulator"), members, shape, options)


@pytest.mark.parametrize(
    "loop", ["while (WAITS) {}", "if (i & 1) goto b; a: ++n; b: if (WAITS) goto a;"]
)
def test_a_kernel_that_knows_only_global_ids_keeps_its_groups_together(loop):
    source = f"""#define WAITS (i % 50 != 49 && atomic_or(x + i + 1, 0) == 0 && ++spins < 100000)
        kernel void k(global int *x) {{
            const int i = get_global_id(0);
            int spins = 0, n = 0;
            {loop}
            atomic_xchg(x + i, (i % 50 == 49 ? 0 : atomic_or(x + i + 1, 0)) + 1 + (n < 0));
        }}"""
    with pinion.open("emulator") as device:
        x = device.zeros(1000, np.int32)
        device.build(source).k(x, grid=1000, local=50)
        assert x.numpy().tolist() == list(range(50, 0, -1)) * 20


# These loops cover enough memory for the lanes to be suspended many times, and end at unlike trips.
@pytest.mark.parametrize(
    "loop",
    [
        "for (int j = i; j < n; j += size) sum = sum * 3 + x[j];",
        "for (int j = i; j < n; j += size) sum = sum * 3 + x[j * one];",
        "for (global const uint *p = x + i; p < x + n; p += size) sum = sum * 3 + *p;",
    ],
)
@pytest.mark.parametrize("after", ["", "barrier(CLK_LOCAL_MEM_FENCE);", "sub_group_barrier(0);"])
def test_a_grid_stride_loop_that_is_run_in_turns_keeps_its_order(loop, after):
    source = f"""kernel void k(global uint *out, global const uint *x, int n, int one) {{
        const int i = get_global_id(0), size = get_global_size(0);
        uint sum = i;
        {loop}
        {after}
        out[min(i, size - one)] = sum;
    }}"""
    size, n = 4100, 3_000_001
    x = np.random.default_rng(1).integers(0, 2**32, n, np.uint32)
    wanted = np.arange(size, dtype=np.uint32)
    for row in np.split(x, range(size, n, size)):
        wanted[: row.size] = wanted[: row.size] * 3 + row
    with pinion.open("emulator") as device:
        out = device.zeros(size, np.uint32)
        device.build(source).k(out, device.array(x), n, 1, grid=size, local=100)
        assert np.array_equal(out.numpy(), wanted)
