"""Sends writes to one workspace, and reads what its files then say."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dev.clients.mcp import McpClient
from dev.soak.setting import PATIENCE_SECONDS, BrokenPromise, Soak, expect
from dev.soak.workload import Write, records


@dataclass(frozen=True)
class State:
    """All that is stored, apart from the random ids of changes."""

    files: dict[str, bytes]
    changes: list[Any]

    def difference(self, other: "State") -> str:
        paths = sorted(self.files.keys() | other.files.keys())
        differing = [path for path in paths if self.files.get(path) != other.files.get(path)]
        return f"{differing} differ, with {len(self.changes)} against {len(other.changes)} changes"


class Writer:
    def __init__(self, soak: Soak, root: Path) -> None:
        self.soak, self.root = soak, root
        self.server = McpClient(soak.wikic, root)
        self.reverting: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def kill(self) -> None:
        """Any thread may call it, also while a write is under way."""
        if self.reverting:
            self.reverting.kill()
        # `Popen.kill` may reap the process, which is for `close` to do.
        os.kill(self.server.process.pid, signal.SIGKILL)

    def end(self) -> None:
        if self.server.process.returncode is None:
            self.kill()
            with suppress(BrokenPipeError):
                self.server.close()

    def restart(self) -> None:
        self.end()
        self.server = McpClient(self.soak.wikic, self.root)

    def send(self, write: Write) -> Any:
        """The answer, which has a `code` if it is a refusal."""
        if write.kind != "revert":
            return self.call(write.kind, **write.arguments)
        change = records(self.root)[write.arguments["index"]]["id"]
        command = self.soak.command_line(self.root, "review", "revert", change, "--json")
        self.reverting = subprocess.Popen(command, stdout=subprocess.PIPE)
        return json.loads(self.reverting.communicate(timeout=PATIENCE_SECONDS)[0])

    def call(self, tool: str, **arguments: object) -> Any:
        result = self.server.request("tools/call", {"name": tool, "arguments": arguments})
        answer = result["structuredContent"]
        expect(answer.get("code") != "INTERNAL_ERROR", f"`{tool}` failed: {answer}")
        return answer

    def state(self) -> State:
        files = (path for path in self.root.rglob("*") if path.is_file())
        paths = (path.relative_to(self.root).as_posix() for path in files)
        try:
            changes = [(it["summary"], it["status"], it["files"]) for it in records(self.root)]
        except ValueError as error:
            raise BrokenPromise(f"a change record is torn: {error}") from error
        own = (path for path in paths if not path.startswith(".wikic/"))
        return State({path: (self.root / path).read_bytes() for path in own}, changes)
