"""`wikic check` on shapes that expose work which grows faster than its input.

Each shape is measured at its full size and at a quarter of it, so linear growth is at most 4.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Measurement, duration, expect_summary, in_own_process, print_table
from workspaces import concept, use_default_schema

Files = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Shape:
    label: str
    files: Callable[[int], Files]
    # Its size, as a share of the largest of `--sizes`.
    share: float = 1
    errors_per_item: int = 0


def run(bench: Bench) -> None:
    header = ["Shape", "Time", "Peak memory", "Time, times a quarter's", "Memory, likewise"]
    print_table(header, (row(bench, shape) for shape in SHAPES))


def row(bench: Bench, shape: Shape) -> list[str]:
    size = int(bench.sizes[-1] * shape.share)
    quarter, full = measure(bench, shape, size // 4), measure(bench, shape, size)
    return [
        shape.label.format(f"{size:,}"),
        duration(full.seconds),
        f"{full.peak_megabytes:.0f} MB",
        f"{full.seconds / quarter.seconds:.1f}",
        f"{full.peak_megabytes / quarter.peak_megabytes:.1f}",
    ]


def measure(bench: Bench, shape: Shape, size: int) -> Measurement:
    errors = size * shape.errors_per_item
    with bench.empty_folder() as root:
        in_own_process(write, root, shape.files, size)
        measurement = bench.measure([bench.wikic, "check", root], exit_code=min(errors, 1))
    expect_summary(measurement, f": {errors} errors" if errors else ": no findings")
    return measurement


def write(root: Path, files: Callable[[int], Files], size: int) -> None:
    use_default_schema(root)
    for path, text in files(size):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def note(name: str, text: str = "Nothing more.", parent: str = "") -> tuple[str, str]:
    sections = {"Definition": "A note.", "Explanation": text}
    return f"{name}.md", concept(f"On {name}", sections, [("PART_OF", parent)] if parent else [])


def hub(size: int) -> Files:
    yield note("hub")
    yield from (note(f"spoke-{index}", "See [[hub#Definition]].", "hub") for index in range(size))


def chain(size: int) -> Files:
    yield note("level-0")
    yield from (note(f"level-{index}", parent=f"level-{index - 1}") for index in range(1, size))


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
        f"### Part {index}\n{words} a link to [[#Part {index // 2}]] and [[short]].\n"
        for index in range(size)
    )
    yield note("short")
    yield note("long", "\n".join(parts))


def history(size: int) -> Files:
    yield note("only")
    for index in range(size):
        yield f".wikic/history/2026-{index % 12 + 1:02}/{index}.md", "Never read by a check.\n"


SHAPES = [
    Shape("One entity with {} backlinks", hub),
    Shape("A hierarchy {} deep", chain),
    Shape("One cycle of {} entities", ring, errors_per_item=1),
    Shape("{} files named `index.md`", index_pages, share=0.1),
    Shape("{} broken links, each a typo of a name", typos, share=0.5, errors_per_item=1),
    Shape("{} broken links on one line", broken_line, share=0.5, errors_per_item=1),
    Shape("{} suppression comments in one file", suppressed_lines, share=0.5),
    Shape("One file of {} sections, 100 bytes each", long_file),
    Shape("{} history records", history),
]
