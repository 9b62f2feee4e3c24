"""A running `wikic lsp`. Like an editor, it reads all the time, so the server never has to wait."""

import json
import queue
import subprocess
import threading
from pathlib import Path
from typing import Any

from setting import PATIENCE_SECONDS, BrokenPromise, expect


class Editor:
    def __init__(self, wikic: Path, root: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([wikic, "lsp"], stdin=pipe, stdout=pipe, cwd=root)
        # The latest that were published, by URI.
        self.diagnostics: dict[str, Any] = {}
        self.responses: queue.Queue[Any] = queue.Queue()
        self.last_id = 0
        threading.Thread(target=self.listen, daemon=True).start()
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.send("initialized", params={})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def open(self, note: Path, text: str) -> None:
        document = {"uri": note.as_uri(), "languageId": "markdown", "version": 0, "text": text}
        self.send("textDocument/didOpen", params={"textDocument": document})

    def request(self, method: str, params: object) -> Any:
        self.last_id += 1
        self.send(method, id=self.last_id, params=params)
        try:
            response = self.responses.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            raise BrokenPromise(f"`{method}` is never answered") from None
        expect("result" in response, f"`{method}` failed: {response}")
        return response["result"]

    def send(self, method: str, **fields: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def listen(self) -> None:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split()[1])) or "{}")
            if message.get("method") == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
            elif "method" not in message:
                self.responses.put(message)
        self.responses.put({"error": "the server ended"})
