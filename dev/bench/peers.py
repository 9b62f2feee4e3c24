"""Other programs of wikic's kind, given the same work. Each is used only as its clients use it."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dev.bench.agent import Agent, truth_of
from dev.bench.harness import PEAK, Answers, Bench, Figures, generate, remove_additions
from dev.bench.scenarios.editor import EDIT, FIRST_LINK, open_leaf
from dev.bench.workspaces import links_in
from dev.clients.mcp import McpClient
from dev.failure import ProgramError

MEMSTEAD = "memstead-mcp"
# Its totals and facets stop here, where wikic counts every hit.
MEMSTEAD_MOST_HITS = 10_000
# No target rests on a language server's figures, so none is worth a long wait.
LANGUAGE_SERVER_PATIENCE_SECONDS = 60


def measure_peers(bench: Bench, size: int) -> dict[str, Figures]:
    """The figures of each peer on PATH, up to its first wrong or missing answer."""
    peers: dict[str, Callable[[Path, Bench, int], Answers]] = {
        MEMSTEAD: memstead,
        "markdown-oxide": partial(language_server, arguments=[]),
        "marksman": partial(language_server, arguments=["server"]),
    }
    measured: dict[str, Figures] = {name: {} for name in peers}
    print()
    for name, measure in peers.items():
        if not (program := shutil.which(name)):
            print(f"- {name} is skipped: it is not on PATH", flush=True)
            continue
        try:
            for work, figure in measure(Path(program).absolute(), bench, size):
                measured[name][work] = figure
        except (ProgramError, OSError) as error:
            extent = "any further" if measured[name] else "at all"
            print(f"- {name} is not counted {extent}: {error}", flush=True)
    return measured


def language_server(program: Path, bench: Bench, size: int, arguments: list[str]) -> Answers:
    workspace = bench.workspace(size)
    # Without it, marksman reads only the open file.
    (workspace.root / ".marksman.toml").touch()
    command, patience = [str(program), *arguments], LANGUAGE_SERVER_PATIENCE_SECONDS
    with open_leaf(command, workspace, patience=patience) as server:
        server.follow_first_link()
        yield FIRST_LINK, server.age()
        yield EDIT, bench.median(lambda: server.toggle_link(workspace.landmarks.most_linked))
        yield PEAK, server.close()


def memstead(program: Path, bench: Bench, size: int) -> Answers:
    truth, root = truth_of(bench, size), bench.store / f"memstead-notes-{size}"
    if not (root / ".memstead").exists():
        generate(write_memstead_copy, bench.workspace(size).root, root, truth.names.mem)
    remove_additions(root / truth.names.mem)
    capped = range(MEMSTEAD_MOST_HITS, MEMSTEAD_MOST_HITS + 1)
    hits = {word: it if it.start <= capped.start else capped for word, it in truth.hits.items()}
    truth = replace(truth, hits=hits, names=replace(truth.names, paths={}))
    with Memstead(program, root, arguments=[]) as server:
        agent = Agent(server, truth)
        yield from agent.first_answers().items()
        yield from agent.later_answers(bench)
        yield PEAK, server.close()


class Memstead(McpClient):
    """Takes wikic's names of tools, and gives answers under wikic's keys."""

    def call(self, tool: str, **arguments: object) -> Any:
        answer = super().call(f"memstead_{tool}", **arguments)
        if tool == "overview":
            counts = re.findall(r"^(_\w+_count): (\d+)$", answer[:2000], re.MULTILINE)
            return {key: int(count) for key, count in counts}
        for edge in answer.get("relationships", []):
            edge["to"] = edge["target"]
        return answer


def write_memstead_copy(source: Path, root: Path, mem: str) -> None:
    """Memstead counts a body link only if it also has a `REFERENCES` row.

    The copy is one folder, so that each link is a whole id.
    """
    (root / mem / ".memstead").mkdir(parents=True, exist_ok=True)
    for note in source.rglob("*.md"):
        body, _, rows = note.read_text().partition("\n## Relationships\n")
        rows += "".join(f"- **REFERENCES**: [[{it}]]\n" for it in dict.fromkeys(links_in(body)))
        (root / mem / note.name).write_text(f"{body}\n## Relationships\n{rows}")
    schema = {"schema": "default@1.0.0"}
    mount = schema | {
        "mem": mem,
        "storage": {"type": "folder", "path": mem},
        "capability": "write",
        "lifecycle": "eager",
        "cross_linkable": True,
    }
    (root / mem / ".memstead/config.json").write_text(json.dumps(schema | {"version": "0.1.0"}))
    (root / ".memstead/state").mkdir(parents=True)
    (root / ".memstead/state/mounts.json").write_text(
        json.dumps({"format": "memstead-mounts-3", "mounts": [mount]})
    )
    (root / ".memstead/workspace.toml").write_text(
        'format = "memstead-git-branch-2"\n[persistence_adapter]\nname = "file-two-layer"\n'
    )
