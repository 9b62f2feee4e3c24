"""Starts `wikic serve` on loopback, and calls it over HTTP."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import Any

from dev.clients.stdio import PATIENCE_SECONDS
from dev.failure import ProgramError, expect


@dataclass(frozen=True)
class HttpServer:
    process_id: int
    port: int
    token: str


@contextmanager
def serve(wikic: Path, root: Path, principal: str, *options: str) -> Iterator[HttpServer]:
    """A server on a free port, with a new token for `principal`."""
    token = subprocess.check_output(
        [wikic, "token", "create", principal], cwd=root, stderr=subprocess.DEVNULL, text=True
    )
    command: list[str | Path] = [wikic, "serve", "--port", "0", *options]
    pipe, log = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, cwd=root, stdout=pipe, stderr=log, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline()
            expect(address, "`wikic serve` ended before it printed its address")
            yield HttpServer(process.pid, int(address.rpartition(":")[2]), token.strip())
        finally:
            process.kill()


class HttpClient:
    """One connection, which is kept open between calls."""

    def __init__(self, server: HttpServer) -> None:
        self.connection = HTTPConnection("127.0.0.1", server.port, PATIENCE_SECONDS)
        self.headers = {
            "Authorization": f"Bearer {server.token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }

    def post(self, path: str, body: bytes | Iterable[bytes]) -> HTTPResponse:
        # The server may answer and hang up long before the body's end.
        with suppress(BrokenPipeError, ConnectionResetError):
            self.connection.request("POST", path, body, self.headers)
        return self.connection.getresponse()

    def call(self, tool: str, **arguments: object) -> Any:
        """The answer of an MCP tool, which has a `code` if it is a refusal."""
        params = {"name": tool, "arguments": arguments}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        response = json.load(self.post("/mcp", json.dumps(request).encode()))
        if "result" not in response:
            raise ProgramError(f"`{tool}` failed: {response}")
        return response["result"]["structuredContent"]
