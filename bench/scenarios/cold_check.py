"""A whole `wikic check` in a new process, against the time that reading the files takes."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from harness import (
    Bench,
    Measurement,
    duration,
    expect_summary,
    generate,
    print_table,
    reading_floor,
    reading_seconds,
    shown,
)
from workspaces import BROKEN_LINKS, use_default_schema


def run(bench: Bench) -> None:
    print_table(["Entities", "Notes", "`wikic check`", "`rg`", "Ratio", "Peak memory"], rows(bench))


def rows(bench: Bench) -> Iterator[list[str]]:
    for size in bench.sizes:
        floor = reading_floor(bench, size)  # First, since it brings the files into the cache.
        yield row(size, "Plain", measure(bench, size), floor)
        with bench.empty_folder() as root:
            generate(write_marked_up, bench.workspace(size).root, root)
            floor = reading_seconds(bench, root)
            yield row(size, "Marked up", check(bench, root), floor)


def row(size: int, notes: str, measured: Measurement, floor: float) -> list[str]:
    times = [duration(measured.seconds), duration(floor), f"{measured.seconds / floor:.1f}"]
    return [f"{size:,}", notes, *times, shown(measured.peak_megabytes)]


@cache
def measure(bench: Bench, size: int) -> Measurement:
    return check(bench, bench.workspace(size).root)


def check(bench: Bench, root: Path) -> Measurement:
    measured = bench.measure([bench.wikic, "check", root], exit_code=1)
    expect_summary(measured, f": {BROKEN_LINKS} errors")
    return measured


def write_marked_up(source: Path, root: Path) -> None:
    """A list of tags and a code span keep every note off the short cuts past the parsers."""
    use_default_schema(root)
    for note in source.glob("*.md"):
        text = note.read_text().replace("---\n", "---\ntags: [one, two]\n", 1)
        (root / note.name).write_text(text.replace("## Definition\n", "## Definition\n`Code`. "))
