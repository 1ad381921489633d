"""Measures the cost of keeping the trail."""

import json
import random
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


def entries(count: int) -> Iterator[tuple[str, str]]:
    """The names and contents of entries: a thousand a day up to the start of 2026, in sessions of fifty."""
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


def install(sandbox: Sandbox, name: str = "trail") -> Path:
    sandbox.shell(f"rm -rf ~/{name}; ccaudit install --dest ~/{name}")
    return sandbox.home / name


def fill(sandbox: Sandbox, count: int) -> None:
    """Makes a new trail of loose entries."""
    folder = install(sandbox)
    for name, text in entries(count):
        (folder / name).write_text(text)
    sandbox.shell("sync")


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    folder, prepare = sandbox.home / "trail", lambda: fill(sandbox, 10_000)
    yield Comparison(
        work="`compact`, 10,000 entries, sealed and read back",
        ours=Command([sandbox.binary, "compact"], prepare=prepare),
        reference_name="`zip -qm`",
        reference=Command(["zip", "-qmr", f"{folder}/archives/all.zip", str(folder), "-i", "*.json"], prepare=prepare),
        target=1.5,
        rounds=5,
    )
    yield sealing(sandbox)


def sealing(sandbox: Sandbox) -> Comparison:
    prompt, stop = event(sandbox, "UserPromptSubmit", prompt="Go on."), event(sandbox, "Stop")
    sandbox.write("../.ccaudit/settings.json", json.dumps({"trail": {"compactAfter": "never"}}))
    sandbox.write("../.local/state/ccaudit/upkeep", "")

    def stop_at(count: int) -> Command:
        fill(sandbox, count)
        sandbox.shell(f"ccaudit compact --older-than 100y; mv ~/trail ~/of-{count}")

        def prepare() -> None:
            sandbox.write("../.claude/audit-trail/config.json", json.dumps({"destDir": f"{sandbox.home}/of-{count}"}))
            sandbox.time(sandbox.ccaudit("hook", prompt))

        return Command([sandbox.binary, "hook"], stop, prepare)

    return Comparison("Seal at Stop, 100,000 loose entries", stop_at(100_000), "at 1,000", stop_at(1_000), 1.2, 200)
