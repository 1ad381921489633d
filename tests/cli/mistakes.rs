//! Error messages for mistakes in an audit's files.

use ccaudit_testkit::Run;
use insta::assert_snapshot;

use crate::sandbox;

#[test]
fn every_mistake_is_reported_before_anything_runs() {
    let sandbox = sandbox();
    sandbox.check("a/fine.sh", "", "touch ran");
    sandbox.check("a/values.md", "model: sonet\ntimeout: soon\nrequires: network\ntimout: 3", "");
    sandbox.check("a/colon.sh", "description: Rule: none", "");
    sandbox.write(".ccaudit/audits/a/nameless.sh", "#!/bin/sh\n# ---\n# description: x\n# ---\n");
    sandbox.write(".ccaudit/audits/a/bare.md", "Just a prompt");
    sandbox.write(".ccaudit/audits/a/open.sh", "# ---\n# name: x\necho\n");
    sandbox.write(".ccaudit/audits/a/latin.md", b"---\nname: caf\xe9\n---\nx");
    sandbox.write(
        ".ccaudit/audits/a/crlf.sh",
        "# ---\r\n# name: x\r\n# ---\r\n. \"$(dirname \"$0\")/_lib.sh\"\r\n",
    );
    sandbox.write(".ccaudit/audits/shared/x.sh", "");
    sandbox.write(".ccaudit/settings.json", "{\n \"maxRunners\": -1,\n \"claudeComand\": \"x\"\n}");
    sandbox.audit("a", "cwd: nowhere\nonError: stop\nchecks:\n  - '*'\n  - fime.sh\n  - ../shared\n  - dependencies: fine.sh\n");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @r#"
    exit 1
    --- stderr
    .ccaudit/audits/a/audit.yaml:1:6: error: there is no folder `[ROOT]/project/.ccaudit/audits/a/nowhere`
      | cwd: nowhere
      hint: `cwd` is absolute, or relative to this file: the project's root is `../../..`
    .ccaudit/audits/a/audit.yaml:2:10: error: expected `block` or `warn`, but found `stop`
      | onError: stop
      hint: use `block` or `warn`
    .ccaudit/audits/a/audit.yaml:5:5: error: there is no file or audit `fime.sh`
      |   - fime.sh
      hint: did you mean `fine.sh`?
    .ccaudit/audits/a/audit.yaml:6:5: error: `../shared` is a folder with no `audit.yaml`, so it is not an audit
      |   - ../shared
      hint: to take the checks in it, write "../shared/*"
    .ccaudit/audits/a/audit.yaml:7:5: error: this item has no `file`, `run` or `forbid`
      |   - dependencies: fine.sh
      hint: write `- file: check.sh` or `- name: tests` and `run: npm test`, with the other keys below
    .ccaudit/audits/a/bare.md:1:1: error: this check has no frontmatter, so it has no `name`
      | Just a prompt
      hint: start it with the lines `---`, `name: …` and `---`; a helper's name starts with `_`
    .ccaudit/audits/a/colon.sh:3:20: error: this is not valid YAML: mapping values are not allowed in this context
      | # description: Rule: none
      hint: a value that holds a colon must be in quotes, as in "Rule: no secrets"
    .ccaudit/audits/a/crlf.sh:4:1: error: a shell cannot read this script's Windows line ends (CRLF), and a clean copy would change what this line means
      | . "$(dirname "$0")/_lib.sh"
      hint: save it as plain UTF-8 with LF line ends; `*.sh text eol=lf` in .gitattributes keeps them
    .ccaudit/audits/a/latin.md:2:1: error: this is not UTF-8 text
      hint: save the file as UTF-8
    .ccaudit/audits/a/nameless.sh:2:1: error: this check has no `name`
      | # ---
      hint: add `name: nameless` to its frontmatter
    .ccaudit/audits/a/open.sh:1:1: error: this frontmatter is never closed
      | # ---
      hint: end it with a line `# ---`
    .ccaudit/audits/a/values.md:1:1: error: this check has no prompt
      | ---
      hint: write what the judge is to check below the frontmatter
    .ccaudit/audits/a/values.md:3:8: error: expected `haiku`, `sonnet`, `opus` or a full model id, but found `sonet`
      | model: sonet
      hint: did you mean `sonnet`?
    .ccaudit/audits/a/values.md:4:10: error: expected a time above zero and up to 24 hours, but found `soon`
      | timeout: soon
      hint: write seconds, or a unit: `90`, `90s`, `10m`
    .ccaudit/audits/a/values.md:5:11: error: expected `transcript`, but found `network`
      | requires: network
      hint: use `transcript`
    .ccaudit/audits/a/values.md:6:1: warning: unknown key `timout` is ignored
      | timout: 3
      hint: did you mean `timeout`?
    .ccaudit/settings.json:2:16: error: expected a whole number, but found `-1`
      |  "maxRunners": -1,
      hint: write 0 or more, in digits
    .ccaudit/settings.json:3:2: warning: unknown key `claudeComand` is ignored
      |  "claudeComand": "x"
      hint: did you mean `claudeCommand`?
    "#);
    assert!(!sandbox.exists("ran"));
}

