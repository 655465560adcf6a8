"""Pinion on this system: from the wheel, and built anew from the commit that is checked out."""

import re

from manual import example_in, printed_by
from tools import ROOT, ToolTest


class Packages(ToolTest):
    def check_installs(self, what):
        self.run_tool("/usr/bin/python3", "-m", "venv", "--clear", "env")
        self.run_tool("env/bin/pip", "install", what)
        example = example_in("README.md", "python")
        done = self.run_tool("env/bin/python", "-c", example, PINION_LOG="loader")
        self.assertEqual(done.stdout.splitlines(), printed_by(example))
        self.assertNotIn(str(ROOT), done.stderr)
        self.assertIn("emulator:0", self.run_tool("env/bin/pinion", "ls").stdout)
        listing = "clinfo", "--list"
        pinion = "env/bin/pinion"
        done = self.run_tool(pinion, "exec", "--device=emulator", "--", *listing)
        self.assertEqual(re.findall("Platform #.*", done.stdout), ["Platform #0: Pinion emulator"])
        done = self.run_tool(pinion, "icd", "install", "--folder=vendors")
        self.assertIn(f"registers {self.folder}/env/", done.stdout)
        self.assertIn("Pinion emulator", self.run_tool(*listing, OCL_ICD_VENDORS="vendors").stdout)

    def test_the_wheel(self):
        self.check_installs(next((ROOT / "dist").glob("pinion-*.whl")))

    def test_pip_install_from_git(self):
        self.check_installs(f"git+{ROOT.as_uri()}")

    def test_a_meson_subproject(self):
        self.run_tool("git", "clone", ROOT, "subprojects/pinion")
        (self.folder / "twice.c").write_text(example_in("README.md", "c"))
        (self.folder / "meson.build").write_text(
            "project('twice', 'c')\n"
            "executable('twice', 'twice.c', dependencies: dependency('pinion', fallback: 'pinion'))"
        )
        unwanted = (f"-Dpinion:{part}=disabled" for part in ("compiler", "emulator", "cuda", "hip"))
        self.run_tool("meson", "setup", "out", *unwanted)
        self.run_tool("ninja", "-C", "out")
        self.assertEqual(self.run_tool("out/twice").stdout, "2 4 6 8\n")
