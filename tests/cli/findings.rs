//! Findings, baselines, and the output formats for CI.

use ccaudit_testkit::{Run, Sandbox, fakes};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::judge::answer;
use crate::sandbox;

fn judge_says(sandbox: &Sandbox, findings: Value) {
    sandbox.program("claude", &answer(&json!({ "passed": false, "reason": "Bad.", "findings": findings })));
    sandbox.check("a/review.md", "cache: false", "Look.");
}

fn linted() -> Sandbox {
    let sandbox = sandbox();
    sandbox.check("a/lint.sh", "", "! grep -Hn eval *.py");
    sandbox.write("a.py", "eval(x)\nok\neval(y)\n");
    sandbox
}

#[test]
fn quotes_are_checked_and_lines_corrected() {
    let sandbox = sandbox();
    sandbox.write(
        "src/a.py",
        format!("\u{feff}run(x)\r\n\r\nif a:\r\n    run(x)\r\nkey = \"{}\"\r\n", fakes::github_token(1)),
    );
    sandbox.write("../outside.py", "run(x)");
    let finding = |file: &str, line, quote: &str, message: &str| json!({ "file": file, "line": line, "quote": quote, "message": message });
    judge_says(
        &sandbox,
        json!([
            finding("src/a.py", 9, "run(x)", "nearest"),
            finding(sandbox.project.join("src/a.py").to_str().unwrap(), 1, "if  a: run(x)", "over two lines"),
            finding("./src/a.py", 1, "key = \"[REDACTED by ccaudit: github-token]\"", "as it was shown"),
            finding("src/a.py", 1, "exec(x)", "invented"),
            finding("src/a.py", 1, " ", "no quote"),
            finding("../outside.py", 1, "run(x)", "not ours"),
        ]),
    );
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  review
          | Bad.
          | - src/a.py:4: nearest
          | - src/a.py:3: over two lines
          | - src/a.py:5: as it was shown
          | - src/a.py:1: invented (unverified: `exec(x)` is not in that file)
          | - src/a.py:1: no quote (unverified)
          | - ../outside.py:1: not ours (unverified: `run(x)` is not in that file)
    audit a: 1 failed
    ");
}

