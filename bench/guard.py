"""What the guard adds to a tool call."""

import json
from collections.abc import Iterator
from pathlib import Path

from .timing import Command, Comparison, Sandbox

EVERYDAY = 'cd src && cargo test --workspace 2>&1 | grep -E "^test result|FAILED" | tail -n 20'


def event(sandbox: Sandbox, name: str, **fields: object) -> Path:
    """A file that holds one hook event."""
    common = {
        "session_id": "d8a211e2-7f8a-435b-a3a7-79fcb6e790bd",
        "transcript_path": str(sandbox.home / ".claude/projects/project/session.jsonl"),
        "cwd": str(sandbox.project),
        "prompt_id": "6545a9fe-3c87-4f0b-9080-e1d25014e6f3",
        "permission_mode": "default",
        "hook_event_name": name,
    }
    return sandbox.write(f"../{name}.json", json.dumps(common | fields))


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    payload = event(sandbox, "PreToolUse", tool_name="Bash", tool_input={"command": EVERYDAY})
    yield Comparison(
        work="`--hook-mode`, an everyday Bash call",
        ours=Command([sandbox.binary, "--hook-mode"], stdin=payload),
        reference_name="`cat`",
        reference=Command(["cat"], stdin=payload),
        target=2.0,
        rounds=2000,
    )
