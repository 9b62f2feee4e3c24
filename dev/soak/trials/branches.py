"""The language server, two MCP servers and the command line at work while git switches branches."""

import random
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from dev.clients.lsp import LspClient
from dev.soak.git import git
from dev.soak.setting import BrokenPromise, Soak, expect
from dev.soak.workload import (
    CONFIG,
    KINDS,
    REFERRERS,
    local_state,
    next_write,
    records,
    write_workspace,
)
from dev.soak.writer import Writer

BRANCHES = ("first", "moved", "relaxed", "bare")
SWITCHES_PER_COMPARISON = 5
SETTLING_SECONDS = 30


def run(soak: Soak) -> str:
    root, chance = soak.folder / "shared", random.Random(soak.seed)
    make_branches(root)
    comparisons, writes = soak.rounds // SWITCHES_PER_COMPARISON, 0
    with (
        LspClient([soak.wikic, "lsp"], root) as editor,
        Writer(soak, root) as first,
        Writer(soak, root) as second,
    ):
        users: list[Callable[[random.Random], bool]] = [
            partial(use_agent, first),
            partial(use_agent, second),
            partial(use_command_line, soak, root),
            partial(use_editor, editor),
        ]
        for _ in range(comparisons):
            writes += switch_branches(root, users, chance)
            compare_with_cold_build(soak, root, editor, [first, second])
    expect(writes > 0, "no write got through")
    switches = comparisons * SWITCHES_PER_COMPARISON
    return f"{switches} switches under {writes} writes, and {comparisons} comparisons"


def make_branches(root: Path) -> None:
    """They differ in folders, in the config, in schemas and in what is ignored."""

    def branch(name: str, files: dict[str, str]) -> None:
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        git(root, "checkout", "-b", name, check=True)
        git(root, "add", "--all", check=True)
        git(root, "commit", "--message", name, check=True)

    write_workspace(root)
    git(root, "init", check=True)
    branch("first", {f"notes/deep/er/{it}.md": f"See [[{it + 1}]]" for it in range(40)})
    (root / "notes/deep").rename(root / "notes/elsewhere")
    branch("moved", {"notes/seed-1.md": "---\ntype: nothing\n---\n[[deep/er/1]] [[hub#Gone]]"})
    config = CONFIG.replace('"memory@1.0.0"', '"memory@1.0.0", "team.yaml"')
    schema = "name: team\nversion: 1.0.0\ntypes: { nothing: {} }\n"
    rules = '[rules]\nunresolved-link = "warn"\n'
    branch("relaxed", {"wikic.toml": config + rules, "team.yaml": schema})
    shutil.rmtree(root / "notes/elsewhere")
    branch("bare", {".gitignore": "seed-2*.md\n", "team.yaml": schema.replace("nothing", "other")})


def switch_branches(
    root: Path, users: list[Callable[[random.Random], bool]], chance: random.Random
) -> int:
    """Gives the number of writes that were acknowledged meanwhile."""
    is_over = threading.Event()

    def keep_using(use: Callable[[random.Random], bool], seed: float) -> int:
        own_chance, writes = random.Random(seed), 0
        while not is_over.wait(0.005):
            writes += use(own_chance)
        return writes

    with ThreadPoolExecutor(len(users)) as pool:
        counts = [pool.submit(keep_using, use, chance.random()) for use in users]
        try:
            for _ in range(SWITCHES_PER_COMPARISON):
                time.sleep(chance.uniform(0, 0.3))
                # Git may trip over a file that moves while it looks, as it would for a person.
                git(root, "add", "--all")
                git(root, "commit", "--message", "work")
                current = git(root, "branch", "--show-current", check=True)
                other = chance.choice([name for name in BRANCHES if name != current])
                tries = (git(root, "switch", "--force", other) for _ in range(20))
                expect(any(it is not None for it in tries), f"git cannot switch to {other}")
        finally:
            is_over.set()
        return sum(count.result() for count in counts)


