//! The header of a pytest run, and the progress that it prints while tests run.

use super::{SESSION_START, banner};

const HEADER_STARTS: &[&str] = &[
    "platform ",
    "cachedir: ",
    "configfile: ",
    "testpaths: ",
    "plugins: ",
    "collecting ",
    "collected ",
    "asyncio: ",
    "django: ",
    "benchmark: ",
    "hypothesis profile ",
    "timeout: ",
    "timeout method: ",
    "timeout func_only: ",
    "Using --random",
    "created: ",
    "scheduling tests via ",
    "bringing up nodes",
    "run-last-failure: ",
    // The same failure is repeated under the table of coverage.
    "ERROR: Coverage failure: ",
];
const OUTCOMES: &[&str] = &["PASSED", "FAILED", "ERROR", "SKIPPED", "XFAIL", "XPASS", "RERUN"];

#[derive(Default)]
pub(super) struct Progress {
    pub root: Option<String>,
    /// Whether the progress reached 100%.
    pub is_complete: bool,
    /// The number of tests that ran, counted from the marks that `-q` prints.
    pub run: usize,
    pub failed: usize,
    has_percentage: bool,
    has_tests: bool,
}

impl Progress {
    /// Returns whether the line is pytest's own, and not a test's.
    pub(super) fn read(&mut self, text: &str) -> bool {
        if let Some(root) = text.strip_prefix("rootdir: ") {
            // Before version 7.3, the line goes on with ", configfile: ".
            self.root = root.split(", ").next().map(str::to_owned);
            return true;
        }
        if let Some(start) = without_percentage(text) {
            self.has_percentage = true;
            self.is_complete |= text.ends_with("[100%]");
            if is_marks(start) {
                self.run += start.matches(['.', 'F', 'x', 'X']).count();
                self.failed += start.matches(['F', 'E']).count();
            }
            return true;
        }
        let last_word = text.rsplit(' ').next().unwrap_or(text);
        let is_test = is_marks(text)
            || OUTCOMES.contains(&text)
            || text.contains(".py::")
            || text.ends_with(".py")
            || text.contains(".py ") && is_marks(last_word);
        self.has_tests |= is_test;
        is_test
            || text.contains(SESSION_START)
            || HEADER_STARTS.iter().any(|start| text.starts_with(start))
            || text.starts_with("[gw") && !text.contains("node down")
            || text.contains(" worker") && text.ends_with(']')
            || banner(text, '-')
                .is_some_and(|title| title.starts_with("generated ") || title.starts_with("live log"))
    }

    /// With `-s`, tests write straight to both streams, and pytest prints no percentages.
    pub(super) fn is_uncaptured(&self) -> bool {
        self.has_tests && !self.has_percentage
    }
}

/// A line of progress from `-q`: `..F.s   [ 40%]`.
pub(super) fn is_quiet_line(text: &str) -> bool {
    without_percentage(text).is_some_and(is_marks)
}

pub(super) fn is_marks(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| b".FEsxXRu,-y".contains(&byte)) && !text.starts_with("--")
}

/// What stands before the `[ 40%]` or `[ 4/10]` that ends a line.
fn without_percentage(text: &str) -> Option<&str> {
    let (start, inside) = text.strip_suffix(']')?.rsplit_once('[')?;
    let is_count = inside.contains(['%', '/']) && inside.bytes().all(|byte| b" %/0123456789".contains(&byte));
    is_count.then(|| start.trim_end())
}
