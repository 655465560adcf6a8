"""Mutations of sound kernels get the same verdict from the emulator's checks as from Oclgrind."""

import re
from pathlib import Path

import numpy as np
from application import ApplicationTest, in_parallel
from sample import sample

import pinion

KERNELS = re.findall(
    r"^kernel .*?^}", Path(__file__).with_name("sound_kernels.cl").read_text(), re.M | re.S
)
MUTATIONS = [
    (r"barrier\(\w+\);", ""),
    (r"barrier\(", "if (get_local_id(0) != 3) barrier("),
    (r"CLK_LOCAL", "CLK_GLOBAL"),
    (r"CLK_GLOBAL", "CLK_LOCAL"),
    (r" < ", " <= "),
    (r" < ", " + 1 < "),
    (r" >= ", " + 1 >= "),
    (r" - 1\b", ""),
    (r"(?<=int sum) = 0|(?<=int before) = 0", ""),
    (r"atomic_inc\(&(.*)\);", r"\1++;"),
]
MUTANTS = [
    kernel[: found.start()] + found.expand(replacement) + kernel[found.end() :]
    for kernel in KERNELS
    for pattern, replacement in MUTATIONS
    for found in re.finditer(pattern, kernel)
]
# For each kind of fault, the words of our report and of Oclgrind's.
KINDS = {
    "out of bounds": "Invalid (read|write)|exceeds static array",
    "data race": "data race",
    "uninitialised": "Uninitialized|uninitialized",
    "reach a barrier": "divergence",
}
SIMULATION = """{0}.cl
{1}
64 1 1
32 1 1
<size=256 fill=0>
<size=256 range=0:1:63>
<size=128>
<size=4> 64
"""


def name_of(kernel):
    return re.match(r"kernel void (\w+)", kernel)[1]


class Oclgrind(ApplicationTest):
    def ours(self, device, kernel):
        arrays = device.zeros(64, np.int32), device.array(range(64), np.int32)
        device.build(kernel)[name_of(kernel)](*arrays, pinion.Local(128), 64, grid=64, local=32)
        try:
            device.wait()
        except pinion.KernelError as error:
            return {kind for kind in KINDS if kind in str(error)}
        return set()

    def theirs(self, numbered):
        number, kernel = numbered
        (self.folder / f"{number}.cl").write_text(kernel)
        (self.folder / f"{number}.sim").write_text(SIMULATION.format(number, name_of(kernel)))
        options = "--data-races", "--uninitialized", "--build-options", "-cl-opt-disable"
        text = self.run_tool("oclgrind-kernel", *options, f"{number}.sim").stderr
        return {kind for kind, words in KINDS.items() if re.search(words, text)}

    def test_the_verdicts_agree(self):
        kernels = KERNELS + sample("mutants", MUTANTS, 16)
        verdicts = in_parallel(self.theirs, enumerate(kernels))
        device = pinion.open("emulator", check=True)
        for kernel, theirs in zip(kernels, verdicts, strict=True):
            with self.subTest(kernel):
                ours = self.ours(device, kernel)
                # The two go on differently after a fault, so what follows from it may differ.
                self.assertTrue(ours & theirs or ours == theirs, f"{ours} against {theirs}")
                self.assertFalse(kernel in KERNELS and ours)
        faulty = sum(map(bool, verdicts))
        self.assertGreater(faulty, 0)
        print(f"# Oclgrind agrees on {len(kernels)} kernels, of which {faulty} have a fault")
