"""What an agent waits for when it picks work up, and when it records what it has learned."""

import random
import statistics
from pathlib import Path

from harness import Bench, BenchError, duration, in_own_process, print_table
from mcp_server import McpServer
from workspaces import Prose

SCOPES = 100
TYPES = ("note", "fix", "problem", "command", "solution")


def run(bench: Bench) -> None:
    columns = [measure(bench, size) for size in bench.sizes]
    header = ["Memories", *(f"{size:,}" for size in bench.sizes)]
    print_table(header, ([work, *(column[work] for column in columns)] for work in columns[0]))


def measure(bench: Bench, size: int) -> dict[str, str]:
    with bench.empty_folder() as root:
        texts = in_own_process(write_memories, root, size)
        server = McpServer(bench.wikic, root)
        if not server.call("context")["recent_notes"]:
            raise BenchError("`context` gave no notes")
        seconds = {"Start to first `context`": server.age()}
        seconds["`context`, everything"] = server.median_seconds(bench.runs, "context")
        seconds["`context`, one scope"] = server.median_seconds(bench.runs, "context", scope="s7")
        first, *later = (remember(server, texts, run) for run in range(bench.runs + 1))
        seconds["The first `remember`"] = first
        seconds["`remember`, five drafts with near-duplicates"] = statistics.median(later)
        seconds["`context` right after it"] = server.median_seconds(1, "context")
        peak = server.close()
    return {work: duration(it) for work, it in seconds.items()} | {"Peak memory": f"{peak:.0f} MB"}


def remember(server: McpServer, texts: list[str], run: int) -> float:
    drafts = [
        {"draft_key": str(key), "type": "fix", "title": f"Try {run} {key}", "content": f"{text} So."}
        for key, text in enumerate(texts)
    ]
    edges = [{"from": "0", "type": "BUILDS_ON", "to": "1"}]
    start = server.age()
    ack = server.call("remember", memories=drafts, edges=edges, batch_id=f"run-{run}")
    seconds = server.age() - start
    if len({it["draft_key"] for it in ack["similar_to"]}) < len(drafts):
        raise BenchError("`remember` missed a near-duplicate")
    return seconds


def write_memories(root: Path, count: int) -> list[str]:
    """Of 60 words each. One in five links to another. Gives the texts of the last five."""
    prose = Prose(random.Random(count))
    names = prose.distinct_names(count)
    (root / "wikic.toml").write_text('mems.bench.schemas = ["memory@1.0.0", "dev@1.0.0"]\n')
    for scope in range(SCOPES):
        (root / f"s{scope}").mkdir()
    texts: list[str] = []
    for index, name in enumerate(names):
        texts = [*texts[-4:], " ".join(prose.sentence(15) for _ in range(4))]
        kind = TYPES[index % len(TYPES)]
        date = f"2026-01-{1 + index % 28:02}T{index % 24:02}:{index % 59:02}:00Z"
        row = f"**{'SOLVES' if index % 2 else 'REPLACES'}**: [[{names[index - 2]}]]"
        rows = f"\n## Relationships\n- {row}\n" if kind == "solution" and index < count - 5 else ""
        head = f"---\ntype: {kind}\ncreated_date: {date}\n---\n\n# {name.replace('-', ' ')}\n\n"
        (root / f"s{index * SCOPES // count}" / f"{name}.md").write_text(f"{head}{texts[-1]}\n{rows}")
    return texts
