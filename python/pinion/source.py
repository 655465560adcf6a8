"""Telling source from a binary, when it comes as bytes."""

import codecs
import re

from ._library import c_text

# The mark of little-endian UTF-32 starts with that of UTF-16.
WIDE_ENCODINGS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
# Every binary has control characters, except PTX, which has this directive.
BINARY = re.compile(rb"[\0-\x08\x0e-\x19\x7f]|^\s*\.version\s+\d", re.MULTILINE)


def source_in(code: str | bytes) -> bytes | None:
    """OpenCL C as the library takes it, or None for a binary."""
    if isinstance(code, str):
        return c_text(code, "the source")
    for marks, encoding in WIDE_ENCODINGS.items():
        if code.startswith(marks):
            return c_text(code.decode(encoding), "the source")
    text = code.removesuffix(b"\0")
    return text if text and not BINARY.search(text) else None
