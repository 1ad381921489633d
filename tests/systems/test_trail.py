"""Recording, archiving and reading the trail."""

import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from sandbox import FIXTURES, Json, SandboxTest, Session, native


class Trail(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.sandbox.commit()
        self.sandbox.ccaudit("install")

    def entries(self, *options: str) -> list[Json]:
        return [json.loads(line) for line in self.sandbox.ccaudit("trail", "log", "--json", *options).splitlines()]

    def test_entries_outlast_compaction_and_an_edit_is_noticed(self) -> None:
        self.session.prompt("naïve first")
        self.session.write("a.txt", "one\n")
        self.session.stop()
        before = self.entries()
        self.assertEqual({it["event_type"] for it in before}, {"user_prompt", "tool_use", "turn_end"})
        for entry in before:
            self.assertEqual(entry["directory"], native(self.sandbox.project))
        self.sandbox.ccaudit("compact")
        self.assertEqual(list(self.sandbox.trail_dir.glob("2*.json")), [])
        self.assertEqual(self.entries(), before)
        self.assertIn("3 entries intact, 0 changed, 0 missing", self.sandbox.ccaudit("trail", "verify"))

        self.session.prompt("second")
        self.session.stop()
        self.sandbox.ccaudit("trail", "verify")
        self.assertEqual(self.session.notices, [])
        file = min(self.sandbox.trail_dir.glob("2*.json"))
        file.write_text(file.read_text().replace("second", "forged"))
        self.assertIn("1 changed", self.sandbox.ccaudit("trail", "verify", status=1))

    def test_hooks_at_the_same_time_lose_nothing(self) -> None:
        prompts = [f"prompt {number}" for number in range(8)]
        with ThreadPoolExecutor(len(prompts)) as pool:
            list(pool.map(lambda text: Session(self.sandbox).prompt(text), prompts))
        self.assertEqual(sorted(it["message"] for it in self.entries()), prompts)

    def test_an_entry_can_be_forgotten_from_an_archive(self) -> None:
        for text in ["keep", "drop"]:
            self.session.prompt(text)
        self.sandbox.ccaudit("compact")
        self.sandbox.ccaudit("trail", "forget", "--yes", self.entries("drop")[0]["id"])
        self.assertEqual([it["message"] for it in self.entries("--type", "user_prompt")], ["keep"])
        self.assertIn("1 forgotten", self.sandbox.ccaudit("trail", "verify"))

    def test_the_report_is_written(self) -> None:
        self.session.prompt("a prompt to show")
        self.sandbox.ccaudit("trail", "report", "-o", "week.html")
        self.assertIn("</html>", (self.sandbox.project / "week.html").read_text())

    def test_entries_are_exported_once(self) -> None:
        bodies: list[bytes] = []

        class Collector(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                bodies.append(gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body)
                self.send_response_only(200)
                self.send_header("Content-Length", "0")
                self.end_headers()

        server = HTTPServer(("127.0.0.1", 0), Collector)
        Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.session.prompt("a prompt to ship")
        self.sandbox.ccaudit("compact")
        for _ in range(2):
            self.sandbox.ccaudit("trail", "export", "--otlp", f"http://127.0.0.1:{server.server_port}")
            self.assertEqual(sum(b"a prompt to ship" in body for body in bodies), 1)

    def test_a_trail_of_version_1_opens(self) -> None:
        shutil.copytree(FIXTURES / "trail-v1", self.sandbox.trail_dir, dirs_exist_ok=True)
        self.assertEqual(
            self.sandbox.ccaudit("trail", "verify").splitlines(),
            [
                "5 entries intact, 0 changed, 0 missing, 0 not yet sealed, 1 forgotten; 4 seals",
                "head: 4e9e2cab4a33c66f1101b7f15418b009eff1b924f95668adea3136cf04555fc3",
            ],
        )

    def test_the_old_tools_trail_opens_and_is_compacted(self) -> None:
        without_settings = shutil.ignore_patterns("config.json")
        shutil.copytree(
            FIXTURES / "legacy/audit-trail", self.sandbox.trail_dir, dirs_exist_ok=True, ignore=without_settings
        )
        before = self.entries()
        self.assertEqual(len(before), 13)
        self.assertIn("Archived 8 entries", self.sandbox.ccaudit("compact"))
        self.assertEqual(self.entries(), before)
