"""generate_tables.py HEADERS LIBRARY OUTPUT: describes the plugins' tables for pinion.pi."""

import json
import re
import sys
from pathlib import Path

SCALARS = {
    "int": "c_int",
    "int32_t": "c_int32",
    "uint32_t": "c_uint32",
    "uint64_t": "c_uint64",
    "size_t": "c_size_t",
    "uintptr_t": "c_size_t",
    "bool": "c_bool",
    "float": "c_float",
}


def code_of(path: Path) -> str:
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)


def aliases_in(header: str) -> dict[str, str]:
    """What each typedef stands for. That of a pointer is a star."""
    enums = re.findall(r"PI_ENUM\(\w+, (\w+)\)\s*\{.*?\} (\w+);", header, re.DOTALL)
    plain = re.findall(r"typedef (\w+) (\w+);", header)
    pointers = re.findall(r"(?:typedef [\w ]+|\} \w+,\s*)\(?\*(\w+)", header)
    return {name: base for base, name in enums + plain} | dict.fromkeys(pointers, "*")


def ctype_of(parameter: str, aliases: dict[str, str]) -> str:
    if re.fullmatch(r"const char \*\w+", parameter):
        return "c_char_p"
    name = "*" if "*" in parameter else parameter.split()[-2]
    while name in aliases:
        name = aliases[name]
    return "c_void_p" if name == "*" else SCALARS[name]


def functions_in(path: Path, aliases: dict[str, str]) -> dict[str, list[str]]:
    return {
        name: [ctype_of(" ".join(parameter.split()), aliases) for parameter in listed.split(",")]
        for name, listed in re.findall(r"PI_FUNCTION\((\w+),\s*\((.*?)\)\)", code_of(path), re.S)
    }


def main(headers: Path, library: str, output: Path) -> None:
    header = "".join(code_of(headers / name) for name in ("pi.h", "kernel.h", "pi_ext.h"))
    aliases = aliases_in(header)
    numbers = re.findall(r"\b(PI\w+)(?: = | \(\(\w+\)\(?| )(-?(?:0x\w+|\d+))\)*[,\n]", header)
    tables = {
        "library": library,
        "constants": {name: int(value, 0) for name, value in numbers},
        "pi": functions_in(headers / "pi_functions.def", aliases),
        "ext": functions_in(headers / "pi_ext_functions.def", aliases),
    }
    output.write_text(json.dumps(tables))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
