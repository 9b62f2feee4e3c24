"""What every scenario gets: the binary, workspaces, a stopwatch and a table printer."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar

from dev.bench.workspaces import Landmarks, use_default_schema, write_concepts
from dev.failure import ProgramError, expect
from dev.figures import Megabytes, shown, wait_for_peak_megabytes

P = ParamSpec("P")
T = TypeVar("T")

ADDED = "Added"
ENOUGH_SECONDS = 10
PEAK = "Peak memory"


Figures = dict[str, float]
# Figures as they are measured, so that a failure does not lose the earlier ones.
Answers = Iterator[tuple[str, float]]


class MissedTargetError(Exception):
    pass


@dataclass(frozen=True)
class Workspace:
    root: Path
    landmarks: Landmarks

    def note(self, name: str) -> Path:
        """The file of one of the landmarks."""
        return self.root / f"{self.landmarks.paths[name]}.md"


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: Megabytes
    exit_code: int
    # The end of what it printed.
    tail: str


@dataclass(frozen=True)
class Bench:
    wikic: Path
    sizes: tuple[int, ...]
    runs: int
    store: Path
    scratch: Path

    def workspace(self, size: int) -> Workspace:
        """A workspace that scenarios share, as it was generated and with no cache.

        A scenario may add entities whose titles start with `ADDED`. For more, use `copy_of`.
        """
        root, record = self.store / f"notes-{size}", self.store / f"notes-{size}.json"
        if not record.exists():
            record.write_text(json.dumps(asdict(generate(write_concepts, root, size))))
        remove_additions(root)
        forget_earlier_runs()
        use_default_schema(root)
        return Workspace(root, Landmarks(**json.loads(record.read_text())))

    @contextmanager
    def empty_folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder)

    @contextmanager
    def copy_of(self, workspace: Workspace) -> Iterator[Workspace]:
        with self.empty_folder() as folder:
            shutil.copytree(workspace.root, folder, dirs_exist_ok=True)
            yield Workspace(folder, workspace.landmarks)

    def repeat(self, work: Callable[[], T], *, per_run: int = 1) -> list[T]:
        """The results of `runs` runs, or of as many as begin within `ENOUGH_SECONDS`."""
        deadline = time.perf_counter() + ENOUGH_SECONDS
        results = [work()]
        while len(results) < self.runs * per_run and time.perf_counter() < deadline:
            results.append(work())
        return results

    def median(self, work: Callable[[], float], *, per_run: int = 1) -> float:
        return statistics.median(self.repeat(work, per_run=per_run))

    def measure(self, command: Sequence[str | Path], *, exit_code: int = 0) -> Measurement:
        """The median time and the highest memory of new processes."""
        timed = self.repeat(lambda: self.run_once(command, exit_code=exit_code))
        return Measurement(
            statistics.median(run.seconds for run in timed),
            Megabytes(max(run.peak_megabytes for run in timed)),
            exit_code,
            timed[-1].tail,
        )

    def run_once(self, command: Sequence[str | Path], *, exit_code: int | None = 0) -> Measurement:
        """With `None`, any exit code will do."""
        with tempfile.TemporaryFile(dir=self.scratch) as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
            peak_megabytes = wait_for_peak_megabytes(process)
            seconds = time.perf_counter() - start
            output.seek(max(0, output.seek(0, os.SEEK_END) - 20_000))
            tail = output.read().decode(errors="replace").strip()
        if exit_code not in (None, process.returncode):
            shown = " ".join(map(str, command))
            raise ProgramError(f"`{shown}` exited with {process.returncode}:\n{tail}")
        return Measurement(seconds, peak_megabytes, process.returncode, tail)


@cache
def reading_floor(bench: Bench, size: int) -> float:
    """The seconds that ripgrep takes to look for a word that is not there: to read the files."""
    root = bench.workspace(size).root
    command: list[str | Path] = ["rg", "-j2", "-c", "--no-ignore", "zzzzqq", root]
    bench.run_once(command, exit_code=1)  # Brings them into the system's cache.
    return bench.measure(command, exit_code=1).seconds


def local_state(wikic: Path, root: Path) -> Path:
    return Path(subprocess.check_output([wikic, "state", "-C", root], text=True).strip())


def remove_additions(root: Path) -> None:
    shutil.rmtree(root / ".wikic", ignore_errors=True)
    with os.scandir(root) as entries:
        for added in [Path(it) for it in entries if it.name.startswith(f"{ADDED.lower()}-")]:
            if added.is_dir():
                shutil.rmtree(added)
            else:
                added.unlink()


def forget_earlier_runs() -> None:
    shutil.rmtree(os.environ["WIKIC_CACHE_DIR"], ignore_errors=True)


def in_own_process(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Linux counts a parent's memory towards its child's peak, so this one has to stay small."""
    with ProcessPoolExecutor(max_workers=1) as pool:
        return pool.submit(work, *args, **kwargs).result()


def generate(write: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Flushes the files that `write` makes, so that no measured program waits for that."""
    result = in_own_process(write, *args, **kwargs)
    os.sync()
    return result


def summarise(runs: Sequence[Figures]) -> Figures:
    """The median of each time, and the highest of each peak."""
    return {
        work: (max if isinstance(first, Megabytes) else statistics.median)(
            [it[work] for it in runs]
        )
        for work, first in runs[0].items()
    }


def expect_summary(measurement: Measurement, ending: str) -> None:
    line = measurement.tail.rpartition("\n")[2]
    expect(line.endswith(ending), f"expected {ending!r}, and got {line!r}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it has been measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_by_size(bench: Bench, what: str, measure: Callable[[Bench, int], Figures]) -> None:
    """Prints the figures of each size as one column."""
    columns = [measure(bench, size) for size in bench.sizes]
    header = [what, *(f"{size:,}" for size in bench.sizes)]
    print_table(header, ([work, *(shown(it[work]) for it in columns)] for work in columns[0]))
