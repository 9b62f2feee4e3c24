"""Two workspaces that get the same writes. One is left in peace, and says what is right."""

import itertools
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dev.soak.setting import Soak, expect
from dev.soak.workload import KINDS, Write, next_write, write_workspace
from dev.soak.writer import State, Writer


@dataclass(frozen=True)
class Rehearsed:
    """A write that the twin has taken, and the victim has yet to."""

    write: Write
    before: State
    after: State
    seconds: float


class Twins:
    def __init__(self, twin: Writer, victim: Writer, chance: random.Random) -> None:
        self.twin, self.victim, self.chance = twin, victim, chance
        self.kinds = itertools.cycle(KINDS)

    def rehearse(self, kind: str | None = None) -> Rehearsed:
        """By default, of each kind in turn."""
        kind, before = kind or next(self.kinds), self.twin.state()
        for _ in range(100):
            write = next_write(kind, self.twin.root, self.chance)
            start = time.perf_counter()
            answer = self.twin.send(write)
            seconds = time.perf_counter() - start
            after = self.twin.state()
            if after != before:
                break
        expect(after != before and "code" not in answer, f"{write.kind} was answered {answer}")
        if write.word:
            is_stored = any(write.word.encode() in text for text in after.files.values())
            expect(is_stored, f"{write.kind} was acknowledged, and is in no file")
        return Rehearsed(write, before, after, seconds)

    def follow(self, step: Rehearsed) -> None:
        """Has the victim take a write undisturbed."""
        answer = self.victim.send(step.write)
        expect("code" not in answer, f"{step.write.kind} was refused: {answer}")
        self.expect_state(step.after, f"after {step.write.kind}")

    def expect_state(self, wanted: State, when: str) -> None:
        found = self.victim.state()
        expect(found == wanted, f"{when}, {found.difference(wanted)}")

    def expect_clean(self) -> None:
        findings = self.victim.soak.findings(self.victim.root)
        expect(not findings, f"`check` finds {findings}")


@contextmanager
def twins(soak: Soak, victim_folder: Path) -> Iterator[Twins]:
    roots = soak.folder / "twin", victim_folder / "victim"
    for root in roots:
        write_workspace(root)
    with Writer(soak, roots[0]) as twin, Writer(soak, roots[1]) as victim:
        yield Twins(twin, victim, random.Random(soak.seed))
