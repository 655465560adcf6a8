"""What compiled programs rely on. Lines are added to abi.txt, and none may change or go."""

import ctypes
import importlib
import re
import sys
from pathlib import Path
from types import ModuleType

from tools import BUILD, ROOT, ToolTest

PI_EXPORTS = {"piPluginInit", "pinionPluginExtensions"}
ICD_EXPORTS = {"clIcdGetPlatformIDsKHR", "clGetPlatformInfo", "clGetExtensionFunctionAddress"}

# The same description of a type as `described` gives, from the C++ compiler.
DESCRIBED = """
#include <pinion/pinion.h>
#include <string>
#include <type_traits>
template <class T> constexpr std::string described() {
    using Plain = std::conditional_t<std::is_void_v<T>, char, T>;
    const char kind = std::is_void_v<T>                 ? 'v'
                      : std::is_same_v<T, const char *> ? 's'
                      : std::is_pointer_v<T>            ? 'p'
                      : std::is_floating_point_v<T>     ? 'f'
                      : std::is_same_v<T, bool>         ? 'b'
                      : std::is_scalar_v<T>             ? 'i'
                                                        : 'a';
    return std::string(sizeof(Plain), kind) + ' ';
}
template <class R, class... A> constexpr std::string signature(R (*)(A...)) {
    return (described<R>() + ... + described<A>());
}
"""


def described(ctype):
    """A letter for each byte: void, string, pointer, float, bool, integer or aggregate."""
    if ctype is None:
        return "v "
    if issubclass(ctype, ctypes.Structure | ctypes.Array):
        kind = "a"
    elif isinstance(letter := getattr(ctype, "_type_", None), str):
        kind = {"z": "s", "P": "p", "f": "f", "d": "f", "?": "b"}.get(letter, "i")
    else:
        kind = "p"
    return kind * ctypes.sizeof(ctype) + " "


def python_declarations():
    """The module that has them, without the rest of the package, which needs NumPy."""
    package = sys.modules["bare_pinion"] = ModuleType("bare_pinion")
    package.__path__ = [str(BUILD / "python/pinion")]
    return importlib.import_module("bare_pinion._library")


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
            for_a_loader = set() if plugin.name == "libpi_opencl.so" else ICD_EXPORTS
            self.assertEqual(self.exports(plugin), PI_EXPORTS | for_a_loader)

    def test_python_declares_each_struct_function_and_constant_as_the_headers_do(self):
        library = python_declarations()
        self.assertEqual(set(library.TABLES["functions"]), self.exports("libpinion.so"))
        facts = [f"{name} == {n}" for name, n in library.TABLES["runtime_constants"].items()]
        for name in library.TABLES["structs"]:
            struct = library.TYPES[name]
            facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for field, ctype in struct._fields_:
                facts.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
                facts.append(f'described<decltype({name}::{field})>() == "{described(ctype)}"')
        for name in library.TABLES["functions"]:
            function = getattr(library.lib, name)
            types = "".join(map(described, [function.restype, *function.argtypes]))
            facts.append(f'signature({name}) == "{types}"')
        for name in library.TABLES["callbacks"]:
            callback = library.TYPES[name]
            types = "".join(map(described, [callback._restype_, *callback._argtypes_]))
            facts.append(f'signature({name}()) == "{types}"')
        self.assertGreater(len(facts), 400)
        source = DESCRIBED + "".join(f"static_assert({fact});\n" for fact in facts)
        compiler = "c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"
        self.run_tool(*compiler, stdin=source)
