"""Further queues, events and recorded graphs."""

import gc
import threading
import weakref

import numpy as np
import pytest
from gate import held_up

import pinion

SHIFT = "kernel void shift(global int *x, int digit) { *x = *x * 10 + digit; }"


def test_events_order_the_commands_of_queues(device):
    shift, x = device.build(SHIFT).shift, device.zeros(1, np.int32)
    y, out = device.zeros(3, np.int32), device.pinned(3, np.int32)
    first, second, main = device.queue(), device.queue(), device.main_queue
    with device.record() as graph:
        shift(x, 3, grid=1)
    with held_up(device, first):
        second.fill(y, 7).wait()
        written = first.write(x, [1])
        launched = main.launch(shift, x, 2, grid=1, after=written)
        replayed = second.replay(graph, after=[None, launched])
        nothing = first.copy(y[:0], y[:0], after=replayed)
        read = second.read(y, out, after=main.copy(y[1:2], x, after=nothing))
        assert not read.done
        for waited in read, second, device:
            with pytest.raises(TimeoutError, match="after 0.002 s"):
                waited.wait(0.002)
    second.wait()
    assert read.done and out.tolist() == [7, 123, 7]


def test_an_event_has_times_if_its_queue_profiles(device):
    own = pinion.open(device.info.id)
    shift, x = own.build(SHIFT).shift, own.zeros(1, np.int32)
    queue = own.queue(profile=True)
    first, second = (queue.launch(shift, x, 1, grid=1) for _ in range(2))
    assert first.seconds > 0 and first.times[0] < second.times[1]
    with pytest.raises(pinion.Error, match="neither its queue nor its device profiles"):
        print(own.main_queue.marker().seconds)


def test_a_transfer_keeps_the_host_s_array_until_it_has_ended(device):
    queue, x, values = device.queue(), device.empty(4, np.int32), np.arange(4, dtype=np.int32)
    alive = weakref.ref(values)
    with held_up(device, queue):
        event = queue.write(x, values)
        del values
        assert alive() is not None
    event.wait()
    assert alive() is None and x.numpy().tolist() == [0, 1, 2, 3]


def test_images_are_transferred_by_a_queue(device):
    queue, image = device.queue(), device.empty_image((2, 3, 4), np.uint8)
    pixels, out = np.arange(24, dtype=np.uint8).reshape(2, 3, 4), device.pinned((2, 3, 4), "u1")
    queue.write(image, pixels)
    queue.read(image, out).wait()
    assert np.array_equal(out, pixels)


def test_a_queue_says_what_it_cannot_take(device):
    queue, x = device.queue(), device.zeros(4, np.int32)
    stranger = pinion.open(device.info.id)
    for call, error, message in (
        (lambda: queue.fill(x, 0, after=[1]), TypeError, "after takes an Event"),
        (lambda: queue.fill(np.zeros(4), 0), TypeError, "target must be a pinion.Array"),
        (lambda: queue.fill(stranger.zeros(1, "i"), 0), ValueError, "own Device"),
        (lambda: queue.marker(after=stranger.main_queue.marker()), pinion.Error, "wait list is on"),
        (lambda: queue.read(x, np.zeros(8, "i")[::2]), ValueError, "contiguous and writable"),
        (lambda: queue.copy(x, x[1:]), ValueError, "one shape and dtype"),
    ):
        with pytest.raises(error, match=message):
            call()


def test_a_graph_runs_at_each_replay_and_is_updated(device):
    shift, x = device.build(SHIFT).shift, device.zeros(1, np.int32)
    given, out = np.array([1], np.int32), np.zeros(2, np.int32)
    with device.record() as graph:
        x.write(given)
        shift(x, 2, grid=1)
        last = len(graph)
        shift(x, 3, grid=1)
        pair = device.array([4, 5], np.int32)
        pair[1:] = x.copy()
        pair.read(out)
    del pair
    assert x.item() == 0 and len(graph) == 6
    graph.replay()
    device.wait()
    assert out.tolist() == [4, 123]
    given[0] = 9
    graph.update(last, shift, x, 8, grid=1)
    graph.replay()
    device.wait()
    assert out.tolist() == [4, 928] and device.profile()["replay"].commands == 2
    with pytest.raises(IndexError, match="has 6 commands"):
        graph.update(6, shift, x, 8, grid=1)


def test_what_cannot_be_recorded_is_refused(device):
    shift, x, queue = device.build(SHIFT).shift, device.zeros(1, np.int32), device.queue()
    with device.record() as graph:
        for call, message in (
            (x.item, "have not run yet"),
            (graph.replay, "has not ended"),
            (lambda: x.write(np.ones(1, np.int64)), "each replay reads"),
            (lambda: queue.fill(x, 1), "cannot be recorded"),
            (device.record().__enter__, "already recording"),
        ):
            with pytest.raises((RuntimeError, ValueError), match=message):
                call()
        other = threading.Thread(target=x.write, args=([5],))
        other.start()
        other.join()
        shift(x, 1, grid=1)
    graph.replay()
    with pytest.raises(ZeroDivisionError), device.record() as broken:
        shift(x, 1 // 0, grid=1)
    with pytest.raises(RuntimeError, match="ended by an exception"):
        broken.replay()
    shift(x, 2, grid=1)
    assert x.item() == 512


@pytest.mark.parametrize("device", ["emulator"], indirect=True)
def test_a_graph_keeps_the_arrays_that_it_shares(device):
    values = np.ones(1, np.int32)
    alive = weakref.ref(values)
    with device.record() as graph:
        device.build(SHIFT).shift(device.share(values), 2, grid=1)
    del values
    gc.collect()
    device.wait()
    graph.replay()
    device.wait()
    assert alive() == 12
    del graph
    assert alive() is None
