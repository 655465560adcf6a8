"""darktable: an export beside its own code for the processor, and its kernels for the GPUs."""

import re
from pathlib import Path

from application import ApplicationTest, in_parallel
from export import LEAST_DECIBELS, LEAST_MODULES, Export, decibels, modules_on_device
from mocks import require
from sample import QUICK, sample
from tools import BUILD

FOLDER = Path("/usr/share/darktable/kernels")
OPTIONS = f"-w -cl-fast-relaxed-math -I {FOLDER}"


class Darktable(ApplicationTest):
    def check_export(self, driver, width, height):
        export = Export(self.folder, width, height)
        self.execute(driver, *export.command(None))
        reference = export.take_result()
        self.assertGreater(reference.std(), 0.05)
        name = self.device_name(driver)
        # The second export loads the binaries that darktable kept from the first.
        for compilations in 36, 0:
            done = self.execute(
                driver, *export.command(name), PINION_LOG="failures,build", PINION_CACHE_SIZE=0
            )
            self.assertRegex(done.stdout, f"profiling device 0 .'{re.escape(name)}'")
            self.assertGreaterEqual(len(modules_on_device(done.stdout)), LEAST_MODULES, done.stdout)
            self.assertEqual(done.stderr.count("pinion-cc"), compilations)
            quality = decibels(export.take_result(), reference)
            self.assertGreater(quality, LEAST_DECIBELS)
        print(f"# darktable on {driver}: {quality:.0f} dB against its own code")

    def test_an_export_on_the_emulator(self):
        self.check_export("emulator", 300, 200)

    def test_an_export_on_the_cuda_mock(self):
        if QUICK:
            self.skipTest("it takes minutes")
        self.check_export("cuda", 128, 96)

    def test_checks_find_only_the_faults_of_its_demosaicing(self):
        """Its steps read the borders of arrays that the steps before have left unwritten."""
        if QUICK:
            self.skipTest("it takes minutes")
        command = Export(self.folder, 300, 200).command(self.device_name("emulator"))
        done = self.execute("emulator", *command, status=1, PINION_CHECK="all")
        faults = re.findall(r"^kernel '(\w+)': (.*)", done.stderr, re.M)
        self.assertEqual({name[:9] for name, _ in faults}, {"rcd_step_"})
        for _, summary in faults:
            self.assertIn("an uninitialised value is stored", summary)

    def test_every_file_builds_for_each_gpu(self):
        paths = sorted(FOLDER.glob("*.cl"))
        self.assertEqual(len(paths), 36)
        paths = sample("darktable's files", paths, 2)
        ptxas = require(self, "ptxas")

        def build(path):
            for target in ("gfx90a", "sm_90"):
                options = ("--target", target, f"--options={OPTIONS}")
                self.run_tool(BUILD / "pinion-cc", *options, path, "-o", f"{path.stem}.{target}")
            self.run_tool(
                ptxas, "-O0", "-arch=sm_90", f"{path.stem}.sm_90", "-o", f"{path.stem}.cubin"
            )

        in_parallel(build, paths)
