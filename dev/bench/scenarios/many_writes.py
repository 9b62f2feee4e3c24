"""One-line appends to a long note. Each waits for review, so the inbox grows with them."""

from statistics import median

from dev.bench.harness import Bench, local_state, print_table
from dev.clients.mcp import McpClient, is_durable
from dev.failure import expect
from dev.figures import duration

NOTE_LINES = 4_000
MOST_APPENDS = 3_000


def run(bench: Bench) -> None:
    appends = min(bench.sizes[-1] // 10, MOST_APPENDS)
    with bench.empty_folder() as root:
        (root / "wikic.toml").write_text('mems.bench.path = "."\n')
        lines = (
            f"Line {it:04} of a note that goes on and on, at length.\n" for it in range(NOTE_LINES)
        )
        (root / "log.md").write_text("# Log\n\n" + "".join(lines))
        times = []
        with McpClient(bench.wikic, root) as server:
            for number in range(appends):
                arguments = {
                    "id": "bench--log",
                    "expected_hash": server.call("entity", id="bench--log")["_hash"],
                    "append_sections": {"content": f"Entry {number}."},
                }
                times.append(server.timed("update", is_durable, **arguments))
        entries = list(root.glob(".wikic/inbox/*.json"))
        expect(len(entries) == appends, f"{len(entries)} changes wait, of {appends}")
        records = list(local_state(bench.wikic, root).glob("inbox/*.json"))
        rows = [
            ["One of the first tenth", duration(median(times[: appends // 10]))],
            ["One of the last tenth", duration(median(times[-appends // 10 :]))],
            ["A local record", f"{sum(it.stat().st_size for it in records) // appends:,} bytes"],
            ["A shared entry", f"{sum(it.stat().st_size for it in entries) // appends:,} bytes"],
        ]
    print_table([f"{appends:,} appends to a note of 200 KB", ""], rows)
