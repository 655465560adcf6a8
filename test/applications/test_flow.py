"""The lattice-Boltzmann solver."""

import array
import re

from application import ApplicationTest
from mocks import require
from png_file import read_png

SMALL = ("--width", 45, "--height", 20, "--viscosity", 0.05)


class Flow(ApplicationTest):
    def flow(self, *options, backend="emulator", launcher=(), status=0, **settings):
        command = (*launcher, self.example("flow"), "--velocities", "u.bin", *options)
        self.done = self.run_tool(*command, status=status, **self.on(backend) | settings)
        return None if status else array.array("f", (self.folder / "u.bin").read_bytes())

    def assert_agree(self, ours, theirs):
        self.assertGreater(max(theirs), 0.04)
        self.assertLess(max(abs(a - b) for a, b in zip(ours, theirs, strict=True)), 1e-6)

    def test_a_channel_reaches_poiseuille_s_profile_from_rest(self):
        channel = ("--channel", "--width", 3, "--height", 40, "--viscosity", 0.1, "--speed", 0.05)
        self.assertLess(max(self.flow(*channel, "--steps", 10)), 0.001)
        velocities = self.flow(*channel, "--steps", 16000)
        for cell, (ux, uy) in enumerate(zip(velocities[::2], velocities[1::2], strict=True)):
            y = (cell % 40 + 0.5) / 40
            self.assertAlmostEqual(ux, 0.2 * y * (1 - y), delta=0.01 * 0.2 * y * (1 - y))
            self.assertAlmostEqual(uy, 0, delta=1e-6)
        self.assertRegex(self.done.stdout, r"step 16000 of 16000: [\d.]+ MLUPS\n.*profile: 0\.")
        width, height, pixels = read_png(self.folder / "flow.png")
        self.assertEqual((width, height, pixels[9 * 20]), (3, 40, 255))
        self.assertLess(pixels[0], 64)

    def test_all_plugins_agree(self):
        expected = self.flow(*SMALL, "--steps", 100)
        for backend, rings in [
            ("opencl", "copy, since the device has no virtual memory"),
            ("cuda", "are mapped twice"),
            ("hip6", "copy, since the device's caches"),
            ("hip7", "are mapped twice"),
        ]:
            with self.subTest(backend):
                self.assert_agree(self.flow(*SMALL, "--steps", 100, backend=backend), expected)
                self.assertRegex(self.done.stdout, f"on {backend.rstrip('67')}:0.*: rings {rings}")
        self.assertEqual(self.flow(*SMALL, "--steps", 100, "--copy"), expected)

    def test_a_checkpoint_goes_on_anywhere(self):
        expected = self.flow(*SMALL, "--steps", 100)
        self.flow(*SMALL, "--steps", 60, "--save", "at 60")
        self.assertEqual(self.flow(*SMALL, "--steps", 100, "--load", "at 60"), expected)
        self.flow(*SMALL, "--steps", 80, "--load", "at 60", "--save", "at 80", backend="cuda")
        resumed = self.flow(*SMALL, "--steps", 100, "--load", "at 80", backend="opencl")
        self.assert_agree(resumed, expected)
        self.flow("--load", "at 60", status=1)
        self.assertIn("with --width 45 --height 20", self.done.stderr)

    def test_two_ranks_agree_with_one_and_each_takes_a_device(self):
        mpirun = require(self, "mpirun")
        if "libmpi" not in self.run_tool("ldd", self.example("flow")).stdout:
            self.skipTest("the example was built without MPI")
        launcher = (mpirun, "-n", 2, "--oversubscribe", "--allow-run-as-root")
        launcher += ("--mca", "btl", "self,vader", "--mca", "plm", "isolated")
        settings = {"launcher": launcher, "PINION_EMULATOR_DEVICES": 2}
        expected = self.flow(*SMALL, "--steps", 100)
        self.flow(*SMALL, "--steps", 50, "--save", "half", **settings)
        self.assert_agree(self.flow(*SMALL, "--steps", 100, "--load", "half", **settings), expected)
        self.assertCountEqual(re.findall(r"rank (\d) on emulator:\1", self.done.stdout), "01")

    def test_bad_options_and_a_flow_that_blows_up_are_named(self):
        for options, cause in [
            (("--width", "wide"), "--width is 'wide'"),
            (("--steps", 1.5), "whole number"),
            ((*SMALL, "--viscosity", 1e-4, "--speed", 0.3, "--steps", 3000), "blown up"),
            ((*SMALL, "--steps", 1, "--picture", "no/folder.png"), "No such file"),
        ]:
            self.flow(*options, status=1)
            self.assertIn(cause, self.done.stderr)
