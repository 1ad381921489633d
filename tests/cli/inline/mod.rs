//! Checks that are written in `audit.yaml`, and the keys that they share with frontmatter.

mod forbid;
mod inputs;
mod keys;
mod mistakes;
mod run;

use ccaudit_testkit::{Run, Sandbox};

/// A project whose audit `a` has these lines as its `checks`.
fn project(checks: &str) -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.audit("a", &format!("checks:\n{}\n", checks.trim_start_matches('\n')));
    sandbox
}

fn json(sandbox: &Sandbox, options: &str) -> serde_json::Value {
    serde_json::from_str(&sandbox.ccaudit(&format!("run a --output json {options}")).ran().stdout).unwrap()
}
