"""Each platform's packages hold that platform's program, and the notices."""

import zipfile

import pytest

from support.tools import run_tool


@pytest.mark.parametrize(
    ("platform", "editor_platform", "description"),
    [
        ("linux-x64", "linux-x64", ("x86-64", "statically linked")),
        ("linux-arm64", "linux-arm64", ("aarch64", "statically linked")),
        ("win-x64", "win32-x64", ("PE32+", "console", "x86-64")),
        ("osx-arm64", "darwin-arm64", ("Mach-O", "arm64", "NOUNDEFS")),
    ],
)
def test_a_platform(packages, unpacked, platform, editor_platform, description):
    program = unpacked(platform)
    kind = run_tool(["file", "--brief", program])
    assert [word for word in description if word not in kind] == []
    notices = program.with_name("THIRD-PARTY-NOTICES.txt")
    assert f"tracelift for {platform} contains" in notices.read_text()
    for pattern, folder in (
        (f"tracelift.{platform}.*.nupkg", f"tools/any/{platform}"),
        (f"*-{editor_platform}.vsix", "extension"),
    ):
        with zipfile.ZipFile(next(packages.glob(pattern))) as package:
            assert package.read(f"{folder}/{program.name}") == program.read_bytes()
            assert package.read(f"{folder}/{notices.name}").startswith(notices.read_bytes())
    with zipfile.ZipFile(next(packages.glob("tracelift.[0-9]*.nupkg"))) as package:
        assert platform.encode() in package.read("tools/any/any/DotnetToolSettings.xml")
