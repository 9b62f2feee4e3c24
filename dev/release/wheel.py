"""Pack a binary as a Python wheel, and print its path.

maturin cannot pack a binary that is already built. This way the wheel, the archive and the
extension of a release hold the same one.
"""

import base64
import hashlib
import stat
import sys
import tomllib
import zipfile
from pathlib import Path

from dev.release import packing
from dev.release.packing import REPOSITORY
from dev.release.platform_tags import UnknownPlatformError, platform_tag


def main() -> None:
    wikic, out = packing.binary_and_folder("wheel", __doc__)
    try:
        print(pack(wikic, out))
    except UnknownPlatformError as error:
        sys.exit(f"error: {wikic}: {error}")


def pack(wikic: Path, out: Path) -> Path:
    binary = wikic.read_bytes()
    tag = f"py3-none-{platform_tag(binary)}"
    version = packing.version_of(wikic)
    info = f"wikic-{version}.dist-info"
    program = f"wikic-{version}.data/scripts/{'wikic.exe' if '-win_' in tag else 'wikic'}"
    licences = {
        "LICENSE": (REPOSITORY / "LICENSE").read_bytes(),
        "LICENSES-THIRD-PARTY.txt": packing.third_party_licences().encode(),
    }
    wheel_file = f"Wheel-Version: 1.0\nGenerator: wikic\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        program: binary,
        **{f"{info}/licenses/{name}": text for name, text in licences.items()},
        f"{info}/METADATA": metadata(version, list(licences)).encode(),
        f"{info}/WHEEL": wheel_file.encode(),
    }
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    path = out / f"wikic-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name == program else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def metadata(version: str, licence_files: list[str]) -> str:
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    fields = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"License-Expression: {project['license']}",
        *(f"License-File: {name}" for name in licence_files),
        f"Requires-Python: {project['requires-python']}",
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", (REPOSITORY / project["readme"]).read_text("utf-8")])


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


if __name__ == "__main__":
    main()
