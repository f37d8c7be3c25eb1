"""`lines` on the reference captures, and where symbols and sources are found."""

import csv
import io
import json
import os
import re
import shutil
import tarfile

import pytest

CS_CAPTURES = ["cpu", "net6/cpu", "net8/cpu", "net9/cpu", "launch/cpu"]


def place(row):
    return f"{row['file'].rpartition('/')[2]}:{row['line']}"


def by_place(result):
    return {place(row): row for row in result["lines"]}


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def truth(folder):
    return json.loads((folder / "truth.json").read_text())


@pytest.fixture(scope="module")
def cs(captures):
    return captures / "cs-mix"


@pytest.fixture(scope="module")
def fs(captures):
    return captures / "fs-ledger"


@pytest.fixture
def bare(cs, tmp_path):
    """The C# capture, alone in a folder."""
    (tmp_path / "capture").mkdir()
    return shutil.copy(cs / "cpu.nettrace", tmp_path / "capture")


@pytest.fixture
def sources(cs, tmp_path):
    return shutil.copytree(cs / "src", tmp_path / "sources", copy_function=shutil.copyfile)


@pytest.mark.parametrize("name", CS_CAPTURES)
def test_csharp_hot_lines_match_the_truth(tracelift, cs, name):
    capture = cs / f"{name}.nettrace"
    flags = ["--symbols", cs / "symbols", "--focus", "Burn.Run", "-n", 0]
    rows = by_place(tracelift.json("lines", capture, *flags))
    calls = {"Burn.cs:38": 0.6, "Burn.cs:39": 0.3, "Burn.cs:40": 0.1, "Program.cs:21": 1}
    for line, share in {**truth(cs)["by_construction"]["cpu"]["lines"], **calls}.items():
        assert rows[line]["share"] == pytest.approx(share, abs=0.02), line
        assert not rows[line]["approximate"]


@pytest.mark.parametrize("name", ["cpu-nopgo", "debug/cpu"])
def test_fsharp_hot_lines_match_the_truth(tracelift, fs, name):
    rows = by_place(tracelift.json("lines", fs / f"{name}.nettrace", "-n", 0))
    for work in truth(fs)["by_construction"]["cpu"]["work"]:
        for line in (work["loop"], work["called_at"]):
            assert rows[line]["share"] == pytest.approx(work["total_share"], abs=0.02), line
    assert "Program.fs:28" not in rows


def test_self_samples_equal_an_independent_count(tracelift, cs):
    rows = by_place(tracelift.json("lines", cs / "cpu.nettrace", "-n", 0))
    counted = truth(cs)["measured"]["cpu.nettrace"]["first_app_line_ticks"]
    for line in ("Burn.cs:13", "Burn.cs:14", "Burn.cs:21", "Burn.cs:28", "Extras.cs:64"):
        assert rows[line]["self_samples"] == counted[line]


def test_library_time_goes_to_the_nearest_own_line(tracelift, fs):
    # The JIT inlined the pipeline's stage into fold, which `settle` reached by a tail call.
    rows = by_place(tracelift.json("lines", fs / "cpu.nettrace", "-n", 0))
    assert rows["Pricing.fs:42"]["self_share"] > 0.15 and rows["Pricing.fs:42"]["approximate"]
    assert rows["Pricing.fs:51"]["self_share"] < 0.01 < 0.15 < rows["Pricing.fs:51"]["share"]
    assert all(row["file"].startswith("/src/fs-ledger/") for row in rows.values())


def test_a_recursive_line_counts_once(tracelift, cs):
    rows = by_place(tracelift.json("lines", cs / "cpu.nettrace", "-n", 0))
    assert rows["Extras.cs:71"]["total_samples"] == rows["Extras.cs:72"]["total_samples"] == 106


