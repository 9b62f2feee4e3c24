"""`wikic check`, `lsp` and `mcp` on shapes that expose work which grows faster than its input.

Each shape is measured at its full size and at a quarter of it, so linear growth is at most 4.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dev.bench.harness import (
    PEAK,
    Answers,
    Bench,
    Figures,
    expect_summary,
    generate,
    in_own_process,
    local_state,
    print_table,
)
from dev.bench.typist import Typist
from dev.bench.workspaces import concept, use_default_schema
from dev.clients.mcp import McpClient, is_durable
from dev.clients.stdio import Json
from dev.failure import ProgramError, expect
from dev.figures import shown

Files = Iterator[tuple[str, str]]

# A word that only the focus has.
MARK = "quartz"
PATIENCE_SECONDS = 30

WORKS = [
    "`check`",
    "LSP start",
    "LSP edit",
    "MCP start",
    "`entity`",
    "`search`",
    "`graph`",
    "`changes`",
    "`update`",
    PEAK,
]


@dataclass(frozen=True)
class Shape:
    label: str
    files: Callable[[int], Files]
    # The note where the shape hurts most, which is the one that is read and edited.
    focus: str
    # Its size, as a share of the largest of `--sizes`.
    share: float = 1
    errors_per_item: int = 0
    records_per_item: int = 0
    children_per_item: int = 0
    ancestors_per_item: int = 0


def run(bench: Bench) -> None:
    failures: list[str] = []

    def row(shape: Shape) -> list[str]:
        size = int(bench.sizes[-1] * shape.share)
        # Some answers are large, and would count towards the peaks of later programs.
        part, part_failures = in_own_process(measure, bench, shape, size // 4)
        full, full_failures = in_own_process(measure, bench, shape, size)
        failures.extend(part_failures + full_failures)
        cells = {it: cell(full[it], part[it]) for it in full if it in part}
        return [shape.label.format(f"{size:,}"), *(cells.get(it, "**failed**") for it in WORKS)]

    print_table(["Shape", *WORKS], map(row, SHAPES))
    print("\nIn brackets: how many times the figure for a quarter of the size.")
    expect(not failures, "\n".join(failures))


def cell(full: float, quarter: float) -> str:
    """Bold where growth is nearer to quadratic than to linear, and too large to be noise."""
    text = f"{shown(full)} ({full / quarter:.1f})"
    return f"**{text}**" if full > 8 * quarter and full > 0.1 else text


def measure(bench: Bench, shape: Shape, size: int) -> tuple[Figures, list[str]]:
    """The figures of each program up to its first failure, and those failures."""
    figures: Figures = {}
    failures = []
    with bench.empty_folder() as root:
        generate(write, bench.wikic, root, shape, size)
        for program in (check, mcp, lsp):
            try:
                for work, figure in program(bench, root, shape, size):
                    figures[work] = max(figure, figures.get(work, 0))
            except ProgramError as error:
                failures.append(f"{shape.label.format(size)}, `{program.__name__}`: {error}")
    return figures, failures


def check(bench: Bench, root: Path, shape: Shape, size: int) -> Answers:
    errors = size * shape.errors_per_item
    measured = bench.run_once([bench.wikic, "check", root], exit_code=min(errors, 1))
    expect_summary(measured, f": {errors} errors" if errors else ": no findings")
    yield "`check`", measured.seconds
    yield PEAK, measured.peak_megabytes


def mcp(bench: Bench, root: Path, shape: Shape, size: int) -> Answers:
    """Each call is the first of its kind, so it pays for whatever the server builds lazily."""
    own, title = f"bench--{shape.focus}", f"On {shape.focus}"
    records = size * shape.records_per_item

    def has_whole_tree(tree: Json) -> bool:
        ancestors = len(tree["path"]) + tree.get("path_omitted", 0) - 1
        has_children = tree["total"] >= size * shape.children_per_item
        return bool(has_children and ancestors >= size * shape.ancestors_per_item)

    with McpClient(bench.wikic, root, patience=PATIENCE_SECONDS) as server:
        timed = server.timed
        timed("entity", lambda it: it["title"] == "On plain", id="bench--plain")
        yield "MCP start", server.age()
        extra = ["backlinks"]
        yield "`entity`", timed("entity", lambda it: it["title"] == title, id=own, include=extra)
        yield "`search`", timed("search", lambda it: it["hits"][0]["id"] == own, text=MARK)
        tree = timed("graph", has_whole_tree, id=own)
        yield "`graph`", tree + timed("graph", lambda it: it["id"] == own, id=own, view="related")
        yield "`changes`", timed("changes", lambda it: it["_total"] == records, id=own)
        yield "`update`", append(server, own)
        yield PEAK, server.close()


def lsp(bench: Bench, root: Path, shape: Shape, size: int) -> Answers:
    focus = root / f"{shape.focus}.md"
    with Typist([bench.wikic, "lsp"], root, focus, PATIENCE_SECONDS) as server:
        server.wait_for_errors(size * shape.errors_per_item)
        yield "LSP start", server.age()
        yield "LSP edit", bench.median(lambda: server.toggle_link("plain"))
        yield PEAK, server.close()


def append(server: McpClient, own: str) -> float:
    seen = server.call("entity", id=own, sections=["definition"])["_hash"]
    more = {"explanation": "More."}
    return server.timed("update", is_durable, id=own, expected_hash=seen, append_sections=more)


def write(wikic: Path, root: Path, shape: Shape, size: int) -> None:
    use_default_schema(root)
    for path, text in [note("plain"), *shape.files(size)]:
        if path == f"{shape.focus}.md":
            text = text.replace("A note.", f"A note with {MARK}.", 1)
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    if shape.records_per_item:
        write_history(wikic, root, shape.focus, size * shape.records_per_item)


def write_history(wikic: Path, root: Path, focus: str, count: int) -> None:
    """Has wikic record one edit, and copies that record to `count` moments of one year."""
    with McpClient(wikic, root) as server:
        append(server, f"bench--{focus}")
    local = local_state(wikic, root)
    (original,) = local.glob("inbox/*.json")
    record = json.loads(original.read_text())
    original.unlink()
    (root / ".wikic/inbox" / original.name).unlink()
    for index in range(count):
        at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=365) * index / count
        name = f"{at:%Y%m%d-%H%M%S-%f}-{index:06x}"
        path = local / f"history/{at:%Y-%m}/{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        settled = {"id": name, "at": at.isoformat(), "status": "applied", "reasons": []}
        path.write_text(json.dumps(record | settled, indent=2))


def note(name: str, text: str = "Nothing more.", parent: str = "") -> tuple[str, str]:
    sections = {"Definition": "A note.", "Explanation": text}
    return f"{name}.md", concept(f"On {name}", sections, [("PART_OF", parent)] if parent else [])


def hub(size: int) -> Files:
    yield note("hub")
    yield from (note(f"spoke-{index}", "See [[hub#Definition]].", "hub") for index in range(size))


def chain(size: int) -> Files:
    yield note("level-0")
    yield from (note(f"level-{index}", parent=f"level-{index - 1}") for index in range(1, size))
    yield note("deepest", parent=f"level-{size - 1}")


def ring(size: int) -> Files:
    for index in range(size):
        yield note(f"step-{index}", parent=f"step-{(index + 1) % size}")


def index_pages(size: int) -> Files:
    for index in range(size):
        links = f"[[index]], [[topic-{index // 2}/index]] and [up](../topic-{index // 3}/index.md)."
        yield note(f"topics/topic-{index}/index", links)


def typos(size: int) -> Files:
    for index in range(size):
        yield note(f"harbour-chart-{index}", f"See [[harbuor-chart-{index // 2}]].")


def broken_line(size: int) -> Files:
    yield note("list", " ".join(f"café [[gone-{index}]]" for index in range(size)))


def suppressed_lines(size: int) -> Files:
    lines = (f"- [[gone-{index}]] <!-- wikic-ignore unresolved-link -->" for index in range(size))
    yield note("list", "\n".join(lines))


def long_file(size: int) -> Files:
    words = "A hundred bytes of a very long page, with"
    parts = (
        f"### Part {index}\n{words} a link to [[#Part {index // 2}]] and [[plain]].\n"
        for index in range(size)
    )
    yield note("long", "\n".join(parts))


def one_note(_: int) -> Files:
    yield note("only")


SHAPES = [
    Shape("One entity with {} backlinks", hub, "hub", children_per_item=1),
    Shape("A hierarchy {} deep", chain, "deepest", ancestors_per_item=1),
    Shape("One cycle of {} entities", ring, "step-0", errors_per_item=1),
    Shape("{} files named `index.md`", index_pages, "topics/topic-0/index", share=0.1),
    Shape("{} broken links, each a typo", typos, "harbour-chart-0", share=0.5, errors_per_item=1),
    Shape("{} broken links on one line", broken_line, "list", share=0.5, errors_per_item=1),
    Shape("{} suppression comments in one file", suppressed_lines, "list", share=0.5),
    Shape("One file of {} sections, 100 bytes each", long_file, "long"),
    Shape("{} history records of one entity", one_note, "only", records_per_item=1),
]
