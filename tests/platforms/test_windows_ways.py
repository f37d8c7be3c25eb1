"""Paths, pipes and the console, as a Windows user has them."""

import shutil
import zipfile

import pytest

from support.editor import Editor
from support.storefront import STOREFRONT, check_leak, unpack
from support.tools import run_tool


def with_drive(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.mark.parametrize("name", ["my shop", "記録 ñ", "/".join(["long" * 20] * 4)])
def test_drive_letters_and_backslashes(windows, tmp_path, name):
    folder = with_drive(unpack(STOREFRONT, tmp_path / name))
    for path in (folder, folder + "\\", folder + "\\trace.nettrace"):
        assert "// #hot-fraud" in windows("lines", path).stdout
    for _ in range(2):  # The second replaces the first.
        windows("report", folder, "-o", folder + ".html")
    assert "fraudSurcharge" in (tmp_path / f"{name}.html").read_text()


def test_names_that_are_made_from_a_folder(windows, tmp_path):
    unpack(STOREFRONT, tmp_path / "shop")
    windows("pack", ".\\shop\\")
    windows("convert", ".\\shop\\")
    assert {"shop.tar.zst", "shop.speedscope.json"} < {file.name for file in tmp_path.iterdir()}
    assert "inside the recording" in windows("pack", "shop", "-oSHOP\\symbols\\a", status=2).stderr


def test_an_input_is_not_overwritten_under_another_spelling(windows, tmp_path):
    windows("convert", with_drive(STOREFRONT), "-o", "a.pb.gz")
    assert "is an input" in windows("convert", "a.pb.gz", "-o", ".\\A.PB.GZ", status=2).stderr


def test_wildcards(windows, tmp_path):
    unpack(STOREFRONT, tmp_path / "runs/shop")
    check_leak(windows.json("leaks", "runs\\*\\HEAP-00?.nettrace*"))
    assert "none*" in windows("top", "none*", status=3).stderr


def test_pipes_are_binary(windows, native, tmp_path):
    words = ["convert", "-", "--format", "perfetto", "-o", "-"]
    expected = native(*words, stdin=STOREFRONT).stdout_bytes
    assert b"\n" in expected and b"\x1a" in STOREFRONT.read_bytes()
    assert windows(*words, stdin=STOREFRONT).stdout_bytes == expected


def test_names_in_a_zip(windows, tmp_path):
    with zipfile.ZipFile(
        tmp_path / "shop.zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for file in unpack(STOREFRONT, tmp_path / "記録").rglob("*"):
            archive.write(file, file.relative_to(tmp_path))
    shutil.rmtree(tmp_path / "記録")
    assert "// #hot-fraud" in windows("lines", "shop.zip").stdout
    assert "記録" in windows("info", "shop.zip").stdout


def test_a_suggested_command_is_quoted_for_cmd_and_powershell(windows, tmp_path):
    said = windows("convert", with_drive(STOREFRONT), "-o", ".\\my shop.pb.gz").stdout
    assert '".\\my shop.pb.gz"' in said


def test_the_console_gets_colour_and_any_character(windows, tmp_path):
    shutil.copy(STOREFRONT, tmp_path / "é€.tar.zst")
    screen = windows.on_terminal("info", "é€.tar.zst")
    assert "é€" in screen and "[1m" in screen
    assert "\x1b" not in windows("info", "é€.tar.zst").stdout


def test_the_language_server(windows, tmp_path):
    source = next(unpack(STOREFRONT, tmp_path / "shop").rglob("Pricing.fs"))
    text, source = source.read_text(), tmp_path / "src/Pricing.fs"
    document = {"uri": source.as_uri().replace("file://", "file:///z%3A")}
    editor = Editor(windows, "shop")
    editor.initialize()
    editor.tell("textDocument/didOpen", textDocument={**document, "text": text})
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 1000, "character": 0}}
    hints = editor.ask("textDocument/inlayHint", textDocument=document, range=whole)
    lines = [text.splitlines()[hint["position"]["line"]] for hint in hints]
    assert any("#hot-fraud" in line for line in lines)
    editor.close()


def test_it_needs_only_the_systems_libraries(unpacked):
    dump = run_tool(["x86_64-w64-mingw32-objdump", "-p", unpacked("win-x64")])
    needed = {line.split()[-1].lower() for line in dump.splitlines() if "DLL Name" in line}
    assert "kernel32.dll" in needed <= {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "ntdll.dll"}
