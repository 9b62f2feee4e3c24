"""A running `wikic mcp`, and a client of it that times each call."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from harness import BenchError, wait_for_peak_megabytes


class McpServer:
    def __init__(self, wikic: Path, root: Path) -> None:
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [wikic, "mcp", "-C", root], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.last_id = 0
        client = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", hello)
        self.send({"method": "notifications/initialized"})

    def age(self) -> float:
        return time.perf_counter() - self.started

    def call(self, tool: str, **arguments: object) -> Any:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise BenchError(f"`{tool}` refused: {result['content'][0]['text']}")
        return result["structuredContent"]

    def median_seconds(self, runs: int, tool: str, **arguments: object) -> float:
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            answer = self.call(tool, **arguments)
            times.append(time.perf_counter() - start)
            if answer.get("_total") == 0:
                raise BenchError(f"`{tool}` found nothing for {arguments}")
        return statistics.median(times)

    def close(self) -> float:
        """Ends the server, and gives its peak memory in megabytes."""
        assert self.process.stdin
        self.process.stdin.close()
        return wait_for_peak_megabytes(self.process)

    def request(self, method: str, params: object) -> Any:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        response = json.loads(self.process.stdout.readline() or "{}")
        if "result" not in response:
            raise BenchError(f"`{method}` failed: {response}")
        return response["result"]

    def send(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
