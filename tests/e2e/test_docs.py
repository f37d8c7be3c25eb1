"""The manual's commands work, the outputs that it shows are real, and its links lead somewhere."""

import re
import shutil
import uuid
from dataclasses import dataclass

import pytest

from devkit.cache import ROOT
from devkit.process import RunningProgram
from support.paths import CAPTURES, CORPUS
from support.recording import manifest
from support.storefront import RECORDINGS, STOREFRONT, unpack

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]
COMMAND = re.compile(r"(    \$ |    )?(tracelift .*)")
# The shell's $0 is the binary. flamegraph.pl is someone else's, so it only has to be given text.
SHELL = 'set -eo pipefail; run=1; tracelift() { "$0" "$@"; }; flamegraph.pl() { grep .; }\n'


@dataclass(frozen=True)
class Example:
    command: str
    shown: str

    @property
    def is_checked(self):
        """It names one of the corpus's recordings, so what it shows must be what it prints."""
        return bool(re.search("storefront-|shop-fs", self.command))

    @property
    def records(self):
        return self.command.split()[1] in ("record", "snapshot", "compare")


def examples_in(page):
    lines, fenced = page.read_text().splitlines(), False
    for number, line in enumerate(lines):
        fenced ^= line.startswith("```")
        match = COMMAND.fullmatch(line)
        if match and (match[1] or fenced):
            after = "\n".join(lines[number + 1 :]) + "\n"
            shown = re.match(r"((    (?!\$ ).*)?\n)*", after)[0] if "$ t" in line else ""
            yield Example(match[2], shown)


EXAMPLES = list(dict.fromkeys(example for page in PAGES for example in examples_in(page)))


def each(examples):
    return pytest.mark.parametrize("example", examples, ids=lambda example: example.command)


def run_example(tracelift, command, folder, **options):
    __tracebackhide__ = True
    status = (0, 1) if "--fail-on" in command else 0
    return tracelift(wrapper=["bash", "-c", SHELL + command], cwd=folder, status=status, **options)


@pytest.fixture(scope="module")
def named_inputs(tracelift, tmp_path_factory):
    """The corpus, under the names that the pages use."""
    folder = tmp_path_factory.mktemp("manual")
    app = unpack(STOREFRONT, folder / "app.trace")
    fixed = unpack(RECORDINGS / "storefront-fs-fixed.tar.zst", tmp_path_factory.mktemp("fixed"))
    for name, snapshot in (("before", 1), ("after", 4), ("app", 4), ("heap-1", 1), ("heap-2", 2)):
        tracelift("convert", app, "--snapshot", snapshot, "-o", folder / f"{name}.gcdump")
    tracelift("convert", fixed, "--metric", "alloc", "-o", folder / "alloc-baseline.pb.gz")
    tracelift("convert", fixed, "-o", folder / "baseline.pb.gz")
    links = {
        **{recording.name: recording for recording in RECORDINGS.iterdir()},
        "corpus": CORPUS,
        "app.tar.zst": STOREFRONT,
        "web.trace": CAPTURES / "requests/requests-net10.tar.zst",
        "bin/Release": app / "symbols",
        "src": app / "sources",
        "runs/base/1": fixed,
        "runs/new/1": app,
    }
    for name in ("app", "after", "run-1", "new/1", "new-1"):
        links[f"{name}.nettrace"] = app / "trace.nettrace"
    for name in ("before", "run-2", "base/1", "base-1"):
        links[f"{name}.nettrace"] = fixed / "trace.nettrace"
    for name, target in links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(target)
    return folder


def squeezed(text):
    return " ".join(text.split())


def test_the_examples_are_found():
    commands = {example.command.split()[1] for example in EXAMPLES}
    assert commands >= {path.stem for path in (ROOT / "cli/commands").glob("*.c")}
    assert sum(example.is_checked for example in EXAMPLES if example.shown) >= 10


@pytest.mark.optimised
@each([example for example in EXAMPLES if not example.records])
def test_an_example(tracelift, named_inputs, example, tmp_path):
    for program in re.findall(r"\| (dot|jq) ", example.command):
        if not shutil.which(program):
            pytest.skip(f"needs {program}: scripts/install release-test")
    folder = shutil.copytree(named_inputs, tmp_path / "here", symlinks=True)
    for output in re.findall(r" -o (app\.tar\.zst)", example.command):
        (folder / output).unlink()  # It is a link into the corpus.
    printed = squeezed(run_example(tracelift, example.command, folder).stdout)
    if example.is_checked:
        for piece in re.split("[\n…]", example.shown):
            assert squeezed(piece) in printed


@pytest.fixture
def app(dotnet, tmp_path):
    """A program under a name that no other process has, so that -n finds only this one."""
    program, name = dotnet.build("echo"), f"app-{uuid.uuid4().hex}"
    for suffix in (".dll", ".runtimeconfig.json"):
        shutil.copy(program.dll.with_suffix(suffix), tmp_path / f"{name}{suffix}")
    return tmp_path / f"{name}.dll"


@each([example for example in EXAMPLES if example.records])
def test_an_example_that_records(tracelift, dotnet, app, example, tmp_path):
    command = example.command.replace(" 30s", " 300ms").replace(" 10s", " 100ms")
    if command.startswith("tracelift record") and " 300ms" not in command and " -- " not in command:
        command += " --duration 300ms"
    command = re.sub(r"dotnet \S+\.dll", f"{dotnet.sdk.host} {app}", command)
    for side in ("base", "new"):
        (tmp_path / "runs" / side).mkdir(parents=True)
    if command.startswith("tracelift compare"):
        command = command.replace(" --budget 2m", "").replace(" compare ", " compare --budget 1ms ")
        run_example(tracelift, command, tmp_path, env=dotnet.sdk.env)
        assert len(list(tmp_path.rglob("manifest.json"))) == 2
        return
    if " -- " in command:
        run_example(tracelift, command, tmp_path, env=dotnet.sdk.env)
    else:
        with RunningProgram([dotnet.sdk.host, app], dotnet.sdk.env) as target:
            assert target.read_line() == "ready"
            command = command.replace("-p 4711", f"-p {target.pid}")
            run_example(tracelift, command.replace("-n storefront", f"-n {app.stem}"), tmp_path)
    (recording,) = tmp_path.rglob("manifest.json")
    assert str(app) in manifest(recording.parent)["process"]["command_line"]


def test_the_command_reference_is_current(tracelift):
    written = (ROOT / "docs/commands.md").read_text()
    assert written == tracelift("help", "--format", "markdown").stdout, "scripts/write-reference"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, CORPUS / "README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.MULTILINE)
    assert sorted(listed) == [page.name for page in MANUAL]
