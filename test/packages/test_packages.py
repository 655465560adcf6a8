"""The ways to get Pinion that build it anew, each from the commit that is checked out."""

import re
import shutil

from tools import ROOT, ToolTest

README = (ROOT / "README.md").read_text()


class Packages(ToolTest):
    def check_installs(self, what):
        self.run_tool("/usr/bin/python3", "-m", "venv", "--clear", "env")
        self.run_tool("env/bin/pip", "install", what)
        [example] = re.findall(r"```python\n(.*?)```", README, re.S)
        done = self.run_tool("env/bin/python", "-c", example, PINION_LOG="loader")
        self.assertEqual(done.stdout.splitlines(), re.findall(r"print\(.*\) +# (.*)", example))
        self.assertNotIn(str(ROOT), done.stderr)
        self.assertIn("emulator:0", self.run_tool("env/bin/pinion", "ls").stdout)
        listing = "clinfo", "--list"
        pinion = "env/bin/pinion"
        done = self.run_tool(pinion, "exec", "--device=emulator", "--", *listing)
        self.assertEqual(re.findall("Platform #.*", done.stdout), ["Platform #0: Pinion emulator"])
        done = self.run_tool(pinion, "icd", "install", "--folder=vendors")
        self.assertIn(f"registers {self.folder}/env/", done.stdout)
        self.assertIn("Pinion emulator", self.run_tool(*listing, OCL_ICD_VENDORS="vendors").stdout)

    def test_a_wheel(self):
        self.run_tool("git", "clone", ROOT, "source")
        self.run_tool("/usr/bin/python3", "-m", "venv", "builder")
        self.run_tool("builder/bin/pip", "wheel", "--no-deps", "./source")
        shutil.rmtree(self.folder / "source")
        self.check_installs(next(self.folder.glob("pinion-*.whl")))

    def test_pip_install_from_git(self):
        self.check_installs(f"git+{ROOT.as_uri()}")

    def test_a_meson_subproject(self):
        self.run_tool("git", "clone", ROOT, "subprojects/pinion")
        (self.folder / "twice.c").write_text(re.findall(r"```c\n(.*?)```", README, re.S)[0])
        (self.folder / "meson.build").write_text(
            "project('twice', 'c')\n"
            "executable('twice', 'twice.c', dependencies: dependency('pinion', fallback: 'pinion'))"
        )
        unwanted = (f"-Dpinion:{part}=disabled" for part in ("compiler", "emulator", "cuda", "hip"))
        self.run_tool("meson", "setup", "out", *unwanted)
        self.run_tool("ninja", "-C", "out")
        self.assertEqual(self.run_tool("out/twice").stdout, "2 4 6 8\n")
