"""Starts a server, and speaks JSON-RPC on its standard input and output."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from dev.failure import ProgramError
from dev.figures import Megabytes, wait_for_peak_megabytes

Json = dict[str, Any]

# The longest wait for one answer.
PATIENCE_SECONDS = 300
# The longest wait for its end.
GRACE_SECONDS = 5


class StdioClient(ABC):
    def __init__(
        self, command: Sequence[str | Path], root: Path, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.patience, self.last_id = patience, 0
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.started = self.waiting_since = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=self.log)
        self.ended = threading.Event()
        threading.Thread(target=self.kill_when_overdue, daemon=True).start()

    @abstractmethod
    def framed(self, body: bytes) -> bytes: ...

    @abstractmethod
    def read_body(self, output: IO[bytes]) -> bytes:
        """Empty at the end of the output."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def age(self) -> float:
        return time.perf_counter() - self.started

    def close(self) -> Megabytes:
        """Ends the server, and gives its peak memory."""
        assert self.process.stdin and self.process.stdout
        if not self.ended.is_set():
            self.waiting_since, self.patience = time.perf_counter(), GRACE_SECONDS
            with suppress(BrokenPipeError):
                self.process.stdin.close()
            self.process.stdout.close()
            self.peak = wait_for_peak_megabytes(self.process)
            self.ended.set()
            self.log.close()
        return self.peak

    def request(self, method: str, params: object) -> Any:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        response = self.wait_for(lambda it: it.get("id") == self.last_id and "method" not in it)
        if "result" not in response:
            raise ProgramError(f"`{method}` failed: {response}")
        return response["result"]

    def send(self, **message: object) -> None:
        assert self.process.stdin
        # If it has ended, the next wait says why.
        with suppress(BrokenPipeError):
            self.process.stdin.write(
                self.framed(json.dumps({"jsonrpc": "2.0", **message}).encode())
            )
            self.process.stdin.flush()

    def wait_for(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.process.stdout
        self.waiting_since = time.perf_counter()
        while body := self.read_body(self.process.stdout):
            try:
                message: Json = json.loads(body)
            except ValueError:
                # A server that is killed while it writes leaves half a message.
                continue
            if "method" in message:
                self.notice(message)
            if is_wanted(message):
                return message
        self.log.seek(0)
        cause = f"it ended: {self.log.read()[-500:].decode(errors='replace').strip()}"
        if self.is_overdue():
            cause = f"no answer within {self.patience} s"
        self.close()
        raise ProgramError(cause)

    def notice(self, message: Json) -> None:
        """Takes a request or notification from the server."""
        if "id" in message:
            self.send(id=message["id"], result=None)

    def is_overdue(self) -> bool:
        return time.perf_counter() - self.waiting_since > self.patience

    def kill_when_overdue(self) -> None:
        while not self.ended.wait(1):
            if self.is_overdue():
                # `Popen.kill` may reap the process, and its peak memory would be lost.
                os.kill(self.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                return
