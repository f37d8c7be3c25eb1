"""A real VS Code with the extension installed: code-server, shown in Chromium."""

import contextlib
import json
import re
import time

from devkit.cache import CACHE, ROOT
from devkit.process import RunningProgram
from support.paths import BINARY
from support.tools import run_tool

CODE_SERVER = CACHE / "code-server"
QUIET_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "editor.minimap.enabled": False,
    "editor.wordWrap": "off",
    "files.autoSave": "off",
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    "tracelift.processes": ["nothing-yet"],
}
# Each line's code, and the texts that decorations put after it.
LINES = """[...document.querySelectorAll('.editor-instance .view-line')].map((line) => [
  line.textContent.replaceAll('\\u00a0', ' '),
  [...line.querySelectorAll('span')].map((span) => getComputedStyle(span, '::after').content)
    .filter((text) => text.startsWith('"')).map((text) => text.slice(1, -1)),
])"""


def until(read, is_wanted=bool, seconds=90):
    """Reads until the value is wanted, and returns it."""
    deadline = time.monotonic() + seconds
    while not is_wanted(value := read()):
        assert time.monotonic() < deadline, f"after {seconds} s it is still {value!r}"
        time.sleep(0.2)
    return value


@contextlib.contextmanager
def running_vscode(browser, home, workspace):
    server = [CODE_SERVER / "bin/node", CODE_SERVER / "share/code-server/out/node/entry.js"]
    server += ["--user-data-dir", home / "user", "--extensions-dir", home / "extensions"]
    env = {"EXTENSIONS_GALLERY": "{}", "XDG_CONFIG_HOME": str(home), "XDG_DATA_HOME": str(home)}
    package = run_tool([ROOT / "scripts/package-extension", BINARY, home]).strip()
    run_tool([*server, "--install-extension", package], env)
    (home / "user/User").mkdir(parents=True, exist_ok=True)
    (home / "user/User/settings.json").write_text(json.dumps(QUIET_SETTINGS))
    flags = "--disable-telemetry --disable-update-check --disable-workspace-trust --disable-proxy"
    command = [*server, "--bind-addr", "127.0.0.1:0", "--auth", "none", *flags.split()]
    with RunningProgram(command, env) as running:
        try:
            address = until(lambda: re.search(r"http://127.0.0.1:(\d+)", running.read_line()))
            size = {"width": 1900, "height": 1000}
            page = browser.visit(address[1], f"/?folder={workspace}", viewport=size)
            yield Editor(page, workspace)
        finally:
            running.process.terminate()


class Editor:
    def __init__(self, page, workspace):
        self.page, self.workspace = page, workspace
        self._settings = {}
        self.panel = page.frameLocator("iframe.webview:visible").frameLocator("#active-frame")
        page.locator(".activitybar").getByLabel("tracelift").first().waitFor(timeout=180_000)

    def configure(self, settings):
        self._settings.update(settings)
        (self.workspace / ".vscode").mkdir(exist_ok=True)
        (self.workspace / ".vscode/settings.json").write_text(json.dumps(self._settings))

    def set_theme(self, theme):
        """It is "Light" or "Dark"."""
        self.configure({"workbench.colorTheme": f"{theme} Modern"})
        self.page.locator(f".monaco-workbench.{'vs-dark' if theme == 'Dark' else 'vs'}").waitFor()

    @contextlib.contextmanager
    def running(self, program, *args):
        """Starts the program, and lists it alone, so that no click can reach another process."""
        with program.start(*args) as target:
            self.configure({"tracelift.processes": [str(target.pid)]})
            self.process_row(target).waitFor()
            until(self.page.locator(".sidebar .monaco-list-row").count, lambda count: count == 1)
            yield target

    def pick(self, text):
        """Types into the open list, and takes the first entry with the text's last word."""
        self.page.locator(".quick-input-widget input").fill(text)
        word = text.lstrip(">").split("/")[-1].split(": ")[-1]
        self.page.locator(".quick-input-list .monaco-list-row", hasText=word).first().click()

    def quick_open(self, text):
        self.page.locator(".command-center-center").click()
        self.pick(text)

    def command(self, name):
        self.quick_open(f">{name}")

    def show_side_bar(self, name):
        tab = self.page.locator(".activitybar").getByRole("tab", name=name)
        if tab.getAttribute("aria-selected") != "true":
            tab.click()

    def process_row(self, target):
        self.show_side_bar("tracelift")
        return self.page.locator(".sidebar .monaco-list-row", hasText=f"{target.pid} ·")

    def press(self, target, button):
        """One of the buttons on a program's row."""
        row = self.process_row(target)
        row.hover()
        row.getByLabel(button).click()

    def open(self, path):
        """A file of the workspace, in the first column."""
        self.command("View: Focus First Editor Group")
        self.quick_open(path)
        self.page.locator(".tab.active", hasText=path.split("/")[-1]).waitFor()

    def marks(self, marker):
        """The texts after the visible line that ends in `// #marker`; None if there is none."""
        lines = self.page.evaluate(LINES)
        return next(
            (" | ".join(texts) for code, texts in lines if code.endswith(f"#{marker}")), None
        )

    def wait_for_mark(self, marker, text):
        return until(lambda: self.marks(marker), lambda marks: text in (marks or ""))

    def all_marks(self):
        return " | ".join(text for _, texts in self.page.evaluate(LINES) for text in texts)

    def notification(self, text):
        shown = self.page.locator(".notification-list-item-message", hasText=text).innerText()
        self.command("Notifications: Clear All Notifications")
        return shown
