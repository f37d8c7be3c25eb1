"""What the tests of the flight recorder share."""

import json
import signal
from collections import Counter

from support.recording import wait_until


def segments(folder, series="trace"):
    return sorted(int(path.name[:6]) for path in folder.glob(f"{series}.segments/0*"))


def totals(tracelift, *args):
    rows = tracelift.json("top", *args, "-n", 0)["functions"]
    return Counter({row["name"]: row["total"] for row in rows})


def thrown_numbers(tracelift, *args):
    lines = tracelift("events", *args, "--filter", "ExceptionThrown$", "--json").stdout.splitlines()
    return sorted(int(json.loads(line)["fields"]["ExceptionMessage"]) for line in lines)


def stop(run):
    run.signal(signal.SIGINT)
    return run.finish()


def said(run, text, times=1):
    wait_until(lambda: run.output().stderr.count(text) >= times, f"the recorder to say {text!r}")


def saved(folder):
    return sorted(path.name for path in folder.glob("saved/*"))
