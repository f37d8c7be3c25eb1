"""Filters, groupings, formats and command-line manners of top, tree and info."""

import csv
import io
import os

import pytest

from support.profiles import LEDGER, Script, column, warnings
from support.trace_writer import TraceWriter


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    script = Script(process_id=1).ticks(
        10, "Main Parse Lib.Text.Util.Split", "Serve Shop.Cart+add@3[X.Y].Invoke"
    )
    return script.ticks(5, "Main Price", start=11).save(tmp_path_factory.mktemp("shop") / "t")


SPLIT, ADD = "Lib.Text.Util.Split", "Shop.Cart+add@3[X.Y].Invoke"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--focus", "Parse|Price"], {SPLIT: 10, "Price": 5}),
        (["--focus", "Parse", "--focus=Price"], {SPLIT: 10, "Price": 5}),
        (["--focus", ADD], {ADD: 10}),
        (["--focus", ADD, "--focus", "Price"], {ADD: 10, "Price": 5}),
        (["--focus", "(?i)^lib\\."], {SPLIT: 10}),
        (["--ignore", "Parse"], {ADD: 10, "Price": 5}),
        (["--hide", "^Lib", "--focus", "Split"], {"Parse": 10}),
        (["--hide", "."], {"[hidden]": 25}),
        (["--thread", "2"], {ADD: 10}),
        (["--thread", "1,2"], {SPLIT: 10, ADD: 10, "Price": 5}),
        (["--thread", "main"], {SPLIT: 10, "Price": 5}),
        (["--thread", "Serve"], {ADD: 10}),
        (["--from", "9ms", "--to", "0.013"], {SPLIT: 2, ADD: 2, "Price": 2}),
        (["--from", "0:00.011", "--to", "1m 30s"], {"Price": 5}),
    ],
)
def test_filters(tracelift, shop, flags, expected):
    assert column(tracelift.json("top", shop, *flags), "self") == expected


def test_shares_are_of_what_the_filters_keep(tracelift, shop):
    result = tracelift.json("top", shop, "--focus", "Price")
    assert (result["busy_ticks"], column(result, "self_share")) == (5, {"Price": 1})


def test_times_count_from_the_start_of_each_merged_capture(tracelift, shop):
    assert column(tracelift.json("top", shop, shop, "--from", "11ms"), "self") == {"Price": 10}


def test_a_filter_that_matches_nothing_says_so(tracelift, shop):
    result = tracelift.json("top", shop, "--focus", "Prise", "--thread", "9")
    assert warnings(result) == ["NO_MATCH", "NO_MATCH", "ALL_FILTERED"]
    assert "Did you mean Price?" in result["warnings"][0]["message"]


def test_a_runaway_pattern_is_refused(tracelift, tmp_path):
    path = Script().tick(1, "a" * 60 + "b").save(tmp_path / "t")
    assert (
        tracelift.json("top", path, "--focus", "(a+)+$", status=3)["error"]["code"]
        == "LIMIT_EXCEEDED"
    )


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("module", {"App": 25}),
        ("namespace", {"Lib.Text": 10, "Shop": 10, "App": 5}),
        ("thread", {"Thread 1 (main)": 15, "Thread 2 (App.T.Serve)": 10}),
    ],
)
def test_groupings(tracelift, shop, by, expected):
    assert column(tracelift.json("top", shop, "--by", by), "self", by + "s") == expected


def test_rows_are_sorted_and_limited(tracelift, shop):
    result = tracelift.json("top", shop, "--sort", "total", "-n1")
    assert (column(result, "total"), result["rows_left_out"]) == ({"Main": 15}, 5)


def test_the_tree_prints_plain_recursion_as_one_row(tracelift, tmp_path):
    writer = TraceWriter()
    writer.method(0, 0x1000, 16, "App.T.Walk")
    writer.method(0, 0x2000, 16, "App.T.Visit")
    for ms, stack in enumerate([[0x1001] * 5, [0x2001] + [0x1001] * 7], 1):
        writer.sample(ms, stack)
    trace = writer.save(tmp_path / "walk.nettrace")
    lines = tracelift("tree", trace).stdout.splitlines()
    rows = [line[lines[2].index("Function") :] for line in lines[3:]]
    assert rows == ["App.T.Walk \u00d75", "\u203a App.T.Walk \u00d72", "\u203a App.T.Visit"]
    assert len(tracelift.json("tree", trace)["nodes"]) == 8


def test_the_tree_draws_forks_and_says_what_it_leaves_out(tracelift, shop):
    lines = tracelift("tree", shop, "--thread", 1).stdout.splitlines()
    start = lines[2].index("Function")
    assert [line[start:] for line in lines[3:]] == [
        "App.T.Main",
        "├─App.T.Parse",
        f"│ › {SPLIT}",
        "└─App.T.Price",
    ]
    for flags, names in [
        (["--depth", 1], {"Main"}),
        (["--min-share", "50%"], {"Main", "Parse", SPLIT}),
    ]:
        result = tracelift.json("tree", shop, "--thread", 1, *flags)
        assert (set(column(result, "total", "nodes")), result["truncated"]) == (names, True)


