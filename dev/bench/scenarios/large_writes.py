"""One write with many parts, at its full size and at a quarter of it, so linear growth is 4."""

from collections.abc import Iterator
from typing import Any

from dev.bench.harness import Bench, print_table
from dev.bench.scenarios.awkward import cell
from dev.clients.mcp import McpClient, is_durable

ID = "bench--large"
# The most that one call may have.
RELATIONS = 200
# The limit on frontmatter leaves room for no more.
MOST_PARTS = 20_000

Write = tuple[str, str, dict[str, Any]]


def run(bench: Bench) -> None:
    size = min(bench.sizes[-1], MOST_PARTS)
    quarter, full = measure(bench, size // 4, RELATIONS // 4), measure(bench, size, RELATIONS)
    rows = [
        [label, cell(full[label], part)] for label, part in zip(full, quarter.values(), strict=True)
    ]
    print_table(["Write", "Time"], rows)
    print("\nIn brackets: how many times the figure for a quarter of the size.")


def measure(bench: Bench, size: int, relations: int) -> dict[str, float]:
    figures = {}
    with bench.empty_folder() as root:
        (root / "wikic.toml").write_text('mems.bench.path = "."\n')
        items = "".join(f"  - t{number}\n" for number in range(size))
        (root / "list.md").write_text(f"---\ntags:\n{items}---\n")
        for number in range(relations):
            (root / f"target-{number}.md").write_text("")
        with McpClient(bench.wikic, root) as server:
            server.call("overview")
            for label, tool, arguments in writes(size, relations):
                if tool == "update":
                    arguments["expected_hash"] = server.call("entity", id=arguments["id"])["_hash"]
                figures[f"`{tool}`, {label}"] = server.timed(tool, is_durable, **arguments)
    return figures


def writes(size: int, relations: int) -> Iterator[Write]:
    def each(value: object) -> dict[str, object]:
        return {f"part_{number}": value for number in range(size)}

    def update(label: str, **arguments: object) -> Write:
        return f"{size:,} {label}", "update", {"id": ID, **arguments}

    yield f"{size:,} sections", "create", {"title": "Large", "sections": each("first")}
    yield update("new keys", metadata=each("old"))
    yield update("changed keys", metadata=each("new"))
    yield update("unset keys", metadata_unset=list(each(None)))
    yield update("replaced sections", sections=each("old"))
    yield update("patches", patch_sections=each({"old": "old", "new": "new"}))
    yield update("appends", append_sections=each("more"))
    tags = [f"t{number}" for number in reversed(range(size))]
    yield update("tags in another order", id="bench--list", metadata={"tags": tags})
    edges = [{"from": ID, "type": "USES", "to": f"target-{number}"} for number in range(relations)]
    yield f"{relations} edges of that note", "relate", {"relations": edges}
    removals = [{**edge, "remove": True} for edge in edges]
    yield f"removing those {relations}", "relate", {"relations": removals}
