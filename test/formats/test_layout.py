"""Each folder of src/ includes only from those that docs/architecture.md puts before it."""

import re
import unittest

from tools import ROOT

BASE = ["support", "formats"]
COMPILER = [*BASE, "compiler"]
BACKEND = [*BASE, "core"]
RUNTIME_PARTS = [
    "programs",
    "settings",
    "inventory",
    "sessions",
    "memory",
    "graphs",
    "devices",
    "rings",
]
RUNTIME = [*BASE, "runtime", *(f"runtime/{part}" for part in RUNTIME_PARTS)]
MAY_USE = {
    "support": [],
    "formats": ["support"],
    "compiler": BASE,
    "compiler/builtins": [],
    "compiler/frontend": COMPILER,
    "compiler/checks": COMPILER,
    "compiler/lowering": [*COMPILER, "compiler/checks"],
    "compiler/host": [*COMPILER, "compiler/builtins", "compiler/checks", "compiler/lowering"],
    "compiler/gpu": [*COMPILER, "compiler/lowering"],
    "compiler/tool": [*COMPILER, "compiler/frontend", "compiler/lowering"],
    "core": BASE,
    "front": [*BASE, "core"],
    "front/pi": [*BASE, "core", "front"],
    "front/cl": [*BASE, "core", "front"],
    "emulator": BACKEND,
    "opencl": BACKEND,
    "gpu": BACKEND,
    "cuda": [*BACKEND, "gpu"],
    "hip": [*BACKEND, "gpu"],
    "loader": BASE,
    **{part: RUNTIME[:index] for index, part in enumerate(RUNTIME) if part not in BASE},
    "runtime/api": RUNTIME,
    "cli": [*BASE, "runtime"],
}
BELOW_THE_FRONTS = ["core", "emulator", "opencl", "gpu", "cuda", "hip"]


def sources_in(folder):
    paths = (ROOT / "src" / folder).rglob("*")
    return [path for path in paths if path.suffix in (".h", ".cpp")]


def part_of(path):
    folders = path.split("/")[:-1]
    return "/".join(folders[:2]) if folders[0] in ("compiler", "front", "runtime") else folders[0]


class Layout(unittest.TestCase):
    def test_no_dependency_runs_against_it(self):
        sources = sources_in(".")
        self.assertGreater(len(sources), 100)
        for source in sources:
            own = part_of(str(source.relative_to(ROOT / "src")))
            for header in re.findall(r'#include "(\w+/.*)"', source.read_text()):
                self.assertIn(part_of(header), [own, *MAY_USE[own]], source)

    def test_the_core_and_the_backends_name_no_handle_of_a_front(self):
        headers = "".join(path.read_text() for path in (ROOT / "include/pinion").glob("pi*.h"))
        handles = set(re.findall(r"typedef struct \w+ \*(\w+);", headers))
        self.assertLessEqual({"pi_queue", "pi_mem", "pinion_physical_mem"}, handles)
        handles |= {"pi_event_notify", "pi_program_notify", "pi_image_desc"}  # these contain one
        for folder in BELOW_THE_FRONTS:
            # The OpenCL backend is a client of OpenCL, and so has its driver's handles.
            pattern = "|".join(handles if folder == "opencl" else [*handles, r"_?cl_(?!khr_)\w+"])
            for source in sources_in(folder):
                code = re.sub(r"//.*", "", source.read_text())
                self.assertEqual(re.findall(rf"\b(?:{pattern})\b", code), [], source)

    def test_only_the_pi_front_asks_whether_it_serves_dpcpp(self):
        for folder in BELOW_THE_FRONTS:
            for source in sources_in(folder):
                self.assertNotIn("PINION_SYCL_PLUGIN", source.read_text(), source)
