"""Assertions, cancelling, gdb, and how checks are asked for. test_checks.py has the faults."""

import os
import re
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest
from programs import binary_of

import pinion

PAST_THE_END = "kernel void k(global int *x) {\n    x[get_global_id(0) + 1] = 7;\n}"
ASSERTION = "kernel void k(global int *x) {\n    assert(x[get_global_id(0)] < 3);\n}"
ENDLESS = "kernel void k(volatile global int *x) { x[1] = 1; while (x[0] == 0) {} }"


@pytest.fixture
def checked():
    with pinion.open("emulator", check=True) as device:
        yield device


def run_python(script, *before, **settings):
    command = [*before, sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def test_the_rest_of_the_work_is_done_and_the_device_stays_usable(checked):
    x = checked.zeros(1000, np.int32)
    checked.build(PAST_THE_END).k(x, grid=1100)
    with pytest.raises(pinion.KernelError, match=r"(?s)source.cl:2:.*work-item 999\b.*101 work"):
        checked.wait()
    assert x.numpy().tolist() == [0] + [7] * 999


@pytest.mark.parametrize("checks", ["bounds", "all"])
def test_vector_code_counts_each_work_item_once(checks):
    device = pinion.open("emulator", check=checks)
    source = """kernel void k(global int *out, global int *in, int n) {
        const int i = get_global_id(0);
        out[i] = in[3 * i] + in[min(i, n)]; }"""
    out, values = device.zeros(999, np.int32), device.array(range(1500), np.int32)
    device.build(source).k(out, values, 700, grid=999)
    with pytest.raises(pinion.KernelError, match=r"(?s)work-item 500\b.*\b499 work-items"):
        device.wait()
    ids = np.arange(999)
    assert (out.numpy() == np.where(ids < 500, 3 * ids, 0) + np.minimum(ids, 700)).all()


def test_only_the_checks_that_are_named_are_made():
    device = pinion.open("emulator", check="bounds, barriers")
    x = device.empty(2, np.int32)
    device.build("kernel void k(global int *x) { x[0] = x[1] + get_global_id(0); }").k(x, grid=8)
    device.wait()
    with pytest.raises(pinion.Error, match="'race' is not a check"):
        pinion.open("emulator", check="race")


def test_a_checked_and_an_unchecked_build_are_cached_apart(checked):
    plain = pinion.open("emulator")
    assert b".pinion.checks" not in binary_of(plain.build(PAST_THE_END))
    assert b".pinion.checks" in binary_of(checked.build(PAST_THE_END))
    assert b".pinion.checks" not in binary_of(pinion.open("emulator").build(PAST_THE_END))


# SPIR-V does not say which bytes of a struct are padding, nor where a variable's scope begins.
@pytest.mark.parametrize(
    ("body", "origin"),
    [
        (
            "Item item; item.tag = 1; *(global Item *)x = item;",
            "offset 4 of private variable 'item'",
        ),
        ("for (int i = 0; i < 2; ++i) { int v; if (i == 0) v = 1; x[i] = v; }", "variable 'v'"),
    ],
)
def test_source_shows_more_of_what_is_uninitialised(checked, body, origin):
    item = "typedef struct { char tag; int value; } Item;"
    program = checked.build(f"{item} kernel void k(global int *x) {{ {body} }}")
    program.k(checked.zeros(2, np.int32), grid=1)
    with pytest.raises(pinion.KernelError, match=origin):
        checked.wait()


def test_a_replay_is_checked_each_time(checked):
    x, program = checked.zeros(8, np.int32), checked.build(PAST_THE_END)
    with checked.record() as graph:
        program.k(x, grid=8)
    for _ in range(8):
        graph.replay()
        with pytest.raises(pinion.KernelError, match="out of bounds"):
            checked.wait()


def test_no_other_device_checks(device):
    if device.info.id.startswith("emulator"):
        return pinion.open(device.info.id, check=True).close()
    with pytest.raises(pinion.Error, match="only the emulator can check kernels"):
        pinion.open(device.info.id, check=True)


def test_a_failed_assertion_fails_the_command_with_no_checks():
    device = pinion.open("emulator")
    program = device.build(ASSERTION)
    program.k(device.array([0, 1, 2], np.int32), grid=3)
    device.wait()
    program.k(device.array([0, 3, 2], np.int32), grid=3)
    expected = r"(?s)assertion `x\[get_global_id\(0\)\] < 3` failed at source.cl:2.*work-item 1"
    with pytest.raises(pinion.KernelError, match=expected):
        device.wait()
    device.build(ASSERTION, "-DNDEBUG").k(device.array([3], np.int32), grid=1)
    device.wait()


@pytest.mark.parametrize("plugin", ["cuda", "hip"])
def test_on_a_gpu_it_prints_and_traps(plugin):
    script = f"""
        import numpy as np, pinion
        device = pinion.open("{plugin}")
        program = device.build({ASSERTION!r})
        for values in [0, 1], [0, 5]:
            program.k(device.array(values, np.int32), grid=2)
            device.wait()
            print("passed", flush=True)"""
    done = run_python(script, PINION_PLUGINS=plugin, MOCK_FORGIVES_LEAKS="1")
    assert done.returncode != 0
    assert done.stdout.count("passed") == 1
    expected = r"source.cl:2: k: .*ssertion `x\[get_global_id\(0\)\] < 3` failed"
    assert re.search(expected, done.stdout + done.stderr)


@pytest.mark.parametrize(
    "start",
    [
        "#define assert(c) (x[0] = 5)",
        "void assert(int c) {}\n#define assert(c) (assert(c), x[0] = 5)",
        "#include <assert.h>\n#undef assert\n#define assert(c) (x[0] = 5)",
    ],
)
def test_a_program_s_own_assert_is_left_alone(start):
    device = pinion.open("emulator")
    x = device.array([3], np.int32)
    device.build(f"{start}\n{ASSERTION}", "-Werror").k(x, grid=1)
    assert x.numpy()[0] == 5


def cancel_once_started(device, source, grid):
    flags = np.zeros(2, np.int32)
    device.build(source).k(device.share(flags), grid=grid, local=1)
    while not flags[1]:
        time.sleep(0.001)
    device.cancel()
    with pytest.raises(pinion.Error, match="the launch of kernel 'k' was cancelled"):
        device.wait(60)
    x = device.zeros(2, np.int32)
    device.build(PAST_THE_END).k(x, grid=1)
    assert x.numpy().tolist() == [0, 7]


def test_a_launch_is_cancelled_between_its_groups():
    source = "kernel void k(volatile global int *x) { x[1] = get_group_id(0) | 1; }"
    cancel_once_started(pinion.open("emulator"), source, 1 << 50)


@pytest.mark.parametrize("checks", ["bounds", "all"])
def test_a_checked_one_is_cancelled_inside_an_endless_loop(checks):
    cancel_once_started(pinion.open("emulator", check=checks), ENDLESS, 1)


def test_gdb_shows_the_source_and_each_work_item_s_variables(tmp_path):
    source = """kernel void k(global int *x, int scale) {
            const int own = 10 * get_local_id(0);
            float2 pair = (float2)(own, scale);
            barrier(CLK_GLOBAL_MEM_FENCE);
            x[get_local_id(0)] = pair.x * pair.y;
        }"""
    script = f"""
        import numpy as np, pinion
        device = pinion.open("emulator")
        x = device.array([8, 8, 8], np.int32)
        device.build({source!r}, "-g -cl-opt-disable").k(x, 3, grid=3, local=3)
        print(x.numpy())"""
    steps = "set breakpoint pending on", "break source.cl:5 if own == 20", "run"
    steps += "print own", "print scale", "print pair", "print x[1]", "delete", "continue"
    gdb = "gdb", "-nx", "-batch", *(f"-ex={step}" for step in steps), "--args"
    text = run_python(script, *gdb, XDG_CACHE_HOME=str(tmp_path)).stdout
    assert "x[get_local_id(0)] = pair.x * pair.y;" in text
    assert re.findall(r"^\$\d = (.*)", text, re.M) == ["20", "3", "{20, 3}", "30"]
    assert "[ 0 30 60]" in text
