"""Sharing with the real CuPy and PyTorch. They need a real GPU, so only the pack has these."""

import gc

import numpy as np
import pytest

COUNT = 1 << 24
ROUNDS = 200  # of additions, which keep a stream busy while Python goes on
TWICE = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"


class CuPy:
    def __init__(self):
        self.module = cupy = pytest.importorskip("cupy")
        self.from_interface, self.from_dlpack = cupy.asarray, cupy.from_dlpack
        self.to_numpy, self.wait = cupy.asnumpy, cupy.cuda.runtime.deviceSynchronize

    def arange(self, count):
        return self.module.arange(count, dtype=np.int32)

    def other_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


class PyTorch:
    def __init__(self):
        self.module = torch = pytest.importorskip("torch")
        if not torch.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA device")
        self.from_dlpack, self.wait = torch.from_dlpack, torch.cuda.synchronize

    def from_interface(self, array):
        return self.module.as_tensor(Interface(array), device="cuda")

    def to_numpy(self, tensor):
        return tensor.cpu().numpy()

    def arange(self, count):
        return self.module.arange(count, dtype=self.module.int32, device="cuda")

    def other_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())


class Interface:
    """Offers only an array's CUDA array interface."""

    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


class Capsules:
    """Offers only an array's DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.fixture(params=[CuPy, PyTorch])
def framework(request):
    return request.param()


@pytest.mark.parametrize("offer", [Interface, Capsules])
def test_a_kernel_changes_a_part_of_their_array_in_place(device, framework, offer):
    theirs = framework.arange(6)
    framework.wait()
    device.build(TWICE).twice(device.share(offer(theirs[2:5])), grid=3)
    device.wait()
    assert framework.to_numpy(theirs).tolist() == [0, 1, 4, 6, 8, 5]


@pytest.mark.parametrize("offer", [lambda array: array, Capsules], ids=["plain", "dlpack"])
def test_a_kernel_follows_the_work_on_their_stream(device, framework, offer):
    twice = device.build(TWICE).twice
    with framework.other_stream():
        theirs = framework.arange(COUNT)
        for _ in range(ROUNDS):
            theirs += 1
        twice(device.share(offer(theirs)), grid=COUNT)
    device.wait()
    framework.wait()
    assert np.array_equal(framework.to_numpy(theirs), 2 * (np.arange(COUNT) + ROUNDS))


@pytest.mark.parametrize("take", ["from_interface", "from_dlpack"])
def test_they_change_our_array_in_place_and_keep_it_alive(device, framework, take):
    ours = device.array([1, 2, 3], np.int32)
    device.build(TWICE).twice(ours, grid=3)
    theirs = getattr(framework, take)(ours)
    theirs += 1
    framework.wait()
    assert ours.numpy().tolist() == [3, 5, 7]
    del ours
    gc.collect()
    assert device.zeros(3, np.int32).numpy().tolist() == [0, 0, 0]  # not in the same memory
    assert framework.to_numpy(theirs).tolist() == [3, 5, 7]
