"""What `ccaudit run` adds to the checks that it runs."""

import json
from collections.abc import Iterator

from .timing import Command, Comparison, Sandbox


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    for checks, target, rounds in [(1, 2.0, 500), (200, 1.1, 60)]:
        folder = f".ccaudit/audits/of-{checks}"
        sandbox.write(f"{folder}/audit.yaml", "")
        scripts = [
            sandbox.write(f"{folder}/{number}.sh", f"#!/usr/bin/env bash\n# ---\n# name: {number}\n# ---\ntrue\n")
            for number in range(checks)
        ]
        listing = sandbox.write(f"scripts-{checks}", "".join(f"{script}\n" for script in scripts))
        yield Comparison(
            work=f"`run`, {checks} trivial check{'s' if checks > 1 else ''}",
            ours=Command([sandbox.binary, "run", f"of-{checks}"]),
            reference_name="`xargs -P0 -n1 bash`",
            reference=Command(["xargs", "-P0", "-n1", "bash"], stdin=listing),
            target=target,
            rounds=rounds,
        )
    yield cached_run(sandbox)


def cached_run(sandbox: Sandbox) -> Comparison:
    for number in range(50_000):
        sandbox.write(f"src/{number // 1000}/{number // 50 % 20}/file_{number}.py", f"value = {number}\n" * 40)
    verdict = json.dumps({"type": "result", "structured_output": {"passed": True}})
    sandbox.write("../judge.sh", f"echo '{verdict}'")
    sandbox.write(".ccaudit/settings.json", json.dumps({"claudeCommand": "bash ~/judge.sh"}))
    sandbox.write(".ccaudit/audits/judged/audit.yaml", "")
    for name, paths in [("all", ""), ("python", "paths: '*.py'\n"), ("part", "paths: src/1\n")]:
        sandbox.write(f".ccaudit/audits/judged/{name}.md", f"---\nname: {name}\n{paths}---\nLook.\n")
    sandbox.commit()
    sandbox.shell("sleep 1; git status; echo edit >>src/1/0/file_1000.py")
    return Comparison(
        work="`run --changed`, 3 cached judges, 50,000 files",
        ours=Command([sandbox.binary, "run", "judged", "--changed"]),
        reference_name="`git status`",
        reference=Command(["git", "status"]),
        target=3.0,
        rounds=20,
    )
