"""complete_wheel.py WHEEL TRANSLATOR FOLDER: makes a wheel that needs no package of the system.

WHEEL is what `pip wheel` made, whose compiler needs the system's LLVM. The new one, in FOLDER, has
the bundled compiler, with that SPIR-V translator, and the licence notices.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bundle_compiler import bundle_compiler

PLATFORM = "manylinux_2_35_x86_64"


def run_module(*command: str | Path) -> str:
    return subprocess.check_output([sys.executable, "-m", *command], text=True)


def complete_wheel(plain: Path, translator: Path, output: Path, scratch: Path) -> None:
    run_module("wheel", "unpack", "--dest", scratch / "unpacked", plain)
    [tree] = (scratch / "unpacked").iterdir()
    [metadata] = tree.glob("*.dist-info")
    binaries = tree / "pinion/lib"

    compiler = (binaries / "pinion-cc").rename(scratch / "pinion-cc")
    (scratch / "toolchain").mkdir()
    (scratch / "toolchain/llvm-spirv").symlink_to(translator)
    bundle_compiler(compiler, binaries)
    (binaries / "licences").rename(metadata / "licenses")

    # meson-python ties a wheel with any binary to one Python, but ctypes works with them all.
    description = metadata / "WHEEL"
    lines = [line for line in description.read_text().splitlines() if not line.startswith("Tag:")]
    description.write_text("\n".join([*filter(None, lines), f"Tag: py3-none-{PLATFORM}\n"]))
    run_module("wheel", "pack", "--dest-dir", scratch, tree)

    [packed] = scratch.glob("*.whl")
    report = run_module("auditwheel", "show", packed)
    if f'following platform tag: "{PLATFORM}"' not in " ".join(report.split()):
        sys.exit(f"the binaries do not match the tag {PLATFORM}:\n{report}")
    output.mkdir(parents=True, exist_ok=True)
    shutil.copy(packed, output)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    wheel, translator, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        complete_wheel(wheel, translator, folder, Path(scratch))
