"""Each way to get tracelift gives one that converts a capture and finds a leak, far from here."""

import gzip
import hashlib
import os
import platform
import shutil
import subprocess
import zipfile

import pytest

from devkit.cache import ROOT
from support.binary import Tracelift
from support.paths import BINARY
from support.storefront import STOREFRONT, check_leak, unpack
from support.tools import run_tool

pytestmark = [pytest.mark.release, pytest.mark.optimised]

PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
NOTICES = "THIRD-PARTY-NOTICES.txt"
EXPORTS = ["shop.speedscope.json", "shop.pb.gz", "shop.pftrace", "shop.folded"]


def results_of(program, folder, wrapper=()):
    shutil.copy(STOREFRONT, folder / "shop.tar.zst")
    run = Tracelift(program, folder)
    run("convert", "shop.tar.zst", *(f"-o{name}" for name in EXPORTS), wrapper=wrapper)
    run("report", "shop.tar.zst", "-o", "shop.html", wrapper=wrapper)
    assert "fraudSurcharge" in (folder / "shop.html").read_text()
    check_leak(run.json("leaks", "shop.tar.zst", wrapper=wrapper))
    hottest = max((folder / "shop.folded").read_text().splitlines(), key=folded_weight)
    assert ";Storefront.Pricing.fraudSurcharge " in hottest
    return {name: (folder / name).read_bytes() for name in EXPORTS}


