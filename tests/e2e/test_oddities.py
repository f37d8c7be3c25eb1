"""Files, folders and flags as people really bring them."""

import io
import os
import shutil
import subprocess
import zipfile

import pytest

from support.paths import CORPUS
from support.profiles import Script, warnings
from support.storefront import STOREFRONT, check_leak, unpack

APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        " + bytes(200)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return unpack(STOREFRONT, tmp_path_factory.mktemp("oddities") / "shop")


def files_of(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def check_answers(tracelift, path, **options):
    check_leak(tracelift.json("leaks", path, **options))
    result = tracelift("lines", path, "-n", 1, **options)
    assert "// #hot-fraud" in result.stdout
    assert result.stderr == ""


class Pipe(io.BytesIO):
    """zipfile cannot go back in it, so the sizes follow each member's data."""

    def seek(self, *_):
        raise OSError


def zip_of(members, buffer, method=zipfile.ZIP_DEFLATED, zip64=False):
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, data in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    return buffer.getvalue()


def finder_zip(files):
    members = {"Cafe\u0301/": b"", "Cafe\u0301/.DS_Store": b"\0\0\0\1Bud1"}
    for name, data in files.items():
        members[f"Cafe\u0301/{name}"] = data
        folder, slash, base = name.rpartition("/")
        members[f"__MACOSX/Cafe\u0301/{folder}{slash}._{base}"] = APPLE_DOUBLE
    return zip_of(members, Pipe())


def powershell_zip(files):
    members = {f"my trace/{name}".replace("/", "\\"): data for name, data in files.items()}
    return zip_of(members, io.BytesIO())


def explorer_zip(files):
    """Names are in the machine's code page, which the file does not state."""
    members = {f"FOLDER/{name}": data for name, data in {**files, "Thumbs.db": b"\xd0\xcf"}.items()}
    return zip_of(members, io.BytesIO()).replace(b"FOLDER/", "記録表/".encode("cp932"))


ZIPS = {
    "Finder": finder_zip,
    "PowerShell": powershell_zip,
    "Explorer": explorer_zip,
    "zip64": lambda files: zip_of(files, Pipe(), zip64=True),
    "stored as a stream": lambda files: zip_of(files, Pipe(), zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("maker", ZIPS)
def test_a_recording_zipped_elsewhere(tracelift, recording, tmp_path, maker):
    path = tmp_path / "Archive (2).ZIP"
    path.write_bytes(ZIPS[maker](files_of(recording)))
    check_answers(tracelift, path, env={"LC_ALL": "C"})


def with_byte(offset, value):
    data = bytearray(zip_of({"trace.nettrace": b"Nettrace" * 9}, io.BytesIO()))
    data[offset] = value
    return bytes(data)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (with_byte(6, 1), "has a password. Unzip it"),
        (with_byte(8, 9), "uses Deflate64"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("\ufeffNettrace".encode("utf-16-le"), "PowerShell"),
    ],
    ids=["password", "Deflate64", "Git LFS", "redirected"],
)
def test_a_capture_that_did_not_arrive_as_one(tracelift, content, advice):
    for command in ("top", "leaks"):
        error = tracelift.json(command, "-", stdin=content, status=3)["error"]
        assert error["code"] == "UNSUPPORTED_FORMAT"
        assert advice in error["message"]


@pytest.mark.parametrize(
    "name",
    ["my 記録 (копия).trace", "100% [new] *?", "Cafe\u0301\tö", os.fsdecode(b"caf\xe9"), "—draft"],
    ids=["non-Latin", "punctuation", "accents", "Latin-1", "dash"],
)
def test_any_folder_name(tracelift, recording, tmp_path, name):
    shutil.copytree(recording, tmp_path / name)
    check_answers(tracelift, name, cwd=tmp_path, env={"LC_ALL": "C"})
    result = tracelift.json("convert", name, "-o", f"{name}.PB.GZ", cwd=tmp_path)
    assert result["outputs"][0]["format"] == "pprof"
    assert (tmp_path / f"{name}.PB.GZ").read_bytes()[:2] == b"\x1f\x8b"


def test_a_folder_that_went_through_a_memory_stick(tracelift, recording, tmp_path):
    for name, data in files_of(recording).items():
        path = tmp_path / (name if "/" in name else name.upper())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)
    (tmp_path / "desktop.ini").write_text("[.ShellClassInfo]", encoding="utf-16")
    check_answers(tracelift, tmp_path)


def test_a_read_only_folder(tracelift, recording, tmp_path):
    folder = shutil.copytree(recording, tmp_path / "shop")
    before = files_of(folder)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    # Root would write there all the same.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    options = {"cwd": folder, "wrapper": wrapper, "env": {"TMPDIR": folder, "HOME": folder}}
    try:
        check_answers(tracelift, ".", **options)
        for command in ("convert", "report"):
            error = tracelift.json(command, ".", status=3, **options)["error"]
            assert error["code"] == "PERMISSION_DENIED"
            tracelift(command, ".", "-o", "-", **options)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    assert files_of(folder) == before


@pytest.mark.parametrize(
    "command", ["events", "tree -n 0", "heap -n 0 --json", "convert -o -", "report -o -"]
)
def test_a_reader_that_leaves_early_is_no_error(tracelift, recording, command):
    with subprocess.Popen(["head", "-c1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as head:
        result = tracelift(*command.split(), recording, stdout=head.stdin)
        assert len(head.communicate()[0]) == 1
    assert "error" not in result.stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_source_with_a_byte_order_mark(tracelift, recording, tmp_path, encoding, newline):
    text = (CORPUS / "storefront-fs/Pricing.fs").read_text().replace("#hot-fraud", "größe 𝄞 値")
    (tmp_path / "src").mkdir()
    (tmp_path / "src/Pricing.fs").write_text("\ufeff" + text, encoding, newline=newline)
    shutil.copy(recording / "trace.nettrace", tmp_path)
    flags = ["--symbols", recording / "symbols", "--source", "src", "-n", 1, "-C", 100]
    shown = tracelift("lines", "trace.nettrace", *flags, cwd=tmp_path).stdout
    lines = [line.partition("│")[2][1:] for line in shown.split("\n") if "│" in line]
    assert lines == text.splitlines()


@pytest.fixture(scope="module")
def minute(tmp_path_factory):
    """A function for each of 100 seconds."""
    script = Script()
    for second in range(100):
        script.ticks(3, f"At{second}", start=second * 1000 + 100)
    return script.save(tmp_path_factory.mktemp("oddities") / "minute")


@pytest.mark.parametrize(
    "typed",
    [
        *("90", "90s", "90 S", " 90.0sec ", "90 seconds", "90000ms", "1.5m", "1.5 minutes"),
        *("1m30s", "1 min 30 secs", "0.025hr", "1:30", "00:01:30.000"),
    ],
)
def test_a_time_as_people_type_it(tracelift, minute, typed):
    names = {row["name"] for row in tracelift.json("top", minute, "--from", typed)["functions"]}
    assert names == {f"App.T.At{second}" for second in range(90, 100)}


@pytest.mark.parametrize(("typed", "types"), [("1.5 MB", 1), ("1Mi", 1), ("30000 bytes", 4)])
def test_a_size_as_people_type_it(tracelift, recording, typed, types):
    assert len(tracelift.json("leaks", recording, "--min-growth", typed)["suspects"]) == types


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["--from", "1h30"], "2m30s"),
        (["--from", "1:99"], "a time"),
        (["--from", "1,000ms"], "a time"),
        (["--metric", "allocations"], "Did you mean alloc?"),
        (["—focus", "x"], "long dash"),
    ],
)
def test_a_doubtful_value_is_refused(tracelift, minute, words, hint):
    error = tracelift("top", minute, *words, "--format", "JSON", status=2).json()["error"]
    assert hint in error["message"]


def test_a_bare_fraction_is_a_percentage_and_says_so(tracelift, minute):
    for typed, warned in (("0.05", True), ("0.05%", False), ("5", False), ("0", False)):
        result = tracelift.json("tree", minute, "--min-share", typed)
        assert ("READ_AS_PERCENT" in warnings(result)) == warned


def test_md_is_markdown(tracelift, minute):
    assert "| `App.T.At" in tracelift("top", minute, "--format", "md").stdout


@pytest.mark.parametrize("command", ["info", "top", "lines", "heap", "leaks", "gc", "convert"])
def test_a_file_name_cannot_act_on_the_terminal(tracelift, recording, tmp_path, command):
    name = "a\x1b]0;title\x07"
    (tmp_path / name).mkdir()
    for file in recording.glob("*.nettrace*"):
        shutil.copy(file, tmp_path / name / f"{name}{file.name}")
    for path, status in ((name, 0), (f"{name}.gone", 3)):
        screen = tracelift.on_terminal(command, path, cwd=tmp_path, status=status)
        assert screen
        assert "\x1b]" not in screen and "\x07" not in screen
