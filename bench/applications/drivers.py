"""The three OpenCL drivers, and running a program that sees just one of them."""

import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

OURS, INTEL, POCL = "Pinion", "Intel", "PoCL"
PLATFORMS = {OURS: "Pinion", INTEL: "Intel(R) OpenCL", POCL: "Portable Computing Language"}
SECONDS_FOR_A_RUN = 1800


class Failure(Exception):
    """A word or two for the table, and then the details."""


class Driver:
    """The ICD loader lists this driver alone. Every cache, an application's too, is in `home`."""

    def __init__(self, name: str, library: str, home: Path, **settings: str) -> None:
        self.name, self.home = name, home
        vendors = home / "vendors"
        vendors.mkdir(parents=True, exist_ok=True)
        (vendors / "only.icd").write_text(library)
        self.environment = os.environ | settings
        for setting in "OCL_ICD_FILENAMES", "PINION_CACHE_DIR", "POCL_CACHE_DIR":
            self.environment.pop(setting, None)
        self.environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), str(home))
        self.environment |= {
            "OCL_ICD_VENDORS": str(vendors),
            "LC_ALL": "C.UTF-8",
            "OPENBLAS_NUM_THREADS": "1",  # NumPy's threads would spin during a measurement
        }

    def run(self, *command: str, until: str | None = None) -> str:
        """Returns all that the program printed. It is ended at a line that matches `until`."""
        log = ""
        with subprocess.Popen(
            ["timeout", "--foreground", "--verbose", str(SECONDS_FOR_A_RUN), *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=self.environment,
            cwd=self.home,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                log += line
                if until and re.search(until, line):
                    process.terminate()
                    # With its pipe closed, `timeout` would die before it passed the signal on.
                    process.communicate()
                    return log
        if process.returncode:
            raise Failure("fails", f"{log[-2000:]}\nexit status {process.returncode}")
        return log

    @cached_property
    def device(self) -> str:
        """The name of its one device, which each application must show that it used."""
        listing = self.run("clinfo", "--list")
        names: list[str] = re.findall(r"(?:Platform|Device) #\d+: (.*)", listing)
        if len(names) != 2 or PLATFORMS[self.name] not in names[0]:
            raise Failure("no device", listing)
        return names[1].strip()


def empty_if_stale(home: Path, build: Path) -> None:
    """hashcat and darktable keep binaries, and would go on running an earlier compiler's code."""
    compiler = Path(os.environ.get("PINION_CC", build / "pinion-cc"))
    files = compiler, build / "libpi_emulator.so"
    options = os.environ.get("PINION_COMPILE_OPTIONS", "")
    stamp = "".join(f"{path} {path.stat().st_mtime_ns}\n" for path in files) + options
    path = home / "made-by"
    if not path.exists() or path.read_text() != stamp:
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        path.write_text(stamp)


def open_driver(name: str, build: Path, tools: Path, homes: Path) -> Driver:
    home = homes / f"{name.lower()}-home"
    if name == OURS:
        empty_if_stale(home, build)
        return Driver(name, str(build / "libpi_emulator.so"), home)
    prefix = tools / ("intel26" if name == INTEL else "pocl7")
    [entry] = prefix.glob(f"etc/OpenCL/vendors/{name.lower()}*.icd")
    settings = {"LD_LIBRARY_PATH": str(prefix / "lib")} if name == INTEL else {}
    return Driver(name, entry.read_text(), home, **settings)
