"""What all hooks of one turn cost together, with the guard, checkpoints and the trail on."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from .audits import source_files
from .guard import EVERYDAY, event
from .timing import PEERS, Command, Comparison, Sandbox

# With a read and an edit after each three, they make 50 calls.
COMMANDS = [
    EVERYDAY,
    "git status --short",
    "rg -n 'value = 7' src | head",
    "python3 -m pytest -q",
    "ls src",
    "make lint",
]
EDITS = 10
VERSIONS = count()


def turn_events(sandbox: Sandbox) -> list[Command]:
    """Each event, as the input of a `cat`. A file is really edited before the event that follows its edit."""

    def step(name: str, prepare: Callable[[], object] = lambda: None, **fields: object) -> Command:
        return Command(["cat"], event(sandbox, name, **fields), prepare)

    def call(tool: str, tool_input: dict[str, str], work: Callable[[], object] = lambda: None) -> None:
        fields = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"toolu_{len(steps)}"}
        response = {"stdout": "ok\n" * 20, "stderr": "", "interrupted": False}
        steps.append(step("PreToolUse", lambda: None, **fields))
        steps.append(step("PostToolUse", work, tool_response=response, duration_ms=5, **fields))

    def editing(file: Path) -> Callable[[], object]:
        return lambda: file.write_text(f"version = {next(VERSIONS)}\n" * 40)

    steps = [step("UserPromptSubmit", prompt="Rename the parser, and update its docs.")]
    for number in range(EDITS):
        file = sandbox.project / f"src/0/0/file_{number}.py"
        call("Read", {"file_path": str(file)})
        call("Edit", {"file_path": str(file), "old_string": "value", "new_string": "version"}, editing(file))
        for offset in range(3):
            call("Bash", {"command": COMMANDS[(3 * number + offset) % len(COMMANDS)]})
    return [*steps, step("Stop", stop_hook_active=False, last_assistant_message="Done.")]


def in_order(steps: list[Command], prepare: Callable[[], object] = lambda: None) -> Command:
    return replace(steps[0], prepare=prepare, then=steps[1:])


def for_doover(steps: list[Command]) -> list[Command]:
    """It hooks only the shell tool."""
    hooks = {"PreToolUse": "pre", "PostToolUse": "post"}
    events = [(step, json.loads(step.stdin.read_text())) for step in steps]
    return [
        replace(step, arguments=[str(PEERS / "bin/doover"), "hook", hooks[fields["hook_event_name"]]])
        for step, fields in events
        if fields.get("tool_name") == "Bash"
    ]


def repository(sandbox: Sandbox, files: int) -> None:
    source_files(sandbox, files)
    sandbox.write(".gitignore", ".env\n")
    sandbox.commit()
    sandbox.write(".env", "PORT=3000\n")
    time.sleep(1)
    sandbox.shell("git status; ccaudit install; sync")


def comparisons(sandbox: Sandbox, files: int, target: float | None) -> Iterator[Comparison]:
    repository(sandbox, files)
    steps = turn_events(sandbox)
    ours = [replace(step, arguments=[sandbox.binary, "hook"]) for step in steps]
    work, cats = f"A turn of 50 calls with 10 edits in {files:,} files", in_order(steps)
    name = f"{len(steps)} runs of `cat`"
    sandbox.time(in_order(ours))
    if sandbox.shell("ccaudit undo --dry-run").count("  restore ") != EDITS:
        raise SystemExit("the turn's edits were not saved")
    yield Comparison(work, in_order(ours), name, cats, target, 20)

    def forget() -> None:
        shutil.rmtree(sandbox.home / ".local/state/ccaudit/checkpoints")

    yield Comparison("The same as the project's first turn", in_order(ours, forget), name, cats, None, 10)

    stop = replace(ours[-1], prepare=lambda: sandbox.time(in_order(ours[:-1])))
    work = "Its stop alone, which takes one checkpoint"
    yield Comparison(work, stop, "`git status`", Command(["git", "status"]), None, 10)


def beside_doover(sandbox: Sandbox, files: int) -> Iterator[Comparison]:
    """A suite of its own, since doover takes minutes and leaves the disk busy."""
    repository(sandbox, files)
    steps = turn_events(sandbox)
    work, name = f"The same turn in {files:,} files, by doover", f"{len(steps)} runs of `cat`"
    yield Comparison(work, in_order(for_doover(steps)), name, in_order(steps), None, rounds=0)


def changed_project(sandbox: Sandbox, files: int) -> None:
    """A finished turn in which one command has changed every file."""
    repository(sandbox, files)
    fields = {"tool_name": "Bash", "tool_input": {"command": "make tidy"}, "tool_use_id": "toolu_1"}
    sandbox.time(sandbox.ccaudit("hook", event(sandbox, "PreToolUse", **fields)))
    sandbox.shell("find src -type f | xargs sed -i s/value/changed/")
    sandbox.time(sandbox.ccaudit("hook", event(sandbox, "Stop", stop_hook_active=False)))


def undo(sandbox: Sandbox, files: int) -> Command:
    changed_project(sandbox, files)
    change = "find src -type f | xargs sed -i s/value/changed/"
    return replace(sandbox.ccaudit("undo --yes"), prepare=lambda: sandbox.shell(change))


def first_checkpoint(sandbox: Sandbox, files: int) -> Command:
    repository(sandbox, files)
    payload = event(sandbox, "PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    return replace(sandbox.ccaudit("hook", payload), prepare=lambda: sandbox.shell("rm -rf ~/.local/state"))


def review(sandbox: Sandbox, files: int) -> Command:
    changed_project(sandbox, files)
    if f"{files:,} files" not in sandbox.shell("ccaudit review || true").replace(str(files), f"{files:,}"):
        raise SystemExit("the review does not count the changed files")
    return replace(sandbox.ccaudit("review"), statuses=(0, 1))


def idle_stop(sandbox: Sandbox) -> Iterator[Comparison]:
    """Both hooks of a stop, the gate's and the checkpoint's, after a turn that ran a command and changed nothing."""
    sandbox.write(".ccaudit/audits/project/audit.yaml", "checks:\n  - {name: lint, run: 'true', paths: ['*.py']}\n")
    repository(sandbox, 50_000)
    sandbox.shell("ccaudit install --audit project")
    sandbox.commit()
    call = {"tool_name": "Bash", "tool_input": {"command": "make lint"}, "tool_use_id": "toolu_1"}
    turn = [
        sandbox.ccaudit("hook", event(sandbox, "UserPromptSubmit", prompt="Is the lint clean?")),
        sandbox.ccaudit("hook", event(sandbox, "PreToolUse", **call)),
        sandbox.ccaudit("hook", event(sandbox, "PostToolUse", tool_response={"stdout": "ok"}, **call)),
    ]
    start = event(sandbox, "SessionStart", source="startup")
    sandbox.time(in_order([sandbox.ccaudit("hook", start), sandbox.ccaudit("run project", start)]))
    stop = event(sandbox, "Stop", stop_hook_active=False, last_assistant_message="Yes.")
    hook, gate = sandbox.ccaudit("hook", stop), sandbox.ccaudit("run project --deadline 600", stop)
    rows = [
        ("A Stop with nothing changed in 50,000 files: `hook`, with its checkpoint", hook, turn, 2),
        ("The gate at the same Stop", gate, [*turn, hook], 2),
        ("Both at once, as Claude Code runs them", replace(hook, alongside=gate), turn, None),
        ("Both, one after the other", in_order([hook, gate]), turn, None),
    ]
    for work, command, before, target in rows:
        ours = replace(command, prepare=partial(sandbox.time, in_order(before)))
        yield Comparison(work, ours, "`git status`", Command(["git", "status"]), target, 20)
