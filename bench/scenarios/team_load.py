"""Many agents on one `wikic serve` over loopback: nine reads to one write, for a bounded time."""

import http.client
import json
import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from harness import Bench, BenchError, Workspace, duration, print_table

CLIENTS = 32
FULL_SIZE = 10_000
# Writes go to so few entities that clients collide.
CONTESTED = 40
PRINCIPAL = """
[principals.agent]
kind = "agent"
grants = [{ scope = "bench", can = ["read", "write"] }]
"""


@dataclass
class Client:
    connection: http.client.HTTPConnection
    token: str
    seconds: dict[str, list[float]] = field(default_factory=dict)
    written: list[tuple[str, str]] = field(default_factory=list)
    stale: int = 0

    def call(self, tool: str, **arguments: object) -> Any:
        """Gives None for a stale hash, which is the only refusal that may come."""
        params = {"name": tool, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        start = time.perf_counter()
        self.connection.request("POST", "/mcp", body.encode(), headers)
        response = json.load(self.connection.getresponse())
        self.seconds.setdefault(tool, []).append(time.perf_counter() - start)
        result = response.get("result", {})
        if result.get("isError") is False:
            return result["structuredContent"]
        if result.get("structuredContent", {}).get("code") != "HASH_MISMATCH":
            raise BenchError(f"`{tool}` failed: {response}")
        self.stale += 1
        return None

    def work(self, number: int, names: list[str], deadline: float) -> None:
        chance = random.Random(number)
        while time.perf_counter() < deadline:
            for name in chance.sample(names, 6):
                self.call("entity", id=name)
            for name in chance.sample(names, 2):
                self.call("search", text=name.replace("-", " "), limit=5)
            name = chance.choice(names[:CONTESTED])
            entity = self.call("entity", id=name)
            line = f"Note {len(self.written)} of client {number}."
            edit = {"expected_hash": entity["_hash"], "append_sections": {"explanation": line}}
            if self.call("update", id=entity["id"], **edit):
                self.written.append((name, line))


def run(bench: Bench) -> None:
    size = min(bench.sizes, key=lambda size: abs(size - FULL_SIZE))
    seconds = 60 if size >= FULL_SIZE else 3
    with bench.copy_of(bench.workspace(size)) as workspace:
        clients, megabytes = load(bench, workspace, seconds)
        written = [it for client in clients for it in client.written]
        for name, line in written:
            if (workspace.root / f"{name}.md").read_text().count(line) != 1:
                raise BenchError(f"{line!r} is not in {name} exactly once")

    rows = []
    for tool in ["entity", "search", "update"]:
        times = [it for client in clients for it in client.seconds[tool]]
        percentiles = statistics.quantiles(times, n=100, method="inclusive")
        latencies = [duration(percentiles[49]), duration(percentiles[98])]
        rows.append([f"`{tool}`", f"{len(times) / seconds:,.0f}", *latencies])
    print_table(["Call", "A second", "Median", "99th percentile"], rows)
    stale = sum(client.stale for client in clients)
    print(f"\n{size:,} entities, {seconds} s: {len(written):,} writes kept, {stale:,} stale hashes")
    print(f"Resident after each sixth of the time: {', '.join(map(str, megabytes))} MB")


def load(bench: Bench, workspace: Workspace, seconds: int) -> tuple[list[Client], list[int]]:
    with (workspace.root / "wikic.toml").open("a") as config:
        config.write(PRINCIPAL)
    wikic = [str(bench.wikic), "-C", str(workspace.root)]
    subprocess.run([*wikic, "index"], check=True, capture_output=True)
    created = subprocess.run([*wikic, "token", "create", "agent"], check=True, capture_output=True)
    names = sorted(path.stem for path in workspace.root.glob("*.md"))

    command = [*wikic, "serve", "--port", "0", "--rate-limit", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().decode().strip().rpartition("//")[2]
            token = created.stdout.decode().strip()
            clients = [
                Client(http.client.HTTPConnection(address, timeout=60), token)
                for _ in range(CLIENTS)
            ]
            deadline = time.perf_counter() + seconds
            with ThreadPoolExecutor(CLIENTS) as pool:
                jobs = [pool.submit(it.work, n, names, deadline) for n, it in enumerate(clients)]
                megabytes = [resident_after(seconds / 6, server.pid) for _ in range(6)]
                for job in jobs:
                    job.result()
            return clients, megabytes
        finally:
            server.terminate()


def resident_after(seconds: float, process: int) -> int:
    time.sleep(seconds)
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) * 1024 // 10**6
