"""What every trial gets."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Only a hang takes this long. Speed is for the benchmarks to judge.
PATIENCE_SECONDS = 120


class BrokenPromise(Exception):
    """wikic did what docs/contributing/reliability.md says that it never does."""


@dataclass(frozen=True)
class Soak:
    wikic: Path
    folder: Path
    seed: int
    rounds: int

    def command_line(self, root: Path, *arguments: str) -> list[str]:
        return [str(self.wikic), "-C", str(root), *arguments]

    def command(self, root: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(
            self.command_line(root, *arguments),
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        expect(done.returncode in (0, 1, 2), f"`wikic {arguments[0]}` crashed: {done}")
        return done

    def findings(self, root: Path) -> Any:
        """Those of a cold `wikic check`."""
        done = self.command(root, "check", "--format", "json")
        expect(done.returncode != 2, f"`wikic check` cannot run: {done.stderr}")
        return json.loads(done.stdout)["diagnostics"]


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise BrokenPromise(complaint)
