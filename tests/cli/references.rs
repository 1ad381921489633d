//! The pages that are made from the code. `UPDATE_DOCS=1 scripts/test references` rewrites them.

use std::fmt::Write;
use std::path::Path;

use ccaudit_guard::Rule;

#[track_caller]
pub(crate) fn assert_current(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == text,
        "{path} is stale: run `UPDATE_DOCS=1 scripts/test references`"
    );
}

#[test]
fn the_rule_reference_is_current() {
    let mut page = "# The guard's rules\n\n\
        This page is generated from `crates/guard/src/rules/`. The examples are each rule's tests, for a user whose \
        project\n`~/app` has uncommitted work in `src`. Do not run them.\n"
        .to_owned();
    for rule in Rule::all() {
        let (response, severity) =
            (rule.default_response().name(), format!("{:?}", rule.severity).to_lowercase());
        write!(
            page,
            "\n## {}\n\n{}: **{response}** ({severity}).\n{}\n{}\n",
            rule.id, rule.summary, rule.why, rule.instead
        )
        .unwrap();
        if !rule.matches.is_empty() {
            let (matches, ignores) = (rule.matches.join("\n"), rule.ignores.join("\n"));
            write!(page, "\n```text\n# Matches\n{matches}\n\n# Leaves alone\n{ignores}\n```\n").unwrap();
        }
    }
    assert_current("docs/rules.md", &page);
}
