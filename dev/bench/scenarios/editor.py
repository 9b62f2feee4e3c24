"""What a writer waits for in `wikic lsp`: the first link, findings after a key, and completion."""

import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from dev.bench.harness import PEAK, Bench, Figures, Workspace, print_by_size, summarise
from dev.bench.typist import Typist
from dev.bench.workspaces import BROKEN_LINKS, CHILDREN_PER_PARENT
from dev.failure import expect

FIRST_LINK = "LSP start to the first go-to-link, no cache"
EDIT = "Edit to findings"

SAMPLES_PER_RUN = 20
# Long enough for the server to start on the findings of the other files.
PAUSE_SECONDS = 0.3


def run(bench: Bench) -> None:
    print_by_size(bench, "Entities", measure)


@cache
def measure(bench: Bench, size: int) -> Figures:
    workspace = bench.workspace(size)
    command = [str(bench.wikic), "lsp"]

    def start() -> Figures:
        with open_leaf(command, bench.workspace(size)) as server:
            server.follow_first_link()
            first_link = server.age()
            server.wait_for_errors(BROKEN_LINKS)
            return {FIRST_LINK: first_link, "Start to every finding": server.age()}

    figures = summarise(bench.repeat(start))
    hub = workspace.landmarks.most_linked
    with open_leaf(command, workspace) as server:
        server.wait_for_errors(BROKEN_LINKS)
        edits = bench.repeat(lambda: server.toggle_link(hub), per_run=SAMPLES_PER_RUN)
        after_pause = bench.median(partial(edit_after_pause, server, hub))
        completions = [bench.median(partial(complete, server, hub[:n])) for n in range(7)]
        about_hub = partial(ask_about, server, workspace, hub)
        return figures | {
            EDIT: statistics.median(edits),
            "Edit to findings, the slowest": max(edits),
            "Edit to findings, after a pause": after_pause,
            "Edit and completion, the slowest prefix": max(completions),
            "Backlinks of the most linked entity": about_hub("backlinks", counts_children),
            # Prose names it only by chance, so there may be none.
            "Its unlinked mentions": about_hub("mentions", lambda it: isinstance(it, list)),
            PEAK: server.close(),
        }


def open_leaf(command: list[str], workspace: Workspace, **options: float) -> Typist:
    note = workspace.note(workspace.landmarks.least_linked)
    return Typist(command, workspace.root, note, **options)


def edit_after_pause(server: Typist, name: str) -> float:
    time.sleep(PAUSE_SECONDS)
    return server.toggle_link(name)


def complete(server: Typist, prefix: str) -> float:
    start = time.perf_counter()
    server.type_line(f"[[{prefix}")
    offered = server.ask("completion", server.line, 2 + len(prefix))["items"]
    expect(len(offered) > 0, f"nothing is offered after [[{prefix}")
    return time.perf_counter() - start


def ask_about(
    server: Typist, workspace: Workspace, name: str, view: str, is_right: Callable[[Any], bool]
) -> float:
    start = time.perf_counter()
    answer = server.request(f"wikic/{view}", {"uri": workspace.note(name).as_uri()})
    seconds = time.perf_counter() - start
    expect(is_right(answer), f"wrong {view}: {answer!s:.1000}")
    return seconds


def counts_children(backlinks: Any) -> bool:
    totals = {group["relationship"]: group["total"] for group in backlinks["groups"]}
    return totals.get("PART_OF") == CHILDREN_PER_PARENT and "REFERENCES" in totals
