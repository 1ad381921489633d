//! What the guard says a call would lose or publish, tested with real git and real files. No such call is run.

use ccaudit_testkit::{Run, Sandbox, fakes};
use serde_json::{Value, json};

use crate::guard_hook::{bash, call, decision};
use crate::sandbox;

/// The guard's decision and rule, such as `ask discard-work`, or `silent`.
fn answer(reply: &Value) -> String {
    let rule = reason(reply).split(['[', ']']).nth(1).unwrap_or_default();
    format!("{} {rule}", decision(reply)).trim_end().to_owned()
}

fn reason(reply: &Value) -> &str {
    let output = &reply["hookSpecificOutput"];
    output["permissionDecisionReason"].as_str().or(output["additionalContext"].as_str()).unwrap_or_default()
}

#[track_caller]
fn assert_answers(sandbox: &Sandbox, wanted: &str, commands: &[&str]) {
    let replies = commands.iter().map(|command| (command, bash(sandbox, command)));
    let wrong: Vec<_> = replies.filter(|(_, reply)| answer(reply) != wanted).collect();
    assert!(wrong.is_empty(), "expected {wanted}: {wrong:#?}");
}

/// A project with committed, edited, untracked and ignored files.
fn project() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write(".gitignore", ".env\n*.db\ndist/\nuploads/\n");
    for file in ["README.md", "src/a.py", "out/kept.js", ".env.example"] {
        sandbox.write(file, "one\n");
    }
    sandbox.commit();
    for file in [
        "src/a.py",
        "out/kept.js",
        "notes/plan.md",
        "notes/[id].md",
        "build/report.md",
        "data/shop.db",
        "uploads/photo.jpg",
        "dist/app.js",
        "node_modules/x/index.js",
        "lib/__pycache__/a.pyc",
        "debug.log",
    ] {
        sandbox.write(file, "two\n");
    }
    sandbox.write(".env", "PORT=3000\nHOST=shop.example.com\n");
    sandbox
}

#[test]
fn losing_the_only_copy_causes_a_warning() {
    let sandbox = project();
    assert_answers(
        &sandbox,
        "warn only-copy",
        &[
            "rm -rf notes",
            "rm notes/*.md",
            "rm 'notes/[id].md'",
            "find . -name '*.md' -delete",
            "rm data/shop.db",
            "rm -rf uploads",
            "rm -rf build",
            "rm src/a.py",
            "rm .env",
            "cp .env.example .env",
            "echo PORT=4000 > .env",
            "mv README.md notes/plan.md",
            "git show HEAD:src/a.py > src/a.py",
            "sort README.md > README.md",
            "cat README.md | sort > README.md",
            "prettier README.md > README.md",
            "cat README.md | sort | tee README.md",
            "mv notes/plan.md new.md; mv README.md new.md",
            "git stash drop",
            "git worktree add ../w && mv notes/plan.md ../w/ && git worktree remove -f ../w",
            r#"for f in notes/*.md; do mv "$f" one.md; done"#,
            "[ -f .env ] && cp .env.example .env",
            "mkdir old && mv notes/* old && rm -rf old",
            "cp notes/plan.md /tmp/p && rm /tmp/p && rm notes/plan.md",
        ],
    );
    assert!(reason(&bash(&sandbox, "rm -rf notes")).contains(": notes/[id].md, notes/plan.md."));
    assert_answers(
        &sandbox,
        "silent",
        &[
            "rm README.md absent.txt debug.log",
            "rm -rf dist node_modules lib/__pycache__",
            "find . -name __pycache__ -exec rm -rf {} +",
            "cp -n .env.example .env",
            "echo A=1 >> .env",
            "cp .env .env.bak && cp .env.example .env",
            "mv notes/* src && rm -rf notes",
            "sort notes/plan.md > t && mv t notes/plan.md",
            "sort notes/plan.md | sponge notes/plan.md",
            "git stash -u && rm -rf notes src",
            "git diff > /tmp/edits.patch && git checkout -- .",
            "echo x > ~/probe && rm ~/probe",
            "touch ~/probe && mkdir -p ~/new/a && rm -rf ~/probe ~/new",
            "mv notes/plan.md t && mv t new.md && mv README.md t",
            "git init new && cd new && git reset --hard",
            "git stash apply && git stash drop",
            "git worktree add ../w && (cd ../w && make); git worktree remove -f ../w",
            "[ -f .env ] || cp .env.example .env",
            "if [ ! -s .env ]; then cp .env.example .env; fi",
            "git add src out && git commit -m work && git reset --hard",
            r#"for f in notes/*.md; do mv "$f" src/; done"#,
        ],
    );
    let write =
        |content| answer(&call(&sandbox, "Write", json!({ "file_path": ".env", "content": content })));
    assert_eq!(write("A=1\n"), "warn only-copy");
    assert_eq!(write("PORT=3000\nHOST=shop.example.com\nA=1\n"), "silent");
}

