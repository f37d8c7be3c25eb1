"""How quickly `lsp` answers on the large CPU trace, and follows a recording."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from devkit.cache import ROOT
from devkit.language_client import LanguageClient
from harness.bench import Bench

SHOP = ROOT / "corpus/recordings/storefront-fs.tar.zst"
STARTS = 5
REFRESHES = 4 * 3600  # An hour's worth, each of which finds a change.


@contextmanager
def server(bench: Bench, workspace: Path, *words: object) -> Iterator[tuple[LanguageClient, int]]:
    command = [str(word) for word in (bench.tracelift, "lsp", *words)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        client = LanguageClient(process.stdin, process.stdout)
        client.initialize(workspace)
        yield client, process.pid


def seconds_for(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def slowest_request(client: LanguageClient, file: Path) -> float:
    """Each follows an edit, so the lines have to be placed again."""
    position = {"line": next(iter(client.hints(file))), "character": 0}
    requests: list[Callable[[], object]] = [
        lambda: client.hints(file),
        lambda: client.about(file, "textDocument/codeLens"),
        lambda: client.about(file, "textDocument/hover", position=position),
    ]
    times = []
    for index, request in enumerate(requests * 20):
        client.change(file, {"text": f"// {index}\n{file.read_text()}"})
        times.append(seconds_for(request))
    return max(times)


def large_trace(bench: Bench) -> None:
    trace, program = bench.trace("busy-large"), bench.workload("busy")
    file, starts, slowest = program.source / "Program.cs", [], 0.0
    top = bench.measure("busy-large: `tracelift top`", [bench.tracelift, "top", trace])
    for _ in range(STARTS):
        start = time.perf_counter()
        with server(bench, program.source, trace, "--symbols", program.output) as (client, _):
            client.open(file)
            if not client.hints(file):
                raise RuntimeError(f"{trace} is of another build of busy: delete it")
            starts.append(time.perf_counter() - start)
            slowest = max(slowest, slowest_request(client, file))
    bench.at_most("time to the first hints against `top`", statistics.median(starts) / top.wall, 2)
    bench.at_most("slowest later request", 1000 * slowest, 20, " ms")


def resident_kilobytes(pid: int) -> int:
    found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


def growing_recording(bench: Bench) -> None:
    (folder := bench.scratch / "shop.trace").mkdir()
    subprocess.run(["tar", "--zstd", "-xf", SHOP, "-C", folder, "--strip-components=1"], check=True)
    snapshot = folder / "heap-004.nettrace.zst"
    withheld = snapshot.rename(bench.scratch / "withheld")
    with server(bench, ROOT / "corpus/storefront-fs", folder) as (client, pid):
        client.wait_for("tracelift/changed")
        withheld.rename(snapshot)
        shown = seconds_for(lambda: client.wait_for("tracelift/changed"))
        sizes = []
        for index in range(REFRESHES):
            os.utime(snapshot if index % 2 else folder / "trace.nettrace", ns=(index, index))
            client.ask("tracelift/refresh")
            sizes.append(resident_kilobytes(pid))
    bench.at_most("time until a new snapshot shows", shown, 1, " s")
    tenth = REFRESHES // 10
    growth = max(sizes[-tenth:]) / max(sizes[:tenth])
    bench.at_most(
        f"memory in the last tenth of {REFRESHES:,} refreshes, over the first", growth, 1.05
    )


def run(bench: Bench) -> None:
    large_trace(bench)
    growing_recording(bench)
