"""Inlined frames, lines in optimised and precompiled code, F# as written, and readable names."""

import json
import re
import shutil
import subprocess

import pytest

from devkit.dotnet import marked_line
from support.paths import ROOT
from support.profiles import Script, column, warnings

OPTIMISED = {"DOTNET_TieredCompilation": "0"}
NET8 = {"TargetFramework": "net8.0", "TargetFrameworks": "net8.0"}


def record(tracelift, folder, words, *flags, env=None):
    tracelift("record", "-o", folder / "t", *flags, "--", *words, env=env)
    return folder / "t"


def lines(tracelift, *args):
    return tracelift.json("lines", *args, "-n", 0)["lines"]


def by_line(rows, key):
    return {row["line"]: row[key] for row in rows}


def unpack(archive, folder):
    subprocess.run(["tar", "--zstd", "-xf", archive, "-C", folder], check=True)
    return next(folder.glob("*/manifest.json")).parent


@pytest.fixture(scope="module")
def recorded(captures):
    return captures / "inline/inline-net10.tar.zst"


def test_each_chain_has_its_share(tracelift, captures, recorded):
    truth = json.loads((captures / "inline/truth.json").read_text())["functions"]
    for function, chains in truth.items():
        rows = lines(tracelift, recorded, "--focus", f"^{re.escape(function)}$")
        found = {(row["function"], row["line"]): row for row in rows}
        for chain in chains:
            innermost, *callers = (found[at["function"], at["line"]] for at in chain["chain"])
            share = innermost["share" if "calls" in chain else "self_share"]
            assert share == pytest.approx(chain["share"], abs=0.05), chain
            assert all(caller["share"] >= share for caller in callers)
            assert innermost["inlined"] and not callers[-1]["inlined"]


def test_every_view_marks_an_inlined_function(tracelift, recorded):
    for command, key in (("top", "functions"), ("tree", "nodes")):
        rows = tracelift.json(command, recorded, "--focus", "Work.Loops")[key]
        assert {"Work.Leaf", "Work.Middle"} <= {row["name"] for row in rows if row["inlined"]}
        assert "Work.Loops" in {row["name"] for row in rows if not row["inlined"]}
    for command in ("top", "tree", "lines"):
        text = tracelift(command, recorded).stdout
        assert "Work.Leaf [inlined]" in text and "count as their callers" not in text
    for form in ("folded", "speedscope", "perfetto"):
        written = tracelift("convert", recorded, "-o", "-", "--format", form).stdout_bytes
        assert b"Work.Leaf [inlined]" in written


def test_pprof_shows_inlined_frames_and_gives_them_back(tracelift, oracle, recorded, tmp_path):
    tracelift("convert", recorded, "-o", tmp_path / "cpu.pb.gz")
    assert "Work.Leaf (inline)" in oracle.go_pprof("-traces", tmp_path / "cpu.pb.gz")

    def rows(source):
        found = tracelift.json("top", source, "-n", 0)["functions"]
        return sorted(
            (row["display"], row["module"], row["inlined"], row["total"]) for row in found
        )

    assert rows(tmp_path / "cpu.pb.gz") == rows(recorded)


@pytest.mark.usefixtures("kernel_sampler")
@pytest.mark.parametrize(
    "major", [10, *(pytest.param(n, marks=pytest.mark.release) for n in (8, 9, 11))]
)
def test_a_launched_program_needs_no_flag(tracelift, dotnet, runtimes, tmp_path, major):
    program = dotnet.build("inline", properties=NET8)
    words = [runtimes(major).host, program.dll, 1.5]
    folder = record(tracelift, tmp_path, words, env=OPTIMISED)
    rows = lines(tracelift, folder, "--focus", "Work.Loops")
    shares = by_line(rows, "self_share")
    assert shares[program.line("leaf")[1]] == pytest.approx(0.6, abs=0.15)
    assert by_line(rows, "share")[program.line("loops-middle")[1]] == pytest.approx(0.8, abs=0.15)
    assert not list((folder / "symbols").glob("System.*"))
    assert "\tSystem.Private.CoreLib\n" in (folder / "symbols/inlined.names").read_text()


