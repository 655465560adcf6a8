"""An export by darktable-cli 4.2: a raw picture, a history of edits, and the command for them."""

import re
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# For each module, the version of its parameters and their values. An int stands for an enum or a
# flag too. darktable adds the modules that every raw picture needs, such as demosaic. Left
# out are those whose kernels compute something else than their code for the processor does.
HISTORY: dict[str, tuple[int, tuple[float, ...]]] = {
    "exposure": (6, (0, 0.002, 0.4, 50.0, -4.0, 0)),
    "flip": (2, (5,)),
    "hazeremoval": (1, (0.2, 0.2)),
    "diffuse": (2, (2, 0.0, 4, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, -0.2, 0.1, -0.2, 0.1, 0)),
    "blurs": (1, (0, 3, 5, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0)),
    "lowpass": (4, (0, 1.0, 1.0, 0.0, 1.0, 0, 1)),
    "sharpen": (1, (2.0, 0.5, 0.5)),
    "shadhi": (5, (0, 20.0, 30.0, 0.0, -30.0, 0.0, 50.0, 100.0, 50.0, 127, 1e-6, 1)),
    "bilat": (3, (1, 0.5, 0.5, 0.25, 0.5)),
    "colisa": (1, (0.1, 0.05, 0.1)),
    "colorcorrection": (1, (3.0, 5.0, -2.0, -4.0, 1.0)),
    "colorcontrast": (2, (1.1, 0.0, 0.9, 0.0, 1)),
    "velvia": (2, (25.0, 1.0)),
    "vibrance": (2, (25.0,)),
    "splittoning": (1, (0.0, 0.3, 0.2, 0.3, 0.5, 33.0)),
}
# A good export has run this many modules on the device, and is this close to darktable's own code.
LEAST_MODULES = 21
LEAST_DECIBELS = 65


def packed(values: tuple[float, ...]) -> bytes:
    return b"".join(struct.pack("<i" if isinstance(one, int) else "<f", one) for one in values)


def write_history(path: Path) -> None:
    items = "\n".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{module}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{packed(values).hex()}" '
        'darktable:multi_name="" darktable:multi_priority="0"/>'
        for number, (module, (version, values)) in enumerate(HISTORY.items())
    )
    path.write_text(
        f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/"
            darktable:xmp_version="5" darktable:iop_order_version="2"
            darktable:auto_presets_applied="1" darktable:history_end="{len(HISTORY)}">
        <darktable:history><rdf:Seq>{items}</rdf:Seq></darktable:history>
        </rdf:Description></rdf:RDF></x:xmpmeta>"""
    )


def mosaic(width: int, height: int) -> NDArray[np.uint16]:
    """Waves of colour with edges and noise, as a sensor with a Bayer filter records them."""
    y, x = np.mgrid[:height, :width]
    colour = y % 2 + x % 2
    light = 0.3 + 0.12 * np.sin(x / (23 + 9 * colour)) * np.cos(y / (41 - 7 * colour))
    light *= 0.5 + 0.5 * ((x // 64 + y // 48) % 2)
    light += np.random.default_rng(1).normal(0, 0.004, light.shape)
    return np.array(65535 * light, np.uint16)


def write_raw_picture(path: Path, width: int, height: int) -> None:
    """As an uncompressed DNG: a TIFF header, the pixels, the longer values, and their tags."""
    byte, text, short, long, ratio, signed_ratio = 1, 2, 3, 4, 5, 10
    codes = {byte: "B", text: "B", short: "H", long: "I", ratio: "I", signed_ratio: "i"}
    pixels = mosaic(width, height).tobytes()
    xyz_to_srgb = 3240, -1537, -499, -969, 1876, 42, 56, -204, 1057
    tags: list[tuple[int, int, list[int]]] = [
        (254, long, [0]),  # the main picture
        (256, long, [width]),
        (257, long, [height]),
        (258, short, [16]),  # bits of a sample
        (259, short, [1]),  # no compression
        (262, short, [32803]),  # a colour filter array
        (271, text, [*b"Pinion\0"]),  # make
        (272, text, [*b"Test\0"]),  # model
        (273, long, [8]),  # where the strip starts
        (277, short, [1]),  # samples of a pixel
        (278, long, [height]),  # rows of the strip
        (279, long, [len(pixels)]),
        (33421, short, [2, 2]),  # the size of the filter's pattern
        (33422, byte, [0, 1, 1, 2]),  # red, green, green, blue
        (50706, byte, [1, 4, 0, 0]),  # the version of DNG
        (50721, signed_ratio, [part for one in xyz_to_srgb for part in (one, 1000)]),
        (50728, ratio, [9, 10, 1, 1, 8, 10]),  # the colour of grey
        (50778, short, [21]),  # the matrix is for D65
    ]
    body, directory = pixels, struct.pack("<H", len(tags))
    for tag, kind, values in tags:
        data = struct.pack(f"<{len(values)}{codes[kind]}", *values)
        if len(data) > 4:
            data, body = struct.pack("<I", 8 + len(body)), body + data + bytes(len(data) % 2)
        count = len(values) // (2 if kind in (ratio, signed_ratio) else 1)
        directory += struct.pack("<HHI4s", tag, kind, count, data)
    path.write_bytes(struct.pack("<2sHI", b"II", 42, 8 + len(body)) + body + directory + bytes(4))


class Export:
    """Keeps the picture, the result, and darktable's settings and cache in one folder."""

    def __init__(self, folder: Path, width: int, height: int) -> None:
        self.folder = folder
        write_raw_picture(folder / "in.dng", width, height)
        write_history(folder / "history.xmp")

    def command(self, device_name: str | None) -> list[str]:
        """With no device, darktable uses its own code for the processor."""
        settings = ["opencl=TRUE", "write_sidecar_files=never"]
        if device_name:
            # darktable turns off a CPU device that it has no settings for, and may prefer its own
            # code unless a device is mandatory. The two speeds save it from measuring them.
            key = re.sub("[^a-z0-9]", "", device_name.lower())
            settings += [
                f"cldevice_v4_{key}=0 0 0 16 16 128 0 0 0.01 0",
                "dt_cpubenchmark=1",
                "opencl_device_priority=*/*/+0/*/*",
            ]
        return [
            "darktable-cli",
            *(str(self.folder / name) for name in ("in.dng", "history.xmp", "out.pfm")),
            *("--core", "--library", ":memory:", "-d", "opencl", "-d", "perf"),
            # The setting alone would not keep it from building every kernel for a GPU.
            *(() if device_name else ("--disable-opencl",)),
            *("--configdir", str(self.folder / "darktable")),
            *("--cachedir", str(self.folder / "darktable")),
            *(word for setting in settings for word in ("--conf", setting)),
        ]

    def take_result(self) -> NDArray[np.float32]:
        """Removes the file, since darktable would give the next one another name."""
        path = self.folder / "out.pfm"
        _, size, _, pixels = path.read_bytes().split(b"\n", 3)
        path.unlink()
        width, height = map(int, size.split())
        return np.frombuffer(pixels, np.float32).reshape(height, width, 3)


def modules_on_device(log: str) -> set[str]:
    return set(re.findall(r"processed `(.*?)' on GPU", log))


def decibels(picture: NDArray[np.float32], reference: NDArray[np.float32]) -> float:
    """The peak signal-to-noise ratio, less the margin, which the two paths treat differently."""
    errors = (picture - reference)[24:-24, 24:-24]
    return float(-10 * np.log10(np.mean(np.square(errors), dtype=np.float64)))
