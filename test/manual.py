"""Reads the examples of the manual. docs/development.md says what each kind of block means."""

import re
from typing import NamedTuple

from tools import ROOT

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file(self):
        """The name that its first line gives it, or None."""
        named = re.match(r"(?://|#) ([\w-]+\.\w+)\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        """Each command of a console block, with the output that the page shows."""
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)
        return steps if self.language == "console" else []


def blocks_of(page):
    return [Block(*found) for found in FENCED.findall((ROOT / page).read_text())]


def example_in(page, language):
    """The page's only block in that language."""
    [text] = [block.text for block in blocks_of(page) if block.language == language]
    return text


def commands_in(page):
    return [step for block in blocks_of(page) for step in block.commands]


def printed_by(script):
    """What the comments of a Python example say that it prints."""
    return re.findall(r"print\(.*\) +# (.*)", script)
