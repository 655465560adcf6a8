"""chart.py PAGE SVG: draws the rows of the first table of docs/performance.md as a bar chart."""

import math
import re
import sys
from pathlib import Path

WIDTH, MARGIN = 720, 16
LEFT, RIGHT, TOP = 180, 690, 84  # of the plot
ROW, BAR = 18, 12
TICK = 0.25
INK, FAINT, GRID, BLUE, ORANGE = "#1f2328", "#59636e", "#e1e4e8", "#2f6fb3", "#c8641b"


def ratios_in(page: str) -> tuple[dict[str, float], float]:
    """Each row's ratio, and their geometric mean, which is the row that follows them."""
    rows, _, rest = page.partition("| **Geometric mean")
    ratios = re.findall(r"^\| `([\w/]+)` \|.*\| ([\d.]+) \|[a-z ]+\|$", rows, re.MULTILINE)
    mean = re.match(r".*\| \*\*([\d.]+)\*\*", rest)
    if not (ratios and mean):
        sys.exit("the page has no table of applications that ends with their geometric mean")
    return {name: float(ratio) for name, ratio in ratios}, float(mean[1])


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{words}</text>'


def chart_of(ratios: dict[str, float], mean: float) -> str:
    ticks = math.ceil(max(1, *ratios.values()) / TICK + 0.2)  # with room for the last label
    scale = (RIGHT - LEFT) / (ticks * TICK)
    bottom = TOP + ROW * len(ratios)
    faint, bold = f' fill="{FAINT}"', ' font-weight="bold"'

    def rule(ratio: float, style: str) -> str:
        return f'<path d="M{LEFT + ratio * scale:.0f} {TOP - 6}V{bottom}" {style}/>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(
            MARGIN,
            26,
            "The emulator beside PoCL and Intel's CPU driver",
            style=f'{bold} font-size="16"',
        ),
        text(
            MARGIN,
            46,
            "Our time divided by that of the faster of the two. Lower is better.",
            style=faint,
        ),
    ]
    for ratio in (tick * TICK for tick in range(ticks + 1)):
        parts.append(rule(ratio, f'stroke="{GRID}"'))
        parts.append(text(LEFT + ratio * scale, bottom + 16, f"{ratio:g}", "middle", faint))
    for ratio, label in (mean, f"geometric mean, {mean:.2f}"), (1, "equal time"):
        parts.append(rule(ratio, f'stroke="{FAINT}" stroke-dasharray="3"'))
        parts.append(text(LEFT + ratio * scale, TOP - 12, label, "middle"))
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: item[1])):
        y, length = TOP + row * ROW, ratio * scale
        parts += [
            text(LEFT - 8, y + BAR - 2, name, "end"),
            f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{BAR}" '
            f'fill="{BLUE if ratio <= 1 else ORANGE}"/>',
            text(LEFT + length + 5, y + BAR - 2, f"{ratio:.2f}"),
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_text(chart_of(*ratios_in(Path(sys.argv[1]).read_text())))
