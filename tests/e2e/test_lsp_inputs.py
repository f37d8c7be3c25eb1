"""What `tracelift lsp` makes of inputs that are unreadable, or that change under it."""

import json
import os
import re

import pytest

from support.editor import Editor
from support.heaps import Heap, write_walks


@pytest.fixture
def editor(tracelift, tmp_path):
    editor = Editor(tracelift)
    editor.initialize(tmp_path)
    yield editor
    editor.close()


def test_an_unreadable_folder_is_an_error_once_nobody_writes_to_it(editor, tmp_path):
    manifest = {"format": "tracelift-recording", "format_version": 99}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    os.utime(tmp_path, (1e9, 1e9))
    failure = editor.request("tracelift/open", paths=[str(tmp_path)])["error"]
    assert failure["data"]["code"] == "UNSUPPORTED_FORMAT"


def test_an_empty_folder_is_awaited_however_old(editor, tmp_path):
    os.utime(tmp_path, (1e9, 1e9))
    assert "error" not in editor.request("tracelift/open", paths=[str(tmp_path)])


def test_a_graph_that_was_set_aside_is_named_again_when_the_inputs_change(editor, tmp_path):
    """The whole walk has no names, and it makes way for the later one, which lost events."""
    heap = Heap()
    heap.add("Shop.Registry", 24, heap.many(100, "Shop.Session", 1000), static="registry")
    write_walks(tmp_path / "heap-1.nettrace", heap, names=False)
    write_walks(tmp_path / "heap-2.nettrace", heap, start=5000, names=False, lose=(18, 1))
    editor.ask("tracelift/open", paths=[str(tmp_path)])
    write_walks(tmp_path / "heap-2.nettrace", heap, start=5000, lose=(18, 1))
    editor.ask("tracelift/refresh")
    html = editor.ask("tracelift/page")["html"]
    assert ("Shop.Session" in html, re.findall(r"Type\(0x\w+", html)) == (True, [])
