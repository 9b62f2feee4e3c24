"""What search by meaning adds to the time and memory of a server, with a vector for every passage.

The vectors are synthetic: the real model without its layers makes them from each passage's first
tokens. The searches run the whole model.
"""

import json
import os
import time
from functools import partial
from pathlib import Path
from typing import Any

from dev.bench.harness import Bench, Workspace, print_table
from dev.bench.models import MODEL, search_table, vector_file
from dev.clients.mcp import McpClient
from dev.figures import Megabytes, shown

COMMONEST = "the commonest word"


def run(bench: Bench) -> None:
    size = max(bench.sizes)
    workspace = bench.workspace(size)
    config = workspace.root / "wikic.toml"
    plain = config.read_text()
    passages = write_vectors(bench, workspace, plain)
    config.write_text(plain)
    by_words, peak_by_words = measure(bench, workspace, is_semantic=False)
    config.write_text(plain + search_table(MODEL))
    by_meaning, peak = measure(bench, workspace, is_semantic=True)
    config.write_text(plain)

    header = [f"{size:,} entities, {passages:,} passages", "By words", "By meaning too", "Ratio"]
    rows = [
        [f"`search`, {kind}", shown(by_words[kind]), shown(it), f"{it / by_words[COMMONEST]:.2f}"]
        for kind, it in by_meaning.items()
    ]
    more = f"{shown(Megabytes(peak - peak_by_words))} more"
    print_table(header, [*rows, ["Peak memory", shown(peak_by_words), shown(peak), more]])


def write_vectors(bench: Bench, workspace: Workspace, plain_config: str) -> int:
    with bench.empty_folder() as other, bench.empty_folder() as shallow:
        # This downloads the model, and shows what the file of its vectors is called.
        (other / "wikic.toml").write_text(search_table(MODEL))
        bench.run_once([bench.wikic, "index", "-C", other])
        snapshot = cached_snapshot()
        for name in ("model.safetensors", "tokenizer.json"):
            (shallow / name).symlink_to(snapshot / name)
        shape = json.loads((snapshot / "config.json").read_text())
        (shallow / "config.json").write_text(json.dumps(shape | {"num_hidden_layers": 0}))
        (shallow / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')

        (workspace.root / "wikic.toml").write_text(plain_config + search_table(shallow))
        summary = bench.run_once([bench.wikic, "index", "-C", workspace.root]).tail
        written = vector_file(bench, workspace.root)
        written.rename(written.with_name(vector_file(bench, other).name))
    return int(summary.splitlines()[-1].split()[0])


def cached_snapshot() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    hub = Path(os.environ.get("HF_HUB_CACHE") or home / "hub")
    repository = hub / f"models--{MODEL.replace('/', '--')}"
    return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()


def measure(
    bench: Bench, workspace: Workspace, *, is_semantic: bool
) -> tuple[dict[str, float], Megabytes]:
    def is_right(found: Any) -> bool:
        if is_semantic and not 0 < found["semantic"]["embedded"] == found["semantic"]["passages"]:
            return False
        return bool(found["hits"])

    names = workspace.landmarks
    title = names.least_linked.replace("-", " ")
    texts = {COMMONEST: names.commonest_word, "a rare word": names.rare_word, "a title": title}
    with McpClient(bench.wikic, workspace.root) as server:
        search = partial(server.timed, "search", is_right)
        search(text=title)
        # After a start, the server looks through every note for passages without a vector.
        time.sleep(max(bench.sizes) / 20_000)
        times = {
            kind: bench.median(partial(search, text=text), per_run=4)
            for kind, text in texts.items()
        }
        return times, server.close()
