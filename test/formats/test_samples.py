"""A file of each format and version, as it was first written. They are never made again."""

import json
import shutil
from pathlib import Path

from drivers import plugin_for
from mocks import ForeignTest
from tools import BUILD

HERE = Path(__file__).resolve().parent
SAMPLES = HERE / "samples"


class Samples(ForeignTest):
    def open(self, plugin, kind, sample, **settings):
        return self.run_tool(
            BUILD / "test/open_sample", kind, SAMPLES / sample, PINION_PLUGINS=plugin, **settings
        ).stdout

    def test_an_emulator_program_and_a_pack(self):
        for sample in "emulator-1.bin", "emulator-2.bin", "pack-1.bin":
            self.assertEqual(self.open("emulator", "code", sample, PINION_CC="/gone"), "42\n")

    def test_a_damaged_list_of_checks_is_refused(self):
        unsealed = (SAMPLES / "emulator-2.bin").read_bytes()[:-16]
        start = unsealed.index(b"\xa3fchecks")
        for damaged, cause in (
            (unsealed.replace(b"hlocation\x00", b"hlocation\x09"), "names location 9"),
            (
                unsealed.replace(b"fcaller\x1a\xff\xff\xff\xff", b"fcaller\x1a\0\0\0\0"),
                "location 0",
            ),
            (unsealed[:start] + b"\x81" * 40 + unsealed[start + 40 :], "nested over 32 deep"),
        ):
            (self.folder / "damaged").write_bytes(damaged)
            command = BUILD / "test/open_sample", "code", "damaged"
            done = self.run_tool(*command, status=1, PINION_PLUGINS="emulator")
            self.assertIn(cause, done.stderr)

    def test_gpu_programs(self):
        """Beside each code object lies the IR that it was made from, which the HIP mock runs."""
        for mock, sample in (
            ("cuda", "nvidia-1.ptx"),
            ("hip6", "amd-1.bin"),
            ("cuda", "nvidia-2.ptx"),
            ("hip6", "amd-2.bin"),
        ):
            settings = self.settings(mock) | {"MOCK_IR": (SAMPLES / sample).with_suffix(".ll")}
            self.assertEqual(self.open(plugin_for(mock), "code", sample, **settings), "42\n")

    def test_an_object(self):
        self.run_tool(BUILD / "pinion-cc", SAMPLES / "object-1.bin", "-o", "linked")
        self.assertEqual(self.open("emulator", "code", self.folder / "linked"), "42\n")

    def test_an_opencl_binary(self):
        done = self.run_tool(BUILD / "test/read_sample", "opencl", SAMPLES / "opencl-1.bin")
        self.assertEqual(
            done.stdout, "add: int* values, kind 1\nadd: int amount, kind 0\nthe driver's own\n"
        )

    def test_an_opencl_binary_with_resolved_types(self):
        done = self.run_tool(BUILD / "test/read_sample", "opencl", SAMPLES / "opencl-2.bin")
        self.assertEqual(
            done.stdout,
            "add: int*;aliased values, kind 1\nadd: Pair amount, kind 0\nthe driver's own\n",
        )

    def test_a_cache_entry(self):
        [entry] = SAMPLES.glob("*.pinion")
        (self.folder / "cache").mkdir()
        Path(shutil.copy(entry, self.folder / "cache")).chmod(0o600)
        done = self.run_tool(BUILD / "test/read_sample", "cache", "a key")
        self.assertEqual(done.stdout, "what was stored\n")

    def test_a_checkpoint(self):
        self.assertEqual(
            self.open("emulator", "checkpoint", "checkpoint-1.bin"), "a note: 1 2 3 4 5\n"
        )

    def test_settings(self):
        shutil.copy(SAMPLES / "settings-1.toml", self.folder)
        done = self.run_tool(
            BUILD / "pinion", "info", "emulator", "--json", PINION_CONFIG="settings-1.toml"
        )
        facts = json.loads(done.stdout)
        self.assertEqual((facts["headroom_memory"], facts["problems"]), (123 << 20, []))
