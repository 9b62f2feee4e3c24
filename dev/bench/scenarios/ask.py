"""What an agent waits for when it asks a question of a running server."""

from functools import partial
from typing import Any

from dev.bench.harness import Bench, Figures, print_by_size
from dev.clients.mcp import McpClient


def run(bench: Bench) -> None:
    print_by_size(bench, "Entities", measure)


def measure(bench: Bench, size: int) -> Figures:
    workspace = bench.workspace(size)
    names = workspace.landmarks
    with McpClient(bench.wikic, workspace.root) as server:
        entity = server.call("entity", id=names.least_linked)
        sentence = entity["sections"]["definition"]
        # This one waits for the index.
        server.timed("ask", lambda it: it["passages"][0]["id"] == entity["id"], question=sentence)
        questions = {
            "a rare word": names.rare_word,
            "the commonest word": names.commonest_word,
            "six words": " ".join(sentence.split()[:6]),
            "a sentence of 18 words": sentence,
        }
        return {
            f"`ask`, {kind}": bench.median(partial(server.timed, "ask", cites, question=question))
            for kind, question in questions.items()
        }


def cites(answer: Any) -> bool:
    return bool(answer["passages"] and not answer["abstained"])
