"""What `ccaudit run` adds to the checks that it runs."""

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
