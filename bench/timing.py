"""Runs commands alternately in a temporary home, and compares their times."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PEERS = CHECKOUT / "target/peers"


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    stdin: Path = Path(os.devnull)
    # Runs before each timing, and is not timed.
    prepare: Callable[[], object] = lambda: None
    # Any other exit status ends the benchmark.
    statuses: tuple[int, ...] = (0,)
    # Further commands, whose times are added to this one's.
    then: list["Command"] = field(default_factory=list)
    # Runs after each timing, and is not timed.
    finish: Callable[[], object] = lambda: None
    # A command that starts at the same time. The time is that until both have ended.
    alongside: "Command | None" = None


@dataclass(frozen=True)
class Comparison:
    """One row of the table: our command, its reference, and the ratio not to exceed."""

    work: str
    ours: Command
    reference_name: str
    reference: Command
    target: float | None
    rounds: int
    peers: dict[str, Command] = field(default_factory=dict)
    max_megabytes: int | None = None


class Sandbox:
    """A temporary home and project. The project becomes the current folder, and commands get a cleared environment."""

    def __init__(self, root: Path, binary: Path) -> None:
        self.root = root
        self.home = root / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        (root / "bin").mkdir()
        # A binary's start-up time depends on how it came into the page cache, so each sandbox installs a new copy.
        (self.home / "bin").mkdir()
        self.binary = str(shutil.copy(binary, self.home / "bin/ccaudit"))
        (root / "bin/ccaudit").symlink_to(self.binary)
        self.environment = {"PATH": f"{root}/bin:/usr/local/bin:/usr/bin:/bin", "HOME": str(self.home)}
        os.chdir(self.project)

    def drop_binary_from_cache(self) -> None:
        """The next start reads it from the disk, as after a restart. Linux then maps it in smaller pieces."""
        with open(self.binary, "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def ccaudit(self, arguments: str, stdin: Path = Path(os.devnull), status: int = 0) -> Command:
        return Command([self.binary, *arguments.split()], stdin, statuses=(status,))

    def write(self, path: str, text: str) -> Path:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def shell(self, line: str) -> str:
        command = ["bash", "-ec", line]
        return subprocess.check_output(command, env=self.environment, stdin=subprocess.DEVNULL, text=True)

    def commit(self) -> None:
        author = "-c gc.auto=0 -c user.name=Bench -c user.email=bench@example.com"
        self.shell(f"git init -q -b main 2>/dev/null; git add -A; git {author} commit -q --allow-empty -m Work")

    def time(self, command: Command) -> float:
        """Seconds from start to exit."""
        commands = [command, *filter(None, [command.alongside])]
        starters = [self.starter(one) for one in commands]
        command.prepare()
        began = time.perf_counter()
        for wait in [start() for start in starters]:
            wait()
        elapsed = time.perf_counter() - began
        command.finish()
        return elapsed + sum(self.time(later) for later in command.then)

    def starter(self, command: Command) -> Callable[[], Callable[[], None]]:
        """Does the preparation that must not be timed. The result starts the command, and returns a way to wait."""
        program = shutil.which(command.arguments[0], path=self.environment["PATH"])
        if program is None:
            raise SystemExit(f"{command.arguments[0]} is not installed")
        # Do not use /dev/null: grep detects it, and then stops at its first match.
        reader, writer = os.pipe()
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(command.stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_DUP2, writer, 2),
        ]

        def start() -> Callable[[], None]:
            process = os.posix_spawn(program, command.arguments, self.environment, file_actions=files)
            os.close(writer)
            return lambda: wait(process)

        def wait(process: int) -> None:
            output = b""
            while chunk := os.read(reader, 1 << 16):
                output = chunk
            _, status = os.waitpid(process, 0)
            os.close(reader)
            if os.waitstatus_to_exitcode(status) not in command.statuses:
                raise SystemExit(f"{' '.join(command.arguments)} failed: {output[-2000:].decode(errors='replace')}")

        return start

    def medians(self, commands: list[Command], rounds: int) -> list[float]:
        """The order of the commands flips each round. The first round is a warm-up, unless it is the only one."""
        samples: list[list[float]] = [[] for _ in commands]
        for round_number in range(rounds + 1):
            turns = list(zip(commands, samples, strict=True))
            for command, times in turns if round_number % 2 else reversed(turns):
                times.append(self.time(command))
        return [statistics.median(times[1:] or times) for times in samples]

    def usage(self, command: Command) -> tuple[float, float]:
        """The seconds and the peak megabytes of one run."""
        note = self.root / "peak"
        arguments = ["/usr/bin/time", "-q", "-o", str(note), "-f", "%M", *command.arguments]
        seconds = self.time(Command(arguments, command.stdin, command.prepare, command.statuses))
        return seconds, int(note.read_text()) * 1024 / 1e6


def format_duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
