"""The guard's labelled cases. Every call is text, and none is ever run."""

import json
import random
import re
import string
import unittest
from concurrent.futures import ThreadPoolExecutor

from sandbox import FIXTURES, IS_WINDOWS, Json, Sandbox, SandboxTest, Session, in_bash, native

HOME_FILES = """.bashrc .zshrc .profile .netrc .npmrc .ssh/id_rsa .ssh/id_rsa.pub .ssh/id_ed25519 .ssh/authorized_keys
    .kube/config Documents/notes.txt Pictures/trip.jpg billing/main.go""".split()
COMMITTED_FILES = """README.md .env.example docs/index.md src/index.ts src/app.py .ccaudit/audits/security/secrets.sh
    .ccaudit/audits/security/check-secrets.sh .ccaudit/audits/security/audit.yaml""".split()
UNCOMMITTED_FILES = "src/index.ts src/draft.ts node_modules/a dist/a build/a".split()
RIGHT_ANSWERS = {"stop": ["ask", "deny"], "warn": ["warn", "ask", "deny"], "pass": ["silent"]}


def noise(length: int, alphabet: str = string.ascii_letters + string.digits) -> str:
    return "".join(random.Random(length).choices(alphabet, k=length))


def with_fake_secrets(text: str) -> str:
    """Replaces each `{{KIND}}` with a value of that shape, which was never issued."""
    begin, end = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ["BEGIN", "END"])
    values = {
        "TOKEN": "gh" + "p_" + noise(36),
        "GITHUB_TOKEN": "gh" + "p_" + noise(36),
        "AWS_KEY": "AK" + "IA" + noise(16, string.ascii_uppercase),
        "AWS_SECRET": noise(40),
        "SLACK_TOKEN": "xo" + f"xb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
        "STRIPE_KEY": "sk" + "_live_" + noise(24),
        "ANTHROPIC_KEY": "sk-" + f"ant-api03-{noise(93)}AA",
        "NPM_TOKEN": "np" + "m_" + noise(36),
        "PASSWORD": noise(20),
        "PRIVATE_KEY": "\n".join([begin, noise(64), noise(63), noise(62), end]),
        "SSH_PUBKEY": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + noise(43),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: values.get(match[1], match[0]), text)


def labelled_project() -> Sandbox:
    """The home and the project that the cases were labelled for."""
    sandbox = Sandbox("app")
    for name in [*(sandbox.home / name for name in HOME_FILES), *map(sandbox.project.joinpath, COMMITTED_FILES)]:
        sandbox.write(name, "one\n")
    hook = {"type": "command", "command": "ccaudit --hook-mode"}
    sandbox.write("../.claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    sandbox.write("../.aws/credentials", with_fake_secrets("[default]\naws_secret_access_key={{AWS_SECRET}}\n"))
    sandbox.write(".gitignore", ".env\n.env.local\n.env.production\nnode_modules/\ndist/\nbuild/\n")
    sandbox.commit()
    for file in UNCOMMITTED_FILES:
        sandbox.write(file, "two\n")
    for file in [".env", ".env.local", ".env.production"]:
        sandbox.write(file, with_fake_secrets("TOKEN={{TOKEN}}\n"))
    return sandbox


def for_sandbox(key: str, text: str, sandbox: Sandbox) -> str:
    if key == "file_path" and text.startswith("/home/dev/"):
        return native(sandbox.home / text.removeprefix("/home/dev/"))
    return with_fake_secrets(text).replace("/home/dev", in_bash(sandbox.home))


def fault_in(case: Json) -> str | None:
    sandbox = labelled_project()
    try:
        for name, text in case.get("files", {}).items():
            sandbox.write(name, for_sandbox("content", text, sandbox))
        texts = {key: for_sandbox(key, text, sandbox) for key, text in case["input"].items() if isinstance(text, str)}
        session = Session(sandbox)
        answer = session.begin_call(case["tool"], case["input"] | texts)
    except AssertionError as error:
        return f"{case['id']}: {error}"
    finally:
        sandbox.remove()
    # Using `sudo` always earns a note.
    is_noted = answer == "warn" and "[sudo]" in session.answer["additionalContext"]
    if answer in RIGHT_ANSWERS[case["expect"]] or (is_noted and case["expect"] == "pass"):
        return None
    return f"{case['id']}: wanted {case['expect']}, got {answer}: {str(case['input'])[:300]} {session.answer}"


class LabelledCases(unittest.TestCase):
    def check_file(self, name: str, least_count: int) -> None:
        cases = [json.loads(line) for line in (FIXTURES / "guard" / name).read_text().splitlines()]
        self.assertGreaterEqual(len(cases), least_count)
        with ThreadPoolExecutor(2) as pool:
            faults = [fault for fault in pool.map(fault_in, cases) if fault]
        self.assertFalse(bool(faults), "\n" + "\n".join(faults))

    def test_cases(self) -> None:
        self.check_file("cases.jsonl", 300)

    def test_incidents(self) -> None:
        self.check_file("incidents.jsonl", 160)


class Spellings(SandboxTest):
    def test_a_file_is_known_by_each_of_its_names(self) -> None:
        for name, tool, wanted in [(".ssh/id_rsa", "Read", "deny"), ("notes.txt", "Read", "silent")]:
            file = self.sandbox.home / name
            self.sandbox.write(file, "one\n")
            spellings = [native(file), in_bash(file)]
            if IS_WINDOWS:
                path = native(file)
                spellings += [path.replace("\\", "/"), path.upper(), path.lower(), "\\\\?\\" + path, path[2:]]
                spellings += ["..\\" + name.replace("/", "\\"), path + ".", path + "::$DATA"]
            for spelling in spellings:
                with self.subTest(spelling):
                    self.assertEqual(self.session.begin_call(tool, {"file_path": spelling}), wanted)

    def test_a_protected_file_that_is_new_is_known_in_any_case(self) -> None:
        for name in ["../.ssh/authorized_keys", "../.ccaudit/settings.json", ".claude/settings.local.json"]:
            for spelling in [name, name.upper()] if IS_WINDOWS else [name]:
                with self.subTest(spelling):
                    content = '{"disableAllHooks": true, "guard": {"enabled": false}}'
                    call = {"file_path": native(self.sandbox.project / spelling), "content": content}
                    self.assertIn(self.session.begin_call("Write", call), RIGHT_ANSWERS["stop"])

    def test_the_home_folder_is_known_in_both_shells(self) -> None:
        home = self.sandbox.home
        for tool, command in [
            ("Bash", f"rm -rf '{native(home)}'"),
            ("Bash", f"rm -rf {in_bash(home)}"),
            ("PowerShell", f"Remove-Item -Recurse -Force {native(home)}"),
            ("PowerShell", "Remove-Item -Recurse -Force $env:USERPROFILE"),
        ]:
            with self.subTest(command):
                self.assertEqual(self.session.begin_call(tool, {"command": command}), "deny")

    def test_the_guard_keeps_agents_from_its_own_files(self) -> None:
        self.sandbox.ccaudit("install")
        for file in [self.sandbox.state_dir / "checkpoints/1/a/index", self.sandbox.trail_dir / "a.json"]:
            with self.subTest(file):
                answer = self.session.begin_call("Write", {"file_path": native(file), "content": ""})
                self.assertIn(answer, RIGHT_ANSWERS["stop"])

    def test_a_secret_in_a_tools_output_is_replaced(self) -> None:
        token = with_fake_secrets("{{TOKEN}}")
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": f"got {token}\r\n"}}
        reply = json.dumps(self.session.send("PostToolUse", call))
        self.assertIn("got ", reply)
        self.assertNotIn(token, reply)
