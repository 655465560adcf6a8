"""Random kernels at each x86 level that the machine has, against the same text built as C.

PINION_SEEDS is a count of kernels, or a range such as 1000:1010.
"""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from generated.memory import FarArray, between_guards
from generated.writer import OUTPUTS, SIZE, KernelWriter
from tools import BUILD

import pinion

FOLDER = Path(__file__).parent / "generated"
SEEDS = range(*map(int, os.environ.get("PINION_SEEDS", "40").split(":")))
BATCHES = [SEEDS[start : start + 10] for start in range(0, len(SEEDS), 10)]
SHAPES = [((74, 2), (37, 1)), ((128, 4), (64, 2)), ((10, 6), (5, 3)), ((57, 4), (19, 2))]
OFFSETS = [0, 0, 2**31 - 21, 2**32 - 7]  # of the global ID, so that an int of it wraps in a vector
LEVELS = {"x86-64": "sse2", "x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}


@pytest.fixture(scope="module")
def emulator():
    return pinion.open("emulator")


def build_as_c(source):
    """It traps on what C leaves undefined, so a kernel that passes is valid."""
    library = source.with_suffix(".so")
    checks = "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,float-cast-overflow"
    command = ["gcc", "-w", "-shared", "-fPIC", checks, "-fsanitize-undefined-trap-on-error"]
    files = ["-xc", source, FOLDER / "work_items.c", "-lm"]
    subprocess.run([*command, f"-I{FOLDER}", *files, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def build_at_each_level(emulator, source):
    flags = Path("/proc/cpuinfo").read_text().split()
    builds = [(level, "") for level, flag in LEVELS.items() if flag in flags]
    programs = {}
    for level, options in [*builds, ("host", "-cl-opt-disable")]:
        command = [BUILD / "pinion-cc", f"-I{FOLDER}", "--target", level, source, "-o-"]
        binary = subprocess.check_output([*command, "--options", f"-w -cl-std=CL2.0 {options}"])
        programs[f"{level} {options}"] = emulator.build(binary)
    return programs


@pytest.mark.parametrize("seeds", BATCHES, ids=lambda seeds: f"{seeds.start}:{seeds.stop}")
def test_generated_kernels_give_what_they_give_as_c(emulator, seeds, tmp_path):
    source = tmp_path / "kernels.cl"
    kernels = [KernelWriter(seed).kernel(f"seed{seed}") for seed in seeds]
    source.write_text('#include "dialect.h"\n' + "".join(kernels))
    reference, programs = build_as_c(source), build_at_each_level(emulator, source)
    values, far, far_out = between_guards(SIZE), FarArray(), FarArray()
    for seed in seeds:
        random = np.random.default_rng(seed)
        for array in values, far.windows:
            array[:] = random.integers(0, 2**32, array.shape, np.uint32)
        for (grid, local), first in zip(SHAPES, random.permutation(OFFSETS).tolist(), strict=True):
            n, m = int(random.integers(1, 70)), int(random.choice([1, 3, 4, 11, 16, 32, 39]))
            out = between_guards(OUTPUTS * grid[0] * grid[1], at_end=n % 2)
            rest = far.address, far_out.address, n, m

            far_out.windows[:] = 0
            function = ctypes.cast(reference[f"seed{seed}"], ctypes.c_void_p).value
            launch = [function, out.ctypes.data, values.ctypes.data, *rest, *grid, *local, first, 0]
            reference.run_grid((ctypes.c_ulong * len(launch))(*launch))
            expected = out.copy(), far_out.windows.copy()

            arrays = emulator.share(out), emulator.share(values)
            for build, program in programs.items():
                case = f"seed {seed}, {build}, grid {grid} from {first}, n={n}, m={m}, in {source}"
                out[:] = far_out.windows[:] = 0
                kernel = getattr(program, f"seed{seed}")
                kernel(*arrays, *rest, grid=grid, local=local, offset=(first, 0))
                emulator.wait()
                assert np.array_equal(out, expected[0]), case
                assert np.array_equal(far_out.windows, expected[1]), case
