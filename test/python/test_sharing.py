"""DLPack and the CUDA array interface. The layouts here are those of dlpack.h."""

import ctypes
import gc
import os
import struct
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

TWICE = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"
on_gpus = pytest.mark.parametrize("device", ["cuda", "hip"], indirect=True)
on_host = pytest.mark.parametrize("device", ["emulator"], indirect=True)

# Where each field of a DLTensor is. A versioned one has 32 bytes before it.
FIELDS = {"data": "0Q", "kind": "8i", "index": "12i", "code": "20B", "lanes": "22H"}
FIELDS |= {"strides": "32Q", "offset": "40Q", "major": "-32I", "flags": "-8Q"}
pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def field(capsule, name):
    is_versioned = "versioned" in repr(capsule)
    start = pointer_in(capsule, b"dltensor_versioned" if is_versioned else b"dltensor")
    start += 32 * is_versioned + int(FIELDS[name][:-1])
    letter = FIELDS[name][-1]
    return (
        memoryview((ctypes.c_char * struct.calcsize(letter)).from_address(start))
        .cast("B")
        .cast(letter)
    )


class Producer:
    """Gives an array's capsule, with some fields changed."""

    def __init__(self, array, **changes):
        self.array, self.changes = array, changes

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        self.options = options
        capsule = self.array.__dlpack__(**options)
        for name, value in self.changes.items():
            field(capsule, name)[0] = value
        return capsule


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


@on_host
@pytest.mark.parametrize("kind", [Producer, OldProducer])
def test_dlpack_of_either_version_is_written_in_place_and_given_back(device, kind):
    values = np.arange(4, dtype=np.int32)
    device.build(TWICE).twice(device.share(kind(values[:3], offset=4, strides=0)), grid=3)
    device.wait()
    assert values.tolist() == [0, 2, 4, 6]
    alive = weakref.ref(values)
    del values
    assert alive() is None


@on_host
def test_dlpack_s_other_shapes_and_kinds_of_memory(device):
    values = np.zeros((4, 6), np.float32)
    assert device.share(Producer(values[:2], lanes=2)).shape == (2, 6, 2)
    assert device.share(Producer(values[1:2, :3])).shape == (1, 3)
    assert device.share(Producer(np.zeros((), bool))).dtype == bool
    assert device.share(Producer(values[:0], data=0)).shape == (0, 6)
    assert device.share(Producer(values, kind=3)).shape == (4, 6)  # pinned by CUDA


@on_host
def test_what_dlpack_cannot_share_says_why_and_is_given_back(device):
    values = np.zeros((4, 6), np.float32)
    for part, changes, error, message in (
        (values, {"flags": 1}, ValueError, "writable"),
        (values, {"flags": 2}, BufferError, "only a copy"),
        (values, {"major": 2}, BufferError, "version 2"),
        (values, {"kind": 2}, BufferError, r"cannot reach .* \(2, 0\)"),
        (values, {"code": 4}, TypeError, "code 4 of 32 bits"),
        (values, {"data": 0}, ValueError, "null pointer"),
        (values, {"offset": 1}, ValueError, "aligned"),
        (values.T, {}, ValueError, "contiguous"),
    ):
        with pytest.raises(error, match=message):
            device.share(Producer(part, **changes))
    with pytest.raises(TypeError, match="not a list"):
        device.share([1, 2])
    alive = weakref.ref(values)
    del values, part
    gc.collect()
    assert alive() is None


@on_gpus
@pytest.mark.parametrize("kind", [Producer, OldProducer])
def test_a_gpu_takes_dlpack_on_its_own_stream(device, kind):
    array = device.array([1, 2], np.int32)
    producer = kind(array)
    device.build(TWICE).twice(device.share(producer), grid=2)
    assert array.numpy().tolist() == [2, 4] and producer.options["stream"] > 2
    for unfit in kind(array, index=1), kind(array, kind=1), kind(np.zeros(1)):
        with pytest.raises(BufferError, match="cannot reach"):
            device.share(unfit)


@on_gpus
def test_dlpack_is_preferred_to_an_interface_that_names_no_stream(device):
    producer = Producer(device.array([1, 2], np.int32))
    producer.__cuda_array_interface__ = cuda_array(
        producer.array, version=2
    ).__cuda_array_interface__
    device.share(producer)
    assert producer.options["stream"] > 2


