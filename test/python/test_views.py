"""Indexing, views, fills and copies. NumPy says what each should give."""

import itertools

import numpy as np
import pytest

import pinion
from pinion import pi

SOURCE = """
kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }
kernel void wide(global int4 *x) { *x = 1; }"""
on_host = pytest.mark.parametrize("device", ["emulator"], indirect=True)


@on_host
def test_an_index_gives_what_numpy_gives_or_is_not_contiguous(device):
    model = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
    x = device.array(model)
    items = [0, -1, np.int8(1), 3, None, ..., *np.s_[:, 1:, :1, 1:3, ::2, ::-1, 5:9, 1:0:-1]]
    views = 0
    for index in itertools.chain(*(itertools.product(items, repeat=n) for n in range(4))):
        try:
            expected = model[index]
        except IndexError:
            expected = None
        if expected is None or not expected.flags.c_contiguous:
            with pytest.raises(IndexError):
                x[index]
            continue
        got = x[index]
        assert isinstance(got, pinion.Array) == isinstance(expected, np.ndarray), index
        assert got.shape == expected.shape and np.array_equal(got, expected), index
        views += 1
    assert views > 500 and x[1, 2, 3, ...].shape == ()
    for index in [0], True, 1.0, "a", np.arange(2):
        with pytest.raises(IndexError, match="integers, slices"):
            x[index]


def test_assignments_move_only_their_part(device):
    model = np.arange(24, dtype=np.int32).reshape(4, 6)
    x = device.array(model)
    for array in model, x:
        array[1] = [9, 8, 7, 6, 5, 4]
        array[2, 1:3] = -1
        array[-1, -1] = 100
        array[0][1:][1:3] = array[3, :2]
        flat = array.reshape(-1)
        flat[1:] = flat[:-1]
        flat[5:5] = 3
    assert x.numpy().tolist() == model.tolist()
    assert x[3, 5] == model[3, 5] and [row[0] for row in x] == model[:, 0].tolist()
    out = np.zeros(2, np.int32)
    x[1, 2:4].read(out)
    assert out.tolist() == model[1, 2:4].tolist()
    with pytest.raises(ValueError, match=r"out is \(2,\) int32, but must be \(6,\) int32"):
        x[0].read(out)


def test_reshape_item_and_size(device):
    x = device.array(np.arange(6.0))
    assert (x.size, x.ndim, x.reshape(2, -1).shape, x.reshape((3, 2)).ndim) == (6, 1, (2, 3), 2)
    assert x[4:5].item() == 4.0 and type(x.reshape(2, 3)[1, 2].item()) is float
    with pytest.raises(ValueError, match="cannot reshape"):
        x.reshape(4)
    with pytest.raises(ValueError, match="one element, not of 6"):
        x.item()


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("u1", 7), ("f4", 1.5), ("c16", 1 + 2j), ("i4, f4, i4", (1, 2.5, 3)), ("S200", b"text")],
)
def test_fill_takes_any_dtype(device, dtype, value):
    x, model = device.zeros(7, dtype), np.zeros(7, dtype)
    x[1:6].fill(value)
    model[1:6] = value
    assert np.array_equal(x.numpy(), model)


def test_copies_stay_on_the_device(device):
    a, b = device.array(np.arange(4, dtype=np.int32)), device.empty(4, np.int32)
    device.profile(reset=True)
    b.write(a)
    c, d = b.copy(), device.array(a[1:])
    a.fill(0)
    assert {tag: timing.commands for tag, timing in device.profile().items()} == {
        "copy": 3,
        "fill": 1,
    }
    assert c.numpy().tolist() == [0, 1, 2, 3] and d.numpy().tolist() == [1, 2, 3]
    wider = device.empty((2, 4), np.float64)
    wider.write(c)
    assert wider.numpy().tolist() == [[0, 1, 2, 3]] * 2


def test_a_view_is_an_argument_or_the_error_has_the_alignment(device):
    program, alignment = device.build(SOURCE), device.info.view_alignment
    assert (alignment > 1) == (device.info.id == "opencl:0")
    first = max(alignment // 4, 1)
    x = device.array(np.ones(first + 8, np.int32))
    program.twice(x[first:], grid=2)
    assert x[first - 1 : first + 3].numpy().tolist() == [1, 2, 2, 1]
    with pytest.raises(
        pinion.Error, match=f"4 bytes into .* alignment of {max(alignment, 16)} bytes"
    ):
        program.wide(x[1:], grid=1)


def test_a_view_keeps_its_memory_and_is_exported_in_place(device):
    view = device.array(np.arange(8, dtype=np.int32))[2:4]
    device.zeros(8, np.int32)
    assert view.numpy().tolist() == [2, 3] and device.budget().in_use == 32
    if device.info.id == "emulator:0":
        np.from_dlpack(view)[0] = 7
        assert view[0] == 7


def test_every_object_has_its_handle(device):
    plugin, handle, context, queue = device.handles
    program, x, other = device.build(SOURCE), device.zeros(8, np.int32), device.queue()
    event, sampler, image = other.marker(), device.sampler(), device.empty_image((2, 2, 4), "f4")

    def answer(function, of, query):
        return int.from_bytes(plugin.query(function, of.handle, query), "little")

    assert (device.handle, device.main_queue.handle) == (handle, queue)
    assert answer("piMemGetInfo", x, pi.PI_MEM_SIZE) == 32
    assert answer("piMemGetInfo", x[1:3], pi.PI_MEM_SIZE) == 8
    assert answer("piMemImageGetInfo", image, pi.PI_IMAGE_INFO_WIDTH) == 2
    assert answer("piSamplerGetInfo", sampler, pi.PI_SAMPLER_INFO_CONTEXT) == context
    assert answer("piKernelGetInfo", program.twice, pi.PI_KERNEL_INFO_PROGRAM) == program.handle
    assert answer("piEventGetInfo", event, pi.PI_EVENT_INFO_COMMAND_QUEUE) == other.handle
    with device.record() as graph:
        x.fill(5)
    plugin.check(plugin.piextEnqueueCommandBuffer(graph.handle, queue, 0, None, None))
    assert x[7] == 5 and device.ring(4, "i").handle
    named = device.build("kernel void handle(global int *x) { *x = 1; }")
    named.handle(x, grid=1)
    assert x[0] == 1
