"""What `ccaudit run` adds to the checks that it runs."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .timing import PEERS, Command, Comparison, Sandbox


def trivial_checks(sandbox: Sandbox, count: int) -> list[Path]:
    """The scripts of a new audit, `of-COUNT`."""
    folder = f".ccaudit/audits/of-{count}"
    sandbox.write(f"{folder}/audit.yaml", "")
    script = "#!/usr/bin/env bash\n# ---\n# name: {}\n# ---\ntrue\n"
    return [sandbox.write(f"{folder}/{number}.sh", script.format(number)) for number in range(count)]


def peers(sandbox: Sandbox, scripts: list[Path]) -> dict[str, Command]:
    """Each runs the same scripts, in parallel if it can. JSON is YAML too."""
    common = {"language": "system", "pass_filenames": False, "always_run": True, "priority": 1}
    hooks = [{"id": it.stem, "name": it.stem, "entry": f"bash {it}"} | common for it in scripts]
    sandbox.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    jobs = {it.stem: {"run": f"bash {it}"} for it in scripts}
    sandbox.write("lefthook.yml", json.dumps({"checks": {"parallel": True, "commands": jobs}}))
    sandbox.commit()
    lefthook = next(PEERS.glob("node_modules/lefthook-*/bin/lefthook"), PEERS / "lefthook")
    return {
        "prek": Command([str(PEERS / "python/bin/prek"), "run", "--all-files"]),
        "lefthook": Command([str(lefthook), "run", "checks", "--no-auto-install"]),
        "pre-commit": Command([str(PEERS / "python/bin/pre-commit"), "run", "--all-files"]),
    }


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    yield replace(beside_xargs(sandbox, 1, None, 1000), work="`run`, 1 trivial check, with the trail off", peers={})
    sandbox.shell("ccaudit install")
    for count, target, rounds in [(1, 1.3, 1000), (20, 1.15, 300), (200, 1.05, 60)]:
        yield beside_xargs(sandbox, count, target, rounds)


def beside_xargs(sandbox: Sandbox, count: int, target: float | None, rounds: int) -> Comparison:
    scripts = trivial_checks(sandbox, count)
    listing = sandbox.write(f"../scripts-{count}", "".join(f"{script}\n" for script in scripts))
    return Comparison(
        work=f"`run`, {count} trivial check{'s' if count > 1 else ''}",
        ours=sandbox.ccaudit(f"run of-{count}"),
        reference_name="`xargs -P0 -n1 bash`",
        reference=Command(["xargs", "-P0", "-n1", "bash"], stdin=listing),
        target=target,
        rounds=rounds,
        peers=peers(sandbox, scripts),
    )


def source_files(sandbox: Sandbox, files: int) -> None:
    for number in range(files):
        sandbox.write(f"src/{number // 1000}/{number // 50 % 20}/file_{number}.py", f"value = {number}\n" * 40)


def judged_repository(sandbox: Sandbox, files: int) -> Command:
    """A run whose three judges, which a script stands in for, are all cached after the first time."""
    source_files(sandbox, files)
    verdict = json.dumps({"type": "result", "structured_output": {"passed": True}})
    sandbox.write("../judge.sh", f"echo '{verdict}'")
    sandbox.write(".ccaudit/settings.json", json.dumps({"claudeCommand": "bash ~/judge.sh"}))
    sandbox.write(".ccaudit/audits/judged/audit.yaml", "")
    for name, paths in [("all", ""), ("python", "paths: '*.py'\n"), ("part", "paths: src/1\n")]:
        sandbox.write(f".ccaudit/audits/judged/{name}.md", f"---\nname: {name}\n{paths}---\nLook.\n")
    sandbox.commit()
    sandbox.shell(
        "ccaudit install; sleep 1; git status; echo edit >>src/1/0/file_1000.py; ccaudit run judged --changed;"
        "test $(ccaudit run judged --changed | grep -c cached) = 3"
    )
    return sandbox.ccaudit("run judged --changed")


def cached_run(sandbox: Sandbox) -> Iterator[Comparison]:
    work, ours = "`run --changed`, 3 cached judges, 50,000 files", judged_repository(sandbox, 50_000)
    yield Comparison(work, ours, "`git status`", Command(["git", "status"]), target=3, rounds=20)
