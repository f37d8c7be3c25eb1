"""`compare`, the manual's recipe, and the folders that it writes."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import textwrap
import time

import pytest

from devkit.cache import CACHE, ROOT
from support.gc_events import GcWriter
from support.profiles import Script
from support.tools import run_tool

WORKFLOW = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/comparing.md").read_text(), re.S)[1]


class Recording(Script, GcWriter):
    pass


def write_pairs(folder, new=None, pairs=5, **members):
    """A recording has 200 ms of CPU time, 2,000 allocations and 300 ms, unless `new` differs."""
    for side, changes in (("base", {}), ("new", new or {})):
        sizes = {"cpu": 200, "alloc": 2000, "wall": 300} | changes
        for number in range(pairs):
            script = Recording(process_id=100 * len(side) + number)
            script.ticks(sizes["cpu"] // 2, "Main Render").ticks(
                sizes["cpu"] // 2, "Main Store", start=sizes["cpu"] // 2 + 1
            )
            for index in range(sizes["alloc"]):
                stack = script.addresses("Main Store" if index < 1000 else "Main Render")
                GcWriter.tick(
                    script,
                    sizes["wall"] + number * (side == "new") / 10,
                    100_000,
                    "System.String",
                    50,
                    stack=stack,
                )
            (recording := folder / side / str(number)).mkdir(parents=True)
            script.save(recording / "trace.nettrace")
    file = {"format": "tracelift-comparison", "format_version": 1, "error_share": 1, "options": []}
    (folder / "comparison.json").write_text(json.dumps(file | members))
    return folder


def totals(result):
    return {total["name"]: total["verdict"] for total in result["totals"]}


@pytest.mark.parametrize(
    ("new", "verdict", "summary"),
    [
        ({"wall": 301}, "unchanged", "The two sides hold the same amounts."),
        ({"cpu": 204}, "unchanged", "The total is within 5%"),
        ({"cpu": 240}, "regressed", "The total is up 20.0%"),
        ({"wall": 360}, "regressed", "Wall time is up 20."),
        ({"wall": 240}, "improved", "Wall time is down 19."),
        ({"alloc": 2500}, "regressed", "Allocation in App.T.Render is up 50.0%"),
        ({"cpu": 160, "wall": 360}, "regressed", "Wall time is up 20."),
    ],
)
def test_every_total_counts(tracelift, tmp_path, new, verdict, summary):
    result = tracelift.json("diff", write_pairs(tmp_path, new))
    assert (result["design"], result["verdict"]) == ("pairs", verdict)
    assert result["summary"].startswith(summary)
    assert totals(result).keys() == {"wall", "alloc"}


def write_pairs_on_an_unsteady_machine(folder, work):
    """A recording takes 200 ms times its machine's slowness, and a new one times `work` too."""
    slowness = {"base": (1, 1.3, 0.8, 1.1, 0.8), "new": (1.4, 0.9, 1.2, 1, 1.5)}
    write_pairs(folder, pairs=0)
    for side, factor in (("base", 1), ("new", work)):
        for number, slow in enumerate(slowness[side]):
            (recording := folder / side / str(number)).mkdir(parents=True)
            script = Script(process_id=100 * len(side) + number)
            script.ticks(round(200 * slow * factor), "Main Render")
            script.save(recording / "trace.nettrace")
            # The probe is twice as sensitive as the program, and one was interrupted.
            probes = [round(5000 * slow**2)] * 99 + [9_000_000]
            lines = (f"{time},{probe}\n" for time, probe in enumerate(probes))
            (recording / "process.csv").write_text("clock_ns,probe_ns\n" + "".join(lines))
    return folder


