"""A small workspace, and an endless mix of writes that fit it."""

import hashlib
import json
import random
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONFIG = """\
[mems.notes]
path = "notes"
schemas = ["memory@1.0.0"]

[mems.org]
path = "org"
schemas = ["org@1.0.0"]
"""
KINDS = ("create", "update", "relate", "rename", "remember", "move", "revert")
REFERRERS = 24


@dataclass(frozen=True)
class Write:
    """A call of a tool, or with the kind `revert` the undoing of the change at an `index`."""

    kind: str
    arguments: dict[str, Any]
    # A word that only this write puts into the notes, if it puts in any.
    word: str | None = None


def write_workspace(root: Path) -> None:
    """The notes are a person's: they have comments, and some have Windows line endings."""
    files = {"wikic.toml": CONFIG, "notes/hubs/hub.md": "# Hub\n\nMany notes link here.\n"}
    for number in range(REFERRERS):
        text = (
            f"---\ntype: note  # by hand\n---\n# Seed {number}\n\n"
            f"See [[hub]], [the hub](hubs/hub.md) and [[seed-{(number + 1) % REFERRERS}]].\n"
        )
        files[f"notes/seed-{number}.md"] = text.replace("\n", "\r\n") if number % 3 else text
    for name in ("Ports", "Cranes", "Finance", "Legal", "Tugboats"):
        files[f"org/{name.lower()}.md"] = f"---\ntype: department\n---\n# {name}\n"
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def next_write(kind: str, root: Path, chance: random.Random) -> Write:
    """A write that suits the files as they are. wikic may still refuse it, as it does a cycle."""
    word = "".join(chance.choices(string.ascii_lowercase, k=12))
    notes, units = (sorted((root / mem).rglob("*.md")) for mem in ("notes", "org"))
    hubs = [note for note in notes if note.parent.name == "hubs"]
    note, other = chance.sample(notes, 2)
    hub = chance.choice(hubs or notes)
    # Up to several disk blocks, so that a file could be cut short.
    text = f"{word} {'and so on ' * chance.randrange(1200)}[[{entity_id(root, hub)}]]"
    arguments: dict[str, Any]
    match kind:
        case "create":
            scope = f"notes/{chance.choice(['a', 'b', word])}"
            arguments = {"entity_type": "note", "title": word, "content": text, "scope": scope}
        case "update":
            arguments = as_read(root, note) | {"append_sections": {"content": text}}
        case "relate":
            ends = {"from": entity_id(root, note), "to": entity_id(root, other)}
            arguments = ends | {"type": "MENTIONS"}
        case "rename":
            arguments = as_read(root, hub) | {"new_title": word}
        case "remember":
            memory = {"content": text, "scope": "notes"}
            memories = [memory | {"draft_key": key, "title": f"{key} {word}"} for key in "abc"]
            edges = [{"from": "a", "type": "MENTIONS", "to": key} for key in "bc"]
            arguments = {"memories": memories, "edges": edges, "batch_id": word}
        case "move":
            child, parent = (entity_id(root, unit) for unit in chance.sample(units, 2))
            arguments = {"id": child, "parent": parent}
        case _:
            # Undoing an older change of another kind may rightly leave links broken.
            actions = [record["action"] for record in records(root)]
            edits = [at for at, action in enumerate(actions) if action in ("update", "relate")]
            return Write(kind, {"index": chance.choice([*edits[-2:], len(actions) - 1])})
    return Write(kind, arguments | {"session": "soak"}, word if word in str(arguments) else None)


def local_state(root: Path) -> Path:
    """Of a workspace that is the top of its repository, or in none."""
    return root / (".git/wikic/local" if (root / ".git").exists() else ".wikic/local/.git/wikic")


def records(root: Path) -> list[Any]:
    """The change records, the oldest first."""
    local = local_state(root)
    files = [*local.glob("inbox/*.json"), *local.glob("history/*/*.json")]
    return [json.loads(file.read_bytes()) for file in sorted(files, key=lambda it: it.name)]


def as_read(root: Path, note: Path) -> dict[str, Any]:
    file_hash = hashlib.sha256(note.read_bytes()).hexdigest()[:16]
    return {"id": entity_id(root, note), "expected_hash": file_hash}


def entity_id(root: Path, note: Path) -> str:
    return note.relative_to(root).with_suffix("").as_posix().replace("/", "--", 1)
