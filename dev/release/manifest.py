"""Add `COMMIT` and `SHA256SUMS` to the files of a release.

The action and the build backend read them, to find the file that was built from their own source.
"""

import argparse
from pathlib import Path

from dev.release.packing import checksum_line, output_of


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m dev.release.manifest", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the archives and wheels of all platforms")
    write_manifest(parser.parse_args().folder, output_of("git", "rev-parse", "HEAD").strip())


def write_manifest(folder: Path, commit: str) -> None:
    (folder / "COMMIT").write_bytes(f"{commit}\n".encode())
    files = sorted(file for file in folder.iterdir() if file.name != "SHA256SUMS")
    (folder / "SHA256SUMS").write_bytes("".join(map(checksum_line, files)).encode())


if __name__ == "__main__":
    main()
