"""A whole `wikic check` in a new process, against the time that reading the files takes."""

from functools import cache

from harness import Bench, Measurement, duration, expect_summary, print_table, reading_floor, shown
from workspaces import BROKEN_LINKS


def run(bench: Bench) -> None:
    header = ["Entities", "Schema", "`wikic check`", "`rg`", "Ratio", "Peak memory"]
    print_table(header, (row(bench, size, it) for size in bench.sizes for it in (False, True)))


def row(bench: Bench, size: int, schema: bool) -> list[str]:
    floor, check = reading_floor(bench, size), measure(bench, size, schema=schema)
    return [
        f"{size:,}",
        "`default@1.0.0`" if schema else "none",
        duration(check.seconds),
        duration(floor),
        f"{check.seconds / floor:.1f}",
        shown(check.peak_megabytes),
    ]


@cache
def measure(bench: Bench, size: int, *, schema: bool) -> Measurement:
    root = bench.workspace(size, schema=schema).root
    check = bench.measure([bench.wikic, "check", root], exit_code=1)
    expect_summary(check, f": {BROKEN_LINKS} errors")
    return check
