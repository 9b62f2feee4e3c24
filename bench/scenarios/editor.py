"""What a writer waits for in `wikic lsp`: the first link, findings after a key, and completion."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Bench, BenchError, duration, print_table, wait_for_peak_megabytes
from workspaces import BROKEN_LINKS

Json = dict[str, Any]

SAMPLES_PER_RUN = 20


def run(bench: Bench) -> None:
    columns = [measure(bench, size) for size in bench.sizes]
    header = ["", *(f"{size:,} entities" for size in bench.sizes)]
    print_table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


def measure(bench: Bench, size: int) -> dict[str, str]:
    workspace = bench.workspace(size)
    floor = bench.reading_floor(workspace).seconds
    hub = workspace.landmarks.most_linked
    start = time.perf_counter()
    editor = Editor(bench.wikic, workspace.root / f"{workspace.landmarks.least_linked}.md")
    target = editor.ask("definition", 20)
    first_link = time.perf_counter() - start
    expect(target["uri"] != editor.uri, "the link leads nowhere")
    status = editor.wait_for(lambda it: it.get("method") == "wikic/status")
    checked = time.perf_counter() - start
    expect(status["params"]["errors"] == BROKEN_LINKS, f"wrong findings: {status}")

    editor.line -= 2  # The blank line that ends the section above.

    def edit(number: int) -> None:
        is_broken = number % 2 == 0
        editor.type_line(f"[[{hub}{'x' * is_broken}]]")
        codes = [it["code"] for it in editor.findings()]
        expect(codes == ["unresolved-link"] * is_broken, f"wrong findings: {codes}")

    def complete(length: int) -> None:
        editor.type_line(f"[[{hub[:length]}")
        expect(len(editor.ask("completion", 2 + length)["items"]) > 0, "nothing is offered")

    samples = range(SAMPLES_PER_RUN * bench.runs)
    edits = [timed(edit, number) for number in samples]
    completions = [statistics.median(timed(complete, n) for _ in samples) for n in range(7)]
    ratio = f"{first_link / floor:.1f} times `rg`"
    most_linked = {"uri": (workspace.root / f"{hub}.md").as_uri()}
    backlinks = timed(lambda _: editor.request("wikic/backlinks", most_linked), 0)
    mentions = timed(lambda _: editor.request("wikic/mentions", most_linked), 0)
    return {
        "Start to the first go-to-link": f"{duration(first_link)} ({ratio})",
        "Start to every finding": duration(checked),
        "Edit to findings, median": duration(statistics.median(edits)),
        "Edit to findings, slowest": duration(max(edits)),
        "Edit and completion, median": duration(max(completions)),
        "Backlinks of the most linked entity": duration(backlinks),
        "Its unlinked mentions": duration(mentions),
        "Peak memory": f"{editor.close():.0f} MB",
    }


def timed(work: Callable[[int], None], argument: int) -> float:
    start = time.perf_counter()
    work(argument)
    return time.perf_counter() - start


def expect(holds: bool, complaint: str) -> None:
    if not holds:
        raise BenchError(complaint)


class Editor:
    """Has one note open, with the cursor in its first Relationships row."""

    def __init__(self, wikic: Path, note: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([wikic, "lsp"], stdin=pipe, stdout=pipe)
        self.uri, self.version, self.last_id = note.as_uri(), 0, 0
        lines = note.read_text().split("\n")
        self.line = lines.index("## Relationships") + 1
        folder = {"rootUri": note.parent.as_uri(), "initializationOptions": {"extension": True}}
        self.request("initialize", folder | {"capabilities": {}})
        self.send("initialized", params={})
        document = {"uri": self.uri, "languageId": "markdown", "version": 0}
        opened = {"textDocument": document | {"text": "\n".join(lines)}}
        self.send("textDocument/didOpen", params=opened)

    def type_line(self, text: str) -> None:
        self.version += 1
        start, end = ({"line": self.line, "character": column} for column in (0, 999))
        change = {"range": {"start": start, "end": end}, "text": text}
        document = {"uri": self.uri, "version": self.version}
        self.send(
            "textDocument/didChange", params={"textDocument": document, "contentChanges": [change]}
        )

    def findings(self) -> Any:
        published = self.wait_for(lambda it: it.get("params", {}).get("version") == self.version)
        return published["params"]["diagnostics"]

    def ask(self, feature: str, column: int) -> Any:
        position = {"line": self.line, "character": column}
        return self.request(
            f"textDocument/{feature}", {"textDocument": {"uri": self.uri}, "position": position}
        )

    def close(self) -> float:
        self.send("exit")
        return wait_for_peak_megabytes(self.process)

    def request(self, method: str, params: Json) -> Any:
        self.last_id += 1
        self.send(method, id=self.last_id, params=params)
        return self.wait_for(lambda it: it.get("id") == self.last_id)["result"]

    def send(self, method: str, **fields: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message: Json = json.loads(self.process.stdout.read(int(header.split()[1])))
            if is_wanted(message):
                return message
        raise BenchError("the server ended")
