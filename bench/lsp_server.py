"""A running language server, and an editor that has one note open in it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from harness import expect
from stdio_server import PATIENCE_SECONDS, Json, StdioServer


class LspServer(StdioServer):
    """It is typed to in the blank line that ends the note's Definition."""

    def __init__(
        self,
        command: Sequence[str | Path],
        root: Path,
        note: Path,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.root, self.uri, self.lines = root, note.as_uri(), note.read_text().split("\n")
        self.line, self.version = self.lines.index("## Explanation") - 1, 0
        self.status: Json | None = None
        document = {"uri": self.uri, "languageId": "markdown", "text": "\n".join(self.lines)}
        hello = {
            "processId": None,
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": {},
            "initializationOptions": {"extension": True},
        }
        super().__init__(command, root, patience)
        sync = self.request("initialize", hello)["capabilities"]["textDocumentSync"]
        self.is_incremental = (sync["change"] if isinstance(sync, dict) else sync) == 2
        self.send(method="initialized", params={})
        self.notify("didOpen", textDocument=document | {"version": 0})

    def follow_first_link(self) -> None:
        """Asks until there is an answer, since a server may give none while it loads."""
        line, text = next(it for it in enumerate(self.lines) if "[[" in it[1])
        start = text.index("[[") + 2
        while not (found := self.ask("definition", line, start + 1)):
            expect(self.age() < self.patience, f"no link was followed within {self.patience} s")
            time.sleep(0.02)
        uri = (found[0] if isinstance(found, list) else found)["uri"]
        target = self.root / f"{text[start : text.index(']]')]}.md"
        expect(uri == target.as_uri(), f"a link to {target.name} led to {uri}")

    def wait_for_errors(self, count: int) -> None:
        """Only wikic says when it has checked every file."""
        while self.status is None:
            self.wait_for(lambda it: it.get("method") == "wikic/status")
        expect(self.status["errors"] == count, f"expected {count} errors, and got {self.status}")

    def toggle_link(self, name: str) -> float:
        """Breaks a link to `name`, or mends it, and gives the seconds until the findings follow."""
        is_broken = self.lines[self.line] != f"[[{name}x]]"

        def has_followed(message: Json) -> bool:
            params = message.get("params", {})
            if "diagnostics" not in params or params["uri"] != self.uri:
                return False
            here = sum(it["range"]["start"]["line"] == self.line for it in params["diagnostics"])
            if params.get("version") == self.version:
                expect(here == is_broken, f"{here} findings for {self.lines[self.line]}")
            return params.get("version") in (None, self.version) and here == is_broken

        start = time.perf_counter()
        self.type_line(f"[[{name}{'x' * is_broken}]]")
        self.wait_for(has_followed)
        return time.perf_counter() - start

    def type_line(self, text: str) -> None:
        columns = (0, len(self.lines[self.line]))
        start, end = ({"line": self.line, "character": column} for column in columns)
        self.lines[self.line] = text
        self.version += 1
        change: Json = {"range": {"start": start, "end": end}, "text": text}
        if not self.is_incremental:
            change = {"text": "\n".join(self.lines)}
        document = {"uri": self.uri, "version": self.version}
        self.notify("didChange", textDocument=document, contentChanges=[change])

    def ask(self, feature: str, line: int, column: int) -> Any:
        place = {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": column}}
        return self.request(f"textDocument/{feature}", place)

    def notify(self, event: str, **params: object) -> None:
        self.send(method=f"textDocument/{event}", params=params)

    def notice(self, message: Json) -> None:
        super().notice(message)
        if message["method"] == "wikic/status":
            self.status = message["params"]

    def framed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def read_body(self, output: IO[bytes]) -> bytes:
        length = 0
        while header := output.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        return output.read(length)
