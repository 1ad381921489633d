//! A named pipe, a huge file or a date in the future, in the place of a settings file or a state file.

use ccaudit_testkit::{Run, Sandbox};

use crate::faults::furnished;

/// Shell commands that put a troublesome file at `$f`. The huge one is sparse, so it takes no disk space.
const REPLACEMENTS: [&str; 2] = [r#"rm -f "$f"; mkfifo "$f""#, r#"rm -f "$f"; truncate -s 2G "$f""#];

/// Runs ccaudit in 256 MB, and returns all that it prints. It must neither hang nor crash.
#[track_caller]
fn output_of(sandbox: &Sandbox, arguments: &str) -> String {
    let line = format!("ulimit -d 262144; timeout 120 ccaudit {arguments}");
    let ran = sandbox.command("bash").args(["-c", &line]).ran();
    assert!(matches!(ran.code, Some(0 | 1)), "{line}\n{ran}");
    ran.stdout + &ran.stderr
}

#[test]
fn a_settings_file_that_cannot_be_read_is_named_and_the_guard_stays_on() {
    for replacement in REPLACEMENTS {
        for (file, command) in [
            ("~/.ccaudit/settings.json", "guard rules"),
            (".ccaudit/settings.json", "run a"),
            ("~/.claude/settings.json", "install"),
            (".claude/settings.json", "install --audit a"),
            ("~/.codex/hooks.json", "install --agent codex"),
        ] {
            let sandbox = furnished();
            sandbox.shell(&format!(r#"f={file}; mkdir -p "${{f%/*}}"; {replacement}"#));
            let output = output_of(&sandbox, command);
            assert!(output.contains(file.trim_start_matches('~')), "{output}");
            assert!(
                output.contains("not a regular file") || output.contains("larger than the limit"),
                "{output}"
            );
            assert!(output_of(&sandbox, "hook <~/denied").contains(r#""deny""#), "{file}");
        }
    }
}

#[test]
fn install_and_uninstall_finish_when_a_skill_cannot_be_read() {
    for replacement in REPLACEMENTS {
        let sandbox = furnished();
        let replace = format!("for f in ~/.claude/skills/*/SKILL.md; do {replacement}; done");
        sandbox.shell(&format!("ccaudit install; {replace}"));
        assert!(output_of(&sandbox, "install").contains("ccaudit is installed"));
        sandbox.shell(&replace);
        assert!(output_of(&sandbox, "uninstall").contains("The guard and the trail are off"));
    }
}

#[test]
fn a_stop_is_still_audited_when_state_files_cannot_be_read() {
    for replacement in REPLACEMENTS {
        let sandbox = furnished();
        sandbox.shell(
            "ccaudit run a <~/start; ccaudit hook <~/prompt; echo 'eval(y)' >b.py; ccaudit run a <~/stop",
        );
        // The checkpoint store has tests of its own.
        let files = "$(find ~/.local/state/ccaudit ~/.cache/ccaudit -type f ! -name '*.lock' ! -path '*/checkpoints/*')";
        let replaced = sandbox.shell(&format!("for f in {files}; do {replacement}; echo $f; done"));
        assert!(replaced.contains("/turns/") && replaced.contains("/sessions/"), "{replaced}");
        sandbox.shell(&format!("f=~/.local/state/ccaudit/notify-fault; {replacement}; echo 'eval(z)' >c.py"));

        let mut output = String::new();
        for command in
            ["hook <~/prompt", "hook <~/stop", "run a <~/stop", "review", "status", "run a <~/start"]
        {
            output += &output_of(&sandbox, command);
        }
        assert!(output.contains("FAIL lint"), "{output}");
        assert!(!output.contains("not responding"), "{output}");
    }
}

#[test]
fn state_files_dated_in_the_future_do_not_hide_a_failure() {
    let sandbox = furnished();
    sandbox.shell("rm a.py; echo 1 >b.py; ccaudit run a <~/start; ccaudit hook <~/prompt; echo 2 >b.py");
    assert!(!output_of(&sandbox, "run a <~/stop").contains("FAIL"));
    sandbox.shell("find ~/.local/state/ccaudit ~/.cache/ccaudit -exec touch -d '+10 years' {} +");
    sandbox.shell("ccaudit hook <~/prompt; echo 'eval(y)' >b.py");
    let reply = output_of(&sandbox, "run a <~/stop");
    assert!(reply.contains(r#""block""#) && reply.contains("FAIL lint"), "{reply}");
}
