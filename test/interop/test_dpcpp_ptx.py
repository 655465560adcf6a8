"""PTX that icpx really makes, through the CUDA plugin on its mock."""

import re
import subprocess

from dpcpp import PREFIX
from mocks import ForeignTest
from tools import ROOT


class Ptx(ForeignTest):
    def test_a_sycl_kernel_with_an_offset_local_memory_and_a_device_global(self):
        # With CUDA 13 this fails at ptxas, which is after the PTX has been written.
        command = [
            PREFIX / "bin/icpx",
            "-fsycl",
            "-fsycl-targets=nvptx64-nvidia-cuda",
            "-save-temps=cwd",
        ]
        done = subprocess.run(
            [*command, ROOT / "test/interop/sycl/mirror.cpp"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        made = [p for p in self.folder.glob("*-nvptx64-*.s") if ".entry" in p.read_text()]
        if not made and "CUDA installation" in done.stderr:
            self.skipTest("icpx needs the CUDA toolkit for this")
        self.assertEqual(len(made), 1, done.stderr)
        kernel, clone = re.findall(r"\.entry (\w+)\(", made[0].read_text())
        self.assertEqual(clone, kernel + "_with_offset")
        self.run_on("cuda", made[0], kernel)
