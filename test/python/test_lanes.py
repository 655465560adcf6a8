"""Kernels that run in vector lanes, against the same ones run one work-item at a time."""

import ctypes
import mmap
import os

import numpy as np
import pytest
from generated_kernel import SIZE, KernelWriter

import pinion

SHAPES = [((74, 3), (37, 1)), ((128, 4), (64, 2)), ((15, 6), (5, 3)), ((57, 2), (19, 2))]


@pytest.fixture(scope="module")
def emulator():
    return pinion.open("emulator")


def between_guards(values):
    """A copy in one page, whose neighbours fault when they are touched."""
    pages = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.uint8).reshape(3, -1)
    for guard in pages[0], pages[2]:
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), guard.size, 0) == 0
    pages[1].view(values.dtype)[:] = values
    return pages[1].view(values.dtype)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PINION_SEEDS", "40"))))
def test_a_generated_kernel_gives_the_same_in_lanes(emulator, seed):
    source = KernelWriter(seed).kernel("generated")
    random = np.random.default_rng(seed)
    values = emulator.share(between_guards(random.integers(0, 2**32, SIZE, np.uint32)))
    programs = [emulator.build(source, f"-w {options}") for options in ("", "-cl-opt-disable")]
    for grid, local in SHAPES:
        n, m = random.integers(1, 70), random.choice([1, 3, 4, 16, 32, 39])
        results = [emulator.zeros(13 * grid[0] * grid[1], np.uint32) for _ in programs]
        for program, out in zip(programs, results, strict=True):
            program.generated(out, values, n, m, grid=grid, local=local)
        assert np.array_equal(results[0].numpy(), results[1].numpy()), f"{grid} {n} {m}\n{source}"
