//! Checks a judge's findings by looking for their quotes in the files.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;

use super::Finding;
use super::source_file::{SourceFile, is_auditable};
use crate::Context;
use crate::text::single_spaced;

pub(crate) struct Verifier<'a> {
    context: &'a Context<'a>,
    cwd: PathBuf,
    /// The file that was opened last. A judge lists the findings of one file together.
    latest: Option<(PathBuf, SourceFile)>,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(context: &'a Context, cwd: &Path) -> Self {
        Self { context, cwd: real_path(cwd), latest: None }
    }

    /// Looks for the quote, and takes the place nearest to the line that was claimed.
    pub(crate) fn verify(&mut self, finding: &mut Finding) {
        let Some(file) = self.open(&finding.file) else { return };
        finding.file.clone_from(&file.name);
        let quote = single_spaced(finding.quote.as_deref().unwrap_or_default());
        if quote.is_empty() {
            return;
        }
        let claimed = finding.line.unwrap_or(1);
        let versions = [Some(&file.exact), file.redacted.as_ref()].into_iter().flatten();
        let spans = versions.flat_map(|lines| occurrences(lines, &quote));
        if let Some(span) = spans.min_by_key(|span| claimed.abs_diff(span.start() + 1)) {
            finding.line = Some(span.start() + 1);
            let sources = span.map(|index| file.source(index)).filter(|source| !source.is_empty());
            finding.source = Some(sources.collect::<Vec<_>>().join("\n"));
        }
    }

    fn open(&mut self, name: &str) -> Option<&mut SourceFile> {
        let paths = [&self.cwd, &self.context.tree.root].map(|folder| real_path(&folder.join(name)));
        let path = paths.into_iter().find(|path| is_auditable(path, &self.cwd, self.context))?;
        if self.latest.as_ref().is_none_or(|(latest, _)| *latest != path) {
            self.latest = SourceFile::open(&path, self.context).map(|file| (path, file));
        }
        self.latest.as_mut().map(|(_, file)| file)
    }
}

/// The indexes of the lines that each occurrence of `quote` runs over.
fn occurrences(lines: &[String], quote: &str) -> Vec<RangeInclusive<usize>> {
    let (mut joined, mut starts) = (String::new(), Vec::new());
    for line in lines {
        starts.push(joined.len());
        joined.extend([line.as_str(), if line.is_empty() { "" } else { " " }]);
    }
    let line_of = |offset: usize| starts.partition_point(|start| *start <= offset).saturating_sub(1);
    joined
        .match_indices(quote)
        .map(|(at, _)| line_of(at)..=line_of(at + quote.len().saturating_sub(1)))
        .collect()
}
