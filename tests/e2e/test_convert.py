"""`convert`: the real viewers see what `top` reports, and files get the names that users expect."""

import gzip
import json
import re
import shutil
from collections import Counter

import pytest

from support.profiles import LEDGER

NAMES = ["p.speedscope.json", "p.pb.gz", "p.pftrace", "p.folded"]


def ns(milliseconds):
    return round(milliseconds * 1e6)


def by_function(amounts):
    """Adds up overloads, which an export tells apart by what follows their name."""
    totals = Counter()
    for name, amount in amounts:
        totals[re.split(r"\(| \[", name)[0]] += amount
    return +totals


def from_top(top, key, scale=ns):
    return by_function((row["name"], scale(row[key])) for row in top["functions"])


def folded_stacks(text):
    lines = (line.rsplit(" ", 1) for line in text.splitlines())
    return [(stack.split(";"), int(weight)) for stack, weight in lines]


def convert_all(tracelift, folder, *args):
    paths = [folder / name for name in NAMES]
    tracelift("convert", *args, *(word for path in paths for word in ("-o", path)))
    return paths


def kind_of(data):
    if data.startswith(b"\x1f\x8b"):
        return "gzip " + kind_of(gzip.decompress(data))
    if data.startswith(b'{"$schema"'):
        return "speedscope"
    if b"\0" not in data and re.match(rb"[^\n]+ \d+\n", data):
        return "folded"
    return "pprof" if b"nanoseconds" in data else "perfetto"


def check_viewers(tracelift, oracle, folder, *args):
    top = tracelift.json("top", "-n", "0", *args)
    speedscope, pprof, perfetto, _ = convert_all(tracelift, folder, *args)

    seen = oracle.speedscope(speedscope)
    everything, *threads = seen["profiles"]
    assert by_function(seen["self"].items()) == from_top(top, "self")
    assert everything["name"] == "All threads"
    assert everything["total"] == sum(thread["total"] for thread in threads) == ns(top["total"])

    seen = oracle.pprof(pprof)
    assert seen["warnings"] == []
    assert by_function(seen["flat"].items()) == from_top(top, "self")
    assert by_function(seen["cum"].items()) == from_top(top, "total")
    assert seen["labels"]["thread"] == by_name(threads)

    seen = oracle.perfetto(perfetto)
    assert by_function(seen["self"].items()) == from_top(top, "self_samples", int)
    assert seen["open_slices"] == 0
    own_times = oracle.perfetto(
        perfetto,
        sql="""select s.name, sum(s.dur - ifnull(c.dur, 0)) as own from slice s
               left join (select parent_id, sum(dur) as dur from slice group by 1) c
               on c.parent_id = s.id join thread_track t on t.id = s.track_id
                   where t.name is null group by 1""",
    )
    assert by_function((row["name"], row["own"]) for row in own_times) == from_top(top, "self")


def by_name(threads):
    totals = Counter()
    for thread in threads:
        totals[thread["name"]] += thread["total"]
    return totals


def test_the_viewers_agree_with_top(tracelift, oracle, tmp_path):
    check_viewers(tracelift, oracle, tmp_path, LEDGER)


def test_the_viewers_agree_with_top_on_merged_wall_time(tracelift, oracle, captures, tmp_path):
    captures = captures / "cs-mix"
    inputs = [captures / "cpu.nettrace", captures / "net8/cpu.nettrace", LEDGER]
    check_viewers(tracelift, oracle, tmp_path, "--metric", "wall", *inputs)


def test_labels_reach_pprof(tracelift, oracle, tmp_path):
    path = tmp_path / "p.pb.gz"
    result = tracelift.json("convert", LEDGER, "-o", path, "--label", "host=a b", "--label=q=x=1")
    seen = oracle.pprof(path, "samples")
    assert seen["labels"]["host"] == {"a b": result["samples"]}
    assert seen["labels"]["q"] == {"x=1": result["samples"]}


