"""A client of a language server. It hears from the server only while it waits for something."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from dev.clients.stdio import PATIENCE_SECONDS, Json, StdioClient


class LspClient(StdioClient):
    def __init__(
        self,
        command: Sequence[str | Path],
        root: Path,
        patience: float = PATIENCE_SECONDS,
        *,
        as_extension: bool = False,
    ) -> None:
        # The latest that were published, by URI.
        self.diagnostics: dict[str, Any] = {}
        # wikic sends it only to its VS Code extension.
        self.status: Json | None = None
        hello = {
            "processId": None,
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": {},
            "initializationOptions": {"extension": as_extension},
        }
        super().__init__(command, root, patience)
        sync = self.request("initialize", hello)["capabilities"]["textDocumentSync"]
        self.is_incremental = (sync["change"] if isinstance(sync, dict) else sync) == 2
        self.send(method="initialized", params={})

    def open(self, note: Path, text: str) -> None:
        document = {"uri": note.as_uri(), "languageId": "markdown", "version": 0, "text": text}
        self.notify("didOpen", textDocument=document)

    def ask_at(self, feature: str, uri: str, line: int, column: int) -> Any:
        place = {"textDocument": {"uri": uri}, "position": {"line": line, "character": column}}
        return self.request(f"textDocument/{feature}", place)

    def wait_for_findings(self, uri: str) -> Any:
        while not self.diagnostics.get(uri):
            self.wait_for(lambda it: it.get("method") == "textDocument/publishDiagnostics")
        return self.diagnostics[uri]

    def notify(self, event: str, **params: object) -> None:
        self.send(method=f"textDocument/{event}", params=params)

    def notice(self, message: Json) -> None:
        super().notice(message)
        if message["method"] == "wikic/status":
            self.status = message["params"]
        elif message["method"] == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]

    def framed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def read_body(self, output: IO[bytes]) -> bytes:
        length = 0
        while header := output.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
        return output.read(length)
