"""Writes on a real file system with no space, then with one more block at a time."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

from dev.soak.setting import Soak, expect
from dev.soak.twins import Twins, twins
from dev.soak.workload import KINDS, local_state

BLOCK = 4096
# Set for the copy of this program that runs with the small file system mounted there.
MOUNTED = "WIKIC_SOAK_SMALL_DISK"
MOUNT = f'mount -t tmpfs -o size=16m tmpfs "${MOUNTED}" && exec "$@"'


def run(soak: Soak) -> str:
    if MOUNTED in os.environ:
        return fill_and_write(soak, Path(os.environ[MOUNTED]))
    # In a namespace of its own the mount needs no privilege, and ends with the process.
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh"]
    environment = os.environ | {MOUNTED: str(soak.folder)}
    if not shutil.which("unshare") or subprocess.call([*inside, "true"], env=environment):
        return "skipped: this system does not let a user mount a tmpfs"
    options = [f"--wikic={soak.wikic}", f"--seed={soak.seed}", f"--rounds={soak.rounds}"]
    again = [*inside, sys.executable, "-m", "dev.soak", "full_disk", *options]
    done = subprocess.run(again, env=environment, stdout=subprocess.PIPE, text=True)
    expect(done.returncode == 0, "see above")
    return done.stdout.strip().removeprefix("full_disk: ")


def fill_and_write(soak: Soak, disk: Path) -> str:
    expect(shutil.disk_usage(disk).total <= 16 << 20, f"{disk} is too large to be filled")
    ballast, refusals = disk / "ballast", 0
    writes = max(len(KINDS), min(soak.rounds // 7, 50))
    with twins(soak, disk) as pair:
        for _ in range(writes):
            step = pair.rehearse()
            fill(ballast)
            expect_same_search(pair, step.before.files)
            while "code" in (answer := pair.victim.send(step.write)):
                expect(answer["code"] == "WRITE_FAILED", f"a full disk was answered {answer}")
                pair.expect_state(step.before, f"after a refused {step.write.kind}")
                refusals += 1
                expect(ballast.stat().st_size > 0, f"an empty disk was answered {answer}")
                os.truncate(ballast, ballast.stat().st_size - BLOCK)
            pair.expect_state(step.after, f"after {step.write.kind} on a nearly full disk")
            pair.expect_clean()
        other_files_stay_whole(soak, pair.victim.root, ballast)
    expect(refusals >= writes, "the disk was not full")
    return f"{writes} writes were refused {refusals} times before they fitted"


def expect_same_search(pair: Twins, files: dict[str, bytes]) -> None:
    """The index cannot be saved, and still answers."""
    found = pair.victim.call("search", query={"all": ["see"]})["_total"]
    wanted = sum(b"See " in text for text in files.values())
    expect(found == wanted, f"on a full disk, a search finds {found} notes of {wanted}")


def other_files_stay_whole(soak: Soak, root: Path, ballast: Path) -> None:
    """These commands rewrite a file that is no note, outside the journal."""
    ballast.unlink()
    (root / ".mcp.json").write_text('{"mcpServers": {}}' + " " * (BLOCK - 30))
    tokens = str(local_state(root) / "tokens")
    commands = {
        tokens: ["token", "create", "helper"],
        "baseline.json": ["check", "--baseline", "baseline.json", "--update-baseline"],
        ".mcp.json": ["init", "--agent", "claude"],
    }
    for path in (tokens, "baseline.json"):
        expect(soak.command(root, *commands[path]).returncode == 0, f"cannot make {path}")
    (root / "notes/broken.md").write_text("".join(f"[[gone-{it}]]\n" for it in range(200)))
    fill(ballast)
    for path, command in commands.items():
        before = (root / path).read_bytes()
        done = soak.command(root, *command)
        expect(done.returncode == 2 and "space" in done.stderr, f"a full disk gave {done}")
        expect((root / path).read_bytes() == before, f"a full disk damaged {path}")


def fill(ballast: Path) -> None:
    with ballast.open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(16 * BLOCK))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
