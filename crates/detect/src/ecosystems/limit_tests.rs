//! Manifests that are huge, or that expand without end. Each is refused or cut short, and the user is told.

use ccaudit_config::MAX_JSON_VALUES;

use super::test_project::{commands, detect, left_out};
use crate::limits::{MAX_ENTRIES, MAX_SCRIPT_BYTES};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn package(scripts: &str) -> String {
    format!(r#"{{"scripts": {{{scripts} "test": "jest"}}}}"#)
}

#[test]
fn a_manifest_over_a_limit_is_reported_and_the_others_still_count() {
    let words = |prefix: &str| lines(2000, |number| format!("{prefix}{number} "));
    for (file, text) in [
        ("package.json", package(&lines(MAX_ENTRIES, |number| format!(r#""s{number}": "a","#)))),
        ("package.json", format!(r#"{{"a": [{}1]}}"#, "1,".repeat(MAX_JSON_VALUES))),
        ("pyproject.toml", format!("a = [{}]", "1,".repeat(60_000))),
        ("pyproject.toml", "\n".repeat(2 << 20)),
        (".pre-commit-config.yaml", format!("repos: [{{hooks: [{}]}}]", "{id: a},".repeat(MAX_ENTRIES + 1))),
        ("Makefile", format!("A := x\n{}test:\n\tpytest\n", "A := $(A)$(A)\n".repeat(60))),
        ("Makefile", format!("{}: {}\n", words("t"), words("p"))),
        ("Makefile", format!("{}:\n{}", words("t"), "\techo\n".repeat(2000))),
    ] {
        let detection = detect(&[(file, &text), ("go.mod", "")]);
        let problems: Vec<_> = detection.problems.iter().collect();
        let [problem] = problems[..] else { panic!("{file}: {problems:?}") };
        assert!(problem.file.ends_with(file) && problem.message.contains("limit"), "{problem:?}");
        assert_eq!(detection.checks.len(), 3, "{file}");
    }
}

#[test]
fn a_script_that_is_too_long_or_too_deep_is_left_out() {
    for script in ["true && ".repeat(MAX_SCRIPT_BYTES / 8) + "eslint", "yarn ".repeat(1000) + "eslint"] {
        let manifest = package(&format!(r#""lint": "{script}","#));
        let files = [("package.json", manifest.as_str())];
        assert_eq!(commands(&files), ["npm test"]);
        assert_eq!(
            left_out(&files),
            ["`lint` in package.json: it runs something that could not be followed"]
        );
    }
}

#[test]
fn scripts_that_all_call_each_other_are_followed_only_up_to_the_limit() {
    let manifest = package(&lines(50, |number| format!(r#""lint:{number}": "run-s lint:*","#)));
    let files = [("package.json", manifest.as_str())];
    let detection = detect(&files);
    assert!(detection.notes.iter().any(|note| note.contains("50000 commands")), "{:?}", detection.notes);
    assert_eq!(detection.checks[0].command, "npm test");
}

#[test]
fn removals_in_a_large_project_are_checked_only_up_to_the_limit() {
    let names: Vec<String> = (0..5_000).map(|number| format!("src/{number}.js")).collect();
    let notes = |operand: &dyn Fn(usize) -> String| {
        let manifest = package(&format!(r#""lint": "rm -f {} && eslint .","#, lines(3_000, operand)));
        let files = names.iter().map(|name| (name.as_str(), "")).chain([("package.json", manifest.as_str())]);
        detect(&files.collect::<Vec<_>>())
            .notes
            .iter()
            .filter(|note| note.contains("some were not read"))
            .count()
    };
    assert_eq!(notes(&|number| format!("{number}.log ")), 0);
    assert_eq!(notes(&|number| format!("**/*.{number} ")), 1);
}

#[test]
fn a_pattern_that_is_too_large_to_compile_counts_as_a_removal_of_source() {
    let manifest = package(&format!(r#""lint": "rm -f {} && eslint .","#, "*a?".repeat(40_000)));
    assert_eq!(commands(&[("package.json", manifest.as_str())]), ["npm test", "eslint ."]);
}

#[test]
fn the_test_target_is_found_among_too_many_others() {
    let makefile = lines(MAX_ENTRIES, |number| format!("t{number}:\n\techo\n")) + "test:\n\tpytest\n";
    let detection = detect(&[("Makefile", &makefile), ("PATH/make", "")]);
    assert_eq!(detection.checks[0].command, "make test");
    assert!(detection.notes[0].contains("2001 targets"), "{:?}", detection.notes);
}
