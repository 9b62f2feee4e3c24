"""What an agent waits for while it works on a hierarchy of named entities."""

import random
from functools import partial
from pathlib import Path
from typing import Any

from dev.bench.harness import Bench, Figures, generate, print_by_size
from dev.bench.workspaces import Prose
from dev.clients.mcp import McpClient, is_durable

CHILDREN_PER_PARENT = 200


def run(bench: Bench) -> None:
    print_by_size(bench, "Named entities", measure)


def measure(bench: Bench, size: int) -> Figures:
    with bench.empty_folder() as root:
        top, name = generate(write_organisation, root, size)
        with McpClient(bench.wikic, root) as server:
            return work(bench, server, top, name, min(size - 1, CHILDREN_PER_PARENT))


def work(bench: Bench, server: McpClient, top: str, name: str, children: int) -> Figures:
    def resolve(query: str, meant: str) -> float:
        return server.timed("resolve", lambda it: it["candidates"][0]["name"] == meant, q=query)

    def second_page(total: int) -> float:
        return server.timed(
            "graph", lambda it: it["total"] == total and it["children"], id=top, page=2
        )

    def leads_from_top(answer: Any) -> bool:
        return (answer["path"][0]["id"], answer["path"][-1]["name"]) == (top, name)

    typo, new = name[:2] + name[3:], "Newly founded"
    resolve(typo, name)
    return {
        "Start to first `resolve`": server.age(),
        "The first `graph`": second_page(children),
        "`resolve`, an exact name": bench.median(lambda: resolve(name, name)),
        "`resolve`, a typo": bench.median(lambda: resolve(typo, name)),
        "`resolve`, a name like half of all": bench.median(lambda: resolve("Depot 27", "Depot 27")),
        "`graph`, a page of 50 children": bench.median(lambda: second_page(children)),
        "`graph`, a path": bench.median(
            partial(server.timed, "graph", leads_from_top, id=name, view="path")
        ),
        "The first `create`": server.timed(
            "create", is_durable, entity_type="department", title=new, parent=top
        ),
        "`resolve` right after it": resolve(new, new),
        "`graph` right after it": second_page(children + 1),
    }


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
