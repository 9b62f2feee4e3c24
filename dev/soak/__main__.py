"""Mistreat the real wikic binary, and check that it loses nothing.

docs/contributing/reliability.md says how.

A trial is a file in trials/ with a function `run(soak: Soak) -> str`, which says what it did.
"""

import argparse
import importlib
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from dev.failure import ProgramError
from dev.soak.setting import BrokenPromise, Soak

TRIALS = sorted(path.stem for path in Path(__file__).with_name("trials").glob("[a-z]*.py"))


def main() -> int:
    args = parse_arguments()
    # Two workspaces that get the same writes then have the same bytes.
    os.environ["WIKIC_NOW"] = "2026-01-15T12:00:00Z"
    os.environ["WIKIC_LOG"] = "error"
    status = 0
    for name in args.trials or TRIALS:
        folder = Path(tempfile.mkdtemp(prefix=f"wikic-{name}-")).resolve()
        soak = Soak(args.wikic.resolve(), folder, args.seed, args.rounds)
        try:
            trial = importlib.import_module(f"dev.soak.trials.{name}")
            print(f"{name}: {trial.run(soak)}", flush=True)
            shutil.rmtree(folder)
        except (BrokenPromise, ProgramError) as error:
            print(f"error: {name}, with seed {args.seed}: {error}", file=sys.stderr)
            print(f"  its files are kept in {folder}", file=sys.stderr)
            status = 1
    return status


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 -m dev.soak", description=__doc__)
    parser.add_argument("trials", nargs="*", help=f"any of {', '.join(TRIALS)}; default: all")
    parser.add_argument("--wikic", type=Path, required=True, help="the binary")
    parser.add_argument(
        "--rounds",
        type=int,
        default=200,
        help="how many kills and branch switches; other trials scale with it; default: 200",
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: random")
    args = parser.parse_args()
    for name in set(args.trials) - set(TRIALS):
        parser.error(f"no trial named {name!r}; there are {', '.join(TRIALS)}")
    if args.rounds < 10:
        parser.error("--rounds must be at least 10")
    if not args.wikic.is_file():
        parser.error(f"there is no program at {args.wikic}")
    return args


if __name__ == "__main__":
    sys.exit(main())
