"""Commands and servers that start after an earlier run, once a few notes have changed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from dev.bench.agent import Agent, files_with, truth_of
from dev.bench.harness import ADDED, Bench, Figures, Workspace, print_by_size, summarise
from dev.bench.scenarios.editor import open_leaf
from dev.bench.workspaces import BROKEN_LINKS
from dev.clients.mcp import McpClient
from dev.failure import expect
from dev.figures import Megabytes

CHECK, CHECK_FILE = "`check`", "`check FILE`"
COMMANDS = (CHECK, CHECK_FILE, "`show`", "`search`", "`query`", "`context`")
FIRST_LINK, FIRST_ENTITY = "LSP start to the first go-to-link", "MCP start to the first `entity`"
OVERVIEW = "`overview` again, with nothing changed"
COMMAND_PEAK = "Peak memory of those commands"
LSP_PEAK = "Peak memory of `lsp`, with every finding"
MCP_PEAK = "Peak memory of `mcp`, with `search` and `overview`"
CHANGED_NOTES = 5


def run(bench: Bench) -> None:
    print_by_size(bench, "Entities", measure)


@cache
def measure(bench: Bench, size: int) -> Figures:
    truth = truth_of(bench, size)
    workspace = bench.workspace(size)
    root, names = workspace.root, workspace.landmarks
    add_memories(workspace)
    # A file that has just been written is not trusted, and would be read in every run.
    time.sleep(0.1)
    bench.run_once([bench.wikic, "-C", root, "index"])
    stable = files_with(root, "^maturity: stable$")
    top = ['maturity == "stable"', "--sort", "file.title desc", "--limit", "10"]
    # Each command's arguments, its exit code, and something that its answer has.
    commands: list[tuple[list[str], int, str]] = [
        (["check"], 1, f": {BROKEN_LINKS} errors"),
        (["check", str(workspace.note(names.least_linked))], 0, "1 "),
        (["show", names.least_linked], 0, "PART_OF"),
        (["search", names.rare_word], 0, names.rare_word),
        (["query", *top, "--format", "json"], 0, f'"_total": {stable}'),
        (["context"], 0, "Keep it short"),
    ]
    figures: Figures = {}
    peak = 0.0
    with changed_notes(workspace):
        for work, (arguments, code, wanted) in zip(COMMANDS, commands, strict=True):
            measured = bench.measure([bench.wikic, "-C", root, *arguments], exit_code=code)
            expect(wanted in measured.tail, f"{work} lacks {wanted!r}: {measured.tail}")
            figures[work], peak = measured.seconds, max(peak, measured.peak_megabytes)
        figures[COMMAND_PEAK] = Megabytes(peak)

        def editor() -> Figures:
            with open_leaf([str(bench.wikic), "lsp"], workspace) as server:
                server.follow_first_link()
                first_link = server.age()
                server.wait_for_errors(BROKEN_LINKS)
                every_finding = {"Start to every finding": server.age()}
                return {FIRST_LINK: first_link, **every_finding, LSP_PEAK: server.close()}

        def agent() -> Figures:
            with McpClient(bench.wikic, root) as server:
                client = Agent(server, truth, added=1)
                client.read()
                first_entity = server.age()
                client.search(names.rare_word)
                client.overview()
                overview = client.overview()
                return {FIRST_ENTITY: first_entity, OVERVIEW: overview, MCP_PEAK: server.close()}

        return figures | summarise(bench.repeat(editor)) | summarise(bench.repeat(agent))


def add_memories(workspace: Workspace) -> None:
    """`context` needs a mem that keeps them."""
    folder = workspace.root / f"{ADDED.lower()}-memories"
    folder.mkdir()
    (folder / "brevity.md").write_text("---\ntype: note\n---\n\n# Brevity\n\nKeep it short.\n")
    with (workspace.root / "wikic.toml").open("a") as config:
        config.write(f'[mems.memory]\npath = "{folder.name}"\nschemas = ["memory@1.0.0"]\n')


@contextmanager
def changed_notes(workspace: Workspace) -> Iterator[None]:
    """Gives some notes one more link, and takes it away afterwards."""
    notes = sorted((workspace.root / "area-0").iterdir())[:CHANGED_NOTES]
    texts = {note: note.read_text() for note in notes}
    link = f"## Boundaries\nSee [[{workspace.landmarks.most_linked}]].\n"
    try:
        for note, text in texts.items():
            note.write_text(text.replace("## Boundaries\n", link))
        yield
    finally:
        for note, text in texts.items():
            note.write_text(text)
