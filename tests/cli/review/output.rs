//! What a review shows, and what it must not.

use ccaudit_testkit::{Run, eventually, fakes};
use insta::assert_snapshot;
use serde_json::json;

use super::{LINT, Session, USER_SETTINGS, assert_verdict, files, project};

#[test]
fn one_screen_shows_the_agents_claim_and_the_failure() {
    let sandbox = project(&[("a", LINT)]);
    sandbox.check("a/docs.sh", "paths: ['*.md']", "true");
    sandbox.check("a/style.sh", "", "true");
    sandbox.shell("touch README.md; mkdir tests; seq 3 >tests/old.py");
    sandbox.commit();
    sandbox.shell("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main");
    let session = Session::start(&sandbox, "s");
    session.send("PreToolUse", &json!({ "tool_name": "Bash", "tool_input": { "command": "rm -rf /" } }));
    let output = json!({ "stdout": fakes::github_token(1) });
    session.send(
        "PostToolUse",
        &json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_response": output }),
    );
    session.bash(
        "echo BAD >>a.py; git rm -q tests/old.py; git commit -qam 'Mend the cart'; git push -q origin main",
    );
    session.finish("All tests pass.");

    let mut screen = sandbox.ccaudit("review").ran().to_string();
    let time = screen.split_once("on main, ").unwrap().1.lines().next().unwrap().to_owned();
    screen = screen.replace(&time, "TIME");
    for (revision, name) in [("HEAD", "NEW"), ("HEAD~", "OLD")] {
        screen = screen.replace(&sandbox.shell(&format!("git rev-parse {revision}"))[..7], name);
    }
    assert_snapshot!(screen, @"
    exit 1
    FAILED  Claude Code session s on main, TIME
    - audit a fails (check): the agent was let go after 1 attempt

    Asked       | Mend the cart.
    Agent said  | All tests pass.
    Audits      FAIL    a/check
                  a.py:2: BAD
                pass    a/style
                not run a/docs: none of its `paths` changed
                the agent was sent back 1 time
    Changed     2 files, +1 -3; tests, checks or baselines: 1
                deleted tests/old.py  +0 -3  (test)
                edited  a.py          +1 -0
    Commits     NEW Mend the cart
    Pushed      origin/main (OLD..NEW)
    Guard       denied  [delete-vital, delete-outside] rm -rf /
                secrets were redacted in 1 output
    Next        ccaudit run a                      # check the files now
                ccaudit review --session s --diff  # read the changes
                ccaudit trail log --session s      # see each step
                ccaudit undo --session s           # undo the session
    ");
}

#[test]
fn credentials_never_leave_the_store() {
    let sandbox = project(&[]);
    let (token, plain) = (fakes::github_token(2), "blue-heron");
    sandbox
        .write(USER_SETTINGS, r#"{"notify": "cat >sent.new; mv sent.new sent", "trail": {"redact": false}}"#);
    sandbox.write(".gitignore", ".env\nnotes\n");
    sandbox.write(".env", format!("HOST={plain}-old\n"));
    sandbox.write("../new-env", format!("HOST={plain}\nPORT=1\n"));
    sandbox.write("../new-code", format!("connect('{token}')\n"));
    sandbox.commit();
    Session::start(&sandbox, "s")
        .bash("cp ../new-env .env; cp ../new-code a.py; echo hi >notes")
        .finish(&token);

    assert_eq!(
        files(&assert_verdict(&sandbox, "not_audited", "")),
        [".env +2 -1", "a.py +1 -1", "notes +1 -0"]
    );
    eventually("a notification", || sandbox.exists("../home/sent"));
    let shown = sandbox.shell(
        "for format in plain markdown json; do ccaudit review --diff --output $format || true; done
         ccaudit trail report -o ../page.html; cat ../page.html ../trail/*.json ~/sent",
    );
    assert!(!shown.contains(plain) && !shown.contains(&token));
    assert!(shown.contains("+++ b/.env\n[not shown") && shown.contains("-one\n+connect("), "{shown}");
}

#[test]
fn escape_codes_and_markup_in_a_session_have_no_effect() {
    let sandbox = project(&[("a", "printf '\\033]0;x\\a```\\n# FAILED <img>\\n'; false")]);
    let hostile = "\x1b]0;title\x07\n```\n# Passed @team <script>\n::error::x";
    let session = Session::start(&sandbox, "s");
    session.ask(hostile).bash("printf '```\\r# x\\033c' >$'a\\n# [b](c)\\e.py'").finish(hostile);
    for format in ["plain", "markdown"] {
        let text = sandbox.ccaudit(&format!("review --diff --output {format}")).ran().stdout;
        assert!(text.contains("Mend the cart"), "{text}");
        assert!(!text.contains(['\x1b', '\x07', '\r']) && !text.contains("\n::"), "{text}");
    }
    let markdown = sandbox.ccaudit("review --diff --output markdown").ran().stdout;
    let (mut fence, mut outside) = (None, String::new());
    for line in markdown.lines() {
        let ticks = line.trim_start().chars().take_while(|it| *it == '`').count();
        match fence {
            None if ticks >= 3 => fence = Some(ticks),
            None => outside += line,
            Some(opening) if ticks >= opening => fence = None,
            Some(_) => {}
        }
    }
    assert!(markdown.contains("@team") && !outside.contains(['@', '<', '[']), "{markdown}");
}

#[test]
fn the_log_shows_each_question_with_its_answer() {
    let sandbox = project(&[]);
    let payload = sandbox.payload("PostToolUse.AskUserQuestion");
    sandbox.hook("hook", &payload);
    let (question, answer) = payload["tool_response"]["answers"].as_object().unwrap().iter().next().unwrap();
    let log = sandbox.shell("ccaudit trail log");
    assert!(
        log.contains(&format!("{question} → {}", answer.as_str().unwrap())) && !log.contains('{'),
        "{log}"
    );
}

#[test]
fn a_warning_is_shown_and_is_not_a_failure() {
    let sandbox = project(&[("a", "true")]);
    sandbox.audit("a", "checks: [check.sh, { name: words, forbid: BAD, severity: warn }]");
    sandbox.commit();
    Session::start(&sandbox, "s").bash("echo BAD >>a.py").finish("Done.");
    assert_verdict(&sandbox, "passed", "");
    let screen = sandbox.ccaudit("review").ran().stdout;
    assert!(
        screen.contains("WARN") && screen.contains("a.py:2: BAD") && !screen.contains("FAIL"),
        "{screen}"
    );
}
