"""Input just past each limit and far past it, with 1 GB of memory. The rest has to go on."""

import dataclasses
import os
import re
import select
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from dev.clients.http import HttpClient, serve
from dev.clients.lsp import LspClient
from dev.failure import ProgramError
from dev.figures import duration
from dev.soak.setting import PATIENCE_SECONDS, BrokenPromise, Soak, expect
from dev.soak.workload import as_read, write_workspace
from dev.soak.writer import Writer

MIB = 1 << 20
MEMORY_CAP = 10**9
# More than the cap, so that whatever reads all of it fails. On disk it is a hole.
HUGE = 2048 * MIB

LARGE_NOTES = [
    ("short lines", "ab\n"),
    ("short paragraphs", "`a`\n\n"),
    ("list items", "- *an* item\n"),
    ("links", "See [[seed-0]] and `this` line.\n"),
]
LONGEST_WAIT_FOR_A_REFUSAL = 2

Case = Callable[[Soak, Path], None]


def run(soak: Soak) -> str:
    capped = soak.folder / "capped-wikic"
    program = shlex.quote(str(soak.wikic))
    capped.write_text(f'#!/bin/sh\nulimit -d {MEMORY_CAP // 1024} && exec {program} "$@"\n')
    capped.chmod(0o755)
    soak = dataclasses.replace(soak, wikic=capped)
    seconds, failures = {}, []
    for number, (name, case) in enumerate(cases(is_short=soak.rounds < 100)):
        root = soak.folder / str(number)
        write_workspace(root)
        start = time.perf_counter()
        try:
            case(soak, root)
        except (BrokenPromise, ProgramError, OSError, subprocess.TimeoutExpired) as error:
            failures.append(f"\n  {name}: {error!s:.500}")
        seconds[name] = time.perf_counter() - start
    expect(not failures, "".join(failures))
    slowest = max(seconds, key=seconds.__getitem__)
    return f"{len(seconds)} inputs; the slowest, {slowest}, in {duration(seconds[slowest])}"


