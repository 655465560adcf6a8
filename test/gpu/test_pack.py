"""The folder for a GPU machine, on the mock, and the compiler in it."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from mocks import ForeignTest, mock_path, python_with_numpy, require
from tools import BUILD, ROOT

NEEDS_EVERY_RESOURCE = (
    'kernel void k(global double *x) { *x = lgamma(*x); printf("%f", *x * M_PI); }'
)


class Pack(ForeignTest):
    @classmethod
    def setUpClass(cls):
        test = cls()
        mock_path(test, "cuda")
        if not (BUILD / "bench/bench_cuda").exists():
            test.skipTest("the CUDA benchmark was not built")
        path = f"{os.environ['PATH']}:{Path(require(test, 'nvcc')).parent}"
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="pinion café ")))
        gather = ROOT / "test/gpu/pack/gather", BUILD, folder / "made here"
        subprocess.run(gather, env=os.environ | {"PATH": path}, check=True)
        cls.pack = (folder / "made here").rename(folder / "moved").resolve()

    def run_pack(self, *jobs, status=0):
        command = python_with_numpy(self), self.pack / "run", "--small", *jobs
        return self.run_tool(*command, status=status, **self.settings("cuda"))

    def test_needs_only_the_runtimes_of_c_and_cpp(self):
        programs = "pinion-cc", "toolchain/llvm-spirv", "pinion", "test/conformance"
        binaries = [*(self.pack / name for name in programs), *self.pack.glob("*.so")]
        listing = self.run_tool("ldd", *binaries, LD_LIBRARY_PATH=self.pack / "lib").stdout
        outside = re.findall(rf"(\S+)\.so\S* => (?!{re.escape(str(self.pack))})", listing)
        # Translator 19 names librt, which is a part of glibc.
        self.assertEqual(set(outside) - {"librt"}, {"libc", "libm", "libgcc_s", "libstdc++"})
        for line in self.run_tool(self.pack / "pinion-cc", "--resources").stdout.splitlines():
            name, _, path = line.partition(" ")
            self.assertEqual(Path(path), self.pack / "toolchain" / name)

    def test_has_the_notices_of_what_it_bundles(self):
        for package, words in {
            "libllvm19": "Apache License",
            "libclc-19": "LLVM Exceptions",
            "rocm-device-libs": "Advanced Micro Devices",
            "llvm-spirv": "Permission is hereby granted",
            "libfmt-dev": "Victor Zverovich",
            "libmpfr6": "GNU LESSER GENERAL PUBLIC LICENSE",
        }.items():
            notices = self.pack.glob(f"licences/{package}-*/*")
            self.assertIn(words, "".join(path.read_text() for path in notices), package)

    def test_its_compiler_makes_the_same_code(self):
        (self.folder / "k.cl").write_text(NEEDS_EVERY_RESOURCE)
        for source in "k.cl", BUILD / "test/basic.spv":
            command = "--target", "host,sm_90,gfx90a", source, "-o"
            self.run_tool(BUILD / "pinion-cc", *command, "built")
            self.run_tool(self.pack / "pinion-cc", *command, "packed", PATH="")
            self.assertEqual(*((self.folder / name).read_bytes() for name in ("built", "packed")))

    def test_skips_nothing_for_want_of_a_tool(self):
        output = self.run_pack("conformance/spirv", "python/types").stdout
        self.assertRegex(output, r"\d{3} passed, 0 failed, 0 skipped")
        self.assertRegex(output, r"python/types passed.*\n +\d+ passed in")

    def test_times_kernels_and_sees_a_wrong_result(self):
        source = self.pack / "bench/cpu/kernels/transpose.cl"
        source.write_text(source.read_text().replace("tile[x][y]", "tile[y][x]"))
        done = self.run_pack("bench/kernels", status=1)
        self.assertRegex(done.stdout, r"saxpy( +[\d.]+){3}\n")
        self.assertIn("our results differ from nvcc's in transpose\n", done.stdout)
        self.assertIn("failed: bench/kernels;", done.stderr)

    def test_refuses_an_unknown_job(self):
        self.assertIn("there is no swep", self.run_pack("swep", status=1).stderr)
