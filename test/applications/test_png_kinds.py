"""The photo pipeline reads every kind of PNG. The pixels to expect come from the format's rules."""

import itertools
import random
import struct

from application import ApplicationTest
from png_file import CHANNELS, GREY, GREY_ALPHA, PALETTE, RGB, RGBA, encode_png, read_png

DEPTHS = {
    GREY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    PALETTE: (1, 2, 4, 8),
    GREY_ALPHA: (8, 16),
    RGBA: (8, 16),
}


def random_picture(seed, size, colour, depth, interlaced, keyed=False, gamma=None):
    """Gives a file, and its pixels as 8-bit RGBA."""
    generator, top = random.Random(seed), (1 << depth) - 1
    pixels = [
        [generator.randint(0, top) for _ in range(CHANNELS[colour])]
        for _ in range(size[0] * size[1])
    ]
    chunks = {b"gAMA": struct.pack(">I", gamma)} if gamma else {}
    if colour == PALETTE:
        table = chunks[b"PLTE"] = generator.randbytes(3 * (top + 1))
        alphas = generator.randbytes((top + 1) // 2) if keyed else b""
        chunks |= {b"tRNS": alphas} if keyed else {}
        alphas = alphas.ljust(top + 1, b"\xff")
        shares = [[v / 255 for v in (*table[3 * i : 3 * i + 3], alphas[i])] for (i,) in pixels]
    else:
        chunks |= {b"tRNS": struct.pack(f">{len(pixels[0])}H", *pixels[0])} if keyed else {}
        shares = []
        for pixel in pixels:
            opacity = 0 if keyed and pixel == pixels[0] else top
            *tones, alpha = pixel if colour in (GREY_ALPHA, RGBA) else (*pixel, opacity)
            shares.append([v / top for v in (*tones * (3 // len(tones)), alpha)])
    power = 1 if gamma in (None, 45455) else 100000 / 2.2 / gamma
    expected = [
        [round(255 * v) for v in (r**power, g**power, b**power, a)] for r, g, b, a in shares
    ]
    return encode_png(*size, pixels, colour, depth, interlaced, chunks), expected


class Kinds(ApplicationTest):
    def copy(self, files, status=0):
        """Has the pipeline change nothing, and write each file N.png to N.out."""
        paths = []
        for index, data in enumerate(files):
            (self.folder / f"{index}.png").write_bytes(data)
            paths += f"{index}.png", f"{index}.out"
        neutral = "--exposure=0", "--blur=0", "--contrast=0"
        return self.run_tool(
            self.example("photo"), *neutral, *paths, status=status, **self.on("emulator")
        )

    def test_every_depth_colour_type_transparency_gamma_and_interlace(self):
        kinds = [
            (size, colour, depth, interlaced, keyed, gamma)
            for colour, depths in DEPTHS.items()
            for depth, interlaced, keyed, (size, gamma) in itertools.product(
                depths,
                (False, True),
                (False,) if colour in (GREY_ALPHA, RGBA) else (False, True),
                [((13, 11), None), ((1, 3), None), ((9, 2), 45455), ((5, 9), 100000)],
            )
        ]
        pictures = [random_picture(seed, *kind) for seed, kind in enumerate(kinds)]
        self.copy(data for data, _ in pictures)
        for index, (_, expected) in enumerate(pictures):
            with self.subTest(kinds[index]):
                width, height, got = read_png(self.folder / f"{index}.out")
                self.assertEqual((width, height), kinds[index][0])
                # The pipeline keeps no colour where nothing shows.
                self.assertEqual(
                    [list(pixel) for pixel in struct.iter_unpack("4B", got)],
                    [pixel if pixel[3] else [0] * 4 for pixel in expected],
                )

    def test_a_file_that_is_cut_or_damaged_anywhere_is_refused(self):
        whole, _ = random_picture(0, (3, 3), RGB, 16, interlaced=True, keyed=True, gamma=100000)
        cut = [whole[:size] for size in range(len(whole))]
        damaged = [
            whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))
        ]
        errors = self.copy(cut + damaged, status=1).stderr
        self.assertEqual(list(self.folder.glob("*.out")), [])
        for index in range(len(cut)):
            self.assertIn(f"photo: {index}.png: the file is cut short\n", errors)
