//! Checks for a Cargo package or workspace.

use crate::detection::Detection;
use crate::paths;
use crate::project::Project;
use crate::step::{Step, ToolUse};
use crate::tools::catalog::{CARGO_FMT, CARGO_TEST, CLIPPY, NEXTEST};

const MANIFEST: &str = "Cargo.toml";

pub(super) fn propose(project: &Project, detection: &mut Detection) {
    let mut workspaces: Vec<&str> = Vec::new();
    for folder in project.own_folders_with(MANIFEST) {
        let manifest = project.tree(folder, MANIFEST);
        let is_workspace = manifest.get("workspace").exists();
        let is_member = !is_workspace && workspaces.iter().any(|root| paths::is_within(folder, root));
        if is_member || !(is_workspace || manifest.get("package").exists()) {
            continue;
        }
        if is_workspace {
            workspaces.push(folder);
        }
        let lock = paths::join(folder, "Cargo.lock");
        let scope = if is_workspace { " --workspace" } else { "" };
        let locked = if project.files.contains(&lock) { " --locked" } else { "" };
        let mut checks = vec![
            (&CARGO_FMT, "cargo fmt --all --check".to_owned()),
            (&CLIPPY, format!("cargo clippy{scope}{locked} --all-targets -- -D warnings")),
        ];
        if !detection.covers(&ToolUse::whole(&NEXTEST, folder)) {
            // A baseline can excuse a failing test only if the tests after it still run.
            checks.push((&CARGO_TEST, format!("cargo test{scope}{locked} --no-fail-fast")));
        }
        for (tool, command) in checks {
            detection.add_unless_repeated(
                tool.name,
                Step::running(tool, command, folder),
                &paths::join(folder, MANIFEST),
            );
        }
        if !project.disk.exists(&lock) {
            detection.note(format!(
                "There is no {lock}. Cargo cannot build without one, so the first run writes it."
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::test_project::{commands, detect};

    const PACKAGE: &str = "[package]\nname = 'a'";

    #[test]
    fn a_workspace_is_checked_once_and_keeps_its_lock_file() {
        let files = [
            ("Cargo.toml", "[workspace]\nmembers = ['crates/*']"),
            ("Cargo.lock", ""),
            ("PATH/cargo", ""),
            ("crates/a/Cargo.toml", PACKAGE),
            ("tests/sample/Cargo.toml", "[workspace]"),
        ];
        let expected = [
            "cargo fmt --all --check",
            "cargo clippy --workspace --locked --all-targets -- -D warnings",
            "cargo test --workspace --locked --no-fail-fast",
        ];
        assert_eq!(commands(&files), expected);
        assert!(detect(&files).notes.is_empty());
    }

    #[test]
    fn a_package_without_a_lock_file_gets_a_note() {
        let files = [("engine/Cargo.toml", PACKAGE)];
        assert_eq!(commands(&files)[2], "engine: cargo test --no-fail-fast");
        assert!(detect(&files).notes[0].contains("engine/Cargo.lock"));
    }

    #[test]
    fn a_no_break_space_in_toml_is_named_as_the_cause() {
        let detection = detect(&[("Cargo.toml", "[package]\nname =\u{a0}'a'")]);
        let problem = detection.problems.iter().next().unwrap();
        assert!(problem.hint.contains("line 2 has a no-break space"), "{problem:?}");
    }

    #[test]
    fn a_broken_manifest_is_reported_with_its_place_and_the_rest_goes_on() {
        let detection = detect(&[("Cargo.toml", "[package]\nname = a"), ("go.mod", ""), ("a.go", "")]);
        let problem = detection.problems.iter().next().unwrap();
        assert_eq!(
            (problem.file.to_str(), problem.at.map(|at| (at.line, at.column))),
            (Some("Cargo.toml"), Some((2, 8)))
        );
        assert_eq!(
            detection.checks.iter().map(|check| &*check.name).collect::<Vec<_>>(),
            ["gofmt", "go vet", "go test"]
        );
    }
}
