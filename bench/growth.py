"""Each input that can grow: what it is, its usual size, and how to make a command with that much of it."""

import json
from collections.abc import Callable

from .audits import judged_repository, trivial_checks
from .guard import call, output
from .reading import archived_trail, history_page, long_transcript
from .timing import Command, Sandbox
from .trail import fill
from .turn import first_checkpoint, review, undo

Build = Callable[[Sandbox, int], Command]


def checks(sandbox: Sandbox, count: int) -> Command:
    trivial_checks(sandbox, count)
    return sandbox.ccaudit(f"run of-{count}")


def dependencies(sandbox: Sandbox, count: int) -> Command:
    names = [script.name for script in trivial_checks(sandbox, 300)]
    items = [{"file": name, "dependencies": names[: count // 100]} for name in names[200:]]
    sandbox.write(".ccaudit/audits/of-300/audit.yaml", json.dumps({"checks": [*names, *items]}))
    return sandbox.ccaudit("run of-300 --dry-run")


def findings(sandbox: Sandbox, count: int) -> Command:
    """A linter, played by grep, whose findings are each checked against their file and written as SARIF."""
    for number in range(count // 10):
        sandbox.write(f"src/file_{number}.py", "".join(f"value_{line} = {number}  # TODO\n" for line in range(10)))
    check = {"name": "lint", "run": "grep -rn TODO src; exit 1"}
    sandbox.write(".ccaudit/audits/lint/audit.yaml", json.dumps({"checks": [check]}))
    sandbox.commit()
    if sandbox.shell("ccaudit run lint --output sarif || true").count('"startLine"') < min(count, 25_000):
        raise SystemExit("the findings were not all read")
    return sandbox.ccaudit("run lint --output sarif", status=1)


def excused_findings(sandbox: Sandbox, count: int) -> Command:
    findings(sandbox, count)
    sandbox.shell("ccaudit baseline lint")
    return sandbox.ccaudit("run lint")


def judged(text: Callable[[int], str]) -> Build:
    return lambda sandbox, size: sandbox.ccaudit("hook", call(sandbox, text(size)))


def on_trail(arguments: str) -> Build:
    def build(sandbox: Sandbox, count: int) -> Command:
        archived_trail(sandbox, count)
        sandbox.shell("ccaudit compact")
        return sandbox.ccaudit(arguments)

    return build


def compaction(sandbox: Sandbox, count: int) -> Command:
    return Command([sandbox.binary, "compact"], prepare=lambda: fill(sandbox, count))


INPUTS: list[tuple[str, int, Build]] = [
    ("Checks", 200, checks),
    ("Dependencies among 300 checks", 2_000, dependencies),
    ("Findings, ten in each file", 5_000, findings),
    ("Findings that a baseline excuses", 5_000, excused_findings),
    ("Commands in one call", 1_000, judged(lambda size: "cat src/a.txt | grep -c x >out\n" * (size // 2))),
    ("Levels of `$(…)`", 5, judged(lambda size: "echo $(" * size + "true" + ")" * size)),
    ("Brace pairs, each doubling the words", 5, judged(lambda size: "echo " + "{a,b}" * size)),
    ("Nested loops of ten", 2, judged(lambda size: "for n in {1..10}; do " * size + "true" + "; done" * size)),
    ("Doublings of a variable", 10, judged(lambda size: "x=ab; " + "x=$x$x; " * size + "echo $x")),
    ("Bytes of tool output", 300_000, lambda sandbox, size: sandbox.ccaudit("hook", output(sandbox, size))),
    (
        "MB of transcript, to its last turn",
        20,
        lambda it, size: history_page(it, long_transcript(it, size), {"turn": -1}),
    ),
    ("Files under a cached run", 5_000, judged_repository),
    ("Files in a first checkpoint", 5_000, first_checkpoint),
    ("Files to restore", 2_000, undo),
    ("Changed files to review", 2_000, review),
    ("Entries to compact", 5_000, compaction),
    ("Entries to verify", 100_000, on_trail("trail verify")),
    ("Entries to report", 20_000, on_trail("trail report -o page.html")),
]
