"""The work that is asked of every MCP server in the same words, with a check of each answer."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dev.bench.harness import ADDED, Answers, Bench, Figures
from dev.bench.workspaces import Landmarks, links_in
from dev.clients.mcp import McpClient

FIRST_ENTITY = "MCP start to the first `entity`, no cache"
FIRST_SEARCH = "Start to the first `search`, no cache"
RARE_SEARCH = "`search` with facets, a rare word"
COMMON_SEARCH = "`search` with facets, the commonest word"
WRITE_AND_FIND = "A durable `create`, then finding it"
OVERVIEW = "`overview`, after a write"


@dataclass(frozen=True)
class Truth:
    """What a server has to say of a generated workspace."""

    size: int
    names: Landmarks
    leaf_text: str
    # How many entities have a word. It is a range, since servers need not index link targets.
    hits: dict[str, range]


@cache
def truth_of(bench: Bench, size: int) -> Truth:
    workspace = bench.workspace(size)
    names, root = workspace.landmarks, workspace.root
    hits = {
        word: range(files_with(root, rf"(^| ){word}[ .]"), files_with(root, rf"\b{word}\b") + 1)
        for word in (names.rare_word, names.commonest_word)
    }
    return Truth(size, names, workspace.note(names.least_linked).read_text(), hits)


def files_with(root: Path, pattern: str) -> int:
    command = ["rg", "--files-with-matches", "--ignore-case", "--no-unicode", "--no-ignore"]
    return subprocess.check_output([*command, pattern, "."], cwd=root).count(b"\n")


@dataclass
class Agent:
    server: McpClient
    truth: Truth
    added: int = 0

    def first_answers(self) -> Figures:
        """Of a server that has just been started."""
        self.read()
        first_entity = self.server.age()
        self.search(self.truth.names.rare_word)
        return {FIRST_ENTITY: first_entity, FIRST_SEARCH: self.server.age()}

    def later_answers(self, bench: Bench) -> Answers:
        names = self.truth.names
        yield "`entity`", bench.median(self.read)
        yield RARE_SEARCH, bench.median(lambda: self.search(names.rare_word))
        yield COMMON_SEARCH, bench.median(lambda: self.search(names.commonest_word))
        yield WRITE_AND_FIND, bench.median(lambda: self.create() + self.find_newest())
        yield OVERVIEW, bench.median(self.overview_after_write)

    def read(self) -> float:
        text = self.truth.leaf_text
        linked = set(links_in(text))

        def is_right(entity: Any) -> bool:
            targets = {re.split("--|/", edge["to"])[-1] for edge in entity["relationships"]}
            return f"Definition\n{entity['sections']['definition']}\n" in text and targets == linked

        return self.server.timed("entity", is_right, id=self.id_of(self.truth.names.least_linked))

    def search(self, word: str) -> float:
        def is_right(found: Any) -> bool:
            total = found["_total"]
            counted = found["facets"]["by_type"]["concept"]
            return total in self.truth.hits[word] and counted == total and bool(found["hits"])

        return self.server.timed("search", is_right, query={"any": [word]}, limit=10)

    def create(self) -> float:
        self.added += 1
        leaf = self.truth.names.least_linked
        return self.server.timed(
            "create",
            lambda it: it["id"] == self.newest_id(),
            entity_type="concept",
            title=f"{ADDED} {self.added}",
            sections={"definition": f"novelty{self.added}", "explanation": f"See [[{leaf}]]."},
        )

    def find_newest(self) -> float:
        return self.server.timed(
            "search",
            lambda it: [hit["id"] for hit in it["hits"]] == [self.newest_id()],
            query={"any": [f"novelty{self.added}"]},
        )

    def overview_after_write(self) -> float:
        """The write keeps a server from repeating its last answer."""
        self.create()
        return self.overview()

    def overview(self) -> float:
        count = self.truth.size + self.added
        return self.server.timed(
            "overview", lambda it: it["_entity_count"] == count and it["_cluster_count"] > 1
        )

    def newest_id(self) -> str:
        return self.id_of(f"{ADDED.lower()}-{self.added}")

    def id_of(self, name: str) -> str:
        return f"{self.truth.names.mem}--{self.truth.names.paths.get(name, name)}"
