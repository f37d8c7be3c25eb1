"""Plays the editor to `tracelift lsp`."""

import json
import os
import select
import subprocess

import pytest

from support.recording import PATIENCE

WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Editor:
    def __init__(self, tracelift, *args):
        self.run = tracelift.start("lsp", *args, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.heard = []  # The server's own notifications and requests.
        self.diagnostics = {}
        self._unread, self._last_id = b"", 0

    def initialize(self, workspace=None, **capabilities):
        root = workspace and workspace.as_uri()
        result = self.ask("initialize", rootUri=root, capabilities={"workspace": capabilities})
        self.tell("initialized")
        return result

    def write(self, data):
        self.run.process.stdin.write(data)
        self.run.process.stdin.flush()

    def tell(self, method, **params):
        self.write(
            framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())
        )

    def _read_more(self):
        output = self.run.process.stdout
        if not select.select([output], [], [], PATIENCE)[0]:
            pytest.fail("the server does not answer")
        if not (more := os.read(output.fileno(), 1 << 20)):
            pytest.fail(f"the server has ended\n{self.run.output().stderr}")
        self._unread += more

    def receive(self):
        while b"\r\n\r\n" not in self._unread:
            self._read_more()
        header, self._unread = self._unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self._unread) < length:
            self._read_more()
        message, self._unread = json.loads(self._unread[:length]), self._unread[length:]
        if "method" in message:
            self.heard.append(message)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def response(self):
        while "method" in (message := self.receive()):
            pass
        return message

    def wait_for(self, method):
        while (message := self.receive()).get("method") != method:
            pass
        return message.get("params")

    def request(self, method, **params):
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        self.write(framed(json.dumps(request).encode()))
        response = self.response()
        assert response["id"] == self._last_id
        return response

    def ask(self, method, **params):
        response = self.request(method, **params)
        assert "error" not in response, response
        return response["result"]

    def about(self, file, method, **params):
        return self.ask(method, textDocument={"uri": file.as_uri()}, **params)

    def open(self, file, text=None):
        document = {"uri": file.as_uri(), "text": file.read_text() if text is None else text}
        self.tell("textDocument/didOpen", textDocument=document)

    def change(self, file, *changes):
        self.tell(
            "textDocument/didChange", textDocument={"uri": file.as_uri()}, contentChanges=changes
        )

    def hints(self, file):
        """By line, counting from 1."""
        hints = self.about(file, "textDocument/inlayHint", range=WHOLE_FILE)
        return {hint["position"]["line"] + 1: hint["label"] for hint in hints}

    def diagnostics_of(self, file):
        self.about(
            file, "tracelift/marks"
        )  # All that was published before has arrived by its answer.
        return self.diagnostics.get(file.as_uri(), [])

    def close(self):
        self.ask("shutdown")
        self.tell("exit")
        self.run.process.wait(PATIENCE)
        self.run.finish()
