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

    def test_names_that_ptxas_reserves_are_avoided(self):
        names = (
            "größe vprintf _ WARP_SZ A7 inlined_at function_name k k_param_0 __cuda_sm20_div_u64"
        )
        source = self.folder / "names.cl"
        body = '(global ulong *x) { printf("%lu", x[0] / x[1]); }\n'
        source.write_text("".join(f"kernel void {name}{body}" for name in names.split()))
        self.assemble(self.compile(source, "sm_90", "-g"), "sm_90")
        self.check_linked(self.compile(source, "gfx90a", "-g"))

    def test_parameters_fill_their_space_and_no_more(self):
        source = self.folder / "large.cl"
        text = "typedef struct {{ char x[{}]; }} S;"
        text += "kernel void k(S s, global char *p) {{ *p = s.x[9]; }}"
        # The limits are those of PTX's manual. A pointer and the grid take 88 bytes.
        for target, version, limit in (("sm_61", "7.8", 4352), ("sm_75", "8.1", 32760)):
            source.write_text(text.format(limit - 88))
            ptx = self.compile(source, target)
            self.assertIn(f".version {version}", ptx.read_text())
            self.assemble(ptx, "sm_75")
            source.write_text(text.format(limit - 80))
            command = (BUILD / "pinion-cc", "--target", target, source, "-o", "x")
            message = self.run_tool(*command, status=1).stderr
            self.assertIn(f"kernel 'k' take {limit + 8} bytes, over this target's limit", message)

    def test_the_demo_uses_global_and_shared_memory_directly(self):
        ptx = self.compile(ROOT / "examples/demo.cl", "sm_90").read_text()
        self.assertRegex(ptx, r"ld\.global")
        self.assertRegex(ptx, r"ld\.shared")
        self.assertNotRegex(ptx, r"\t(ld|st)\.([fub]\d|local)")

    def test_unknown_architectures_are_named(self):
        for target in ("sm_35", "sm_", "gfx999", "gfx950", "gfx1250", "gfx700", "gfx90a:xnack+"):
            command = (BUILD / "pinion-cc", "--target", target, LANGUAGE, "-o", "x")
            self.assertIn(f"'{target}'", self.run_tool(*command, status=2).stderr)
