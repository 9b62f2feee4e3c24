"""Whether search finds the right note and `ask` cites it, for the questions in ../questions.

They are about three public workspaces, which `WIKIC_VAULTS` and `WIKIC_SITES` lead to. With
`WIKIC_MODELS`, a list with commas, each of those models is measured too.
"""

import csv
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from dev.bench.harness import Bench, print_table
from dev.bench.models import search_table
from dev.clients.mcp import McpClient
from dev.failure import expect

QUESTIONS = Path(__file__).resolve().parent.parent / "questions"
VAULTS = Path(os.environ.get("WIKIC_VAULTS", "../shared/vaults"))
SITES = Path(os.environ.get("WIKIC_SITES", "../shared/sites"))
CORPORA = [VAULTS / "foam-docs", VAULTS / "kepano", SITES / "vitepress"]
HALVES = ["tuning", "held-out"]


@dataclass(frozen=True)
class Question:
    half: str
    kind: str
    text: str
    # The file names, without `.md`, of the notes that answer it.
    notes: frozenset[str]


@dataclass(frozen=True)
class Outcome:
    question: Question
    # Of the first right note among ten hits, from 1. It is 0 if there is none.
    rank: int
    is_answered: bool
    cites_right_first: bool
    cites_right: bool


def run(bench: Bench) -> None:
    if missing := [str(corpus) for corpus in CORPORA if not corpus.is_dir()]:
        print(f"\nskipped: there is no {', '.join(missing)}")
        return
    models = [None, *filter(None, os.environ.get("WIKIC_MODELS", "").split(","))]
    measured = [
        (model, [it for corpus in CORPORA for it in outcomes(bench, corpus, model)])
        for model in models
    ]
    for half in HALVES:
        columns = [figures([it for it in all if it.question.half == half]) for _, all in measured]
        header = [f"The {half} half", *(model or "Words alone" for model in models)]
        print_table(header, ([name, *(it[name] for it in columns)] for name in columns[0]))


def questions_about(corpus: Path) -> list[Question]:
    with (QUESTIONS / f"{corpus.name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    questions = [
        Question(it["half"], it["kind"], it["question"], frozenset(it["notes"].split("|")) - {"-"})
        for it in rows
    ]
    labelled = {note for question in questions for note in question.notes}
    unknown = labelled - {path.stem for path in corpus.rglob("*.md")}
    expect(not unknown, f"{corpus} lacks the notes {sorted(unknown)}")
    return questions


def outcomes(bench: Bench, corpus: Path, model: str | None) -> Iterator[Outcome]:
    # In the store, where `--workspaces` keeps the vectors for the next run.
    root = bench.store / f"answers-{Path(model or 'words').name}" / corpus.name
    if not root.exists():
        shutil.copytree(corpus, root)
    (root / "wikic.toml").write_text(search_table(model) if model else "")
    bench.run_once([bench.wikic, "index", "-C", root])
    with McpClient(bench.wikic, root) as server:
        for question in questions_about(corpus):
            yield outcome(server, question)


def outcome(server: McpClient, question: Question) -> Outcome:
    def are_right(items: list[Any]) -> list[bool]:
        return [PurePosixPath(it["id"].partition("--")[2]).name in question.notes for it in items]

    hits = are_right(server.call("search", text=question.text, limit=10)["hits"])
    answer = server.call("ask", question=question.text)
    cited = are_right(answer["passages"])
    rank = hits.index(True) + 1 if any(hits) else 0
    return Outcome(question, rank, answer["reason"] == "answered", any(cited[:1]), any(cited))


def figures(outcomes: list[Outcome]) -> dict[str, str]:
    literal, reworded, unanswerable = (
        [it for it in outcomes if it.question.kind == kind]
        for kind in ("literal", "reworded", "unanswerable")
    )
    answered = [it for it in outcomes if it.is_answered]
    abstained = [it for it in literal + reworded if not it.is_answered]
    reciprocal_rank = sum(1 / it.rank for it in literal if it.rank) / len(literal)
    return {
        "Reworded: a right note in the top five": share(reworded, lambda it: 1 <= it.rank <= 5),
        "Literal: a right note in the top five": share(literal, lambda it: 1 <= it.rank <= 5),
        "Literal: mean reciprocal rank": f"{reciprocal_rank:.2f}",
        "`answered` cites a right note": share(answered, lambda it: it.cites_right),
        "`answered` cites it first": share(answered, lambda it: it.cites_right_first),
        "Literal questions answered": share(literal, lambda it: it.is_answered),
        "Unanswerable questions answered": share(unanswerable, lambda it: it.is_answered),
        "A right note among the leads": share(abstained, lambda it: it.cites_right),
    }


def share(outcomes: list[Outcome], holds: Callable[[Outcome], bool]) -> str:
    return f"{sum(map(holds, outcomes))} of {len(outcomes)}"
