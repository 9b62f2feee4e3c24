"""What the archive and the wheel share: their arguments, the binary, and the licences."""

import argparse
import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CARGO = os.environ.get("CARGO", "cargo")


def binary_and_folder(program: str, description: str | None) -> tuple[Path, Path]:
    """The binary to pack and the folder to pack it into, as the command line names them."""
    parser = argparse.ArgumentParser(f"python3 -m dev.release.{program}", description=description)
    parser.add_argument("--wikic", type=Path, help="the binary; default: a fresh release build")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "target/dist", metavar="DIR")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    return args.wikic.resolve() if args.wikic else build_release(), args.out.resolve()


def build_release() -> Path:
    options = ["--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output_of(CARGO, "build", *options).splitlines())
    return Path(next(filter(None, (message.get("executable") for message in messages))))


def version_of(wikic: Path) -> str:
    return output_of(wikic, "--version").split()[1]


def host_platform() -> str:
    return output_of("rustc", "--print", "host-tuple").strip()


def checksum_line(file: Path) -> str:
    """In the form that `sha256sum --check` reads."""
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"


def third_party_licences() -> str:
    """The crates in the binary ask that their notices go with it. Each text stands once."""
    options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"]
    linked = {tuple(line.split()[:2]) for line in output_of(CARGO, "tree", *options).splitlines()}
    options = ["--locked", "--format-version=1", f"--filter-platform={host_platform()}"]
    crates_by_text: dict[str, list[str]] = {}
    for crate in json.loads(output_of(CARGO, "metadata", *options))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            texts = [
                file.read_text("utf-8", "replace")
                for file in files
                if file.is_file() and re.match("(un)?licen[cs]e|copying|notice", file.name, re.I)
            ]
            for text in texts or [f"{crate['license']}. The crate has no licence file.\n"]:
                crates_by_text.setdefault(text, []).append(f"{crate['name']} {crate['version']}")
    return "\n".join(f"== {', '.join(it)} ==\n\n{text}" for text, it in crates_by_text.items())


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=REPOSITORY, encoding="utf-8")