@pytest.mark.parametrize("command", ["top", "tree"])
def test_csv_and_markdown_come_from_the_same_table(tracelift, shop, command):
    rows = tracelift.json(command, shop)["functions" if command == "top" else "nodes"]
    parsed = list(csv.DictReader(io.StringIO(tracelift(command, shop, "--format", "csv").stdout)))
    assert [list(row) for row in parsed] == [list(row) for row in rows]
    assert [(row["name"], float(row["total"])) for row in parsed] == [
        (row["name"], row["total"]) for row in rows
    ]
    table = [
        line
        for line in tracelift(command, shop, "--format", "markdown").stdout.splitlines()
        if line.startswith("|")
    ]
    assert [line.split("`")[1] for line in table[2:]] == [row["display"] for row in rows]


def test_info_in_every_format(tracelift, shop):
    assert ["Samples", "25"] in [
        line.split() for line in tracelift("info", shop).stdout.splitlines()
    ]
    assert (
        next(csv.DictReader(io.StringIO(tracelift("info", shop, "--format", "csv").stdout)))[
            "samples"
        ]
        == "25"
    )
    assert "| Samples | `25` |" in tracelift("info", shop, "--format", "markdown").stdout


def test_hostile_names_stay_text(tracelift, tmp_path):
    name = '=cmd|"x",\x1b[2J\n</script>`\u202e.Run'
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x40, name)
    trace.sample(1, [0x1000])
    path = trace.save(tmp_path / "t")
    assert tracelift.json("top", path)["functions"][0]["name"] == name
    outputs = {
        form: tracelift("top", path, "--format", form).stdout
        for form in ("text", "json", "csv", "markdown")
    }
    assert not any("\x1b" in text or "\u202e" in text for text in outputs.values())
    shown = '=cmd|"x",\\x1b[2J\\x0a</script>`\\u202e.Run'
    assert shown in outputs["text"]
    assert next(csv.DictReader(io.StringIO(outputs["csv"])))["name"] == "'" + shown
    assert "`` " + shown.replace("|", "\\|") + " ``" in outputs["markdown"]


@pytest.mark.parametrize("command", ["top", "tree", "info"])
@pytest.mark.parametrize("columns", [60, 80, 120])
def test_text_fits_the_terminal(tracelift, command, columns):
    screen = tracelift.on_terminal(command, LEDGER, columns=columns, env={"NO_COLOR": "1"})
    lines = [line.rpartition("\x1b[K")[2] for line in screen.split("\n")]
    assert max(map(len, lines)) <= columns
    assert "\x1b" not in "".join(lines)


def test_a_trace_without_samples_says_what_it_holds(tracelift, tmp_path):
    trace = TraceWriter()
    trace.event(1, 1, provider="My-Source")
    result = tracelift.json("top", trace.save(tmp_path / "t"))
    assert (result["functions"], warnings(result)) == ([], ["NO_SAMPLES"])
    assert "1 event of My-Source" in result["warnings"][0]["message"]
    assert "tracelift record" in result["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["tpo"], "Did you mean top?"),
        (["top"], "needs a capture"),
        (["top", "x", "--focsu", "a"], "Did you mean --focus?"),
        (["top", "x", "-z"], "top --help"),
        (["top", "x", "--metric", "wal"], "Did you mean wall?"),
        (["top", "x", "--strict=no"], "takes no value"),
        (["top", "x", "-n", "-1"], "whole number"),
        (["top", "x", "--from", "1,5s"], "such as 1.5s"),
        (["top", "x", "--from", "2", "--to", "1"], "before --to"),
        (["top", "x", "--focus", "("], "not a valid pattern"),
        (["tree", "x", "--min-share", "lots"], "percentage"),
    ],
)
def test_wrong_usage_exits_with_2_and_a_hint(tracelift, words, hint):
    assert hint in tracelift(*words, status=2).stderr
    assert tracelift(*words, "--json", status=2).json()["error"]["code"] == "USAGE"


def test_every_command_has_help_with_examples(tracelift):
    commands = [
        line.split()[0] for line in tracelift("--help").stdout.splitlines() if line.startswith("  ")
    ]
    assert {"info", "top", "tree"} <= set(commands)
    for command in commands:
        assert (
            f"tracelift {command}" in tracelift(command, "--help").stdout.partition("Examples")[2]
        )
    assert tracelift("--version").stdout.startswith("tracelift ")


def test_a_closed_pipe_is_no_error_and_a_full_disk_is(tracelift):
    reader, writer = os.pipe()
    os.close(reader)
    assert tracelift("top", LEDGER, stdout=writer).stderr == ""
    os.close(writer)
    with open("/dev/full", "wb") as full:
        assert "No space left" in tracelift("top", LEDGER, stdout=full, status=3).stderr


def test_a_tree_folds_recursion_before_it_limits_its_rows(tracelift, tmp_path):
    deep = "Main " + "Down " * 90
    trace = Script().ticks(50, deep + "Spin").ticks(2, "Main Down Down", start=51)
    rows = tracelift("tree", trace.save(tmp_path / "t"), "-n", "3").stdout.splitlines()[-3:]
    assert [row.split("App.T.")[1] for row in rows] == ["Main", "Down ×90", "Spin"]
    assert rows[1].split()[:2] == ["52.0", "ms"]
    assert " 2.0 ms  › " in rows[1]


def test_in_a_tree_of_callers_only_the_callee_has_self_time(tracelift, tmp_path):
    trace = Script().ticks(3, "Main Work Leaf").ticks(2, "Main Work Leaf Deeper", start=4)
    nodes = tracelift.json("tree", trace.save(tmp_path / "t"), "--callers", "Leaf")["nodes"]
    assert [(node["total"], node["self"]) for node in nodes] == [(5, 3), (5, 0), (5, 0)]
