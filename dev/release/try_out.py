"""Try an installed wikic, or the one in an archive or a wheel, in an empty folder of its own."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Sequence
from pathlib import Path

from dev.clients.lsp import LspClient
from dev.clients.mcp import McpClient
from dev.failure import ProgramError, expect

PROGRAM = "wikic.exe" if sys.platform == "win32" else "wikic"


def main() -> int:
    parser = argparse.ArgumentParser("python3 -m dev.release.try_out", description=__doc__)
    parser.add_argument("file", type=Path, help="a binary, a .tar.gz or .zip, or a .whl")
    file = parser.parse_args().file.absolute()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        try:
            try_out([binary_of(file, folder)], folder / "notes")
        except (ProgramError, OSError, subprocess.CalledProcessError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    print("init, check, query, lsp and mcp work")
    return 0


def binary_of(file: Path, folder: Path) -> Path:
    if file.suffix == ".whl":
        return install(file, folder / "python")
    return unpack(file, folder) if file.suffix in (".gz", ".zip") else file


def install(wheel: Path, environment: Path) -> Path:
    venv.create(environment, with_pip=True)
    scripts = environment / ("Scripts" if sys.platform == "win32" else "bin")
    pip = [str(scripts / "python"), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-index", str(wheel)], check=True)
    return scripts / PROGRAM


def unpack(archive: Path, folder: Path) -> Path:
    checksum = Path(f"{archive}.sha256").read_text().split()[0]
    expect(hashlib.sha256(archive.read_bytes()).hexdigest() == checksum, "the checksum differs")
    shutil.unpack_archive(archive, folder)
    [top] = folder.iterdir()
    for name in ("LICENSE", "README.md", "man/wikic.1", "completions/_wikic"):
        expect((top / name).stat().st_size > 0, f"{name} is empty")
    return top / PROGRAM


def try_out(wikic: Sequence[str | Path], root: Path) -> None:
    """`wikic` is the program, or a command that starts it. `root` must not exist yet."""

    def run(*arguments: str, exit_code: int) -> str:
        done = subprocess.run([*wikic, *arguments], cwd=root, capture_output=True, encoding="utf-8")
        expect(done.returncode == exit_code, f"`wikic {arguments[0]}` gave {done}")
        return done.stdout

    root.mkdir()
    run("init", exit_code=0)
    client = root / "client.md"
    client.write_text("On a timeout, [[retry]].\n")
    expect("unresolved-link" in run("check", exit_code=1), "`check` misses a broken link")

    with McpClient(Path(wikic[0]), root, [*map(str, wikic[1:]), "mcp"]) as server:
        created = server.call("create", title="Retry", content="Sending it again.")
        hits = server.call("search", text="sending")["hits"]
        expect([hit["id"] for hit in hits] == [created["id"]], f"`mcp` finds {hits}")
    run("check", exit_code=0)

    rows = json.loads(run("query", 'file.hasLink("retry")', "--format", "json", exit_code=0))[
        "rows"
    ]
    expect([row["file.path"] for row in rows] == ["client.md"], f"`query` finds {rows}")

    with LspClient([*wikic, "lsp"], root) as editor:
        editor.open(client, client.read_text())
        target = editor.ask_at("definition", client.as_uri(), 0, 18)
        expect("/retry.md" in str(target), f"`lsp` follows the link to {target}")


if __name__ == "__main__":
    sys.exit(main())
