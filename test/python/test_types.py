"""Typedefs, enums, and the integers of SPIR-V, which have no sign."""

import struct

import numpy as np
import pytest
from programs import binary_of, takes_spirv
from tools import BUILD

import pinion

TYPEDEFS = """
typedef FLOAT real;
typedef real weight;
typedef float3 point;
typedef const global weight *weights;
typedef struct Pair { int a; float b; } Pair;
typedef enum Mode { SLOW, FAST } Mode;
typedef enum { BELOW = -1 } Side;
typedef unsigned short count;
kernel void k(global real *out, weight a, point b, weights c, Pair d, Mode e, Side f, count g,
              global point *h, global Mode *i, global Pair *j, local real *k) {
    out[0] = a, out[1] = b.z, out[2] = *c, out[3] = d.b, out[4] = e, out[5] = f, out[6] = g;
}
#define float double
#define real long // and no end of line"""
OPTIONS = "-DFLOAT=float -Werror"
PAIR = np.array((1, 5), "i4, f4")
FLOAT4 = np.dtype("f4, f4, f4, f4")


def run(device, program, **changes):
    out = device.zeros(7, np.float32)
    arguments = {"out": out, "a": 2.0, "b": (0, 0, 3), "c": device.array([4], np.float32)}
    arguments |= {"d": PAIR, "e": 1, "f": -1, "g": 65535, "h": None, "i": None, "j": None}
    program.k(*(arguments | {"k": pinion.Local(4)} | changes).values(), grid=1)
    return out.numpy().tolist()


def check_typedefs(device, program):
    for changes in (
        {},
        {"a": 2},
        {"a": np.float64(2)},
        {"a": np.float32(2)},
        {"a": struct.pack("f", 2)},
        {"b": np.float64([0, 0, 3])},
        {"b": np.array((0, 0, 3, 0), FLOAT4)},
        {"d": PAIR.astype(">i4, >f4")},
        {"e": np.int64(1)},
        {"h": device.zeros(4, np.float32)},
        {"h": device.zeros(1, FLOAT4)},
        {"i": device.zeros(1, np.uint32)},
        {"j": device.zeros(1, PAIR.dtype)},
    ):
        assert run(device, program, **changes) == [2, 3, 4, 5, 1, -1, 65535], changes
    for name, value, message in (
        ("out", device.zeros(7, np.float64), r"'float\* out' takes elements of float32"),
        ("a", "2", "'float a' takes a real number"),
        ("a", bytes(8), "'float a' takes 4 bytes"),
        ("b", (1, 2), "'float3 b' takes 3 numbers"),
        ("b", np.zeros((), "i4, i4, i4, i4"), "'float3 b' takes 3 numbers"),
        ("c", device.zeros(1, np.int32), "takes elements of float32"),
        ("d", np.float32(1), "takes 8 bytes"),
        ("e", np.float32(1), "takes a whole number"),
        ("f", 1.0, "takes a whole number"),
        ("g", 65536, "'ushort g' takes 0 to 65535"),
        ("h", device.zeros(4, np.float64), "takes elements of float32"),
        ("i", device.zeros(1, np.int64), "takes elements of int32 or uint32"),
    ):
        with pytest.raises((TypeError, OverflowError), match=message):
            run(device, program, **{name: value})


def test_a_typedef_is_checked_as_what_it_stands_for(device):
    program = device.build(TYPEDEFS, OPTIONS)
    assert dir(program) == ["k"]
    check_typedefs(device, program)
    check_typedefs(device, device.build(binary_of(program)))
    again = pinion.open(device.info.id)  # which finds it in the cache
    check_typedefs(again, again.build(TYPEDEFS, OPTIONS))


def test_a_typedef_comes_from_a_header_with_no_compiler_of_ours(tmp_path, monkeypatch):
    (tmp_path / "real.h").write_text("#ifdef cl_khr_fp64\ntypedef double real;\n#endif\n")
    monkeypatch.setenv("PINION_PLUGINS", "opencl")
    monkeypatch.setenv("PINION_CC", str(tmp_path / "missing"))
    device = pinion.open()
    source = '#include "real.h"\nkernel void k(global real *x, real a) { *x = a; }'
    kernel, x = device.build(source, f"-I{tmp_path}").k, device.zeros(1, np.float64)
    kernel(x, np.float32(2), grid=1)
    assert x.numpy() == 2


