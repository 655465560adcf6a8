"""CLBlast's routines through its C interface. As for any user, the library picks its tile sizes
by the device's vendor and type, so the drivers need not get the same ones."""

import ctypes
from collections.abc import Callable
from ctypes import c_double, c_float, c_int, c_size_t, c_void_p
from functools import partial
from typing import Any

import numpy as np
from library_jobs import DeviceArray, Job, Jobs, Queue, random_arrays, to_device
from numpy.typing import NDArray

ROW_MAJOR, PLAIN, TRANSPOSED, LOWER, NOT_UNIT, LEFT = map(c_int, (101, 111, 112, 122, 131, 141))
ONE, ZERO = c_float(1), c_float(0)
LENGTH = 1 << 23  # of a vector in level 1
SIDE = 3072  # of a matrix in level 2
TOLERANCE = 1e-4


def routine(name: str, queue: Queue, *arguments: Any) -> Callable[[], None]:
    """An int stands for a size_t, and an array for its buffer and an offset of zero."""
    function = ctypes.CDLL("libclblast.so.1")[f"CLBlast{name}"]

    def call() -> None:
        values: list[object] = []
        for one in arguments:
            if hasattr(one, "base_data"):
                values += c_void_p(one.base_data.int_ptr), c_size_t(0)
            else:
                values.append(c_size_t(one) if isinstance(one, int) else one)
        if status := function(*values, ctypes.byref(c_void_p(queue.int_ptr)), None):
            raise RuntimeError(f"CLBlast{name} returned {status}")

    return call


def upload(queue: Queue, *arrays: NDArray[Any]) -> list[DeviceArray]:
    return [to_device(queue, array) for array in arrays]


def axpy(queue: Queue) -> Job:
    x, y = random_arrays(np.float32, LENGTH, LENGTH)
    dx, dy = upload(queue, x, y)
    run = routine("Saxpy", queue, LENGTH, c_float(2), dx, 1, dy, 1)
    return Job(run, dy.get, 2 * x + y, TOLERANCE, lambda: dy.set(y))


def dot(queue: Queue) -> Job:
    x, y = map(np.abs, random_arrays(np.float32, LENGTH, LENGTH))
    dx, dy, total = upload(queue, x, y, np.zeros(1, np.float32))
    run = routine("Sdot", queue, LENGTH, total, dx, 1, dy, 1)
    return Job(run, total.get, np.array([np.sum(x * y, dtype=np.float64)]), TOLERANCE)


def amax(queue: Queue) -> Job:
    [x] = random_arrays(np.float32, LENGTH)
    x[LENGTH // 3] = 2
    dx, index = upload(queue, x, np.zeros(1, np.uint32))
    return Job(routine("iSamax", queue, LENGTH, index, dx, 1), index.get, np.array([LENGTH // 3]))


def gemv(transposed: bool, queue: Queue) -> Job:
    a, x = random_arrays(np.float32, (SIDE, SIDE), SIDE)
    da, dx, dy = upload(queue, a, x, np.zeros_like(x))
    form = ROW_MAJOR, TRANSPOSED if transposed else PLAIN, SIDE, SIDE
    run = routine("Sgemv", queue, *form, ONE, da, SIDE, dx, 1, ZERO, dy, 1)
    return Job(run, dy.get, x @ a if transposed else a @ x, TOLERANCE)


def ger(queue: Queue) -> Job:
    a, x, y = random_arrays(np.float32, (SIDE, SIDE), SIDE, SIDE)
    da, dx, dy = upload(queue, a, x, y)
    run = routine("Sger", queue, ROW_MAJOR, SIDE, SIDE, ONE, dx, 1, dy, 1, da, SIDE)
    return Job(run, da.get, a + np.outer(x, y), TOLERANCE, lambda: da.set(a))


def gemm(name: str, n: int, queue: Queue) -> Job:
    real, tolerance = (c_double, 1e-12) if name == "Dgemm" else (c_float, TOLERANCE)
    a, b = random_arrays(real, (n, n), (n, n))
    da, db, dc = upload(queue, a, b, np.zeros_like(a))
    form = ROW_MAJOR, PLAIN, PLAIN, n, n, n
    run = routine(name, queue, *form, real(1), da, n, db, n, real(0), dc, n)
    return Job(run, dc.get, a @ b, tolerance)


def trsm(queue: Queue, n: int = 384) -> Job:
    a, b = random_arrays(np.float32, (n, n), (n, n))
    a = np.tril(a) / n + np.eye(n, dtype=np.float32)  # well conditioned
    da, db = upload(queue, a, b)
    run = routine("Strsm", queue, ROW_MAJOR, LEFT, LOWER, PLAIN, NOT_UNIT, n, n, ONE, da, n, db, n)
    return Job(run, db.get, np.linalg.solve(a, b), TOLERANCE, lambda: db.set(b))


def omatcopy(queue: Queue) -> Job:
    [a] = random_arrays(np.float32, (SIDE, SIDE))
    da, db = upload(queue, a, np.zeros_like(a))
    run = routine("Somatcopy", queue, ROW_MAJOR, TRANSPOSED, SIDE, SIDE, ONE, da, SIDE, db, SIDE)
    return Job(run, db.get, a.T)


JOBS: Jobs = {
    "saxpy": axpy,
    "sdot": dot,
    "isamax": amax,
    "sgemv": partial(gemv, False),
    "sgemv_transposed": partial(gemv, True),
    "sger": ger,
    "sgemm_large": partial(gemm, "Sgemm", 1024),
    "sgemm_direct": partial(gemm, "Sgemm", 320),  # small enough for one kernel to do it all
    "dgemm": partial(gemm, "Dgemm", 1152),  # the least that takes the main kernel on every driver
    "strsm": trsm,
    "somatcopy": omatcopy,
}
