"""An editor that has one note open in a language server, and types in it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dev.clients.lsp import LspClient
from dev.clients.stdio import PATIENCE_SECONDS, Json
from dev.failure import expect


class Typist(LspClient):
    """It types in the blank line that ends the note's Definition."""

    def __init__(
        self,
        command: Sequence[str | Path],
        root: Path,
        note: Path,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.uri, self.lines = note.as_uri(), note.read_text().split("\n")
        self.line, self.version = self.lines.index("## Explanation") - 1, 0
        super().__init__(command, root, patience, as_extension=True)
        self.open(note, "\n".join(self.lines))

    def follow_first_link(self) -> None:
        """Asks until there is an answer, since a server may give none while it loads."""
        line, text = next(it for it in enumerate(self.lines) if "[[" in it[1])
        start = text.index("[[") + 2
        while not (found := self.ask("definition", line, start + 1)):
            expect(self.age() < self.patience, f"no link was followed within {self.patience} s")
            time.sleep(0.02)
        uri = (found[0] if isinstance(found, list) else found)["uri"]
        name = text[start : text.index("]]")]
        expect(uri.endswith(f"/{name}.md"), f"a link to {name} led to {uri}")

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
        return self.ask_at(feature, self.uri, line, column)
