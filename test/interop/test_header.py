"""pi.h against DPC++'s. Every name comes from theirs, so one that ours lacks fails to compile."""

import re
from pathlib import Path

from dpcpp import PREFIX
from tools import ROOT, ToolTest

DETAIL = PREFIX / "include/sycl/detail"
THEIRS = re.sub(r"//[^\n]*|/\*.*?\*/", "", (DETAIL / "pi.h").read_text(), flags=re.S)
FUNCTIONS = re.findall(r"^_PI_API\((\w+)\)", (DETAIL / "pi.def").read_text(), re.M)
STRINGS = re.findall(r'#define (\w+)[\s\\]+"', THEIRS) + ["_PI_H_VERSION_STRING"]
TYPES = re.findall(r"using (pi_\w+) =", THEIRS) + ["pi_property_type", "pi_ext_structure_type"]


def constants():
    code = re.sub(r"#define(.*\\\n)*.*|#(ifndef|undef).*", "", THEIRS)
    errors = re.findall(r"^_PI_ERRC\w*\((\w+),", (DETAIL / "pi_error.def").read_text(), re.M)
    names = set(re.findall(r"\b_?PI_[A-Z]\w+", code)) - {"PI_BIT"}
    return sorted(names) + errors + ["_PI_H_VERSION_MAJOR", "_PI_H_VERSION_MINOR"]


def fields():
    tagged = re.findall(r"struct (\w*pi_\w+)(?: final)? \{([^{}]*)\};", THEIRS)
    unnamed = re.findall(r"typedef struct \{([^{}]*)\} _(\w+);", THEIRS)
    for name, body in tagged + [(name, body) for body, name in unnamed]:
        yield from ((name, field) for field in re.findall(r"(\w+);", body))
    for field in "PiVersion", "PluginVersion", "Targets", "SanitizeType":
        yield "pi_plugin", field
    yield from (("pi_plugin", f"PiFunctionTable.{name}") for name in FUNCTIONS)


def layout_statements():
    for name in constants():
        yield f'printf("{name} %lld\\n", (long long){name});'
    for name in STRINGS:
        yield f'printf("{name} %s\\n", {name});'
    for name in TYPES:
        yield f'printf("{name} %zu\\n", sizeof({name}));'
    for name, field in fields():
        values = f"sizeof({name}), offsetof({name}, {field}), sizeof((({name} *)0)->{field})"
        yield f'printf("{name}.{field} %zu %zu %zu\\n", {values});'


def type_statements():
    for name in TYPES + [f"decltype({name}::{field})" for name, field in fields()]:
        yield f'printf("{name} %s\\n", describe<{name}>().c_str());'


class Header(ToolTest):
    maxDiff = 4000

    def facts(self, header, statements, *compiler):
        helper = '#ifdef __cplusplus\n#include "describe_type.h"\n#endif'
        body = "\n".join(statements)
        source = f"#include <{header}>\n#include <stdio.h>\n{helper}\nint main(void) {{{body}}}"
        folders = [
            f"-I{path}" for path in (ROOT / "include", PREFIX / "include", Path(__file__).parent)
        ]
        self.run_tool(*compiler, *folders, "-", stdin=source)
        return self.run_tool("./a.out").stdout.splitlines()

    def check(self, statements, *our_compiler):
        theirs = self.facts("sycl/detail/pi.h", statements, "c++", "-std=c++17", "-xc++")
        self.assertEqual(self.facts("pinion/pi.h", statements, *our_compiler), theirs)
        print(f"{len(theirs)} facts agree")

    def test_the_names_were_found(self):
        self.assertEqual(len(FUNCTIONS), 159)
        self.assertGreater(len(constants()), 550)
        self.assertEqual(len({name for name, _ in fields()}), 15)

    def test_constants_and_layouts_in_c11(self):
        self.check(list(layout_statements()), "cc", "-std=c11", "-pedantic-errors", "-xc")

    def test_constants_layouts_and_signatures_in_cpp(self):
        self.check([*layout_statements(), *type_statements()], "c++", "-std=c++17", "-xc++")
