"""Prints a Markdown table, and exits 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

from . import audits, guard, trail
from .timing import Sandbox

SUITES = {"audits": audits.comparisons, "guard": guard.comparisons, "trail": trail.comparisons}


def main(binary: Path, chosen: list[str]) -> int:
    missed = False
    print("| Work | ccaudit | Reference | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
    for name, suite in SUITES.items():
        if chosen and not any(part in name for part in chosen):
            continue
        with tempfile.TemporaryDirectory() as root:
            sandbox = Sandbox(Path(root), binary)
            for row in suite(sandbox):
                ours, reference = sandbox.medians([row.ours, row.reference], row.rounds)
                over = ours / reference > row.target
                missed |= over
                print(
                    f"| {row.work} | {ours * 1000:.2f} ms | {row.reference_name} | {reference * 1000:.2f} ms "
                    f"| {ours / reference:.2f} | {row.target}{' (missed)' if over else ''} |",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
