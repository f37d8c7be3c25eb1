"""The kinds of symbols that the SDK builds, on programs that are traced here."""

import re
import shutil

import pytest

from support.paths import BINARY
from support.startup_trace import trace_from_startup
from support.tools import run_tool

RUNTIME = "Microsoft-Windows-DotNETRuntime"
EXCEPTIONS = f"{RUNTIME}:0x28018:5"
EMBEDDED = {"DebugType": "embedded", "EmbedAllSources": "true", "BuildRoot": "C:\\work\\shapes"}


@pytest.fixture(scope="module")
def release(dotnet):
    return dotnet.build("shapes-cs")


@pytest.fixture(scope="module")
def embedded(dotnet):
    return dotnet.build("shapes-cs", "Debug", properties=EMBEDDED)


@pytest.fixture(scope="module")
def release_trace(dotnet, release, tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "trace.nettrace"
    trace_from_startup(dotnet, release, path, [EXCEPTIONS])
    return path


def thrown(tracelift, *args):
    result = tracelift.json("lines", *args, "--metric", "exceptions")
    rows = result["lines"]
    return result, {(re.split(r"[/\\]", row["file"])[-1], row["line"]): row for row in rows}


def check_throws(program, rows):
    assert rows[program.line("throw")]["self"] == 7
    assert rows[program.line("merged-call")]["total"] == 7
    assert rows[program.line("call-package")]["total"] == 3
    assert not any(row["approximate"] for row in rows.values())


def test_sequence_points_equal_those_of_system_reflection_metadata(dotnet, release, embedded):
    fsharp = [dotnet.build("shapes-fs", configuration) for configuration in ("Debug", "Release")]
    large = fsharp[0].output / "FSharp.Core.dll"
    files = [release.pdb, embedded.dll, *(program.pdb for program in fsharp), large]
    expected = dotnet.run(dotnet.build("sequence-points"), *files).splitlines()
    assert len(expected) > 10_000
    assert run_tool([BINARY.with_name("sequence-points"), *files]).splitlines() == expected


def test_symbols_are_found_at_the_recorded_path(tracelift, release, release_trace):
    result, rows = thrown(tracelift, release_trace)
    check_throws(release, rows)
    assert result["sources"] == [
        {
            "file": "/build/shapes/Program.cs",
            "status": "missing",
            "url": "https://example.com/shapes/Program.cs?raw",
        }
    ]


def test_a_package_with_an_embedded_pdb_is_not_own_code(tracelift, release, release_trace):
    assert thrown(tracelift, release_trace)[1][release.line("call-package")]["self"] == 3
    package = next(
        row for row in tracelift.json("info", release_trace)["modules"] if row["name"] == "package"
    )
    assert (package["symbols"], package["embedded"], package["own_code"]) == ("loaded", True, False)


def test_without_il_maps_the_first_line_is_marked_approximate(tracelift, dotnet, release, tmp_path):
    trace = tmp_path / "trace.nettrace"
    trace_from_startup(dotnet, release, trace, [f"{RUNTIME}:0x8018:5"], DOTNET_EventPipeRundown="0")
    rows = thrown(tracelift, trace)[1]
    thrower = release.line("throw")
    assert (rows[thrower]["total"], rows[thrower]["approximate"]) == (7, True)
    assert f"Program.cs:{thrower[1]} ~" in tracelift("lines", trace, "-m", "exceptions").stdout
    # The method's IL has one call to that callee, so this line needs no map.
    caller = rows[release.line("merged-call")]
    assert (caller["total"], caller["approximate"]) == (7, False)


def test_embedded_pdb_and_sources(tracelift, dotnet, embedded, tmp_path):
    trace = tmp_path / "trace.nettrace"
    trace_from_startup(dotnet, embedded, trace, [EXCEPTIONS])
    check_throws(embedded, thrown(tracelift, trace)[1])
    assert "// #throw" in tracelift("lines", trace, "-m", "exceptions").stdout
    # The PDB's paths are Windows paths.
    flags = ["-m", "exceptions", "--format", "quickfix", "--source", embedded.source]
    assert tracelift("lines", trace, *flags).stdout.startswith(f"{embedded.source}/Program.cs:")


def test_single_file_bundles(tracelift, dotnet, embedded, tmp_path):
    app, trace = tmp_path / "app/renamed", tmp_path / "trace.nettrace"
    app.parent.mkdir()
    shutil.copy(embedded.output / "bundle/shapes-cs", app)
    tracing = {"DOTNET_EnableEventPipe": "1", "DOTNET_EventPipeConfig": EXCEPTIONS}
    run_tool([app], {**dotnet.sdk.env, **tracing, "DOTNET_EventPipeOutputPath": str(trace)})
    check_throws(embedded, thrown(tracelift, trace)[1])

    app.unlink()
    assert not thrown(tracelift, trace)[1]
    compressed = embedded.output / "compressed-bundle"
    check_throws(embedded, thrown(tracelift, trace, "--symbols", compressed)[1])
