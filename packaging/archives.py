"""Writes the archives and the `dotnet tool` packages, for scripts/package.

archives.py platform VERSION FOLDER PLATFORM PROGRAM NOTICES
archives.py tool VERSION FOLDER PLATFORM...      the package that points at the platforms' own
"""

import io
import sys
import tarfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ("tracelift", "tracelift.exe")
Files = dict[str, bytes]

NUSPEC = """\
<?xml version="1.0" encoding="utf-8"?>
<package xmlns="http://schemas.microsoft.com/packaging/2012/06/nuspec.xsd">
  <metadata>
    <id>{name}</id>
    <version>{version}</version>
    <authors>The tracelift project</authors>
    <description>Profiler and leak finder for .NET programs</description>
    <packageTypes><packageType name="{kind}" /></packageTypes>
  </metadata>
</package>
"""


def mode_of(name: str) -> int:
    return 0o755 if Path(name).name in PROGRAMS else 0o644


def write_zip(file: Path, files: Files) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.external_attr = (0o100000 | mode_of(name)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def write_tarball(file: Path, files: Files) -> None:
    with tarfile.open(file, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(content), mode_of(name), int(time.time())
            archive.addfile(member, io.BytesIO(content))


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def write_package(folder: Path, name: str, version: str, kind: str, files: Files) -> None:
    nuspec = NUSPEC.format(name=name, version=version, kind=kind).encode()
    write_zip(folder / f"{name}.{version}.nupkg", {f"{name}.nuspec": nuspec, **files})


def tool_settings(command: str, rest: str = "") -> Files:
    commands = f'<Commands><Command Name="tracelift" {command}/></Commands>'
    text = f'<DotNetCliTool Version="2">{commands}{rest}</DotNetCliTool>\n'
    return {"DotnetToolSettings.xml": text.encode()}


def manual() -> Files:
    pages = [ROOT / "README.md", *sorted(filter(Path.is_file, (ROOT / "docs").rglob("*")))]
    return {str(page.relative_to(ROOT)): page.read_bytes() for page in pages}


def pack_platform(version: str, folder: Path, platform: str, program: Path, notices: Path) -> None:
    command = "tracelift" + program.suffix
    files = {command: program.read_bytes(), notices.name: notices.read_bytes()}
    name = f"tracelift-{version}-{platform}"
    if program.suffix:
        write_zip(folder / f"{name}.zip", under(name, files | manual()))
    else:
        write_tarball(folder / f"{name}.tar.gz", under(name, files | manual()))
    files |= tool_settings(f'EntryPoint="{command}" Runner="executable"')
    tool = under(f"tools/any/{platform}", files)
    write_package(folder, f"tracelift.{platform}", version, "DotnetToolRidPackage", tool)


def pack_tool(version: str, folder: Path, platforms: list[str]) -> None:
    rows = "".join(
        f'<RuntimeIdentifierPackage RuntimeIdentifier="{platform}" Id="tracelift.{platform}"/>'
        for platform in platforms
    )
    settings = tool_settings("", f"<RuntimeIdentifierPackages>{rows}</RuntimeIdentifierPackages>")
    write_package(folder, "tracelift", version, "DotnetTool", under("tools/any/any", settings))


def main(job: str, version: str, folder: str, *rest: str) -> None:
    if job == "tool":
        pack_tool(version, Path(folder), list(rest))
    else:
        pack_platform(version, Path(folder), rest[0], Path(rest[1]), Path(rest[2]))


if __name__ == "__main__":
    main(*sys.argv[1:])
