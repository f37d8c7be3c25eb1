"""The recorder's samples of the process itself, and what info makes of them."""

import csv

import pytest

from support.recording import start_recording, warning_codes
from support.trace_writer import TraceWriter

HEADER = "clock_ns,later,resident_bytes,user_ns,system_ns,threads,"
HEADER += "cpu_limit_millicores,throttled_ns\n"
ROWS = [
    "1000000000,x,4096,500000000,100000000,3,1500,70000000\n",
    "3000000000,y,8192,3000000000,600000000,5,1500,320000000\n",
    "2000000000,z,,1500000000,200000000,4,1500,\n",
]


def recording(folder, text):
    folder.mkdir(exist_ok=True)
    trace = TraceWriter()
    trace.sample(1, [0x1010])
    trace.save(folder / "trace.nettrace")
    if text is not None:
        (folder / "process.csv").write_text(text, newline="")
    return folder


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_info_counts_from_the_first_sample(tracelift, tmp_path, ending):
    unfinished = "4000000000,w,9"
    text = "".join([HEADER, *ROWS, unfinished]).replace("\n", ending)
    info = tracelift.json("info", recording(tmp_path, text))
    assert (info["cores_used"], info["user_ms"], info["system_ms"]) == (1.5, 2500, 500)
    assert (info["cpu_limit_cores"], info["throttled_ms"]) == (1.5, 250)
    assert (info["peak_resident_bytes"], info["memory_limit_bytes"]) == (8192, None)
    assert info["process"] == [
        {"time_ms": 0, "resident_bytes": 4096, "cpu_ms": 0, "threads": 3},
        {"time_ms": 1000, "resident_bytes": None, "cpu_ms": 1100, "threads": 4},
        {"time_ms": 2000, "resident_bytes": 8192, "cpu_ms": 3000, "threads": 5},
    ]
    assert "DAMAGED_BLOCKS" not in warning_codes(info)


@pytest.mark.parametrize("text", [None, "", "pid,name\n1,init\n", HEADER + ROWS[0]])
def test_without_two_samples_the_figures_are_unknown(tracelift, tmp_path, text):
    info = tracelift.json("info", recording(tmp_path, text))
    assert (info["cores_used"], info["system_ms"]) == (None, None)
    assert "DAMAGED_BLOCKS" not in warning_codes(info)


@pytest.mark.parametrize("line", ["7,x,-1,0,0,1,,\n", "7,x\n", "9" * 30 + ",x,1,0,0,1,,\n"])
def test_a_damaged_line_is_reported_and_left_out(tracelift, tmp_path, line):
    info = tracelift.json("info", recording(tmp_path, "".join([HEADER, line, *ROWS])))
    assert (len(info["process"]), "DAMAGED_BLOCKS" in warning_codes(info)) == (3, True)


def test_rows_beyond_any_recordings_length_are_left_out(tracelift, tmp_path):
    """Packed, they take next to no room, and each takes forty times its size in memory."""
    result = tracelift.json("top", recording(tmp_path, "clock_ns\n" + "1\n" * 3_000_007))
    assert [warning for warning in result["warnings"] if " 7 lines" in warning["message"]]


def test_a_file_that_a_spreadsheet_saved_is_read_or_reported(tracelift, tmp_path):
    text = "".join([HEADER, *ROWS])
    assert tracelift.json("info", recording(tmp_path, "\ufeff" + text))["cores_used"] == 1.5
    info = tracelift.json("info", recording(tmp_path, text.replace(",", ";")))
    assert (info["cores_used"], "DAMAGED_BLOCKS" in warning_codes(info)) == (None, True)


def test_recordings_that_overlap_share_their_time(tracelift, tmp_path):
    recording(tmp_path / "a", "".join([HEADER, *ROWS]))
    recording(tmp_path / "b", "".join([HEADER, ROWS[1], ROWS[2]]))
    info = tracelift.json("info", tmp_path)
    assert (info["cores_used"], info["process"]) == ((3000 + 1900) / 2000, [])


def test_the_recorder_samples_what_the_program_measures(tracelift, puppet, tmp_path):
    folder = tmp_path / "r"
    with puppet.start("burn 1") as target:
        target.read_line()
        run = start_recording(tracelift, folder, "-p", target.pid, "--no-cpu", "--heap-every", "1h")
        target.ask("burn 600")
        target.ask("grow 2000000")  # 48 MB
        tracelift("snapshot", "-p", target.pid, "-o", folder)
    run.finish()
    info = tracelift.json("info", folder)
    last = info["process"][-1]
    assert last["cpu_ms"] == info["user_ms"] + info["system_ms"] >= 600
    assert info["cores_used"] == pytest.approx(last["cpu_ms"] / last["time_ms"], rel=0.01)
    with (folder / "process.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["before_snapshot"] == "1"]
    first, second = (int(row["anonymous_bytes"]) for row in rows)
    assert 48e6 < second - first < 100e6


def speed_probes(folder):
    with (folder / "process.csv").open() as file:
        return [int(row["probe_ns"]) for row in csv.DictReader(file) if row["probe_ns"]]


def test_the_machines_speed_is_probed_only_beside_a_launched_program(tracelift, dotnet, tmp_path):
    program = dotnet.build("puppet")
    tracelift("record", "-o", tmp_path / "launched", "--", *program.command("burn 400"), stdin=b"")
    probes = speed_probes(tmp_path / "launched")
    assert len(probes) >= 3
    assert 200 < min(probes) < 1_000_000
    with program.start() as target:
        run = start_recording(tracelift, tmp_path / "attached", "-p", target.pid)
        target.ask("burn 200")
    run.finish()
    assert speed_probes(tmp_path / "attached") == []
