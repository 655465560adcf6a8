"""The front's declarations of the provisional command-buffer extensions, against Khronos's."""

import re

from dpcpp import PREFIX
from sample import QUICK
from tools import ROOT, ToolTest

HEADER = ROOT / "src/front/cl/command_buffer_khr.h"
KHRONOS = PREFIX.parent / "opencl-headers/include"
# The packaged headers are one revision behind ours, which added this state and nothing else.
NEWER = {"CL_COMMAND_BUFFER_STATE_FINALIZED_KHR"}


def facts_about(text):
    for name in set(re.findall(r"PINION_(CL_\w+_KHR) =", text)) - NEWER:
        yield f"PINION_{name} == {name}"
    for name in {*re.findall(r"\bpinion_(cl\w+KHR)_fn|RECORDS\((cl\w+),", text)}:
        yield f"std::is_same_v<pinion_{''.join(name)}_fn, {''.join(name)}_fn>"
    for body, name in re.findall(r"typedef struct \{(.*?)\} pinion_(\w+);", text, re.S):
        yield f"sizeof(pinion_{name}) == sizeof({name})"
        for field in re.findall(r"(\w+);", body):
            yield f"offsetof(pinion_{name}, {field}) == offsetof({name}, {field})"
            yield f"sizeof(pinion_{name}::{field}) == sizeof({name}::{field})"


class CommandBufferHeader(ToolTest):
    def test_each_constant_call_and_field_is_khronos_s(self):
        if QUICK:
            self.skipTest("only the full set of tests downloads Khronos's headers")
        facts = list(facts_about(HEADER.read_text()))
        self.assertGreater(len(facts), 90)
        source = f'#include <CL/cl_ext.h>\n#include <type_traits>\n#include "{HEADER}"\n'
        source += "".join(f"static_assert({fact});\n" for fact in facts)
        defines = "-DCL_TARGET_OPENCL_VERSION=300", "-DCL_ENABLE_BETA_EXTENSIONS"
        compiler = "c++", "-std=c++20", "-fsyntax-only", f"-I{KHRONOS}", *defines
        self.run_tool(*compiler, "-xc++", "-", stdin=source)