@pytest.mark.parametrize(
    "flags", [[], ["-m", "wall"], ["--hide", "checksum", "--from", "0.5s", "--to", "1.5s"]]
)
def test_exported_weights_add_up_over_threads(tracelift, tmp_path, flags):
    top = tracelift.json("top", LEDGER, "-n", "0", *flags)
    speedscope, _, _, folded = convert_all(tracelift, tmp_path, LEDGER, *flags)
    stacks = folded_stacks(folded.read_text())
    assert len({tuple(stack) for stack, _ in stacks}) == len(stacks)
    assert by_function((stack[-1], weight) for stack, weight in stacks) == from_top(top, "self")

    file = json.loads(speedscope.read_text())
    names = [frame["name"] for frame in file["shared"]["frames"]]
    assert set(names) == {name for stack, _ in stacks for name in stack}
    in_threads = Counter()
    for thread in file["profiles"][1:]:
        assert thread["endValue"] == sum(thread["weights"])
        for stack, weight in zip(thread["samples"], thread["weights"], strict=True):
            in_threads[tuple(names[frame] for frame in stack)] += weight
    del in_threads[()]
    assert in_threads == {tuple(stack): weight for stack, weight in stacks}


def test_the_program_s_known_split_survives(tracelift):
    stacks = folded_stacks(tracelift("convert", LEDGER, "--format", "folded", "-o", "-").stdout)
    own = by_function((stack[-1], weight) for stack, weight in stacks)
    shares = [weight / own.total() for _, weight in own.most_common(3)]
    assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.04)


def test_the_extension_chooses_the_format(tracelift, tmp_path):
    expected = {
        "a.json": "speedscope",
        "B.SPEEDSCOPE.JSON": "speedscope",
        "c.speedscope.json.gz": "gzip speedscope",
        "d.pb.gz": "gzip pprof",
        "e.pprof": "gzip pprof",
        "f.pb": "pprof",
        "g.pftrace": "perfetto",
        "h.perfetto-trace.GZ": "gzip perfetto",
        "i.collapsed": "folded",
        "j.txt": "folded",
    }
    flags = [f"--output={name}" for name in expected]
    result = tracelift.json("convert", LEDGER, "--format", "folded", *flags, cwd=tmp_path)
    assert {path.name: kind_of(path.read_bytes()) for path in tmp_path.iterdir()} == expected
    assert [
        (output["path"], output["format"], output["bytes"]) for output in result["outputs"]
    ] == [
        (name, kind.split()[-1], (tmp_path / name).stat().st_size)
        for name, kind in expected.items()
    ]


@pytest.mark.parametrize(
    ("flags", "name", "kind", "advice"),
    [
        ([], "fs-ledger.speedscope.json", "speedscope", "speedscope.app"),
        (["--format", "PPROF"], "fs-ledger.pb.gz", "gzip pprof", "go tool pprof"),
        (["--format", "perfetto", "-o", "."], "fs-ledger.pftrace", "perfetto", "ui.perfetto.dev"),
        (["--format", "folded", "-o", "a.json"], "a.json", "folded", "flamegraph.pl"),
        (["-o", "it's.pb"], "it's.pb", "pprof", "8080 'it'\\''s.pb'\n"),
    ],
)
def test_one_file_is_written_and_explained(tracelift, tmp_path, flags, name, kind, advice):
    said = tracelift("convert", LEDGER, *flags, cwd=tmp_path).stdout
    assert {path.name: kind_of(path.read_bytes()) for path in tmp_path.iterdir()} == {name: kind}
    assert name in said
    assert advice in said


