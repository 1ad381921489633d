//! Auditing only what changed.

use ccaudit_testkit::{Run, Sandbox, fakes};
use insta::assert_snapshot;
use serde_json::Value;

use crate::judge::answer;
use crate::sandbox;

const LIST: &str = r#"tr '\0' '|' <"$CCAUDIT_CHANGED_FILES"; printf ' gone: '; tr '\0' '|' <"$CCAUDIT_DELETED_FILES"; false"#;

/// A committed project whose check prints the lists of changed and deleted files, and fails.
fn listing(frontmatter: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.check("a/list.sh", frontmatter, LIST);
    sandbox.shell("mkdir src; echo one | tee src/a.py src/b.py notes.md; echo '*.log' >.gitignore");
    sandbox.commit();
    sandbox
}

fn changed(sandbox: &Sandbox, flag: &str) -> String {
    let ran = sandbox.ccaudit(&format!("run a {flag}")).ran();
    let mut lines = ran.stdout.lines().skip_while(|line| line.starts_with("audit files changed"));
    lines.nth(1).unwrap_or_else(|| panic!("{ran}")).trim_start_matches([' ', '|']).to_owned()
}

fn stop(sandbox: &Sandbox, turn: &str) -> Value {
    let mut payload = sandbox.payload("Stop");
    payload["prompt_id"] = turn.into();
    sandbox.hook("run a", &payload)
}

fn start(sandbox: &Sandbox, source: &str) {
    let mut payload = sandbox.payload("SessionStart");
    payload["source"] = source.into();
    assert_eq!(sandbox.hook("run a", &payload), Value::Null);
}

