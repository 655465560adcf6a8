"""What pinion-cc makes for GPUs, put to the vendors' own tools."""

from mocks import require
from tools import BUILD, ROOT, ToolTest

SOURCES = [*(ROOT / "test/conformance/kernels").glob("*.cl"), ROOT / "examples/demo.cl"]
LANGUAGE = ROOT / "test/gpu/language.cl"


class Targets(ToolTest):
    def compile(self, source, target, options=""):
        options += " -cl-std=CL2.0" if source == LANGUAGE else ""
        output = self.folder / f"{source.stem}.{target}"
        self.run_tool(
            BUILD / "pinion-cc", "--target", target, "--options", options, source, "-o", output
        )
        return output

    def assemble(self, ptx, target):
        done = self.run_tool(require(self, "ptxas"), f"-arch={target}", ptx, "-o", "out.cubin")
        self.assertEqual(done.stderr, "")

    def check_linked(self, code_object):
        symbols = self.run_tool("readelf", "--dyn-syms", "-W", code_object).stdout
        self.assertNotRegex(symbols, r" UND +\S")
        self.assertRegex(symbols, r"OBJECT +GLOBAL .* \w+\.kd\n")

    def test_all_ptx_assembles(self):
        for source in [*SOURCES, LANGUAGE]:
            for target in ("sm_75", "sm_90"):
                with self.subTest(source=source.name, target=target):
                    self.assemble(self.compile(source, target), target)

    def test_all_code_objects_link(self):
        for source in [*SOURCES, LANGUAGE]:
            for target in ("gfx90a", "gfx942", "gfx1100"):
                with self.subTest(source=source.name, target=target):
                    self.check_linked(self.compile(source, target))

    def test_a_family_s_code_is_of_version_6_and_serves_newer_cards(self):
        source = self.folder / "hello.cl"
        source.write_text(
            "kernel void k(read_only image2d_t in, global int *out) {"
            'printf("%d", atomic_max(out, read_imagei(in, (int2)(0)).x)); }'
        )
        families = ("gfx9", "gfx10-1", "gfx10-3", "gfx11", "gfx12")
        cases = {f"{family}-generic": f"{family}-generic" for family in families}
        for target, code in (cases | {"gfx1153": "gfx11-generic", "gfx1152": "gfx1152"}).items():
            with self.subTest(target=target):
                output = self.compile(source, target)
                self.check_linked(output)
                elf = output.read_bytes()
                self.assertIn(f"amdgcn-amd-amdhsa--{code}".encode(), elf)
                self.assertIn(b"hidden_hostcall_buffer", elf)  # for printf
                # EI_ABIVERSION counts from version 2; e_flags ends with the family's own version.
                self.assertEqual((elf[8] + 2, elf[51]), (6, 1) if "generic" in code else (4, 0))

    def test_unoptimised_code_with_line_tables_builds_too(self):
        self.assemble(self.compile(LANGUAGE, "sm_120", "-O0 -g"), "sm_120")
        self.check_linked(self.compile(LANGUAGE, "gfx942", "-O0 -g"))

    def test_the_demo_uses_global_and_shared_memory_directly(self):
        ptx = self.compile(ROOT / "examples/demo.cl", "sm_90").read_text()
        self.assertRegex(ptx, r"ld\.global")
        self.assertRegex(ptx, r"ld\.shared")
        self.assertNotRegex(ptx, r"\t(ld|st)\.([fub]\d|local)")

    def test_unknown_architectures_are_named(self):
        for target in ("sm_35", "sm_", "gfx999", "gfx950", "gfx1250", "gfx700", "gfx90a:xnack+"):
            command = (BUILD / "pinion-cc", "--target", target, LANGUAGE, "-o", "x")
            self.assertIn(f"'{target}'", self.run_tool(*command, status=2).stderr)