def test_shares_include_callees_and_set_the_heat(tracelift, cs):
    rows = by_place(tracelift.json("lines", cs / "cpu.nettrace", "-n", 0))
    assert rows["Burn.cs:38"]["self"] == 0
    callees = rows["Burn.cs:13"]["total"] + rows["Burn.cs:14"]["total"]
    assert rows["Burn.cs:38"]["total"] == pytest.approx(callees)
    lines = ["Extras.cs:21", "Extras.cs:57", "Burn.cs:28", "Burn.cs:14", "Burn.cs:38"]
    assert [rows[line]["heat"] for line in lines] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("name", CS_CAPTURES[:4])
def test_other_metrics_land_on_their_lines(tracelift, cs, name):
    def rows(metric):
        flags = ["--symbols", cs / "symbols", "--metric", metric]
        return by_place(tracelift.json("lines", cs / f"{name}.nettrace", *flags))

    expected = truth(cs)["by_construction"]
    thrown, allocated = rows("exceptions"), rows("alloc")
    for kind in expected["exceptions"].values():
        assert thrown[kind["line"]]["self"] == kind["count"]
    for kind in expected["allocations"].values():
        assert allocated[kind["line"]]["self"] == pytest.approx(kind["bytes"], rel=0.02)
    assert rows("contention")[expected["contention"]["line"]]["self_samples"] == 10


def test_a_killed_process_gets_its_lines_from_the_early_rundown(tracelift, cs):
    result = tracelift.json("lines", cs / "killed", "--symbols", cs / "symbols")
    assert place(result["lines"][0]) == "Burn.cs:13"


def test_top_gives_each_function_its_first_line(tracelift, cs):
    functions = tracelift.json("top", cs / "cpu.nettrace", "-n", 0)["functions"]
    assert place(functions[0]) == "Burn.cs:13"
    assert {row["module"] for row in functions if row["file"]} == {"cs-mix"}


def test_source_is_shown_around_the_hot_lines(tracelift, cs):
    def shown(*flags):
        text = tracelift("lines", cs / "cpu.nettrace", "--file", "Burn", *flags).stdout
        return text, [int(number) for number in re.findall(r"(\d+) │", text)]

    text, numbers = shown("-n", 2)
    assert numbers == [11, 12, 13, 14, 15, 19, 20, 21, 22, 23]
    assert re.search(r"34\.4% █+\S* +13 │ +for .*#heavy-40\n.*17\.6% .*#heavy-20", text)
    assert shown("-n", 2, "-C", 0)[1] == [13, 21]
    assert shown("-C", 1000)[1] == list(range(1, 45))
    assert shown("--format", "markdown")[0].count("```") == 2


def test_a_narrow_terminal_is_not_overrun(tracelift, cs):
    screen = tracelift.on_terminal("lines", cs / "cpu.nettrace", columns=70)
    lines = re.sub(r"\x1b\[[\d;]*[mK]", "", screen).splitlines()
    assert any("for (int i" in line for line in lines)
    assert max(map(len, lines)) <= 70


def test_quickfix_and_csv(tracelift, cs):
    problems = tracelift("lines", cs / "cpu.nettrace", "--format", "quickfix").stdout.splitlines()
    assert problems[0].startswith(f"{cs}/src/Burn.cs:13: 34.4% cpu, heat 4 ")
    rows = tracelift.json("lines", cs / "cpu.nettrace", "-n", 0)["lines"]
    assert len(problems) == sum(row["share"] >= 0.01 for row in rows)
    text = tracelift("lines", cs / "cpu.nettrace", "--format", "csv", "--sort", "total").stdout
    assert place(next(csv.DictReader(io.StringIO(text)))) == "Program.cs:33"


def test_a_file_pattern_that_matches_nothing_is_reported(tracelift, cs):
    assert codes(tracelift.json("lines", cs / "cpu.nettrace", "--file", "Nope")) == ["NO_MATCH"]
    tracelift("lines", cs / "cpu.nettrace", "--file", "(", status=2)
    assert "nowhere" in tracelift("lines", cs, "--symbols", "nowhere", status=3).stderr


