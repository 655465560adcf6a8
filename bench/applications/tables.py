"""The results as Markdown."""

import statistics
from collections.abc import Collection, Sequence

from drivers import OURS
from measuring import Result, Results
from streaming_jobs import BYTES_MOVED


def print_line(*cells: str) -> None:
    print(f"| {cells[0]:<28} |", *(f"{cell:>10} |" for cell in cells[1:]), flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_line(*titles)
    print_line("-" * 28, *["-" * 9 + ":"] * (len(titles) - 1))


def shown(result: Result | None, scale: float = 1) -> str:
    if result is None or isinstance(result, str):
        return result or ""
    return f"{result * scale:.2f}"


def ratio(sides: dict[str, Result]) -> float | None:
    """Our time over the better peer's, among those that got the right result."""
    times = {name: time for name, time in sides.items() if not isinstance(time, str)}
    ours = times.pop(OURS, None)
    return ours / min(times.values()) if ours and times else None


def print_times(results: Results, set_aside: Collection[str]) -> None:
    for row, sides in results.items():
        times = (shown(result, 1000) for result in sides.values())
        print_line(row, *times, shown(ratio(sides)), "yes" * (row in set_aside))


def print_means(results: Results, set_aside: Collection[str]) -> None:
    ratios = {row: value for row, sides in results.items() if (value := ratio(sides))}
    if not ratios:
        return
    print_heading("Ours over the better peer", "Rows", "Geom. mean", "Worst", "Worst row")
    for title, rows in (
        ("all", list(ratios)),
        ("tuned on", [row for row in ratios if row not in set_aside]),
        ("set aside", [row for row in ratios if row in set_aside]),
    ):
        if rows:
            mean = statistics.geometric_mean(ratios[row] for row in rows)
            worst = max(rows, key=ratios.__getitem__)
            print_line(title, str(len(rows)), shown(mean), shown(ratios[worst]), worst)


def print_bandwidths(results: Results, names: Sequence[str]) -> None:
    """The plain copy uses no driver, so its columns differ by noise alone, and the best counts."""
    rates: Results = {
        row: {
            name: time if isinstance(time, str) else BYTES_MOVED[row] / time / 1e9
            for name, time in sides.items()
        }
        for row, sides in results.items()
    }
    plain = [rate for rate in rates.pop("memcpy").values() if not isinstance(rate, str)]
    best = max(plain, default=None)
    print_heading("Streaming (GB/s)", *names, "memcpy", "Our share")
    for row, sides in rates.items():
        ours = sides[OURS]
        share = ours / best if best and not isinstance(ours, str) else None
        print_line(row, *map(shown, sides.values()), shown(best), shown(share))
