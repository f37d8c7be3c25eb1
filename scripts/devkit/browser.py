"""Headless Chromium from Python, by way of playwright-core and tests/oracles/browser.js."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from devkit.cache import CACHE, ROOT
from devkit.process import RunningProgram

ORACLES = ROOT / "tests/oracles"
VIEWERS = CACHE / "viewers"
NODE = shutil.which("node", path=CACHE / "node/bin") or shutil.which("node")
# Playwright's methods that only narrow a choice of elements, and so wait for the call after them.
_NARROWING = ("locator", "frameLocator", "first", "last", "nth", "filter", "getBy")

Steps = list[tuple[str, list[Any] | None]]


def viewers_installed() -> bool:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    return bool(chromium and NODE and (VIEWERS / "perfetto-ui").exists())


class Browser(RunningProgram):
    """One page is open at a time."""

    def __init__(self) -> None:
        super().__init__([NODE, ORACLES / "browser.js"])

    def request(self, *request: object) -> Any:
        reply = json.loads(self.ask(json.dumps(request, default=str)))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["value"]

    def open(self, file: Path, fragment: str = "", **options: object) -> "Page":
        """Loads a local file. `options` are those of Playwright's newContext, as `colorScheme`."""
        self.request("open", file.resolve().as_uri() + fragment, options)
        return Page(self, [])

    def visit(self, port: int, path: str, **options: object) -> "Page":
        """As `open`, for a server on this machine."""
        self.request("open", f"http://127.0.0.1:{port}{path}", options)
        return Page(self, [])


class Page:
    """Playwright's page under its JavaScript names. Keyword arguments become the options object.

    page.locator("tr").nth(2).innerText()    page.keyboard.press("Enter")
    page.evaluate("location.hash")           page.screenshot(path=file)
    """

    def __init__(self, browser: Browser, steps: Steps) -> None:
        self._browser = browser
        self._steps = steps

    @property
    def errors(self) -> list[str]:
        """Console errors, uncaught exceptions and dialogs so far."""
        return list(self._browser.request("seen")["errors"])

    @property
    def requests(self) -> list[str]:
        """Every address that the page has asked for, besides its own."""
        return list(self._browser.request("seen")["requests"])

    def __getattr__(self, name: str) -> "Page":
        if name.startswith("_"):
            raise AttributeError(name)
        return Page(self._browser, [*self._steps, (name, None)])

    def __call__(self, *args: object, **options: object) -> Any:
        name = self._steps[-1][0]
        steps: Steps = [*self._steps[:-1], (name, [*args, options] if options else [*args])]
        if name.startswith(_NARROWING):
            return Page(self._browser, steps)
        return self._browser.request("follow", steps)
