"""Counts the instructions and registers of GPU code: counting.py PINION_CC [KERNEL...].

The peers are nvcc on kernels.cu, and Clang with ROCm's device libraries on our own source.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parent / "cpu/kernels"
ROCM_LIBRARIES = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
# The compiler was tuned on these. The rest are set aside, to show whether that carries over.
TUNED = ("saxpy", "tiled_product", "reduction", "black_scholes", "waves", "n_body")


class Size(NamedTuple):
    instructions: int
    registers: int


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout + done.stderr


def nvidia_size(ptx: Path, kernel: str) -> Size:
    """An instruction of sm_90 has 16 bytes, and its low 12 bits are its opcode."""
    cubin, nop = ptx.with_suffix(".cubin"), 0x918
    log = run("ptxas", "-v", "-arch=sm_90", "--entry", kernel, ptx, "-o", cubin)
    sections = run("readelf", "--sections", "--wide", cubin)
    [(start, size)] = re.findall(rf" \.text\.{kernel} +PROGBITS +\w+ (\w+) (\w+)", sections)
    code = cubin.read_bytes()[int(start, 16) :][: int(size, 16)]
    opcodes = [
        int.from_bytes(code[at : at + 2], "little") & 0xFFF for at in range(0, len(code), 16)
    ]
    [registers] = re.findall(r"Used (\d+) registers", log)
    return Size(len(opcodes) - opcodes.count(nop), int(registers))


def amd_size(code_object: Path) -> Size:
    mnemonics = re.findall(r"^\t(\w+)", run("llvm-objdump-19", "-d", code_object), re.MULTILINE)
    [registers] = re.findall(
        r"\.vgpr_count: +(\d+)", run("llvm-readelf-19", "--notes", code_object)
    )
    return Size(len(mnemonics) - mnemonics.count("s_nop"), int(registers))


def measure(compiler: str, kernel: str, folder: Path) -> list[tuple[Size, Size]]:
    """Ours and the peer's, for each vendor."""
    source, ours, theirs = SOURCES / f"{kernel}.cl", folder / "ours", folder / "theirs"
    run(compiler, "--target", "sm_90", source, "-o", ours)
    nvidia = nvidia_size(ours, kernel), nvidia_size(folder / "nvcc.ptx", kernel)
    run(compiler, "--target", "gfx90a", source, "-o", ours)
    target = "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-mcode-object-version=4"
    run(
        "clang-19",
        *target,
        f"--rocm-device-lib-path={ROCM_LIBRARIES}",
        "-O3",
        "-c",
        source,
        "-o",
        theirs,
    )
    return [nvidia, (amd_size(ours), amd_size(theirs))]


def report(compiler: str, title: str, kernels: list[str], folder: Path) -> None:
    columns = "".join(
        f"{ours:>12}{peer:>7}{'ratio':>7}{'registers':>11}"
        for ours, peer in (("sm_90", "nvcc"), ("gfx90a", "Clang"))
    )
    print(f"\n{title:<16}{columns}")
    ratios = []
    for kernel in kernels:
        pairs = measure(compiler, kernel, folder)
        ratios.append([ours.instructions / peer.instructions for ours, peer in pairs])
        cells = (
            f"{ours.instructions:12}{peer.instructions:7}{ratio:7.2f}"
            f"{ours.registers:6} /{peer.registers:3}"
            for (ours, peer), ratio in zip(pairs, ratios[-1], strict=True)
        )
        print(f"{kernel:<16}" + "".join(cells), flush=True)
    means = (f"{geometric_mean(column):26.2f}" for column in zip(*ratios, strict=True))
    print(f"{'geometric mean':<16}" + (" " * 11).join(means))


def main(compiler: str, *wanted: str) -> None:
    kernels = re.findall(r"^KERNEL (\w+)", (HERE / "kernels.cu").read_text(), re.MULTILINE)
    if unknown := set(wanted) - set(kernels):
        sys.exit(f"there is no kernel {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        run("nvcc", "-arch=sm_90", "-ptx", HERE / "kernels.cu", "-o", Path(folder, "nvcc.ptx"))
        for title, is_tuned in ("Tuned on", True), ("Set aside", False):
            if group := [name for name in wanted or kernels if (name in TUNED) == is_tuned]:
                report(compiler, title, group, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
