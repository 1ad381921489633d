//! What a baseline stores about one check's failure.

mod size;

use std::collections::{BTreeMap, BTreeSet};

use crate::Finding;
use crate::text::short_hash;
pub use size::BaselineTooLarge;
pub(crate) use size::{MAX_BASELINE_MIB, Size};

const MAX_TEXT_BYTES: usize = 200;

/// How often each finding was made.
pub(crate) type Counts = BTreeMap<Identity, usize>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record {
    /// The record is of format 1, so its findings have only a file and a source line.
    pub(crate) is_format_1: bool,
    pub(crate) findings: Counts,
    /// The exit statuses. There are several if the check is in the baselines of several audits.
    pub(crate) statuses: BTreeSet<i32>,
    /// The masked lines of output that were not findings, each with the number of failures that it reported.
    pub(crate) lines: BTreeMap<String, usize>,
}

/// The parts by which a finding is recognised in a later run. A part that does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Identity {
    pub(crate) test: Box<str>,
    /// From the project's root.
    pub(crate) file: Box<str>,
    pub(crate) source: Box<str>,
    pub(crate) rule: Box<str>,
    pub(crate) message: Box<str>,
}

impl Identity {
    /// Returns `None` for a finding that could not be verified in its file, which a baseline never accepts.
    pub(crate) fn of(finding: &Finding) -> Option<Self> {
        if let Some(test) = &finding.test {
            return Some(Self { test: test.as_str().into(), ..Self::default() });
        }
        Some(Self {
            rule: finding.rule.as_deref().unwrap_or_default().into(),
            message: stored_text(&finding.stable_message, finding.is_on_secret).into(),
            ..Self::of_line(finding)?
        })
    }

    /// The identity that format 1 uses: only the file and the source line.
    pub(crate) fn of_line(finding: &Finding) -> Option<Self> {
        Some(Self {
            file: finding.file.as_str().into(),
            source: finding.source.as_deref()?.into(),
            ..Self::default()
        })
    }
}

impl Record {
    pub(crate) fn size(&self) -> Size {
        let text_bytes = |identity: &Identity| {
            let Identity { test, file, source, rule, message } = identity;
            test.len() + file.len() + source.len() + rule.len() + message.len()
        };
        Size {
            entries: self.findings.len() + self.lines.len(),
            text_bytes: self.findings.keys().map(text_bytes).chain(self.lines.keys().map(String::len)).sum(),
        }
    }

    /// Adds what another baseline knows of the same check. Format 2 is the stricter, so it replaces format 1.
    pub(crate) fn merge(&mut self, other: Self) {
        if self.is_format_1 != other.is_format_1 {
            if self.is_format_1 {
                *self = other;
            }
            return;
        }
        keep_larger(&mut self.findings, other.findings);
        keep_larger(&mut self.lines, other.lines);
        self.statuses.extend(other.statuses);
    }
}

/// Merges `more` into `counts`, keeping the larger count for each key.
pub(crate) fn keep_larger<K: Ord>(
    counts: &mut BTreeMap<K, usize>,
    more: impl IntoIterator<Item = (K, usize)>,
) {
    for (key, count) in more {
        let known = counts.entry(key).or_default();
        *known = count.max(*known);
    }
}

/// Makes text safe to commit. A hash replaces the end of a long text, and all of one that may be secret.
pub(crate) fn stored_text(text: &str, may_be_secret: bool) -> String {
    if may_be_secret && !text.is_empty() {
        short_hash(text)
    } else if text.len() > MAX_TEXT_BYTES {
        format!("{} {}", &text[..text.floor_char_boundary(MAX_TEXT_BYTES)], short_hash(text))
    } else {
        text.to_owned()
    }
}
