"""A whole `wikic check` in a new process, against the time that reading the files takes."""

from collections.abc import Iterator

from harness import Bench, duration, expect_summary, print_table
from workspaces import BROKEN_LINKS


def run(bench: Bench) -> None:
    header = ["Entities", "Schema", "`wikic check`", "`rg`", "Ratio", "Peak memory"]
    print_table(header, (row for size in bench.sizes for row in rows(bench, size)))


def rows(bench: Bench, size: int) -> Iterator[list[str]]:
    for schema in (False, True):
        workspace = bench.workspace(size, schema=schema)
        floor = bench.reading_floor(workspace)
        check = bench.measure([bench.wikic, "check", workspace.root], exit_code=1)
        expect_summary(check, f": {BROKEN_LINKS} errors")
        yield [
            f"{size:,}",
            "`default@1.0.0`" if schema else "none",
            duration(check.seconds),
            duration(floor.seconds),
            f"{check.seconds / floor.seconds:.1f}",
            f"{check.peak_megabytes:.0f} MB",
        ]
