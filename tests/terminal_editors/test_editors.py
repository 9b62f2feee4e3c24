"""Real Neovim and Helix, typed into through tmux. `.ci/editors` installs them and runs this."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

WIKIC = Path(os.environ["WIKIC"])
EDITORS = Path(os.environ["WIKIC_EDITORS"]) / "bin"
MANUAL = (Path(__file__).parents[2] / "docs/editors.md").read_text()
PATIENCE_SECONDS = 30

NOTES = {
    "wikic.toml": "",
    "a/r.md": "[[note]] and [[gone]]\n",
    "a/note.md": "Meant. [Index](../index.md)\n",
    "b/target.md": "Another.\n",
    "index.md": "🧭 [It](a/note.md)\n",
}


def from_manual(language: str) -> str:
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[0]


class Terminal(unittest.TestCase):
    """A workspace of `NOTES`, and a terminal of its own."""

    def start(self, program: str, settings: str, text: str) -> None:
        # An editor still writes its state there after its terminal has gone.
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        home = Path(self.enterContext(folder)).resolve()
        self.vault, self.socket = home / "vault", home / "tmux"
        files = {self.vault / name: note for name, note in NOTES.items()}
        for path, content in {**files, home / ".config" / settings: text}.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        (home / "wikic").symlink_to(WIKIC)
        self.environment = {
            "HOME": str(home),
            "PATH": f"{home}{os.pathsep}{os.environ['PATH']}",
            "LANG": "C.UTF-8",
        }
        size = ["-x", "160", "-y", "30"]
        self.tmux(
            "new-session", "-d", *size, "-c", str(self.vault), str(EDITORS / program), "a/r.md"
        )
        self.addCleanup(self.tmux, "kill-server")

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-S", str(self.socket), *arguments]
        return subprocess.check_output(command, env=self.environment, text=True)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", text)

    def wait_until(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            if time.monotonic() > deadline:
                self.fail(f"{self.notes()}\n{self.tmux('capture-pane', '-p')}")
            time.sleep(0.05)

    def see(self, pattern: str) -> None:
        self.wait_until(lambda: re.search(pattern, self.tmux("capture-pane", "-p")) is not None)

    def notes(self) -> dict[str, str]:
        found = {}
        for file in self.vault.rglob("*.md"):
            # An editor moves a file aside while it saves.
            with contextlib.suppress(FileNotFoundError):
                found[str(file.relative_to(self.vault))] = file.read_text()
        return found

    def expect_moved(self, path: str, link: str) -> None:
        """Saves everything once the note has moved, and compares every file."""
        self.wait_until((self.vault / path).exists)
        self.type(":wa\r")
        up = "../" * path.count("/")
        expected = {
            "a/r.md": f"[[{link}]] and [[gone]]\n",
            path: f"Meant. [Index]({up}index.md)\n",
            "b/target.md": NOTES["b/target.md"],
            "index.md": f"🧭 [It]({path})\n",
        }
        self.wait_until(lambda: self.notes() == expected)


class Neovim(Terminal):
    def setUp(self) -> None:
        self.start("nvim", "nvim/init.lua", from_manual("lua"))
        self.see(r"E +\[\[note")

    def rename(self, name: str) -> None:
        self.type("0llgrn")
        self.see("New Name")
        self.type(f"\x15{name}\r")

    def test_renames_in_a_row(self) -> None:
        self.rename("target")
        self.expect_moved("a/target.md", "target")
        self.rename("new/deep/memo")
        self.expect_moved("new/deep/memo.md", "memo")

    def test_an_edit_on_disk_is_merged_into_unsaved_text(self) -> None:
        self.type("A, mine")
        self.see("mine")
        self.tmux("send-keys", "Escape")
        (self.vault / "a/r.md").write_text("Theirs.\n" + NOTES["a/r.md"])
        self.see("Theirs")
        self.type(":w\r")
        merged = "Theirs.\n[[note]] and [[gone]], mine\n"
        self.wait_until(lambda: self.notes().get("a/r.md") == merged)


class Helix(Terminal):
    def setUp(self) -> None:
        self.start("hx", "helix/languages.toml", from_manual("toml"))
        self.see("● 1")

    def rename(self, name: str) -> None:
        self.type("ggll r")
        self.see("rename-to:")
        self.type(f"\x15{name}\r")

    def test_a_name_that_another_folder_has(self) -> None:
        self.rename("target")
        self.expect_moved("a/target.md", "target")

    def test_a_folder_that_is_missing(self) -> None:
        self.rename("new/deep/memo")
        self.expect_moved("new/deep/memo.md", "memo")

    def test_the_move_command(self) -> None:
        self.type(":open a/note.md\r")
        self.see("Meant")
        self.type(":move new/deep/memo.md\r")
        self.expect_moved("new/deep/memo.md", "memo")


if __name__ == "__main__":
    unittest.main()