def cases(is_short: bool) -> Iterator[tuple[str, Case]]:
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    deep = "a: " + "[" * 200_000 + "]" * 200_000 + "\n"
    for name, yaml, cause in [
        ("frontmatter over 1 MiB", f"a: {'x' * MIB}\n", "1 MiB"),
        ("frontmatter of 15 MiB", "- []\n" * (3 * MIB), "1 MiB"),
        ("nesting of 65", f"a: {'{a: ' * 64}1{'}' * 64}\n", "64"),
        ("nesting of 200,000", deep, "64|limit"),
        ("aliases that double 60 times", bomb, "aliases"),
    ]:
        yield name, partial(note_is_refused, f"---\n{yaml}---\n", 0, cause)
    yield "a note over 16 MiB", partial(note_is_refused, "", 16 * MIB + 1, "16 MiB")
    yield "a note of 2 GiB", partial(note_is_refused, "", HUGE, "16 MiB")

    header = "name: team\nversion: 1.0.0\n"
    yield "aliases in a schema", partial(schema_is_refused, header + bomb, 0)
    yield "nesting in a schema", partial(schema_is_refused, header + deep, 0)
    yield "a schema of 2 GiB", partial(schema_is_refused, header, HUGE)
    yield "a wikic.toml of 2 GiB", config_is_refused

    mail = "From: a@example.org\nSubject: Large\n\n"
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    for name, file, text, size, cause in [
        ("a mail over 64 MiB", "a.eml", mail, 64 * MIB + 1, "64 MiB"),
        ("a mail of 2 GiB", "a.eml", mail, HUGE, "64 MiB"),
        ("a mail with 60 MiB of text", "a.eml", mail + "a\n" * (30 * MIB), 0, "15 MiB"),
        ("a transcript over 15 MiB", "a.vtt", cue + "so on\n" * (3 * MIB), 0, "15 MiB"),
        ("a transcript of 2 GiB", "a.vtt", cue, HUGE, "limit"),
        ("a document of 29 MiB", "a.md", "*a\n\n" * (29 * MIB // 4), 0, "15 MiB"),
    ]:
        yield name, partial(import_is_refused, file, text, size, cause)

    for name, megabytes in [("over 4 MiB", 4), ("of 2 GiB", HUGE // MIB)]:
        yield f"an MCP request {name}", partial(mcp_request_is_refused, megabytes)
        yield f"a `call` {name}", partial(call_is_refused, megabytes)
        yield f"an HTTP request {name}", partial(http_request_is_refused, megabytes)
    yield "an MCP request without an end", endless_request_is_refused
    yield "a write that would pass 16 MiB", growth_is_refused
    yield "an open note over 16 MiB", open_note_is_refused

    # A debug build takes minutes for these.
    for name, line in [] if is_short else LARGE_NOTES:
        yield f"writes to 15 MB of {name}", partial(large_note_is_written, line)


def note_is_refused(text: str, size: int, cause: str, soak: Soak, root: Path) -> None:
    write(root / "notes/large.md", text, size)
    write(root / "notes/other.md", "[[gone]]", 0)
    findings = soak.findings(root)
    paths = [finding["path"] for finding in findings]
    expect(paths == ["notes/large.md", "notes/other.md"], f"`check` finds {findings}")
    expect(re.search(cause, findings[0]["message"]), f"no cause is named: {findings[0]}")
    with Writer(soak, root) as agent:
        expect(agent.call("search", text="see")["_total"] > 0, "a search finds nothing")


def schema_is_refused(text: str, size: int, soak: Soak, root: Path) -> None:
    write(root / "team.yaml", text, size)
    write(root / "wikic.toml", 'mems.notes = { path = "notes", schemas = ["team.yaml"] }', 0)
    done = soak.command(root, "check")
    output = done.stdout + done.stderr
    expect(done.returncode > 0 and "invalid-schema" in output, f"`check` says {output}")
    expect("memory" not in output, f"it was read until the memory ran out: {output}")


def config_is_refused(soak: Soak, root: Path) -> None:
    write(root / "wikic.toml", "", HUGE)
    done = soak.command(root, "check")
    expect(done.returncode == 2 and "limit" in done.stderr, f"`check` says {done.stderr}")


def import_is_refused(file: str, text: str, size: int, cause: str, soak: Soak, root: Path) -> None:
    write(root / file, text, size)
    write(root / "small.txt", "A few words.", 0)
    done = soak.command(root, "import", file, "small.txt", "--scope", "notes")
    expect(done.returncode == 1 and cause in done.stderr, f"`import` says {done.stderr}")
    expect("imported 1 source" in done.stdout, "the other file was not imported")


def mcp_request_is_refused(megabytes: int, soak: Soak, root: Path) -> None:
    with Writer(soak, root) as agent:
        requests, responses = agent.server.process.stdin, agent.server.process.stdout
        assert requests and responses
        requests.write(b'{"jsonrpc":"2.0","id":"large","method":"tools/call",')
        requests.write(b'"params":{"name":"search","arguments":')
        requests.writelines(large_arguments(megabytes))
        requests.write(b"}}\n")
        requests.flush()
        response = responses.readline().decode()
        is_named = "REQUEST_TOO_LARGE" in response and "4 MiB" in response
        expect(is_named and '"id":"large"' in response, f"it answers {response!r}")
        expect(agent.call("search", text="see")["_total"] > 0, "the next call fails")


def endless_request_is_refused(soak: Soak, root: Path) -> None:
    with Writer(soak, root) as agent:
        requests, responses = agent.server.process.stdin, agent.server.process.stdout
        assert requests and responses
        requests.writelines([b"x" * MIB] * 17)
        requests.flush()
        answered, _, _ = select.select([responses], [], [], LONGEST_WAIT_FOR_A_REFUSAL)
        expect(answered, f"no refusal after {LONGEST_WAIT_FOR_A_REFUSAL} s")
        expect(b"16 MiB" in responses.readline(), "the refusal does not name the limit")


def call_is_refused(megabytes: int, soak: Soak, root: Path) -> None:
    command, pipe = soak.command_line(root, "call", "search", "-"), subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as process:
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.writelines(large_arguments(megabytes))
        output = b"".join(process.communicate(timeout=PATIENCE_SECONDS)).decode()
    is_named = "4 MiB" in output or "REQUEST_TOO_LARGE" in output
    expect(process.returncode in (1, 2) and is_named, f"`call` says {output}")


def http_request_is_refused(megabytes: int, soak: Soak, root: Path) -> None:
    with serve(soak.wikic, root, "local") as server:
        status = HttpClient(server).post("/api/search", large_arguments(megabytes)).status
        expect(status == 413, f"the status is {status}, not 413")
        status = HttpClient(server).post("/api/search", b'{"text": "see"}').status
        expect(status == 200, f"the next request fails with {status}")


def growth_is_refused(soak: Soak, root: Path) -> None:
    note, text = root / "notes/large.md", ("x" * 1023 + "\n") * (16 * 1024 - 1)
    write(note, text, 0)
    with Writer(soak, root) as agent:
        more = {"content": "y" * 2048}
        answer = agent.call("update", **as_read(root, note), append_sections=more)
    expect("code" in answer and "16 MiB" in str(answer), f"`update` answers {answer}")
    expect(note.read_text() == text, "the note has changed")


def large_note_is_written(line: str, soak: Soak, root: Path) -> None:
    note, text = root / "notes/large.md", line * (15 * 10**6 // len(line))
    write(note, text, 0)
    with Writer(soak, root) as agent:
        edge = {"from": as_read(root, note)["id"], "type": "RELATED_TO", "to": "seed-0"}
        answer = agent.call("relate", **edge)
        expect("code" not in answer, f"`relate` answers {answer}")
        answer = agent.call("update", **as_read(root, note), metadata={"size": "large"})
        expect("code" not in answer, f"`update` answers {answer}")
    row = "\n## Relationships\n- **RELATED_TO**: [[seed-0]]\n"
    expect(note.read_text() == f"---\nsize: large\n---\n{text}{row}", "the note is not as asked")


def open_note_is_refused(soak: Soak, root: Path) -> None:
    note = root / "notes/seed-0.md"
    with LspClient([soak.wikic, "lsp"], root) as editor:
        editor.open(note, "[[gone]]\n" * (2 * MIB))
        messages = [it["message"] for it in editor.wait_for_findings(note.as_uri())]
        expect(len(messages) == 1 and "16 MiB" in messages[0], f"it reports {messages[:3]}")


def large_arguments(megabytes: int) -> Iterator[bytes]:
    yield b'{"text":"'
    yield from [b"x" * MIB] * megabytes
    yield b'"}'


def write(file: Path, text: str, padded_size: int) -> None:
    file.write_text(text)
    if padded_size:
        os.truncate(file, padded_size)
