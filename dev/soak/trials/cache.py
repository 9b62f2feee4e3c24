"""The cache is deleted or damaged, under running servers and between them."""

import random
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dev.soak.setting import Soak, expect
from dev.soak.twins import twins
from dev.soak.workload import local_state
from dev.soak.writer import Writer

Damage = Callable[[Path, random.Random], None]


def run(soak: Soak) -> str:
    rounds = max(len(DAMAGES), soak.rounds // 5)
    with twins(soak, soak.folder) as pair, Writer(soak, pair.victim.root) as reader:
        root, words = pair.victim.root, ["see"]
        cache = local_state(root) / "cache"
        for number in range(rounds):
            name, damage = list(DAMAGES.items())[number % len(DAMAGES)]
            pair.follow(pair.rehearse())
            soak.command(root, "index")
            expect(any(cache.rglob("*.segment")), "there is no index to damage")
            damage(cache, pair.chance)

            step = pair.rehearse("create")
            words.append(step.write.word or "")
            wanted = hits(pair.twin, words)
            pair.victim.send(step.write)
            # At once, so that the file watcher has had no time to make up for the cache.
            expect(hits(reader, words) == wanted, f"cache {name}: another server misses a write")
            expect(hits(pair.victim, words) == wanted, f"cache {name}: the writer misses its write")
            pair.victim.restart()
            expect(hits(pair.victim, words) == wanted, f"cache {name}: a new server misses notes")
            pair.expect_state(step.after, f"with the cache {name}")
            if cache.is_file():
                cache.unlink()
        pair.expect_clean()
    return f"{rounds} times {', '.join(DAMAGES)}"


def hits(server: Writer, words: list[str]) -> Any:
    answer = server.call("search", query={"any": words[-30:] + words[:1]}, limit=100)
    expect("code" not in answer, f"a search was refused: {answer}")
    return sorted(hit["id"] for hit in answer["hits"])


def rewriting(change: Callable[[bytes, random.Random], bytes]) -> Damage:
    def damage(cache: Path, chance: random.Random) -> None:
        for file in sorted(path for path in cache.rglob("*") if path.is_file()):
            file.write_bytes(change(file.read_bytes(), chance))

    return damage


def flip_a_bit(data: bytes, chance: random.Random) -> bytes:
    at = chance.randrange(len(data) or 1)
    return data[:at] + bytes(byte ^ 0x80 for byte in data[at : at + 1]) + data[at + 1 :]


def replace_by_a_file(cache: Path, _: random.Random) -> None:
    shutil.rmtree(cache)
    cache.write_text("not a folder")


DAMAGES: dict[str, Damage] = {
    "deleted": lambda cache, _: shutil.rmtree(cache),
    "emptied": rewriting(lambda data, _: b""),
    "cut short": rewriting(lambda data, _: data[: len(data) // 2]),
    "with a flipped bit": rewriting(flip_a_bit),
    "overwritten with noise": rewriting(lambda data, chance: chance.randbytes(len(data))),
    "replaced by a file": replace_by_a_file,
}
