"""A whole `wikic check --no-cache`, against the time that reading the files takes."""

from functools import cache

from dev.bench.harness import Bench, Measurement, expect_summary, print_table, reading_floor
from dev.bench.workspaces import BROKEN_LINKS
from dev.figures import duration, shown


def run(bench: Bench) -> None:
    header = ["Entities", "`check --no-cache`", "`rg`", "Ratio", "Peak memory", "A first `check`"]
    print_table(header, (row(bench, size) for size in bench.sizes))


def row(bench: Bench, size: int) -> list[str]:
    floor = reading_floor(bench, size)  # First, since it brings the files into the cache.
    measured = measure(bench, size)
    times = [duration(measured.seconds), duration(floor), f"{measured.seconds / floor:.1f}"]

    def first_check() -> float:
        return bench.run_once(
            [bench.wikic, "check", bench.workspace(size).root], exit_code=1
        ).seconds

    return [
        f"{size:,}",
        *times,
        shown(measured.peak_megabytes),
        duration(bench.median(first_check)),
    ]


@cache
def measure(bench: Bench, size: int) -> Measurement:
    root = bench.workspace(size).root
    measured = bench.measure([bench.wikic, "check", "--no-cache", root], exit_code=1)
    expect_summary(measured, f": {BROKEN_LINKS} errors")
    return measured
