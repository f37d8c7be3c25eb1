"""Fixtures of the end-to-end tests. docs/development.md describes them."""

import os
import platform
import shutil
import signal
from pathlib import Path

import pytest

from devkit.browser import Browser, viewers_installed
from devkit.dotnet import RUNTIME_MAJORS, compiler_server, find_peer, find_runtime, find_sdk
from support.binary import Tracelift
from support.paths import BINARY, CAPTURES, CORPUS, PUBLIC
from support.tools import Dotnet, Oracle, Peer, run_tool

RELEASE_FIXTURES = {"browser", "oracle", "peer"}
SLOW_FIXTURES = {"dotnet", *RELEASE_FIXTURES}
# A file's tests run in one process. Started late, these would leave the other cores idle.
# test_vscode.py is long too, but checks live shares, so it keeps clear of the builds.
LONGEST_FILES = {"test_bystanders.py", "test_packages.py"}
SAFETY_TESTS = {"test_bystanders.py", "test_record_safety.py", "test_recorded_service.py"}

# A background job inherits these as ignored, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def require(found, what, group):
    if not found:
        pytest.skip(f"needs {what}: scripts/install {group}")
    return found


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.once)
        if RELEASE_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.release)
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)


def forbid_skip(report):
    if report.skipped and os.environ.get("TRACELIFT_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"skipped although TRACELIFT_NO_SKIPS=1: {report.longrepr}"
        vars(report).pop("wasxfail", None)


def may_fail_by_chance(item, call):
    """Samples of a live program vary. Harm, a sanitizer's report and a wrong exit code do not."""
    is_live = "dotnet" in item.fixturenames and item.path.name not in SAFETY_TESTS
    return is_live and call.excinfo and call.excinfo.errisinstance((AssertionError, LookupError))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    if may_fail_by_chance(item, call):
        item.user_properties.append(("may_fail_by_chance", item.nodeid))
    report = (yield).get_result()
    if "public" not in item.fixturenames or PUBLIC.is_dir():
        forbid_skip(report)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    forbid_skip((yield).get_result())


@pytest.fixture(scope="session")
def tracelift(tmp_path_factory):
    if not BINARY.is_file():
        pytest.fail(f"{BINARY} is not built; set TRACELIFT or run scripts/test")
    runner = Tracelift(BINARY, tmp_path_factory.mktemp("cwd"))
    yield runner
    runner.close()


@pytest.fixture
def folder(tmp_path):
    """Where a test may record to. It does not exist yet."""
    return tmp_path / "app.trace"


@pytest.fixture(scope="session")
def captures(tmp_path_factory):
    """A copy of tests/captures with its traces and heap dumps decompressed."""
    folder = shutil.copytree(CAPTURES, tmp_path_factory.mktemp("unpacked") / "captures")
    packed = [file for file in folder.rglob("*.zst") if not file.name.endswith(".tar.zst")]
    run_tool(["zstd", "--decompress", "--quiet", "--rm", *packed])
    return folder


@pytest.fixture(scope="session")
def public():
    if not PUBLIC.is_dir():
        pytest.skip(f"needs other people's captures in {PUBLIC}")
    return PUBLIC


@pytest.fixture(scope="session")
def corpus():
    return CORPUS


@pytest.fixture(scope="session")
def oracle():
    require(viewers_installed(), "pprof, speedscope and Perfetto", "viewers")
    return Oracle()


@pytest.fixture(scope="session")
def browser():
    require(viewers_installed(), "Chromium and Playwright", "viewers")
    with Browser() as running:
        yield running


@pytest.fixture(scope="session")
def dotnet():
    sdk = require(find_sdk(), "the .NET SDK", "sdk")
    with compiler_server(sdk):
        yield Dotnet(sdk)


@pytest.fixture(scope="session")
def puppet(dotnet):
    return dotnet.build("puppet")


@pytest.fixture(scope="session")
def runtimes():
    return lambda major: require(find_runtime(major), f".NET {major}", "runtimes")


@pytest.fixture(scope="session")
def older_runtime(runtimes):
    return runtimes(8)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(major, id=f"net{major}", marks=() if major == 10 else pytest.mark.release)
        for major in RUNTIME_MAJORS
    ],
)
def each_runtime(request, runtimes):
    return runtimes(request.param)


@pytest.fixture(scope="session")
def kernel_sampler():
    paranoia = Path("/proc/sys/kernel/perf_event_paranoid")
    if platform.machine() != "x86_64" or not paranoia.exists() or int(paranoia.read_text()) > 2:
        pytest.skip("needs x86-64, and kernel.perf_event_paranoid of 2 or less")


@pytest.fixture(scope="session")
def peer(dotnet):
    found = find_peer("dotnet-trace") and find_peer("dotnet-gcdump")
    require(found, "dotnet-trace and dotnet-gcdump", "peers")
    return Peer(dotnet.sdk)
