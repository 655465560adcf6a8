"""bundle_compiler.py PINION_CC FOLDER: makes a compiler that needs only the C and C++ runtimes.

FOLDER gets pinion-cc, and toolchain/ with all that it reads, loads and runs. The two can be moved
together. licences/ gets the notices for those, and for the libraries that are compiled into Pinion.

Each LLVM library is linked anew from its archives, with only what its clients use: whole, they are
three times the size, with the solver and the Unicode tables that they need.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import ChainMap
from pathlib import Path

from licences import add_debian_package, add_notices

SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
# The libraries to trim, each before those that it uses. The number is LLVM's major version.
TRIMMED = {
    re.compile(r"libclang-cpp\.so\.(\d+)"): ["libclang*.a"],
    re.compile(r"libLLVM(?:\.so\.|-)(\d+)"): ["libLLVM*.a", "libPolly*.a"],
}
# Debian's packages of the static and header-only libraries in Pinion's binaries.
COMPILED_IN = [
    "libcli11-dev",
    "libfmt-dev",
    "liblld-19-dev",
    "libtomlplusplus-dev",
    "libxxhash-dev",
    "nlohmann-json3-dev",
]


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def libraries_of(binary: Path) -> dict[str, Path]:
    """What it loads, directly or not, by the names that it asks for."""
    found = re.findall(r"^\t(\S+) => (/.*) \(0x", run("ldd", binary), re.MULTILINE)
    return {name: Path(path) for name, path in found}


def needs_of(binary: Path) -> list[str]:
    """The names of what it loads directly."""
    return run("patchelf", "--print-needed", binary).split()


def symbols_of(binary: Path, *options: str) -> dict[str, str]:
    """Its dynamic symbols, each with its version or an empty string."""
    lines = run("nm", "--dynamic", "--just-symbols", *options, binary).split()
    return {name: version.lstrip("@") for name, _, version in (s.partition("@") for s in lines)}


def link_trimmed(whole: Path, archives: list[Path], clients: list[Path], output: Path) -> None:
    """A weak symbol brings in no code, but stays visible, so that all share one copy of it."""

    def symbols_of_clients(*options: str) -> set[str]:
        return {name for client in clients for name in symbols_of(client, *options)}

    offered = symbols_of(whole, "--defined-only")
    visible = symbols_of_clients() & offered.keys() - set(offered.values())
    needed = visible & (symbols_of_clients("--undefined-only") | symbols_of_clients("--no-weak"))
    [version] = {offered[name] for name in visible}
    with tempfile.TemporaryDirectory() as folder:
        exports, roots = Path(folder, "exports"), Path(folder, "roots")
        exports.write_text(f"{version} {{ global: {'; '.join(sorted(visible))}; local: *; }};")
        roots.write_text(f"EXTERN({' '.join(sorted(needed))})")
        link = ["clang++-19", "-fuse-ld=lld", "-shared", "-s", f"-Wl,-soname,{output.name}"]
        link += ["-Wl,--gc-sections,-Bsymbolic-functions,-z,defs,--as-needed,--undefined-version"]
        link += ["-Xlinker", f"--version-script={exports}"]
        link += ["-Wl,--disable-new-dtags,-rpath,$ORIGIN"]
        link += ["-fPIC", "-xc", str(Path(__file__).with_name("arc4random.c")), "-xnone"]
        run(*link, "-o", output, roots, *archives, *libraries_of(whole).values())


def add_libraries(programs: list[Path], folder: Path) -> list[Path]:
    """Puts those that the programs need in `folder`, and returns where they came from.

    Of two with one name, the first is taken.
    """
    libraries = dict(ChainMap(*map(libraries_of, programs)))
    clients = programs + [libraries[name] for name in libraries if name.startswith("libLLVMSPIRV")]
    for pattern, globs in TRIMMED.items():
        for name, whole in libraries.items():
            if match := pattern.match(name):
                archive_folder = Path(run(f"llvm-config-{match[1]}", "--libdir").strip())
                archives = sorted(path for glob in globs for path in archive_folder.glob(glob))
                users = [client for client in clients if name in needs_of(client)]
                link_trimmed(whole, archives, users, folder / name)
                clients.append(folder / name)
    for client in clients:  # which grows
        for name in needs_of(client):
            if (
                name in libraries
                and not SYSTEM_LIBRARIES.match(name)
                and folder / name not in clients
            ):
                clients.append(Path(shutil.copy(libraries[name], folder / name)))
    return [libraries[client.name] for client in clients if client.parent == folder]


def search_in(binary: Path, folder: str) -> None:
    """Such a path serves its libraries' own needs too, and LD_LIBRARY_PATH does not override it."""
    run("patchelf", "--force-rpath", "--set-rpath", folder, binary)


def bundle_compiler(compiler: Path, folder: Path) -> None:
    toolchain = folder / "toolchain"
    toolchain.mkdir(parents=True, exist_ok=True)
    resources = dict(line.split(" ", 1) for line in run(compiler, "--resources").splitlines())
    for name, path in resources.items():
        if not (path and Path(path).exists()):
            sys.exit(f"{compiler} finds no {name} to bundle")
        if Path(path).is_dir():
            shutil.copytree(path, toolchain / name, dirs_exist_ok=True)
        else:
            shutil.copy(path, toolchain / name)
    shutil.copy(compiler, folder / "pinion-cc")
    # A translator for LLVM 19 brings its own libLLVM, but then shares the compiler's.
    libraries = add_libraries([compiler, Path(resources["llvm-spirv"]).resolve()], toolchain)
    search_in(folder / "pinion-cc", "$ORIGIN/toolchain")
    search_in(toolchain / "llvm-spirv", "$ORIGIN")
    add_notices([*libraries, *map(Path, resources.values())], folder / "licences")
    for package in COMPILED_IN:
        add_debian_package(package, folder / "licences")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    bundle_compiler(Path(sys.argv[1]).absolute(), Path(sys.argv[2]))
