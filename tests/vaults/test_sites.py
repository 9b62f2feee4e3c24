"""The findings on copies of real workspaces that were made for other tools.

Run by `.ci/run vaults`, which sets WIKIC, WIKIC_SITES and WIKIC_VAULTS. The workspaces are not part
of this repository: `logseq` is github.com/logseq/docs, `vitepress` the English pages of
github.com/vuejs/vitepress, and `mkdocs` github.com/squidfunk/mkdocs-material.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

WIKIC = os.environ["WIKIC"]
SITES = Path(os.environ["WIKIC_SITES"])
VAULTS = Path(os.environ["WIKIC_VAULTS"])

# Every flavor reads these. Each is broken, and has the rule that has to say so.
BROKEN_EVERYWHERE = {
    "[a](never-written.md)": "unresolved-link",
    "![a](never-drawn.png)": "unresolved-link",
    '<img src="never-drawn.png">': "unresolved-link",
    '<a href="never-written.md">a</a>': "unresolved-link",
    "US$5 ([a](never-written.md)) or US$10": "unresolved-link",
    "[a](#never-a-heading)": "unresolved-heading",
    "[the text][never defined]": "undefined-reference",
    "A claim.[^never]": "undefined-reference",
    "[a]()": "invalid-destination",
}


class Cases:
    """Holds the base class, so that it is not run by itself."""

    class Site(unittest.TestCase):
        folder: Path
        config = ""
        # What is really broken there.
        findings: Mapping[str, int]
        note: str
        broken: Mapping[str, str]
        renames: tuple[tuple[str, str], ...]

        def setUp(self) -> None:
            scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
            self.root = scratch / self.folder.name
            shutil.copytree(self.folder, self.root, copy_function=shutil.copyfile)
            for folder, _, _ in os.walk(self.root):
                Path(folder).chmod(0o755)
            if self.config:
                (self.root / "wikic.toml").write_text(self.config)

        def wikic(self, *args: str) -> str:
            done = subprocess.run([WIKIC, *args], cwd=self.root, capture_output=True, text=True)
            self.assertIn(done.returncode, (0, 1), done.stdout + done.stderr)
            return done.stdout

        def check(self) -> list[dict[str, Any]]:
            return list(json.loads(self.wikic("check", "--format=json"))["diagnostics"])

        def rules(self) -> Counter[str]:
            return Counter(finding["rule"] for finding in self.check())

        def edges(self) -> list[tuple[str, str]]:
            graph = json.loads(self.wikic("graph", "--format=json"))
            paths = {node["id"]: node["path"] for node in graph["nodes"] if not node["stub"]}
            ends = ((edge["from"], edge["to"]) for edge in graph["edges"])
            return sorted((paths[a], paths[b]) for a, b in ends if b in paths)

        def test_only_what_is_broken_is_reported(self) -> None:
            self.assertEqual(self.rules(), dict(self.findings))

        def test_a_broken_link_of_each_kind_is_found(self) -> None:
            path = self.root / self.note
            text, expected = path.read_text(), {}
            for source, rule in (BROKEN_EVERYWHERE | dict(self.broken)).items():
                text += f"\n\nAnd:\n\n{source}"
                expected[text.count("\n") + 1] = rule
            path.write_text(text)
            own = (it for it in self.check() if it["path"] == self.note)
            self.assertEqual({it["start"]["line"]: it["rule"] for it in own}, expected)

        def test_fixing_changes_no_edge(self) -> None:
            edges = self.edges()
            self.wikic("check", "--fix")
            self.assertEqual(self.edges(), edges)

        def test_renaming_changes_no_edge_and_no_finding(self) -> None:
            for old, new in self.renames:
                edges = self.edges()
                self.wikic("rename", old, new)
                moved = sorted((follow(a, old, new), follow(b, old, new)) for a, b in edges)
                self.assertNotEqual(moved, edges)
                self.assertEqual((self.edges(), self.rules()), (moved, dict(self.findings)))


def follow(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else path


class Logseq(Cases.Site):
    folder, note = SITES / "logseq", "pages/Queries.md"
    findings = MappingProxyType({"unresolved-link": 1})
    broken = dict.fromkeys(["- a\n\t\t\t- ![a](../assets/never-drawn.png)"], "unresolved-link")
    renames = (("pages/Queries.md", "pages/Asking___how.md"),)


class MkDocs(Cases.Site):
    folder, note = SITES / "mkdocs", "docs/philosophy.md"
    config = 'links.ignore = ["#config.*", "#meta.*", "#option.*", "#+*"]'
    findings = MappingProxyType({"unresolved-link": 2, "unresolved-heading": 5})
    broken = dict.fromkeys(
        ["!!! note\n\n    [a](never.md)", '=== "Tab"\n\n    [a](never.md)', "[a](../never/)"],
        "unresolved-link",
    )
    renames = (("docs/customization.md", "docs/guides/own.md"), ("docs/setup", "docs/how/to"))

    def test_a_broken_link_of_each_kind_is_found(self) -> None:
        # Labels are checked only while the file of shared labels can be read. The copy lacks it.
        (self.root / "includes").mkdir()
        (self.root / "includes/mkdocs.md").touch()
        super().test_a_broken_link_of_each_kind_is_found()


class VitePress(Cases.Site):
    folder, note = SITES / "vitepress", "docs/en/guide/routing.md"
    findings = MappingProxyType({})
    broken = dict.fromkeys(
        ["[a](./never)", "[a](/never.html)", "![a](/never.png)"], "unresolved-link"
    )
    renames = (
        ("docs/en/guide/markdown.md", "docs/en/writing.md"),
        ("docs/en/reference", "docs/en/api"),
    )


class Kepano(Cases.Site):
    folder, note = VAULTS / "kepano", "Categories/Books.md"
    findings = MappingProxyType({"unresolved-link": 41, "invalid-base": 12})
    broken = dict.fromkeys(
        ["[[never]]", "![[never.base]]"],
        "unresolved-link",
    ) | {"![[Books.base#Never]]": "unresolved-heading", "[a](sea map.md)": "invalid-destination"}
    renames = (("Categories/Books.md", "Categories/Novels.md"), ("Templates", "Meta"))

    def test_a_broken_link_in_a_canvas_or_a_base_is_found(self) -> None:
        nodes = [{"type": "file", "file": "never.md"}, {"type": "text", "text": "[[never]]"}]
        (self.root / "Planted.canvas").write_text(json.dumps({"nodes": nodes}))
        (self.root / "Planted.base").write_text('filters: file.hasLink("never")')
        own = (it for it in self.check() if it["path"].startswith("Planted."))
        self.assertEqual(Counter(it["rule"] for it in own), {"unresolved-link": 3})

    def test_a_base_follows_a_rename(self) -> None:
        self.wikic("rename", "Books", "Novels")
        self.assertIn('link("Novels")', next(self.root.rglob("Books.base")).read_text())


if __name__ == "__main__":
    unittest.main()