@pytest.mark.parametrize(
    ("work", "verdict"),
    [(1, "unchanged"), (1.1, "regressed"), (0.9, "inconclusive"), (0.7, "improved")],
)
def test_the_machines_speed_is_taken_out_of_the_totals(tracelift, tmp_path, work, verdict):
    """The new side's machine is 20% slower, so a tenth less work still makes a total that rose."""
    result = tracelift.json("diff", write_pairs_on_an_unsteady_machine(tmp_path, work))
    total = result["total"]
    assert result["verdict"] == verdict
    assert result["machine_slowdown"] == pytest.approx(0.2, abs=0.005)
    assert (total["base"], total["new"]) == pytest.approx((200, 200 * work), rel=0.01)
    assert total["new_recorded"] == pytest.approx(240 * work, rel=0.01)
    assert result["functions"][0]["new_recorded"] == pytest.approx(total["new_recorded"])
    assert "at equal machine speed" in tracelift("diff", tmp_path).stdout
    next(tmp_path.glob("new/*/process.csv")).unlink()
    assert tracelift.json("diff", tmp_path)["machine_slowdown"] is None


def test_the_page_says_that_totals_are_at_equal_speed(tracelift, browser, tmp_path):
    (tmp_path / "pairs").mkdir()
    folder = write_pairs_on_an_unsteady_machine(tmp_path / "pairs", 1)
    tracelift("diff", folder, "-o", tmp_path / "page.html")
    page = browser.open(tmp_path / "page.html")
    assert "As recorded, the new side took 24" in page.locator("#verdict").innerText()


def test_stored_options_hold_unless_others_are_typed(tracelift, tmp_path):
    options = [{"name": "threshold", "value": "50"}, {"name": "include-jit", "value": None}]
    folder = write_pairs(tmp_path, {"cpu": 240}, options=options)
    assert tracelift.json("diff", folder)["verdict"] == "unchanged"
    assert tracelift.json("diff", folder, "--threshold", 5)["verdict"] == "regressed"
    assert tracelift.json("diff", folder / "base", folder / "new") == tracelift.json("diff", folder)
    assert tracelift.json("diff", folder / "new", folder / "base")["design"] == "unknown"
    assert totals(tracelift.json("diff", folder, "--focus", "Render")).keys() == {"alloc"}


def test_a_smaller_share_of_the_error_rate_widens_the_intervals(tracelift, tmp_path):
    whole, early = (
        tracelift.json(
            "diff", write_pairs(tmp_path / str(share), {"alloc": 2100}, error_share=share)
        )["totals"][0]
        for share in (1, 0.01)
    )
    assert (
        early["change_low"]
        < whole["change_low"]
        < 0.05
        < whole["change_high"]
        < early["change_high"]
    )


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ({"error_share": 0}, "DAMAGED_INPUT"),
        ({"error_share": 2}, "DAMAGED_INPUT"),
        ({"options": {}}, "DAMAGED_INPUT"),
        ({"options": [3]}, "DAMAGED_INPUT"),
        ({"options": [{"name": "output", "value": "x.html"}]}, "DAMAGED_INPUT"),
        ({"options": [{"name": "threshold"}]}, "DAMAGED_INPUT"),
        ({"format_version": 2}, "UNSUPPORTED_FORMAT"),
    ],
)
def test_a_bad_file_is_refused(tracelift, tmp_path, members, code):
    error = tracelift.json("diff", write_pairs(tmp_path, pairs=1, **members), status=3)["error"]
    assert error["code"] == code
    assert "comparison.json" in error["message"]


def test_a_cut_file_is_refused_and_a_foreign_one_passed_over(tracelift, tmp_path):
    file = write_pairs(tmp_path, pairs=1) / "comparison.json"
    file.write_text(file.read_text()[:-5])
    assert "damaged" in tracelift("diff", tmp_path, status=3).stderr
    file.write_text('{"format": "other"}')
    assert tracelift.json("diff", tmp_path / "base", tmp_path / "new")["design"] == "unknown"


@pytest.mark.parametrize(
    "words",
    [
        "--base a",
        "a b",
        "--base a --new b c",
        "--base a --new b --budget 0",
        "--base a --new b --fail-on worse",
        "--base a --new b --by root",
        "--base a --new b --pid 1",
        "--base a --new b -o -",
        "--base a --new b -o ..",
    ],
)
def test_wrong_usage_is_found_before_anything_runs(tracelift, tmp_path, words):
    error = tracelift.json("compare", *words.split(), cwd=tmp_path, status=2)["error"]
    assert (error["code"], list(tmp_path.glob("comparison*"))) == ("USAGE", [])


