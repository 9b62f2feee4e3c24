"""What an agent waits for while it works on a hierarchy of named entities."""

import random
from pathlib import Path

from harness import Bench, BenchError, duration, in_own_process, print_table
from mcp_server import McpServer
from workspaces import Prose

CHILDREN_PER_PARENT = 200


def run(bench: Bench) -> None:
    columns = [measure(bench, size) for size in bench.sizes]
    header = ["Named entities", *(f"{size:,}" for size in bench.sizes)]
    print_table(header, ([work, *(column[work] for column in columns)] for work in columns[0]))


def measure(bench: Bench, size: int) -> dict[str, str]:
    with bench.empty_folder() as root:
        top, name = in_own_process(write_organisation, root, size)
        typo = name[:2] + name[3:]
        server = McpServer(bench.wikic, root)
        if server.call("resolve", q=typo)["candidates"][0]["name"] != name:
            raise BenchError(f"{typo!r} did not resolve to {name!r}")
        seconds = {"Start to first `resolve`": server.age()}
        server.call("graph")
        calls: list[tuple[str, str, dict[str, object]]] = [
            ("`resolve`, an exact name", "resolve", {"q": name}),
            ("`resolve`, a typo", "resolve", {"q": typo}),
            ("`resolve`, a name like half of all", "resolve", {"q": "Depot 77"}),
            ("`graph`, a page of 50 children", "graph", {"id": top, "page": 2}),
            ("`graph`, a path", "graph", {"id": name, "view": "path"}),
        ]
        for work, tool, arguments in calls:
            seconds[work] = server.median_seconds(bench.runs, tool, **arguments)
        start = server.age()
        server.call("create", entity_type="department", title="Newly founded", parent=top)
        seconds["The first `create`"] = server.age() - start
        seconds["`resolve` right after it"] = server.median_seconds(1, "resolve", q="Newly founded")
        seconds["`graph` right after it"] = server.median_seconds(1, "graph", id=top)
        server.close()
    return {work: duration(it) for work, it in seconds.items()}


def write_organisation(root: Path, count: int) -> tuple[str, str]:
    """Half of the names are `Depot <number>`. Gives the root's id, and the name of a leaf."""
    names = Prose(random.Random(count)).distinct_names(count)
    names[1:-1:2] = [f"depot-{number}" for number in range(len(names[1:-1:2]))]
    (root / "wikic.toml").write_text('mems.bench.schemas = ["org@1.0.0"]\n')
    for index, name in enumerate(names):
        title = name.replace("-", " ").title()
        parent = names[(index - 1) // CHILDREN_PER_PARENT]
        rows = f"\n## Relationships\n- **PART_OF**: [[{parent}]]\n" if index else ""
        (root / f"{name}.md").write_text(f"---\ntype: department\n---\n\n# {title}\n{rows}")
    return f"bench--{names[0]}", title
