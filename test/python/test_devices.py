import ctypes
import re
import signal
import subprocess
import threading
from pathlib import Path

import pytest

import pinion
from pinion import pi

ROOT = Path(__file__).resolve().parents[2]


def test_devices_are_listed_and_a_missing_one_has_reasons(monkeypatch):
    monkeypatch.setenv("PINION_PLUGINS", "gone:emulator")
    [info] = pinion.devices()
    assert (info.id, info.type, info.has_doubles) == ("emulator:0", "cpu", True)
    assert pinion.open().info == info and "gone: " in pinion.open().fallback_reason
    with pytest.raises(pinion.Error, match=r'(?s)no device "cuda".*gone: ') as raised:
        pinion.open("cuda")
    assert raised.value.code == pi.PI_ERROR_DEVICE_NOT_FOUND


def test_a_bad_setting_is_a_warning(monkeypatch, tmp_path):
    (tmp_path / "c.toml").write_text("[defaults]\nmicro_nap = -1")
    monkeypatch.setenv("PINION_CONFIG", str(tmp_path / "c.toml"))
    with pytest.warns(UserWarning, match="c.toml:2: micro_nap") as caught:
        pinion.open("emulator")
    assert caught[0].filename == __file__


def test_a_wait_times_out_and_is_interrupted(device):
    plugin, _, context, queue = device.handles
    gate = ctypes.c_void_p()
    plugin.check(plugin.pinionUserEventCreate(context, ctypes.byref(gate)))
    plugin.check(plugin.piEnqueueEventsWait(queue, 1, ctypes.byref(gate), None))
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & ignores it
    try:
        with pytest.raises(TimeoutError, match="after 0.01 s"):
            device.wait(0.01)
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
            device.empty(1, "f").numpy()
    finally:
        signal.signal(signal.SIGINT, inherited)
        plugin.check(plugin.piEventSetStatus(gate, pi.PI_EVENT_COMPLETE))
        plugin.check(plugin.piEventRelease(gate))


def test_the_raw_tables_are_whole(monkeypatch):
    monkeypatch.setenv("PINION_PLUGINS", "emulator")
    plugin = pi.plugins()["emulator"]
    names = [name for name in dir(plugin) if re.match("pi(ext|[A-Z])", name)]
    assert len(names) == 159 and all(callable(getattr(plugin, name)) for name in names)
    platform = ctypes.c_void_p()
    plugin.check(plugin.piPlatformsGet(1, ctypes.byref(platform), None))
    assert (
        plugin.query("piPlatformGetInfo", platform, pi.PI_PLATFORM_INFO_NAME)
        == b"Pinion emulator\0"
    )
    with pytest.raises(pinion.Error, match="piQueueFinish: queue is null"):
        plugin.check(plugin.piQueueFinish(None))


def test_each_constant_and_parameter_is_as_in_c():
    from pinion._library import CONSTANTS, TABLES

    lines = ["#include <pinion/pinion.h>"]
    lines += [
        f"static_assert((int64_t){name} == (int64_t){value}ULL);"
        for name, value in CONSTANTS.items()
    ]
    lines += ["template <class... A> constexpr size_t sizes(pi_result (*)(A...)) { size_t n = 0;"]
    lines += ["((n = 3 * n + sizeof(A)), ...); return n; }"]
    for table, struct in ("pi", "pi_function_table"), ("ext", "pinion_extension_table"):
        for name, parameters in TABLES[table].items():
            sizes = 0
            for parameter in parameters:
                sizes = 3 * sizes + ctypes.sizeof(getattr(ctypes, parameter))
            lines.append(f"static_assert(sizes({struct}{{}}.{name}) == {sizes});")
    command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "include/pinion/pi.h").read_text(), flags=re.S)
    assert set(re.findall(r"\b(PI_\w+) =", header)) <= set(CONSTANTS)
