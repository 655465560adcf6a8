"""pinion icd, on vendors folders of the tests' own, and the drivers that it registers."""

import json
import os

from mocks import require
from opencl_program import POCL, OpenClProgramTest
from tools import BUILD

DRIVERS = sorted(
    path.resolve() for path in BUILD.glob("libpi_*.so") if path.name != "libpi_opencl.so"
)
NO_GPU = {"PINION_CUDA_DRIVER": "libnone.so", "PINION_HIP_DRIVER": "libnone.so"}


class Icd(OpenClProgramTest):
    def setUp(self):
        super().setUp()
        self.vendors = self.folder / "OpenCL/vendors"
        self.own_file = self.vendors / "pinion-emulator.icd"

    def icd(self, *words, status=0, prefix=()):
        command = *prefix, BUILD / "pinion", "icd", *words, "--folder", self.vendors
        done = self.run_tool(*command, status=status)
        return done.stdout + done.stderr

    def doctor(self, status):
        settings = {"PINION_PLUGINS": "emulator", "OCL_ICD_VENDORS": self.vendors}
        return self.run_tool(BUILD / "pinion", "doctor", status=status, **settings).stdout

    def write(self, name, text):
        self.vendors.mkdir(parents=True, exist_ok=True)
        (self.vendors / name).write_text(text)

    def files(self):
        return {path.name: path.read_text() for path in self.vendors.iterdir()}

    def test_it_touches_only_its_own_files(self):
        others = {"pocl.icd": POCL, "pinion-mine.icd": "libmine.so\n", "pinion.txt": ""}
        for name, text in others.items():
            self.write(name, text)
        own = {f"pinion-{path.stem.removeprefix('libpi_')}.icd": f"{path}\n" for path in DRIVERS}
        for _ in range(2):
            self.icd("install")
            self.assertEqual(self.files(), others | own)
        self.assertIn(f"{self.own_file} registers {BUILD.resolve()}/", self.icd("status"))
        self.assertRegex(self.doctor(0), "icd +.*pinion-emulator.icd registers")
        self.assertIn(f"removed {self.own_file}", self.icd("uninstall"))
        self.assertIn("not registered", self.icd("uninstall"))
        self.assertEqual(self.files(), others)

    def test_a_new_folder_is_for_all_users_whatever_the_umask(self):
        self.assertIn("not registered", self.icd("status") + self.icd("uninstall"))
        self.assertFalse(self.vendors.parent.exists())
        self.addCleanup(os.umask, os.umask(0o077))
        self.icd("install")
        modes = [
            path.stat().st_mode & 0o777 for path in (*self.own_file.parents[:2], self.own_file)
        ]
        self.assertEqual(modes, [0o755, 0o755, 0o644])

    def test_a_stale_registration_is_reported_and_mended(self):
        for action in "install", "uninstall":
            self.write("pinion-emulator.icd", "/gone/libpi_emulator.so\n")
            self.write("pinion-older.icd", "/gone/libpi_older.so\n")
            self.assertRegex(self.icd("status", status=1), "is stale.*/gone/libpi_emulator.so")
            self.assertRegex(self.doctor(1), "icd +.*is stale.*pinion icd install")
            self.icd(action)
            self.assertNotIn("/gone", str(self.files()))

    def test_another_installation_stays_unless_forced(self):
        other = self.folder / "libpi_emulator.so"
        other.touch()
        for action in "install", "uninstall":
            self.write("pinion-emulator.icd", f"{other}\n")
            before = self.files()
            self.assertIn(f"another installation's {other}", self.icd("status"))
            self.assertIn(f"{other}; add --force", self.icd(action, status=1))
            self.assertEqual(self.files(), before)
            self.icd(action, "--force")
            self.assertNotIn(str(other), str(self.files()))

    def test_another_s_file_under_our_name_stays_even_if_forced(self):
        self.write("pocl.icd", POCL)
        self.own_file.symlink_to("pocl.icd")
        self.assertIn("not written by Pinion", self.icd("install", "--force", status=1))
        self.icd("uninstall", "--force")
        self.assertEqual(self.files(), {"pocl.icd": POCL, self.own_file.name: POCL})

    def test_a_folder_that_cannot_be_written_is_explained(self):
        self.icd("install")
        self.vendors.chmod(0o555)
        self.addCleanup(self.vendors.chmod, 0o755)
        as_user = (require(self, "setpriv"), "--bounding-set=-dac_override") * (os.geteuid() == 0)
        for action in "install", "uninstall":
            self.assertIn(
                f"cannot write to {self.vendors}: Permission denied. Run this as root",
                self.icd(action, status=1, prefix=as_user),
            )
        self.vendors = self.own_file
        self.assertIn("Not a directory", self.icd("install", status=1))

    def test_with_no_gpu_only_the_emulator_joins_pocl_and_nothing_is_printed(self):
        self.write("pocl.icd", POCL)
        self.icd("install")
        done = self.run_tool(
            "./platforms", OCL_ICD_VENDORS=self.vendors, PINION_LOG="failures", **NO_GPU
        )
        self.assertCountEqual(
            done.stdout.splitlines(), ["Pinion emulator: 1", "Portable Computing Language: 1"]
        )
        self.assertEqual(done.stderr, "")

    def test_the_opencl_plugin_passes_over_our_platforms(self):
        settings = self.settings("opencl") | self.settings("cuda")
        settings |= {"OCL_ICD_VENDORS": self.vendors, "PINION_PLUGINS": "emulator:opencl"}

        def listed():
            listing = self.run_tool(BUILD / "pinion", "ls", "--json", **settings).stdout
            return json.loads(listing)["plugins"][1]

        self.icd("install")
        self.assertIn("Pinion CUDA: 2", self.run_tool("./platforms", **settings).stdout)
        self.assertIn("no platform of another vendor", listed()["reason"])
        self.write("pocl.icd", POCL)
        platforms = [device["platform"] for device in listed()["devices"]]
        self.assertEqual(platforms, ["Portable Computing Language"])