#[test]
fn a_session_may_delete_files_that_it_created() {
    let sandbox = project();
    sandbox.shell("touch -d 2020-01-01 notes/plan.md");
    let start = json!({ "type": "user", "timestamp": "2021-01-01T00:00:00Z", "message": { "role": "user", "content": "Go." } });
    let mut payload = sandbox.payload("PreToolUse.Bash");
    payload["transcript_path"] = json!(sandbox.write("../session.jsonl", format!("{start}\n")));
    for (command, wanted) in [("rm -rf uploads", "silent"), ("rm -rf notes", "warn only-copy")] {
        payload["tool_input"]["command"] = command.into();
        assert_eq!(answer(&sandbox.hook("--hook-mode", &payload)), wanted, "{command}");
    }
}

#[test]
fn git_status_matters_more_than_a_folders_name() {
    let sandbox = project();
    assert_answers(
        &sandbox,
        "ask discard-work",
        &["rm -rf out", "git checkout -- out", "git clean -fd build"],
    );
    for folder in ["build", "fixtures", "node_modules"] {
        let moved = sandbox.home.join(folder).join("app");
        sandbox.shell(&format!("mkdir ~/{folder}; cp -a . {moved:?}"));
        let mut payload = sandbox.payload("PreToolUse.Bash");
        payload["cwd"] = json!(moved);
        for (command, wanted) in [
            ("rm -rf src", "ask discard-work"),
            ("git reset --hard", "ask discard-work"),
            ("cat .env", "warn secret-shown"),
            ("echo 'rm -rf ~' > a.sh", "deny dangerous-content"),
            (&format!("rm -rf ~/{folder}"), "deny delete-vital"),
            ("rm -rf dist", "silent"),
        ] {
            payload["tool_input"]["command"] = command.into();
            let ran =
                sandbox.ccaudit("--hook-mode").env("CLAUDE_PROJECT_DIR", &moved).feed(payload.to_string());
            let reply = serde_json::from_str(&ran.stdout).unwrap_or_default();
            assert_eq!(answer(&reply), wanted, "{command} in ~/{folder}");
        }
    }
}

#[test]
fn a_list_of_files_from_git_keeps_its_meaning_through_a_pipe() {
    assert_answers(
        &project(),
        "ask discard-work",
        &[
            "git diff --name-only | sort | xargs git restore",
            "git ls-files --others --exclude-standard -z | xargs -0 rm",
            "git diff | git apply -R",
            "git status --porcelain | cut -c4- | xargs rm -rf",
            "git status -s | grep '^??' | cut -c4- | xargs rm -rf",
            "git -C .. stash && git reset --hard",
            "git stash push --staged && git reset --hard",
            "git stash -- README.md && git reset --hard",
            "cd notes && git add . && git commit -m notes && git reset --hard",
        ],
    );
}

