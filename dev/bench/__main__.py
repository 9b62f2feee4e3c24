"""Measure the real wikic binary, and print the figures as Markdown tables.

A scenario is a file in scenarios/ with a function `run(bench: Bench) -> None`.
`targets` also measures the peers that it finds on PATH.
The exit code is 1 if a target is missed, and 2 if a scenario fails.
"""

import argparse
import importlib
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dev.bench.harness import ENOUGH_SECONDS, Bench, MissedTargetError
from dev.failure import ProgramError

BENCH = Path(__file__).resolve().parent
SCENARIOS = sorted(path.stem for path in (BENCH / "scenarios").glob("[a-z]*.py"))


def main() -> int:
    args = parse_arguments()
    wikic = args.wikic.resolve() if args.wikic else build_release()
    print(f"{platform.system()} {platform.machine()}, {keep_to_two_cores()} cores")
    exit_code = 0
    with tempfile.TemporaryDirectory(prefix="wikic-bench-") as scratch:
        os.environ["WIKIC_CACHE_DIR"] = str(Path(scratch) / "cache")
        store = (args.workspaces or Path(scratch)).resolve()
        bench = Bench(wikic, tuple(sorted(set(args.sizes))), args.runs, store, Path(scratch))
        for name in args.scenarios or SCENARIOS:
            print(f"\n## {name}", flush=True)
            start = time.perf_counter()
            try:
                importlib.import_module(f"dev.bench.scenarios.{name}").run(bench)
            except (ProgramError, OSError) as error:
                print(f"error: {name}: {error}", file=sys.stderr)
                exit_code = 2
            except MissedTargetError as missed:
                print(f"error: missed: {missed}", file=sys.stderr)
                exit_code = max(exit_code, 1)
            print(f"\n{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return exit_code


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 -m dev.bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(SCENARIOS)}; default: all")
    parser.add_argument("--wikic", type=Path, help="the binary; default: a fresh release build")
    parser.add_argument(
        "--sizes",
        type=lambda text: [int(size) for size in text.split(",")],
        default=[1_000, 10_000, 100_000],
        help="entity counts, with commas between; default: 1000,10000,100000",
    )
    parser.add_argument(
        "--runs",
        type=int,
        default=5,
        help=f"timed runs for a figure, fewer once they have taken {ENOUGH_SECONDS} s; default: 5",
    )
    parser.add_argument(
        "--workspaces",
        type=Path,
        metavar="DIR",
        help="keep generated workspaces here for next time",
    )
    args = parser.parse_args()
    for name in set(args.scenarios) - set(SCENARIOS):
        parser.error(f"no scenario named {name!r}; there are {', '.join(SCENARIOS)}")
    if min(args.sizes) < 100 or args.runs < 1:
        parser.error("each size must be at least 100, and --runs at least 1")
    return args


def keep_to_two_cores() -> int | None:
    """`rg` is given two threads, so wikic gets no more. Gives the number of cores in use."""
    if sys.platform != "linux":
        return os.cpu_count()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    return len(os.sched_getaffinity(0))


def build_release() -> Path:
    command = [
        "cargo",
        "build",
        "--release",
        "--locked",
        "--message-format=json-render-diagnostics",
    ]
    built = subprocess.run(command, cwd=BENCH, check=True, stdout=subprocess.PIPE, text=True)
    programs = (json.loads(line).get("executable") for line in built.stdout.splitlines())
    return Path(next(filter(None, programs)))


if __name__ == "__main__":
    sys.exit(main())
