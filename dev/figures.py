"""Times and sizes, and how they are shown."""

import math
import os
import subprocess
import sys


class Megabytes(float):
    """A figure that is not in seconds."""


def wait_for_peak_megabytes(process: "subprocess.Popen[bytes]") -> Megabytes:
    """Waits for a process to end, and gives the most memory that it ever had resident.

    Windows does not tell, so there it is not a number.
    """
    if sys.platform == "win32":
        process.wait()
        return Megabytes(math.nan)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Megabytes(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def shown(figure: float) -> str:
    return f"{figure:,.0f} MB" if isinstance(figure, Megabytes) else duration(figure)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
