"""Compiling each game's kernel with the engine, by the compiler of the `ziglang` package.

`setup.py` runs this file by itself, so it imports nothing of tictac's. To try another target:

    python tictac/engine/build.py aarch64-macos FOLDER
"""

import hashlib
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]
BUILT = PACKAGE / "engine" / "built"
DIGEST = "digest.txt"
ANY_GAME = "any_game"
"""The library that has only the best-first search."""

VARIANTS = {
    "x86_64": {
        "plain": "baseline",
        "avx2": "baseline+avx2+fma+bmi+bmi2+popcnt",
        "avx512": "x86_64_v4",
    },
    "aarch64": {"plain": "baseline", "neon": "baseline"},
}
"""The builds for each kind of processor, in the order of `tt_vector_level`, with zig's `-mcpu`."""

# Without contraction, every build rounds its floats alike.
FLAGS = ["-std=gnu11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-unused-parameter", "-Werror"]
_WASM = [
    "-target",
    "wasm32-freestanding",
    "-msimd128",
    "-mbulk-memory",
    "-s",
    "-Wl,--no-entry",
    "-Wl,--export-dynamic",
]
_FOR_PYODIDE = ["-shared", "-fPIC", "-nostdlib"]
"""These make a side module, which ctypes loads there as it does a shared library here."""


class Target(NamedTuple):
    """A kind of processor and an operating system, in zig's words."""

    processor: str
    system: str

    @classmethod
    def here(cls) -> "Target":
        """This machine, or the one that `TICTAC_TARGET` names, such as `aarch64-macos`."""
        if named := os.environ.get("TICTAC_TARGET"):
            return cls(*named.split("-", 1))
        machine = platform.machine().lower()
        processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
        linux = "linux" if platform.libc_ver()[0] == "glibc" else "musl"
        return cls(processor, {"darwin": "macos", "win32": "windows"}.get(sys.platform, linux))

    @property
    def variants(self) -> dict[str, str]:
        """Its builds."""
        return VARIANTS.get(self.processor, {"plain": "baseline"})

    @property
    def triple(self) -> str:
        """For zig's `-target`. The versions are the oldest that `wheel_tag` promises."""
        systems = {"linux": "linux-gnu.2.17", "musl": "linux-musl", "macos": "macos.11.0"}
        return f"{self.processor}-{systems.get(self.system, 'windows-gnu')}"

    @property
    def wheel_tag(self) -> str:
        """The platform of a wheel that holds these builds."""
        is_arm = self.processor == "aarch64"
        return {
            "linux": f"manylinux_2_17_{self.processor}",
            "musl": f"musllinux_1_2_{self.processor}",
            "macos": f"macosx_11_0_{'arm64' if is_arm else self.processor}",
            "windows": "win_arm64" if is_arm else "win_amd64",
        }[self.system]

    def library(self, kernel: str, variant: str) -> str:
        """The name of one build's file."""
        suffix = {"macos": "dylib", "windows": "dll"}.get(self.system, "so")
        return f"{kernel}-{variant}.{suffix}"


def kernels() -> dict[str, Path]:
    """The source of each library. A kernel's has the name of its game's folder."""
    sources = {path.parent.name: path for path in sorted(PACKAGE.glob("games/*/kernel.c"))}
    return sources | {ANY_GAME: PACKAGE / "engine" / "c" / f"{ANY_GAME}.c"}


def digest() -> str:
    """A hash of all that a build depends on."""
    sources = [Path(__file__), *sorted(PACKAGE.glob("*/*/*.[ch]"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def is_current(folder: Path = BUILT) -> bool:
    """Whether a folder holds the builds of today's source."""
    return (folder / DIGEST).exists() and (folder / DIGEST).read_text() == digest()


def compile_c(source: Path, out: Path, flags: Sequence[str]) -> None:
    """Compiles one file. The result takes the place of `out` whole, since a process may have it."""
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
        command = [sys.executable, "-m", "ziglang", "cc", *FLAGS, *flags, str(source)]
        subprocess.run([*command, "-o", str(Path(scratch, out.name))], check=True)
        Path(scratch, out.name).replace(out)


def build(target: Target, folder: Path = BUILT, flags: Sequence[str] = ()) -> None:
    """Fills a folder with a shared library for each kernel and variant, and a `.wasm` for each."""
    folder.mkdir(parents=True, exist_ok=True)
    jobs = []
    for kernel, source in kernels().items():
        linking = _FOR_PYODIDE * (kernel == ANY_GAME)
        jobs.append((source, folder / f"{kernel}.wasm", [*_WASM, *linking, *flags]))
        for variant, cpu in target.variants.items():
            own = ["-target", target.triple, f"-mcpu={cpu}", f"-DTICTAC_{variant.upper()}"]
            library = folder / target.library(kernel, variant)
            jobs.append((source, library, ["-shared", "-fPIC", "-s", *own, *flags]))
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(lambda job: compile_c(*job), jobs))
    (folder / DIGEST).write_text(digest())


if __name__ == "__main__":
    if len(sys.argv) > 1:
        build(Target(*sys.argv[1].split("-", 1)), Path(sys.argv[2]), WARNINGS)
    else:
        build(Target.here(), flags=WARNINGS)
