"""Random git commands between writes whose text is no business of git's."""

import hashlib
import json
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dev.soak.git import git
from dev.soak.setting import Soak, expect
from dev.soak.writer import Writer

MARKER = "quokkamarker"
CONFIG = 'mems.notes = {}\n[[review.policy]]\nscope = "notes/held"\nmode = "hold"\n'
BRANCHES = ("main", "older", "other")
COMMANDS = (
    "add -A",
    "add -f .wikic",
    "commit -a -m work",
    "stash",
    "stash --include-untracked",
    "stash --all",
    "stash pop",
    "clean -fd",
    "clean -xfd",
    "clean -xffd",
    "reset --hard",
    "reset --hard HEAD~1",
    "checkout -- .",
    "checkout {branch}",
    "checkout --force {branch}",
    "merge --no-edit {branch}",
    "rebase {branch}",
    "cherry-pick {branch}",
    "gc --prune=never",
)
# Both files are a person's, and git is told to leave them out.
DIARY, NESTED = "diary.md", "nested/plans.md"


@dataclass
class Kept:
    """What local state has to hold."""

    private_ids: list[str] = field(default_factory=list)
    held_changes: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)


def run(soak: Soak) -> str:
    root, chance, kept = soak.folder / "vault", random.Random(soak.seed), Kept()
    (root / "hubs").mkdir(parents=True)
    for path, text in {"wikic.toml": CONFIG, "log.md": "# Log\n", "hubs/hub.md": "# Hub\n"}.items():
        (root / path).write_text(text)
    token = soak.command(root, "token", "create", "helper").stdout.strip()
    secrets = [MARKER, hashlib.sha256(token.encode()).hexdigest()]
    with Writer(soak, root) as agent:
        write_private(agent, kept, 0)
    start_repository(root, chance)

    commands = 0
    for part in range(2):
        with Writer(soak, root) as agent:
            for number in range(1 + part * soak.rounds, 1 + part * soak.rounds + soak.rounds // 2):
                chance.choice(WRITES)(agent, kept, number)
                for command in chance.choices(COMMANDS, k=3):
                    run_git(root, command.format(branch=chance.choice(BRANCHES)))
                    commands += 1
                expect_kept(agent, kept)
        root = root.rename(root.with_name(f"renamed-{part}"))
    with Writer(soak, root) as agent:
        expect_kept(agent, kept)
    expect("helper" in soak.command(root, "token", "list").stdout, "the token is lost")

    objects = git(root, "cat-file", "--batch-all-objects", "--batch", check=True) or ""
    expect('"status": "unconfirmed"' in objects, "no entry was committed, so nothing was tried")
    expect(not any(secret in objects for secret in secrets), "git has been given a secret")
    return f"{commands} git commands among {len(kept.changes)} writes"


def start_repository(root: Path, chance: random.Random) -> None:
    """No wikic runs between the `git init` and the first commands."""
    git(root, "init", "--initial-branch", "main", check=True)
    (root / ".git/info/exclude").write_text(f"{DIARY}\n")
    for command in chance.sample(["add -A", "add -f .wikic"], 2):
        git(root, *command.split())
    git(root, "commit", "-m", "start", check=True)
    git(root, "clean", "-xfd", check=True)
    for branch in BRANCHES[1:]:
        git(root, "branch", branch, check=True)


def run_git(root: Path, command: str) -> None:
    if git(root, *command.split()) is None:
        for operation in ("merge", "rebase", "cherry-pick"):
            git(root, operation, "--abort")
        git(root, "reset", "--merge")


def call(agent: Writer, kept: Kept, tool: str, **arguments: object) -> Any:
    answer = agent.call(tool, **arguments)
    expect("code" not in answer, f"`{tool}` was refused: {answer}")
    kept.changes.append(answer["change_id"])
    return answer


def write_private(agent: Writer, kept: Kept, number: int) -> None:
    title = f"{MARKER} {number}"
    answer = call(agent, kept, "create", title=title, content=MARKER, visibility="private")
    kept.private_ids.append(answer["id"])


def write_held(agent: Writer, kept: Kept, number: int) -> None:
    title = f"{MARKER} {number}"
    change = call(agent, kept, "create", title=title, content=MARKER, scope="notes/held")
    if number % 2:
        kept.held_changes.append(change["change_id"])
    else:
        decide(agent, "reject", change["change_id"])


def write_beside_a_deleted_line(agent: Writer, kept: Kept, number: int) -> None:
    """A person's line is there while the agent writes, and is deleted before any commit."""
    log = agent.root / "log.md"
    log.write_text(f"{log.read_text()}\n{MARKER}\n")
    seen = hashlib.sha256(log.read_bytes()).hexdigest()[:16]
    addition = {"content": f"Line {number}."}
    call(agent, kept, "update", id="notes--log", expected_hash=seen, append_sections=addition)
    log.write_text(log.read_text().replace(MARKER, ""))
    git(agent.root, "add", "-A")
    git(agent.root, "commit", "-m", "log")


def rename_what_hidden_notes_link(agent: Writer, kept: Kept, number: int) -> None:
    """The person takes both notes away again, since `git stash --all` would take them too."""
    root, hub = agent.root, f"hubs/hub-{number}.md"
    (root / NESTED).parent.mkdir()
    git((root / NESTED).parent, "init", check=True)
    (root / hub).parent.mkdir(exist_ok=True)
    (root / hub).write_text("A hub.\n")
    for path in (DIARY, NESTED):
        (root / path).write_text(f"{MARKER} [[hub-{number}]]\n")
    seen = hashlib.sha256((root / hub).read_bytes()).hexdigest()[:16]
    title = f"Centre {number}"
    call(agent, kept, "rename", id=f"notes--{hub[:-3]}", expected_hash=seen, new_title=title)
    expect(f"centre-{number}" in (root / DIARY).read_text(), "the diary's link was not followed")
    (root / DIARY).unlink()
    shutil.rmtree((root / NESTED).parent)


WRITES = (write_private, write_held, write_beside_a_deleted_line, rename_what_hidden_notes_link)


def decide(agent: Writer, *arguments: str) -> Any:
    done = agent.soak.command(agent.root, "review", "--json", *arguments)
    expect(done.returncode == 0, f"`review {arguments[0]}` failed: {done}")
    return json.loads(done.stdout)


def expect_kept(agent: Writer, kept: Kept) -> None:
    for entity in kept.private_ids[:1] + kept.private_ids[-2:]:
        expect(agent.call("entity", id=entity).get("content") == MARKER, f"{entity} is lost")
    statuses = {it["change_id"]: it["status"] for it in decide(agent, "list", "--all")["changes"]}
    expect(statuses.keys() >= set(kept.changes), "the record of a change is lost")
    expect(all(statuses[it] == "proposed" for it in kept.held_changes), "a held write is lost")
