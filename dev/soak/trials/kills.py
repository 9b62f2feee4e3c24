"""`kill -9` at random moments of writes, and of the recovery that follows."""

import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

from dev.failure import ProgramError
from dev.soak.setting import PATIENCE_SECONDS, Soak, expect
from dev.soak.twins import Rehearsed, Twins, twins
from dev.soak.workload import KINDS, local_state
from dev.soak.writer import Writer

PAGE = 4096


def run(soak: Soak) -> str:
    outcomes: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    with twins(soak, soak.folder) as pair:
        # Kills that all missed the commit would prove little, so a short run may go on.
        while outcomes.total() < soak.rounds or not outcomes["during the commit"]:
            expect(outcomes.total() < soak.rounds + 200, "no kill has hit a commit")
            if pair.chance.random() < 0.5:
                pair.follow(pair.rehearse())
            step = pair.rehearse(KINDS[outcomes.total() % len(KINDS)])
            outcomes[kill_and_recover(soak, pair, step, tally)] += 1
        writes = len(pair.victim.state().changes)
    moments = ", ".join(f"{count} {moment}" for moment, count in sorted(outcomes.items()))
    more = f"{tally['recoveries']} more in the middle of a recovery"
    repaired = f"{tally['cut off']} cut off within a file and repaired"
    return f"{outcomes.total()} kills among {writes} writes: {moments}; {more}; {repaired}"


def kill_and_recover(soak: Soak, pair: Twins, step: Rehearsed, tally: Counter[str]) -> str:
    """Gives the moment at which the kill turned out to come."""
    victim, kind = pair.victim, step.write.kind
    # The commit is a small part of a write, so every other kill waits for it to begin.
    is_aimed = pair.chance.random() < 0.5
    delay = pair.chance.uniform(0, 0.001 if is_aimed else 1.2 * step.seconds)
    is_acknowledged = send_and_kill(victim, step, delay, is_aimed)
    was_committing = has_plan(victim.root)
    tally["cut off"] += count_cut_off_files(victim, step)

    if was_committing and pair.chance.random() < 0.5:
        tally["recoveries"] += kill_recoveries(soak, pair, step)

    victim.restart()
    expect("_unreadable" not in victim.call("changes"), "a change record cannot be read")
    is_absent = not is_acknowledged and victim.state() == step.before
    pair.expect_state(step.before if is_absent else step.after, f"after a kill during {kind}")
    pair.expect_clean()
    if is_absent:
        pair.follow(step)
    if was_committing:
        return "during the commit"
    if is_absent:
        return "before the commit"
    return "after the answer" if is_acknowledged else "between commit and answer"


def kill_recoveries(soak: Soak, pair: Twins, step: Rehearsed) -> int:
    """Kills new processes ever later, until one has recovered. Counts those stopped half-way."""
    victim, delay, half_way = pair.victim, pair.chance.uniform(0.001, 0.002), 0
    while has_plan(victim.root):
        expect(delay < PATIENCE_SECONDS, "a new process does not recover")
        before, command = victim.state(), soak.command_line(victim.root, "call", "changes")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as recovering:
            time.sleep(delay)
            recovering.kill()
        count_cut_off_files(victim, step)
        half_way += has_plan(victim.root) and victim.state() != before
        delay *= 1.15
    return half_way


def send_and_kill(victim: Writer, step: Rehearsed, delay: float, is_aimed: bool) -> bool:
    """Whether the write was acknowledged."""
    is_over = threading.Event()

    def strike() -> None:
        while is_aimed and not has_plan(victim.root) and not is_over.is_set():
            time.sleep(0.00005)
        time.sleep(delay)
        victim.kill()

    killer = threading.Thread(target=strike)
    killer.start()
    try:
        answer = victim.send(step.write)
    except (ProgramError, BrokenPipeError, ValueError):
        return False
    finally:
        is_over.set()
        killer.join()
        victim.end()
    expect("code" not in answer, f"{step.write.kind} was refused: {answer}")
    return True


def has_plan(root: Path) -> bool:
    return any((local_state(root) / "journal" / it).exists() for it in ("plan.json", "undo.json"))


def count_cut_off_files(victim: Writer, step: Rehearsed) -> int:
    """Before any recovery, each file is whole, but for one that was being written.

    One that was being renamed may have either name.
    """
    old, new, found = step.before.files, step.after.files, victim.state().files
    gone = [text for path, text in old.items() if path not in new]
    cut_off = 0
    for path in old.keys() | found.keys():
        earlier = [old[path]] if path in old else gone
        if found.get(path) in [old.get(path), new.get(path), *earlier]:
            continue
        cut_off += 1
        is_expected = path in found and path in new and cut_off == 1 and has_plan(victim.root)
        expect(
            is_expected and any(is_cut_off(found[path], it, new[path]) for it in earlier),
            f"a kill during {step.write.kind} tore {path}",
        )
    return cut_off


def is_cut_off(found: bytes, old: bytes, new: bytes) -> bool:
    """Whether it is the new text with blank lines after it, or its first pages over the old."""
    padded = new.ljust(len(old), b"\n")
    ends = range(0, len(padded) + PAGE, PAGE)
    return found == old.ljust(len(new), b"\n") or any(
        found == padded[:it] + old[it:] for it in ends
    )
