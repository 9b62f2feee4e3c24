"""What an agent waits for when it picks work up, and when it records what it has learned."""

import itertools
import random
from pathlib import Path
from typing import Any

from dev.bench.harness import PEAK, Bench, Figures, generate, print_by_size
from dev.bench.workspaces import Prose
from dev.clients.mcp import McpClient

SCOPES = 100
TYPES = ("note", "fix", "problem", "command", "solution")


def run(bench: Bench) -> None:
    print_by_size(bench, "Memories", measure)


def measure(bench: Bench, size: int) -> Figures:
    with bench.empty_folder() as root:
        texts = generate(write_memories, root, size)
        with McpClient(bench.wikic, root) as server:
            context(server)
            batches = itertools.count()
            return {
                "Start to first `context`": server.age(),
                "`context`, everything": bench.median(lambda: context(server)),
                "`context`, one scope": bench.median(lambda: context(server, "bench/s0")),
                "The first `remember`": remember(server, texts, next(batches)),
                "`remember`, five drafts with near-duplicates": bench.median(
                    lambda: remember(server, texts, next(batches))
                ),
                "`context` right after it": context(server),
                PEAK: server.close(),
            }


def context(server: McpClient, scope: str = "bench") -> float:
    def has_notes_of_scope(answer: Any) -> bool:
        scopes = [f"{note['scope']}/" for note in answer["recent_notes"]]
        return bool(scopes) and all(it.startswith(f"{scope}/") for it in scopes)

    return server.timed("context", has_notes_of_scope, **({"scope": scope} if "/" in scope else {}))


def remember(server: McpClient, texts: list[str], run: int) -> float:
    drafts = [
        {
            "draft_key": str(key),
            "type": "fix",
            "title": f"Try {run} {key}",
            "content": f"{text} So.",
        }
        for key, text in enumerate(texts)
    ]
    edges = [{"from": "0", "type": "BUILDS_ON", "to": "1"}]
    return server.timed(
        "remember",
        lambda ack: len({it["draft_key"] for it in ack["similar_to"]}) == len(drafts),
        memories=drafts,
        edges=edges,
        batch_id=f"run-{run}",
    )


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
        folder = root / f"s{index * SCOPES // count}"
        (folder / f"{name}.md").write_text(f"{head}{texts[-1]}\n{rows}")
    return texts
