"""Reading the names of structs' members from OpenCL C. Their layout is the compiler's to say."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

COMMENT_OR_LITERAL = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.*?)[">]', re.MULTILINE)
ATTRIBUTE = re.compile(r"\b__attribute__\s*\(")
DEFINITION = re.compile(r"\b(typedef\s+(?:const\s+)?)?(struct|union)\b\s*(\w*)\s*\{")
ALIAS = re.compile(r"\btypedef\s+(?:(?:const|struct|union)\s+)*(\w+)\s+(\w+)\s*;")
STATEMENT = re.compile(r"\s*(?:(#.*)|([^;{#]*)([;{]|(?=#)))")
CONDITIONAL = re.compile(r"#\s*(if|el|endif)")
DECLARATOR = re.compile(r"(\w+)\s*((?:\[[^\]]+\]\s*)*)$")


class Member(NamedTuple):
    name: str
    rank: int  # the dimensions of an array, or 0
    inner: "Members | None"  # if its elements are structs


# A string among them is a line of the preprocessor, such as "#else", that came between two members.
Members = tuple[Member | str, ...]


def _include_folders(options: str) -> list[Path]:
    words = shlex.split(options)
    pairs = zip(words, [*words[1:], ""], strict=False)
    return [Path(word[2:] or following) for word, following in pairs if word.startswith("-I")]


def _with_headers(source: bytes, folder: Path, folders: list[Path], seen: set[Path]) -> str:
    """The text without its comments, and with each header that can be found in it once."""

    def header(match: re.Match[str]) -> str:
        for path in ((place / match[1]).resolve() for place in (folder, *folders)):
            if path in seen:
                break
            if path.is_file():
                seen.add(path)
                return _with_headers(path.read_bytes(), path.parent, folders, seen)
        return ""

    text = re.sub(r"\\\r?\n", "", source.decode(errors="replace"))
    return INCLUDE.sub(header, COMMENT_OR_LITERAL.sub(lambda match: match[1] or " ", text))


def _closing(text: str, start: int, brackets: str) -> int:
    """Where the bracket that is open at `start` closes."""
    depth = 1
    for match in re.compile(f"[{brackets}]").finditer(text, start):
        depth += 1 if match[0] == brackets[0] else -1
        if depth == 0:
            return match.start()
    return len(text)


def _without_attributes(text: str) -> str:
    while match := ATTRIBUTE.search(text):
        text = f"{text[: match.start()]} {text[_closing(text, match.end(), '()') + 1 :]}"
    return text


def _body_at(text: str, start: int) -> tuple[str, str, int]:
    """What is within the open brace, what follows it up to the semicolon, and where that ends."""
    close = _closing(text, start, "{}")
    rest = text[close + 1 :].partition(";")[0]
    return text[start:close], rest, close + len(rest) + 2


class Definitions:
    """The structs and unions of a program, by their tags and typedefs."""

    def __init__(self, source: bytes, options: str) -> None:
        text = _without_attributes(_with_headers(source, Path(), _include_folders(options), set()))
        self.spellings: dict[str, str] = {}  # such as "struct Node" for "Node"
        self._bodies: dict[str, list[str]] = {}  # more than one under #if
        for match in DEFINITION.finditer(text):
            is_typedef, keyword, tag = match.groups()
            body, rest, _ = _body_at(text, match.end())
            names = {tag: f"{keyword} {tag}"} if tag else {}
            if is_typedef:
                names |= {
                    name: name for name in map(str.strip, rest.split(",")) if name.isidentifier()
                }
            self.spellings |= names
            for name in names:
                self._bodies.setdefault(name, []).append(body)
        for original, name in ALIAS.findall(text):
            if original in self._bodies:
                self.spellings[name], self._bodies[name] = name, self._bodies[original]

    def members_of(self, name: str) -> Members:
        first, *others = {tuple(self._members_in(body)) for body in self._bodies[name]}
        if others:
            raise ValueError(f"the source defines {name} more than once, with different members")
        return first

    def _members_in(self, body: str) -> Iterator[Member | str]:
        at = 0
        while statement := STATEMENT.match(body, at):
            (directive, declaration, end), at = statement.groups(), statement.end()
            if directive:
                yield from [directive] if CONDITIONAL.match(directive) else []
                continue
            inner = None
            if end == "{":
                is_enum = "enum" in declaration.split()
                nested, declaration, at = _body_at(body, at)
                inner = None if is_enum else tuple(self._members_in(nested))
                if not declaration.strip():
                    yield from inner or ()
            for place, declarator in enumerate(declaration.split(",") if end else []):
                if not (match := DECLARATOR.search(declarator)):
                    continue
                is_pointer = "*" in (before := declarator[: match.start()])
                if place == 0 and end == ";" and not is_pointer:
                    named = [word for word in before.split() if word in self._bodies]
                    inner = self.members_of(named[-1]) if named else None
                yield Member(match[1], match[2].count("["), None if is_pointer else inner)
