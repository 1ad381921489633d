//! Errors and warnings about the files that users write.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::Position;

/// A generated file can repeat one mistake on every line, and each problem holds a copy of its line.
const MAX_PROBLEMS_PER_FILE: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

/// A mistake in a file that the user wrote.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub file: PathBuf,
    pub at: Option<Position>,
    pub severity: Severity,
    pub message: String,
    pub hint: String,
    /// The line at `at`, as written.
    pub excerpt: String,
}

impl Problem {
    /// An error about a file or folder as a whole.
    pub fn about(file: &Path, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            at: None,
            severity: Severity::Error,
            message: message.into(),
            hint: hint.into(),
            excerpt: String::new(),
        }
    }

    #[must_use]
    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}

/// Problems in the order of their files and lines, each once.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    all: BTreeSet<Problem>,
    /// How many problems with a position each file has. Errors are counted apart, so warnings never crowd one out.
    counts: HashMap<(PathBuf, Severity), usize>,
}

impl Problems {
    /// Adds a problem. Past the limit for one file, a single note stands for all further ones.
    pub fn add(&mut self, problem: Problem) {
        if problem.at.is_none() || self.all.contains(&problem) {
            self.all.insert(problem);
            return;
        }
        let count = self.counts.entry((problem.file.clone(), problem.severity)).or_default();
        *count += 1;
        if *count <= MAX_PROBLEMS_PER_FILE {
            self.all.insert(problem);
        } else {
            let message =
                format!("this file has over {MAX_PROBLEMS_PER_FILE} mistakes, and the rest are not shown");
            let note =
                Problem::about(&problem.file, message, "fix those that are shown, and run the command again");
            self.all.insert(Problem { severity: problem.severity, ..note });
        }
    }

    pub fn has_errors(&self) -> bool {
        self.iter().any(|problem| problem.severity == Severity::Error)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.all.iter()
    }
}

/// The candidate that `typed` is most likely a typo or an abbreviation of, for a "did you mean" hint.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    let tolerance = (typed.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (candidate, candidate.to_lowercase()))
        .map(|(candidate, lower)| {
            let abbreviated = typed.len() >= 3 && lower.starts_with(&typed);
            let distance = strsim::osa_distance(&typed, &lower);
            (if abbreviated { distance.min(tolerance) } else { distance }, candidate)
        })
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}
