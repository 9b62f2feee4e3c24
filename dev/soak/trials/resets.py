"""`kill -9` in the middle of a large rename, then git puts files back, then wikic starts again."""

import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from dev.clients.mcp import McpClient
from dev.soak.git import git
from dev.soak.setting import PATIENCE_SECONDS, Soak, expect
from dev.soak.trials.kills import has_plan
from dev.soak.writer import Writer

REFERRERS = 600
PUT_BACKS = {
    "reset and clean": [["reset", "--hard"], ["clean", "-fd"]],
    "reset and clean -x": [["reset", "--hard"], ["clean", "-xfd"]],
    "reset": [["reset", "--hard"]],
    "stash": [["stash", "--include-untracked"]],
    "checkout of a branch": [["checkout", "--force", "other"], ["clean", "-fd"]],
    "checkout of one folder": [["checkout", "--", "even"]],
}


def run(soak: Soak) -> str:
    root, chance = soak.folder / "vault", random.Random(soak.seed)
    write_repository(root)
    outcomes: Counter[str] = Counter()
    misses = 0
    while outcomes.total() < max(len(PUT_BACKS), soak.rounds // 4):
        way = list(PUT_BACKS)[outcomes.total() % len(PUT_BACKS)]
        git(root, "checkout", "--force", "main", check=True)
        git(root, "clean", "-fd", check=True)
        before, changes = notes(root), count_changes(soak, root)
        if not kill_a_rename(soak, root, chance):
            misses += 1
            expect(misses < 200 + soak.rounds, "the kills do not hit the commit")
            continue
        for command in PUT_BACKS[way]:
            git(root, *command, check=True)
        put_back = notes(root)
        expect_reader_to_write_nothing(soak, root)

        is_recorded = count_changes(soak, root) > changes
        expect(not has_plan(root), f"after a {way}, the write is still there")
        expect(not soak.findings(root), f"after a {way}, links are broken")
        if way != "checkout of one folder":
            expect(notes(root) == put_back, f"after a {way}, recovery changed a note")
        elif not is_recorded:
            expect(notes(root) == before, f"after a {way}, the write is half undone")
        is_renamed = not (root / "hub.md").exists()
        expect(is_recorded == is_renamed, f"after a {way}, the records do not match the notes")
        outcomes[
            "finished" if is_renamed else "dropped" if notes(root) == put_back else "undone"
        ] += 1
    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    return f"{outcomes.total()} renames with {REFERRERS} referrers killed and put back: {counts}"


def write_repository(root: Path) -> None:
    for number in range(REFERRERS):
        note = root / ("odd" if number % 2 else "even") / f"note-{number}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"# Note {number}\n\nSee [[hub]].\n")
    (root / "hub.md").write_text("# Hub\n")
    git(root, "init", "--initial-branch=main", check=True)
    git(root, "add", "-A", check=True)
    git(root, "commit", "-m", "notes", check=True)
    git(root, "checkout", "-b", "other", check=True)
    for note in sorted(root.glob("*/*.md"))[::7]:
        note.write_text(f"{note.read_text()}\nOnly on this branch.\n")
    git(root, "commit", "-am", "other", check=True)


def kill_a_rename(soak: Soak, root: Path, chance: random.Random) -> bool:
    """Kills it once it has reached a random note. False if it was quicker than that."""
    new_name = chance.choice(["h", "the-new-hub"])
    witness = chance.choice(sorted(root.glob("*/*.md")))
    stamp, deadline = witness.stat().st_mtime_ns, time.monotonic() + PATIENCE_SECONDS
    command = soak.command_line(root, "rename", "hub.md", new_name)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as renaming:
        while renaming.poll() is None and witness.stat().st_mtime_ns == stamp:
            expect(time.monotonic() < deadline, "the rename hangs")
        renaming.kill()
    return has_plan(root)


def expect_reader_to_write_nothing(soak: Soak, root: Path) -> None:
    def stamps() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = stamps()
    reader = McpClient(soak.wikic, root, ["mcp", "--read-only"])
    reader.request("tools/call", {"name": "search", "arguments": {"query": {"all": ["see"]}}})
    reader.close()
    expect(stamps() == before, "a read-only server wrote")


def count_changes(soak: Soak, root: Path) -> int:
    """Starts a server, which recovers."""
    with Writer(soak, root) as writer:
        return int(writer.call("changes")["_total"])


def notes(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*.md")}