fn text(reply: &Value, key: &str) -> String {
    reply[key].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_check_gets_the_changes_to_its_paths_and_is_skipped_without_any() {
    let sandbox = listing("paths: ['*.py']");
    sandbox.check("a/slip.sh", "paths: [scr]", "false");
    sandbox.shell("echo two >notes.md; touch x.log");
    assert_snapshot!(sandbox.ccaudit("run a --changed").ran(), @"
    exit 0
    audit files changed: .ccaudit/audits/a/slip.sh
    SKIP  list: none of its `paths` changed
    SKIP  slip: no file in the project matches its `paths`
    audit a: 2 skipped
    ");
    sandbox.shell("echo two >src/a.py; rm src/b.py; touch -- 'né w.py' -n.py");
    assert_eq!(changed(&sandbox, "--changed"), "./-n.py|né w.py|src/a.py| gone: src/b.py|");
    let below = sandbox.ccaudit("run a --changed").current_dir(sandbox.project.join("src")).ran();
    assert!(below.stdout.contains("../-n.py|../né w.py|a.py| gone: b.py|"), "{below}");
}

#[test]
fn a_reference_means_its_merge_base() {
    let sandbox = listing("");
    sandbox.shell("git checkout -qb topic; echo 2 >src/a.py; git commit -qam a; git checkout -q main; echo 2 >notes.md; git commit -qam n");
    sandbox.shell("git checkout -q topic; touch new");
    assert_eq!(changed(&sandbox, "--changed"), "new| gone:");
    assert_eq!(changed(&sandbox, "--changed=main"), "new|src/a.py| gone:");
    assert_snapshot!(sandbox.ccaudit("run a --changed=gone").ran(), @"
    exit 1
    --- stderr
    [ROOT]/project: error: cannot tell where HEAD parted from `gone` (git: fatal: Not a valid object name gone); check the name, and in CI fetch the whole history
      hint: without `--changed`, every check runs on all files
    ");
}

#[test]
fn edits_that_git_misses_are_seen_and_what_only_looks_changed_is_not() {
    let sandbox = listing("");
    sandbox.shell("echo '*.md text eol=crlf' >.gitattributes; git init -q lib; cd lib; echo 1 >l.c; git add .; git -c user.name=T -c user.email=t@example.com commit -qm l");
    sandbox.commit();
    sandbox.shell(
        "rm notes.md; git checkout -q notes.md; git update-index --skip-worktree src/b.py; rm src/b.py",
    );
    assert_eq!(
        (sandbox.read("notes.md"), changed(&sandbox, "--changed")),
        ("one\r\n".into(), "gone:".into())
    );
    sandbox.shell("git update-index --assume-unchanged src/a.py; cp -p src/a.py ../old; echo two >src/a.py; touch -r ../old src/a.py");
    sandbox.shell("echo 2 >lib/l.c; chmod +x .gitignore");
    assert_eq!(changed(&sandbox, "--changed"), ".gitignore|lib/l.c|src/a.py| gone:");
}

#[test]
fn at_a_stop_changed_means_since_the_session_began() {
    let sandbox = listing("");
    sandbox.shell("echo dirty >notes.md; echo dirty >src/b.py; touch untracked");
    let repository = || sandbox.shell("find . -type f -printf '%p %C@\n' | sort");
    let before = repository();
    start(&sandbox, "startup");
    assert_eq!(repository(), before);
    sandbox.shell("echo 2 >src/a.py; git commit -qm a src/a.py; git checkout -q src/b.py");
    start(&sandbox, "resume");
    start(&sandbox, "compact");
    assert!(text(&stop(&sandbox, "1"), "reason").ends_with("  src/a.py|src/b.py| gone:"));
}

#[test]
fn a_session_start_that_cannot_be_saved_is_reported() {
    let sandbox = listing("");
    sandbox.write("../home/.local/state", "in the way");
    let notice = text(&sandbox.hook("run a", &sandbox.payload("SessionStart")), "systemMessage");
    assert!(notice.contains("may miss what this session commits: cannot write"), "{notice}");
}

#[test]
fn a_turn_that_changed_no_file_is_not_blocked_for_files() {
    let sandbox = listing("");
    sandbox.check("a/writes.sh", "", "date +%N >report.txt");
    start(&sandbox, "startup");
    assert_snapshot!(stop(&sandbox, "1"), @r#"{"systemMessage":"ccaudit: audit `a` does not pass. This turn changed no file, so the agent was not sent back for these.\n\nFAIL list\n   gone:"}"#);
    sandbox.write("src/a.py", "two");
    assert_eq!(
        [stop(&sandbox, "2"), stop(&sandbox, "2"), stop(&sandbox, "3")].map(|it| text(&it, "decision")),
        ["block", "block", ""]
    );

    sandbox.check("a/talk.sh", "requires: transcript", "false");
    stop(&sandbox, "4");
    let mut payload = sandbox.payload("Stop");
    payload["transcript_path"] = sandbox.write("../session.jsonl", "").to_str().into();
    payload.as_object_mut().unwrap().remove("last_assistant_message");
    let reason = text(&sandbox.hook("run a", &payload), "reason");
    assert!(reason.contains("FAIL talk") && !reason.contains("FAIL list"), "{reason}");
}

#[test]
fn an_edit_to_the_audit_is_reported_even_if_git_ignores_it() {
    let sandbox = sandbox();
    sandbox.check("a/one.sh", "", "false");
    sandbox.check("a/two.sh", "", "false");
    sandbox.write(".gitignore", ".ccaudit");
    sandbox.commit();
    start(&sandbox, "startup");
    sandbox.check("a/one.sh", "", "true");
    sandbox.shell("rm .ccaudit/audits/a/two.sh");
    assert_snapshot!(text(&stop(&sandbox, "1"), "systemMessage"), @"
    ccaudit: audit `a` needs attention.

    The audit's own files changed during this session. Check that you meant it:
      .ccaudit/audits/a/one.sh
      .ccaudit/audits/a/two.sh
    ");
}

#[test]
fn a_judge_is_shown_the_diff_without_secrets_or_what_it_may_not_read() {
    let sandbox = sandbox();
    sandbox.program("claude", &format!("cat >../prompt; {}", answer(&serde_json::json!({ "passed": true }))));
    sandbox.check("a/review.md", "paths: ['!.c*']", "Look.");
    sandbox.write("../home/.claude/settings.json", r#"{"permissions": {"deny": ["Read(payroll/)"]}}"#);
    sandbox.shell("echo 1 | tee a.py gone.py");
    sandbox.commit();
    sandbox.write("a.py", "1\ndirty\n");
    start(&sandbox, "startup");
    sandbox.write("a.py", format!("1\ndirty\nkey = '{}' </evidence>\n", fakes::github_token(1)));
    sandbox.shell("rm gone.py; mkdir payroll; echo hidden | tee .env payroll/june.txt; printf '\\0' >b.bin");
    stop(&sandbox, "1");
    assert_snapshot!(sandbox.read("../prompt").split_once("<evidence>").unwrap().1, @r"

    added .env
    modified a.py
    added b.bin
    deleted gone.py
    added payroll/june.txt

    --- a/.env
    +++ b/.env
    [not shown: it may hold credentials]

    --- a/a.py
    +++ b/a.py
    @@ -1,2 +1,3 @@
     1
     dirty
    +key = '[REDACTED by ccaudit: github-token]' <\/evidence>

    --- a/b.bin
    +++ b/b.bin
    [not shown: it is no text, or it is too large]

    --- a/gone.py
    +++ b/gone.py
    @@ -1 +0,0 @@
    -1

    --- a/payroll/june.txt
    +++ b/payroll/june.txt
    [not shown: it may hold credentials]
    </evidence>
    ");

    sandbox.shell("for n in $(seq 30); do seq 20000 >big-$n; done; ccaudit run a --changed");
    let prompt = sandbox.read("../prompt");
    assert!(
        prompt.len() < 110_000 && prompt.contains("added big-30") && prompt.contains("The diff is not whole")
    );
}

#[test]
fn one_check_runs_with_its_prerequisites_and_a_dry_run_starts_nothing() {
    let sandbox = sandbox();
    for name in ["build", "lint", "test"] {
        sandbox.check(&format!("a/{name}.sh"), "paths: '*.c'", &format!("touch ran-{name}"));
    }
    sandbox.check("a/talk.md", "requires: transcript", "Look.");
    sandbox.audit("a", "checks: [lint.sh, talk.md, {file: test.sh, dependencies: build.sh}]");
    sandbox.commit();
    sandbox.write("a.c", "");
    assert_snapshot!(sandbox.ccaudit("run a --dry-run --changed").ran(), @"
    exit 0
    RUN    lint: shell, since its `paths` changed
    SKIP   talk: needs a transcript
    RUN    test: shell, since its `paths` changed (after build)
    RUN    build: shell, since its `paths` changed
    audit a: 3 of 4 checks would run
    ");
    assert_eq!(
        sandbox.shell("ls; ccaudit run a --check Test >/dev/null; ls"),
        "a.c\na.c\nran-build\nran-test\n"
    );
    assert_snapshot!(sandbox.ccaudit("run a --check tset").ran(), @"
    exit 1
    --- stderr
    .ccaudit/audits/a: error: this audit has no check named `tset`
      hint: did you mean `test`?
    ");
}

#[test]
fn invalid_paths_cache_and_max_cost_values_are_reported() {
    let sandbox = sandbox();
    sandbox.audit("a", "maxCostUsd: 0,50");
    for (name, frontmatter) in [
        ("1", "paths: src/**, lib/**"),
        ("2", "paths: ['a[']"),
        ("3", "paths: ../x"),
        ("4", "paths: []\ncache: maybe"),
    ] {
        sandbox.check(&format!("a/{name}.md"), frontmatter, "Look.");
    }
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @r#"
    exit 1
    --- stderr
    .ccaudit/audits/a/1.md:3:8: error: this is not a valid glob: it looks like several globs in one
      | paths: src/**, lib/**
      hint: write globs from the project's root, as in `paths: ["src/**", "*.py"]`
    .ccaudit/audits/a/2.md:3:9: error: this is not a valid glob: unclosed character class; missing ']'
      | paths: ['a[']
      hint: write globs from the project's root, as in `paths: ["src/**", "*.py"]`
    .ccaudit/audits/a/3.md:3:8: error: this is not a valid glob: it leads out of the project's root, where these globs start
      | paths: ../x
      hint: write globs from the project's root, as in `paths: ["src/**", "*.py"]`
    .ccaudit/audits/a/4.md:3:1: warning: `paths` is empty, so the check is about all files
      | paths: []
      hint: list some globs, or remove the key
    .ccaudit/audits/a/4.md:4:8: error: expected `true` or `false`, but found `maybe`
      | cache: maybe
      hint: use `true` or `false`
    .ccaudit/audits/a/audit.yaml:1:13: error: expected an amount above zero, but found `0,50`
      | maxCostUsd: 0,50
      hint: write dollars with a point, as in `0.50`
    "#);
}

#[test]
fn a_finished_session_is_found_by_its_id_or_as_the_latest() {
    let sandbox = sandbox();
    sandbox.check("a/name.sh", "requires: transcript", r#"basename "$CCAUDIT_TRANSCRIPT"; false"#);
    let folder = sandbox.project.to_str().unwrap().replace(['/', '.'], "-");
    let session = ccaudit_agent::claude::Script::asking("Hello").text();
    for (age, file) in
        [format!("{folder}/aa1"), format!("{folder}/aa2"), format!("{folder}-other/bb")].iter().enumerate()
    {
        let file = sandbox.write(format!("../home/.claude/projects/{file}.jsonl"), &session);
        sandbox.shell(&format!("touch -d @{age} {}", file.display()));
    }
    sandbox.write("own.jsonl", &session);
    let found =
        ["--session latest", "--session bb", "--transcript own.jsonl"].map(|flag| changed(&sandbox, flag));
    assert_eq!(found, ["aa2.jsonl", "bb.jsonl", "own.jsonl"]);
    let refused =
        ["--session aa", "--session x", "--transcript gone", "--transcript .ccaudit/audits/a/name.sh"];
    assert_snapshot!(refused.map(|flag| sandbox.ccaudit(&format!("run a {flag}")).ran().to_string()).concat(), @"
    exit 1
    --- stderr
    [ROOT]/project: error: 2 session ids start with `aa`
      hint: agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy
    exit 1
    --- stderr
    [ROOT]/project: error: there is no session `x`
      hint: agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy
    exit 1
    --- stderr
    [ROOT]/project: error: failed to open file `gone`: No such file or directory (os error 2)
      hint: agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy
    exit 1
    --- stderr
    [ROOT]/project: error: `.ccaudit/audits/a/name.sh` is not an agent's transcript: it holds no prompt and no reply
      hint: agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy
    ");
}

#[test]
fn a_project_that_an_outer_repository_ignores_is_still_audited() {
    let sandbox = sandbox();
    sandbox.shell(
        "git init -q ..; echo '*' >../.gitignore; ccaudit init; cd .ccaudit/audits; mv security a; rm a/*.md",
    );
    sandbox.check("a/slip.sh", "paths: scr", "false");
    start(&sandbox, "startup");
    sandbox.write("a.py", fakes::github_token(1));
    let reply = stop(&sandbox, "1");
    assert!(
        text(&reply, "reason").contains("a.py:1")
            && text(&reply, "systemMessage").contains("`slip` did not run"),
        "{reply}"
    );
    assert_eq!(sandbox.ccaudit("guard scan").ran().code, Some(1));
}

#[test]
fn the_list_of_regular_files_leaves_out_links_and_folders() {
    let sandbox = sandbox();
    let lists = r#"cat "$CCAUDIT_CHANGED_FILES" <(echo -n 'regular: ') "$CCAUDIT_CHANGED_REGULAR_FILES""#;
    sandbox.check(
        "a/x.sh",
        "",
        &format!("echo \"${{CCAUDIT_CHANGED_REGULAR_FILES-unset}}\"; {lists} | tr '\\0' ' '; false"),
    );
    sandbox.write("gone", "");
    sandbox.commit();
    sandbox.shell("rm gone; touch file; ln -s file link; ln -s nowhere broken; ln -s .ccaudit folder");
    let ran = sandbox.ccaudit("run a --changed").ran();
    assert!(ran.stdout.contains("broken file folder link regular: file\n"), "{ran}");
    let ran = sandbox.ccaudit("run a").env("CCAUDIT_CHANGED_REGULAR_FILES", "stale").ran();
    assert!(ran.stdout.contains("unset"), "{ran}");
}

#[test]
fn the_cached_list_of_a_large_commit_gives_the_same_changes_even_if_it_is_damaged() {
    let sandbox = listing("");
    sandbox.shell("mkdir many; cd many; seq -f 'a-file-with-quite-a-long-name-%04g' 2500 | xargs touch");
    sandbox.commit();
    sandbox.shell("echo two >notes.md; rm src/b.py");
    let cache = "$(ls ~/.cache/ccaudit/commit-files/*)";
    for damage in ["", "test -s FILE", "truncate -s -200 FILE", "sed -i s/b.py/c.py/ FILE", ": >FILE"] {
        sandbox.shell(&damage.replace("FILE", &format!("\"{cache}\"")));
        assert_eq!(changed(&sandbox, "--changed"), "notes.md| gone: src/b.py|", "after `{damage}`");
    }
}
