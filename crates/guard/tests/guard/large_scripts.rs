//! Scripts and recipes on the disk that are large, hold binary data, or are generated.

use ccaudit_guard::Response;

use crate::project::Project;

const DROP: &str = "dropdb shop\n";
const DROP_IN_JAVASCRIPT: &str = "require('child_process').execSync('dropdb shop');\n";

/// About this many kibibytes of comment lines.
fn comments(start: &str, kibibytes: usize) -> String {
    format!("{start} {}\n", "a".repeat(1020)).repeat(kibibytes)
}

/// Each kind of file, with `padding` before its dangerous command, and the call that runs it.
fn shell_files_with(padding: &str) -> [(&'static str, String, &'static str); 5] {
    [
        ("a.sh", format!("#!/bin/sh\n{padding}{DROP}"), "./a.sh"),
        ("a", format!("{padding}{DROP}"), "bash a"),
        ("Makefile", format!("{padding}a:\n\t{DROP}"), "make a"),
        ("justfile", format!("{padding}a:\n  {DROP}"), "just a"),
        ("Taskfile.yml", format!("{padding}tasks:\n  a: {DROP}"), "task a"),
    ]
}

fn manifest(kibibytes: usize) -> String {
    format!(r#"{{"description": "{}", "scripts": {{"a": "dropdb shop"}}}}"#, "a".repeat(kibibytes << 10))
}

#[test]
fn a_large_file_is_read_to_its_end() {
    for (file, text, command) in shell_files_with(&comments("#", 1000)) {
        Project::with(&[(file, &text)]).assert_drops(&[command]);
    }
    Project::with(&[("package.json", &manifest(1000))]).assert_drops(&["npm run a"]);
    let (program, sql) =
        (comments("//", 8000) + DROP_IN_JAVASCRIPT, comments("--", 2000) + "DROP TABLE orders;");
    let project = Project::with(&[
        ("a.js", &program),
        ("a.sql", &sql),
        ("package.json", r#"{"scripts": {"a": "node a.js"}}"#),
    ]);
    project.assert_drops(&["npm run a", "psql -f a.sql"]);
}

#[test]
fn a_file_past_the_limit_gets_a_warning_and_its_start_is_judged() {
    let padding = comments("#", 1100);
    for (file, text, command) in shell_files_with(&padding) {
        Project::with(&[(file, &text)]).assert_rule(Response::Warn, "script-unread", &[command]);
    }
    let project = Project::with(&[
        ("package.json", &manifest(1100)),
        ("a.js", &(comments("//", 8300) + DROP_IN_JAVASCRIPT)),
        ("Makefile", "include big.mk\n"),
        ("big.mk", &padding),
        ("early.sh", &format!("{DROP}{padding}")),
    ]);
    project.assert_rule(Response::Warn, "script-unread", &["npm run a", "node a.js", "make"]);
    assert_eq!(project.judge("./early.sh").rules(), ["destroy-data", "script-unread"]);
}

#[test]
fn a_command_that_the_limit_cuts_through_is_not_judged_by_its_start() {
    let cut = "\nrm -rf ~";
    let script = format!("{}{cut}/.cache/a\n", "#".repeat((1 << 20) - cut.len()));
    assert_eq!(Project::with(&[("a.sh", &script)]).judge("./a.sh").rules(), ["script-unread"]);
}

#[test]
fn a_manifest_that_is_too_deep_to_parse_gets_a_warning() {
    let deep = format!("{}{}", "[".repeat(2_000), "]".repeat(2_000));
    let (json, yaml) =
        (format!(r#"{{"b": {deep}, "scripts": {{"a": "ls"}}}}"#), format!("b: {deep}\ntasks:\n  a: ls"));
    let project = Project::with(&[("package.json", &json), ("Taskfile.yml", &yaml)]);
    project.assert_rule(Response::Warn, "script-unread", &["npm run a", "task a"]);
}

#[test]
fn a_nul_byte_hides_nothing() {
    for (file, text, command) in shell_files_with("# a\n# \0\n") {
        Project::with(&[(file, &text)]).assert_drops(&[command]);
    }
    Project::with(&[("a.sh", "#\0\ndrop\0db shop\n")]).assert_drops(&["sh a.sh", "source a.sh"]);
}

#[test]
fn a_compiled_or_packed_program_is_not_read() {
    let data = format!("\0\n{DROP}{}", comments("#", 1100));
    let project = Project::with(&[
        ("tool", &format!("\x7fELF{data}")),
        ("tool.exe", &format!("MZ{data}")),
        ("zipapp", &format!("#!/usr/bin/env python3\nPK\x03\x04{data}")),
        ("tool.phar", &format!("#!/usr/bin/env php\n<?php {data}")),
        ("a.R", &comments("#", 1100)),
    ]);
    project.assert_silent(&["./tool", "./tool.exe", "./zipapp", "php tool.phar", "Rscript a.R"]);
}

#[test]
fn an_installer_is_read_up_to_the_exit_before_its_archive() {
    let archive = "\u{fffd}\0((`'\n".repeat(200_000);
    let installer = |code: &str| Project::with(&[("a.run", &format!("#!/bin/sh\n{code}\n{archive}"))]);
    for code in ["tail -n +4 \"$0\" | tar xz -C /tmp/a\nexit 0", "exec \"$JAVA\" -jar \"$0\""] {
        installer(code).assert_silent(&["./a.run", "sh a.run"]);
    }
    assert_eq!(installer("dropdb shop; exit").judge("./a.run").rules(), ["destroy-data"]);
    for code in ["[ -f a ] && exit", "if a; then exit; fi", "exit &", "exit | cat", "exec >log"] {
        installer(code).assert_rule(Response::Warn, "script-unread", &["./a.run"]);
    }
}

#[test]
fn generated_code_is_judged_as_far_as_the_steps_go_and_gets_no_warning_for_the_rest() {
    let endless = "require('child_process').execSync('ls a b c');\n".repeat(10_000);
    let run = |code: String| Project::with(&[("cli.js", &code)]).judge("node cli.js");
    assert_eq!(run(endless.clone()).rules(), ["script-unread"]);
    let minified = "function a(){}".repeat(200);
    for start in ["// Generated by a tool", "var __commonJS = 1;", &minified] {
        assert_eq!(run(format!("{start}\n{endless}")).response(), Response::Off);
        assert_eq!(run(format!("{start}\n{DROP_IN_JAVASCRIPT}{endless}")).rules(), ["destroy-data"]);
    }
    let configure = format!("#! /bin/sh\n# Generated by GNU Autoconf 2.71.\n{}", comments("#", 2000));
    Project::with(&[("configure", &configure)]).assert_silent(&["./configure"]);
}

#[test]
fn the_scripts_of_one_call_have_a_limit_together() {
    let (names, text): (Vec<String>, _) =
        ((0..40).map(|index| format!("{index}.sh")).collect(), comments("#", 1000));
    let script = format!("exit\n{text}");
    let files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), script.as_str())).collect();
    let run_all = |count: usize| format!("sh {}", names[..count].join("; sh "));
    Project::with(&files).assert_silent(&[&run_all(30)]);
    Project::with(&files).assert_rule(Response::Warn, "script-unread", &[&run_all(40)]);

    let project = Project::with(&[("a.sh", &format!("{text}sh b.sh")), ("b.sh", &format!("{text}{DROP}"))]);
    assert_eq!(project.judge("sh a.sh").rules(), ["script-unread"]);
}

/// A script that uses up its steps as `config.guess` does: each arm of a long `case` starts a branch of its own.
fn script_with_many_branches() -> String {
    let arms: Vec<String> = (0..500).map(|index| format!("s{index}) guess=g{index} ;;")).collect();
    format!("case $(uname) in\n{}\nesac\necho $guess\n", arms.join("\n"))
}

#[test]
fn a_script_from_autotools_counts_as_generated() {
    let licence = format!("#! /bin/sh\n{}# configuration script generated by Autoconf\n", comments("#", 1));
    let run = |code: String| Project::with(&[("config.guess", &code)]).judge("sh config.guess");
    let script = script_with_many_branches();
    assert_eq!(run(script.clone()).rules(), ["script-unread"]);
    assert_eq!(run(format!("{licence}{script}")).response(), Response::Off);
    assert_eq!(run(format!("{licence}{DROP}{script}")).rules(), ["destroy-data"]);
}

#[test]
fn the_warning_for_an_unfinished_script_quotes_the_command_that_started_it() {
    let project = Project::with(&[("a.sh", &script_with_many_branches()), ("b.sh", "sh a.sh\n")]);
    assert_eq!(project.judge("./a.sh").findings[0].part, "./a.sh");
    assert_eq!(project.judge("./b.sh").findings[0].part, "b.sh: sh a.sh");
}
