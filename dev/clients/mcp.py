"""A client of an MCP server, which can time each call."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

from dev.clients.stdio import PATIENCE_SECONDS, StdioClient
from dev.failure import ProgramError


class McpClient(StdioClient):
    def __init__(
        self,
        program: Path,
        root: Path,
        arguments: Sequence[str] = ("mcp",),
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        super().__init__([program, *arguments], root, patience)
        client = {"name": "wikic-dev", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.send(method="notifications/initialized")

    def call(self, tool: str, **arguments: object) -> Any:
        try:
            result = self.request("tools/call", {"name": tool, "arguments": arguments})
        except ProgramError as error:
            raise ProgramError(f"`{tool}`: {error}") from error
        if result.get("isError"):
            raise ProgramError(f"`{tool}` refused: {result['content'][0]['text']:.1000}")
        return result.get("structuredContent") or result["content"][0]["text"]

    def timed(self, tool: str, is_right: Callable[[Any], object], **arguments: object) -> float:
        start = time.perf_counter()
        answer = self.call(tool, **arguments)
        seconds = time.perf_counter() - start
        try:
            if is_right(answer):
                return seconds
        except LookupError:
            pass
        raise ProgramError(
            f"`{tool}` with {arguments!s:.200} gave a wrong answer: {answer!s:.1000}"
        )

    def framed(self, body: bytes) -> bytes:
        return body + b"\n"

    def read_body(self, output: IO[bytes]) -> bytes:
        return output.readline()


def is_durable(answer: Any) -> bool:
    """Whether wikic says that a write changed something, and that it is on the disk."""
    return bool(answer["durable"] and answer["change_id"])
