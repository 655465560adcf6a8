"""Arrays whose neighbouring pages fault when they are touched."""

import ctypes
import mmap

import numpy as np
from generated.writer import PERIOD, REACH


def reserve(size):
    flags = mmap.MAP_PRIVATE | 0x4000  # MAP_NORESERVE
    pages = np.frombuffer(mmap.mmap(-1, size, flags), np.uint8)
    protect(pages, 0)
    return pages


def protect(pages, access=mmap.PROT_READ | mmap.PROT_WRITE):
    start, size = ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(pages.nbytes)
    assert ctypes.CDLL(None).mprotect(start, size, access) == 0


def between_guards(count, at_end=False):
    """Of words. It touches the guard before it, or else the one after."""
    size = -(-4 * count // mmap.PAGESIZE) * mmap.PAGESIZE
    pages = reserve(size + 2 * mmap.PAGESIZE)[mmap.PAGESIZE : -mmap.PAGESIZE]
    protect(pages)
    words = pages.view(np.uint32)
    return words[-count:] if at_end else words[:count]


class FarArray:
    """Spans every int and uint index of a word, but has pages only round multiples of PERIOD."""

    def __init__(self):
        before, after, margin = 8, 16, 4 * REACH
        pages = reserve((before + after + 1) * PERIOD).reshape(-1, PERIOD)
        self.address = pages[before, margin:].ctypes.data
        self.windows = pages[:, : 2 * margin].view(np.uint32)
        for window in self.windows:
            protect(window)
