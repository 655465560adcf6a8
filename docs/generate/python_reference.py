"""python_reference.py PAGE: writes the Python reference, from the package's source."""

import ast
import re
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "python/pinion"
INTRODUCTION = """# Python reference

This page lists the public names of the package `pinion`. `./dev docs` generates it from the
docstrings. The [tutorial](tutorial.md) and [Python](python.md) show how the parts fit together.

A `Shape` is an `int` or a sequence of them, and `Events` is an `Event`, a list of them or `None`.
A `Path` is a string or a path object. `ArrayLike`, `DTypeLike` and `NDArray` are NumPy's.
"""
# How a special method is used. Those that are not here are left out.
SPECIAL = {
    "__call__": "{}({})",
    "__getitem__": "{}[{}]",
    "__setitem__": "{}[index] = values",
    "__len__": "len({})",
}
# Every other class is made by a method of another, so its constructor is left out.
MADE_BY_USERS = {"Local"}

Definition = ast.ClassDef | ast.FunctionDef
MODULES = {path.stem: ast.parse(path.read_text()) for path in PACKAGE.glob("*.py")}


def find(module: str, name: str) -> tuple[str, Definition] | None:
    """The definition that a name stands for in a module, and the module that has it."""
    for node in MODULES[module].body:
        match node:
            case ast.ClassDef() | ast.FunctionDef() if node.name == name:
                return module, node
            case ast.ImportFrom(str(source), names, 1) if name in (each.name for each in names):
                return find(source, name)
    return None


def exported_names() -> list[str]:
    [names] = (node.value for node in MODULES["__init__"].body if isinstance(node, ast.Assign))
    return list(ast.literal_eval(names))


def parameters_of(function: ast.FunctionDef) -> str:
    written = ast.unparse(function.args).removeprefix("self").removeprefix(", ")
    return written.replace("=", " = ")


def without_quotes(annotation: ast.expr) -> str:
    return ast.unparse(annotation).strip("'")


def usage_of(owner: str, function: ast.FunctionDef) -> str:
    result = without_quotes(function.returns) if function.returns else "None"
    if any(ast.unparse(decorator).endswith("property") for decorator in function.decorator_list):
        return f"{owner}.{function.name}: {result}"
    form = SPECIAL.get(function.name, f"{{}}.{function.name}({{}})")
    arrow = "" if result == "None" else f" -> {result}"
    return form.format(owner, parameters_of(function)) + arrow


def entry(usage: str, description: str | None) -> str:
    paragraphs = [" ".join(part.split()) for part in (description or "").split("\n\n") if part]
    return f"- `{usage}`" + "".join(f"\n\n  {paragraph}" for paragraph in paragraphs)


def methods_of(module: str, definition: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    """With those that it inherits from a class that the page does not list."""
    methods: dict[str, ast.FunctionDef] = {}
    for base in map(ast.unparse, definition.bases):
        found = find(module, base)
        if found and isinstance(found[1], ast.ClassDef) and base not in exported_names():
            methods |= methods_of(found[0], found[1])
    return methods | {n.name: n for n in definition.body if isinstance(n, ast.FunctionDef)}


def class_section(prefix: str, module: str, definition: ast.ClassDef) -> list[str]:
    """Attributes that a constructor sets are left to the class's docstring."""
    name = definition.name
    parts = [f"## {prefix}{name}", ast.get_docstring(definition) or ""]
    bases = map(ast.unparse, definition.bases)
    if shown := [f"`{b}`" for b in bases if b in exported_names() or not find(module, b)]:
        parts.append(f"It derives from {' and '.join(shown)}.")
    if fields := [f"`{ast.unparse(n)}`" for n in definition.body if isinstance(n, ast.AnnAssign)]:
        parts.append(f"Its fields are {', '.join(fields)}.")
    methods = methods_of(module, definition)
    if name in MADE_BY_USERS:
        parts.append(entry(f"pinion.{name}({parameters_of(methods['__init__'])})", None))
    instance = re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()
    return parts + [
        entry(usage_of(instance, method), ast.get_docstring(method))
        for method in methods.values()
        if method.name in SPECIAL or not method.name.startswith("_")
    ]


def module_section(module: str) -> list[str]:
    parts = [f"## pinion.{module}", ast.get_docstring(MODULES[module]) or ""]
    public = [n for n in MODULES[module].body if isinstance(n, Definition) and n.name[0] != "_"]
    for node in public:
        if isinstance(node, ast.FunctionDef):
            parts.append(entry(usage_of(f"pinion.{module}", node), ast.get_docstring(node)))
    for node in public:
        if isinstance(node, ast.ClassDef):
            parts += class_section(f"pinion.{module}.", module, node)
    return parts


def reference() -> str:
    functions, classes, modules = ["## Functions"], [], []
    for name in exported_names():
        match find("__init__", name):
            case (_, ast.FunctionDef() as function):
                functions.append(entry(usage_of("pinion", function), ast.get_docstring(function)))
            case (str(module), ast.ClassDef() as definition):
                classes += class_section("", module, definition)
            case _:
                modules += module_section(name)
    return "\n\n".join(filter(None, [INTRODUCTION.strip(), *functions, *classes, *modules])) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_text(reference())
