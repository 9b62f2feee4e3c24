"""Synthetic workspaces on `default@1.0.0`. The same arguments give the same bytes."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

BROKEN_LINKS = 10
VOCABULARY_SIZE = 30_000
CHILDREN_PER_PARENT = 8
NOTES_PER_FOLDER = 500


@dataclass(frozen=True)
class Landmarks:
    """What a scenario needs to know of a workspace. Names are file names without `.md`."""

    mem: str
    most_linked: str
    least_linked: str
    commonest_word: str
    rare_word: str
    # Of the two named notes, from the root and without `.md`.
    paths: dict[str, str]


def use_default_schema(root: Path) -> None:
    (root / "wikic.toml").write_text('[mems.bench]\npath = "."\nschemas = ["default@1.0.0"]\n')


def concept(
    title: str, sections: dict[str, str], rows: Iterable[tuple[str, str]] = (), more_yaml: str = ""
) -> str:
    """The text of a valid entity, given a Definition and an Explanation."""
    relationships = "\n".join(f"- **{name}**: [[{target}]]" for name, target in rows)
    parts = sections | ({"Relationships": relationships} if relationships else {})
    frontmatter = {
        "type": "concept",
        "created_date": "2026-03-02T08:30:00Z",
        "last_modified": "2026-04-17T16:45:00Z",
        "maturity": ("emerging", "stable", "established")[len(title) % 3],
        "abstraction_level": ("concrete", "abstract", "meta")[sum(title.encode()) % 3],
    }
    fields = "".join(f"{key}: {value}\n" for key, value in frontmatter.items())
    body = "".join(f"\n## {heading}\n{text}\n" for heading, text in parts.items())
    return f"---\n{fields}{more_yaml}---\n\n# {title}\n{body}"


def links_in(text: str) -> list[str]:
    return re.findall(r"\[\[(.+?)]]", text)


def write_concepts(root: Path, count: int) -> Landmarks:
    """Entities of about 1.6 KB in folders of 500, each with four body links and two rows.

    They have the markup of real notes: see `list_fields` and `Prose.markup`.
    Word frequencies follow Zipf's law and link targets a power law, so there are common words and
    hubs. `BROKEN_LINKS` of the entities have one more link, which leads nowhere.
    """
    chance = random.Random(count)
    prose = Prose(chance)
    names = prose.distinct_names(count)
    with_broken_link = {index * count // BROKEN_LINKS for index in range(BROKEN_LINKS)}
    rare_word = prose.words[2_000]

    def linking(own: int) -> str:
        target = int(chance.random() ** 3 * (count - 1))
        return prose.sentence(14, link=names[target + (target >= own)])

    def path(index: int) -> str:
        return f"area-{index // NOTES_PER_FOLDER}/{names[index]}"

    for index, name in enumerate(names):
        paragraphs = [f"{linking(index)} {prose.sentence(12)}" for _ in range(3)]
        if index in with_broken_link:
            paragraphs.append(prose.sentence(6, link=f"never-written-{index}"))
        # A small workspace might otherwise lack it.
        if index == count // 2:
            paragraphs.append(f"Also {rare_word}.")
        sections = {
            "Definition": prose.sentence(18),
            "Explanation": "\n\n".join([*paragraphs, prose.markup()]),
            "Boundaries": prose.sentence(12),
            "Significance": linking(index),
        }
        # Both rows point at earlier entities, so neither closes a cycle.
        rows = []
        if index > 0:
            rows.append(("PART_OF", names[(index - 1) // CHILDREN_PER_PARENT]))
            rows.append(("DEPENDS_ON", names[chance.randrange(index)]))
        title = name.replace("-", " ").capitalize()
        file = root / f"{path(index)}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(concept(title, sections, rows, list_fields(prose, index)).encode())
    paths = {names[index]: path(index) for index in (0, count - 1)}
    return Landmarks("bench", names[0], names[-1], prose.words[0], rare_word, paths)


def list_fields(prose: "Prose", number: int) -> str:
    """A block list of a plain and a nested tag, and a flow list of one quoted alias."""
    plain, outer, inner = (prose.chance.choice(prose.words[:among]) for among in (50, 7, 13))
    return f'tags:\n  - {plain}\n  - {outer}/{inner}\naliases: ["Entry {number}"]\n'


class Prose:
    """Pronounceable nonsense. `words` is sorted from the commonest to the rarest."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        words: set[str] = set()
        while len(words) < VOCABULARY_SIZE:
            syllables = range(chance.randint(2, 4))
            letters = (chance.choice("bdfghklmnprstvw") + chance.choice("aeiou") for _ in syllables)
            words.add("".join(letters))
        self.words = chance.sample(sorted(words), VOCABULARY_SIZE)
        self.weights = list(accumulate(1 / (rank + 1) for rank in range(VOCABULARY_SIZE)))

    def distinct_names(self, count: int) -> list[str]:
        names: set[str] = set()
        while len(names) < count:
            names.add("-".join(self.chance.sample(self.words, self.chance.randint(2, 3))))
        return self.chance.sample(sorted(names), count)

    def sentence(self, length: int, link: str = "") -> str:
        first, *rest = self.chance.choices(self.words, cum_weights=self.weights, k=length)
        if link:
            rest.insert(self.chance.randrange(length - 1), f"[[{link}]]")
        return f"{first.title()} {' '.join(rest)}."

    def markup(self) -> str:
        """A subheading, emphasis, code, a web link, a tag, two tasks, and a table or a fence."""
        word = iter(self.chance.choices(self.words, cum_weights=self.weights, k=7)).__next__
        spans = [f"*{word()}*", f"`{word()}`", f"[{word()}](https://example.com/{word()})"]
        self.chance.shuffle(spans)
        tasks = (f"- [{mark}] {self.sentence(self.chance.randint(4, 5))}" for mark in " x")
        if self.chance.random() < 0.5:
            rows = (f"| {word()} | {self.chance.randrange(1000)} |" for _ in range(2))
            block = "\n".join(["| Item | Amount |", "|---|---|", *rows])
        else:
            block = f'```toml\n{word()} = "{word()}"\n```'
        line = f"Compare {', '.join(spans)} under #{self.chance.choice(self.words[:200])}"
        return "\n\n".join([f"### {word().title()}", line, "\n".join(tasks), block])
