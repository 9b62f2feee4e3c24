"""Each way to install wikic, outside the checkout, from a release that is packed here.

The repository that is installed from has the real scripts and settings, and a one-line crate in
place of wikic's source. So a build takes a second, and its binary says that it was built.

Run by `.ci/run install`, which installs the tools and sets WIKIC.
"""

import email
import functools
import http.server
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import tomllib
import unittest
import zipfile
from pathlib import Path
from unittest import mock

import yaml

from dev.release import backend, packing
from dev.release.manifest import write_manifest
from dev.release.packing import REPOSITORY
from dev.release.platform_tags import UnknownPlatformError, platform_tag
from dev.release.try_out import try_out

WIKIC = Path(os.environ["WIKIC"])
VERSION = packing.version_of(WIKIC)
BUILT = "built from source"
INSTALLER_FILES = [
    *("pyproject.toml", "README.md", "LICENSE", ".gitattributes", ".gitignore"),
    *(".pre-commit-hooks.yaml", "action.yml", ".github/action", "dev/__init__.py", "dev/release"),
]


def run(*command: str | Path, cwd: Path, code: int = 0, **variables: str | Path) -> str:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == code, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return (done.stdout + done.stderr).strip()


def setUpModule() -> None:
    global ARCHIVE, WHEEL
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    variables = {"XDG_CACHE_HOME": str(scratch / "cache"), "no_proxy": "127.0.0.1"}
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org"}
    unittest.enterModuleContext(mock.patch.dict(os.environ, variables))
    # The one-line crate must not replace the real binary.
    os.environ.pop("CARGO_TARGET_DIR", None)

    run("strip", "-o", scratch / "wikic", WIKIC, cwd=scratch)
    options = ["--wikic", scratch / "wikic", "--out", scratch / "dist"]
    for kind in ("archive", "wheel"):
        run(sys.executable, "-m", f"dev.release.{kind}", *options, cwd=REPOSITORY)
    [ARCHIVE], [WHEEL] = scratch.glob("dist/*.tar.gz"), scratch.glob("dist/*.whl")


class InstallTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()


class Files(InstallTest):
    def test_the_archive_and_the_wheel_work(self) -> None:
        for file in (ARCHIVE, WHEEL):
            run(sys.executable, "-m", "dev.release.try_out", file, cwd=REPOSITORY)

    def test_another_program_does_not_pass_for_wikic(self) -> None:
        run(sys.executable, "-m", "dev.release.try_out", "/bin/true", cwd=REPOSITORY, code=1)

    def test_uvx_runs_the_wheel(self) -> None:
        options = ["--offline", "--python", sys.executable, "--from", WHEEL]
        try_out(["uvx", *options, "wikic"], self.scratch / "notes")

    def test_pipx_installs_the_wheel(self) -> None:
        folders = {f"PIPX_{it}": self.scratch / it for it in ("HOME", "BIN_DIR", "MAN_DIR")}
        run("pipx", "install", "--backend=pip", WHEEL, cwd=self.scratch, **folders)
        try_out([folders["PIPX_BIN_DIR"] / "wikic"], self.scratch / "notes")

    def test_the_wheel_says_what_maturin_says_of_the_real_source(self) -> None:
        options = ["--metadata-directory", self.scratch, "--interpreter", sys.executable]
        run("maturin", "pep517", "write-dist-info", *options, cwd=REPOSITORY)
        name = f"wikic-{VERSION}.dist-info/METADATA"
        expected = email.message_from_bytes((self.scratch / name).read_bytes())
        with zipfile.ZipFile(WHEEL) as wheel:
            found = email.message_from_bytes(wheel.read(name))
        for field in ("Name", "Version", "Summary", "License-Expression", "Requires-Python"):
            self.assertEqual(found[field], expected[field])

    def test_cargo_install_finds_one_binary(self) -> None:
        """From git it looks at each manifest outside hidden folders, and takes only one."""
        manifests = run("git", "ls-files", "*Cargo.toml", ":!.*", cwd=REPOSITORY).splitlines()
        with_binaries = [
            str(manifest.relative_to(REPOSITORY))
            for manifest in (REPOSITORY / it for it in manifests)
            if "bin" in tomllib.loads(manifest.read_text())
            or any((manifest.parent / it).exists() for it in ("src/main.rs", "src/bin"))
        ]
        self.assertEqual(with_binaries, ["Cargo.toml"])

    def test_the_extension_has_the_same_version(self) -> None:
        self.assertIn(
            f'"version": "{VERSION}"', (REPOSITORY / "vscode-ext/package.json").read_text()
        )


