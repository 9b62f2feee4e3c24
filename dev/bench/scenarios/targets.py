"""Each speed and memory target at the largest size, against `rg` and the peers on PATH.

The targets are set for 100,000 entities, and are judged only there. wikic's figures are those of
`cold_check`, `again`, `editor`, `agents` and `queries`, which are measured once in a run.
"""

from collections.abc import Iterator

from dev.bench.agent import (
    COMMON_SEARCH,
    FIRST_ENTITY,
    FIRST_SEARCH,
    OVERVIEW,
    RARE_SEARCH,
    WRITE_AND_FIND,
)
from dev.bench.harness import Bench, Figures, MissedTargetError, print_table, reading_floor
from dev.bench.peers import MEMSTEAD, measure_peers
from dev.bench.scenarios import again, agents, cold_check, editor, queries
from dev.figures import Megabytes, shown

Row = list[str]

JUDGED_SIZE = 100_000
MISSED = "**missed**"
MOST_MEMORY = Megabytes(300)
LONGEST_EDIT_SECONDS = 0.005
SMALL_SIZE = 1_000
# wikic's figure, Memstead's, and how many times faster wikic has to be.
SPEED_UPS = [
    (FIRST_ENTITY, FIRST_ENTITY, 10),
    (FIRST_SEARCH, FIRST_SEARCH, 3),
    (agents.CACHED_SEARCH, FIRST_SEARCH, 10),
    (RARE_SEARCH, RARE_SEARCH, 10),
    (COMMON_SEARCH, COMMON_SEARCH, 25),
    (WRITE_AND_FIND, WRITE_AND_FIND, 5),
    (OVERVIEW, OVERVIEW, 5),
]


def run(bench: Bench) -> None:
    size = bench.sizes[-1]
    header = [f"At {size:,} entities", "wikic", "Yardstick", "Ratio", "Target", "Result"]
    table = list(rows(bench, size))
    print_table(header, table)
    missed = [row[0] for row in table if row[-1] == MISSED]
    if missed and size == JUDGED_SIZE:
        raise MissedTargetError("; ".join(missed))


def rows(bench: Bench, size: int) -> Iterator[Row]:
    rg = reading_floor(bench, size)
    check = cold_check.measure(bench, size)
    later = again.measure(bench, size)
    lsp, mcp = editor.measure(bench, size), agents.measure(bench, size)
    peers = measure_peers(bench, size)

    def of_peers(work: str, *, speak_mcp: bool = False) -> Figures:
        alike = {name: it for name, it in peers.items() if (name == MEMSTEAD) == speak_mcp}
        return {name: it[work] for name, it in alike.items() if work in it}

    yield at_most_times("`check --no-cache`", check.seconds, "`rg`", rg, 6)
    limits = dict.fromkeys(again.COMMANDS, 1.5) | {again.FIRST_LINK: 2, again.FIRST_ENTITY: 2}
    for work, limit in limits.items():
        yield at_most_times(f"{work}, after an earlier run", later[work], "`rg`", rg, limit)
    yield at_most_times(again.OVERVIEW, later[again.OVERVIEW], "`rg`", rg, 0.1)
    for work in (again.COMMAND_PEAK, again.LSP_PEAK, again.MCP_PEAK):
        yield at_most(work, later[work], {}, MOST_MEMORY)
    first_link, edit = lsp[editor.FIRST_LINK], lsp[editor.EDIT]
    if theirs := of_peers(editor.FIRST_LINK):
        yield [editor.FIRST_LINK, *beside(first_link, theirs), "none", ""]
    yield at_most(editor.EDIT, edit, of_peers(editor.EDIT), LONGEST_EDIT_SECONDS)
    if size > SMALL_SIZE:
        small = editor.measure(bench, SMALL_SIZE)[editor.EDIT]
        yield at_most_times(editor.EDIT, edit, f"wikic at {SMALL_SIZE:,}", small, 2)
    for work, their_work, factor in SPEED_UPS:
        theirs = of_peers(their_work, speak_mcp=True)
        result = verdict(theirs[MEMSTEAD] / mcp[work] >= factor) if theirs else "not judged"
        yield [work, *beside(mcp[work], theirs), f"{factor} times faster", result]
    asked = queries.measure(bench, size)
    yield at_most_times(queries.FILTER, asked[queries.FILTER], "`rg`", rg, 0.2)
    yield at_most(queries.RULED_EDIT, asked[queries.RULED_EDIT], {}, LONGEST_EDIT_SECONDS)


def at_most_times(work: str, ours: float, name: str, yardstick: float, factor: float) -> Row:
    figures = [shown(ours), f"{name}: {shown(yardstick)}", f"{ours / yardstick:.2f} times"]
    return [work, *figures, f"at most {factor} times", verdict(ours <= factor * yardstick)]


def at_most(work: str, ours: float, theirs: Figures, limit: float) -> Row:
    return [work, *beside(ours, theirs), f"at most {shown(limit)}", verdict(ours <= limit)]


def beside(ours: float, theirs: Figures) -> Row:
    """wikic's figure, the best peer's, and their ratio."""
    if not theirs:
        return [shown(ours), "", ""]
    name, best = min(theirs.items(), key=lambda it: it[1])
    better, worse = ("less", "more") if isinstance(ours, Megabytes) else ("faster", "slower")
    ratio = f"{max(best / ours, ours / best):,.1f} times {better if ours <= best else worse}"
    return [shown(ours), f"{name}: {shown(best)}", ratio]


def verdict(is_met: bool) -> str:
    return "met" if is_met else MISSED