def test_pipes_give_the_same_bytes_as_files(tracelift, tmp_path):
    paths = convert_all(tracelift, tmp_path, LEDGER)
    capture = LEDGER.read_bytes()
    for path, name in zip(paths, ["speedscope", "pprof", "perfetto", "folded"], strict=True):
        piped = tracelift("convert", "-", "--format", name, "-o", "-", stdin=capture)
        assert piped.stdout_bytes == path.read_bytes()
    tracelift("convert", "-", stdin=capture, cwd=tmp_path)
    assert (tmp_path / "profile.speedscope.json").read_bytes() == paths[0].read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "a.json", "-o", "b.xyz"], "--format"),
        (["-o", "a.pftrce"], "Did you mean .pftrace?"),
        (["-o", "a.html"], "tracelift report"),
        (["-o", "a.json.zst"], ".gz"),
        (["-o", "a.nettrace", "--format", "pprof"], "only read"),
        (["-o", ""], "empty"),
        (["-o", "-", "-o", "-"], "one result"),
        (["-o", "-", "--json"], "one result"),
        (["--format", "prof"], "Did you mean pprof?"),
        (["-o", "a.pb", "--label", "host"], "a key and a value"),
        (["-o", "a.pb", "--label", "thread=1"], "another key"),
        (["-o", "a.pb", "--label", "a=1", "--label", "a=2"], "twice"),
    ],
)
def test_wrong_usage_writes_nothing(tracelift, tmp_path, flags, message):
    assert message in tracelift("convert", LEDGER, *flags, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_binary_output_is_kept_off_a_terminal(tracelift):
    assert "binary" in tracelift.on_terminal("convert", LEDGER, "--format=pprof", "-o-", status=2)


def test_a_label_that_goes_nowhere_is_a_warning(tracelift, tmp_path):
    result = tracelift.json("convert", LEDGER, "--label", "a=b", cwd=tmp_path)
    assert "OPTION_UNUSED" in [warning["code"] for warning in result["warnings"]]


def test_an_empty_profile_is_an_error_and_keeps_the_old_file(tracelift, tmp_path):
    old = tmp_path / "old.json"
    old.write_text("old")
    result = tracelift("convert", LEDGER, "-o", old, "--from", "1h", "--json", status=3)
    assert json.loads(result.stdout)["error"]["code"] == "NO_DATA"
    assert result.stderr.count("filters") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_overwritten(tracelift, tmp_path):
    capture = shutil.copy(LEDGER, tmp_path / "capture.json")
    assert "is an input" in tracelift("convert", capture, "-o", capture, status=2).stderr
    assert capture.read_bytes() == LEDGER.read_bytes()


def test_a_file_that_cannot_be_written_is_named(tracelift, tmp_path):
    path = tmp_path / "missing/a.pb.gz"
    assert str(path) in tracelift("convert", LEDGER, "-o", path, status=3).stderr


def test_the_viewers_agree_with_top_on_allocations(tracelift, oracle, captures, tmp_path):
    args = ["--metric", "alloc", captures / "cs-mix/alloc-sampled.nettrace"]
    own = from_top(tracelift.json("top", "-n", "0", *args), "self", int)
    types = tracelift.json("top", "-n", "0", "--by", "type", *args)["types"]
    speedscope, pprof, perfetto, _ = convert_all(tracelift, tmp_path, *args)
    assert by_function(oracle.speedscope(speedscope)["self"].items()) == own
    seen = oracle.pprof(pprof)
    assert by_function(seen["flat"].items()) == own
    assert seen["labels"]["type"] == {row["name"]: row["total"] for row in types}
    rows = oracle.perfetto(
        perfetto,
        sql="""select f.name, a.size from heap_profile_allocation a
               join stack_profile_callsite c on c.id = a.callsite_id
               join stack_profile_frame f on f.id = c.frame_id""",
    )
    assert by_function((row["name"], row["size"]) for row in rows) == own


def test_many_warnings_do_not_hide_why_nothing_is_written(tracelift, captures, tmp_path):
    shutil.copy(captures / "cs-mix/cpu.nettrace", tmp_path)
    words = ["convert", tmp_path, "--from", "1h", "-o", "-"]
    reason = tracelift(*words, status=3).stderr.splitlines()[-1]
    assert "filters" in reason
    for number in range(250):
        (tmp_path / f"{number}.data").write_bytes(b"PERFILE2" + bytes(100))
    lines = tracelift(*words, status=3).stderr.splitlines()
    assert lines[-2:] == ["warning: further warnings like these are left out.", reason]
