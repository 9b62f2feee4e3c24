"""What an agent waits for when it writes. Every write is synced to the disk before its answer."""

import statistics
import time
from collections import defaultdict
from typing import Any

from harness import Bench, BenchError, Workspace, duration, print_by_size
from mcp_server import McpServer


def run(bench: Bench) -> None:
    print_by_size(bench, measure)


def measure(bench: Bench, workspace: Workspace) -> dict[str, str]:
    server = McpServer(bench.wikic, workspace.root)
    server.call("search", text=workspace.landmarks.rare_word)
    leaf = server.call("entity", id=workspace.landmarks.least_linked)["id"]
    times: dict[str, list[float]] = defaultdict(list)

    def timed(work: str, tool: str, **arguments: object) -> Any:
        start = time.perf_counter()
        answer = server.call(tool, **arguments)
        times[work].append(time.perf_counter() - start)
        return answer

    for number in range(bench.runs):
        word = f"novelty{'x' * number}"
        sections = {"definition": word, "explanation": f"See [[{leaf}]]."}
        made = timed("`create`", "create", entity_type="concept", title=word, sections=sections)
        if timed("Then finding it with `search`", "search", query={"all": [word]})["_total"] != 1:
            raise BenchError("a write was not found by the next search")
        edge = {"from": made["id"], "type": "PART_OF", "to": leaf}
        seen = timed("`relate`, with its cycle check", "relate", **edge)["_hash"]
        more = {"definition": "More."}
        made = timed("`update`", "update", id=made["id"], expected_hash=seen, append_sections=more)
        title = f"Renamed {number}"
        timed("`rename`", "rename", id=made["id"], expected_hash=made["_hash"], new_title=title)
    server.close()
    return {work: duration(statistics.median(seconds)) for work, seconds in times.items()}