def test_a_command_that_starts_no_program(tracelift, tmp_path):
    error = tracelift.json(
        "compare", "--base", "echo oh", "--new", "echo oh", cwd=tmp_path, status=None
    )["error"]
    assert error["code"] == "UNSUPPORTED_RUNTIME"
    assert (tmp_path / re.search(r"comparison/\w+\.log", error["message"])[0]).read_text() == "oh\n"


def test_a_command_that_fails_gives_no_verdict(tracelift, dotnet, tmp_path):
    base, new = (shlex.join(dotnet.build("puppet").command(f"exit {code}")) for code in (0, 7))
    error = tracelift.json(
        "compare", "--base", base, "--new", new, "-o", tmp_path / "runs", status=None
    )["error"]
    assert "the new command exited with status 7" in error["message"]


def test_a_signal_gives_the_verdict_of_the_whole_pairs(tracelift, dotnet, tmp_path):
    command, folder = shlex.join(dotnet.build("puppet").command("sleep 400")), tmp_path / "runs"
    run = tracelift.start(
        "compare", "--base", command, "--new", command, "-o", folder, "--by", "module", "--json"
    )
    while (
        not list(folder.glob(".unfinished-*/manifest.json"))
        or not (folder / "comparison.json").exists()
    ):
        assert run.output().status is None, run.output().stderr
        time.sleep(0.02)
    run.signal(signal.SIGTERM)
    result = run.finish().json()
    assert (
        result["base"]["recordings"]
        == result["new"]["recordings"]
        == len(list(folder.glob("new/*")))
    )
    assert tracelift.json("diff", folder) | {"warnings": []} == result | {"warnings": []}


def step_called(name):
    script = re.search(rf"- name: {name}\n(?:.*\n)*? +run: \|\n((?: {{10}}.*\n)+)", WORKFLOW)[1]
    return textwrap.dedent(script)


def test_the_manuals_workflow_stops_a_regression_and_names_its_line(tracelift, dotnet, tmp_path):
    program = dotnet.build("Bench")
    for side in ("base", "new"):
        shutil.copytree(program.output, tmp_path / side)
    (tools := tmp_path / "bin").mkdir()
    (tools / "tracelift").symlink_to(tracelift.path)
    path = os.pathsep.join([str(tools), str(dotnet.sdk.root), os.environ["PATH"]])
    summary = tmp_path / "summary.md"
    env = {**os.environ, **dotnet.sdk.env, "PATH": path, "GITHUB_STEP_SUMMARY": str(summary)}
    done = subprocess.run(
        ["bash", "-ec", step_called("Compare")],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1, done.stderr
    assert re.search(r"after \d+ pairs .* regressed\.", done.stderr)
    heading = summary.read_text().splitlines()[0]
    assert re.match(r"### Regressed: .*Program\.Render is up", heading)
    assert heading.endswith("Look at {}:{}.".format(*program.line("twice")))

    again = tracelift("diff", tmp_path / "comparison", "--format", "markdown").stdout
    assert summary.read_text().split("Warning:")[0].strip() == again.split("Warning:")[0].strip()
    result = tracelift.json("diff", tmp_path / "comparison")
    assert result["totals"][0]["change"] == pytest.approx(1, abs=0.15)

    # Without the folder's file they are still recordings that took turns.
    (tmp_path / "comparison/comparison.json").unlink()
    sides = [tmp_path / "comparison" / side for side in ("base", "new")]
    assert tracelift.json("diff", *sides)["design"] == "turns"
    assert tracelift.json("diff", *sides, "--from", "10ms")["design"] == "unknown"
    apart = [*sorted(sides[0].iterdir())[:2], "--vs", *sorted(sides[1].iterdir())[3:]]
    assert tracelift.json("diff", *apart)["design"] == "unknown"


@pytest.mark.once
def test_the_manuals_workflow_is_valid(tmp_path):
    if not (actionlint := CACHE / "actionlint/bin/actionlint").exists():
        pytest.skip("needs actionlint: scripts/install lint")
    (file := tmp_path / "performance.yml").write_text(WORKFLOW)
    assert run_tool([actionlint, file]) == ""
