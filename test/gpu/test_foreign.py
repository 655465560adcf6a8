"""Binaries from nvcc and from Clang's HIP, on the mocks.

A mock runs the PTX that -lineinfo leaves in a cubin, or the IR that a code object was made from.
"""

from mocks import ForeignTest, require
from tools import BUILD, ROOT

MIRROR = ROOT / "test/gpu/mirror.cu"
BOTH_KINDS = (
    "-gencode=arch=compute_75,code=[sm_75,compute_75]",
    "-gencode=arch=compute_90,code=sm_90",
)


class Nvcc(ForeignTest):
    def build(self, *options):
        self.run_tool(require(self, "nvcc"), *options, MIRROR, "-o", "image")
        return self.folder / "image"

    def test_ptx(self):
        self.run_on("cuda_minimal", self.build("-ptx", "-arch=compute_75", "-lineinfo"))

    def test_cubin(self):
        self.run_on("cuda_minimal", self.build("-cubin", "-arch=sm_80", "-lineinfo"))
        refusal = self.run_on("cuda", self.build("-cubin", "-arch=sm_75"), status=1)
        self.assertIn("a cubin for sm_75, but the device is sm_86", refusal)

    def test_fatbin(self):
        self.run_on("cuda_minimal", self.build("-fatbin", "-no-compress", *BOTH_KINDS))
        exact = self.build("-fatbin", "-gencode=arch=compute_90a,code=[sm_90a,compute_90a]")
        self.assertIn("PTX for sm_90a", self.run_on("cuda", exact, status=1))

    def test_a_compressed_fatbin_needs_the_driver_to_list_parameters(self):
        image = self.build("-fatbin", "-Xfatbin=-compress-all", "-arch=sm_86", "-lineinfo")
        self.run_on("cuda", image)
        self.assertIn("lacks cuFuncGetParamInfo", self.run_on("cuda_minimal", image, status=1))


class Clang(ForeignTest):
    def build(self, *options):
        hip = ("-x", "hip", "-O2", "-nogpulib", "-nogpuinc", "--offload-device-only")
        self.run_tool(require(self, "clang-19"), *hip, *options, MIRROR, "-o", "image")
        return self.folder / "image"

    def ir_for(self, target):
        options = ("--no-gpu-bundle-output", "-S", "-emit-llvm", f"--offload-arch={target}")
        return self.build(*options).rename(self.folder / "image.ll")

    def test_code_object(self):
        for mock, target in ("hip5", "gfx90a:xnack-"), ("hip6", "gfx1100"), ("hip7", "gfx942"):
            ir = self.ir_for(target)
            image = self.build("--no-gpu-bundle-output", f"--offload-arch={target}")
            self.run_on(mock, image, MOCK_IR=ir)
        other = self.build("--no-gpu-bundle-output", "--offload-arch=gfx90a:xnack+")
        self.assertIn("for gfx90a:xnack+, but", self.run_on("hip5", other, status=1))

    def test_bundle(self):
        ir = self.ir_for("gfx1100")
        bundle = self.build("--offload-arch=gfx906,gfx1100,gfx942")
        self.run_on("hip6", bundle, MOCK_IR=ir)
        self.assertIn("gfx906", self.run_on("hip5", bundle, status=1))


class Ours(ForeignTest):
    def test_a_cubin_assembled_from_our_ptx_keeps_its_signatures(self):
        basic = ROOT / "test/conformance/kernels/basic.cl"
        self.run_tool(BUILD / "pinion-cc", "--target", "sm_80", basic, "-o", "basic.ptx")
        self.run_tool(
            require(self, "ptxas"), "-arch=sm_86", "-lineinfo", "basic.ptx", "-o", "basic.bin"
        )
        self.run_tool("cp", BUILD / "test/conformance", ".")
        settings = self.settings("cuda") | {"PINION_CC": "none", "LD_LIBRARY_PATH": BUILD}
        output = self.run_tool("./conformance", "cuda", "*_by_value", **settings).stdout
        self.assertIn("1 passed", output)
