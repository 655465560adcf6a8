"""darktable's kernels: all are built for each target, and some are run beside PoCL."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from mocks import require
from sample import sample
from tools import BUILD, ToolTest

import pinion

FOLDER = Path(os.environ["PINION_DEV_TOOLS"]) / "darktable/usr/share/darktable/kernels"
OPTIONS = f"-w -cl-fast-relaxed-math -I {FOLDER}"
WIDTH, HEIGHT = 203, 61
GRID, GROUP = (208, 64), (16, 8)
BAYER = 0x94949494


def local_pixels(border):
    return pinion.Local((GROUP[0] + 2 * border, GROUP[1] + 2 * border, 4), np.float32)


# With what follows the two images and their size.
RUNS = [
    ("basic", "exposure", (0.05, 1.7)),
    ("basic", "flip", (3,)),
    ("extended", "velvia", (0.6, 0.8)),
    ("extended", "vibrance", (0.4,)),
    ("extended", "colorcontrast", ((1, 1.2, 0.8, 1), (0, 0.1, -0.1, 0), 0)),
    ("extended", "splittoning", (0.2, 0.5, 0.1, 0.5, 0.6, 0.4)),
    ("bloom", "bloom_threshold", (2.0, 0.7)),
    ("demosaic_ppg", "ppg_demosaic_green", (BAYER, local_pixels(3))),
    ("demosaic_ppg", "ppg_demosaic_redblue", (BAYER, local_pixels(1))),
]


class Darktable(ToolTest):
    def test_every_file_builds_for_each_target(self):
        paths = sorted(FOLDER.glob("*.cl"))
        self.assertEqual(len(paths), 36)
        paths = sample("darktable's files", paths, 3)
        ptxas = require(self, "ptxas")

        def build(path):
            for target in ("host", "gfx90a", "sm_90"):
                options = ("--target", target, f"--options={OPTIONS}")
                self.run_tool(BUILD / "pinion-cc", *options, path, "-o", f"{path.stem}.{target}")
            self.run_tool(
                ptxas, "-O0", "-arch=sm_90", f"{path.stem}.sm_90", "-o", f"{path.stem}.cubin"
            )

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(build, paths))

    def test_image_kernels_agree_with_pocl(self):
        pixels = np.random.default_rng(1).random((HEIGHT, WIDTH, 4), np.float32)
        devices = [pinion.open("emulator"), pinion.open("opencl")]
        for file, name, arguments in sample("darktable's kernels", RUNS, 2):
            results = []
            for device in devices:
                program = device.build((FOLDER / f"{file}.cl").read_text(), OPTIONS)
                images = device.image(pixels), device.image(np.zeros_like(pixels))
                program[name](*images, WIDTH, HEIGHT, *arguments, grid=GRID, local=GROUP)
                # That kernel leaves some of the other channels undefined.
                results.append(images[1].numpy()[:, :, 1 if name.endswith("green") else ...])
            with self.subTest(name):
                self.assertGreater(np.count_nonzero(results[0]), results[0].size / 4)
                np.testing.assert_allclose(*results, rtol=1e-4, atol=1e-5)
