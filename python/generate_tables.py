"""generate_tables.py HEADERS LIBRARY OUTPUT: describes the public headers, as JSON for ctypes.

A type is written as its name in ctypes, as the name of a struct or of a callback, as a struct's
name with a star for a pointer to it, or as null for void. The patterns here know only the C that
the headers use. test/formats/test_abi.py has a compiler check the result.
"""

import json
import re
import sys
from pathlib import Path

PLUGIN_HEADERS = "pi", "kernel", "pi_ext"
# Each comes after those that it includes, so that a struct is described before its first use.
RUNTIME_HEADERS = (
    *("loader", "registry", "program_manager"),
    *("device", "program", "device_manager", "memory", "ring", "graph", "queue"),
)
SCALARS = {
    "void": None,
    "int": "c_int",
    "unsigned": "c_uint",
    "int32_t": "c_int32",
    "uint32_t": "c_uint32",
    "int64_t": "c_int64",
    "uint64_t": "c_uint64",
    "size_t": "c_size_t",
    "uintptr_t": "c_size_t",
    "bool": "c_bool",
    "float": "c_float",
    "double": "c_double",
    "*": "c_void_p",
}

Type = str | None
Field = tuple[str, Type, int]  # the number is an array's length, or else 0


def code_of(*paths: Path) -> str:
    return "".join(re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S) for path in paths)


def constants_in(code: str) -> dict[str, int]:
    """Enumerators, and macros that are a number, with or without a cast."""
    code = code.replace("UINT32_MAX", "0xFFFFFFFF")
    numbers = re.findall(r"\b(PI\w+)(?: = | \(\(\w+\)\(?| )(-?(?:0x\w+|\d+))\)*[,\n]", code)
    return {name: int(value, 0) for name, value in numbers}


def aliases_in(code: str) -> dict[str, str]:
    """What each typedef stands for. That of a pointer is a star."""
    sized_enums = re.findall(r"PI_ENUM\(\w+, (\w+)\)\s*\{.*?\} (\w+);", code, re.S)
    plain = re.findall(r"typedef (\w+) (\w+);", code)
    enums = re.findall(r"typedef enum (\w+)", code)
    pointers = re.findall(r"(?:typedef [\w ]+|\} \w+,\s*)\(?\*(\w+)", code)
    aliases = {name: base for base, name in sized_enums + plain}
    return aliases | dict.fromkeys(enums, "int") | dict.fromkeys(pointers, "*")


class Types:
    """The types that the headers define."""

    def __init__(self, plugin_code: str, runtime_code: str) -> None:
        self.aliases = aliases_in(plugin_code + runtime_code)
        self.structs: dict[str, list[Field]] = {}
        self.callbacks: dict[str, list[Type]] = {}
        pattern = r"typedef (\w+) \(\*(\w+)\)\((.*?)\);"
        for result, name, listed in re.findall(pattern, runtime_code, re.S):
            self.callbacks[name] = [self.of(result), *self.parameters(listed)]
        pattern = r"typedef struct \w+ \{([^{}]*)\} (%s);"
        found = re.findall(pattern % "pi_image_format", plugin_code)
        for body, name in found + re.findall(pattern % r"\w+", runtime_code):
            self.structs[name] = [f for line in body.split(";")[:-1] for f in self.fields(line)]

    def of(self, spelling: str) -> Type:
        name: str = re.findall(r"\b(?!const\b)\w+", spelling)[0]
        stars = spelling.count("*")
        if stars == 1 and name in self.structs:
            return f"{name}*"
        if stars:
            return "c_char_p" if spelling.split() == ["const", "char", "*"] else "c_void_p"
        if name in self.structs or name in self.callbacks:
            return name
        while name in self.aliases:
            name = self.aliases[name]
        return SCALARS[name]

    def parameters(self, listed: str) -> list[Type]:
        """Every pointer but a string is a c_void_p, which takes an address, a byref or an array."""
        named = [one.strip() for one in listed.split(",") if one != "void"]
        types = [self.of(re.sub(r"\w+$", "", one)) for one in named]
        return ["c_void_p" if one and one.endswith("*") else one for one in types]

    def fields(self, declaration: str) -> list[Field]:
        """Of one declaration, such as `size_t origin[3]` or `size_t x, y`."""
        spelling = re.sub(r"\w+(\[\d+\])?(,.*)?$", "", declaration)
        names = re.findall(r"(\w+)(?:\[(\d+)\])?", declaration.removeprefix(spelling))
        return [(name, self.of(spelling), int(length or 0)) for name, length in names]


def slots_in(path: Path, types: Types) -> dict[str, list[Type]]:
    """The parameters of each function of a plugin's table."""
    found = re.findall(r"PI_FUNCTION\((\w+),\s*\((.*?)\)\)", code_of(path), re.S)
    return {name: types.parameters(listed) for name, listed in found}


def functions_in(code: str, types: Types) -> dict[str, list[Type]]:
    """The result, and then the parameters, of each function of libpinion."""
    found = re.findall(r"PINION_EXPORT (.*?)(\w+)\((.*?)\);", code, re.S)
    return {name: [types.of(result), *types.parameters(listed)] for result, name, listed in found}


def main(headers: Path, library: str, output: Path) -> None:
    plugin_code = code_of(*(headers / f"{name}.h" for name in PLUGIN_HEADERS))
    runtime_code = code_of(*(headers / f"{name}.h" for name in RUNTIME_HEADERS))
    types = Types(plugin_code, runtime_code)
    tables = {
        "library": library,
        "constants": constants_in(plugin_code),
        "pi": slots_in(headers / "pi_functions.def", types),
        "ext": slots_in(headers / "pi_ext_functions.def", types),
        "runtime_constants": constants_in(runtime_code),
        "callbacks": types.callbacks,
        "structs": types.structs,
        "functions": functions_in(runtime_code, types),
    }
    output.write_text(json.dumps(tables))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
