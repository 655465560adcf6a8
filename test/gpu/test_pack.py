"""The folder for a GPU machine, on the mock."""

from mocks import ForeignTest, mock_path
from tools import BUILD, ROOT


class Pack(ForeignTest):
    def test_runs_from_anywhere_with_no_compiler(self):
        mock = mock_path(self, "cuda")
        if not (BUILD / "bench/bench_cuda").exists():
            self.skipTest("the CUDA benchmark was not built")
        self.run_tool(ROOT / "test/gpu/pack", BUILD, "made here")
        packed = (self.folder / "made here").rename(self.folder / "moved")
        self.assertLess(sum(file.stat().st_size for file in packed.rglob("*")), 40 << 20)
        libraries = self.run_tool("ldd", packed / "conformance", LD_LIBRARY_PATH=packed).stdout
        self.assertRegex(libraries, r"libcmocka.so.0 => .*/moved/")
        self.assertNotIn(str(BUILD), libraries)
        output = self.run_tool(packed / "run", "test", PINION_CUDA_DRIVER=mock).stdout
        self.assertRegex(output, r"cuda:1 +gpu")
        self.assertRegex(output, r"1\d\d passed, 0 failed")
        idle = BUILD / "bench/libidle_cuda.so"
        output = self.run_tool(packed / "run", "bench", PINION_CUDA_DRIVER=idle).stdout
        self.assertIn("empty launch in a stream", output)
