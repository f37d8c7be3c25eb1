"""Recordings of programs that are not ours, made once and then kept.

Each program is recorded with the kernel's sampler by tracelift, from its start to its end, and with
the runtime's sampler by dotnet-trace, until the trace has a set size.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from devkit import dotnet
from devkit.cache import CACHE, ROOT, cached_directory, cached_file
from harness.traces import MEGABYTE, collect

PROGRAMS = ("csharp", "fsharp", "fantomas", "service")
FANTOMAS_VERSION = "8.1.2"
# When the runtime's sampler is stopped. The names of the methods then add 4 to 15 MB. On two
# cores a megabyte takes seconds, so only one of the traces is made to pass 40 MB.
MEGABYTES_SAMPLED = {"csharp": 33, "fsharp": 6, "fantomas": 6, "service": 10}
WITH_ALLOCATIONS = ("--profile", "dotnet-common,dotnet-sampled-thread-time,gc-verbose")
SERVICE = ROOT / "tests/programs/service"
SERVICE_SECONDS = 20
SERVICE_CLIENTS = (
    "orders=8",
    "price=8",
    "shipping",
    "reserve",
    "validate=2",
    "quote=8",
    "profile=8",
)

# The input of the compilers and the formatter is copies of these, each in its own namespace.
CSHARP_SOURCES = (
    "corpus/storefront-cs/*.cs",
    "tests/programs/cpu-split/*.cs",
    "tests/programs/holders/*.cs",
)
IMPLICIT_USINGS = (
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Threading",
    "System.Threading.Tasks",
)
FSHARP_SOURCES = (
    *(f"corpus/shop-fs/{name}.fs" for name in ("Domain", "Catalogue", "Basket", "Pricing")),
    *(f"corpus/storefront-fs/{name}.fs" for name in ("Domain", "Catalog", "Pricing", "Sessions")),
    "tests/programs/shapes-fs/Domain.fs",
)
NAMESPACES = re.compile(
    r"^(namespace|module|open) (?=(Shop|Storefront|Shapes|Split|Holders)\b)", re.M
)
# For a run of some seconds. The runtime's sampler is given more than it needs to fill its trace.
COPIES = {"csharp": 100, "fsharp": 20, "fantomas": 40}
COPIES_TO_FILL_A_TRACE = {"csharp": 7000, "fsharp": 240, "fantomas": 480}


def _copy_sources(patterns: tuple[str, ...], copies: int, folder: Path) -> list[Path]:
    originals = [file for pattern in patterns for file in sorted(ROOT.glob(pattern))]
    files = []
    for copy in range(copies):
        for index, original in enumerate(originals):
            files.append(folder / f"copy{copy}_{index}{original.suffix}")
            files[-1].write_text(NAMESPACES.sub(rf"\1 Copy{copy}.", original.read_text()))
    return files


def _newest(folder: Path) -> Path:
    return max(folder.iterdir(), key=lambda path: path.name.zfill(20))


def _compile(
    sdk: dotnet.Runtime, compiler: str, options: list[str], files: list[Path]
) -> list[str]:
    framework = _newest(_newest(sdk.root / "packs/Microsoft.NETCore.App.Ref") / "ref")
    references = [f"-r:{file}" for file in sorted(framework.glob("*.dll"))]
    arguments = files[0].with_name("arguments.rsp")
    arguments.write_text("\n".join([*options, *references, *map(str, files)]))
    # `record` passes over the tools in the SDK's folder, so the compiler runs from a copy.
    original = _newest(sdk.root / "sdk") / compiler

    def copy(folder: Path) -> None:
        shutil.copytree(original.parent, folder, dirs_exist_ok=True)

    name = f"{original.stem}-{_newest(sdk.root / 'sdk').name}"
    folder = cached_directory(CACHE / "benchmarks" / name, copy)
    return [str(sdk.host), str(folder / original.name), f"@{arguments}"]


def _fantomas(sdk: dotnet.Runtime) -> Path:
    def install(folder: Path) -> None:
        words = [sdk.host, "tool", "install", "fantomas", "--version", FANTOMAS_VERSION]
        subprocess.run(
            [*map(str, words), "--tool-path", str(folder)],
            env={**os.environ, **sdk.env},
            stdout=sys.stderr,
            check=True,
        )

    return cached_directory(CACHE / f"fantomas-{FANTOMAS_VERSION}", install) / "fantomas"


def _command(sdk: dotnet.Runtime, program: str, copies: int, folder: Path) -> list[str]:
    files = _copy_sources(CSHARP_SOURCES if program == "csharp" else FSHARP_SOURCES, copies, folder)
    if program == "fantomas":
        return [str(_fantomas(sdk)), str(folder)]
    if program == "csharp":
        options = ["-target:library", f"-out:{folder}/out.dll", "-optimize", "-unsafe", "-warn:0"]
        files.append(folder / "usings.cs")
        files[-1].write_text("".join(f"global using {name};\n" for name in IMPLICIT_USINGS))
        return _compile(sdk, "Roslyn/bincore/csc.dll", [*options, "-debug:portable"], files)
    core = _newest(sdk.root / "sdk") / "FSharp/FSharp.Core.dll"
    options = ["--target:library", f"--out:{folder}/out.dll", "--optimize+", "--noframework"]
    options += ["--targetprofile:netcore", "--debug:portable", "--warn:0", f"-r:{core}"]
    return _compile(sdk, "FSharp/fsc.dll", options, files)


@contextmanager
def _loaded_service(sdk: dotnet.Runtime) -> Iterator[int]:
    """Gives the service's process id, while clients keep it busy."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    load = [sys.executable, str(SERVICE / "load.py"), str(port), "3600", *SERVICE_CLIENTS]
    with dotnet.build(sdk, SERVICE).start(port) as service, subprocess.Popen(load) as clients:
        try:
            yield service.pid
        finally:
            clients.terminate()
            service.process.terminate()


@contextmanager
def _target(sdk: dotnet.Runtime, program: str, copies: dict[str, int]) -> Iterator[list[str]]:
    """The words that tell either recorder what to record."""
    print(f"recording {program}", file=sys.stderr)
    if program == "service":
        with _loaded_service(sdk) as pid:
            yield ["-p", str(pid)]
        return
    with tempfile.TemporaryDirectory() as folder:
        yield ["--", *_command(sdk, program, copies[program], Path(folder))]


def kernel_recording(sdk: dotnet.Runtime, tracelift: Path, program: str) -> Path:
    def record(folder: Path) -> None:
        words = [str(tracelift), "record", "--sampler", "kernel", "-o", str(folder)]
        if program == "service":
            words += ["--duration", f"{SERVICE_SECONDS}s"]
        with _target(sdk, program, COPIES) as target:
            env = {**os.environ, **sdk.env}
            subprocess.run([*words, *target], env=env, stdout=sys.stderr, check=True)

    return cached_directory(CACHE / "benchmarks" / f"{program}-kernel.trace", record)


def runtime_trace(sdk: dotnet.Runtime, tool: Path, program: str) -> Path:
    def record(output: Path) -> None:
        size = MEGABYTES_SAMPLED[program] * MEGABYTE
        with _target(sdk, program, COPIES_TO_FILL_A_TRACE) as target:
            collect(sdk, tool, [*WITH_ALLOCATIONS, *target], size, output)

    return cached_file(CACHE / "benchmarks" / f"{program}-runtime.nettrace", record)
