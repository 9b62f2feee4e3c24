"""The build backend of pyproject.toml: maturin, unless this very source has a released wheel.

pre-commit installs a Python hook with `pip install .` in a clone, which would compile for minutes.
The wheel is looked for in the releases of the repository that was cloned, and never on an index,
where the name may be somebody else's. With `WIKIC_BUILD=1` it always compiles.

This runs on the user's Python, which may be as old as `requires-python` allows.
"""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import maturin  # type: ignore[import-untyped]
from packaging.tags import sys_tags
from packaging.utils import parse_wheel_filename

PATIENCE_SECONDS = 30

# `prepare_metadata_for_build_wheel` is left out, since maturin's needs Rust.
build_sdist = maturin.build_sdist
get_requires_for_build_sdist = maturin.get_requires_for_build_sdist
get_requires_for_build_wheel = maturin.get_requires_for_build_wheel


class NoWheelError(Exception):
    """Says why the source has to be compiled."""


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    try:
        if config_settings or os.environ.get("WIKIC_BUILD", "") not in ("", "0"):
            raise NoWheelError("a build was asked for")
        return download_wheel(Path(wheel_directory))
    except NoWheelError as reason:
        print(f"wikic is built from source, because {reason}", flush=True)
    os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def download_wheel(folder: Path) -> str:
    if not Path(".git").exists():
        raise NoWheelError("this is no clone, so its commit is not known")
    if git("status", "--porcelain", "--untracked-files=no"):
        raise NoWheelError("this clone has changes")
    [version] = re.findall(r'^version = "(.*)"', Path("Cargo.toml").read_text("utf-8"), re.M)
    release = f"{web_address(git('remote', 'get-url', 'origin'))}/releases/download/v{version}"
    # A later commit on a branch has the same version as the release, and other code.
    if fetch(f"{release}/COMMIT").strip() != git("rev-parse", "HEAD").encode():
        raise NoWheelError(f"release v{version} is of another commit")

    listing = fetch(f"{release}/SHA256SUMS").decode(errors="replace")
    supported = set(sys_tags())
    for checksum, name in re.findall(r"^(\w+)  (wikic-[\w.-]+\.whl)$", listing, re.M):
        if supported & parse_wheel_filename(name)[3]:
            wheel = fetch(f"{release}/{name}")
            if hashlib.sha256(wheel).hexdigest() != checksum:
                sys.exit(
                    f"error: {release}/{name} does not have the checksum that SHA256SUMS gives"
                )
            (folder / name).write_bytes(wheel)
            return str(name)
    raise NoWheelError(f"release v{version} has no wheel for this system")


def web_address(remote: str) -> str:
    """Where a repository is on the web or on the disk. A user name or password is left out."""
    if Path(remote).is_dir():
        return Path(remote).resolve().as_uri()
    if remote.startswith("file://"):
        return remote.rstrip("/")
    for pattern, address in [
        (r"(https?://)(?:[^/]*@)?(.+)", r"\1\2"),
        (r"ssh://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.+)", r"https://\1/\2"),
        (r"(?:[^/]*@)?([^/:]+):([^/].*)", r"https://\1/\2"),
    ]:
        if found := re.fullmatch(pattern, remote):
            return re.sub(r"(\.git)?/*$", "", found.expand(address))
    raise NoWheelError("the clone's origin has no web address")


def fetch(address: str) -> bytes:
    try:
        with urlopen(address, timeout=PATIENCE_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException, ValueError) as error:
        raise NoWheelError(f"{address} cannot be downloaded: {error}") from error


def git(*arguments: str) -> str:
    # During a commit these point git at the repository whose hook is being installed.
    variables = {name: it for name, it in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.check_output(["git", *arguments], env=variables, encoding="utf-8").strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise NoWheelError(f"`git {arguments[0]}` failed") from error
