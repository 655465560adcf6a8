"""Just enough of PNG to feed the examples and to check what they write."""

import struct
import zlib


def write_png(path, width, height, rgba):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + rgba[4 * width * y : 4 * width * (y + 1)] for y in range(height))
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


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
