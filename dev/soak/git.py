"""Git, without the settings of whoever runs the trials."""

import os
import subprocess
from pathlib import Path


def git(root: Path, *arguments: str, check: bool = False) -> str | None:
    """Its output, or `None` if it failed."""
    settings = ["-c", "user.name=soak", "-c", "user.email=soak@example.org", "-c", "gc.auto=0"]
    own_config = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", str(root), *settings, *arguments]
    done = subprocess.run(
        command, env=own_config, capture_output=True, text=True, errors="replace", check=check
    )
    return None if done.returncode else done.stdout.strip()