def test_moved_build_output_gives_identical_results(tracelift, cs, bare, sources, tmp_path):
    shutil.copytree(cs / "symbols", tmp_path / "moved/bin/Release")
    moved = ["--symbols", tmp_path / "moved", "--source", sources]
    for command in (["lines"], ["lines", "--json", "-n", 0], ["top", "--json", "-n", 0]):
        here = tracelift(*command, cs / "cpu.nettrace")
        there = tracelift(*command, bare, *moved)
        assert "Burn.cs" in here.stdout
        assert (there.stdout, there.stderr) == (here.stdout, "")


def test_lines_work_without_sources(tracelift, cs, bare):
    result = tracelift.json("lines", bare, "--symbols", cs / "symbols/cs-mix.pdb")
    assert place(result["lines"][0]) == "Burn.cs:13"
    assert {source["status"] for source in result["sources"]} == {"missing"}
    assert "--source" in tracelift("lines", bare, "--symbols", cs / "symbols").stdout


def test_without_symbols_the_module_and_the_remedy_are_named(tracelift, bare):
    result = tracelift.json("lines", bare)
    assert (result["lines"], codes(result)) == ([], ["NO_SYMBOLS"])
    assert re.search("cs-mix.*--symbols", result["warnings"][0]["message"])


@pytest.mark.parametrize("captures_first", [True, False])
def test_an_archive_on_a_pipe_brings_its_symbols_and_sources(tracelift, cs, captures_first):
    members = [("cpu.nettrace", "trace.nettrace"), ("symbols", "symbols"), ("src", "sources/a")]
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for path, name in members if captures_first else reversed(members):
            archive.add(cs / path, f"app.trace/{name}")
    piped = tracelift("lines", "-", stdin=packed.getvalue())
    assert "#heavy-40" in piped.stdout
    assert piped.stdout == tracelift("lines", cs / "cpu.nettrace").stdout


def test_a_pdb_of_another_build_is_refused_by_name(tracelift, fs, tmp_path):
    capture = shutil.copy(fs / "cpu.nettrace", tmp_path)
    result = tracelift.json("lines", capture, "--symbols", fs / "debug")
    assert (result["lines"], codes(result)) == ([], ["SYMBOLS_MISMATCH", "NO_SYMBOLS"])
    assert str(fs / "debug/symbols/fs-ledger.pdb") in result["warnings"][0]["message"]
    both = tracelift.json("lines", capture, "--symbols", fs)
    assert (place(both["lines"][0]), codes(both)) == ("Pricing.fs:20", [])


