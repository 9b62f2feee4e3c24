"""What an agent waits for in `wikic mcp`: the start, reads, and writes that are synced to disk."""

from functools import cache

from dev.bench.agent import Agent, truth_of
from dev.bench.harness import ADDED, PEAK, Bench, Figures, print_by_size, summarise
from dev.clients.mcp import McpClient, is_durable
from dev.failure import expect

CACHED_SEARCH = "Start to the first `search`, with the cache"
PEAK_INDEXING = "Peak memory, up to the first `search`"


def run(bench: Bench) -> None:
    print_by_size(bench, "Entities", measure)


@cache
def measure(bench: Bench, size: int) -> Figures:
    truth, root = truth_of(bench, size), bench.workspace(size).root

    def cold_start() -> Figures:
        with McpClient(bench.wikic, bench.workspace(size).root) as server:
            return Agent(server, truth).first_answers() | {PEAK_INDEXING: server.close()}

    def cached_start() -> float:
        with McpClient(bench.wikic, root) as server:
            Agent(server, truth).search(truth.names.rare_word)
            return server.age()

    figures = summarise(bench.repeat(cold_start))
    peak_indexing = figures.pop(PEAK_INDEXING)
    expect(any((root / ".wikic").rglob("*.segment")), "the search left no cache")
    figures[CACHED_SEARCH] = bench.median(cached_start)
    # It has no cache, so that its peak is that of indexing and of all the rest in one process.
    with McpClient(bench.wikic, bench.workspace(size).root) as server:
        agent = Agent(server, truth)
        agent.first_answers()
        figures |= dict(agent.later_answers(bench))
        figures["`overview`, again"] = bench.median(agent.overview)
        figures["`search`, a sentence of 18 words"] = bench.median(lambda: search_sentence(agent))
        figures |= summarise(bench.repeat(lambda: writes(agent)))
        return figures | {PEAK_INDEXING: peak_indexing, PEAK: server.close()}


def search_sentence(agent: Agent) -> float:
    entity = agent.server.call("entity", id=agent.truth.names.least_linked)
    sentence = entity["sections"]["definition"]
    return agent.server.timed(
        "search", lambda it: it["hits"][0]["id"] == entity["id"], text=sentence
    )


def writes(agent: Agent) -> Figures:
    figures = {"`create`": agent.create()}
    server, own = agent.server, agent.newest_id()
    leaf = agent.id_of(agent.truth.names.least_linked)

    def as_read() -> dict[str, object]:
        return {"id": own, "expected_hash": server.call("entity", id=own)["_hash"]}

    edge = {"from": own, "type": "PART_OF", "to": leaf}
    more = {"append_sections": {"definition": "More."}}
    title = {"new_title": f"{ADDED} {agent.added} renamed"}
    return figures | {
        "`relate`, with its cycle check": server.timed("relate", is_durable, **edge),
        "`update`": server.timed("update", is_durable, **as_read(), **more),
        "`rename`": server.timed("rename", is_durable, **as_read(), **title),
    }
