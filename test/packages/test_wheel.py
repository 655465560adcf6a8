"""The wheel of `./dev wheel`, in the Debian 12 with only Python that `./dev packages` makes."""

import os
import re
import zipfile

from manual import example_in, printed_by
from mocks import TOOLS
from tools import ROOT, ToolTest

DEBIAN = TOOLS / "debian-12"
AS_ROOT = ["sudo"] if os.geteuid() else []
# The mounts are private to the command, and end with it. The test's folder is the root's /mnt.
ENTER = """root=$1 folder=$2; shift 2
    mount --bind /dev "$root/dev" && mount --bind "$folder" "$root/mnt" &&
    exec unshare --pid --fork --mount-proc --root "$root" --wd /mnt "$@"
"""
SPIRV = """
import numpy as np, pathlib, pinion
with pinion.open() as device:
    x = device.array([3, 5, 8], np.float32)
    device.build(pathlib.Path("k.spv").read_bytes()).k(x, device.array([4, 12, 15], "f"), grid=3)
    print(x.numpy().round(4))
"""
PYOPENCL = """
import numpy as np, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = cl.array.to_device(queue, np.arange(100, dtype=np.int32))
print(queue.device.platform.name, cl.array.sum(x * x).get())
"""


class Wheel(ToolTest):
    def setUp(self):
        super().setUp()
        [self.wheel] = (ROOT / "dist").glob("pinion-*.whl")

    def inside(self, *command):
        user = f"--reuid={os.getuid()}", f"--regid={os.getgid()}", "--clear-groups"
        clean = "env", "-i", "HOME=/mnt", "PATH=/mnt/env/bin:/usr/bin:/bin"
        enter = "unshare", "--mount", "sh", "-c", ENTER, "sh", DEBIAN, self.folder
        return self.run_tool(*AS_ROOT, *enter, "setpriv", *user, *clean, *command).stdout

    def test_it_is_small_and_suits_any_python(self):
        self.assertTrue(self.wheel.name.endswith("-py3-none-manylinux_2_35_x86_64.whl"))
        self.assertLess(self.wheel.stat().st_size, 100e6)

    def test_it_has_the_notices_of_what_it_bundles(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            names = "\n".join(wheel.namelist())
        self.assertLessEqual(
            {"libllvm19", "libclang-cpp19", "libclc-19", "llvm-spirv-19", "spirv-tools", "zlib1g"},
            set(re.findall(r"\.dist-info/licenses/(\S+?)-\d+\.[^/]*/\w", names)),
        )

    def test_it_needs_nothing_but_python(self):
        self.assertNotRegex(self.inside("dpkg-query", "--show"), "llvm|clang|opencl|binutils")
        self.run_tool("cp", self.wheel, *(TOOLS / "wheels").glob("*.whl"), ".")
        self.inside("python3", "-m", "venv", "env")
        self.inside(
            "pip", "install", "--no-index", "--find-links=.", self.wheel.name, "pyopencl", "mako"
        )

        self.assertRegex(self.inside("pinion", "doctor"), "emulator:0 +works")
        example = example_in("README.md", "python")
        self.assertEqual(self.inside("python", "-c", example).splitlines(), printed_by(example))

        (self.folder / "k.cl").write_text(
            "kernel void k(global float *x, global float *y) {"
            "    size_t i = get_global_id(0); x[i] = hypot(x[i], y[i]); }"
        )
        self.run_tool("clang-15", "--target=spir64", "-c", "-emit-llvm", "k.cl")
        self.run_tool("llvm-spirv-15", "k.bc", "-o", "k.spv")
        self.assertEqual(self.inside("python", "-c", SPIRV), "[ 5. 13. 17.]\n")

        for target, mark in ("sm_90", b".target sm_90"), ("gfx90a", b"amdgcn-amd-amdhsa--gfx90a"):
            self.inside("pinion-cc", "--target", target, "k.cl", "-o", "k.bin")
            self.assertIn(mark, (self.folder / "k.bin").read_bytes())

        printed = self.inside("pinion", "exec", "--", "python", "-c", PYOPENCL)
        self.assertEqual(printed, f"Pinion emulator {sum(i * i for i in range(100))}\n")
