"""Just enough of PNG to feed the examples and to check what they write."""

import itertools
import struct
import zlib

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
# Each pass's first column and row, and its steps across and down.
ADAM7 = (
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
)


def pack_row(samples, depth):
    if depth == 8:
        return bytes(samples)
    bits = "".join(f"{sample:0{depth}b}" for sample in samples)
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def encode_png(width, height, pixels, colour=RGBA, depth=8, interlaced=False, chunks=None):
    """Each pixel is a sequence of samples. `chunks` come between the header and the pixels."""
    rows = b"".join(
        b"\0"
        + pack_row(itertools.chain(*pixels[y * width + left : (y + 1) * width : across]), depth)
        for left, top, across, down in (ADAM7 if interlaced else [(0, 0, 1, 1)])
        if left < width
        for y in range(top, height, down)
    )
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlaced)
    chunks = {b"IHDR": header} | (chunks or {}) | {b"IDAT": zlib.compress(rows), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def write_png(path, width, height, rgba):
    path.write_bytes(encode_png(width, height, list(struct.iter_unpack("4B", rgba))))


def read_png(path):
    """Gives the width, the height and the bytes of an 8-bit RGB or RGBA file."""
    data, chunks = path.read_bytes()[8:], {}
    while data:
        size, kind = struct.unpack(">I4s", data[:8])
        chunks[kind] = chunks.get(kind, b"") + data[8 : 8 + size]
        data = data[size + 12 :]
    width, height, _, colour = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    step = 4 if colour == 6 else 3
    packed, pitch = zlib.decompress(chunks[b"IDAT"]), width * step
    above, pixels = bytes(step + pitch), b""
    for start in range(0, len(packed), pitch + 1):
        row = bytearray(step) + packed[start + 1 : start + 1 + pitch]
        for i in range(step, step + pitch):
            a, b, c = row[i - step], above[i], above[i - step]
            paeth = min((a, b, c), key=lambda v, guess=a + b - c: abs(guess - v))
            row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[packed[start]]) % 256
        above, pixels = row, pixels + row[step:]
    return width, height, pixels