def folded_weight(line):
    return float(line.rpartition(" ")[2])


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Also compares its exports with those of the build under test."""
    expected = results_of(BINARY, tmp_path_factory.mktemp("expected"))

    def check(program, folder, wrapper=()):
        results = results_of(program, folder, wrapper)
        assert [name for name in expected if results[name] != expected[name]] == []

    return check


def check_manuals(prefix, man_page, zsh_folder):
    share = prefix / "share"
    opener = gzip.open if man_page.endswith(".gz") else open
    with opener(share / "man/man1" / man_page, "rt") as page:
        assert ".SS tracelift leaks" in page.read()
    assert "-F _tracelift" in (share / "bash-completion/completions/tracelift").read_text()
    assert (share / "zsh" / zsh_folder / "_tracelift").read_text().startswith("#compdef tracelift")
    assert (share / "doc/tracelift/docs/commands.md").is_file()


def check_notices(text):
    for words in ("==== libarchive", "Yann Collet", "GNU LESSER GENERAL PUBLIC LICENSE"):
        assert words in text


@pytest.fixture(scope="module")
def packages():
    run_tool([ROOT / "scripts/package", PLATFORM], timeout=900)
    return ROOT / "build/packages"


def test_the_demo():
    shown = run_tool([ROOT / "scripts/demo"], timeout=900)
    holder = "static Sessions.sessions"
    for answer in ("fraudSurcharge", "// #hot-fraud", holder, "Wrote build/demo/"):
        assert answer in shown


def test_the_deb(packages, check, tmp_path):
    (deb,) = packages.glob("*.deb")
    assert "libc6" in run_tool(["dpkg-deb", "--field", deb, "Depends"])
    version = run_tool(["dpkg-deb", "--field", deb, "Version"])
    run_tool(["dpkg-deb", "--extract", deb, tmp_path])
    assert run_tool([tmp_path / "usr/bin/tracelift", "--version"]) == f"tracelift {version}"
    check_manuals(tmp_path / "usr", "tracelift.1.gz", "vendor-completions")
    check(tmp_path / "usr/bin/tracelift", tmp_path)
    check_notices((tmp_path / "usr/share/doc/tracelift" / NOTICES).read_text())

    example = tmp_path / "usr/share/doc/tracelift/examples/hot_lines_and_leaks.c"
    env = {"PKG_CONFIG_PATH": str(tmp_path / "usr/lib/pkgconfig")}
    flags = run_tool(["pkg-config", "--cflags", "--libs", "tracelift"], env).split()
    run_tool(["cc", example, *flags, "-o", tmp_path / "example"])
    env = {"LD_LIBRARY_PATH": str(tmp_path / "usr/lib")}
    assert "CustomerSession" in run_tool([tmp_path / "example", STOREFRONT], env)


def test_the_tarball(packages, check, tmp_path):
    (tarball,) = packages.glob("*-with-library.tar.gz")
    run_tool(["tar", "-xf", tarball, "-C", tmp_path, "--strip-components=1"])
    check_manuals(tmp_path, "tracelift.1", "site-functions")
    check(tmp_path / "bin/tracelift", tmp_path)


def test_the_archive_of_the_static_program(packages, check, tmp_path):
    (tarball,) = packages.glob(f"*-{PLATFORM}.tar.gz")
    run_tool(["tar", "-xf", tarball, "-C", tmp_path, "--strip-components=1"])
    check_notices((tmp_path / NOTICES).read_text())
    check(tmp_path / "tracelift", tmp_path)


def test_every_package_has_a_checksum(packages):
    listed = dict(line.split()[::-1] for line in (packages / "SHA256SUMS").read_text().splitlines())
    files = [file for file in packages.iterdir() if file.name != "SHA256SUMS"]
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def test_the_extension_names_its_libraries(packages):
    with zipfile.ZipFile(next(packages.glob("*.vsix"))) as extension:
        notices = extension.read(f"extension/{NOTICES}").decode()
    check_notices(notices)
    assert "==== vscode-languageclient" in notices


@pytest.fixture
def only_our_packages(dotnet, packages, tmp_path, monkeypatch):
    """The SDK's folder. It knows no other source, and leaves the user's home alone."""
    sources = f'<packageSources><clear/><add key="ours" value="{packages}"/></packageSources>'
    (tmp_path / "nuget.config").write_text(f"<configuration>{sources}</configuration>")
    monkeypatch.chdir(tmp_path)
    homes = {"DOTNET_CLI_HOME": tmp_path / "home", "NUGET_PACKAGES": tmp_path / "nuget"}
    for name, value in {**dotnet.sdk.env, **homes}.items():
        monkeypatch.setenv(name, str(value))
    return dotnet.sdk.root


def test_dotnet_tool_install(only_our_packages, check, tmp_path):
    run_tool([only_our_packages / "dotnet", "tool", "install", "tracelift", "--tool-path", "tools"])
    check(tmp_path / "tools/tracelift", tmp_path)


def test_dnx(only_our_packages, tmp_path):
    dnx = [only_our_packages / "dotnet", "dnx", "--yes", "tracelift", "--"]
    shutil.copy(STOREFRONT, "shop.tar.zst")
    assert "static Sessions.sessions" in run_tool([*dnx, "leaks", "shop.tar.zst"])
    assert "// #hot-fraud" in run_tool([*dnx, "lines", "shop.tar.zst"])
    run_tool([*dnx, "top", "missing"], status=3)


def test_the_static_binary_in_an_empty_root(packages, check, tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    wrapper = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), "--root", root]
    shutil.copy(packages / "tracelift-static", root / "tracelift")
    probe = subprocess.run([*wrapper, "/tracelift", "-V"], capture_output=True, check=False)
    if b"not permitted" in probe.stderr:
        pytest.skip("needs the right to change the root directory")
    check("/tracelift", root, wrapper)

    # There are no locales or character set converters in there.
    with zipfile.ZipFile(root / "shop.zip", "w", strict_timestamps=False) as archive:
        for file in unpack(STOREFRONT, tmp_path / "記録").rglob("*"):
            archive.write(file, file.relative_to(tmp_path))
    result = Tracelift("/tracelift", root)("lines", "shop.zip", wrapper=wrapper)
    assert "// #hot-fraud" in result.stdout


def test_a_clone_builds_with_clang_and_installs(check, tmp_path):
    """One whole build covers all three. It is of the files as they are, committed or not."""
    origin, clone, prefix = tmp_path / "origin", tmp_path / "my clone", tmp_path / "my prefix"
    git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}"]
    run_tool(["git", "init", "--bare", origin])
    run_tool([*git, "add", "--all", ROOT])
    run_tool([*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot"])
    run_tool(["git", "clone", origin.as_uri(), clone])

    build = clone / "build"
    run_tool(["cmake", "-S", clone, "-B", build, "-DTRACELIFT_WERROR=ON"], {"CC": "clang"})
    run_tool(["cmake", "--build", build, "--parallel", os.cpu_count()], timeout=900)
    run_tool(["cmake", "--install", build, "--prefix", prefix])
    shutil.rmtree(clone)
    assert "clang" in run_tool(["readelf", "--string-dump=.comment", prefix / "bin/tracelift"])
    check_manuals(prefix, "tracelift.1", "site-functions")
    check(prefix / "bin/tracelift", tmp_path)
