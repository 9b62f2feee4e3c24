"""Try an installed wikic, or the one in a release archive, in an empty folder of its own."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from dev.clients.lsp import LspClient
from dev.clients.mcp import McpClient
from dev.failure import ProgramError, expect


def main() -> int:
    parser = argparse.ArgumentParser("python3 -m dev.release.try_out", description=__doc__)
    parser.add_argument("file", type=Path, help="a binary, or a .tar.gz or .zip from archive.py")
    file = parser.parse_args().file.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        try:
            wikic = unpack(file, folder) if file.suffix in (".gz", ".zip") else file
            try_out(wikic, folder / "notes")
        except (ProgramError, OSError) as error:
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
        done = subprocess.run([wikic, *arguments], cwd=root, capture_output=True, encoding="utf-8")
        expect(done.returncode == exit_code, f"`wikic {arguments[0]}` gave {done}")
        return done.stdout

    root.mkdir()
    run("init", exit_code=0)
    client = root / "client.md"
    client.write_text("On a timeout, [[retry]].\n")
    expect("unresolved-link" in run("check", exit_code=1), "`check` misses a broken link")

    with McpClient(wikic, root) as server:
        created = server.call("create", title="Retry", content="Sending it again.")
        hits = server.call("search", text="sending")["hits"]
        expect([hit["id"] for hit in hits] == [created["id"]], f"`mcp` finds {hits}")
    run("check", exit_code=0)

    with LspClient([wikic, "lsp"], root) as editor:
        editor.open(client, client.read_text())
        target = editor.ask_at("definition", client.as_uri(), 0, 18)
        expect("/retry.md" in str(target), f"`lsp` follows the link to {target}")


if __name__ == "__main__":
    sys.exit(main())
