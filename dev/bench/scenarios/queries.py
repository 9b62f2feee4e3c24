"""Queries in a running `wikic mcp`, and an edit's findings in `wikic lsp` with five house rules."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

from dev.bench.agent import files_with
from dev.bench.harness import ADDED, Bench, Figures, Workspace, print_by_size, reading_floor
from dev.bench.typist import Typist
from dev.bench.workspaces import BROKEN_LINKS, CHILDREN_PER_PARENT
from dev.clients.mcp import McpClient
from dev.figures import shown

FILTER = "A filter with sort and limit"
FILTER_AFTER_WRITE = "The same, right after a write"
RULED_EDIT = "An edit's findings, with five house rules"

# All hold in a generated workspace. The first three read other notes.
RULES = """name: house
rules:
  rated-parent:
    assert: 'file.related("PART_OF").filter(value.properties.maturity.isEmpty()).isEmpty()'
  rooted:
    when: 'file.related("PART_OF")'
    assert: 'file.reaches("PART_OF", link("{root}"))'
  parents-are-linked:
    when: 'file.incoming("PART_OF")'
    assert: 'file.backlinks.length > 0'
  plain-names:
    assert: '/^[a-z0-9-]+$/.matches(file.name)'
  plain-tags:
    assert: 'file.tags.filter(value != value.lower()).isEmpty()'
"""


def run(bench: Bench) -> None:
    print_by_size(bench, "Entities", measure)
    print(f"\n`rg` reads the largest in {shown(reading_floor(bench, bench.sizes[-1]))}.")


@cache
def measure(bench: Bench, size: int) -> Figures:
    return queries(bench, size) | edits(bench, bench.workspace(size))


def queries(bench: Bench, size: int) -> Figures:
    workspace = bench.workspace(size)
    stable, hub = files_with(workspace.root, "^maturity: stable$"), workspace.landmarks.most_linked
    with McpClient(bench.wikic, workspace.root) as server:

        def timed(is_right: Callable[[Any], bool], **arguments: object) -> Callable[[], float]:
            return lambda: server.timed("query", is_right, **arguments)

        def is_top(answer: Any) -> bool:
            titles = [row["file.title"].lower() for row in answer["rows"]]
            return answer["_total"] == stable and titles == sorted(titles, reverse=True)

        top = timed(is_top, where='maturity == "stable"', sort="file.title desc", limit=10)
        groups = timed(lambda it: it["_total"] == size, group_by="file.folder", limit=0)
        tags = timed(lambda it: it["rows"][0]["tag.count"] > 1, **{"from": "tags"})
        below = timed(
            lambda it: it["_total"] == size - 1, where=f'file.reaches("PART_OF", link("{hub}"))'
        )
        children = timed(
            lambda it: it["_total"] == CHILDREN_PER_PARENT,
            where=f'file.related("PART_OF").contains(link("{hub}"))',
        )
        recent = timed(lambda it: it["_total"] == size, sort="file.mtime desc", limit=10)

        def after_write() -> float:
            server.call("create", title=f"{ADDED} {time.time_ns()}")
            return top()

        top()
        return {
            FILTER: bench.median(top),
            "Counts by folder": bench.median(groups),
            "Tags with counts": bench.median(tags),
            "All that reaches one note": bench.median(below),
            "A condition on each note's links": bench.median(children),
            "The ten latest files": bench.median(recent),
            FILTER_AFTER_WRITE: bench.median(after_write),
        }


def edits(bench: Bench, shared: Workspace) -> Figures:
    with bench.copy_of(shared) as workspace:
        root, names = workspace.root, workspace.landmarks
        (root / "house.yaml").write_text(RULES.format(root=names.most_linked))
        config = (root / "wikic.toml").read_text().replace('"]', '", "house.yaml"]')
        (root / "wikic.toml").write_text(config)
        note = workspace.note(names.least_linked)
        with Typist([bench.wikic, "lsp"], root, note) as server:
            server.wait_for_errors(BROKEN_LINKS)
            ready = server.age()
            # A link to the hub wakes the rule that reads all of its backlinks.
            edit = bench.median(lambda: server.toggle_link(names.most_linked), per_run=10)
            return {"Start to all findings, with five house rules": ready, RULED_EDIT: edit}
