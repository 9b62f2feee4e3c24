"""A person saves a note in each way that programs do, while an agent keeps writing to it."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dev.soak.setting import PATIENCE_SECONDS, Soak, expect
from dev.soak.writer import Writer

Save = Callable[[Path, bytes, random.Random], None]


def truncate_and_write(note: Path, text: bytes, _: random.Random) -> None:
    note.write_bytes(text)


def truncate_wait_and_write(note: Path, text: bytes, chance: random.Random) -> None:
    with note.open("wb") as file:
        time.sleep(chance.uniform(0, 0.02))
        file.write(text)


def rename_over(note: Path, text: bytes, _: random.Random) -> None:
    draft = note.with_name(".draft")
    draft.write_bytes(text)
    draft.replace(note)


def rename_away_and_create(note: Path, text: bytes, _: random.Random) -> None:
    """As vim does."""
    backup = note.replace(note.with_name("note.md~"))
    note.write_bytes(text)
    backup.unlink()


SAVES: dict[str, Save] = {
    "truncate and write": truncate_and_write,
    "truncate, wait and write": truncate_wait_and_write,
    "rename over": rename_over,
    "rename away and create": rename_away_and_create,
}


def run(soak: Soak) -> str:
    count, writes = 5 * soak.rounds, 0
    for name, save in SAVES.items():
        with BusyAgent.on_a_note(soak, name) as agent:
            replace_often(soak, agent, name, save, count)
        writes += agent.writes
    for name, lines_at_once in (("append", 1), ("append through one descriptor", 20)):
        with BusyAgent.on_a_note(soak, name) as agent:
            append_often(soak, agent, name, lines_at_once, count)
        writes += agent.writes
    return f"{count} saves in each of {len(SAVES) + 2} ways, none lost, among {writes} writes"


class BusyAgent:
    """Adds a relationship to one note and removes it again, without a pause."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.note = writer, writer.root / "note.md"
        self.writes, self.is_over = 0, False
        self.seconds_per_write = 0.0
        self.faults: list[object] = []

    @classmethod
    @contextmanager
    def on_a_note(cls, soak: Soak, name: str) -> Iterator["BusyAgent"]:
        root = soak.folder / name.replace(" ", "-").replace(",", "") / "vault"
        root.mkdir(parents=True)
        for note in ("note", "other"):
            (root / f"{note}.md").write_text("Start.\n")
        with Writer(soak, root) as writer:
            agent = cls(writer)
            thread = threading.Thread(target=agent.work)
            thread.start()
            try:
                yield agent
            finally:
                agent.is_over = True
                thread.join()
        expect(not agent.faults, f"{name}: the agent was answered {agent.faults[:1]}")
        expect(agent.writes > 0, f"{name}: the agent never got to write")
        strays = {it.name for it in root.iterdir()} - {"note.md", "other.md", ".wikic"}
        expect(not strays, f"{name}: {strays} are left among the notes")

    def work(self) -> None:
        edge = {"from": "vault--note", "type": "USES", "to": "vault--other"}
        remove = False
        try:
            while not self.is_over:
                start = time.monotonic()
                answer = self.writer.call("relate", **edge, remove=remove)
                self.seconds_per_write = time.monotonic() - start
                if answer.get("code") not in (None, "RATE_LIMITED", "ENTITY_NOT_FOUND"):
                    self.faults.append(answer)
                self.writes += answer.get("change_id") is not None
                remove = not remove
        except Exception as error:
            self.faults.append(error)

    def await_write(self, chance: random.Random) -> None:
        """Returns at a random moment of the write after the next one that is acknowledged."""
        writes, deadline = self.writes, time.monotonic() + PATIENCE_SECONDS
        while self.writes == writes and not self.faults:
            expect(time.monotonic() < deadline, "the agent no longer writes")
            time.sleep(0.001)
        time.sleep(chance.uniform(0, min(self.seconds_per_write, 0.05)))


def replace_often(soak: Soak, agent: BusyAgent, name: str, save: Save, count: int) -> None:
    chance = random.Random(soak.seed)
    for number in range(count):
        text = f"Save {number}{' and so on' * chance.randrange(600)}."
        save(agent.note, f"{text}\n".encode(), chance)
        # The write that was under way during the save has ended by then.
        agent.await_write(chance)
        found = own_lines(agent.note)
        expect(found == [text], f"{name}: save {number} became {[it[:40] for it in found]}")


def append_often(soak: Soak, agent: BusyAgent, name: str, lines_at_once: int, count: int) -> None:
    chance, lines = random.Random(soak.seed), ["Start."]
    while len(lines) <= count:
        with agent.note.open("ab", buffering=0) as log:
            for _ in range(lines_at_once):
                lines.append(f"Line {len(lines)}.")
                log.write(f"\n{lines[-1]}\n".encode())
                time.sleep(chance.uniform(0, 0.002))
        agent.await_write(chance)
    found = own_lines(agent.note)
    expect(found == lines, f"{name}: {sorted(set(lines) ^ set(found))[:5]} differ")


def own_lines(note: Path) -> list[str]:
    """Without those that the agent adds."""
    agents = ("", "## Relationships", "- **USES**: [[other]]")
    return [line for line in note.read_text().splitlines() if line not in agents]
