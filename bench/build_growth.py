"""build_growth.py PINION_CC: how the time to build a kernel grows with ten times the code."""

import resource
import subprocess
import sys
from collections.abc import Callable

KERNEL = """kernel void grown(global float *a, global uint *u) {{
    local float shared[256];
    const int g = get_global_id(0), l = get_local_id(0);
    float x = a[g], y = a[g + 1], z = 1;
    uint p = u[g], q = 3, r = g;
    {}
    a[g] = x + y + z;
    u[g] = p + q + r;
}}"""
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def on_floats(i: int) -> str:
    return (f"x = x * {i}.5f + y;", f"y = y * z + {i}.25f;", f"z = z - x * {i}.0f;")[i % 3]


def on_integers(i: int) -> str:
    odd = 2 * i + 3
    return (f"p = p * {odd}u + q;", f"q ^= r >> 3 ^ {odd}u;", f"r += p ^ {odd}u;")[i % 3]


def on_memory(i: int) -> str:
    return f"a[g + {64 * i}] = a[g + {32 * i + 7}] * x + {i}.0f;"


def barrier(i: int) -> str:
    exchange = f"shared[l] = x; {BARRIER} x = x / 2 + shared[(l + {i + 1}) & 255];"
    return BARRIER if i % 2 else exchange


def branch(i: int) -> str:
    return f"if (x > {i}.0f) {{ a[g] = y; x = x * 0.5f + y; }}"


# What a kernel has, how many of them the smaller one has, and the code for each.
KINDS: list[tuple[str, int, Callable[[int], str]]] = [
    ("Statements on floats", 5000, on_floats),
    ("Statements on integers", 5000, on_integers),
    ("Statements that load and store", 500, on_memory),
    ("Barriers", 100, barrier),
    ("`if` statements", 400, branch),
]


def seconds_to_build(compiler: str, count: int, statement: Callable[[int], str]) -> float:
    """Of processor time, which counts every thread."""
    source = KERNEL.format("\n".join(map(statement, range(count))))
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = compiler, "--target", "host", "-", "-o", "-"
    subprocess.run(command, input=source.encode(), stdout=subprocess.DEVNULL, check=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main(compiler: str) -> None:
    print("| The kernel has | Count | Seconds | With ten times as many | Growth |")
    print("|---|---:|---:|---:|---:|")
    for title, count, statement in KINDS:
        small, large = (seconds_to_build(compiler, n, statement) for n in (count, 10 * count))
        print(f"| {title} | {count:,} | {small:.1f} | {large:.1f} | {large / small:.0f} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
