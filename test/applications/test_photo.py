"""The photo pipeline."""

import math
import random
import re

from application import ApplicationTest
from png_file import read_png, write_png

WIDTH, HEIGHT = 150, 110


class Photo(ApplicationTest):
    def setUp(self):
        super().setUp()
        write_png(
            self.folder / "in.png", WIDTH, HEIGHT, random.Random(1).randbytes(4 * WIDTH * HEIGHT)
        )

    def photo(self, *options, backend="emulator", **settings):
        command = (self.example("photo"), *options, "in.png", "out.png")
        self.done = self.run_tool(*command, **self.on(backend) | settings)
        return read_png(self.folder / "out.png")[2]

    def tiles(self):
        return int(re.search(r"in (\d+) tile", self.done.stdout)[1])

    def test_the_steps_do_what_they_say(self):
        original = read_png(self.folder / "in.png")[2]
        unchanged = self.photo("--exposure", 0, "--blur", 0, "--contrast", 0)
        visible = [i for i in range(len(original)) if original[i | 3]]
        self.assertEqual([unchanged[i] for i in visible], [original[i] for i in visible])

        black, white = b"\0\0\0\xff", b"\xff" * 4
        write_png(self.folder / "in.png", 15, 15, black * 112 + white + black * 112)
        pixels = self.photo("--exposure", 1, "--blur", 1.5, "--contrast", 1)
        for cell in range(225):
            distance = math.hypot(cell % 15 - 7, cell // 15 - 7)
            light = 2 * math.exp(-(distance**2) / 4.5) / (4.5 * math.pi)
            v = 12.92 * light if light < 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055
            self.assertAlmostEqual(pixels[4 * cell], 255 * v * v * (3 - 2 * v), delta=1)
        self.assertRegex(self.done.stdout, r"emulator:0 +blur down +1 x +[\d.]+ ms")

    def test_tiled_output_equals_untiled_output(self):
        whole = self.photo()
        self.assertEqual(self.tiles(), 1)
        for memory, least in ("400K", 2), ("40K", 30):
            self.assertEqual(self.photo(PINION_EMULATOR_MEMORY=memory), whole)
            self.assertGreaterEqual(self.tiles(), least)

    def test_all_plugins_agree(self):
        expected = self.photo()
        for backend in "opencl", "cuda", "hip6":
            with self.subTest(backend):
                pixels = self.photo(backend=backend)
                self.assertIn(f"on {backend.rstrip('6')}:0", self.done.stdout)
                self.assertLessEqual(
                    max(abs(a - b) for a, b in zip(pixels, expected, strict=True)), 1
                )

    def test_a_gpu_that_is_lost_halfway_leaves_the_rest_to_the_emulator(self):
        write_png(self.folder / "in.png", 300, 400, random.Random(2).randbytes(4 * 300 * 400))
        expected = self.photo()
        config = self.folder / "config.toml"
        for backend, prefix in ("cuda", "mock-cuda-0000"), ("hip6", "mock-hip-00000"):
            config.write_text(
                f"[device.{prefix}0]\nheadroom_mib = 8191\n[device.{prefix}1]\ndisabled = true"
            )
            with self.subTest(backend):
                pixels = self.photo(backend=backend, PINION_CONFIG=config, MOCK_LOSE_IN=14)
                self.assertEqual(pixels, expected)
                self.assertRegex(self.done.stderr, r":0 has been set aside: .*\(719\)")
                self.assertIn("emulator:0 is the fallback", self.done.stderr)
                self.assertIn("in 4 tiles, on emulator:0", self.done.stdout)

    def test_threads_share_devices_and_a_bad_file_costs_only_itself(self):
        expected = self.photo()
        (self.folder / "bad.png").write_bytes((self.folder / "in.png").read_bytes()[:900])
        jobs = [path for i in range(12) for path in ("in.png", f"{i}.png")]
        settings = self.on("emulator") | {"PINION_EMULATOR_DEVICES": 2}
        done = self.run_tool(
            self.example("photo"), "bad.png", "no.png", *jobs, status=1, **settings
        )
        self.assertIn("photo: bad.png: ", done.stderr)
        self.assertFalse((self.folder / "no.png").exists())
        self.assertEqual(len({(self.folder / f"{i}.png").read_bytes() for i in range(12)}), 1)
        self.assertEqual(read_png(self.folder / "11.png")[2], expected)
