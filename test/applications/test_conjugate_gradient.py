"""The conjugate-gradient solver against SciPy's, in Python and in C++ from an installed tree."""

import math
from array import array

from application import ApplicationTest
from mocks import python_with_numpy, require
from tools import BUILD, ROOT

EXAMPLE = ROOT / "examples/conjugate_gradient"
SIDE, COUNT = 9, 3  # two work-groups, the second partly filled; each buffer is used again
REFERENCE = f"""
import numpy as np, scipy.sparse, scipy.sparse.linalg
line = scipy.sparse.diags([-1, 2, -1], [-1, 0, 1], shape=({SIDE}, {SIDE}), dtype=float)
matrix = scipy.sparse.kronsum(line, line)
for k in range({COUNT}):
    x, failed = scipy.sparse.linalg.cg(matrix, np.cos(k * np.arange({SIDE**2})), rtol=1e-12)
    assert not failed
    print(*x)
"""


class ConjugateGradient(ApplicationTest):
    def check_on_every_plugin(self, *command, **settings):
        printed = self.run_tool(python_with_numpy(self), "-c", REFERENCE).stdout
        expected = [float(word) for word in printed.split()]
        for backend in "emulator", "opencl", "cuda", "hip7":
            with self.subTest(backend):
                path = self.folder / f"{backend}.bin"
                done = self.run_tool(*command, SIDE, COUNT, path, **self.on(backend), **settings)
                self.assertEqual(done.stdout.count(f" on {backend.rstrip('7')}:0\n"), COUNT)
                error = math.dist(array("d", path.read_bytes()), expected)
                self.assertLess(error, 1e-8 * math.hypot(*expected))

    def test_in_python(self):
        command = python_with_numpy(self), "-B", EXAMPLE / "solve.py"
        self.check_on_every_plugin(*command, PYTHONPATH=BUILD / "python")

    def test_in_cpp_from_an_installed_tree(self):
        self.run_tool("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder)
        prefix = next(self.folder.rglob("bin")).parent
        flags = "-std=c++17 -pedantic-errors -Wall -Wextra -Wshadow -Werror"
        options = f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON"
        self.run_tool(require(self, "cmake"), "-S", EXAMPLE, "-B", "out", *options, CXXFLAGS=flags)
        self.run_tool("cmake", "--build", "out")
        self.check_on_every_plugin("out/solve")
