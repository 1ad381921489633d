//! Recognises tests, checks and baselines by their paths.

use serde::{Deserialize, Serialize};

const TEST_FOLDERS: [&str; 7] = ["test", "tests", "__tests__", "spec", "specs", "e2e", "testdata"];
const CHECK_FOLDERS: [&str; 3] = [".ccaudit", ".husky", ".circleci"];
/// The starts of the names of linters' and test runners' own settings.
const CHECK_FILES: [&str; 14] = [
    ".pre-commit-config.",
    ".gitlab-ci.",
    ".eslintrc",
    "eslint.config.",
    "biome.json",
    "jest.config.",
    "vitest.config.",
    "pytest.ini",
    "tox.ini",
    "mypy.ini",
    "ruff.toml",
    ".flake8",
    "clippy.toml",
    ".golangci.",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Baseline,
    Check,
    Test,
}

impl Role {
    /// The role of the file at `path`, which is relative to the project and uses `/`.
    pub fn of(path: &str) -> Option<Self> {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_in = |names: &[&str]| folders.split('/').any(|folder| names.contains(&folder));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let has_word = |words: &[&str]| stem.split(['.', '_', '-']).any(|word| words.contains(&word));
        let is_data = ["json", "xml", "neon", "txt", "yml", "yaml", "toml"].contains(&extension);
        let is_test_name = has_word(&["test", "tests", "conftest"])
            || [".spec", "_spec", "Test", "Tests"].iter().any(|end| stem.ends_with(end));
        if is_data && has_word(&["baseline", "suppressions"]) {
            Some(Self::Baseline)
        } else if is_in(&CHECK_FOLDERS)
            || folders.ends_with(".github/workflows")
            || CHECK_FILES.iter().any(|start| name.starts_with(start))
        {
            Some(Self::Check)
        } else {
            (is_in(&TEST_FOLDERS) || is_test_name || extension == "snap").then_some(Self::Test)
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Check => "check",
            Self::Test => "test",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Role::{self, Baseline, Check, Test};

    #[test]
    fn the_role_follows_from_the_path() {
        for (path, role) in [
            (".ccaudit/audits/a/baseline.json", Some(Baseline)),
            ("eslint-suppressions.json", Some(Baseline)),
            (".ccaudit/audits/a/tests.sh", Some(Check)),
            (".github/workflows/ci.yml", Some(Check)),
            ("web/jest.config.js", Some(Check)),
            ("tests/cart.py", Some(Test)),
            ("test_cart.py", Some(Test)),
            ("src/cart.spec.ts", Some(Test)),
            ("src/CartTest.java", Some(Test)),
            ("src/baseline.rs", None),
            ("src/workflows/latest.py", None),
        ] {
            assert_eq!(Role::of(path), role, "{path}");
        }
    }
}
