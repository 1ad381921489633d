"""Measures `guard scan` on real source code."""

import sysconfig
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, check_call

from .timing import CHECKOUT, PEERS, Command, Comparison, Sandbox

SIZE = 200_000_000


def gather(sandbox: Sandbox) -> None:
    """Text files of up to 1 MB: Python's library and packages, our JavaScript tools, and our Rust dependencies."""
    vendor, room = sandbox.root / "vendor", SIZE
    check_call(["cargo", "vendor", "--locked", "--respect-source-config", "-q", vendor], cwd=CHECKOUT, stdout=DEVNULL)
    for number, root in enumerate([Path(sysconfig.get_path("stdlib")), PEERS, CHECKOUT / "node_modules", vendor]):
        share = min(room, SIZE // 3) if root != vendor else room
        for file in sorted(root.rglob("*")):
            if share > 0 and file.is_file() and not file.name.startswith(".") and file.stat().st_size < 1e6:
                content = file.read_bytes()
                if b"\0" not in content:
                    copy = sandbox.project / str(number) / file.relative_to(root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)
                    share, room = share - len(content), room - len(content)
    if room > 0:
        raise SystemExit(f"only {(SIZE - room) // 10**6} MB of source was found")


def comparisons(sandbox: Sandbox) -> Iterator[Comparison]:
    gather(sandbox)
    ours, reference = Command([sandbox.binary, "guard", "scan"], statuses=(0, 1)), ["rg", "-c", "password", "."]
    yield Comparison("`guard scan`, 200 MB of real source", ours, "`rg -c`", Command(reference), 3, 5)
