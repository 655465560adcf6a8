"""piglit's OpenCL program tests on the emulator."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from math import inf, nan
from pathlib import Path
from typing import NamedTuple

import piglit
import skips
from sample import sample

import pinion

FOLDER = Path(os.environ["PINION_DEV_TOOLS"]) / "piglit/usr/lib/x86_64-linux-gnu/piglit"


def in_each_width(*names):
    return [f"{name} float{width}" for name in names for width in (1, 2, 4, 8, 16)]


class Wrong(NamedTuple):
    """The one value that some tests of a file get wrong: what `inputs` should give is `right`."""

    tests: list[str]
    inputs: tuple[float, ...]
    right: float


# Where piglit expects what the specification does not. Each of these tests must give the right
# value there, and what piglit expects everywhere else. OpenCL C takes its edge cases from annex F
# of C99, whose clauses are named here.
WRONG = {
    # It expects a NaN, but only the sign is copied (7.12.11.1).
    "builtin-float-copysign-1.0.generated.cl": Wrong(in_each_width("copysign"), (-4, nan), 4),
    # These four expect a NaN (F.9.7.1, F.9.5.3 and F.9.5.4).
    "builtin-float-fmod-1.0.generated.cl": Wrong(in_each_width("fmod"), (3, inf), 3),
    "builtin-float-lgamma-1.0.generated.cl": Wrong(in_each_width("lgamma"), (0,), inf),
    "builtin-float-lgamma_r-1.0.generated.cl": Wrong(
        in_each_width("lgamma_r_private", "lgamma_r_local", "lgamma_r_global"), (0,), inf
    ),
    "builtin-float-tgamma-1.0.generated.cl": Wrong(in_each_width("tgamma"), (0,), inf),
    # It expects infinity (F.9.4.4).
    "builtin-float-pow-1.0.generated.cl": Wrong(in_each_width("pow"), (2**31, -inf), 0),
    # It expects 0 of 0 plus a denormal, which a device that reports CL_FP_DENORM must keep.
    "amdgcn-f32-inline-immediates.cl": Wrong(["add integer 64"], (0,), 64 * 2**-149),
    # These expect a NaN of 4 / 0, which is infinite in IEEE 754.
    "fdiv-modifiers-f32.cl": Wrong(["fdiv 4.0, y"], (0,), inf),
    "fdiv-modifiers-f64.cl": Wrong(["fdiv 4.0, y"], (0,), inf),
}


def shown(inputs, result):
    """As text, in which a NaN equals itself and a zero keeps its sign."""
    return f"{', '.join(str(float(value)) for value in inputs)} gives {float(result)}"


def found_in(failures):
    return {
        test: failure if isinstance(failure, str) else {shown(m.inputs, m.got) for m in failure}
        for test, failure in failures.items()
    }


def excused_in(name):
    wrong = WRONG.get(name)
    return dict.fromkeys(wrong.tests, {shown(wrong.inputs, wrong.right)}) if wrong else {}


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
        self.assertLessEqual(set(WRONG), {path.name for path in paths})
        device = pinion.open("emulator")
        plugin, handle, *_ = device.handles
        extensions = plugin.query("piDeviceGetInfo", handle, pinion.pi.PI_DEVICE_INFO_EXTENSIONS)
        offered = extensions[:-1].decode().split(), device.info.max_group_size
        reasons = {path: piglit.why_not(path, *offered) for path in paths}
        for path in filter(reasons.get, paths):
            print(f"# piglit: skipped {path.name}: {reasons[path]}")
        names = {path.name for path in paths}
        skipped = {path.name for path in paths if reasons[path]}
        self.assertEqual(skips.differences("piglit", names, skipped), [])
        paths = sample("piglit's files", [path for path in paths if not reasons[path]], 60)
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(lambda path: piglit.failures(pinion.open("emulator"), path), paths)
        for path, failures in zip(paths, results, strict=True):
            with self.subTest(path.name):
                self.assertEqual(found_in(failures), excused_in(path.name), failures)
        wrong = sum(path.name in WRONG for path in paths)
        print(f"# piglit: ran {len(paths)} files, {wrong} with a wrong value")
