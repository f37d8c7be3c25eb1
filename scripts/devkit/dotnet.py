"""Finds .NET, builds programs outside the source tree and runs them."""

import hashlib
import os
import re
import shutil
import subprocess
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devkit.cache import CACHE, cached_directory
from devkit.process import RunningProgram

BUILD_DEFAULTS = Path(__file__).with_name("Directory.Build.props")
BUILD_PRODUCTS = ("bin", "obj")
COMPILER_PIPE = "TRACELIFT_COMPILER_PIPE"
RUNTIME_MAJORS = (6, 8, 9, 10, 11)
# The MSBuild properties of a program that runs on all of them. Restoring reads only the plural.
FOR_EVERY_RUNTIME = {
    "TargetFramework": "net6.0",
    "TargetFrameworks": "net6.0",
    "LangVersion": "latest",
}


@dataclass(frozen=True)
class Runtime:
    """One installation of .NET."""

    root: Path

    @property
    def host(self) -> Path:
        return self.root / "dotnet"

    @property
    def major(self) -> int:
        versions = (self.root / "shared/Microsoft.NETCore.App").iterdir()
        return max(int(version.name.split(".")[0]) for version in versions)

    @property
    def env(self) -> dict[str, str]:
        """The variables that make a native launcher, such as a peer tool, use this installation."""
        return {
            "DOTNET_ROOT": str(self.root),
            "DOTNET_ROLL_FORWARD": "LatestMajor",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
        }


def find_sdk() -> Runtime | None:
    """The SDK that `scripts/install sdk` put in the cache, or else the one on PATH."""
    for host in (CACHE / "dotnet-sdk/lib/dotnet/dotnet", shutil.which("dotnet")):
        if host and (root := Path(host).resolve().parent).joinpath("sdk").is_dir():
            return Runtime(root)
    return None


def find_runtime(major: int) -> Runtime | None:
    """The one from `scripts/install runtimes`, which lacks ASP.NET Core, or else the SDK's."""
    runtime = Runtime(CACHE / f"runtimes/{major}")
    if runtime.host.exists():
        return runtime
    sdk = find_sdk()
    return sdk if sdk and sdk.major == major else None


def find_peer(name: str) -> Path | None:
    """The pinned dotnet-trace or dotnet-gcdump. Run it with the SDK's `env`."""
    tool = CACHE / "peers" / name
    return tool if tool.exists() else None


@dataclass(frozen=True)
class Program:
    """A finished build: `source` is the copy that was compiled and `output` what came of it."""

    sdk: Runtime
    source: Path
    output: Path
    name: str

    @property
    def dll(self) -> Path:
        return self.output / f"{self.name}.dll"

    @property
    def pdb(self) -> Path:
        return self.output / f"{self.name}.pdb"

    @property
    def launcher(self) -> Path:
        """The native executable. Run it with a runtime's `env`."""
        return self.output / self.name

    def command(self, *args: object, runtime: Runtime | None = None) -> list[str]:
        return [str(word) for word in ((runtime or self.sdk).host, self.dll, *args)]

    def start(
        self, *args: object, runtime: Runtime | None = None, env: Mapping[str, str] | None = None
    ) -> RunningProgram:
        """Starts the program and waits for its first line, which must be "ready"."""
        running = RunningProgram(self.command(*args, runtime=runtime), env)
        try:
            if (greeting := running.read_line()) != "ready":
                raise RuntimeError(f'{self.name} printed {greeting!r} instead of "ready"')
        except BaseException:
            running.stop(timeout=0)
            raise
        return running

    def line(self, marker: str) -> tuple[str, int]:
        return marked_line(self.source, marker)


def marked_line(source: Path, marker: str) -> tuple[str, int]:
    """The file name and number of the one line under `source` with the comment `// #marker`."""
    pattern = re.compile(rf"// #{re.escape(marker)}(?![\w-])")
    found = [
        (file.name, number)
        for file in _source_files(source)
        if file.suffix in (".cs", ".fs")
        for number, text in enumerate(file.read_text().splitlines(), 1)
        if pattern.search(text)
    ]
    if len(found) != 1:
        raise LookupError(f"{len(found)} lines under {source} are marked #{marker}")
    return found[0]


