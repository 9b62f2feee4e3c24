"""How fast `wikic index` embeds, beside ONNX Runtime from Python on the same model and passages.

It needs onnxruntime, tokenizers and huggingface_hub, and downloads the model in both formats.
"""

import importlib.util
import os
import re
import statistics
import time
from pathlib import Path

from dev.bench.harness import Bench, expect_summary, in_own_process, print_table
from dev.bench.models import MODEL, search_table, vector_file
from dev.failure import expect

ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
BATCH_SIZES = (1, 8, 32)
MOST_PASSAGES = 300
ROUNDS = 3
TITLE = "Manual"
# A record has a hash, the signs and a scale before its 384 values, and a checksum after them.
RECORD_BYTES, VALUES = 448, slice(60, 444)


def run(bench: Bench) -> None:
    if not all(map(importlib.util.find_spec, ["onnxruntime", "tokenizers", "huggingface_hub"])):
        print("\nskipped: onnxruntime, tokenizers or huggingface_hub is not installed")
        return
    passages = paragraphs_of_the_manual()[: min(max(bench.sizes) // 5, MOST_PASSAGES)]
    ours, theirs = [], []
    # By turns, so that both meet the same load on the machine.
    for _ in range(min(bench.runs, ROUNDS)):
        seconds, records = index(bench, passages)
        by_batch, least_cosine = in_own_process(run_onnx, passages, records)
        expect(least_cosine > 0.999, f"a vector has a cosine of {least_cosine} with ONNX Runtime's")
        ours.append(len(passages) / seconds)
        theirs.append(len(passages) / min(by_batch))
    wikic, onnx = statistics.median(ours), statistics.median(theirs)
    header = ["Passages", "wikic, a second", "ONNX Runtime, a second", "Ratio"]
    print_table(
        header, [[f"{len(passages)}", f"{wikic:.1f}", f"{onnx:.1f}", f"{wikic / onnx:.2f}"]]
    )


def paragraphs_of_the_manual() -> list[str]:
    """Without markup, so that both programs give the model the same tokens."""
    pages = sorted((Path(__file__).resolve().parents[3] / "docs").rglob("*.md"))
    paragraphs = (it for page in pages for it in page.read_text("utf-8").split("\n\n"))
    plain = (" ".join(re.findall(r"[A-Za-z]+[.,]?", it)) for it in paragraphs if it[:1].isalpha())
    return list(dict.fromkeys(it for it in plain if 100 < len(it) < 700))


def index(bench: Bench, passages: list[str]) -> tuple[float, bytes]:
    """The seconds that the passages add to a run that has nothing to embed, and their records."""
    with bench.empty_folder() as root:
        (root / "wikic.toml").write_text(search_table(MODEL))
        command: list[str | Path] = [bench.wikic, "index", "-C", root]
        bench.run_once(command)
        idle = bench.run_once(command)
        for number, passage in enumerate(passages):
            (root / f"{number:04}.md").write_text(f"# {TITLE}\n\n{passage}\n")
        busy = bench.run_once(command)
        expect_summary(busy, f"{len(passages)} new or changed")
        return busy.seconds - idle.seconds, vector_file(bench, root).read_bytes()


def run_onnx(passages: list[str], records: bytes) -> tuple[list[float], float]:
    """The seconds for each batch size, and the least cosine of a vector with wikic's."""
    import numpy
    import onnxruntime  # type: ignore[import-untyped]
    import tokenizers
    from huggingface_hub import hf_hub_download

    options = onnxruntime.SessionOptions()
    if hasattr(os, "sched_getaffinity"):
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(hf_hub_download(ONNX_MODEL, "onnx/model.onnx"), options)
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    limit = tokenizers.Truncation(MAX_TOKENS)
    vectors = numpy.zeros((len(passages), 384))

    def timed(batch_size: int) -> float:
        start = time.perf_counter()
        texts = (f"{TITLE}\n{passage}" for passage in passages)
        tokens = [tokenizer.encode(it, padding=None, truncation=limit).ids for it in texts]
        # Sorted by length, so that a batch has little padding.
        order = sorted(range(len(tokens)), key=lambda it: len(tokens[it]))
        for first in range(0, len(order), batch_size):
            batch = order[first : first + batch_size]
            ids = numpy.zeros((len(batch), len(tokens[batch[-1]])), numpy.int64)
            for row, number in enumerate(batch):
                ids[row, : len(tokens[number])] = tokens[number]
            mask = (ids > 0).astype(numpy.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
            vectors[batch] = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return time.perf_counter() - start

    seconds = [timed(batch_size) for batch_size in BATCH_SIZES]
    ours = numpy.frombuffer(records, numpy.int8).reshape(-1, RECORD_BYTES)[:, VALUES].astype(float)
    lengths = numpy.linalg.norm(ours, axis=1) * numpy.linalg.norm(vectors, axis=1)
    return seconds, float(((ours * vectors).sum(axis=1) / lengths).min())
