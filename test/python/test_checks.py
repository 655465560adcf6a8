"""Kernels with one planted fault each, and sound ones like them. See faults/kernels.h."""

import dataclasses
import functools
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import pinion

FOLDER = Path(__file__).with_name("faults")
CHECKS = ["bounds", "races", "uninitialized", "barriers"]
OPTIONS = ["-cl-std=CL2.0", "-w", f"-I{FOLDER}"]


@dataclasses.dataclass
class Case:
    check: str
    name: str
    words: str  # of the report; empty for a sound kernel
    lines: dict  # that the report must name, by number

    def __str__(self):
        return f"{self.check}-{self.name}"


def cases_of(check):
    """A function's marks belong to the kernel that follows it."""
    name, words, lines = None, "", {}
    for number, line in enumerate((FOLDER / f"{check}.cl").read_text().splitlines(), 1):
        if start := re.match(r"KERNEL\((\w+)", line):
            name = start[1]
        if mark := re.search(r"// (?:fault: (.*)|also)$", line):
            words = mark[1] or words
            lines[number] = line.strip() if mark[1] else ""
        if name and line == "}":
            yield Case(check, name, words, lines)
            name, words, lines = None, "", {}


CASES = [case for check in CHECKS for case in cases_of(check)]
FAULTY = [case for case in CASES if case.words]
SOUND = [case for case in CASES if not case.words]


def as_spirv(path):
    clang = "clang-15", "--target=spir64", "-O0", "-g", "-fno-discard-value-names", *OPTIONS
    bitcode = subprocess.check_output([*clang, "-c", "-emit-llvm", path, "-o", "-"])
    return subprocess.check_output(["llvm-spirv-15", "-o", "-"], input=bitcode)


@functools.cache
def opened(checks):
    return pinion.open("emulator", check=checks)


@functools.cache
def built(check, form, checks):
    path = FOLDER / f"{check}.cl"
    if form == "spirv":
        return opened(checks).build(as_spirv(path))
    return opened(checks).build(path.read_text(), " ".join(OPTIONS))


def run(case, form, checks):
    device = opened(checks)
    out, numbers = device.zeros(64, np.int32), device.array(range(64), np.int32)
    arguments = out, numbers, device.empty(64, np.int32), pinion.Local(128), 64
    built(case.check, form, checks)[case.name](*arguments, grid=64, local=32)
    device.wait()


# Each file is checked from source with all checks, with its own alone, and from SPIR-V.
@pytest.fixture(params=["all", "alone", "spirv"])
def way(request):
    return lambda case: (
        "spirv" if request.param == "spirv" else "source",
        case.check if request.param == "alone" else "all",
    )


def test_there_are_enough_cases():
    assert len(FAULTY) >= 60


@pytest.mark.parametrize("case", FAULTY, ids=str)
def test_a_fault_is_reported_at_its_line(case, way):
    form, checks = way(case)
    with pytest.raises(pinion.KernelError) as raised:
        run(case, form, checks)
    report = str(raised.value)
    assert f"kernel '{case.name}': " in report
    assert case.words in report
    file = f"{case.check}.cl" if form == "spirv" else "source.cl"
    assert {int(n) for n in re.findall(rf"{file}:(\d+)", report)} >= case.lines.keys(), report
    for text in case.lines.values():
        assert text in report


@pytest.mark.parametrize("case", SOUND, ids=str)
def test_a_sound_kernel_is_not(case, way):
    run(case, *way(case))