def test_a_users_own_setting_is_kept(tracelift, dotnet, tmp_path):
    program = dotnet.build("two-calls")
    env = {**OPTIMISED, "DOTNET_RichDebugInfo": "0"}
    folder = record(tracelift, tmp_path, program.command("lines", 0.3), env=env)
    assert tracelift.json("top", folder)["hides_inlined_code"]
    assert "tracelift record -- COMMAND" in tracelift("lines", folder).stdout


@pytest.mark.parametrize("sampler", ["kernel", "runtime"])
def test_consecutive_calls_get_their_own_lines(tracelift, dotnet, request, tmp_path, sampler):
    if sampler == "kernel":
        request.getfixturevalue("kernel_sampler")
    program = dotnet.build("two-calls")
    folder = record(
        tracelift, tmp_path, program.command("lines", 0.7), "--sampler", sampler, env=OPTIMISED
    )
    for marker, callee in (("cheap", "Lines.Cheap"), ("dear", "Lines.Dear")):
        shares = by_line(lines(tracelift, folder, "--focus", callee), "share")
        assert shares[program.line(marker)[1]] > 0.95


@pytest.mark.usefixtures("kernel_sampler")
def test_instantiations_are_rows_of_their_own(tracelift, dotnet, tmp_path):
    folder = record(
        tracelift, tmp_path, dotnet.build("two-calls").command("generic", 1), env=OPTIMISED
    )
    rows = [
        row for row in tracelift.json("top", folder)["functions"] if row["name"] == "Generics.Mix"
    ]
    assert [row["display"] for row in rows] == ["Generics.Mix<Dear>", "Generics.Mix<Cheap>"]
    assert rows[0]["self"] > 4 * rows[1]["self"]


def test_precompiled_code_has_lines(tracelift, captures, tmp_path):
    source = ROOT / "tests/programs/two-calls"
    folder = unpack(captures / "precompiled.tar.zst", tmp_path)
    rows = lines(tracelift, folder, "--focus", "Lines.Both")
    shares = by_line(rows, "share")
    assert shares[marked_line(source, "dear")[1]] == pytest.approx(0.9, abs=0.03)
    assert shares[marked_line(source, "cheap")[1]] == pytest.approx(0.1, abs=0.03)
    text = (source / "Program.cs").read_text().splitlines()
    assert rows[0]["function"] == "Lines.Dear" and not rows[0]["approximate"]
    assert "state * 31" in text[rows[0]["line"] - 1]
    (folder / "symbols/two-calls.dll").unlink()
    assert lines(tracelift, folder)[0]["approximate"]


@pytest.mark.usefixtures("kernel_sampler")
def test_a_pipelines_heat_is_on_its_stages(tracelift, dotnet, tmp_path):
    program = dotnet.build("fs-pipeline")
    folder = record(tracelift, tmp_path, program.command(2), env=OPTIMISED)
    # FSharp.Core's names must come from the recording.
    listed = (folder / "symbols/inlined.names").read_text()
    assert "Microsoft.FSharp.Collections.ArrayModule\tSortBy" in listed
    selves = by_line(lines(tracelift, folder, "--ignore", r"^\[(JIT|loader)\]"), "self_share")
    for marker in ("split", "item", "shuffle", "lines", "format"):
        assert selves[program.line(marker)[1]] > 0.02, marker
    assert selves.get(program.line("round")[1], 0) < 0.02
    assert selves.get(program.line("shuffle")[1] - 1, 0) < 0.02


@pytest.mark.release
@pytest.mark.usefixtures("kernel_sampler")
@pytest.mark.parametrize("phase", ["async", "agent", "sort", "map"])
def test_an_fsharp_idioms_hot_line_comes_first(tracelift, dotnet, tmp_path, phase):
    program = dotnet.build("fs-phases")
    folder = record(tracelift, tmp_path, program.command("cpu", 1000, phase))
    first = lines(tracelift, folder)[0]
    assert (first["file"].rsplit("/", 1)[-1], first["line"]) == program.line(phase)


