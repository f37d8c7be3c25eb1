"""Plays the editor to `tracelift lsp`."""

import subprocess

from devkit.language_client import PATIENCE, LanguageClient


class Editor(LanguageClient):
    def __init__(self, tracelift, *args):
        self.run = tracelift.start("lsp", *args, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        super().__init__(self.run.process.stdin, self.run.process.stdout)
        self.heard = []
        self._diagnostics = {}

    def on_message(self, message):
        self.heard.append(message)
        if message["method"] == "textDocument/publishDiagnostics":
            self._diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]

    def diagnostics_of(self, file):
        self.about(file, "tracelift/marks")  # What was published before comes ahead of its answer.
        return self._diagnostics.get(file.as_uri(), [])

    def close(self):
        self.ask("shutdown")
        self.tell("exit")
        self.run.process.wait(PATIENCE)
        self.run.finish()
