"""The CUDA and HIP bindings, beside other releases than those that they are built with."""

import os
import re
from pathlib import Path

from mocks import DriverTest
from tools import ROOT

TOOLS = Path(os.environ["PINION_DEV_TOOLS"])
HIP = "-D__HIP_PLATFORM_AMD__"

# What src/hip/layouts.h must agree with.
LAYOUTS = """
#include "hip/layouts.h"
#include <hip/hip_runtime_api.h>
using namespace pinion::hip;
#if HIP_VERSION_MAJOR == 5
using Properties = DeviceProperties5; using Copy = BoxCopy5; constexpr auto types = memory_types_5;
#else
using Properties = DeviceProperties6; using Copy = BoxCopy6; constexpr auto types = memory_types_6;
#endif
#define SAME(a, ours, b, theirs) static_assert(offsetof(a, ours) == offsetof(b, theirs) && \\
    sizeof(a::ours) == sizeof(b::theirs) && sizeof(a) == sizeof(b));
#define IN_COPY(ours, theirs) static_assert(offsetof(Copy, ours) == offsetof(HIP_MEMCPY3D, theirs));
#define SIDE(ours, p) IN_COPY(ours.x, p##XInBytes) IN_COPY(ours.y, p##Y) IN_COPY(ours.z, p##Z) \\
    IN_COPY(ours.type, p##MemoryType) IN_COPY(ours.host, p##Host) IN_COPY(ours.device, p##Device) \\
    IN_COPY(ours.array, p##Array) IN_COPY(ours.row_pitch, p##Pitch) \\
    IN_COPY(ours.rows_per_slice, p##Height)
SIDE(source, src) SIDE(target, dst)
SAME(Copy, width, HIP_MEMCPY3D, WidthInBytes) SAME(Copy, depth, HIP_MEMCPY3D, Depth)
SAME(Properties, architecture, hipDeviceProp_t, gcnArchName)
SAME(PointerAttributes, ordinal, hipPointerAttribute_t, device)
SAME(PointerAttributes, is_managed, hipPointerAttribute_t, isManaged)
static_assert(sizeof(hipMemsetParams) == 48 && offsetof(hipMemsetParams, elementSize) == 8 &&
              offsetof(hipMemsetParams, height) == 16 && offsetof(hipMemsetParams, value) == 32);
static_assert(sizeof(hipKernelNodeParams) == 64 && offsetof(hipKernelNodeParams, func) == 24 &&
              offsetof(hipKernelNodeParams, kernelParams) == 48);
static_assert(sizeof(hipResourceDesc) == 64 && offsetof(hipResourceDesc, res) == 8);
static_assert(types.host == hipMemoryTypeHost && types.device == hipMemoryTypeDevice &&
              types.array == hipMemoryTypeArray);
"""


class Bindings(DriverTest):
    def check_syntax(self, *arguments, stdin=None):
        folders = (f"-I{ROOT}/src", f"-I{ROOT}/include")
        self.run_tool("c++", "-std=c++20", "-fsyntax-only", *folders, *arguments, stdin=stdin)

    def downloaded(self, name):
        path = TOOLS / name
        if os.environ.get("PINION_QUICK") or not path.exists():
            self.skipTest(f"only the full set of tests downloads {name.split('/')[0]}")
        return path

    def constants_of_the_binding(self):
        """Assertions that each has the value that the system's header gives it."""
        sources = "".join(path.read_text() for path in (ROOT / "src/hip").glob("*.cpp"))
        # What that header lacks, the binding asserts for itself.
        sources = re.sub(r"(?s)#if HIP_VERSION_MAJOR >= 6.*?#endif", "", sources)
        pattern = r"\bhip(?:DeviceAttribute|DevP2PAttr|Error|MemcpyDefault|ResourceType)(?!_t)\w*"
        names = sorted(set(re.findall(pattern, sources)))
        self.assertGreater(len(names), 30)
        lines = "".join(f'printf("static_assert({n} == %d);\\n", {n});' for n in names)
        program = f"#include <hip/hip_runtime_api.h>\n#include <stdio.h>\nint main() {{ {lines} }}"
        self.run_tool("c++", HIP, "-xc++", "-", stdin=program)
        return self.run_tool("./a.out").stdout

    def check_hip_headers(self, name):
        headers = (HIP, f"-isystem{self.downloaded(name)}/usr/include")
        major = f"static_assert(HIP_VERSION_MAJOR >= {name[-1]});"
        self.check_syntax(
            *headers, "-xc++", "-", stdin=LAYOUTS + major + self.constants_of_the_binding()
        )
        self.check_syntax(*headers, *(ROOT / "src/hip").glob("*.cpp"))

    def test_the_system_s_hip_header(self):
        self.check_syntax(HIP, "-xc++", "-", stdin=LAYOUTS)

    def test_the_header_of_hip_6(self):
        self.check_hip_headers("hip-headers-6")

    def test_the_header_of_hip_7(self):
        self.check_hip_headers("hip-headers-7")

    def test_the_library_of_hip_6(self):
        library = self.downloaded("hip6/lib/libamdhip64.so.6")
        missing = self.symbols_missing_from("hip", library)
        self.assertEqual([name for name in missing if not name.startswith("_Z")], [])
        self.check_no_amd_gpu(library, "6.3")

    def test_the_header_of_cuda_12(self):
        headers = self.downloaded("cuda/nvidia/cuda_runtime/include")
        self.check_syntax(f"-isystem{headers}", *(ROOT / "src/cuda").glob("*.cpp"))
