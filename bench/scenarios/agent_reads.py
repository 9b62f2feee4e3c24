"""What an agent waits for: the server's start, and each read once it runs."""

from harness import Bench, Workspace, duration, print_by_size
from mcp_server import McpServer


def run(bench: Bench) -> None:
    print_by_size(bench, measure)


def measure(bench: Bench, workspace: Workspace) -> dict[str, str]:
    names = workspace.landmarks
    seconds = {"Reading the files with `rg`": bench.reading_floor(workspace).seconds}

    server = McpServer(bench.wikic, workspace.root)
    seconds["Start to handshake"] = server.age()
    entity = server.call("entity", id=names.least_linked)
    seconds["Start to first `entity`"] = server.age()
    server.call("search", text=names.rare_word)
    seconds["Start to first `search`, no cache"] = server.age()
    peak_while_indexing = server.close()

    server = McpServer(bench.wikic, workspace.root)
    server.call("search", text=names.rare_word)
    seconds["Start to first `search`, with the cache"] = server.age()
    sentence = entity["sections"]["definition"]
    calls: list[tuple[str, str, dict[str, object]]] = [
        ("`entity`", "entity", {"id": names.least_linked}),
        ("`search`, a rare word", "search", {"text": names.rare_word}),
        ("`search`, the commonest word", "search", {"text": names.commonest_word}),
        (f"`search`, a sentence of {len(sentence.split())} words", "search", {"text": sentence}),
        ("`overview`", "overview", {}),
    ]
    for work, tool, arguments in calls:
        seconds[work] = server.median_seconds(bench.runs, tool, **arguments)
    peak = max(peak_while_indexing, server.close())
    return {work: duration(it) for work, it in seconds.items()} | {"Peak memory": f"{peak:.0f} MB"}
