"""The size of the page for the large traces, and how soon it answers in Chromium."""

import statistics
from pathlib import Path

from devkit.browser import Browser, viewers_installed
from harness.bench import Bench, markdown_table, seconds
from harness.traces import MEGABYTE

MOST_MEGABYTES = 10
MOST_SECONDS = 2
RUNS = 3

# The page's clock starts with the navigation. Two frames after it is drawn, the graph is shown.
UNTIL_DRAWN = """async () => {
  while (!document.querySelector('.frame')) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now() / 1000;
}"""
UNTIL_CHANGED = """async (setting) => {
  const start = performance.now();
  location.hash = `view=profile&${setting}`;
  await new Promise((resolve) => addEventListener('hashchange', resolve));
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""
CHANGES = {
    "Search": "q=work",
    "Range": "from=1&to=20",
    "Invert": "inverted=1",
    "Threads": "threads=1",
}


def time_page(browser: Browser, file: Path) -> list[float]:
    """Until the flame graph is on the screen, then for each change."""
    page = browser.open(file, "#view=profile")
    times = [page.evaluate(f"({UNTIL_DRAWN})()")]
    times += [page.evaluate(f"({UNTIL_CHANGED})('{setting}')") for setting in CHANGES.values()]
    if page.errors:
        raise RuntimeError(f"{file.name}: {page.errors}")
    return times


def run(bench: Bench) -> None:
    if not viewers_installed():
        raise RuntimeError("Chromium and Playwright are missing: run scripts/install viewers")
    rows = []
    for name in ("busy-large", "idle-large"):
        file = bench.scratch / f"{name}.html"
        command = [bench.tracelift, "report", bench.trace(name), "-o", file]
        bench.measure(f"{name}: `tracelift report`", command, output=file)
        with Browser() as browser:
            runs = [time_page(browser, file) for _ in range(RUNS)]
        medians = [statistics.median(times) for times in zip(*runs, strict=True)]
        rows.append([name, *map(seconds, medians)])
        bench.at_most(f"{name}: page size", file.stat().st_size / MEGABYTE, MOST_MEGABYTES, " MB")
        bench.at_most(f"{name}: interactive after", medians[0], MOST_SECONDS, " s")
    bench.note(f"In headless Chromium without a GPU, the median of {RUNS} loads:")
    bench.note(markdown_table(["Page", "Flame graph shown", *CHANGES], rows))
