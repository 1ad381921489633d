"""A throwaway home and project for a build of ccaudit that runs under Wine or qemu."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FIXTURES = Path(__file__).parents[2] / "crates/testkit/fixtures"
LAUNCHER = os.environ["CCAUDIT_UNDER_TEST"]
DRIVE_C = os.environ.get("WINE_DRIVE_C")
IS_WINDOWS = DRIVE_C is not None
SECONDS_PER_COMMAND = 120


def native(path: Path) -> str:
    """A path as the system under test spells it."""
    return "C:\\" + "\\".join(path.relative_to(DRIVE_C).parts) if DRIVE_C else str(path)


def in_bash(path: Path) -> str:
    """A path as that system's bash spells it."""
    return f"/c/{path.relative_to(DRIVE_C)}" if DRIVE_C else str(path)


def files_in(folder: Path) -> dict[str, bytes | None]:
    """Each file's content, and `None` for each folder, leaving out git's own."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in paths}


class Sandbox:
    def __init__(self, project_name: str) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="dev", dir=DRIVE_C and f"{DRIVE_C}/Users"))
        self.project = self.home / project_name
        self.temp_dir = self.home / "AppData/Local/Temp" if IS_WINDOWS else Path(tempfile.mkdtemp())
        self.state_dir = self.home / ("AppData/Roaming" if IS_WINDOWS else ".local/state") / "ccaudit"
        self.trail_dir = self.home / ".claude/audit-trail"
        self.project.mkdir()
        self.temp_dir.mkdir(parents=True, exist_ok=True)
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": str(self.temp_dir)}

    def remove(self) -> None:
        shutil.rmtree(self.temp_dir)
        shutil.rmtree(self.home)

    def write(self, name: str | Path, content: str | bytes) -> None:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def git(self, *arguments: str) -> None:
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=self.project, env=self.environment, check=True)

    def commit(self) -> None:
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Start")

    def ccaudit(self, *arguments: str, status: int = 0, stdin: str = "") -> str:
        """Its stdout if it is to succeed, and else both streams."""
        ran = subprocess.run(
            [LAUNCHER, *arguments],
            cwd=self.project,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=SECONDS_PER_COMMAND,
        )
        if ran.returncode != status:
            raise AssertionError(f"ccaudit {' '.join(arguments)} exited {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return ran.stdout if status == 0 else ran.stdout + ran.stderr


class Session:
    """Sends the hooks the events that Claude Code would. It never runs a call: a test makes the changes itself."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.id = str(uuid.uuid4())
        self.prompt_id = str(uuid.uuid4())
        self.notices: list[str] = []

    def send(self, name: str, fields: Json, command: str = "hook") -> Json:
        place = {"session_id": self.id, "prompt_id": self.prompt_id, "cwd": native(self.sandbox.project)}
        event = json.dumps({"hook_event_name": name, **place, **fields})
        reply: Json = json.loads(self.sandbox.ccaudit(*command.split(), stdin=event) or "{}")
        if "systemMessage" in reply:
            self.notices.append(reply["systemMessage"])
        return reply

    def prompt(self, text: str) -> None:
        self.prompt_id = str(uuid.uuid4())
        self.send("UserPromptSubmit", {"prompt": text})

    def begin_call(self, tool: str, tool_input: Json) -> str:
        """The guard's answer: deny, ask, warn or silent."""
        self.call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": str(uuid.uuid4())}
        self.answer: Json = self.send("PreToolUse", self.call).get("hookSpecificOutput", {})
        return str(self.answer.get("permissionDecision", "warn" if "additionalContext" in self.answer else "silent"))

    def end_call(self) -> None:
        self.send("PostToolUse", {**self.call, "tool_response": {"stdout": ""}})

    def write(self, name: str | Path, content: str) -> None:
        self.begin_call("Write", {"file_path": native(self.sandbox.project / name), "content": content})
        self.sandbox.write(name, content)
        self.end_call()

    def stop(self, command: str = "hook") -> Json:
        return self.send("Stop", {"stop_hook_active": False, "last_assistant_message": "Done."}, command)


class SandboxTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.sandbox = Sandbox("my café")
        self.session = Session(self.sandbox)
        self.addCleanup(self.sandbox.remove)
