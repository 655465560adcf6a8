"""Releasing what Python has collected, and what must happen at exit.

Python discards an exception that is raised in a finalizer, and handles signals wherever its code
runs. So these finalizers run no code of Python's, and never wait: Ctrl-C reaches the program.
"""

import _thread
import atexit
import contextlib
import ctypes
import functools
import itertools
import operator
import os
import signal
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from ._library import FOREVER, TIMED_OUT, lib
from .errors import Error


class Finalizer:
    """Makes a call when it is collected, but not after exit has begun to free objects."""

    __slots__ = ("_call",)
    __del__ = property(operator.attrgetter("_call"))

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = functools.partial(function, *arguments)


def owned(owner: object, release: Callable[[int], object], handle: int) -> int:
    """Has the handle released when its owner goes."""
    owner._finalizer = Finalizer(release, handle)  # type: ignore[attr-defined]
    return handle


class Borrower(Protocol):
    """A Session. `borrowed` holds other libraries' memory, which its kernels may be using."""

    handle: int
    borrowed: dict[object, Any]

    def wait(self) -> None: ...


class _OpenDevice(NamedTuple):
    session: weakref.ref[Borrower]
    borrowed: dict[object, Any]
    is_open: _thread.LockType  # held until the device has been closed


_open_devices: dict[object, _OpenDevice] = {}
# Python's last act is to free all objects, and a kernel may still be running then.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_open_devices))
os.register_at_fork(after_in_child=_open_devices.clear)


def _later(function: Callable[..., Any], *arguments: object) -> Iterator[Any]:
    """An iterator of one item, which calls the function when that item is taken."""
    return itertools.starmap(function, [arguments])


def _close_when_done(handle: int, close: Iterable[object]) -> None:
    lib.pinion_wait(handle, FOREVER)
    list(close)


def closer_of(session: Borrower) -> Finalizer:
    """A finalizer that closes an idle device at once, and leaves a busy one to a new thread.

    The steps are lazy iterators, so that no Python code runs. They mean: `postpone` if a wait of
    no time times out, and else `close`.
    """
    key, handle, is_open = object(), session.handle, _thread.allocate_lock()
    is_open.acquire()
    _open_devices[key] = _OpenDevice(weakref.ref(session), session.borrowed, is_open)
    close = itertools.chain(
        _later(lib.pinion_close, handle),
        _later(_open_devices.pop, key, None),
        _later(is_open.release),
    )
    postpone = _later(_thread.start_new_thread, _close_when_done, (handle, close))
    chosen = map({TIMED_OUT: postpone}.get, _later(lib.pinion_wait, handle, 0), [close])
    return Finalizer(list, itertools.chain.from_iterable(chosen))


def _end_as_interrupted() -> None:
    """Has SIGINT end the process once Python has run its other handlers and flushed its files."""
    libc = ctypes.CDLL(None)
    libc["__cxa_atexit"](libc["raise"], ctypes.c_void_p(signal.SIGINT), None)


@atexit.register
def _finish_work() -> None:
    """Waits for the devices that have been collected, and for those that use others' memory."""
    try:
        for reference, borrowed, is_open in list(_open_devices.values()):
            if (session := reference()) is None:
                is_open.acquire()
            elif borrowed:
                with contextlib.suppress(Error):
                    session.wait()
                borrowed.clear()
    except KeyboardInterrupt:
        _end_as_interrupted()
    finally:
        del Finalizer.__del__
