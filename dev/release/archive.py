"""Pack a release archive for this platform, with its SHA-256 beside it, and print its path."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CARGO = os.environ.get("CARGO", "cargo")
COMPLETIONS = {
    "bash": "wikic.bash",
    "elvish": "wikic.elv",
    "fish": "wikic.fish",
    "powershell": "_wikic.ps1",
    "zsh": "_wikic",
}


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m dev.release.archive", description=__doc__)
    parser.add_argument("--wikic", type=Path, help="the binary; default: a fresh release build")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "target/dist", metavar="DIR")
    args = parser.parse_args()

    wikic = args.wikic.resolve() if args.wikic else build_release()
    platform = output_of("rustc", "--print", "host-tuple").strip()
    name = f"wikic-{output_of(wikic, '--version').split()[1]}-{platform}"
    with tempfile.TemporaryDirectory() as scratch:
        gather(wikic, platform, Path(scratch, name))
        kind = "zip" if sys.platform == "win32" else "gztar"
        base = str(args.out.resolve() / name)
        archive = Path(shutil.make_archive(base, kind, scratch, name, owner="root", group="root"))
    # In the form that `sha256sum --check` reads.
    checksum = f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
    Path(f"{archive}.sha256").write_bytes(checksum.encode())
    print(archive)


def build_release() -> Path:
    options = ["--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output_of(CARGO, "build", *options).splitlines())
    return Path(next(filter(None, (message.get("executable") for message in messages))))


def gather(wikic: Path, platform: str, folder: Path) -> None:
    shutil.copytree(REPOSITORY / "docs", folder / "docs")
    # The manual links to these. Only tracked files go in, since using the example leaves a cache.
    linked = ["json-schemas", "compiler/schemas", "example-workspace"]
    for name in filter(None, output_of("git", "ls-files", "-z", *linked).split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)
    shutil.copy(wikic, folder / ("wikic.exe" if sys.platform == "win32" else "wikic"))
    for name in ("LICENSE", "README.md", "CHANGELOG.md"):
        shutil.copy(REPOSITORY / name, folder)
    generated = {
        f"completions/{name}": output_of(wikic, "generate", "completions", shell)
        for shell, name in COMPLETIONS.items()
    }
    generated["man/wikic.1"] = output_of(wikic, "generate", "man")
    generated["LICENSES-THIRD-PARTY.txt"] = "\n".join(third_party_licences(platform))
    for name, text in generated.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def third_party_licences(platform: str) -> Iterator[str]:
    """The crates in the binary ask that their notices go with it. Each text stands once."""
    options = ["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"]
    linked = {tuple(line.split()[:2]) for line in output_of(CARGO, "tree", *options).splitlines()}
    options = ["--locked", "--format-version=1", f"--filter-platform={platform}"]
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
    for text, crates in crates_by_text.items():
        yield f"== {', '.join(crates)} ==\n\n{text}"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=REPOSITORY, encoding="utf-8")


if __name__ == "__main__":
    main()
