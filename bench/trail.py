"""What it costs to keep the trail."""

import json
import random
import shlex
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from .guard import event
from .timing import Command, Comparison, Sandbox

WORDS = (
    "add fix rename the parser test for login so that it handles empty input and update docs cache retry "
    "timeout migration schema endpoint Größe handler config build release when user session token error"
).split()
GIT_LOG = Command(["git", "log", "-1"])


def entries(count: int) -> Iterator[tuple[str, str]]:
    """Names and contents, a thousand a day up to the start of 2026, in sessions of fifty."""
    chance = random.Random(count)
    for number in range(count):
        time = datetime(2026, 1, 1, tzinfo=UTC) - timedelta(seconds=86.4 * (count - number))
        timestamp = time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        session = str(uuid.UUID(int=random.Random(number // 50).getrandbits(128)))
        words = " ".join(chance.choices(WORDS, k=chance.randint(4, 40)))
        commit = {"hash": f"{chance.getrandbits(160):040x}", "subject": words[:40], "author": "Dev", "date": timestamp}
        entry = {
            "timestamp": timestamp,
            "session_name": session,
            "directory": f"/home/dev/project-{number // 500 % 7}",
            "git": {"branch": "main", "last_commit": commit, "worktree_name": ""},
            "event_type": "tool_use" if number % 5 else "user_prompt",
            "message": words,
            "id": str(uuid.UUID(int=chance.getrandbits(128))),
            "version": 1,
        }
        name = f"{timestamp.replace(':', '-').replace('.', '-')}__{session}.json"
        yield name, json.dumps(entry, indent=2, ensure_ascii=False) + "\n"


def install(sandbox: Sandbox) -> Path:
    folder = sandbox.home / "trail"
    sandbox.shell(f"rm -rf ~/trail; {shlex.quote(sandbox.binary)} install --dest ~/trail")
    return folder


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    folder = install(sandbox)
    sandbox.commit()
    prompt = event(sandbox, "UserPromptSubmit", prompt="Rename the parser, and update its docs.")
    yield Comparison("Record a prompt", Command([sandbox.binary, "hook"], prompt), "`git log -1`", GIT_LOG, 2.5, 500)

    def fill() -> None:
        install(sandbox)
        for name, text in entries(10_000):
            (folder / name).write_text(text)
        sandbox.shell("sync")

    yield Comparison(
        work="`compact`, 10,000 entries",
        ours=Command([sandbox.binary, "compact"], prepare=fill),
        reference_name="`zip -qm`",
        reference=Command(["zip", "-qmr", str(folder / "archives/all.zip"), str(folder), "-i", "*.json"], prepare=fill),
        target=1.5,
        rounds=5,
    )
