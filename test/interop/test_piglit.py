"""piglit's OpenCL program tests on the emulator."""

import os
import random
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import piglit

import pinion

FOLDER = Path(os.environ["PINION_DEV_TOOLS"]) / "piglit/usr/lib/x86_64-linux-gnu/piglit"


def in_each_width(*names):
    return [f"{name} float{width}" for name in names for width in (1, 2, 4, 8, 16)]


# The tests that expect what the specification does not, by file. Each must fail. OpenCL C takes
# its edge cases from annex F of C99, whose clauses are named here.
WRONG = {
    # It expects a NaN of copysign(-4, NaN), but only the sign is copied (7.12.11.1).
    "builtin-float-copysign-1.0.generated.cl": in_each_width("copysign"),
    # It expects a NaN of fmod(3, inf), which is 3 (F.9.7.1).
    "builtin-float-fmod-1.0.generated.cl": in_each_width("fmod"),
    # These expect a NaN at 0, where the functions are infinite (F.9.5.3 and F.9.5.4).
    "builtin-float-lgamma-1.0.generated.cl": in_each_width("lgamma"),
    "builtin-float-lgamma_r-1.0.generated.cl": in_each_width(
        "lgamma_r_private", "lgamma_r_local", "lgamma_r_global"
    ),
    "builtin-float-tgamma-1.0.generated.cl": in_each_width("tgamma"),
    # It expects infinity of pow(2147483647, -inf), which is 0 (F.9.4.4).
    "builtin-float-pow-1.0.generated.cl": in_each_width("pow"),
    # It expects 0 of 0 plus a denormal, which a device that reports CL_FP_DENORM must keep.
    "amdgcn-f32-inline-immediates.cl": ["add integer 64"],
    # These expect a NaN of 4 / 0, which is infinite in IEEE 754.
    "fdiv-modifiers-f32.cl": ["fdiv 4.0, y"],
    "fdiv-modifiers-f64.cl": ["fdiv 4.0, y"],
}


class Piglit(unittest.TestCase):
    maxDiff = None

    def test_every_file_that_applies(self):
        paths = sorted(
            path
            for folder in ("tests/cl/program/execute", "generated_tests/cl")
            for path in (FOLDER / folder).rglob("*")
            if path.suffix in (".cl", ".program_test")
        )
        self.assertEqual(len(paths), 639)
        if "PINION_QUICK" in os.environ:
            paths = random.Random(1).sample(paths, 60)
        device = pinion.open("emulator")
        plugin, handle, *_ = device.handles
        extensions = plugin.query("piDeviceGetInfo", handle, pinion.pi.PI_DEVICE_INFO_EXTENSIONS)
        offered = extensions[:-1].decode().split(), device.info.max_group_size
        reasons = {path: piglit.why_not(path, *offered) for path in paths}
        for path in filter(reasons.get, paths):
            print(f"# piglit: skipped {path.name}: {reasons[path]}")
        paths = [path for path in paths if not reasons[path]]
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(lambda path: piglit.failures(pinion.open("emulator"), path), paths)
        for path, failures in zip(paths, results, strict=True):
            with self.subTest(path.name):
                self.assertEqual(set(failures), set(WRONG.get(path.name, ())), failures)
        wrong = sum(path.name in WRONG for path in paths)
        print(f"# piglit: ran {len(paths)} files, {wrong} with a wrong test")
