"""Checkpoints, and `ccaudit undo`."""

import json
import shutil

from sandbox import FIXTURES, IS_WINDOWS, SandboxTest, files_in, in_bash, native


class Undo(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.project = self.sandbox.project
        self.sandbox.write(".gitignore", ".env\n")
        # With this many, their contents are left to git.
        for number in range(40):
            self.sandbox.write(f"src/deep/{number}.py", f"print({number})\r\n")
        self.sandbox.commit()
        self.sandbox.write(".env", "PORT=3000\n")
        self.sandbox.write("notes/naïve plan.md", b"\0\xff the only copy")
        self.before = files_in(self.project)

    def undo(self, *arguments: str) -> None:
        self.assertEqual(self.session.notices, [])
        self.sandbox.ccaudit("undo", "--yes", *arguments)

    def play_destructive_turn(self) -> None:
        self.session.prompt("Tidy up")
        self.session.write("docs/new.md", "new\n")
        self.session.begin_call("Bash", {"command": "mystery --go"})
        shutil.rmtree(self.project / "src")
        shutil.rmtree(self.project / "notes")
        self.sandbox.write(".env", "PORT=4000\n")
        self.session.end_call()
        self.session.stop()

    def test_a_turn_is_undone_and_the_undo_too(self) -> None:
        self.play_destructive_turn()
        after = files_in(self.project)
        changed_at = (self.project / ".env").stat().st_mtime_ns
        self.undo()
        self.assertEqual(files_in(self.project), self.before)
        self.assertGreater((self.project / ".env").stat().st_mtime_ns, changed_at)
        latest = json.loads(self.sandbox.ccaudit("undo", "--list", "--json"))[-1]
        self.undo("--step", latest["id"])
        self.assertEqual(files_in(self.project), after)

    def test_a_turn_outside_git_is_undone(self) -> None:
        shutil.rmtree(self.project / ".git")
        self.play_destructive_turn()
        self.undo()
        self.assertEqual(files_in(self.project), self.before)

    def test_one_file_is_restored_by_its_path(self) -> None:
        self.play_destructive_turn()
        self.undo(native(self.project / "notes/naïve plan.md"))
        self.undo("src\\deep\\7.py" if IS_WINDOWS else "src/deep/7.py")
        now = files_in(self.project)
        for name in ["notes/naïve plan.md", "src/deep/7.py"]:
            self.assertEqual(now[name], self.before[name])
        self.assertEqual(now[".env"], b"PORT=4000\n")

    def test_a_named_file_outside_the_project_is_restored(self) -> None:
        file = self.sandbox.home / "other/notes.txt"
        self.sandbox.write(file, "mine\n")
        self.session.prompt("Tidy up")
        self.assertEqual(self.session.begin_call("Bash", {"command": f"rm {in_bash(file)}"}), "ask")
        file.unlink()
        self.session.end_call()
        self.session.write(file.with_name("new.txt"), "new\n")
        self.session.stop()
        self.sandbox.ccaudit("undo", "--yes")
        self.assertEqual(files_in(file.parent), {"notes.txt": b"mine\n"})

    def test_read_only_files_are_replaced_removed_and_restored(self) -> None:
        locked = self.project / "notes/naïve plan.md"
        locked.chmod(0o444)
        self.session.prompt("Lock the files")
        self.session.begin_call("Bash", {"command": "mystery --go"})
        locked.unlink()
        for name in [".env", "made.txt"]:
            self.sandbox.write(name, "locked\n")
            (self.project / name).chmod(0o444)
        self.session.end_call()
        self.session.stop()
        self.undo()
        self.assertEqual(files_in(self.project), self.before)
        self.assertEqual([bool(it.stat().st_mode & 0o200) for it in [locked, self.project / ".env"]], [False, True])

    def test_a_rename_that_changes_only_the_case_is_undone(self) -> None:
        self.session.prompt("Rename them")
        self.session.begin_call("Bash", {"command": "mv .env .ENV; mv notes Notes"})
        (self.project / ".env").rename(self.project / ".ENV")
        (self.project / "notes").rename(self.project / "Notes")
        self.session.end_call()
        self.session.stop()
        self.undo()
        self.assertEqual(files_in(self.project), self.before)

    def test_later_work_under_a_name_in_another_case_is_kept(self) -> None:
        self.session.prompt("Rename it")
        self.session.begin_call("Bash", {"command": "mv .env .ENV"})
        (self.project / ".env").rename(self.project / ".ENV")
        self.session.end_call()
        self.session.stop()
        self.sandbox.write(".ENV", "later work\n")
        self.sandbox.ccaudit("undo", "--yes", status=1 if IS_WINDOWS else 0)
        self.assertEqual((self.project / ".ENV").read_text(), "later work\n")

    def test_a_write_that_spells_a_name_in_another_case_is_undone(self) -> None:
        self.session.prompt("Change the port")
        self.session.begin_call("Write", {"file_path": native(self.project / ".Env"), "content": "PORT=1\n"})
        self.sandbox.write(".env" if IS_WINDOWS else ".Env", "PORT=1\n")
        self.session.end_call()
        self.session.stop()
        self.undo()
        self.assertEqual(files_in(self.project), self.before)

    def test_a_store_of_version_1_opens(self) -> None:
        self.session.prompt("This makes the store's folder")
        [store] = (self.sandbox.state_dir / "checkpoints/1").iterdir()
        shutil.copytree(FIXTURES / "checkpoints-v1/store", store, dirs_exist_ok=True, copy_function=shutil.copyfile)
        self.sandbox.write("kept.txt", "spoilt\n")
        self.assertEqual(json.loads(self.sandbox.ccaudit("undo", "--list", "--json"))[0]["prompt"], "Tidy up")
        # The store holds Unix modes, which undo cannot restore on Windows.
        self.sandbox.ccaudit("undo", "--yes", "kept.txt", status=1 if IS_WINDOWS else 0)
        self.assertEqual((self.project / "kept.txt").read_text(), "first\n")
