"""Pack a release archive for this platform, with its SHA-256 beside it, and print its path."""

import shutil
import sys
import tempfile
from pathlib import Path

from dev.release import packing
from dev.release.packing import REPOSITORY, output_of

COMPLETIONS = {
    "bash": "wikic.bash",
    "elvish": "wikic.elv",
    "fish": "wikic.fish",
    "powershell": "_wikic.ps1",
    "zsh": "_wikic",
}


def main() -> None:
    wikic, out = packing.binary_and_folder("archive", __doc__)
    name = f"wikic-{packing.version_of(wikic)}-{packing.host_platform()}"
    with tempfile.TemporaryDirectory() as scratch:
        gather(wikic, Path(scratch, name))
        kind = "zip" if sys.platform == "win32" else "gztar"
        base = str(out / name)
        archive = Path(shutil.make_archive(base, kind, scratch, name, owner="root", group="root"))
    Path(f"{archive}.sha256").write_bytes(packing.checksum_line(archive).encode())
    print(archive)


def gather(wikic: Path, folder: Path) -> None:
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
    generated["LICENSES-THIRD-PARTY.txt"] = packing.third_party_licences()
    for name, text in generated.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()
