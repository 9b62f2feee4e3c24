"""What every scenario gets: the binary, workspaces, a stopwatch and a table printer."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ParamSpec, TypeVar

from workspaces import Landmarks, use_default_schema, write_concepts

P = ParamSpec("P")
T = TypeVar("T")


class BenchError(Exception):
    """A measured program did the wrong thing, so its time means nothing."""


@dataclass(frozen=True)
class Workspace:
    root: Path
    landmarks: Landmarks


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: float
    last_line: str


@dataclass(frozen=True)
class Bench:
    wikic: Path
    sizes: list[int]
    runs: int
    store: Path
    scratch: Path

    def workspace(self, size: int, *, schema: bool = True) -> Workspace:
        """A workspace that scenarios share. To write to it or index it, use `copy_of`."""
        root, record = self.store / f"concepts-{size}", self.store / f"concepts-{size}.json"
        if not record.exists():
            record.write_text(json.dumps(asdict(in_own_process(write_concepts, root, size))))
        use_default_schema(root, schema)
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

    def measure(self, command: Sequence[str | Path], *, exit_code: int = 0) -> Measurement:
        """The median time and the highest memory of `runs` new processes, after one to warm up."""
        timed = [self.run_once(command, exit_code=exit_code) for _ in range(self.runs + 1)][1:]
        return Measurement(
            statistics.median(run.seconds for run in timed),
            max(run.peak_megabytes for run in timed),
            timed[-1].last_line,
        )

    def run_once(self, command: Sequence[str | Path], *, exit_code: int = 0) -> Measurement:
        with tempfile.TemporaryFile(dir=self.scratch) as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
            peak_megabytes = wait_for_peak_megabytes(process)
            seconds = time.perf_counter() - start
            output.seek(max(0, output.seek(0, os.SEEK_END) - 2000))
            tail = output.read().decode(errors="replace").strip()
        if process.returncode != exit_code:
            shown = " ".join(map(str, command))
            raise BenchError(f"`{shown}` exited with {process.returncode}:\n{tail}")
        return Measurement(seconds, peak_megabytes, tail.rpartition("\n")[2])

    def reading_floor(self, workspace: Workspace) -> Measurement:
        """ripgrep looking for a word that is not there: the cost of reading the files."""
        command: list[str | Path] = ["rg", "-j2", "-c", "--no-ignore", "zzzzqq", workspace.root]
        return self.measure(command, exit_code=1)


def wait_for_peak_megabytes(process: "subprocess.Popen[bytes]") -> float:
    """Waits for a process to end, and gives the most memory that it ever had resident."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def in_own_process(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Linux counts a parent's memory towards its child's peak, so this one has to stay small."""
    with ProcessPoolExecutor(max_workers=1) as pool:
        return pool.submit(work, *args, **kwargs).result()


def expect_summary(measurement: Measurement, ending: str) -> None:
    if not measurement.last_line.endswith(ending):
        raise BenchError(f"expected {ending!r}, and got {measurement.last_line!r}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints each row as soon as it has been measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_by_size(bench: Bench, measure: Callable[[Bench, Workspace], dict[str, str]]) -> None:
    """Runs `measure` on a copy of each workspace, and prints its figures as one column each."""
    columns = []
    for size in bench.sizes:
        with bench.copy_of(bench.workspace(size)) as workspace:
            columns.append(measure(bench, workspace))
    header = ["Entities", *(f"{size:,}" for size in bench.sizes)]
    print_table(header, ([work, *(column[work] for column in columns)] for work in columns[0]))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
