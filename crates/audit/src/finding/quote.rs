//! Checks a judge's findings by looking for their quotes in the files.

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

    /// Searches the file for the quote, and moves the finding to the occurrence nearest to its line.
    pub(crate) fn verify(&mut self, finding: &mut Finding) {
        let Some(file) = self.open(&finding.file) else { return };
        finding.file.clone_from(&file.name);
        let quote = single_spaced(finding.quote.as_deref().unwrap_or_default());
        if quote.is_empty() {
            return;
        }
        let claimed = finding.line.unwrap_or(1);
        let versions = [Some(&file.exact), file.redacted.as_ref()].into_iter().flatten();
        let spans = versions.flat_map(|lines| lines.occurrences(&quote));
        let nearest = spans.min_by_key(|span| claimed.abs_diff(span.start() + 1));
        if let Some(span) = nearest {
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
