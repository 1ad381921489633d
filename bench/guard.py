"""Measures the time that the hook adds to a prompt and to a tool call."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .timing import CHECKOUT, PEERS, Command, Comparison, Sandbox

EVERYDAY = 'cd src && cargo test --workspace 2>&1 | grep -E "^test result|FAILED" | tail -n 20'
COMMANDS = CHECKOUT / os.environ.get("BENCH_COMMANDS", "crates/testkit/fixtures/guard/cases.jsonl")
GIT_LOG = Command(["git", "log", "-1"])


def event(sandbox: Sandbox, name: str, **fields: object) -> Path:
    """A new file that holds one hook event."""
    common = {
        "session_id": "d8a211e2-7f8a-435b-a3a7-79fcb6e790bd",
        "transcript_path": str(sandbox.home / ".claude/projects/project/session.jsonl"),
        "cwd": str(sandbox.project),
        "prompt_id": "6545a9fe-3c87-4f0b-9080-e1d25014e6f3",
        "permission_mode": "default",
        "hook_event_name": name,
    }
    text = json.dumps(common | fields)
    return sandbox.write(f"../events/{hash(text)}.json", text)


def call(sandbox: Sandbox, command: str) -> Path:
    return event(sandbox, "PreToolUse", tool_name="Bash", tool_input={"command": command})


def output(sandbox: Sandbox, size: int) -> Path:
    """The hook event after a command whose output is this much of ccaudit's source code."""
    source = "".join(file.read_text() for file in sorted(CHECKOUT.glob("crates/audit/src/*.rs")))
    response = {"stdout": (source * (size // len(source) + 1))[:size], "stderr": "", "interrupted": False}
    return event(sandbox, "PostToolUse", tool_name="Bash", tool_input={"command": "cat *.rs"}, tool_response=response)


def before_call(sandbox: Sandbox, payload: Path) -> Command:
    """The hook before a call, whose end is then reported as an agent would. Otherwise the calls pile up as running."""
    tool_input = json.loads(payload.read_text())["tool_input"]
    end = event(sandbox, "PostToolUse", tool_name="Bash", tool_input=tool_input, tool_response={"stdout": ""})
    return replace(sandbox.ccaudit("hook", payload), finish=lambda: sandbox.time(sandbox.ccaudit("--hook-mode", end)))


def slow_call(sandbox: Sandbox) -> tuple[Path, int]:
    """The harmless call at the 99th percentile by time, among those that do not run git, and their number."""
    cases = [json.loads(line) for line in COMMANDS.read_text().splitlines()]
    commands = [case["input"]["command"] for case in cases if case["tool"] == "Bash" and case["expect"] == "pass"]
    spy, asked = sandbox.write("../../bin/git", "#!/bin/sh\n: >~/asked\n"), sandbox.home / "asked"
    spy.chmod(0o755)
    calls = []
    for command in commands:
        payload = call(sandbox, command.replace("/home/dev/app", str(sandbox.project)))
        asked.unlink(missing_ok=True)
        sandbox.time(sandbox.ccaudit("--hook-mode", payload))
        calls += [] if asked.exists() else [payload]
    spy.unlink()
    sandbox.time(sandbox.ccaudit("hook", event(sandbox, "Stop", stop_hook_active=False)))

    def ratio(payload: Path) -> float:
        ours, reference = sandbox.medians([before_call(sandbox, payload), Command(["cat"], payload)], 15)
        return ours / reference

    return sorted(calls, key=ratio)[len(calls) * 99 // 100], len(calls)


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    sandbox.write("src/main.rs", "fn main() {}\n")
    sandbox.shell("ccaudit install")
    if (PEERS / "bin/cc-audit").exists():
        sandbox.shell(f"{PEERS}/bin/cc-audit init")
    sandbox.commit()
    payload, node = call(sandbox, EVERYDAY), shutil.which("node") or "node"
    peers = {
        "cc-audit": Command([str(PEERS / "bin/cc-audit"), "check", "--hook-mode", "."], payload),
        "cc-safety-net": Command(
            [node, str(PEERS / "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"], payload
        ),
    }
    work, cat = "`hook`, an everyday Bash call", Command(["cat"], payload)
    yield Comparison(work, sandbox.ccaudit("hook", payload), "`cat`", cat, 1.6, 3000, peers)

    payload, count = slow_call(sandbox)
    work = f"The same at the 99th percentile of {count} commands"
    yield Comparison(work, before_call(sandbox, payload), "`cat`", Command(["cat"], payload), 2, 1000)

    ours = sandbox.ccaudit("hook", output(sandbox, 30_000))
    yield Comparison("`hook`, 30 KB of clean output, guard and trail", ours, "`git log -1`", GIT_LOG, 3, 500)
    ours = sandbox.ccaudit("hook", event(sandbox, "UserPromptSubmit", prompt="Rename the parser, and update its docs."))
    yield Comparison("Record a prompt in a repository", ours, "`git log -1`", GIT_LOG, 2.5, 500)

    sandbox.drop_binary_from_cache()
    work = "The everyday call, once the binary has been read back from the disk"
    yield Comparison(work, sandbox.ccaudit("hook", call(sandbox, EVERYDAY)), "`cat`", cat, 1.6, 3000)