def test_a_tail_caller_is_brought_back_unless_frames_are_raw(tracelift, captures):
    def has_settle(*flags):
        result = tracelift.json("top", captures / "fs-ledger/cpu.nettrace", "-n", 0, *flags)
        return "FsLedger.Pricing.settle" in column(result, "total")

    assert has_settle() and not has_settle("--raw-frames")


def test_generated_methods_are_one_row(tracelift, tmp_path):
    script = Script()
    for number in range(1, 201):
        script.tick(number, f"Main dynamicClass.Regex{number}_Scan")
    path = script.save(tmp_path / "t")
    rows = tracelift.json("top", path)["functions"]
    assert [row["display"] for row in rows] == ["compiled regular expressions", "App.T.Main"]
    assert len(tracelift.json("top", path, "-n", 0, "--raw-frames")["functions"]) == 201


def test_a_handler_hidden_in_a_generated_method_is_reported(tracelift, tmp_path):
    def warned(stack):
        return warnings(tracelift.json("top", Script().ticks(20, stack).save(tmp_path / "t")))

    endpoint = "Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke dynamicClass.lambda_method7"
    assert "INLINED_HANDLERS" in warned(endpoint)
    assert "INLINED_HANDLERS" not in warned(f"{endpoint} Handler")
    assert "INLINED_HANDLERS" not in warned("Main dynamicClass.lambda_method7")


def test_a_pattern_matches_what_is_shown(tracelift, tmp_path):
    path = Script().ticks(3, "Main App.Cart+<>c.<Total>b__0_0").save(tmp_path / "t")
    assert tracelift.json("top", path, "--focus", r"Cart\.Total \(lambda")["samples"] == 3


@pytest.mark.parametrize("length", [90, 400])
def test_a_long_name_leaves_the_columns_in_line(tracelift, tmp_path, length):
    path = Script().ticks(3, f"Main {'x' * length}").save(tmp_path / "t")
    rows = [line for line in tracelift("top", path).stdout.splitlines() if line.endswith("  App")]
    assert len(rows) == 2 and len(rows[0]) == len(rows[1]) < 200


def test_native_aot_frames_have_their_names(tracelift, captures):
    result = tracelift.json("top", captures / "native-aot/kernel-sampler.tar.zst")
    hot, mix = result["functions"][:2]
    assert (hot["name"], mix["display"]) == ("Shop.Orders.Work.Hot", "Shop.Orders.Work.Mix<Cheap>")
    assert hot["self"] / (hot["self"] + mix["self"]) == pytest.approx(0.75, abs=0.04)
    assert "NATIVE_AOT" in warnings(
        tracelift.json("lines", captures / "native-aot/kernel-sampler.tar.zst")
    )


def test_native_aot_types_are_named_by_the_right_build_only(tracelift, captures, tmp_path):
    folder = unpack(captures / "native-aot/kernel-sampler.tar.zst", tmp_path)
    counts = {row["name"]: row["count"] for row in tracelift.json("heap", folder, "-n", 0)["types"]}
    assert counts["Shop.Orders.Upload"] == 1000
    assert counts["System.Collections.Generic.List`1[Shop.Orders.Upload]"] == 1
    names = folder / "symbols/native-types.names"
    shifted = re.sub(r"(?m)^\w+", lambda found: f"{int(found[0], 16) + 48:x}", names.read_text())
    names.write_text(shifted)
    assert "UNNAMED_TYPES" in warnings(tracelift.json("heap", folder))
    shutil.rmtree(folder / "symbols")
    assert "NativeAOT" in tracelift("heap", folder).stderr


def test_what_native_aots_sampler_cannot_know_is_said(tracelift, captures):
    result = tracelift.json("top", captures / "native-aot/runtime-sampler.tar.zst")
    assert result["samples"] == 255 and list(warnings(result)) == ["NATIVE_AOT"]