def test_a_type_that_cannot_be_learned_says_so(monkeypatch):
    monkeypatch.setenv("PINION_PLUGINS", "opencl")
    device = pinion.open()
    source = """typedef float real;
        kernel void k(global real *x, real a) { *x = a; }
        #pragma GCC poison __builtin_types_compatible_p"""
    kernel, x = device.build(source).k, device.zeros(1, np.float32)
    with pytest.raises(TypeError, match="does not say what real stands for"):
        kernel(None, 2.0, grid=1)
    with pytest.warns(UserWarning, match="is taken to be of float32") as caught:
        kernel(x, np.float32(2), grid=1)
    assert x.numpy() == 2 and {warning.filename for warning in caught} == {__file__}


def test_an_image_under_another_name(device):
    if device.info.driver.startswith("3.1"):
        pytest.skip("PoCL 3.1 misreads an image under a typedef, through PyOpenCL too")
    program = device.build("""
        typedef read_only image2d_t image_in;
        kernel void k(global float *out, image_in in) { *out = read_imagef(in, (int2)0).x; }""")
    out = device.zeros(1, np.float32)
    program.k(out, device.image(np.full((1, 1, 4), 7, np.float32)), grid=1)
    assert out.numpy() == 7


def test_an_atomic_is_checked_as_its_integer(device):
    atomic = device.build("kernel void k(global atomic_int *x) {}", "-cl-std=CL3.0").k
    atomic(device.zeros(1, np.int32), grid=1)
    with pytest.raises(TypeError, match="takes elements of int32"):
        atomic(device.zeros(1, np.int64), grid=1)


VALUES = [200, -5, 3_000_000_000, 2**64 - 1, (0, 2**32 - 1), -7]


def run_integers(device, code, index=None, value=None):
    if not takes_spirv(device):
        pytest.skip("PoCL 3.1 builds no SPIR-V")
    out = device.zeros(8, np.uint64)
    arguments = [out, device.array([2**32 - 2], "u4"), device.array([0, 65535], "u2"), *VALUES]
    if index is not None:
        arguments[index] = value
    device.build(code).k(*arguments, grid=1)
    return out.numpy().tolist()


def test_spirv_takes_either_sign_where_it_has_none(device):
    code = (BUILD / "test/integers.spv").read_bytes()
    expected = [2**32 - 2, 65535, 200, 5, 3_000_000_000, 2**64 - 1, 2**32 - 1, 7]
    assert run_integers(device, code) == expected
    assert run_integers(device, binary_of(device.build(code))) == expected
    assert run_integers(device, code, 1, device.array([-2], np.int32)) == expected
    for index, value, message in (
        (1, device.zeros(1, np.float32), "takes elements of int32 or uint32"),
        (1, device.zeros(1, np.uint64), "takes elements of int32 or uint32"),
        (3, -1, "takes 0 to 255"),
        (4, 32768, "takes -32768 to 32767"),
        (5, 2**32, "takes -2147483648 to 4294967295"),
        (5, 1.0, "takes a whole number"),
    ):
        with pytest.raises((TypeError, OverflowError), match=message):
            run_integers(device, code, index, value)


def test_spirv_keeps_the_signs_that_it_records(device):
    code = (BUILD / "test/integers_with_signs.spv").read_bytes()
    assert run_integers(device, code)[4] == 3_000_000_000
    for index, value, message in (
        (1, device.zeros(1, np.int32), "takes elements of uint32"),
        (5, -1, "takes 0 to 4294967295"),
        (7, (0, -1), "takes 0 to 4294967295"),
        (8, 2**31, "takes -2147483648 to 2147483647"),
    ):
        with pytest.raises((TypeError, OverflowError), match=message):
            run_integers(device, code, index, value)