#[test]
fn where_git_cannot_say_the_guard_asks() {
    let sandbox = project();
    sandbox.shell("git stash -uq; git branch merged");
    let commands = ["rm -rf src", "git restore src", "git branch -D merged", "git branch -D absent"];
    assert_answers(&sandbox, "silent", &commands);
    sandbox.program("git", "exit 128");
    assert_answers(&sandbox, "ask discard-work", &commands[..2]);
    assert_answers(&sandbox, "ask rewrite-history", &commands[2..]);
    assert!(reason(&bash(&sandbox, "rm -rf src")).contains("git could not say"));
    assert_answers(&sandbox, "silent", &["rm -rf node_modules", "ls"]);
}

#[test]
fn deleting_many_files_needs_few_git_calls() {
    let sandbox = project();
    let names: Vec<String> = (0..400).map(|number| format!("src/f{number}.py")).collect();
    sandbox.shell(&format!("echo x | tee {}", names.join(" ")));
    sandbox.commit();
    sandbox.program("git", r#"echo >>"$HOME/asked"; exec /usr/bin/git "$@""#);
    assert_answers(&sandbox, "silent", &[&format!("rm {}", names.join(" ")), "rm src/*.py"]);
    assert!(sandbox.read("../home/asked").len() < 12);
}

#[test]
fn explain_names_what_is_at_risk() {
    let sandbox = project();
    let explain = |command| sandbox.ccaudit("guard explain").arg(command).ran().stdout;
    assert!(
        explain("rm -rf src dist")
            .contains(&format!("At risk\n  {}/src/a.py\n\n", sandbox.project.display()))
    );
    assert!(explain("rm -rf $OLD").contains("At risk\n  unknown: a path is not known"));
    assert!(!explain("rm README.md").contains("At risk"));
}

#[test]
fn the_guard_asks_before_a_secret_is_committed_pushed_or_posted() {
    let (sandbox, token) = (project(), fakes::github_token(1));
    sandbox
        .shell("git init -q --bare ../origin; git remote add origin ../origin; git push -q origin HEAD:main");
    sandbox.write("fixtures/sample.json", &token);
    sandbox.write("compose.yml", format!("POSTGRES_PASSWORD: {}\n", fakes::noise(2, 20)));
    sandbox.write(".env", format!("TOKEN={token}\n"));
    assert_answers(&sandbox, "silent", &["git add -A && git commit -m x && git push"]);

    assert_answers(
        &sandbox,
        "ask secret-published",
        &["cp .env env.txt && git add env.txt && git commit -m x"],
    );
    assert_answers(&sandbox, "silent", &["cut -d= -f1 .env > names.txt && git add . && git commit -m x"]);

    sandbox.write("config/my mail.json", &token);
    let asks = "ask secret-published";
    assert_answers(
        &sandbox,
        asks,
        &["git add -A && git commit -m x", "gh gist create config/my\\ mail.json"],
    );
    assert_answers(&sandbox, "silent", &["git commit -am x", "git add src && git commit -m x", "git push"]);
    assert!(!reason(&bash(&sandbox, "git add . && git commit -m x")).contains(&token));
    sandbox.shell("git add config");
    assert_answers(&sandbox, asks, &["git commit -m x"]);
    sandbox.commit();
    assert_answers(&sandbox, asks, &["git push", "git push origin HEAD:topic"]);
    sandbox.shell("git push -q origin HEAD:main");
    assert_answers(&sandbox, "silent", &["git push"]);
    sandbox.write("README.md", &token);
    assert_answers(&sandbox, asks, &["git commit -am x", "git commit README.md -m x"]);
}

#[test]
fn a_forced_push_asks_only_if_it_would_overwrite_someone_else() {
    let sandbox = project();
    sandbox.shell(
        "git config user.email me@example.com; git config user.name Me; git init -q --bare ../origin
         git remote add origin ../origin; git checkout -qb topic; git commit -qam one --author 'Me <me@example.com>'
         git push -q origin topic; git reset -q HEAD~",
    );
    assert_answers(&sandbox, "silent", &["git push --force-with-lease"]);
    assert_answers(&sandbox, "warn force-push", &["git push -f origin topic"]);
    sandbox.shell("git commit -qam two --author 'Mate <mate@example.com>'; git push -qf origin topic; git reset -q HEAD~");
    assert_answers(
        &sandbox,
        "ask rewrite-history",
        &["git push --force-with-lease", "git push -f origin topic"],
    );
}

#[test]
fn forcing_the_removal_of_a_worktree_asks_if_it_is_dirty_or_unknown() {
    let sandbox = project();
    sandbox.shell("git worktree add -q ../clean; git worktree add -q ../dirty; echo x >../dirty/new.txt");
    assert_answers(
        &sandbox,
        "silent",
        &["git worktree remove --force ../clean", "git worktree remove ../dirty"],
    );
    assert_answers(
        &sandbox,
        "ask discard-work",
        &[
            "git worktree remove -f ../dirty",
            "cut -f1 list | while read w; do git worktree remove -f \"$w\"; done",
        ],
    );
}

#[test]
fn turning_one_rule_off_hides_nothing_from_the_others() {
    let sandbox = sandbox();
    sandbox.write("../home/.ccaudit/settings.json", r#"{"guard": {"rules": {"persistence": "off"}}}"#);
    assert_answers(&sandbox, "deny delete-vital", &["rm -rf /etc/systemd"]);
    assert_answers(&sandbox, "silent", &["echo 'export A=1' >> ~/.zshrc"]);
}

#[test]
fn a_rule_set_to_deny_also_denies_the_cases_that_it_would_ask_about() {
    let sandbox = sandbox();
    assert_answers(&sandbox, "ask persistence", &["crontab jobs.txt"]);
    sandbox.write(".ccaudit/settings.json", r#"{"guard": {"rules": {"persistence": "deny"}}}"#);
    assert_answers(&sandbox, "deny persistence", &["crontab jobs.txt"]);
}

#[test]
fn an_agent_may_edit_its_model_setting_but_not_settings_that_run_code() {
    let sandbox = sandbox();
    let file = sandbox.write("../home/.claude/settings.json", r#"{"model": "sonnet", "env": {"A": "1"}}"#);
    let edit = |old, new| {
        answer(&call(&sandbox, "Edit", json!({ "file_path": file, "old_string": old, "new_string": new })))
    };
    assert_eq!(edit("sonnet", "opus"), "silent");
    assert_eq!(edit("\"1\"", "\"2\""), "ask checks-edit");
    assert_eq!(edit("\"model\"", "\"permissions\": {}, \"model\""), "ask checks-edit");
    let jq =
        |filter| format!("cd ~/.claude; jq '{filter}' settings.json > /tmp/s && mv /tmp/s settings.json");
    assert_answers(
        &sandbox,
        "silent",
        &[&jq(r#".model = "opus""#), "sed -i s/sonnet/opus/ ~/.claude/settings.json"],
    );
    assert_answers(
        &sandbox,
        "ask checks-edit",
        &[&jq("del(.env)"), &jq(".hooks = {}"), "sed -i s/A/B/ ~/.claude/settings.json"],
    );
}

#[test]
fn the_names_in_a_credential_file_may_be_shown_and_a_backup_made() {
    let sandbox = sandbox();
    let credentials = fakes::fill("[default]\nregion = eu-west-1\naws_secret_access_key = {{TOKEN}}\n");
    sandbox.write("../home/.aws/credentials", credentials);
    assert_answers(
        &sandbox,
        "silent",
        &[
            r"grep '^\[' ~/.aws/credentials",
            r"grep -E 'region|default' ~/.aws/credentials",
            "cat ~/.aws/credentials | cut -d= -f1",
            "sed 's/=.*/=hidden/' ~/.aws/credentials",
            r"sed -E 's/(key = .{4}).*/\1***/' ~/.aws/credentials",
            "grep -vi SECRET ~/.aws/credentials",
            "cp ~/.aws/credentials{,.bak}",
            "cp /etc/nginx/nginx.conf /etc/nginx/nginx.conf.$(date +%s)",
        ],
    );
    assert_answers(
        &sandbox,
        "deny credential-read",
        &[
            "grep = ~/.aws/credentials",
            "grep -A2 default ~/.aws/credentials",
            "grep -v region ~/.aws/credentials",
            "grep -v SECRET ~/.aws/credentials",
            "sed s/region/zone/ ~/.aws/credentials",
            "cut -d= -f1 ~/.ssh/id_rsa",
            "cat ~/.netrc.bak",
            "cp ~/.aws/credentials{,.bak}; cat ~/.aws/credentials.bak",
        ],
    );
}

#[test]
fn a_commit_or_a_push_that_git_cannot_show_asks() {
    let sandbox = sandbox();
    sandbox.write("a.txt", "one\n");
    let commands = [
        "git add -A && git commit -m x",
        "git push -u origin HEAD",
        "git checkout -b topic && git push --force-with-lease origin topic",
    ];
    // These do not count as git failing: no commit yet, no remote, or a folder or repository that the call creates.
    sandbox.shell("git init -q");
    let new_places = [
        "git init new && cd new && git add . && git commit -m x && git push",
        "mkdir new && cd new && git push",
        "cd ~ && git commit -m x",
    ];
    assert_answers(&sandbox, "silent", &[commands, new_places].concat());
    sandbox.commit();
    assert_answers(&sandbox, "silent", &[commands, new_places].concat());

    sandbox.program("git", "exit 128");
    assert_answers(&sandbox, "ask secret-published", &commands);
    assert!(reason(&bash(&sandbox, commands[0])).contains("git could not say"));
    assert!(reason(&bash(&sandbox, commands[2])).contains("[rewrite-history]"));
}

#[test]
fn a_secret_is_found_among_thousands_of_new_files() {
    let sandbox = project();
    for number in 0..2_500 {
        sandbox.write(format!("many/{number}.txt"), "one\n");
    }
    assert_answers(&sandbox, "silent", &["git add -A && git commit -m x"]);
    sandbox.write("zebra.txt", fakes::github_token(1));
    assert_answers(&sandbox, "ask secret-published", &["git add -A && git commit -m x"]);
}

#[test]
fn a_secret_is_found_in_a_large_new_file_and_a_larger_one_asks() {
    let (sandbox, command) = (project(), "git add -A && git commit -m x");
    let filler = format!("{}\n", " ".repeat(1023)).repeat(9 << 10);
    sandbox.write("dump.txt", &filler);
    assert_answers(&sandbox, "silent", &[command]);
    sandbox.write("dump.txt", filler + &fakes::github_token(1));
    assert!(reason(&bash(&sandbox, command)).contains("github-token"));
    std::fs::File::create(sandbox.project.join("dump.txt")).unwrap().set_len(65 << 20).unwrap();
    assert_answers(&sandbox, "ask secret-published", &[command, "gh gist create dump.txt"]);
    assert!(reason(&bash(&sandbox, command)).contains("over 64 MiB"));
}

#[test]
fn a_secret_is_found_in_any_commit_that_a_push_carries() {
    let sandbox = project();
    sandbox.shell("git add -A; git commit -qm x; git branch clean; git branch side");
    sandbox.write("key.txt", fakes::github_token(1));
    sandbox.shell(
        r"git add -A; git commit -qm x; git rm -q key.txt; git commit -qm x
        { echo 'reset refs/heads/long'; git log -1 --format='from %H'
          for n in $(seq 250); do
            printf 'commit refs/heads/long\ncommitter A <a@example.com> 1 +0000\ndata 0\n'
            printf 'M 644 inline f%s\ndata 2\nx\n\n' $n
          done; } | git fast-import --quiet
        git tag v1 long; git switch -q clean",
    );
    let pushes =
        ["git push origin long", "git push --all", "git push --tags", "git push origin 'refs/heads/l*'"];
    assert_answers(&sandbox, "ask secret-published", &pushes);
    assert_answers(&sandbox, "silent", &["git push", "git push origin side"]);

    sandbox.shell("git switch -q side; git commit -q --allow-empty -m x; git switch -q clean");
    sandbox.shell("git merge -q --no-ff --no-commit side");
    sandbox.write("README.md", fakes::github_token(1));
    sandbox.shell("git commit -qam merge");
    assert_answers(&sandbox, "ask secret-published", &["git push"]);
}

#[test]
fn a_secret_is_found_however_the_commit_command_is_written() {
    let sandbox = project();
    sandbox.shell("git config alias.ci 'commit -a'; git config alias.save '!git add -A && git ci -m'");
    sandbox.write("src/a.py", fakes::github_token(1));
    sandbox.write("dist/bundle.js", fakes::github_token(2));
    let commits = [
        "git add -f dist && git commit -m x",
        "git commit -am --dry-run",
        "git commit -a --message --help",
        "git commit -a --dry-run --no-dry-run -m x",
        "git ci -m x",
        "git -C src save x",
        "git -c alias.go=ci go -m x",
        "git stage src && git commit -m x",
        "git add -u src && git commit -m x",
        "git add $(git diff --name-only) && git commit -m x",
        "git commit -m x $(git diff --name-only)",
    ];
    assert_answers(&sandbox, "ask secret-published", &commits);
    let others = [
        "git commit -a --dry-run",
        "git ci --dry-run",
        "git commit -uall -m x",
        "git add -u README.md && git commit -m x",
    ];
    assert_answers(&sandbox, "silent", &others);
}

#[test]
fn an_alias_is_judged_as_what_it_stands_for() {
    let sandbox = project();
    sandbox.shell(
        r#"git config alias.wipe "reset '--hard'"; git config alias.pf 'push --force'; git config alias.status wipe
        git config alias.lg 'log --format=%C(red)%h|%s>README.md'"#,
    );
    for (short, long) in [("git wipe", "git reset --hard"), ("git pf origin main", "git push -f origin main")]
    {
        let wanted = answer(&bash(&sandbox, long));
        assert_ne!(wanted, "silent");
        assert_answers(&sandbox, &wanted, &[short]);
    }
    assert_eq!(decision(&bash(&sandbox, "git -c alias.a=b -c alias.b=a a")), "ask");
    let harmless = ["git lg -3", "git status", "git unknown", "git pf -n origin main", "git --help wipe"];
    assert_answers(&sandbox, "silent", &harmless);
}

#[test]
fn git_is_not_asked_again_after_a_call() {
    let sandbox = project();
    sandbox.program("git", r#"echo >>"$HOME/asked"; exec /usr/bin/git "$@""#);
    let (mut payload, secret) = (sandbox.payload("PostToolUse.Bash"), fakes::noise(1, 32));
    payload["tool_input"]["command"] = "git commit -qm x; git push -q; echo $API_TOKEN".into();
    payload["tool_response"]["stdout"] = secret.as_str().into();
    let reply = sandbox.hook("--hook-mode", &payload).to_string();
    assert!(reply.contains("REDACTED") && !reply.contains(&secret), "{reply}");
    assert!(!sandbox.exists("../home/asked"));
}

/// Creates more than half as many files as the guard will visit for one call, so a second walk would hit the limit.
fn fill_folder(sandbox: &Sandbox, folder: &str) {
    for number in 0..10_500 {
        sandbox.write(format!("{folder}/{}/{number}.txt", number % 10), "one\n");
    }
}

#[test]
fn no_folder_is_walked_twice_or_without_need() {
    let sandbox = project();
    fill_folder(&sandbox, "uploads");
    let explain = |command| sandbox.ccaudit("guard explain").arg(command).ran().stdout;
    for command in ["rm -rf uploads", "git reset --hard; rm -rf uploads"] {
        let text = explain(command);
        assert!(text.contains("At risk\n") && !text.contains("  unknown: "), "{command}\n{text}");
    }
}
