"""Many agents on one `wikic serve` over loopback: nine reads to one write, for a bounded time."""

import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from dev.bench.harness import Bench, Workspace, print_table
from dev.clients.http import HttpClient, serve
from dev.failure import ProgramError
from dev.figures import duration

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
    connection: HttpClient
    seconds: dict[str, list[float]] = field(default_factory=dict)
    written: list[tuple[str, str]] = field(default_factory=list)
    stale: int = 0

    def call(self, tool: str, **arguments: object) -> Any:
        """Gives None for a stale hash, which is the only refusal that may come."""
        start = time.perf_counter()
        answer = self.connection.call(tool, **arguments)
        self.seconds.setdefault(tool, []).append(time.perf_counter() - start)
        if "code" not in answer:
            return answer
        if answer["code"] != "HASH_MISMATCH":
            raise ProgramError(f"`{tool}` refused: {answer}")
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
        files = {path.stem: path for path in workspace.root.rglob("*.md")}
        clients, megabytes = load(bench, workspace, sorted(files), seconds)
        written = [it for client in clients for it in client.written]
        for name, line in written:
            if files[name].read_text().count(line) != 1:
                raise ProgramError(f"{line!r} is not in {name} exactly once")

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


def load(
    bench: Bench, workspace: Workspace, names: list[str], seconds: int
) -> tuple[list[Client], list[int]]:
    with (workspace.root / "wikic.toml").open("a") as config:
        config.write(PRINCIPAL)
    subprocess.run([bench.wikic, "index"], cwd=workspace.root, check=True, capture_output=True)
    with serve(bench.wikic, workspace.root, "agent", "--rate-limit", "0") as server:
        clients = [Client(HttpClient(server)) for _ in range(CLIENTS)]
        deadline = time.perf_counter() + seconds
        with ThreadPoolExecutor(CLIENTS) as pool:
            jobs = [pool.submit(it.work, n, names, deadline) for n, it in enumerate(clients)]
            megabytes = [resident_after(seconds / 6, server.process_id) for _ in range(6)]
            for job in jobs:
                job.result()
        return clients, megabytes


def resident_after(seconds: float, process: int) -> int:
    time.sleep(seconds)
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) * 1024 // 10**6
