"""What an agent waits for when it asks a question of a running server."""

from harness import Bench, BenchError, Workspace, duration, print_by_size
from mcp_server import McpServer


def run(bench: Bench) -> None:
    print_by_size(bench, measure)


def measure(bench: Bench, workspace: Workspace) -> dict[str, str]:
    names = workspace.landmarks
    server = McpServer(bench.wikic, workspace.root)
    entity = server.call("entity", id=names.least_linked)
    words = entity["sections"]["definition"].split()
    if server.call("ask", question=" ".join(words))["passages"][0]["id"] != entity["id"]:
        raise BenchError("`ask` did not cite the entity that has the question word for word")
    questions = {
        "a rare word": names.rare_word,
        "the commonest word": names.commonest_word,
        "six words": " ".join(words[:6]),
        f"a sentence of {len(words)} words": " ".join(words),
    }
    seconds = {
        f"`ask`, {kind}": server.median_seconds(bench.runs, "ask", question=question)
        for kind, question in questions.items()
    }
    server.close()
    return {work: duration(it) for work, it in seconds.items()}
