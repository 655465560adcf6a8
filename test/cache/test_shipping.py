"""Packs, which spare an application's users the compiler."""

from builds import BuildTest
from drivers import CODE_FOR_MOCKS
from tools import BUILD, ROOT

TARGETS = "x86-64,x86-64-v3,sm_75,gfx906,gfx1100,source"
OPTIONS = ("-D", "V=20 + 1")


class Shipping(BuildTest):
    def pack(self, *arguments, status=0):
        return self.run_tool(
            BUILD / "pinion-cc", *OPTIONS, *arguments, status=status, **CODE_FOR_MOCKS
        )

    def test_a_pack_runs_everywhere_with_no_compiler(self):
        self.pack("--target", TARGETS, self.source("V"), "-o", "k.pack")
        for plugin in ("emulator", "cuda", "hip", "opencl"):
            with self.subTest(plugin):
                self.check(self.store("k.pack", plugin=plugin, PINION_CC="removed"), 21, 0)

        hip_5 = self.settings("hip5")
        refusal = self.store("k.pack", plugin="hip", status=1, PINION_CC="removed", **hip_5)
        self.assertIn(f"images for {TARGETS.replace(',', ', ')}, and none runs", refusal.messages)
        self.check(self.store("k.pack", plugin="hip", **hip_5), 21, 0)

    def test_a_c_array_compiles_as_c_and_as_cpp(self):
        self.pack("--target", "x86-64", "--array", "kernels", self.source("V"), "-o", "kernels.c")
        self.run_tool("c++", "-xc++", "-Wall", "-Werror", "-c", "kernels.c")
        embedded = ("-include", "kernels.c", "-DEMBEDDED=kernels", "-DEMBEDDED_SIZE=kernels_size")
        libraries = (f"-I{ROOT}/include", f"-L{BUILD}", "-lpinion", f"-Wl,-rpath,{BUILD}")
        self.run_tool("cc", *embedded, ROOT / "test/cache/store.c", *libraries)
        self.assertEqual(
            self.run_tool("./a.out", "emulator", "", "any", PINION_CC="removed").stdout, "21\n"
        )

    def test_objects_and_spirv_link_into_a_pack(self):
        spirv = [BUILD / f"test/{name}.spv" for name in ("needs_helpers", "helper_two")]
        self.pack("-c", ROOT / "test/conformance/spirv/helper_one.cl", "-o", "one.o")
        self.pack("--pack", "one.o", *spirv, "-o", "k.pack")
        self.check(self.store("k.pack", PINION_CC="removed"), 12, 0)
        self.assertIn("'one' is not defined", self.pack(*spirv, "-o", "x", status=1).stderr)
        self.assertIn("multiply defined", self.pack("one.o", "one.o", "-o", "x", status=1).stderr)

    def test_what_cannot_be_packed_or_read_is_named(self):
        (self.folder / "v.h").touch()
        name = self.source(1, prefix='#include "v.h"\n')
        self.assertIn(
            "includes v.h", self.pack("--target", TARGETS, name, "-o", "x", status=2).stderr
        )
        self.assertIn(
            "not a name in C", self.pack("--array", "a;b", name, "-o", "x", status=2).stderr
        )
        self.pack("--pack", name, "-o", "k.pack")
        whole = (self.folder / "k.pack").read_bytes()
        for damaged, cause in (
            (whole[:-1], "cut short"),
            (whole.replace(b"ELF", b"elf"), "checksum"),
        ):
            (self.folder / "k.pack").write_bytes(damaged)
            self.assertIn(cause, self.store("k.pack", status=1).messages)

    def test_a_translator_that_crashes_or_hangs_gives_a_build_error(self):
        translator = self.folder / "translator"
        for command, cause in ("echo oh >&2; kill -SEGV $$", "oh\n"), ("exec sleep 99", "too long"):
            translator.write_text(f"#!/bin/sh\n{command}\n")
            translator.chmod(0o700)
            settings = {"PINION_SPIRV_TRANSLATOR": translator, "PINION_CC_TIMEOUT": 4}
            self.assertIn(
                cause, self.store(BUILD / "test/needs_helpers.spv", status=1, **settings).messages
            )