def _source_files(source: Path) -> list[Path]:
    return sorted(
        file
        for file in source.rglob("*")
        if file.is_file() and file.relative_to(source).parts[0] not in BUILD_PRODUCTS
    )


def _fingerprint(sdk: Runtime, source: Path, options: Sequence[str]) -> str:
    sdk_versions = sorted(version.name for version in (sdk.root / "sdk").iterdir())
    files = [(str(file.relative_to(source)), file.read_bytes()) for file in _source_files(source)]
    inputs = (sdk_versions, options, BUILD_DEFAULTS.read_bytes(), files)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def _ensure_project_file(source: Path) -> None:
    if any(source.glob("*.?sproj")):
        return
    # F# needs its files listed. They compile in name order here, with Program.fs last.
    fsharp = sorted(source.glob("*.fs"), key=lambda file: (file.name == "Program.fs", file.name))
    items = "".join(f'<Compile Include="{file.name}" />' for file in fsharp)
    project = source / f"{source.name}.{'fsproj' if fsharp else 'csproj'}"
    project.write_text(f'<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>{items}</ItemGroup></Project>')


@contextmanager
def compiler_server(sdk: Runtime) -> Iterator[None]:
    """Builds in this block share one C# compiler.

    Most of a small program's build goes to starting the compiler. The SDK's own server would save
    that too, but it would stay behind afterwards.
    """
    newest = max((sdk.root / "sdk").iterdir(), key=lambda path: path.name.zfill(20))
    name = f"tracelift-{uuid.uuid4().hex}"
    command = [str(sdk.host), str(newest / "Roslyn/bincore/VBCSCompiler.dll"), f"-pipename:{name}"]
    # With diagnostics off, no test finds it among the .NET processes that it could record.
    settings = {"DOTNET_EnableDiagnostics": "0", "DOTNET_TieredPGO": "0", "DOTNET_gcServer": "0"}
    env, nowhere = {**os.environ, **sdk.env, **settings}, subprocess.DEVNULL
    with subprocess.Popen(
        command, env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere
    ) as server:
        os.environ[COMPILER_PIPE] = name
        try:
            yield
        finally:
            del os.environ[COMPILER_PIPE]
            server.terminate()
    Path("/tmp", name).unlink(missing_ok=True)  # The server's socket is there, whatever TMPDIR is.


def _server_options() -> list[str]:
    pipe = os.environ.get(COMPILER_PIPE)
    if not pipe:
        return ["--disable-build-servers"]
    return ["-nodeReuse:false", "-p:UseRazorBuildServer=false", f"-p:SharedCompilationId={pipe}"]


def build(
    sdk: Runtime,
    source: Path,
    configuration: str = "Release",
    properties: Mapping[str, str] | None = None,
    into: Path | None = None,
) -> Program:
    """Builds a copy of the folder `source`, which needs no project file, with MSBuild `properties`.

    The result is cached by content and must not be changed, unless it is built `into` a folder.
    """
    options = ["-c", configuration, *(f"-p:{k}={v}" for k, v in (properties or {}).items())]

    def compile_in(folder: Path) -> None:
        copy = folder / "src" / source.name
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns(*BUILD_PRODUCTS))
        shutil.copy(BUILD_DEFAULTS, copy.parent)
        _ensure_project_file(copy)
        command = [str(sdk.host), "build", *_server_options(), "-o", str(folder / "out")]
        result = subprocess.run(
            [*command, *options],
            cwd=copy,
            env={**os.environ, **sdk.env},
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise RuntimeError(f"{source} does not build:\n{result.stdout}{result.stderr}")

    if into:
        folder = into.resolve()
        compile_in(folder)
    else:
        key = f"{source.name}-{_fingerprint(sdk, source, options)}"
        folder = cached_directory(CACHE / "programs" / key, compile_in)
    # A library that the program refers to leaves a .deps.json too.
    names = [file.name.removesuffix(".deps.json") for file in (folder / "out").glob("*.deps.json")]
    name = source.name if source.name in names else names[0]
    return Program(sdk, folder / "src" / source.name, folder / "out", name)