class Tags(unittest.TestCase):
    def test_the_tag_follows_the_header(self) -> None:
        def linux(machine: int, versions: bytes) -> bytes:
            return b"\x7fELF".ljust(18) + struct.pack("<H", machine) + versions

        def macos(processor: int, *command: int) -> bytes:
            header = struct.pack("<8I", 0xFEEDFACF, processor, 0, 2, 2, 0, 0, 0)
            return header + struct.pack("<7I", 0x19, 12, 0, *command)

        windows = b"MZ".ljust(0x3C) + struct.pack("<I4sH", 0x40, b"PE", 0x8664)
        for tag, binary in {
            "manylinux_2_34_x86_64": linux(62, b"\0GLIBC_2.9\0GLIBC_2.34\0GLIBC_2.2.5\0"),
            "manylinux_2_17_aarch64": linux(183, b"\0GLIBC_2.17\0"),
            "macosx_10_12_x86_64": macos(0x0100_0007, 0x24, 16, 0x0A_0C_00, 0),
            "macosx_11_0_arm64": macos(0x0100_000C, 0x32, 24, 1, 0x0B_00_00),
            "macosx_14_0_arm64": macos(0x0100_000C, 0x32, 24, 1, 0x0D_03_00),
            "win_amd64": windows,
        }.items():
            self.assertEqual(platform_tag(binary), tag)
        for binary in (b"#!/bin/sh\n", linux(62, b""), linux(243, b"\0GLIBC_2.27\0")):
            self.assertRaises(UnknownPlatformError, platform_tag, binary)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class ReleaseTest(InstallTest):
    """The repository `owner/wikic` with a release, on the disk and on a loopback server."""

    def setUp(self) -> None:
        super().setUp()
        self.origin = self.scratch / "site/owner/wikic"
        self.write_source()
        run("git", "init", "--quiet", cwd=self.origin)
        run("git", "add", ".", cwd=self.origin)
        self.commit()
        run("git", "tag", f"v{VERSION}", cwd=self.origin)
        self.release = self.origin / f"releases/download/v{VERSION}"
        self.release.mkdir(parents=True)
        for file in (ARCHIVE, WHEEL):
            shutil.copy(file, self.release)
        self.list_release()

        handler = functools.partial(QuietHandler, directory=str(self.scratch / "site"))
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.shutdown)
        self.address = f"http://127.0.0.1:{server.server_port}"

    def write_source(self) -> None:
        for name in INSTALLER_FILES:
            (self.origin / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
            copy(REPOSITORY / name, self.origin / name)
        real = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]
        fields = "".join(f'{it} = "{real[it]}"\n' for it in ("version", "edition", "rust-version"))
        (self.origin / "Cargo.toml").write_text(f'[package]\nname = "wikic"\n{fields}')
        (self.origin / "src").mkdir()
        (self.origin / "src/main.rs").write_text(f'fn main() {{ println!("{BUILT}") }}\n')
        run("cargo", "generate-lockfile", "--offline", cwd=self.origin)

    def commit(self) -> None:
        run("git", "commit", "--quiet", "--allow-empty", "--message=Change", cwd=self.origin)

    def list_release(self) -> None:
        write_manifest(self.release, run("git", "rev-parse", f"v{VERSION}", cwd=self.origin))


class Hook(ReleaseTest):
    def commit_with_hook(self, text: str, code: int) -> str:
        """pre-commit installs the hook during the first commit, as it does for most people."""
        notes = self.scratch / "committed"
        if not notes.exists():
            run("git", "init", "--quiet", notes, cwd=self.scratch)
            rev = run("git", "rev-parse", "HEAD", cwd=self.origin)
            repo = {"repo": str(self.origin), "rev": rev, "hooks": [{"id": "wikic-check"}]}
            (notes / ".pre-commit-config.yaml").write_text(yaml.safe_dump({"repos": [repo]}))
            run("pre-commit", "install", cwd=notes, PRE_COMMIT_HOME=self.scratch / "hooks")
        (notes / "a.md").write_text(text)
        run("git", "add", ".", cwd=notes)
        command = ["git", "commit", "--all", "--message=Write"]
        return run(*command, cwd=notes, code=code, PRE_COMMIT_HOME=self.scratch / "hooks")

    def installed(self) -> Path:
        [wikic] = self.scratch.glob("hooks/repo*/py_env-*/bin/wikic")
        return wikic

    def test_a_release_is_not_compiled(self) -> None:
        self.assertIn("no entity named `gone`", self.commit_with_hook("[[gone]]\n", code=1))
        self.assertIn("Passed", self.commit_with_hook("Mended.\n", code=0))
        try_out([self.installed()], self.scratch / "notes")

    def test_a_later_commit_is_compiled(self) -> None:
        self.commit()
        self.commit_with_hook("Text.\n", code=0)
        self.assertEqual(run(self.installed(), cwd=self.scratch), BUILT)


