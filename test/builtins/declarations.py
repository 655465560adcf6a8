"""The built-in functions that Clang declares, read from the preprocessed declarations.cl."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

DTYPES = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "size_t": np.uint64,
    "half": np.float16,
    "float": np.float32,
    "double": np.float64,
}

# What is not swept, by where it is tested.
ELSEWHERE = {
    "conformance/launch.c and python/test_language.py": """
        get_work_dim get_global_id get_global_size get_global_offset get_global_linear_id
        get_local_id get_local_size get_local_linear_id get_enqueued_local_size get_group_id
        get_num_groups""",
    "conformance/barrier.c": "barrier",
    "conformance/builtin.c": "atom_* async_work_group_* wait_group_events printf",
    "conformance/builtin.c and python/test_language.py": "atomic_*",
    "conformance/image*.c and conformance/pixel.c": "read_image* write_image* get_image_*",
    "python/test_language.py": """
        work_group_* sub_group_* get_sub_group_* get_num_sub_groups get_enqueued_num_sub_groups
        get_max_sub_group_size""",
    "nowhere, since they have no result that the language fixes": """
        prefetch mem_fence read_mem_fence write_mem_fence get_fence""",
}


class Type(NamedTuple):
    element: str
    width: int
    space: str  # of what a pointer points at, or empty

    @property
    def dtype(self):
        return np.dtype(DTYPES[self.element])

    @property
    def name(self):
        return self.element + (str(self.width) if self.width > 1 else "")


class Overload(NamedTuple):
    name: str
    result: Type
    parameters: tuple[Type, ...]
    declaration: str

    @property
    def width(self):
        return max(type.width for type in (self.result, *self.parameters))

    @property
    def function(self):
        """The name less its width, and for a conversion less its type too."""
        if self.name.startswith("convert_"):
            return re.sub(r"_[a-z]+\d*", "", self.name, count=1)
        return re.sub(r"\d+", "", self.name) if self.name.startswith("v") else self.name

    @property
    def family(self):
        """What the overloads that differ only in width and address space have in common."""
        types = (*self.parameters, self.result)
        shared = tuple(type.width < self.width for type in self.parameters)
        return self.function, tuple(type.element for type in types), shared


def parse_type(text):
    element, width = re.search(rf"\b({'|'.join(DTYPES)}|void)(\d*)\b", text).groups()
    space = re.search(r"global|local|private|constant|$", text)[0] or "generic"
    return Type(element, int(width or 1), space if "*" in text else "")


def read_overloads(text):
    """All but those of ELSEWHERE, with each family together."""
    patterns = " ".join(ELSEWHERE.values()).split()
    text = re.sub(r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\)|^#.*", "", text, flags=re.M)
    found = re.findall(r"([\w ]+?)\s+(\w+)\s*\(([^;{}]*)\)\s*;", text)
    names = {name for _, name, _ in found}
    swept = {name for name in names if not any(fnmatchcase(name, p) for p in patterns)}
    overloads = [
        Overload(
            name,
            parse_type(result),
            tuple(map(parse_type, parameters.split(","))),
            f"{result.strip()} {name}({parameters})",
        )
        for result, name, parameters in found
        if name in swept
    ]
    return sorted(overloads, key=lambda overload: (overload.family, overload.width))