@pytest.mark.parametrize(
    ("spoil", "status", "remedy"),
    [
        (lambda _: b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0", "windows_pdb", "portable"),
        (lambda pdb: pdb[: len(pdb) // 2], "damaged", "Copy it again"),
    ],
)
def test_an_unusable_pdb_is_explained(tracelift, cs, bare, tmp_path, spoil, status, remedy):
    pdb = tmp_path / "capture/cs-mix.pdb"
    pdb.write_bytes(spoil((cs / "symbols/cs-mix.pdb").read_bytes()))
    result = tracelift.json("info", bare)
    assert re.search(f"{re.escape(str(pdb))} .*{remedy}", result["warnings"][0]["message"])
    assert result["modules"][0]["symbols"] == status
    tracelift("top", bare, "--strict", status=3 if status == "damaged" else 0)


def test_info_lists_the_symbols_of_each_module(tracelift, fs):
    modules = {row["name"]: row for row in tracelift.json("info", fs / "cpu.nettrace")["modules"]}
    assert (modules["fs-ledger"]["symbols"], modules["fs-ledger"]["own_code"]) == ("loaded", True)
    assert modules["FSharp.Core"]["symbols"] == "framework"
    assert re.search(r"fs-ledger +loaded .*\.pdb", tracelift("info", fs / "cpu.nettrace").stdout)


def test_only_regular_files_are_opened(tracelift, bare, tmp_path):
    os.mkfifo(tmp_path / "capture/cs-mix.pdb")
    (tmp_path / "capture/cs-mix.dll").mkdir()
    assert codes(tracelift.json("lines", bare)) == ["NO_SYMBOLS"]


def test_line_endings_alone_are_no_edit(tracelift, cs, bare, sources):
    burn = sources / "Burn.cs"
    burn.write_bytes(burn.read_bytes().replace(b"\n", b"\r\n"))
    result = tracelift("lines", bare, "--symbols", cs / "symbols", "--source", sources)
    assert (result.stdout, result.stderr) == (tracelift("lines", cs / "cpu.nettrace").stdout, "")


def test_an_edited_source_is_flagged(tracelift, cs, bare, sources):
    burn = sources / "Burn.cs"
    burn.write_text(burn.read_text().replace("#heavy-40", "\tchanged \x1b[2J"))
    command = ["lines", bare, "--symbols", cs / "symbols", "--source", sources]
    result = tracelift.json(*command)
    assert (result["sources"][0]["status"], codes(result)) == ("edited", ["SOURCE_EDITED"])
    assert re.search(r"Burn.cs \(EDITED(.|\n)* changed \\x1b\[2J", tracelift(*command).stdout)
    assert "edited" in tracelift(*command, "--format", "quickfix").stdout.splitlines()[0]


def test_an_edited_working_copy_is_flagged_beside_the_compiled_version(tracelift, cs, sources):
    (sources / "Burn.cs").write_text("// moved\n" + (sources / "Burn.cs").read_text())
    result = tracelift("lines", cs / "cpu.nettrace", "--source", sources)
    assert result.stdout == tracelift("lines", cs / "cpu.nettrace").stdout
    assert f"{sources}/Burn.cs was edited" in result.stderr
    quickfix = tracelift("lines", cs / "cpu.nettrace", "--source", sources, "--format", "quickfix")
    assert re.match(f"{re.escape(str(sources))}/Burn.cs:13: .*edited", quickfix.stdout)


def test_an_unverified_file_is_shown_only_from_a_folder_the_user_named(
    tracelift, cs, bare, tmp_path
):
    (tmp_path / "capture/Burn.cs").write_text("private\n" * 50)
    result = tracelift("lines", bare, "--symbols", cs / "symbols")
    assert "edited" in result.stderr
    assert "private" not in result.stdout


def test_the_checksum_picks_among_files_of_one_name(tracelift, cs, bare, sources, tmp_path):
    (tmp_path / "Burn.cs").write_text("// another project's\n")
    result = tracelift.json("lines", bare, "--symbols", cs / "symbols", "--source", sources.parent)
    assert {source["status"] for source in result["sources"]} == {"verified"}


def test_pprof_lists_annotated_source(tracelift, oracle, cs, tmp_path):
    converted = tmp_path / "cpu.pb.gz"
    tracelift("convert", cs / "cpu.nettrace", "--focus", "Burn.Heavy", "-o", converted)
    paths = ["-trim_path=/src/cs-mix", f"-source_path={cs}/src"]
    listing = oracle.go_pprof("-list=Burn.Heavy", "-unit=ms", *paths, converted)
    times = re.findall(r"([\d.]+)ms +[\d.]+ms +\d+: .*#heavy-", listing)
    assert float(times[0]) / float(times[1]) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_byte_order_marks_and_csharp_line_ends(tracelift, cs, bare, sources, encoding):
    burn = sources / "Burn.cs"
    text = (
        burn.read_text().replace("\n", "\u2028", 1).replace("\n", "\r", 1).replace("\n", "\x85", 1)
    )
    burn.write_bytes(text.encode(encoding))
    shown = tracelift(
        "lines", bare, "--symbols", cs / "symbols", "--source", sources, "-C", 20
    ).stdout
    assert " 1 │ using System.Runtime.CompilerServices;\n" in shown
    assert re.search(" 13 │ .*#heavy-40", shown)
