"""licences.py FOLDER FILE...: gathers the licence notices for files that are to be passed on.

Each file must come from a Debian or a conda package. FOLDER gets a folder for each of those
packages, named with its version, which has the notices that came with the package.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path


def query_dpkg(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)


def add_debian_package(package: str, folder: Path) -> None:
    name, version = query_dpkg("--showformat=${Package} ${Version}", "--show", package).split()
    notice = Path("/usr/share/doc", name, "copyright")
    target = folder / f"{name}-{version.split(':')[-1]}"
    target.mkdir(parents=True, exist_ok=True)
    # Debian keeps the texts of the commonest licences once, and a notice only refers to them.
    texts = re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", notice.read_text())
    for path in {notice, *map(Path, texts)}:
        shutil.copy(path, target)


def add_debian_files(files: Iterable[Path], folder: Path) -> None:
    # A package may know a file in /usr/lib by its other name, in /lib.
    patterns = ["*" + str(file).removeprefix("/usr") for file in files]
    for line in query_dpkg("--search", *patterns).splitlines() if patterns else []:
        for package in line.partition(": ")[0].split(", "):
            add_debian_package(package, folder)


def conda_record_of(file: Path) -> Path | None:
    """The file in conda-meta/ that describes its package, if it is in a conda environment."""
    for prefix in file.parents:
        for record in prefix.glob("conda-meta/*.json"):
            if str(file.relative_to(prefix)) in json.loads(record.read_text())["files"]:
                return record
    return None


def add_conda_package(record: Path, folder: Path) -> None:
    """An environment has no notices. They stay where the package was unpacked."""
    package = json.loads(record.read_text())
    notices = Path(package["extracted_package_dir"], "info/licenses")
    if not notices.is_dir():
        sys.exit(f"{notices} is missing; delete {record.parents[1]}, and install it again")
    target = folder / f"{package['name']}-{package['version']}"
    shutil.copytree(notices, target, dirs_exist_ok=True)


def add_notices(files: Iterable[Path], folder: Path) -> None:
    records = {file: conda_record_of(file) for file in map(Path.resolve, files)}
    add_debian_files([file for file, record in records.items() if not record], folder)
    for record in filter(None, records.values()):
        add_conda_package(record, folder)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    add_notices(map(Path, sys.argv[2:]), Path(sys.argv[1]))