#[test]
fn a_baseline_lets_known_findings_pass_wherever_they_move() {
    let sandbox = linted();
    assert_snapshot!(sandbox.ccaudit("baseline a").ran(), @"
    exit 0
    Wrote 2 findings to .ccaudit/audits/a/baseline.json. Commit it, and only new ones will fail.
    ");
    assert_snapshot!(sandbox.read(".ccaudit/audits/a/baseline.json"), @r#"
    {
      "version": 2,
      "checks": [
        {"check":"a/lint.sh","status":1}
      ],
      "lines": [],
      "findings": [
        {"check":"a/lint.sh","file":"a.py","source":"eval(x)","message":"eval(x)","count":1},
        {"check":"a/lint.sh","file":"a.py","source":"eval(y)","message":"eval(y)","count":1}
      ]
    }
    "#);
    sandbox.write("a.py", "new\r\n\t eval(y) \r\n");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    PASS  lint
    audit a: 1 passed; baseline: 1 known, 1 fixed
    ");
    sandbox.write("a.py", "eval(y)\neval(y)\neval(x)\n");
    sandbox.write("b.py", "eval(x)");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  lint
          | - a.py:2: eval(y)
          | - b.py:1: eval(x)
    audit a: 1 failed; baseline: 2 known, 0 fixed
    ");
}

#[test]
fn a_judges_wording_does_not_matter_and_an_unverified_finding_is_never_known() {
    let sandbox = sandbox();
    sandbox.write("a.py", "eval(x)\n");
    judge_says(
        &sandbox,
        json!([{ "file": "a.py", "quote": "eval(x)", "message": "one" }, { "file": "a.py", "quote": "exec", "message": "two" }]),
    );
    sandbox.check("a/vague.sh", "", "echo broken; false");
    assert_snapshot!(sandbox.ccaudit("baseline a").ran(), @"
    exit 0
    FAIL  review
          | - a.py: two (unverified: `exec` is not in that file)
    FAIL  vague
          | broken
    review: It still fails: only a failing test, or a finding that matches a line in its file, can be baselined.
    vague: It still fails, because it has no findings. Have it print `file:line: message`, or name a `report`.
    Wrote 1 finding to .ccaudit/audits/a/baseline.json. Commit it, and only new ones will fail.
    ");
    assert!(sandbox.ccaudit("run a").ran().stdout.contains("2 failed; baseline: 1 known"));
    judge_says(
        &sandbox,
        json!([{ "file": "a.py", "quote": "eval", "message": "other words" }, { "file": "a.py", "quote": "(x)", "message": "again" }]),
    );
    assert_eq!(sandbox.ccaudit("run a --check review").ran().code, Some(0));
}

#[test]
fn a_baseline_holds_no_secret_and_hides_nothing_that_was_not_read() {
    let sandbox = linted();
    let with_token = |seed| sandbox.write("a.py", format!("eval('{}')\n", fakes::github_token(seed)));
    with_token(1);
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    assert!(!sandbox.read(".ccaudit/audits/a/baseline.json").contains(&fakes::github_token(1)));
    sandbox.check("a/lint.sh", "", "grep -Hn eval *.py; seq 900000; false");
    assert!(sandbox.ccaudit("run a").ran().stdout.contains("too long to be compared"));
    sandbox.check("a/lint.sh", "", "exit 127");
    assert_eq!(sandbox.ccaudit("baseline a").ran().code, Some(1));
    sandbox.check("a/lint.sh", "", "! grep -Hn eval *.py");
    sandbox.shell("ccaudit run a");
    with_token(2);
    assert_eq!(sandbox.ccaudit("run a").ran().code, Some(1));
}

#[test]
fn a_baseline_loads_as_editors_save_it_or_reports_its_error() {
    let sandbox = linted();
    sandbox.shell("ccaudit baseline a");
    let (file, clean) = (".ccaudit/audits/a/baseline.json", sandbox.read(".ccaudit/audits/a/baseline.json"));
    sandbox
        .write(file, format!("\u{feff}// old\n{clean}").replace("}\n  ]", "},\n  ]").replace('\n', "\r\n"));
    sandbox.shell("ccaudit run a");
    let broken =
        [clean.replace("    {", "<<<<<<< HEAD\n    {"), clean.replace("\"version\": 2", "\"version\": 3")];
    let errors = broken.map(|text| (sandbox.write(file, text), sandbox.ccaudit("run a").ran()).1.to_string());
    assert_snapshot!(errors.concat(), @r#"
    exit 1
    --- stderr
    .ccaudit/audits/a/baseline.json:4:1: error: this is not valid JSON: Unexpected token
      | <<<<<<< HEAD
      hint: look for a missing comma, quote or brace here or on the line before
    exit 1
    --- stderr
    .ccaudit/audits/a/baseline.json:2:14: error: a newer ccaudit wrote this baseline
      |   "version": 3,
      hint: upgrade ccaudit
    "#);
    sandbox.shell("ccaudit baseline a; ccaudit run a");
}

/// One check of each outcome, with text that tries to break out of every format.
fn mixed() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("a, b.py", "x\n");
    sandbox.check("a/1-pass.sh", "", "true");
    sandbox.check("a/2-found.sh", "", r#"echo 'a, b.py:1:5: 100% <b>[bad](1)</b> ]]>'; false"#);
    sandbox.check(
        "a/3-fail.sh",
        "",
        &format!(r"printf '::set-env x\n\n</pre>\001\357\277\277 {}'; false", fakes::github_token(1)),
    );
    sandbox.check("a/4-error.sh", "", "exit 127");
    sandbox.check("a/5-skip.sh", "requires: transcript", "true");
    sandbox
}

fn output(sandbox: &Sandbox, format: &str) -> String {
    let ran = sandbox
        .ccaudit(&format!("run a --output {format}"))
        .env("GITHUB_STEP_SUMMARY", sandbox.root.join("summary"))
        .ran();
    assert!(ran.code == Some(1) && !ran.stdout.contains(&fakes::github_token(1)), "{ran}");
    ran.stdout
}

#[test]
fn json_has_each_check_and_its_findings() {
    let sandbox = mixed();
    let report: Value =
        serde_json::from_str(&output(&sandbox, "json").replace("duration_ms", "time")).unwrap();
    let lines = report["checks"].as_array().unwrap().iter().chain([&report]).map(|it| {
        let mut it = it.as_object().unwrap().clone();
        it.retain(|key, _| key != "time" && key != "checks");
        format!("{}\n", Value::Object(it))
    });
    assert_snapshot!(lines.collect::<String>(), @r#"
    {"name":"1-pass","file":".ccaudit/audits/a/1-pass.sh","kind":"shell","outcome":"pass","reason":null,"output":null,"failures":[],"hint":null,"findings":[],"findings_left_out":0,"known":0,"fixed":0,"tests_run":null,"cached":false,"cost_usd":null}
    {"name":"2-found","file":".ccaudit/audits/a/2-found.sh","kind":"shell","outcome":"fail","reason":"a, b.py:1:5: 100% <b>[bad](1)</b> ]]>","output":"a, b.py:1:5: 100% <b>[bad](1)</b> ]]>","failures":[],"hint":null,"findings":[{"file":"a, b.py","line":1,"quote":null,"message":"100% <b>[bad](1)</b> ]]>","verified":true,"rule":null,"test":null,"severity":"error"}],"findings_left_out":0,"known":0,"fixed":0,"tests_run":null,"cached":false,"cost_usd":null}
    {"name":"3-fail","file":".ccaudit/audits/a/3-fail.sh","kind":"shell","outcome":"fail","reason":"::set-env x\n\n</pre>\u0001￿ [REDACTED by ccaudit: github-token]","output":"::set-env x\n\n</pre>\u0001￿ [REDACTED by ccaudit: github-token]","failures":[],"hint":null,"findings":[],"findings_left_out":0,"known":0,"fixed":0,"tests_run":null,"cached":false,"cost_usd":null}
    {"name":"4-error","file":".ccaudit/audits/a/4-error.sh","kind":"shell","outcome":"error","reason":"a command was not found (exit status 127)","output":null,"failures":[],"hint":null,"findings":[],"findings_left_out":0,"known":0,"fixed":0,"tests_run":null,"cached":false,"cost_usd":null}
    {"name":"5-skip","file":".ccaudit/audits/a/5-skip.sh","kind":"shell","outcome":"skip","reason":"needs a transcript","output":null,"failures":[],"hint":null,"findings":[],"findings_left_out":0,"known":0,"fixed":0,"tests_run":null,"cached":false,"cost_usd":null}
    {"version":1,"audit":"a","outcome":"fail","summary":{"passed":1,"failed":2,"errors":1,"warnings":0,"skipped":1,"known":0,"fixed":0},"cost_usd":null,"audits_from":null,"audit_files_changed":[],"problems":[]}
    "#);
    let list: Value = serde_json::from_str(&sandbox.shell("ccaudit list --json")).unwrap();
    assert_snapshot!(list["audits"][0]["checks"][4], @r#"{"name":"5-skip","file":".ccaudit/audits/a/5-skip.sh","description":null,"kind":"shell","model":null,"paths":null,"requires":["transcript"],"dependencies":[]}"#);
}

#[test]
fn sarif_has_failures_as_results_and_errors_as_notifications() {
    let run = &serde_json::from_str::<Value>(&output(&mixed(), "sarif")).unwrap()["runs"][0];
    assert_snapshot!(format!("{}\n{}\n{}", run["results"][0], run["results"][1], run["invocations"]), @r#"
    {"level":"error","message":{"text":"100% <b>\\[bad\\](1)</b> \\]\\]>"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"a%2C%20b.py"},"region":{"startLine":1}}}],"ruleId":"a/2-found.sh","ruleIndex":1}
    {"level":"error","message":{"text":"::set-env x\n\n</pre>\\\\u{{1}}￿ \\[REDACTED by ccaudit: github-token\\]"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":".ccaudit/audits/a/3-fail.sh"},"region":{"startLine":1}}}],"ruleId":"a/3-fail.sh","ruleIndex":2}
    [{"executionSuccessful":true,"toolExecutionNotifications":[{"level":"error","message":{"text":"a command was not found (exit status 127)"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":".ccaudit/audits/a/4-error.sh"},"region":{"startLine":1}}}],"associatedRule":{"id":"a/4-error.sh","index":3}}]}]
    "#);
}

#[test]
fn junit_is_read_by_an_xml_parser() {
    let sandbox = mixed();
    let script = "import sys, xml.etree.ElementTree as E\nfor case in E.parse(sys.stdin.buffer).iter('testcase'): print(case.get('name'), ascii([(it.tag, it.text) for it in case]))";
    assert_snapshot!(sandbox.command("python3").args(["-c", script]).feed(output(&sandbox, "junit")), @r"
    exit 0
    1-pass []
    2-found [('failure', 'a, b.py:1:5: 100% <b>[bad](1)</b> ]]>')]
    3-fail [('failure', '::set-env x\n\n</pre>\\u{1}\ufffd [REDACTED by ccaudit: github-token]')]
    4-error [('error', 'a command was not found (exit status 127)')]
    5-skip [('skipped', 'needs a transcript')]
    ");
}

#[test]
fn github_gets_annotations_and_a_summary() {
    let sandbox = mixed();
    let log = output(&sandbox, "github");
    assert_snapshot!(log.lines().filter(|it| it.trim_start().starts_with("::")).collect::<Vec<_>>().join("\n"), @r"
    ::error file=a%2C b.py,line=1,title=2-found failed::100%25 <b>[bad](1)</b> ]]>
    ::error title=3-fail failed::::set-env x%0A%0A</pre>\u{1}￿ [REDACTED by ccaudit: github-token]
    ::error title=4-error could not run::a command was not found (exit status 127)
    ");
    assert_snapshot!(sandbox.read("../summary"), @r"

    <h3>ccaudit a: 1 passed, 2 failed, 1 error, 1 skipped</h3>
    <table>
    <tr><th>Check</th><th>Outcome</th><th>Details</th></tr>
    <tr><td>2-found</td><td>fail</td><td><pre>a, b.py:1:5: 100% &lt;b&gt;[bad](1)&lt;/b&gt; ]]&gt;</pre></td></tr>
    <tr><td>3-fail</td><td>fail</td><td><pre>::set-env x&#10;&#10;&lt;/pre&gt;\u{1}￿ [REDACTED by ccaudit: github-token]</pre></td></tr>
    <tr><td>4-error</td><td>error</td><td><pre>a command was not found (exit status 127)</pre></td></tr>
    <tr><td>5-skip</td><td>skip</td><td><pre>needs a transcript</pre></td></tr>
    <tr><td>1-pass</td><td>pass</td><td></td></tr>
    </table>
    ");
}

#[test]
fn an_audit_that_cannot_load_is_an_error_in_each_format() {
    let sandbox = sandbox();
    sandbox.audit("a", "checks: [gone.sh]");
    for (format, sign) in [
        ("json", r#""outcome": "error""#),
        ("sarif", r#""executionSuccessful": false"#),
        ("junit", "<error "),
        ("github", "could not run::"),
    ] {
        let text = output(&sandbox, format);
        assert!(text.contains(sign) && text.contains("gone.sh"), "{text}");
    }
}

#[test]
fn a_baseline_excuses_no_other_key_no_crash_and_copies_no_credential() {
    let sandbox = sandbox();
    let key = fakes::fill("{{PRIVATE_KEY}}");
    sandbox.write("key.txt", &key);
    sandbox.write(".env", "HOOK=hidden");
    sandbox.check("a/lint.sh", "", "echo key.txt:1: key; echo .env:1: unsorted; exit $(cat ../status)");
    sandbox.shell("echo 1 >../status; ccaudit baseline a; ccaudit run a; ! grep -r hidden .ccaudit");
    sandbox.shell("echo 139 >../status; ccaudit run a | grep 'ended by a signal'; echo 1 >../status");
    sandbox.write("key.txt", key.replace(&fakes::noise(10, 64), &fakes::noise(20, 64)));
    assert_eq!(sandbox.ccaudit("run a").ran().code, Some(1));
}

#[test]
fn a_quote_of_several_lines_is_known_by_all_of_them() {
    let sandbox = sandbox();
    let passes = |quote: &str, failures: &[&str]| {
        let findings = json!([{ "file": "a.py", "quote": quote, "message": "bad" }]);
        sandbox.program(
            "claude",
            &answer(&json!({ "passed": false, "findings": findings, "failures": failures })),
        );
        sandbox.ccaudit("run a").ran().code == Some(0)
    };
    sandbox.check("a/review.md", "cache: false", "Look.");
    sandbox.write("a.py", "run(\n  old)\nrun(\n  new)\n");
    assert!(!passes("run( old)", &[]));
    sandbox.shell("ccaudit baseline a");
    assert!(
        passes("old)", &["a.py:2: bad"])
            && !passes("run( new)", &[])
            && !passes("old)", &["data.py lost a check"])
    );
}

#[test]
fn colour_inside_a_secret_does_not_hide_it() {
    let sandbox = sandbox();
    sandbox.write("a.py", fakes::github_token(1));
    sandbox.check("a/find.sh", "", "! grep -Hn --color=always p_ a.py");
    assert!(output(&sandbox, "plain").contains("a.py:1:[REDACTED"));
}
