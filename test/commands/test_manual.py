"""The manual's examples and links, and the files that `./dev docs` generates."""

import os
import re
import sys
from pathlib import Path

from manual import FENCED, PAGES, blocks_of, printed_by
from mocks import python_with_numpy, require
from tools import BUILD, ROOT, ToolTest

SURROUNDINGS = Path(__file__).with_name("manual")
COMPILERS = {"c": ("cc", "-std=gnu11"), "cpp": ("c++", "-std=c++17")}
# What differs between machines, in the output that a page shows.
ANY_TEXT = re.compile(r"\.\.\.|AMD EPYC|\d+ units|[\d.]+ (?:GiB|ms)")


def anchors_in(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class ManualTest(ToolTest):
    def run_example(self, *command, **settings):
        """As in a checkout, with the build's commands and package installed."""
        return self.run_tool(
            *command,
            PATH=f"{BUILD}:{python_with_numpy(self).parent}:{os.environ['PATH']}",
            PYTHONPATH=BUILD / "python",
            PINION_PLUGINS="emulator",
            **settings,
        ).stdout


class Examples(ManualTest):
    """It has a test for each page with an example."""

    def check_output(self, printed, shown):
        if not re.fullmatch(".*".join(map(re.escape, ANY_TEXT.split(shown))), printed, re.DOTALL):
            self.fail(f"the page shows:\n{shown}but the example prints:\n{printed}")

    def check_command(self, command, shown):
        if "hashcat" in command:  # interop/test_hashcat.py runs it
            return
        self.check_output(self.run_example("bash", "-c", f"exec 2>&1; {command}"), shown)

    def build_and_run(self, language, source):
        libraries = f"-L{BUILD}", "-lpinion", f"-Wl,-rpath,{BUILD}"
        self.run_tool(*COMPILERS[language], "-Werror", "-I.", "-Iinclude", source, *libraries)
        self.run_example("./a.out")

    def check_compiled(self, page, language, texts):
        """Each becomes block1.c, block2.c and so on. Those with no main need surroundings."""
        fragments = []
        for number, text in enumerate(texts, 1):
            path = self.folder / f"block{number}.{language}"
            path.write_text(text)
            if "int main(" in text:
                self.build_and_run(language, path)
            else:
                fragments.append(path.name)
        if fragments:
            program = SURROUNDINGS / f"{Path(page).stem}.{language}"
            self.assertEqual(re.findall(r'#include "(block.*)"', program.read_text()), fragments)
            self.build_and_run(language, program)

    def check_page(self, page):
        for name, target in {
            "build": BUILD,
            "include": ROOT / "include",
            "examples": ROOT / "examples",
        }.items():
            (self.folder / name).symlink_to(target)
        blocks = blocks_of(page)
        unnamed = {
            language: [] for language in ("c", "cpp", "cuda", "python", "toml", "console", "sh", "")
        }
        for block in blocks:
            if block.file:
                (self.folder / block.file).write_text(block.text)
                users = [other for other in blocks if other.file != block.file]
                self.assertIn(block.file, "".join(other.text for other in users), "nothing runs it")
            else:
                unnamed[block.language].append(block.text)
            for command, shown in block.commands:
                self.check_command(command, shown)
        for language in COMPILERS:
            self.check_compiled(page, language, unnamed[language])
        if script := "".join(unnamed["python"]):
            printed = self.run_example("python", "-c", script)
            self.check_output(printed, "".join(f"{line}\n" for line in printed_by(script)))
        for kernel in unnamed["cuda"]:
            (self.folder / "kernel.cu").write_text(kernel)
            self.run_tool(require(self, "nvcc"), "--ptx", "kernel.cu")
        for settings in unnamed["toml"]:
            (self.folder / "config.toml").write_text(settings)
            self.run_example("pinion", "config", PINION_CONFIG="config.toml")


for name in PAGES:
    if {block.language for block in blocks_of(name)} - {"sh", ""}:
        setattr(Examples, f"test_{Path(name).stem}", lambda self, page=name: self.check_page(page))


class Pages(ManualTest):
    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub("`.*?`", "", FENCED.sub("", (ROOT / page).read_text()))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(f"{page}: {path}#{anchor}"):
                    target = (ROOT / page).parent / path if path else ROOT / page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_in(target))

    def test_the_readme_lists_every_page(self):
        listed = re.findall(r"\]\((docs/[\w-]+\.md)\)", (ROOT / "README.md").read_text())
        self.assertEqual(set(listed), set(PAGES) - {"README.md"})

    def check_is_current(self, path, *command):
        self.run_example(*command, "generated")
        generated = (self.folder / "generated").read_text()
        self.assertEqual((ROOT / path).read_text(), generated, "run ./dev docs")

    def test_the_python_reference_is_current(self):
        generator = ROOT / "docs/generate/python_reference.py"
        self.check_is_current("docs/python-reference.md", sys.executable, generator)

    def test_the_chart_is_current(self):
        command = sys.executable, ROOT / "docs/generate/chart.py", ROOT / "docs/performance.md"
        self.check_is_current("docs/pictures/benchmark.svg", *command)
