"""A short cut of test/builtins/sweep.py, and some hard cases by name."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tools import BUILD

SWEEP = Path(__file__).parents[1] / "builtins/sweep.py"
DECLARATIONS = BUILD / "test/builtins/declarations.txt"
COMPILER = shlex.quote(str(BUILD / "pinion-cc"))


def sweep(*arguments, declarations=DECLARATIONS):
    command = [
        sys.executable,
        "-B",
        SWEEP,
        "--declarations",
        declarations,
        "--short",
        "--cases=512",
    ]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
def test_a_few_overloads_of_every_function(device):
    done = sweep("--device", device.info.id)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_sweep_sees_a_wrong_function():
    done = sweep("cospi", f"--also={COMPILER} -D cospi=sinpi")
    assert done.returncode == 1 and "float cospi(float) is wrong" in done.stdout


def test_the_sweep_refuses_a_function_that_has_no_check(tmp_path):
    longer = tmp_path / "declarations.txt"
    longer.write_text(DECLARATIONS.read_text() + "float novel(float);")
    assert "there is no check for novel" in sweep(declarations=longer).stderr


NAMES = {
    "f": "float",
    "d": "double",
    "h": "short",
    "H": "ushort",
    "i": "int",
    "I": "uint",
    "l": "long",
}


@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
@pytest.mark.parametrize(
    "statement, x, right",
    [
        ("*out = convert_int_sat(x * 2147483647.0f)", np.float32(1), np.int32(2**31 - 1)),
        ("*out = convert_short_sat(x)", np.float32("nan"), np.int16(0)),
        ("*out = convert_float_rtz(x)", np.uint32(2**32 - 1), np.float32(4294967040)),
        ("vstore_half_rtp(x, 0, (global half *)out)", np.float32(1e-8), np.uint16(1)),
        ("*out = mad_sat(x, x - 5, x + 7)", np.int64(0), np.int64(7)),
        ("*out = ldexp(1.0f, x)", np.int32(-130), np.float32(2.0**-130)),
        ("*out = ldexp(x, -3)", np.float64("nan"), np.float64("nan")),
        ("*out = sinpi(x)", np.float32(1), np.float32(0)),
        ("*out = fma(12.5h, 16.625h, (half)x)", np.float32(2.0**-20), np.float32(207.875)),
        ("*out = signbit(as_half(x))", np.uint16(0xFE00), np.int32(1)),
        ("*out = cos(x) < 0", np.float64(2.0**50 + 3), np.int32(np.cos(2.0**50 + 3) < 0)),
        ("*out = sub_sat(0, x)", np.int32(-(2**31)), np.int32(2**31 - 1)),
    ],
)
def test_a_result_that_is_easy_to_get_wrong(device, statement, x, right):
    program = device.build(f"""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global {NAMES[right.dtype.char]} *out, {NAMES[x.dtype.char]} x) {{
            {statement};
        }}""")
    out = device.array([55], right.dtype)
    program.k(out, x, grid=1)
    np.testing.assert_equal(out.numpy()[0], right)  # of scalars, it tells the zeros apart


@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
def test_halves_may_be_stored_into_shorts(device):
    program = device.build("""
        kernel void k(global ushort *bits, global ushort *again, float x) {
            global half *same = (global half *)again;
            bits[0] = bits[2] = 0;
            vstore_half(x, 0, same);
            vstore_half2((float2)x, 1, same);
            bits[1] = bits[0] + bits[2];
        }""")
    bits = device.zeros(4, np.uint16)
    program.k(bits, bits, 1.0, grid=1)
    assert list(bits.numpy()) == [0x3C00, 0x7800, 0x3C00, 0x3C00]


@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
def test_a_group_copies_single_halves(device):
    program = device.build("""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global half *x) {
            local half even[4];
            event_t done = async_work_group_strided_copy(even, x, 4, 2, 0);
            wait_group_events(1, &done);
            x[get_local_id(0)] = even[3 - get_local_id(0)];
        }""")
    x = device.array(np.arange(8), np.float16)
    program.k(x, grid=4, local=4)
    assert list(x.numpy()) == [6, 4, 2, 0, 4, 5, 6, 7]
