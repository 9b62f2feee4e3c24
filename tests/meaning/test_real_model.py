"""Search by meaning with the default model, which is downloaded. WIKIC names the binary."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

NOTES = {
    "backups": "Every night the database is dumped to tape, and the tapes are kept for a month.",
    "bread": "Feed the sourdough starter twice a day with rye flour and lukewarm water.",
    "crane": "Error E4711 means that the hoist's brake has overheated.",
    "hoist": "The lifting gear stops when its brake gets too hot. Let it cool for an hour.",
    "leave": "Staff get thirty days of paid holiday, which a manager has to approve.",
    "parking": "Visitors leave their cars in the yard behind the warehouse.",
}


class RealModel(unittest.TestCase):
    root: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "notes"
        cls.root.mkdir()
        cls.wikic("init", "--semantic", "--schema", "memory")
        for name, text in NOTES.items():
            (cls.root / f"{name}.md").write_text(f"{text}\n")
        cls.wikic("index")

    @classmethod
    def wikic(cls, *arguments: str) -> str:
        # A cache of its own, so that the download is tested each time.
        environment = os.environ | {"HF_HUB_CACHE": str(cls.root.parent / "hub")}
        command = [os.environ["WIKIC"], *arguments]
        return subprocess.check_output(command, cwd=cls.root, env=environment, text=True)

    def call(self, tool: str, **arguments: object) -> Any:
        return json.loads(self.wikic("call", tool, json.dumps(arguments)))

    def test_a_question_in_other_words_finds_its_note_first(self) -> None:
        for question, note in [
            ("how much vacation do employees have", "leave.md"),
            ("where can a guest put an automobile", "parking.md"),
            ("looking after yeast for baking", "bread.md"),
            ("E4711", "crane.md"),
        ]:
            with self.subTest(question):
                found = self.call("search", text=question)
                self.assertEqual(found["hits"][0]["file_path"], note)
                self.assertEqual(found["semantic"]["embedded"], found["semantic"]["passages"])

    def test_ask_abstains_and_leads_to_the_note(self) -> None:
        answer = self.call("ask", question="How much vacation do employees have?")
        self.assertTrue(answer["abstained"])
        self.assertEqual(answer["passages"][0]["text"], NOTES["leave"])

    def test_a_memory_in_other_words_is_similar(self) -> None:
        def remember(title: str, content: str) -> list[str]:
            ack = self.call("remember", memories=[{"title": title, "content": content}])
            return [it["id"].rpartition("/")[2].rpartition("--")[2] for it in ack["similar_to"]]

        self.assertEqual(remember("Dark mode", "Ana prefers dark mode in her editor."), [])
        self.assertEqual(remember("Lunch", "Ana eats lunch at noon in the canteen."), [])
        similar = remember("Editor theme", "Ana likes a dark theme when she edits code.")
        self.assertEqual(similar, ["dark-mode"])


if __name__ == "__main__":
    unittest.main()
