#!/usr/bin/env python3
"""Try an installed wikic, or the one in a release archive, in an empty folder of its own."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path += [str(REPOSITORY / "bench"), str(REPOSITORY / "soak")]

from editor import Editor  # noqa: E402
from harness import BenchError  # noqa: E402
from mcp_server import McpServer  # noqa: E402
from setting import BrokenPromise, expect  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a binary, or a .tar.gz or .zip from archive.py")
    file = parser.parse_args().file.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        try:
            wikic = unpack(file, folder) if file.suffix in (".gz", ".zip") else file
            try_out(wikic, folder / "notes")
        except (BrokenPromise, BenchError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
    print("init, check, lsp and mcp work")
    return 0


def unpack(archive: Path, folder: Path) -> Path:
    checksum = Path(f"{archive}.sha256").read_text().split()[0]
    expect(hashlib.sha256(archive.read_bytes()).hexdigest() == checksum, "the checksum differs")
    shutil.unpack_archive(archive, folder)
    [top] = folder.iterdir()
    for name in ("LICENSE", "README.md", "man/wikic.1", "completions/_wikic"):
        expect((top / name).stat().st_size > 0, f"{name} is empty")
    return top / ("wikic.exe" if sys.platform == "win32" else "wikic")


def try_out(wikic: Path, root: Path) -> None:
    def run(*arguments: str, exit_code: int) -> str:
        done = subprocess.run([wikic, *arguments], capture_output=True, encoding="utf-8")
        expect(done.returncode == exit_code, f"`wikic {arguments[0]}` gave {done}")
        return done.stdout

    root.mkdir()
    os.chdir(root)
    run("init", exit_code=0)
    client = root / "client.md"
    client.write_text("On a timeout, [[retry]].\n")
    expect("unresolved-link" in run("check", exit_code=1), "`check` misses a broken link")

    server = McpServer(wikic, root)
    try:
        created = server.call("create", title="Retry", content="Sending it again.")
        hits = server.call("search", text="sending")["hits"]
        expect([hit["id"] for hit in hits] == [created["id"]], f"`mcp` finds {hits}")
    finally:
        # The benchmarks' way to close it measures memory, and only on Unix.
        server.process.communicate()
    run("check", exit_code=0)

    with Editor(wikic, root) as editor:
        editor.open(client, client.read_text())
        cursor = {"line": 0, "character": 18}
        place = {"textDocument": {"uri": client.as_uri()}, "position": cursor}
        target = editor.request("textDocument/definition", place)
        expect("/retry.md" in str(target), f"`lsp` follows the link to {target}")
    os.chdir(REPOSITORY)


if __name__ == "__main__":
    sys.exit(main())
