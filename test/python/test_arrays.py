import gc
import weakref

import numpy as np
import pytest
from gate import held_up

import pinion

TWICE = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"


@pytest.mark.parametrize(
    "source",
    [
        np.arange(24, dtype=np.float32).reshape(2, 3, 4),
        np.arange(24).reshape(4, 6)[::-1, ::2],
        np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        np.broadcast_to(np.int8(3), (2, 5)),
        np.arange(4, dtype=">u2"),
        np.zeros((3, 0)),
        np.float16(2.5),
        np.array([(1, 2.5)], [("a", "i1"), ("b", ">f8")]),
    ],
)
def test_any_array_comes_back_equal(device, source):
    back = device.array(source).numpy()
    assert back.shape == source.shape and back.dtype == source.dtype.newbyteorder("=")
    assert np.array_equal(back, source)


def test_both_ways_are_copies(device):
    source = np.ones(4, np.int32)
    array = device.array(source)
    source[:] = 7
    array.numpy()[:] = 9
    assert np.asarray(array).tolist() == [1] * 4
    array.write([1, 2, 3, 4])
    assert array.numpy().tolist() == [1, 2, 3, 4]
    assert repr(array) == f"<pinion.Array (4,) int32 on {device.info.id}>"
    del array
    assert device.zeros(4, np.int32).numpy().tolist() == [0] * 4  # in the same block


def test_what_cannot_be_an_array_says_why(device):
    with pytest.raises(TypeError, match="dtype object"):
        device.array([None])
    with pytest.raises(ValueError, match="negative"):
        device.empty((2, -1), "f")
    with pytest.raises(TypeError, match="float64 do not convert to int32"):
        device.empty(2, np.int32).write(np.ones(2))
    with pytest.raises(MemoryError, match="larger than any"):
        device.empty((1 << 32, 1 << 32), "b")
    with pytest.raises(pinion.OutOfMemoryError, match="do not fit"):
        device.empty(1 << 50, "b")


def test_the_budget_follows_collection(device):
    array = device.empty(1000, np.float32)
    assert device.budget().in_use == array.nbytes == 4000
    del array
    assert device.budget()[2:5] == (0, 4000, 4000)


def test_a_shared_array_is_used_in_place_and_kept_until_its_work_is_done(device):
    if device.info.id != "emulator:0":
        with pytest.raises((TypeError, BufferError), match=device.info.id):
            device.share(np.ones(4))
        return
    owner = np.arange(4, dtype=np.int32)
    alive = weakref.ref(owner)
    with held_up(device, device.main_queue):
        device.build(TWICE).twice(device.share(owner), grid=4)
        del owner
        owner = alive()
    device.wait()
    assert owner.tolist() == [0, 2, 4, 6]
    del owner
    assert alive() is None
    for unfit in np.ones(4)[::2], np.broadcast_to(1.0, 1):
        with pytest.raises(ValueError, match="contiguous"):
            device.share(unfit)


def test_dlpack_and_the_cuda_interface_share_an_array(device):
    array, plugin = device.array([1, 2], np.int32), device.info.id.split(":")[0]
    twice = device.build(TWICE).twice
    assert hasattr(array, "__cuda_array_interface__") == (plugin == "cuda")
    if plugin == "opencl":
        with pytest.raises(BufferError, match="no address"):
            array.__dlpack__()
    elif plugin == "emulator":
        twice(array, grid=2)
        view = np.from_dlpack(array)
        twice(array, grid=2)
        device.wait()
        del array
        gc.collect()
        assert view.tolist() == [4, 8] and device.budget().in_use == 8
    else:
        assert array.__dlpack_device__() == ({"cuda": 2, "hip": 10}[plugin], 0)
        with pytest.raises((BufferError, RuntimeError), match="Unsupported device"):
            np.from_dlpack(array)
    if plugin == "cuda":
        twice(device.share(array), grid=2)
        assert array.numpy().tolist() == [2, 4]


def test_images_and_samplers(device):
    program = device.build("""
        kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, at, read_imagef(in, s, at + (int2)(1, 0)));
        }""")
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    out = device.empty_image((2, 3, 4), np.float32)
    program.shift(device.image(pixels, normalized=True), device.sampler(), out, grid=(3, 2))
    assert np.allclose(out.numpy(), pixels[:, [1, 2, 2]] / 255)
    volume = np.arange(24, dtype=np.float32).reshape(2, 3, 4, 1)
    assert np.array_equal(device.image(volume).numpy(), volume)
    with pytest.raises(ValueError, match="1, 2 or 4 channels"):
        device.image(np.zeros((2, 2, 3), np.uint8))
    with pytest.raises(TypeError, match="channels of float64"):
        device.image(np.zeros((2, 2)))


def test_rings_rotate_gather_and_are_saved(device, tmp_path):
    ring, values = device.ring(5, np.int32, wraps_exactly=True), np.arange(5, dtype=np.int32)
    ring.write(values)
    ring.rotate(-(10**30) + 2)
    device.build(TWICE).twice(ring, grid=len(ring))
    assert np.array_equal(ring.numpy(), 2 * np.roll(values, 2))
    ring.scatter(device.halo([1, 2, 3]), ring.gather(device.halo([4, 0, 3])))
    ring.save(tmp_path / "é")
    other = device.ring(5, np.int32)
    other.load(tmp_path / "é")
    assert other.numpy().tolist() == [6, 4, 6, 2, 4] and other.period >= 5
    with pytest.raises(pinion.Error, match="index 5, but the ring has 5"):
        ring.gather(device.halo([5]))
