"""Measures reading long transcripts and large trails."""

import json
import zipfile
from collections.abc import Iterator
from itertools import islice

from .timing import CHECKOUT, Command, Comparison, Sandbox
from .trail import entries, install

PER_ARCHIVE = 10_000


def long_transcript(sandbox: Sandbox, megabytes: int) -> str:
    session = (CHECKOUT / "crates/testkit/fixtures/transcripts/hooks-and-compaction.jsonl").read_text()
    return str(sandbox.write("session.jsonl", session * (megabytes * 10**6 // len(session) + 1)))


def history_page(sandbox: Sandbox, transcript: str, arguments: dict[str, int]) -> Command:
    config = sandbox.write("server.json", json.dumps({"transcript": transcript}))
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    text = json.dumps(request | {"params": {"name": "get_history", "arguments": arguments}})
    return sandbox.ccaudit(f"mcp {config}", sandbox.write("request.json", text + "\n"))


def history(sandbox: Sandbox) -> Iterator[Comparison]:
    transcript = long_transcript(sandbox, 200)
    ours, reference = history_page(sandbox, transcript, {}), Command(["jq", "-c", ".type", transcript])
    work = "First `get_history` page of 200 MB"
    yield Comparison(work, ours, "`jq -c .type`", reference, 0.1, 3, max_megabytes=50)


def archived_trail(sandbox: Sandbox, count: int, name: str = "trail") -> None:
    folder, remaining = install(sandbox, name), entries(count)
    while batch := list(islice(remaining, PER_ARCHIVE)):
        first, last = (f"{it[:19]}.{it[20:24]}" for it in (batch[0][0], batch[-1][0]))
        with zipfile.ZipFile(folder / f"archives/{first}_{last}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in batch:
                archive.writestr(member, text)


def log(sandbox: Sandbox) -> Iterator[Comparison]:
    sandbox.environment["CLAUDE_CONFIG_DIR"] = str(sandbox.home / "small-settings")
    archived_trail(sandbox, 10_000, "small")
    small = ["env", f"CLAUDE_CONFIG_DIR={sandbox.environment.pop('CLAUDE_CONFIG_DIR')}", sandbox.binary]
    archived_trail(sandbox, 1_000_000)
    for work, flags in [("the newest page", []), ("one day", ["--json", "--since=2025-12-25", "--until=2025-12-25"])]:
        ours, reference = (Command([*start, "trail", "log", *flags]) for start in (["env", sandbox.binary], small))
        yield Comparison(f"`trail log`, {work} of 1,000,000 entries", ours, "of 10,000", reference, 2, 30)
    text = "release schema"
    yield Comparison(
        work="`trail log TEXT`, all of 1,000,000 entries",
        ours=Command([sandbox.binary, "trail", "log", "--json", text]),
        reference_name="`unzip -p \\| grep -ci`",
        reference=Command(["bash", "-c", f"unzip -p ~/trail/archives/'*.zip' | grep -ci '{text}'"]),
        target=0.5,
        rounds=3,
        max_megabytes=200,
    )
