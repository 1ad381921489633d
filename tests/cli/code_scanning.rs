//! SARIF output meets the requirements of GitHub's code scanning.

use ccaudit_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::sandbox;

fn run_of(sandbox: &Sandbox, before: &str) -> Value {
    let ran = sandbox.command("bash").args(["-c", &format!("{before}; ccaudit run a --output sarif")]).ran();
    let mut log: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    log["runs"][0].take()
}

#[test]
fn rules_have_their_texts_braces_are_doubled_and_no_path_is_a_link() {
    let sandbox = sandbox();
    sandbox.check("a/1-found.sh", "hint: Use {x}", "echo 'link.txt:1: no {0}'; exit 1");
    sandbox.write("shared/x.sh", "# ---\n# name: linked\n# ---\nexit 1\n");
    sandbox.shell(
        "echo x > real.txt; ln -s real.txt link.txt; ln -s ../../../shared/x.sh .ccaudit/audits/a/2.sh",
    );
    let run = run_of(&sandbox, "true");
    let rules = &run["tool"]["driver"]["rules"];
    assert_eq!(
        json!([rules[0]["help"]["text"], rules[1]["fullDescription"]["text"]]),
        json!(["Use {{x}}", "linked"])
    );
    assert!(rules[1]["help"]["text"].as_str().unwrap().contains("`linked`"));
    assert_eq!(run["results"][0]["message"]["text"], "no {{0}}");
    let results = run["results"].as_array().unwrap();
    let file = |result: &Value| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!([file(&results[0]), file(results.last().unwrap())], ["real.txt", "shared/x.sh"]);
}

#[test]
fn each_project_has_its_own_category() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "true");
    sandbox.shell("mkdir web; cp -r .ccaudit web");
    sandbox.commit();
    assert_eq!(run_of(&sandbox, "true")["automationDetails"]["id"], "ccaudit/a/");
    assert_eq!(run_of(&sandbox, "cd web")["automationDetails"]["id"], "ccaudit/web/a/");
}

#[test]
fn an_error_makes_a_run_unsuccessful_only_if_no_finding_is_lost_by_that() {
    let sandbox = sandbox();
    sandbox.check("a/broken.sh", "", "exit 127");
    assert_eq!(run_of(&sandbox, "true")["invocations"][0]["executionSuccessful"], false);
    sandbox.check("a/fails.sh", "", "exit 1");
    let invocation = &run_of(&sandbox, "true")["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], true);
    assert_eq!(invocation["toolExecutionNotifications"][0]["level"], "error");
}

#[test]
fn fifty_thousand_findings_are_cut_to_the_limit_within_256_mb() {
    let sandbox = sandbox();
    sandbox.check("a/1-noisy.sh", "", "seq -f 'a.txt:%g: a fault' 50000; exit 1");
    sandbox.check("a/2-quiet.sh", "", "echo 'a.txt:1: the other'; exit 1");
    let run = run_of(&sandbox, "seq 50000 > a.txt; ulimit -d 256000");
    let results = run["results"].as_array().unwrap();
    assert_eq!((results.len(), &run["properties"]["resultsLeftOut"]), (25_000, &json!(25_001)));
    assert_eq!(results[24_999]["message"]["text"], "the other");
}
