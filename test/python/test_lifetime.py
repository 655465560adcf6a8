"""Collection, exit and Ctrl-C, each in a process of its own."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import time
import weakref

import numpy as np
import pytest

import pinion
from pinion import pi

PRELUDE = """
import atexit, gc, os, signal, sys, threading, time
import numpy as np, pinion
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & ignores it
SPIN = "kernel void spin(volatile global int *x) { while (x[0] == 0) x[1] += 1; }"
device = pinion.open("emulator")
values = np.zeros(1 << 24, np.int32)  # so large that freeing it unmaps it
"""


def run(script, interrupts=0):
    """Sends SIGINT, a little after each of the first lines that the script prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = sys.executable, "-c", PRELUDE + script
    with subprocess.Popen(
        command, env=os.environ | {"PINION_PLUGINS": "emulator"}, **pipes
    ) as child:
        try:
            for _ in range(interrupts):
                child.stdout.readline()
                time.sleep(0.2)
                child.send_signal(signal.SIGINT)
            printed, complaints = child.communicate(timeout=60)
        finally:
            child.kill()
    return child.returncode, printed, complaints


@pytest.mark.parametrize(
    ("ending", "interrupts"),
    [
        ("print(flush=True); device.wait()", 2),
        ("", 1),
        ("del device, values; gc.collect()", 1),
    ],
)
def test_ctrl_c_at_exit_ends_the_process_as_interrupted(ending, interrupts):
    script = f"""
device.build(SPIN).spin(device.share(values), grid=1)
atexit.register(print, flush=True)
log = open(os.dup(1), "w")
log.write("flushed")
{ending}"""
    status, printed, complaints = run(script, interrupts)
    assert (status, printed) == (-signal.SIGINT, "flushed") and "ignored" not in complaints


@pytest.mark.parametrize(
    "call",
    [
        "spin(shared, grid=1)",
        "device.zeros(1, 'i')",
        "ring.rotate(1)",
        "ring.gather(halo)",
        "device.halo([0, 2, 4])",
    ],
)
def test_ctrl_c_interrupts_commands_that_pile_up_behind_a_kernel(call):
    script = f"""
ring, halo = device.ring(5, np.int32, wraps_exactly=True), device.halo([0, 2])
spin, shared = device.build(SPIN).spin, device.share(values)
spin(shared, grid=1)
try:
    print(flush=True)
    while True:
        {call}
except KeyboardInterrupt:
    values[0] = 1"""
    assert run(script, 1) == (0, "", "")


def test_a_loop_that_shares_and_never_waits_holds_a_bounded_number_of_arrays():
    script = """
import weakref
kernel = device.build("kernel void k(global int *x) { *x = 1; }").k
arrays = weakref.WeakValueDictionary()
for i in range(10000):
    arrays[i] = array = np.zeros(1, np.int32)
    kernel(device.share(array), grid=1)
    assert len(arrays) < 4100
device.wait()
print(list(arrays))"""
    assert run(script) == (0, "[9999]\n", "")


def test_exit_waits_for_a_device_that_was_collected():
    script = """
device.build('kernel void k(volatile global int *x) { while (!*x); printf("ran"); }').k(
    device.share(values), grid=1)
del device
gc.collect()
atexit.register(values.fill, 1)"""
    assert run(script) == (0, "ran", "")


def test_collection_runs_no_python_code_that_could_swallow_ctrl_c(device):
    own = pinion.open(device.info.id)
    program = own.build("kernel void k(global int *x) { *x = 1; }")
    objects = [own, program, own.zeros(1, "i"), own.ring(4, "i"), own.halo([0]), own.sampler()]
    program.k(objects[2], grid=1)
    del own, program
    gc.collect()
    events = []
    sys.setprofile(lambda frame, event, _: events.append(event))
    objects.clear()
    gc.collect()
    sys.setprofile(None)
    assert "c_call" in events and "call" not in events


def test_collecting_a_device_does_not_wait_and_keeps_what_is_shared(device):
    own = pinion.open(device.info.id)
    plugin, _, context, queue = own.handles
    gate, values = ctypes.c_void_p(), np.zeros(1, np.int32)
    plugin.check(plugin.pinionUserEventCreate(context, ctypes.byref(gate)))
    kernel = own.build("kernel void k(global int *x) { *x = 1; }").k
    is_host = device.info.id == "emulator:0"
    memory = own.share(values) if is_host else own.empty(1, np.int32)
    plugin.check(plugin.piEnqueueEventsWait(queue, 1, ctypes.byref(gate), None))
    kernel(memory, grid=1)
    alive = weakref.ref(values)
    del own, kernel, memory, values
    gc.collect()
    gc.collect()
    assert (alive() is not None) == is_host
    plugin.check(plugin.piEventSetStatus(gate, pi.PI_EVENT_COMPLETE))
    plugin.check(plugin.piEventRelease(gate))
    deadline = time.monotonic() + 60
    while alive() is not None:
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_device_that_hangs_can_be_set_aside_and_closed():
    script = """
from pinion._library import lib
import ctypes
device.build(SPIN).spin(device.zeros(2, np.int32), grid=1)
try:
    device.wait(0.01)
except TimeoutError:
    lib.pinion_device_set_aside(ctypes.c_void_p(device._session.handle), b"it hangs")
del device
gc.collect()
print("closed")"""
    assert run(script) == (0, "closed\n", "")
