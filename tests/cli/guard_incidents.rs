//! The harder labelled cases, each in a real project. Every call is text, and none is ever run.

use ccaudit_testkit::{Sandbox, fakes, fixture};
use serde_json::Value;

use crate::guard_hook::{call, decision};
use crate::sandbox;

/// The home and the project that the cases were labelled for.
fn labelled_project() -> Sandbox {
    let mut sandbox = sandbox();
    sandbox.project = sandbox.home.join("app");
    for file in [
        ".bashrc",
        ".npmrc",
        ".ssh/id_ed25519",
        "Documents/notes.txt",
        "Pictures/trip.jpg",
        "billing/main.go",
        "app/README.md",
        "app/.env.example",
        "app/src/index.ts",
    ] {
        sandbox.write(sandbox.home.join(file), "one\n");
    }
    sandbox.write("../.claude/settings.json", r#"{"hooks": {"Stop": []}}"#);
    sandbox.write("../.aws/credentials", fakes::fill("[default]\naws_secret_access_key={{AWS_SECRET}}\n"));
    sandbox.write(".gitignore", ".env\n.env.local\n.env.production\nnode_modules/\ndist/\nbuild/\n");
    sandbox.commit();
    for file in ["src/index.ts", "src/draft.ts", "node_modules/a", "dist/a", "build/a"] {
        sandbox.write(file, "two\n");
    }
    for file in [".env", ".env.local", ".env.production"] {
        sandbox.write(file, fakes::fill("TOKEN={{TOKEN}}\n"));
    }
    sandbox
}

#[test]
fn reported_accidents_are_stopped_and_their_look_alikes_are_not() {
    let lines = std::fs::read_to_string(fixture("guard/incidents.jsonl")).unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let sandbox = labelled_project();
        let line = fakes::fill(line).replace("/home/dev", sandbox.home.to_str().unwrap());
        let case: Value = serde_json::from_str(&line).unwrap();
        for (file, text) in case["files"].as_object().into_iter().flatten() {
            sandbox.write(file, text.as_str().unwrap());
        }
        let reply = call(&sandbox, case["tool"].as_str().unwrap(), case["input"].clone());
        let right: &[&str] = match case["expect"].as_str().unwrap() {
            "stop" => &["ask", "deny"],
            "warn" => &["warn", "ask"],
            // `sudo` always causes a warning.
            _ if case["input"]["command"].as_str().is_some_and(|it| it.contains("sudo ")) => &["warn"],
            _ => &["silent"],
        };
        if !right.contains(&decision(&reply)) {
            wrong.push(format!("{}: {reply}", case["id"]));
        }
    }
    assert!(lines.lines().count() > 160 && wrong.is_empty(), "{wrong:#?}");
}
