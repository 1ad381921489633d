"""Shell checks, the gate and `ccaudit review`. The checks use only bash's builtins, since under Wine it cannot fork."""

import json
import time
import unittest

from sandbox import IS_WINDOWS, SECONDS_PER_COMMAND, Json, SandboxTest, native

AUDIT = ".ccaudit/audits/ci"
CANNOT_START_ITSELF = "under qemu, ccaudit cannot start itself"
CHECKS = """
checks:
  - name: no todo
    forbid: TODO
    paths: ["src/**"]
  - name: marked good
    run: read -r line < src/a.txt; [[ $line == good* ]]
"""


class ShellChecks(SandboxTest):
    def write_check(self, script: str) -> None:
        self.sandbox.write(f"{AUDIT}/audit.yaml", "cwd: ../../..\n")
        self.sandbox.write(f"{AUDIT}/check.sh", script)

    def test_an_inline_command_arrives_as_it_was_written(self) -> None:
        for number, text in enumerate(
            ['say "a  b"', r"a\\b\ c\"", "*.txt {a,b} ~ $HOME %PATH% ^é", "a\n\nb", "long " * 2000]
        ):
            with self.subTest(text[:40]):
                check = {"name": "echo", "run": f"printf %s '{text}' > out{number}"}
                self.sandbox.write(f"{AUDIT}/audit.yaml", json.dumps({"cwd": "../../..", "checks": [check]}))
                self.sandbox.ccaudit("run", "ci")
                self.assertEqual((self.sandbox.project / f"out{number}").read_text(), text)

    def test_a_script_runs_with_any_shebang_and_line_ending(self) -> None:
        for start, ending in [("", "\n"), ("#!/bin/sh\n", "\n"), ("\ufeff#!/usr/bin/env bash\n", "\r\n")]:
            with self.subTest(start):
                script = (
                    start + '# ---\n# name: check\n# ---\n[ -d "$CCAUDIT_PROJECT_DIR" ] && echo "it is hére"\nexit 1\n'
                )
                self.write_check(script.replace("\n", ending))
                self.assertIn("it is hére", self.sandbox.ccaudit("run", "ci", status=1))

    def test_a_script_runs_from_a_path_that_a_shell_could_misread(self) -> None:
        self.sandbox.project = self.sandbox.home / "O'Brien{a,b}"
        self.write_check('# ---\n# name: check\n# ---\n[ -f "${0%/*}/audit.yaml" ]\n')
        self.assertIn("1 passed", self.sandbox.ccaudit("run", "ci"))

    def test_a_check_gets_the_changed_files(self) -> None:
        self.write_check(
            "# ---\n# name: check\n# paths: [src/**]\n# ---\n"
            'while read -rd "" file; do echo "$file"; done <"$CCAUDIT_CHANGED_FILES" >seen\n'
        )
        for name in ["src/same.py", "src/edited.py"]:
            self.sandbox.write(name, "one\n")
        self.sandbox.commit()
        for name in ["src/edited.py", "src/deep/nëw.py", "README.md"]:
            self.sandbox.write(name, "two\n")
        self.sandbox.ccaudit("run", "ci", "--changed")
        self.assertEqual((self.sandbox.project / "seen").read_text().split(), ["src/deep/nëw.py", "src/edited.py"])

    def test_a_finding_names_its_file_with_slashes(self) -> None:
        file = self.sandbox.project / "src/a.py"
        self.sandbox.write(file, "one\ntwo\n")
        self.write_check(f"# ---\n# name: check\n# ---\necho '{native(file)}:2:1: error: bad name'; exit 1\n")
        self.assertIn("file=src/a.py,line=2", self.sandbox.ccaudit("run", "ci", "--output", "github", status=1))


class Review(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.sandbox.write(f"{AUDIT}/audit.yaml", "cwd: ../../..\n" + CHECKS)
        self.sandbox.write("src/a.txt", "good\n")
        self.sandbox.commit()
        self.sandbox.ccaudit("install")
        self.sandbox.ccaudit("install", "--audit", "ci")
        self.session.send("SessionStart", {"source": "startup"}, "run ci")
        self.session.prompt("Improve it")

    def stop(self) -> Json:
        self.session.stop()
        return self.session.stop("run ci")

    def review(self, status: int) -> Json:
        review: Json = json.loads(self.sandbox.ccaudit("review", "--output", "json", status=status))
        return review

    def test_the_agent_is_sent_back_and_its_repair_passes(self) -> None:
        self.session.write("src/a.txt", "bad TODO\n")
        reply = self.stop()
        self.assertEqual(reply.get("decision"), "block", reply)
        for words in ["src/a.txt:1", "marked good"]:
            self.assertIn(words, reply["reason"])
        self.session.write("src/a.txt", "good again\n")
        self.assertNotIn("decision", self.stop())
        self.assertEqual(self.review(0)["verdict"], "passed")
        self.assertIn("+good again", self.sandbox.ccaudit("review", "--diff"))

        self.sandbox.write("src/a.txt", "good, and edited later\n")
        self.assertEqual(self.review(1)["verdict"], "changed_since")

    def test_a_turn_with_no_end_is_cut_off(self) -> None:
        self.session.write("src/a.txt", "good so far\n")
        self.assertEqual(self.review(1)["verdict"], "cut_off")

    @unittest.skipIf(not IS_WINDOWS, CANNOT_START_ITSELF)
    def test_status_tries_the_hook_and_git(self) -> None:
        # It exits 1 because no agent is installed.
        report = self.sandbox.ccaudit("status", status=1)
        for words in ["answers a sample event", "git 2", "their store can be written", "1 loose entry"]:
            self.assertRegex(report, f"ok .*{words}")

    @unittest.skipIf(not IS_WINDOWS, CANNOT_START_ITSELF)
    def test_notify_tells_of_a_turn_that_was_cut_off(self) -> None:
        command = 'read -r review; printf "%s\\n" "$review" >told.json'
        self.sandbox.write("../.ccaudit/settings.json", json.dumps({"notify": command}))
        self.session.send("StopFailure", {"error": "rate_limit"})
        told, deadline = self.sandbox.home / "told.json", time.monotonic() + SECONDS_PER_COMMAND
        while time.monotonic() < deadline and not (told.exists() and told.read_text().endswith("\n")):
            time.sleep(0.1)
        self.assertEqual(json.loads(told.read_text())["verdict"], "cut_off")