@pytest.mark.parametrize("device", ["emulator", "cuda", "hip"], indirect=True)
def test_an_exported_capsule_keeps_to_the_specification(device):
    array, plugin = device.zeros(2, np.int32), device.info.id.split(":")[0]
    kind = {"emulator": 1, "cuda": 2, "hip": 10}[plugin]
    versions, copy = [(None, '"dltensor"')], None
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":  # which makes the capsules
        versions, copy = [*versions, ((0, 8), '"dltensor"'), ((1, 1), "versioned")], False
    for version, name in versions:
        capsule = array.__dlpack__(max_version=version, dl_device=(kind, 0), copy=copy)
        assert name in repr(capsule) and field(capsule, "kind")[0] == kind
        assert field(capsule, "data")[0] != 0
        empty = device.empty((3, 0), np.int32).__dlpack__(max_version=version)
        assert field(empty, "data")[0] == 0
        assert name != "versioned" or field(capsule, "flags")[0] == 0
    for stream in None, -1, 0, 1, 2:
        assert "dltensor" in repr(array.__dlpack__(stream=stream))
    with pytest.raises(BufferError):
        array.__dlpack__(dl_device=(4, 0))
    if plugin == "emulator":
        assert np.from_dlpack(device.empty((3, 0), np.int32)).shape == (3, 0)


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_the_exported_cuda_interface_keeps_to_the_specification(device):
    interface = device.empty((3, 0), np.float32).__cuda_array_interface__
    assert interface == {
        **{"data": (0, False), "shape": (3, 0), "strides": None, "stream": None, "version": 3},
        **{"typestr": "<f4", "descr": [("", "<f4")]},
    }
    records = device.empty(2, "i4, f4")
    assert device.share(records).dtype == records.dtype


def cuda_array(array, **changes):
    capsule = array.__dlpack__()
    interface = {"data": (field(capsule, "data")[0], False), "shape": array.shape, "version": 3}
    interface |= {"typestr": array.dtype.str}
    return SimpleNamespace(__cuda_array_interface__=interface | changes, array=array)


@on_gpus
@pytest.mark.parametrize("stream", [1, 2, "a handle"])
def test_a_launch_follows_the_producer_s_stream(device, stream):
    """The mocks run a stream's work only when something waits for it."""
    plugin, handle, context, _ = device.handles
    array, theirs, native = device.array([0, 0], np.int32), ctypes.c_void_p(), ctypes.c_size_t()
    if stream == "a handle":
        plugin.check(plugin.piQueueCreate(context, handle, 0, ctypes.byref(theirs)))
        plugin.check(plugin.piextQueueGetNativeHandle(theirs, ctypes.byref(native), None))
        stream = native.value
    owner = cuda_array(array, stream=stream)
    address = ctypes.c_void_p(owner.__cuda_array_interface__["data"][0])
    twice = device.build(TWICE).twice
    fill_on(device, 0 if stream == 1 else stream, address, 21, 2)
    twice(device.share(owner), grid=2)
    assert array.numpy().tolist() == [42, 42]
    if theirs:
        plugin.check(plugin.piQueueRelease(theirs))


def fill_on(device, stream, address, value, count):
    """Behind Pinion's back, as another library would."""
    plugin, _, context, _ = device.handles
    driver = ctypes.CDLL(os.environ[f"PINION_{plugin.name.upper()}_DRIVER"])
    arguments = address, value, ctypes.c_size_t(count), ctypes.c_void_p(stream)
    if plugin.name == "hip":
        get, put, fill = driver.hipGetDevice, driver.hipSetDevice, driver.hipMemsetD32Async
        before, ours = ctypes.c_int(), ctypes.c_int(0)
    else:
        get, put, fill = driver.cuCtxGetCurrent, driver.cuCtxSetCurrent, driver.cuMemsetD32Async
        before, ours = ctypes.c_void_p(), ctypes.c_void_p()
        plugin.check(plugin.piextContextGetNativeHandle(context, ctypes.byref(ours)))
    assert [get(ctypes.byref(before)), put(ours), fill(*arguments), put(before)] == [0] * 4


@on_gpus
def test_what_the_cuda_interface_allows_and_forbids(device):
    array = device.array([1, 2], np.int32)
    twice, address = (
        device.build(TWICE).twice,
        cuda_array(array).__cuda_array_interface__["data"][0],
    )
    for changes in {"stream": None, "mask": None}, {"version": 0, "strides": (4,)}:
        twice(device.share(cuda_array(array, **changes)), grid=2)
    assert array.numpy().tolist() == [4, 8]
    assert device.share(cuda_array(array, shape=(0,), data=(0, False))).shape == (0,)
    for changes, message in (
        ({"stream": 0}, "no stream 0"),
        ({"data": (address, True)}, "writable"),
        ({"data": (0, False)}, "null pointer"),
        ({"data": None}, "lacks data"),
        ({"strides": (8,)}, "contiguous"),
        ({"mask": cuda_array(array)}, "masked"),
        ({"version": 4}, "version 4"),
    ):
        with pytest.raises(ValueError, match=message):
            device.share(cuda_array(array, **changes))