def use_agent(agent: Writer, chance: random.Random) -> bool:
    agent.call("search", text="see")
    # A file can go between being chosen and being read.
    try:
        write = next_write(chance.choice(KINDS[:-1]), agent.root, chance)
    except (OSError, ValueError):
        return False
    return "code" not in agent.send(write)


def use_command_line(soak: Soak, root: Path, chance: random.Random) -> bool:
    number = chance.randrange(24)
    writing = [["rename", f"notes/seed-{number}.md", f"notes/folder-{number % 3}/"]]
    # Git may be in the middle of writing a record.
    with suppress(OSError, IndexError, ValueError):
        writing.append(["review", "revert", records(root)[-1]["id"]])
    command = chance.choice([*writing, ["check"], ["index"], ["search", "see"]])
    return soak.command(root, *command).returncode == 0 and command in writing


def use_editor(editor: LspClient, _: random.Random) -> bool:
    editor.request("workspace/symbol", {"query": "seed"})
    time.sleep(0.02)
    return False


def compare_with_cold_build(
    soak: Soak, root: Path, editor: LspClient, agents: list[Writer]
) -> None:
    expect(not (local_state(root) / "journal/plan.json").exists(), "a write was left unfinished")
    cold = soak.folder / "cold" / root.name
    shutil.copytree(root, cold, ignore=shutil.ignore_patterns("cache"))
    findings = soak.findings(cold)
    expect(soak.findings(root) == findings, "`check` differs from that of a fresh copy")

    places = sorted(
        ((root / it["path"]).as_uri(), it["rule"], it["start"]["line"]) for it in findings
    )
    settle("the language server's findings", partial(published, editor), places)
    with LspClient([soak.wikic, "lsp"], root) as new_editor:
        settle("the language server's entities", partial(symbols, editor), symbols(new_editor))
    with Writer(soak, cold) as new_agent:
        wanted = knowledge(new_agent)
    expect(len(wanted) > REFERRERS, f"a new server knows only {wanted}")
    for agent in agents:
        settle("an MCP server's answers", partial(knowledge, agent), wanted)
    shutil.rmtree(cold)


def settle(what: str, read: Callable[[], list[Any]], wanted: list[Any]) -> None:
    """Git's edits arrive through the file watcher, which takes a moment."""
    deadline = time.monotonic() + SETTLING_SECONDS
    while (found := read()) != wanted:
        if time.monotonic() > deadline:
            extra = [it for it in found if it not in wanted]
            missing = [it for it in wanted if it not in found]
            raise BrokenPromise(f"{what} stay wrong: extra {extra[:3]}, missing {missing[:3]}")
        time.sleep(0.1)


def published(editor: LspClient) -> list[Any]:
    symbols(editor)  # The client takes in notifications while it waits for an answer.
    return sorted(
        (uri, it["code"], it["range"]["start"]["line"] + 1)
        for uri, diagnostics in editor.diagnostics.items()
        for it in diagnostics
    )


def symbols(editor: LspClient) -> list[Any]:
    return list(editor.request("workspace/symbol", {"query": ""}))


def knowledge(agent: Writer) -> list[Any]:
    """Every finding, every entity, the hits of two common words, and the number of changes."""

    def answer(tool: str, **arguments: object) -> Any:
        given = agent.call(tool, **arguments)
        expect("code" not in given, f"`{tool}` is refused: {given}")
        return given

    def pages(tool: str, key: str, **arguments: object) -> list[Any]:
        items: list[Any] = []
        while page := answer(tool, offset=len(items), **arguments).get(key):
            items += page
        return items

    def hits(**arguments: object) -> list[Any]:
        found = pages("search", "hits", detail="full", limit=100, token_budget=100_000, **arguments)
        return sorted((hit["id"], hit["tokens"], hit["score"]) for hit in found)

    changes = answer("changes")["_total"]
    return [*pages("check", "diagnostics"), *hits(), *hits(text="see hub"), changes]
