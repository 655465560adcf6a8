"""Each folder of src/ includes only from those that docs/architecture.md puts before it."""

import re
import unittest

from tools import ROOT

BASE = ["support", "formats"]
BACKEND = [*BASE, "core"]
RUNTIME_PARTS = ["programs", "settings", "inventory", "sessions", "memory", "devices", "rings"]
RUNTIME = [*BASE, "runtime", *(f"runtime/{part}" for part in RUNTIME_PARTS)]
MAY_USE = {
    "support": [],
    "formats": ["support"],
    "compiler": BASE,
    "core": BASE,
    "front": [*BASE, "core"],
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


def part_of(path):
    folders = path.split("/")[:-1]
    return "/".join(folders[:2]) if folders[0] == "runtime" else folders[0]


class Layout(unittest.TestCase):
    def test_no_dependency_runs_against_it(self):
        sources = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".h", ".cpp")]
        self.assertGreater(len(sources), 100)
        for source in sources:
            own = part_of(str(source.relative_to(ROOT / "src")))
            for header in re.findall(r'#include "(\w+/.*)"', source.read_text()):
                self.assertIn(part_of(header), [own, *MAY_USE[own]], source)
