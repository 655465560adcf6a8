"""What compiled programs rely on. Lines are added to abi.txt, and none may change or go."""

import re
from pathlib import Path

from tools import BUILD, ROOT, ToolTest


class Abi(ToolTest):
    maxDiff = None

    def exports(self, library):
        text = self.run_tool("nm", "-D", "--defined-only", "-j", BUILD / library).stdout
        return set(text.split())

    def layouts(self):
        """A line for each field, enumerator and struct. pi.h is checked against DPC++'s instead."""
        headers = sorted(path for path in (ROOT / "include/pinion").glob("*.h"))
        source = "".join(f'#include "{path}"\n' for path in headers)
        clang = "clang-19", "-fsyntax-only", "-xc", "-", f"-I{ROOT}/include", "-Xclang"
        dump = self.run_tool(*clang, "-fdump-record-layouts-complete", stdin=source).stdout
        lines = set()
        for name, body in re.findall(
            r"^ +0 \| (?:struct|union) (pinion_\w+)\n(.*?)\n\n", dump, re.M | re.S
        ):
            for offset, field in re.findall(r"^ +(\d+) \|   (\S.*)", body, re.M):
                lines.add(f"{name} at {offset}: {re.sub(r' [(]unnamed at .*[)]', '', field)}")
        tree = self.run_tool(*clang, "-ast-dump", "-fno-color-diagnostics", stdin=source).stdout
        for name, value in re.findall(
            r"EnumConstantDecl .* (PINION_\w+) .*\n(?:.*\n){1,2}?.*value: Int (\S+)", tree
        ):
            lines.add(f"{name} = {value}")
        for name, kind in re.findall(r"FunctionDecl .* (pinion\w+) '([^']*)'", tree):
            lines.add(f"{name}: {kind}")
        return lines

    def test_the_public_declarations_are_those_that_are_pinned(self):
        pinned = Path(__file__).with_name("abi.txt").read_text().splitlines()
        self.assertEqual(self.layouts(), set(pinned))

    def test_the_libraries_export_those_functions_and_nothing_else(self):
        pinned = Path(__file__).with_name("abi.txt").read_text()
        self.assertEqual(
            self.exports("libpinion.so"), set(re.findall(r"^(pinion_\w+):", pinned, re.M))
        )
        for plugin in BUILD.glob("libpi_*.so"):
            self.assertEqual(self.exports(plugin), {"piPluginInit", "pinionPluginExtensions"})
