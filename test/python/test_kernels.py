import itertools
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from programs import binary_of

import pinion

SOURCE = """
typedef struct { char tag; double weight; } Pair;
kernel void scalars(global double *out, char a, uint b, ulong c, float d, int3 e, Pair f) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e.z, out[5] = f.tag + f.weight;
}
kernel void sizes(global int *out) {
    if (get_global_id(0) == get_global_offset(0) && get_global_id(1) == get_global_offset(1))
        out[0] = get_global_size(0), out[1] = get_local_size(1), out[2] = get_global_offset(1);
}
kernel void reverse(global float *x, local float *shared) {
    shared[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void add(global int *x, int n) { *x += n; }
"""
PAIR = np.array((1, 0.5), np.dtype([("tag", "i1"), ("weight", "f8")], align=True))


def test_scalars_take_their_declared_types(device):
    out = device.zeros(6, np.float64)
    device.build(SOURCE).scalars(out, -3, np.int8(4), 1 << 63, 2, [1, 2, 3], PAIR, grid=1)
    assert out.numpy().tolist() == [-3, 4, 1 << 63, 2, 3, 1.5]


@pytest.mark.parametrize(
    ("index", "value", "error", "message"),
    [
        (0, np.zeros(6), TypeError, r"'double\* out' takes an array of the device's"),
        (1, 128, OverflowError, "'char a' takes -128 to 127, not 128"),
        (2, -1, OverflowError, "'uint b' takes 0 to 4294967295"),
        (3, 1.0, TypeError, "'ulong c' takes a whole number, not 1.0"),
        (4, 1e39, OverflowError, "'float d' takes"),
        (4, "1", TypeError, "'float d' takes a real number"),
        (5, (1, 2), TypeError, "'int3 e' takes 3 numbers"),
        (5, (1, 2, 1 << 31), OverflowError, "'int3 e' takes"),
        (6, 1, TypeError, "'Pair f' takes"),
    ],
)
def test_a_wrong_argument_names_its_parameter(device, index, value, error, message):
    arguments = [device.zeros(6, np.float64), 0, 0, 0, 0, (0, 0, 0), PAIR]
    arguments[index] = value
    with pytest.raises(error, match=message):
        device.build(SOURCE).scalars(*arguments, grid=1)


def test_a_wrong_count_dtype_device_or_name(device):
    program = device.build(SOURCE)
    with pytest.raises(TypeError, match=r"add\(int\* x, int n\) takes 2 arguments, not 0"):
        program.add(grid=1)
    with pytest.raises(TypeError, match=r"'int\* x' takes elements of int32, not .* int64"):
        program.add(device.array([1]), 1, grid=1)
    with pytest.raises(ValueError, match="its own Device"):
        program.add(pinion.open().zeros(1, np.int32), 1, grid=1)
    with pytest.raises(AttributeError, match="no kernel 'sub'; it has: .*reverse"):
        program.sub(grid=1)
    assert program["add"] is program.add and "sizes" in dir(program)


def test_a_grid_counts_work_items_and_is_never_padded(device):
    sizes, out = device.build(SOURCE).sizes, device.zeros(3, np.int32)
    sizes(out, grid=0)
    sizes(out, grid=(7, 0))
    assert out.numpy().tolist() == [0, 0, 0]
    sizes(out, grid=(np.int64(7), 6), local=(1, 3), offset=(0, 5))
    assert out.numpy().tolist() == [7, 3, 5]
    with pytest.raises(pinion.Error, match="not a multiple"):
        sizes(out, grid=7, local=2)
    for bad in {"grid": -1}, {"grid": (1, 1, 1, 1)}, {"grid": (2, 2), "local": 1}, {"grid": 1.5}:
        with pytest.raises((TypeError, ValueError), match=list(bad)[-1]):
            sizes(out, **bad)


def test_local_memory_and_the_profile(device):
    x, reverse = device.array(range(4), np.float32), device.build(SOURCE).reverse
    reverse(x, pinion.Local(2, np.float32), grid=4, local=2)
    assert x.numpy().tolist() == [1, 0, 3, 2]
    profile = device.profile(reset=True)
    assert list(profile) == ["write", "reverse", "read"] and profile["reverse"].commands == 1
    assert profile["reverse"].seconds > 0 and device.profile() == {}


def test_a_build_error_has_the_log(device):
    with pytest.raises(pinion.BuildError, match="first") as raised:
        device.build("kernel void k() { first; second; }")
    assert "second" in raised.value.log and "second" in str(raised.value)


ONE = "// caf\u00e9\r\nkernel void one(global int *x) { *x = 1; }\r\n"


def test_source_is_taken_as_files_hold_it(device):
    encodings = "utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-32"
    marked = "\ufeff" + ONE
    for code in (
        marked,
        marked.encode("utf-16-be"),
        ONE.encode() + b"\0",
        *map(ONE.encode, encodings),
    ):
        x = device.zeros(1, np.int32)
        device.build(code).one(x, grid=1)
        assert x.numpy() == 1
    with pytest.raises(pinion.BuildError, match="missing"):
        device.build(b"kernel void k() { missing; }")
    with pytest.raises(TypeError, match="a str or bytes, not .*Path"):
        device.build(Path("one.cl"))


def test_a_binary_is_not_taken_for_source(device):
    x = device.zeros(1, np.int32)
    device.build(binary_of(device.build(ONE))).one(x, grid=1)
    assert x.numpy() == 1


def test_specialization_constants(device):
    if device.info.id == "opencl:0":
        pytest.skip("PoCL 3.1 builds no SPIR-V")
    spirv = (Path(os.environ["PINION_BUILD"]) / "test/constants.spv").read_bytes()
    out = device.zeros(5, np.int64)
    device.build(spirv, constants={0: True, "3": np.int32(-4)}).constants(out, grid=1)
    assert out.numpy().tolist() == [1, 3, 9, -4, 25]
    with pytest.raises(TypeError, match="needs a size"):
        device.build(spirv, constants={3: 1})


def test_threads_share_a_kernel(device):
    add = device.build(SOURCE).add
    sums = [device.zeros(1, np.int32) for _ in range(3)]
    threads = [
        threading.Thread(target=lambda n=n: [add(sums[n], n, grid=1) for _ in range(1500)])
        for n in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [int(x.numpy()[0]) for x in sums] == [0, 1500, 3000]


def test_objects_go_in_any_order(device):
    for order in itertools.permutations(range(3)):
        own = pinion.open(device.info.id)
        objects = [own, own.build(SOURCE), own.zeros(1, np.int32)]
        kept = own.array([5], np.int32)
        del own
        objects[1].add(objects[2], 1, grid=1)
        objects[1].add(kept, 1, grid=1)
        for index in order:
            objects[index] = None
        assert kept.numpy() == 6