#[test]
fn bad_yaml_gets_a_hint_about_what_was_typed() {
    let sandbox = sandbox();
    sandbox.audit("star", "checks:\n  - *.sh\n");
    sandbox.audit("tabs", "checks:\n\t- x.sh\n");
    sandbox.audit("twice", "checks: []\nchecks: []\n");
    sandbox.audit("list", "- x.sh\n");
    sandbox.audit("two-documents", "cwd: .\n---\nchecks: []\n");
    assert_snapshot!(sandbox.ccaudit("list").ran(), @r#"
    exit 1
    list  cannot run
      .ccaudit/audits/list/audit.yaml:1:1: error: expected keys with values, but found a list
        | - x.sh
        hint: write `key: value`; use `checks`, `cwd`, `onError`, `strict`, `maxBlocks`, `maxCostUsd` or `description`

    star  cannot run
      .ccaudit/audits/star/audit.yaml:2:5: error: this is not valid YAML: while parsing node, found unknown anchor
        |   - *.sh
        hint: a value that starts with `*` must be in quotes, as in "*.sh"

    tabs  cannot run
      .ccaudit/audits/tabs/audit.yaml:2:2: error: this is not valid YAML: tabs disallowed within this context (block indentation)
        |     - x.sh
        hint: YAML does not allow tabs for indenting: use spaces

    twice  cannot run
      .ccaudit/audits/twice/audit.yaml:2:1: error: `checks` is given twice
        | checks: []
        hint: keep one of the two

    two-documents  cannot run
      .ccaudit/audits/two-documents/audit.yaml:3:1: error: a second YAML document starts here
        | checks: []
        hint: remove the `---` above
    "#);
}

#[test]
fn cycles_are_shown() {
    let sandbox = sandbox();
    for name in ["x", "y", "z"] {
        sandbox.check(&format!("a/{name}.sh"), "", "");
    }
    sandbox.audit(
        "a",
        "checks:
  - {file: x.sh, dependencies: y.sh}
  - {file: y.sh, dependencies: z.sh}
  - {file: z.sh, dependencies: [x.sh, z.sh]}
  - ../b",
    );
    sandbox.audit("b", "checks: [../a]");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    --- stderr
    .ccaudit/audits/a/audit.yaml:4:33: error: checks depend on each other in a cycle: x.sh → y.sh → z.sh → x.sh
      |   - {file: z.sh, dependencies: [x.sh, z.sh]}
      hint: remove one of these dependencies
    .ccaudit/audits/a/audit.yaml:4:39: error: checks depend on each other in a cycle: z.sh → z.sh
      |   - {file: z.sh, dependencies: [x.sh, z.sh]}
      hint: remove one of these dependencies
    .ccaudit/audits/b/audit.yaml:1:10: error: audits include each other: a → b → a
      | checks: [../a]
      hint: remove one of these items
    ");
}

#[test]
fn an_unknown_audit_suggests_the_nearest() {
    let sandbox = sandbox();
    assert_snapshot!(sandbox.ccaudit("run security").ran(), @"
    exit 1
    --- stderr
    [ROOT]/project: error: there is no `.ccaudit/audits` folder here or above
      hint: run `ccaudit init` in your project, or create `.ccaudit/audits/NAME/audit.yaml` with checks beside it
    ");
    sandbox.audit("security", "");
    sandbox.audit("style", "");
    assert_snapshot!(sandbox.ccaudit("run secruity").ran(), @"
    exit 1
    --- stderr
    .ccaudit/audits: error: there is no audit named `secruity`
      hint: did you mean `security`?
    ");
    assert!(sandbox.ccaudit("run other").ran().stderr.contains("the audits are: security, style"));
}

#[test]
fn unreadable_files_are_errors_and_are_never_skipped() {
    let sandbox = sandbox();
    sandbox.audit("a", "");
    sandbox.shell(
        "cd .ccaudit/audits/a; mkfifo pipe.sh; ln -s gone dangling.sh; head -c 5000000 /dev/zero > huge.md",
    );
    sandbox.write(".ccaudit/settings.json", "{\n\"maxRunners\": 1\n\"claudeCommand\": \"x\"}");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @r#"
    exit 1
    --- stderr
    .ccaudit/audits/a/dangling.sh: error: cannot read this file: No such file or directory (os error 2)
      hint: repair or remove it
    .ccaudit/audits/a/huge.md: error: cannot read this file: it is larger than the limit of 4 MiB
      hint: repair or remove it
    .ccaudit/audits/a/pipe.sh: error: cannot read this file: it is not a regular file
      hint: repair or remove it
    .ccaudit/settings.json:2:16: error: this is not valid JSON: Expected comma
      | "maxRunners": 1
      hint: look for a missing comma, quote or brace here or on the line before
    "#);
}

#[test]
fn pasted_no_break_spaces_and_code_fences_are_named() {
    for (file, text, words) in [
        ("audit.yaml", "description:\u{a0}x\ncwd: .\n", "line 1 has a no-break space"),
        ("audit.yaml", "onError:\u{a0}block\n", "line 1 has a no-break space"),
        ("audit.yaml", "```yaml\ncwd: .\n```\n", "three backticks"),
        ("x.sh", "# ---\n# name: x\n# timeout:\u{a0}9\n# paths: a\n# ---\n", "line 3 has a no-break space"),
        ("baseline.json", "```json\n{}\n```\n", "three backticks"),
        ("audit.yaml", "cwd: \"\"\n", "this text is empty"),
    ] {
        let sandbox = sandbox();
        sandbox.audit("a", "");
        sandbox.write(format!(".ccaudit/audits/a/{file}"), text);
        let ran = sandbox.ccaudit("run a").ran();
        assert!(ran.code == Some(1) && ran.stderr.contains(words), "{text}: {ran}");
    }
}
