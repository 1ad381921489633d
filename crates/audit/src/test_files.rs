//! Decides whether a change could weaken the tests. In doubt the answer is yes, which costs only one call to a judge.

use crate::file_roles::Role;

/// The starts of the names of files that say, among other things, which tests run and what counts as a pass.
const SETTINGS_FILES: [&str; 21] = [
    "package.json",
    "pyproject.toml",
    "setup.cfg",
    "noxfile.py",
    ".coveragerc",
    "Makefile",
    "justfile",
    "Cargo.toml",
    "nextest.toml",
    "tsconfig",
    "vite.config.",
    "playwright.config.",
    "cypress.config.",
    "karma.conf.",
    ".mocharc",
    ".nycrc",
    ".rspec",
    "phpunit.xml",
    "pom.xml",
    "build.gradle",
    "CMakeLists.txt",
];

/// What opens the tests that lie in a source file: Rust's, Vitest's, Zig's, and Python's doctests.
const INLINE_TEST_OPENINGS: [&str; 6] =
    ["#[cfg(test)]", "#[test]", "::test]", "import.meta.vitest", "\ntest \"", ">>> "];
/// An edit shows only a few lines, which in a Rust test may be no more than these.
const RUST_TEST_WORDS: [&str; 3] = ["assert", "#[ignore", "#[should_panic"];

/// Whether a file is a test, a check, a baseline or test configuration. `path` is relative to the project and uses
/// `/`.
pub(crate) fn affects_tests(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    Role::of(path).is_some() || SETTINGS_FILES.iter().any(|start| name.starts_with(start))
}

/// Whether a command line holds the path of such a file. A bare word, as in `npm test`, is no path.
pub(crate) fn is_named_in(command: &str) -> bool {
    let mut words =
        command.split(|character: char| character.is_whitespace() || "\"'`;|&<>()=,".contains(character));
    words.any(|word| word.contains(['.', '/', '\\']) && affects_tests(&word.replace('\\', "/")))
}

/// Whether these lines of the file at `path` may be part of a test inside a source file.
pub(crate) fn may_be_inline_test(path: &str, lines: &str) -> bool {
    let is_rust = path.rsplit_once('.').is_some_and(|(_, extension)| extension == "rs");
    !inline_tests(lines).is_empty() || is_rust && RUST_TEST_WORDS.iter().any(|word| lines.contains(word))
}

/// A source file from its first test to its end.
pub(crate) fn inline_tests(text: &str) -> &str {
    let start = INLINE_TEST_OPENINGS.iter().filter_map(|opening| text.find(opening)).min();
    &text[start.unwrap_or(text.len())..]
}
