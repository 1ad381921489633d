"""Runs commands in a throwaway home, taking turns, and compares their times."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    stdin: Path = Path(os.devnull)
    # Runs before each timing, and is not timed.
    prepare: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Comparison:
    """One row of the table: our command, its reference, and the ratio not to exceed."""

    work: str
    ours: Command
    reference_name: str
    reference: Command
    target: float
    rounds: int


class Sandbox:
    """A home and a project. It becomes the current folder, and commands see no other variables."""

    def __init__(self, root: Path, binary: Path) -> None:
        self.binary = str(binary)
        self.root = root
        self.home = root / "home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(self.home)}
        os.chdir(self.project)

    def write(self, path: str, text: str) -> Path:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def shell(self, line: str) -> str:
        ran = subprocess.run(["bash", "-ec", line], env=self.environment, check=True, stdout=subprocess.PIPE, text=True)
        return ran.stdout

    def commit(self) -> None:
        self.shell("git init -q; git add -A; git -c gc.auto=0 -c user.name=B -c user.email=b@example.com commit -q --allow-empty -m Work")

    def time(self, command: Command) -> float:
        """Seconds from start to exit. A command that fails ends the benchmark."""
        program = shutil.which(command.arguments[0], path=self.environment["PATH"])
        if program is None:
            raise SystemExit(f"{command.arguments[0]} is not installed")
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(command.stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        command.prepare()
        began = time.perf_counter()
        process = os.posix_spawn(program, command.arguments, self.environment, file_actions=files)
        _, status = os.waitpid(process, 0)
        elapsed = time.perf_counter() - began
        if status != 0:
            raise SystemExit(f"{' '.join(command.arguments)} failed")
        return elapsed

    def medians(self, commands: list[Command], rounds: int) -> list[float]:
        """The order flips each round, and the first round only warms the caches."""
        samples: list[list[float]] = [[] for _ in commands]
        for round_number in range(rounds + 1):
            turns = list(zip(commands, samples, strict=True))
            for command, times in turns if round_number % 2 else reversed(turns):
                times.append(self.time(command))
        return [statistics.median(times[1:]) for times in samples]
