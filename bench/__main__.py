"""Prints Markdown tables, and exits 1 if a target is missed."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import audits, growth, guard, reading, scan, trail, turn
from .timing import PEERS, Comparison, Sandbox, format_duration

SUITES: dict[str, Callable[[Sandbox], Iterator[Comparison]]] = {
    "hooks": guard.comparisons,
    "turn": lambda sandbox: turn.comparisons(sandbox, 5_000, target=4),
    "large-turn": lambda sandbox: turn.comparisons(sandbox, 50_000, target=None),
    "idle-stop": turn.idle_stop,
    "audits": audits.comparisons,
    "cache": audits.cached_run,
    "scan": scan.comparisons,
    "history": reading.history,
    "trail": trail.comparisons,
    "log": reading.log,
    "doover": lambda sandbox: turn.beside_doover(sandbox, 5_000),
    "large-doover": lambda sandbox: turn.beside_doover(sandbox, 50_000),
}
MAX_PEER_ROUNDS = 20


@contextmanager
def fresh(binary: Path) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as root:
        yield Sandbox(Path(root), binary)


def measure(sandbox: Sandbox, row: Comparison) -> bool:
    ours, reference = sandbox.medians([row.ours, row.reference], row.rounds)
    ratio = ours / reference
    target, is_met = (f"{row.target}×", ratio <= row.target) if row.target else ("", True)
    own = format_duration(ours)
    if row.max_megabytes:
        megabytes = sandbox.usage(row.ours)[1]
        own, target = f"{own}, {megabytes:.0f} MB", f"{target}, {row.max_megabytes} MB"
        is_met &= megabytes <= row.max_megabytes
    peers = []
    for name, command in row.peers.items():
        if not all(Path(word).exists() for word in command.arguments if word.startswith(str(PEERS))):
            peers.append(f"{name} is not installed")
            continue
        theirs, beside = sandbox.medians([command, row.reference], min(row.rounds, MAX_PEER_ROUNDS))
        peers.append(f"{name} {theirs / beside:.1f}×")
    decimals = 2 if ratio >= 0.01 else 3
    cells = [row.work, own, f"{row.reference_name}: {format_duration(reference)}", f"{ratio:.{decimals}f}×"]
    print("|", " | ".join([*cells, target + ("" if is_met else " **missed**"), ", ".join(peers)]), "|", flush=True)
    return is_met


def main(binary: Path, chosen: list[str]) -> int:
    if unknown := set(chosen) - {*SUITES, "growth"}:
        raise SystemExit(f"there is no suite {unknown.pop()}; they are {', '.join(SUITES)} and growth")
    results: list[bool] = []
    print("| Work | ccaudit | Reference | Ratio | Target | Peers |\n|---|---|---|---|---|---|")
    for name, suite in SUITES.items():
        if name in chosen or not chosen:
            with fresh(binary) as sandbox:
                results.extend(measure(sandbox, row) for row in suite(sandbox))
    if "growth" in chosen or not chosen:
        print("\n| Input | Size | Cost | At ten times the size |\n|---|---|---|---|")
        for label, size, build in growth.INPUTS:
            costs = []
            for factor in (1, 10):
                with fresh(binary) as sandbox:
                    command = build(sandbox, size * factor)
                    seconds, megabytes = sandbox.medians([command], 3)[0], sandbox.usage(command)[1]
                    costs.append(f"{format_duration(seconds)}, {megabytes:.0f} MB")
            print(f"| {label} | {size:,} | {' | '.join(costs)} |", flush=True)
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
