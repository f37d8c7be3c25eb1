"""Plays the editor to a language server."""

import json
import os
import select
from pathlib import Path
from typing import IO, Any

PATIENCE = 60
WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class LanguageClient:
    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server, self._from_server = to_server, from_server
        self._unread, self._last_id = b"", 0

    def on_message(self, message: Any) -> None:
        """Called with each of the server's own notifications and requests."""

    def initialize(self, workspace: Path | None = None, **capabilities: object) -> Any:
        root = workspace and workspace.as_uri()
        result = self.ask("initialize", rootUri=root, capabilities={"workspace": capabilities})
        self.tell("initialized")
        return result

    def write(self, data: bytes) -> None:
        self._to_server.write(data)
        self._to_server.flush()

    def _send(self, **members: object) -> None:
        self.write(framed(json.dumps({"jsonrpc": "2.0", **members}).encode()))

    def tell(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def _read_more(self) -> None:
        if not select.select([self._from_server], [], [], PATIENCE)[0]:
            raise TimeoutError("the server does not answer")
        if not (more := os.read(self._from_server.fileno(), 1 << 20)):
            raise EOFError("the server has ended")
        self._unread += more

    def _receive(self) -> Any:
        while b"\r\n\r\n" not in self._unread:
            self._read_more()
        header, self._unread = self._unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self._unread) < length:
            self._read_more()
        message, self._unread = json.loads(self._unread[:length]), self._unread[length:]
        if "method" in message:
            self.on_message(message)
        return message

    def response(self) -> Any:
        while "method" in (message := self._receive()):
            pass
        return message

    def wait_for(self, method: str) -> Any:
        """The parameters of the server's next message of that method."""
        while (message := self._receive()).get("method") != method:
            pass
        return message.get("params")

    def request(self, method: str, **params: object) -> Any:
        """The whole response, which may be an error."""
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        response = self.response()
        if response["id"] != self._last_id:
            raise RuntimeError(f"{response} does not answer request {self._last_id}")
        return response

    def ask(self, method: str, **params: object) -> Any:
        response = self.request(method, **params)
        if "error" in response:
            raise RuntimeError(f"{method} failed: {response['error']}")
        return response["result"]

    def about(self, file: Path, method: str, **params: object) -> Any:
        return self.ask(method, textDocument={"uri": file.as_uri()}, **params)

    def open(self, file: Path) -> None:
        document = {"uri": file.as_uri(), "text": file.read_text()}
        self.tell("textDocument/didOpen", textDocument=document)

    def change(self, file: Path, *changes: object) -> None:
        document = {"uri": file.as_uri()}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=changes)

    def hints(self, file: Path) -> dict[int, str]:
        """By line, counting from 1."""
        hints = self.about(file, "textDocument/inlayHint", range=WHOLE_FILE)
        return {hint["position"]["line"] + 1: hint["label"] for hint in hints}
