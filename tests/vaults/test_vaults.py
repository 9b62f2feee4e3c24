"""Each surface on a copy of each real workspace.

Run by `.ci/run vaults`, which sets WIKIC and WIKIC_VAULTS. The workspaces are not part of this
repository: `kepano` is github.com/kepano/kepano-obsidian, `foam-docs` the `docs/` of
github.com/foambubble/foam, `okf` the bundles of github.com/GoogleCloudPlatform/knowledge-catalog,
and `bakery` a small workspace in Memstead's format.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from dev.clients.lsp import LspClient
from dev.clients.mcp import McpClient

WIKIC = Path(os.environ["WIKIC"])
VAULTS = Path(os.environ["WIKIC_VAULTS"])
# Some of their notes go stale on a date.
os.environ["WIKIC_NOW"] = "2026-12-01T12:00:00Z"


class Surfaces:
    """The tests. Each subclass gives a workspace and what is known of it.

    `link` is a note, the start of a link in it, and the note that this opens and `words` find.
    """

    def setUp(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = scratch / Path(self.folder).name
        shutil.copytree(VAULTS / self.folder, self.root, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.root):
            Path(folder).chmod(0o755)
        self.notes = self.read_notes()

    def tearDown(self):
        self.assertEqual(self.read_notes(), self.notes)

    def read_notes(self):
        return {path: path.read_bytes() for path in self.root.rglob("*.md")}

    def wikic(self, *args, code=0):
        done = subprocess.run([WIKIC, *args], cwd=self.root, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    def check(self):
        code = int("unresolved-link" in dict(self.findings))
        return json.loads(self.wikic("check", "--format", "json", code=code))

    def test_check(self):
        report = self.check()
        self.assertEqual(Counter(it["rule"] for it in report["diagnostics"]), dict(self.findings))
        self.assertEqual(report["summary"]["entities"], self.entities)

    def test_a_baseline_accepts_it_and_catches_a_new_fault(self):
        gate = ["check", "--deny", "warnings", "--baseline", "baseline.json"]
        self.wikic(*gate, "--update-baseline")
        self.wikic(*gate)
        path = self.root / self.link[0]
        path.write_bytes(self.notes[path] + b"\n\n[[never written]]\n")
        self.assertEqual(
            len(json.loads(self.wikic(*gate, "--format=json", code=1))["diagnostics"]), 1
        )
        path.write_bytes(self.notes[path])

    def test_graph(self):
        graph = json.loads(self.wikic("graph", "--format", "json"))
        paths = {node["id"]: node["path"] for node in graph["nodes"] if not node["stub"]}
        self.assertEqual((len(paths), len(graph["edges"])), (self.entities, self.edges))
        ends = [(paths.get(edge["from"]), paths.get(edge["to"])) for edge in graph["edges"]]
        self.assertIn((self.link[0], self.link[2]), ends)

    def test_search(self):
        hits = json.loads(self.wikic("search", "--format", "json", self.words))["hits"]
        self.assertIn(self.link[2], [hit["file_path"] for hit in hits[:3]])

    def test_lsp_follows_a_link_and_agrees_with_check(self):
        server = self.enterContext(LspClient([WIKIC, "lsp"], self.root))

        def opened(path):
            text = (self.root / path).read_bytes().decode()
            server.open(self.root / path, text)
            return (self.root / path).as_uri(), text

        source, written, target = self.link
        uri, text = opened(source)
        lines = text[: text.index(written) + 2].split("\n")
        column = len(lines[-1].encode("utf-16-le")) // 2
        found = server.ask_at("definition", uri, len(lines) - 1, column)
        found = found[0] if isinstance(found, list) else found
        self.assertEqual(found["uri"], (self.root / target).as_uri())

        findings = self.check()["diagnostics"]
        for path in {finding["path"] for finding in findings}:
            uri = (self.root / path).as_uri() if path == source else opened(path)[0]
            published = server.wait_for_findings(uri)
            self.assertEqual(
                [(it["code"], it["range"]["start"]["line"] + 1) for it in published],
                [(it["rule"], it["start"]["line"]) for it in findings if it["path"] == path],
            )

    def connect_mcp(self):
        return self.enterContext(McpClient(WIKIC, self.root)).call

    def test_setting_and_unsetting_a_field_restores_every_note(self):
        faulty = {
            it["path"] for it in self.strict_findings() if it["rule"] == "invalid-frontmatter"
        }
        nodes = json.loads(self.wikic("graph", "--format", "json"))["nodes"]
        nodes = [node for node in nodes if not node["stub"] and node["path"] not in faulty]
        self.assertGreater(len(nodes), self.entities / 2)
        call = self.connect_mcp()
        stamp = re.compile(rb"^last_modified:.*", re.MULTILINE)
        for node in nodes:
            path, name = self.root / node["path"], node["id"]
            seen = call("entity", id=name)["_hash"]
            seen = call("update", id=name, expected_hash=seen, metadata={"probe": "a: b"})["_hash"]
            self.assertIn(b"probe: ", path.read_bytes())
            call("update", id=name, expected_hash=seen, metadata_unset=["probe"])
            self.assertEqual(
                stamp.sub(b"", path.read_bytes()), stamp.sub(b"", self.notes[path]), path
            )
            path.write_bytes(self.notes[path])

    def strict_findings(self):
        """With the templates too, whose placeholders are not YAML."""
        (self.root / "wikic.toml").write_text("unchecked = []")
        return self.check()["diagnostics"]

    def test_mcp_finds_and_reads_an_entity(self):
        call = self.connect_mcp()
        hits = call("search", text=self.words)["hits"]
        hit = next(hit for hit in hits if hit["file_path"] == self.link[2])
        self.assertEqual(call("entity", id=hit["id"])["title"], hit["title"])


class Bakery(Surfaces, unittest.TestCase):
    folder, entities, edges = "bakery", 10, 16
    findings = (("unresolved-link", 1),)
    link, words = (
        ("bakery/overnight-bake.md", "[[sourdough-starter", "bakery/sourdough-starter.md"),
        "sourdough starter",
    )

    def test_it_passes_after_init(self):
        self.wikic("init")
        summary = json.loads(self.wikic("check", "--format", "json"))["summary"]
        self.assertEqual((summary["entities"], summary["warnings"]), (10, 1))


class Kepano(Surfaces, unittest.TestCase):
    folder, entities, edges = "kepano", 103, 143
    findings = (("unresolved-link", 41), ("invalid-base", 12))
    link, words = ("References/Fushimi Inari.md", "[[Kyoto", "References/Kyoto.md"), "kyoto"

    def test_it_obeys_its_inferred_schema(self):
        (self.root / "inferred.yaml").write_text(self.wikic("schema", "infer"))
        (self.root / "wikic.toml").write_text('mems.kepano.schemas = ["inferred.yaml"]')
        rules = {it["rule"] for it in self.check()["diagnostics"]}
        self.assertEqual(rules, set(dict(self.findings)))
        types = self.query("--group-by", "file.type", "--limit", "0")["groups"]
        self.assertLessEqual({"books", "movies", "people"}, {it["key"] for it in types})

    def query(self, *args):
        return json.loads(self.wikic("query", "--format", "json", *args))

    def test_every_view_runs_but_one_in_a_syntax_that_obsidian_has_dropped(self):
        views = [
            (base, name)
            for base in self.root.rglob("*.base")
            for name in re.findall(r"^    name: (.+)$", base.read_text(), re.MULTILINE)
        ]
        self.assertEqual(len(views), 75)
        for base, name in views:
            code = 2 if (base.stem, name) == ("Shows", "Last seen") else 0
            self.wikic("query", "--base", base, "--view", name, code=code)

    def test_views_have_the_rows_that_a_plain_reading_gives(self):
        def having(key, pattern):
            value = rf"^{key}:(?: .*|(?:\n  - .*)*\n  - .*){pattern}"
            notes = self.notes.items()
            return {path for path, text in notes if re.search(value, text.decode(), re.MULTILINE)}

        def linking(key, name):
            return having(key, rf"\[\[{name}]]")

        def of(category):
            return {it for it in linking("categories", category) if "Template" not in it.name}

        mentions = {path for path, text in self.notes.items() if b"[[Steph Ango]]" in text}
        views = [
            ("Books", "Books", None, of("Books")),
            ("Books", "Author", "Kevin Kelly", of("Books") & linking("author", "Kevin Kelly")),
            ("Movies", "Favorites", None, of("Movies") & having("rating", "[7-9]")),
            ("Ratings", "Ratings", None, having("rating", "[1-9]")),
            ("People", "All people", None, of("People")),
            ("Places", "Location", "Kyoto", of("Places") & linking("loc", "Kyoto")),
            ("Places", "Type", "Parks", of("Places") & linking("type", "Parks")),
            ("Clippings", "Clippings", None, of("Clippings")),
            ("Genre", "Genre", "Sci-fi", linking("genre", "Sci-fi")),
            ("Backlinks", "Backlinks", "Steph Ango", mentions),
        ]
        for base, view, this, expected in views:
            where = ["--base", base, "--view", view, *(["--this", this] if this else [])]
            rows = self.query(*where, "--select", "file.path")["rows"]
            self.assertTrue(expected, view)
            self.assertEqual({self.root / row["file.path"] for row in rows}, expected, view)


class FoamDocs(Surfaces, unittest.TestCase):
    folder, entities, edges = "foam-docs", 86, 193
    findings = (("unresolved-link", 3), ("unresolved-heading", 7), ("invalid-destination", 1))
    link, words = (
        (
            "user/recipes/search-and-navigate-notes.md",
            "[[graph-view",
            "user/features/graph-view.md",
        ),
        "graph visualization",
    )


class AcmeRetail(Surfaces, unittest.TestCase):
    folder, entities, edges = "okf/acme_retail", 17, 29
    findings = ()
    link, words = (
        ("computations/gross-margin-period.md", "./revenue-ytd.md", "computations/revenue-ytd.md"),
        "revenue fiscal year",
    )


class Bitcoin(Surfaces, unittest.TestCase):
    folder, entities, edges = "okf/crypto_bitcoin", 15, 35
    findings = ()
    link, words = (
        ("datasets/crypto_bitcoin.md", "../tables/blocks.md", "tables/blocks.md"),
        "blocks",
    )


class Ga4(Surfaces, unittest.TestCase):
    folder, entities, edges = "okf/ga4", 14, 21
    findings = ()
    link, words = (
        (
            "datasets/ga4_obfuscated_sample_ecommerce.md",
            "../tables/events_.md",
            "tables/events_.md",
        ),
        "events export",
    )


class StackOverflow(Surfaces, unittest.TestCase):
    folder, entities, edges = "okf/stackoverflow", 32, 85
    findings = ()
    link, words = ("datasets/stackoverflow.md", "../tables/badges.md", "tables/badges.md"), "badges"


if __name__ == "__main__":
    unittest.main()