class Pip(ReleaseTest):
    def setUp(self) -> None:
        super().setUp()
        self.clone = self.scratch / "clone"
        run("git", "clone", "--quiet", self.origin, self.clone, cwd=self.scratch)
        remote = self.address.replace("//", "//someone:secret@") + "/owner/wikic.git"
        run("git", "remote", "set-url", "origin", remote, cwd=self.clone)

    def install(self, source: str = ".", code: int = 0, **variables: str) -> str:
        shutil.rmtree(self.scratch / "installed", ignore_errors=True)
        options = ["--verbose", "--no-index", "--no-build-isolation", "--no-cache-dir"]
        command = [sys.executable, "-m", "pip", "install", "--target", self.scratch / "installed"]
        printed = run(*command, *options, source, cwd=self.clone, code=code, **variables)
        self.assertNotIn("secret", printed)
        return printed

    def version(self) -> str:
        return run(self.scratch / "installed/bin/wikic", "--version", cwd=self.scratch)

    def assert_built(self, reason: str, **variables: str) -> None:
        self.assertRegex(self.install(**variables), f"built from source, because .*{reason}")
        self.assertEqual(self.version(), BUILT)

    def test_a_release_is_not_compiled(self) -> None:
        for source in (".", f"git+{self.origin.as_uri()}@v{VERSION}"):
            self.install(source)
            self.assertEqual(self.version(), f"wikic {VERSION}")

    def test_anything_else_is_compiled(self) -> None:
        self.assert_built("asked for", WIKIC_BUILD="1")
        (self.release / WHEEL.name).rename(self.release / f"wikic-{VERSION}-py3-none-win_amd64.whl")
        self.list_release()
        self.assert_built("no wheel for this system")
        shutil.rmtree(self.release)
        self.assert_built("404")
        (self.clone / "README.md").write_text("Changed.\n")
        self.assert_built("has changes")
        shutil.rmtree(self.clone / ".git")
        self.assert_built("no clone")

    def test_a_wrong_checksum_installs_nothing(self) -> None:
        os.truncate(self.release / WHEEL.name, 1000)
        self.assertIn("does not have the checksum", self.install(code=1))
        self.assertFalse((self.scratch / "installed").exists())

    def test_each_form_of_remote_leads_to_its_own_host(self) -> None:
        for remote in (
            "https://example.org/owner/wikic",
            "https://me:p@ss@example.org/owner/wikic.git/",
            "git@example.org:owner/wikic.git",
            "ssh://git@example.org:2222/owner/wikic.git",
        ):
            self.assertEqual(backend.web_address(remote), "https://example.org/owner/wikic")
        self.assertRaises(backend.NoWheelError, backend.web_address, "git://example.org/wikic")


class Action(ReleaseTest):
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())

    def get_wikic(self, source: Path | None = None, build: str = "false") -> str:
        """Runs the steps before the check as a runner does, with an empty cache."""
        job = Path(tempfile.mkdtemp(dir=self.scratch))
        if not source:
            source = job / "action"
            run("git", "archive", "--output", job / "action.tar", "HEAD", cwd=self.origin)
            shutil.unpack_archive(job / "action.tar", source)
        self.wikic = job / "wikic/bin/wikic"
        context = {"inputs.build": build, "github.server_url": self.address}
        context["github.action_repository"] = "owner/wikic"
        runner = {"GITHUB_ACTION_PATH": source, "GITHUB_OUTPUT": job / "output", "RUNNER_TEMP": job}
        runner |= {
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64" if "x86_64" in WHEEL.name else "ARM64",
        }
        printed = ""
        for step in self.action["runs"]["steps"][:-1]:
            terms = [re.fullmatch(r"(\S+) ([=!])= '(.*)'", it) for it in step["if"].split(" && ")]
            holds = all((context.get(it[1], "") == it[3]) == (it[2] == "=") for it in terms)
            if not holds or "run" not in step:
                continue
            variables = {
                name: re.sub(r"\$\{\{ (\S+) \}\}", lambda it: context[it[1]], value)
                for name, value in step.get("env", {}).items()
            }
            (job / "output").write_text("")
            printed += run(
                "bash", "-eo", "pipefail", "-c", step["run"], cwd=job, **runner, **variables
            )
            for name, value in re.findall("(.*?)=(.*)", (job / "output").read_text()):
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return printed

    def assert_built(self, printed: str, reason: str) -> None:
        self.assertIn(reason, printed)
        self.assertEqual(run(self.wikic, cwd=self.scratch), BUILT)

    def test_a_release_is_not_compiled(self) -> None:
        self.get_wikic()
        try_out([self.wikic], self.scratch / "notes")

    def test_anything_else_is_compiled(self) -> None:
        self.assert_built(self.get_wikic(build="true"), "Compiling")
        self.assert_built(self.get_wikic(source=self.origin), "a local copy")

        folder = ARCHIVE.name.removesuffix(".tar.gz")
        (self.scratch / folder).mkdir()
        shutil.copy("/bin/false", self.scratch / folder / "wikic")
        shutil.make_archive(str(self.release / folder), "gztar", self.scratch, folder)
        self.list_release()
        self.assert_built(self.get_wikic(), "does not run here")

        (self.release / ARCHIVE.name).unlink()
        self.list_release()
        self.assert_built(self.get_wikic(), f"has no {ARCHIVE.name}")
        self.commit()
        self.assert_built(self.get_wikic(), "of another commit")
        shutil.rmtree(self.release)
        self.assert_built(self.get_wikic(), "cannot be downloaded")

    def test_a_wrong_checksum_fails_the_job(self) -> None:
        os.truncate(self.release / ARCHIVE.name, 1000)
        self.assertRaisesRegex(AssertionError, "does not have the checksum", self.get_wikic)
        self.assertFalse(self.wikic.exists())


if __name__ == "__main__":
    unittest.main()
