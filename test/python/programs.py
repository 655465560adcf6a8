"""Programs in other forms than source."""

import ctypes

from pinion import pi
from pinion._library import lib


def binary_of(program):
    plugin, handle = program._session.plugin, lib.pinion_program_get_handle(program._handle)
    size = plugin.query("piProgramGetInfo", handle, pi.PI_PROGRAM_INFO_BINARY_SIZES)
    binary = ctypes.create_string_buffer(int.from_bytes(size, "little"))
    places = (ctypes.c_void_p * 1)(ctypes.addressof(binary))
    plugin.check(plugin.piProgramGetInfo(handle, pi.PI_PROGRAM_INFO_BINARIES, 8, places, None))
    return binary.raw


def takes_spirv(device):
    plugin, handle, _, _ = device.handles
    return plugin.query("piDeviceGetInfo", handle, pi.PI_DEVICE_INFO_IL_VERSION) != b"\0"
