"""`wikic check` on the vault at `WIKIC_REAL_VAULT`, beside `rg`, and `lychee` and `rumdl` on PATH.

They do different work: lychee follows links, and rumdl checks the style of Markdown.
"""

import os
import shutil
import time
from pathlib import Path

from dev.bench.harness import Bench, Measurement, forget_earlier_runs, print_table
from dev.failure import expect
from dev.figures import duration, shown

Command = list[str | Path]

# What each program prints once it has gone through the files. A crash can have the same exit code.
SUMMARIES = {"rg": "", "lychee": " Total ", "rumdl": "issues"}


def run(bench: Bench) -> None:
    if not (source := os.environ.get("WIKIC_REAL_VAULT")):
        print("\nSkipped: WIKIC_REAL_VAULT names no vault.")
        return
    with bench.empty_folder() as folder:
        root = folder / "vault"
        shutil.copytree(source, root, ignore=shutil.ignore_patterns(".git"))
        os.sync()
        time.sleep(0.1)
        check: Command = [bench.wikic, "check", "--format", "concise", root]
        lint: Command = ["rumdl", "check", "--no-config", root]
        links = ["--offline", "--no-progress", "--include-wikilinks", "--include-fragments"]
        places: Command = ["--base-url", root, "--fallback-extensions", "md", root]
        commands: dict[str, Command] = {
            "`rg`": ["rg", "-j2", "-c", "--no-ignore", "zzzzqq", root],
            "`wikic check --no-cache`": [*check, "--no-cache"],
            "`wikic check`, again": check,
            "`lychee --offline`, with wiki-links and fragments": ["lychee", *links, *places],
            "`rumdl check --no-cache`": [*lint, "--no-cache"],
            "`rumdl check`, again": [*lint, "--cache-dir", folder / "rumdl"],
        }
        forget_earlier_runs()
        measured = {
            work: measure(bench, command)
            for work, command in commands.items()
            if shutil.which(command[0])
        }
        floor = measured["`rg`"].seconds
        print_table(
            [f"{len(list(root.rglob('*.md'))):,} notes", "Time", "Times `rg`", "Peak memory"],
            (
                [work, duration(it.seconds), f"{it.seconds / floor:.1f}", shown(it.peak_megabytes)]
                for work, it in measured.items()
            ),
        )


def measure(bench: Bench, command: Command) -> Measurement:
    """The first run fills the caches. Each later one has to end as it did."""
    first = bench.run_once(command, exit_code=None)
    summary = SUMMARIES.get(str(command[0]), "checked ")
    expect(summary in first.tail, f"{command[0]} did not finish: {first.tail[-500:]}")
    return bench.measure(command, exit_code=first.exit_code)
