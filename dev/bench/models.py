"""The embedding model of the scenarios, and the file in which wikic keeps its vectors."""

import json
from pathlib import Path

from dev.bench.harness import Bench, local_state

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def search_table(model: str | Path) -> str:
    return f"\n[search]\nsemantic = true\nmodel = {json.dumps(str(model))}\n"


def vector_file(bench: Bench, root: Path) -> Path:
    (file,) = local_state(bench.wikic, root).rglob("*.vectors")
    return file
