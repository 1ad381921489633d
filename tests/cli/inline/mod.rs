//! Checks that are written in `audit.yaml`, and the keys that they share with frontmatter.

mod run;

use ccaudit_testkit::Sandbox;

/// A project whose audit `a` has these lines as its `checks`.
fn project(checks: &str) -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.audit("a", &format!("checks:\n{}\n", checks.trim_start_matches('\n')));
    sandbox
}
