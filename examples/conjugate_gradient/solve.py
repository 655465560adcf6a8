"""Solves Poisson's equation on a square grid by conjugate gradients, for several right-hand sides.

Ten iterations are recorded once, as a graph, and replayed until the residual is small. Meanwhile
one queue uploads the next right-hand side, and another downloads the previous solution.
solve.cpp does the same job in C++.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import pinion

GROUP = 64
ITERATIONS_PER_REPLAY = 10
TOLERANCE = 1e-10  # of the residual's norm, as a share of the right-hand side's


class Matrix(NamedTuple):
    """Compressed sparse rows, as in SciPy's indptr, indices and data."""

    row_starts: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[Any]


def poisson_matrix(side: int) -> Matrix:
    """The five-point stencil on side x side points, with zeros beyond the edges."""
    points = np.pad(np.arange(side * side).reshape(side, side), 1, constant_values=-1)
    places = (0, 1), (1, 0), (1, 1), (1, 2), (2, 1)
    columns = np.stack([points[y : y + side, x : x + side].ravel() for y, x in places], axis=1)
    values = np.broadcast_to([-1.0, -1.0, 4.0, -1.0, -1.0], columns.shape)
    inside = columns >= 0
    return Matrix(np.append(0, inside.sum(axis=1).cumsum()), columns[inside], values[inside])


class Solver:
    """Solves A x = b for one matrix, on the device's main queue."""

    def __init__(self, device: pinion.Device, matrix: Matrix) -> None:
        source = Path(__file__).with_name("solver.cl").read_text()
        self.program = program = device.build(source, f"-DGROUP={GROUP}")
        self.queue = device.main_queue
        self.n = n = len(matrix.row_starts) - 1
        self.groups = groups = -(-n // GROUP)
        row_starts = device.array(matrix.row_starts, np.int32)
        columns = device.array(matrix.columns, np.int32)
        values = device.array(matrix.values, np.float64)
        self.x, self.r, self.p, q = (device.empty(n, np.float64) for _ in range(4))
        self.partials = partials = device.empty(groups, np.float64)
        self.state = state = device.empty((), program.dtype("State"))
        self.state_on_host = device.pinned((), state.dtype)

        x, r, p, grid = self.x, self.r, self.p, groups * GROUP
        with device.record() as self.iterations:
            for _ in range(ITERATIONS_PER_REPLAY):
                program.turn(n, state, r, p, grid=grid, local=GROUP)
                program.multiply(
                    n, row_starts, columns, values, p, q, partials, grid=grid, local=GROUP
                )
                program.find_alpha(groups, partials, state, grid=GROUP, local=GROUP)
                program.advance(n, state, p, q, x, r, partials, grid=grid, local=GROUP)
                program.find_beta(groups, partials, state, grid=GROUP, local=GROUP)

    def residual(self) -> float:
        """Waits for the main queue alone, so that the other queues' transfers go on."""
        self.queue.read(self.state, self.state_on_host).wait()
        return float(self.state_on_host["residual"] ** 0.5)

    def solve(self, b: pinion.Array, uploaded: pinion.Event) -> int:
        """Leaves the solution in `x`, and gives the number of iterations."""
        for array in self.x, self.p, self.state:
            array.fill(0)
        self.queue.marker(after=uploaded)
        self.program.start(self.n, b, self.r, self.partials, grid=self.groups * GROUP, local=GROUP)
        self.program.find_beta(self.groups, self.partials, self.state, grid=GROUP, local=GROUP)
        goal, count = TOLERANCE * self.residual(), 0
        while not self.residual() <= goal:
            if count > 10 * self.n:
                raise ArithmeticError(f"no convergence after {count} iterations")
            self.iterations.replay()
            count += ITERATIONS_PER_REPLAY
        return count


def solve_all(device: pinion.Device, matrix: Matrix, sides: NDArray[Any]) -> NDArray[Any]:
    """Gives a solution for each row of `sides`."""
    solver, uploads, downloads = Solver(device, matrix), device.queue(), device.queue()
    given, solutions = (device.pinned(sides.shape, np.float64) for _ in range(2))
    given[...] = sides
    # While the solver reads one of these two buffers, the other is being filled.
    incoming = [device.empty(solver.n, np.float64) for _ in range(2)]
    outgoing = device.empty(solver.n, np.float64)

    uploaded, downloaded = uploads.write(incoming[0], given[0]), None
    for k in range(len(sides)):
        current = uploaded
        if k + 1 < len(sides):
            uploaded = uploads.write(incoming[(k + 1) % 2], given[k + 1])
        count = solver.solve(incoming[k % 2], current)
        copied = device.main_queue.copy(outgoing, solver.x, after=downloaded)
        downloaded = downloads.read(outgoing, solutions[k], after=copied)
        print(f"right-hand side {k}: {count} iterations on {device.info.id}")
    downloads.wait()
    return solutions.copy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "side", nargs="?", type=int, default=256, help="points along the grid's side"
    )
    parser.add_argument("count", nargs="?", type=int, default=4, help="right-hand sides")
    parser.add_argument("output", nargs="?", help="a file for the solutions, as raw doubles")
    given = parser.parse_args()
    if not (1 <= given.side <= 20000 and 1 <= given.count <= 20000):
        parser.error("side and count must be from 1 to 20000")
    sides = np.cos(np.outer(np.arange(given.count), np.arange(given.side**2)))
    with pinion.open(doubles=True) as device:
        solutions = solve_all(device, poisson_matrix(given.side), sides)
    if given.output:
        solutions.tofile(given.output)


if __name__ == "__main__":
    main()
