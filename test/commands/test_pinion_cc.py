"""pinion-cc on the command line."""

import os
import re
from pathlib import Path

from tools import BUILD, ROOT, ToolTest

DEMO = ROOT / "examples/demo.cl"


class Compiler(ToolTest):
    def compile(self, *arguments, **keywords):
        return self.run_tool(BUILD / "pinion-cc", *arguments, **keywords)

    def errors_of(self, source):
        (self.folder / "my kernel.cl").write_text(source)
        errors = self.compile("my kernel.cl", "-o", "out.so", status=1).stderr
        self.assertFalse((self.folder / "out.so").exists())
        return errors

    def test_the_demo_kernels_are_vectorised_under_their_own_names(self):
        self.compile("--target", "x86-64-v3", DEMO, "-o", "demo.so")
        for kernel, instruction in [
            ("vector_add", "vaddps"),
            ("reduce", "vaddps"),
            ("matrix_product", r"vfmadd\d+ps"),
        ]:
            code = self.run_tool("objdump", f"--disassemble={kernel}", "demo.so").stdout
            self.assertRegex(code, instruction + r" .*%ymm")

    def test_math_calls_are_vectorised(self):
        source = (
            "kernel void k(global float *x) { x[get_global_id(0)] = tan(x[get_global_id(0)]); }"
        )
        self.compile("--target", "x86-64-v3", "-", "-o", "k.so", stdin=source)
        self.assertIn("_ZGVdN8v_tanf", self.run_tool("nm", "-D", "k.so").stdout)

    def test_only_a_loop_that_strides_over_the_grid_prefetches(self):
        for counter, start, step, prefetches in [
            ("int", "get_global_id(0)", "get_global_size(0)", True),
            ("size_t", "get_local_id(0)", "get_local_size(0)", True),
            ("int", "get_global_id(0)", "1", False),
        ]:
            source = f"""kernel void k(global float *x, global float *sums, int n) {{
                float sum = 0;
                for ({counter} i = {start}; i < n; i += {step})
                    sum += x[i];
                sums[get_global_id(0)] = sum;
            }}"""
            self.compile("--target", "x86-64-v3", "-", "-o", "k.so", stdin=source)
            code = self.run_tool("objdump", "-d", "k.so").stdout
            self.assertEqual("prefetch" in code, prefetches, source)

    def test_a_level_records_its_features_and_uses_no_others(self):
        self.compile("--target", "x86-64-v2", DEMO, "-o", "demo.so")
        target = self.run_tool("readelf", "-p", ".pinion.target", "demo.so").stdout
        self.assertIn("sse3 ssse3 sse4.1 sse4.2 popcnt\n", target)
        self.assertIsNone(re.search(r"%[yz]mm", self.run_tool("objdump", "-d", "demo.so").stdout))

    def test_a_large_program_is_the_same_on_any_number_of_cores_and_with_few_descriptors(self):
        body = "x = (x >> 3) * p[x & 3] + 1;" * 50
        (self.folder / "k.cl").write_text(
            "".join(
                f"kernel void k{i}(global uint *p, uint x) {{ {body} *p = x; }}" for i in range(80)
            )
        )
        core = str(min(os.sched_getaffinity(0)))
        self.run_tool("taskset", "-c", core, BUILD / "pinion-cc", "k.cl", "-o", "one.so")
        self.run_tool("prlimit", "--nofile=7", BUILD / "pinion-cc", "k.cl", "-o", "all.so")
        self.assertEqual(*((self.folder / name).read_bytes() for name in ("one.so", "all.so")))
        self.assertGreater(self.run_tool("readelf", "-s", "all.so").stdout.count(" FILE "), 1)
        exported = self.run_tool("nm", "-D", "--defined-only", "-j", "all.so").stdout
        self.assertEqual(exported.split(), ["pinion_program_kernels"])

    def test_errors_name_the_file_and_line(self):
        self.assertIn("my kernel.cl:2:3: error:", self.errors_of("kernel void k() {\n  oops;\n}"))
        undefined = "int f(int);\nkernel void k(global int *p) {\n*p = f(1); }"
        self.assertRegex(self.errors_of(undefined), "my kernel.cl:3:.*'f' is not defined")
        recursive = (
            "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
            "kernel void k(global int *p) { *p = f(*p); }"
        )
        self.assertRegex(self.errors_of(recursive), r"my kernel.cl:\d:.*'f' is recursive")

    def test_takes_headers_macros_and_files_saved_on_windows(self):
        (self.folder / "my headers").mkdir()
        (self.folder / "my headers/a.h").write_bytes(b"\xef\xbb\xbf#define A \\\r\n 1\r\n")
        (self.folder / "k.cl").write_bytes(
            b'\xef\xbb\xbf#include "a.h" // caf\xe9\r\n_Static_assert(A + B == 4, "");\r\n'
        )
        self.compile("-I", "my headers", "-DB=1 + 2", "k.cl", "-o", "k.so")
        self.assertEqual((self.folder / "k.so").read_bytes()[:4], b"\x7fELF")

    def test_bad_usage_is_named_and_loses_nothing(self):
        self.assertIn("'z80'", self.compile("--target", "z80", DEMO, "-o", "x", status=2).stderr)
        self.assertIn("'-load'", self.compile("--options=-load", DEMO, "-o", "x", status=2).stderr)
        self.assertIn("gone.cl", self.compile("gone.cl", "-o", "x", status=1).stderr)
        self.assertIn("no/folder", self.compile(DEMO, "-o", "no/folder", status=1).stderr)
        (self.folder / "k.cl").write_text("// precious")
        self.compile("k.cl", "-o", "./k.cl", status=2)
        self.assertEqual((self.folder / "k.cl").read_text(), "// precious")

    def with_options(self, options, source="kernel void k() {}", status=0):
        command = f"--options={options}", "-c", "-", "-o", "k.o"
        return self.compile(*command, stdin=source, status=status).stderr

    def test_hints_for_other_compilers_get_a_note(self):
        hints = "-cl-nv-maxrregcount 32", "-cl-nv-verbose", "-ze-opt-level=2", "-fno-bin-source"
        hints += "-ftarget-register-alloc-mode=pvc:auto", "-cl-intel-256-GRF-per-thread"
        options = f"{' '.join(hints)} -Werror -D A=1"
        notes = self.with_options(options, '_Static_assert(A == 1, "");')
        self.assertEqual(tuple(re.findall("^note: option '(.*)'", notes, re.M)), hints)
        self.assertEqual(self.with_options("-cl-nv-verbose -w"), "")
        self.assertIn("'stray'", self.with_options("-ze-opt-level=2 stray", status=2))

    def test_options_out_of_place_are_refused_with_the_reason(self):
        for options, reason in [
            ("-create-library", "only for a link"),
            ("-enable-link-options", "with -create-library"),
            ("-cl-std=CL4.0", "'CL4.0', but must be one of CL1.0, "),
            ("-cl-std=CLC++", "'CLC++'"),
            ("-I", "needs a value"),
        ]:
            self.assertIn(reason, self.with_options(options, status=2))

    def test_the_macros_are_those_that_devices_list(self):
        header = (BUILD / "src/formats/language.h").read_text()
        listed = set(re.findall(r"\b(?:cl_|__opencl_c_)\w+", header))
        resources = self.compile("--resources").stdout.splitlines()
        clangs = Path(resources[0].partition(" ")[2], "opencl-c.h")
        known = clangs.read_text() + clangs.with_name("opencl-c-base.h").read_text()
        names = sorted(listed | set(re.findall(r"\b(?:cl_[a-z]{3,5}|__opencl_c)_\w+", known)))
        source = "".join(f"#ifdef {name}\n#warning {name}\n#endif\n" for name in names)

        def defined(version):
            log = self.with_options(f"-cl-std={version}", source)
            return set(re.findall(r"warning: (\w+) \[", log))

        self.assertEqual(defined("cl3.0"), listed)
        extensions = {name for name in listed if name.startswith("cl_")}
        self.assertEqual(  # atomics of reals need the types of OpenCL C 2.0
            {name for name in defined("CL1.2") if name.startswith("cl_")},
            extensions - {"cl_ext_float_atomics"},
        )

    def test_sub_groups_need_no_later_version_of_the_language(self):
        source = """#pragma OPENCL EXTENSION cl_intel_required_subgroup_size : enable
            kernel void k(global int *p) { *p = sub_group_shuffle(sub_group_reduce_add(*p), 1); }"""
        self.compile("--options=-Werror", "-", "-o", "k.so", stdin=source)

    def test_an_object_keeps_the_options_that_bear_on_its_code(self):
        source = "kernel void k(global float *x) { x[get_global_id(0)] = sqrt(x[1]) / x[2]; }"
        (self.folder / "k.cl").write_text(source)

        def code(target, *inputs):
            self.compile("--target", target, *inputs, "-o", "k.bin")
            self.run_tool("llvm-objcopy-19", "--dump-section=.text=text", "k.bin")
            return (self.folder / "text").read_bytes()

        for target, option in [
            ("gfx90a", "--options=-cl-fp32-correctly-rounded-divide-sqrt"),
            ("x86-64", "--options=-cl-opt-disable"),
        ]:
            self.compile(option, "-c", "k.cl", "-o", "k.o")
            self.assertEqual(code(target, "k.o"), code(target, option, "k.cl"))
            self.assertNotEqual(code(target, "k.o"), code(target, "k.cl"))

    def test_an_empty_value_does_not_take_the_next_word(self):
        (self.folder / "k.cl").write_text("kernel void k() {}")
        self.compile("--options=", "k.cl", "-o", "k.bin")
        self.assertEqual((self.folder / "k.bin").read_bytes()[:4], b"\x7fELF")
        for option in "--target", "--array", "--sub-group-size":
            errors = self.compile(f"{option}=", "k.cl", "-o", "x", status=2).stderr
            self.assertRegex(errors, f"{option}: .*empty")
        warm = BUILD / "pinion", "cache", "warm", "--options=", "k.cl"
        self.assertIn("k.cl", self.run_tool(*warm, PINION_PLUGINS="emulator").stdout)

    def test_source_as_the_only_target_makes_a_pack(self):
        (self.folder / "k.cl").write_text("kernel void store(global int *p) { *p = V; }")
        self.compile("--target", "source", "-DV=6", "k.cl", "-o", "k.pack")
        self.assertEqual(
            self.run_tool(BUILD / "test/store", "emulator", "", "k.pack").stdout, "6\n"
        )

    def test_a_pack_keeps_each_macro_whole(self):
        (self.folder / "k.cl").write_text("kernel void store(global int *p) { *p = V; }")
        self.compile("--target", "source", "-D", "V=6\r+1", "k.cl", "-o", "k.pack")
        # Clang ends a macro at its line's end.
        self.assertEqual(
            self.run_tool(BUILD / "test/store", "emulator", "", "k.pack").stdout, "6\n"
        )
