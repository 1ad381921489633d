//! A fault at a place in a file, and whether the file bears it out.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ccaudit_sys::files::real_path;
use serde::{Deserialize, Serialize};

use crate::Context;
use ccaudit_git::slashed;

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_SOURCE_BYTES: usize = 200;
const MAX_MESSAGE_BYTES: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// From the project's root, once it has been checked.
    pub file: String,
    pub line: Option<usize>,
    pub quote: Option<String>,
    pub message: String,
    /// The tool's code for this kind of fault, such as `F401`.
    #[serde(skip)]
    pub rule: Option<String>,
    /// For a failing test: its full name, with its parameters.
    #[serde(skip)]
    pub test: Option<String>,
    /// The tool whose output this was read from.
    #[serde(skip)]
    pub tool: Option<String>,
    /// Its lines as a baseline knows them. `None` if the file does not bear the finding out.
    #[serde(skip)]
    pub source: Option<String>,
}

impl Finding {
    pub fn is_verified(&self) -> bool {
        self.source.is_some()
    }

    /// What this finding has in common with the same fault in another run. It holds no line number.
    pub fn key(&self) -> String {
        let parts = match (&self.test, &self.source) {
            (Some(test), _) => vec!["test", test],
            // Only a judge quotes, and a judge words the same fault differently each time.
            (None, Some(source)) if self.quote.is_some() => vec!["quote", &self.file, source],
            (None, source) => vec![
                "line",
                &self.file,
                source.as_deref().unwrap_or_default(),
                self.rule.as_deref().unwrap_or_default(),
                &self.message,
            ],
        };
        parts.join("\t")
    }
}

/// A file's lines, with each run of white space as one blank.
struct Lines {
    exact: Vec<String>,
    /// As a judge was shown them, if that differs.
    redacted: Option<Vec<String>>,
    /// It is a file of credentials, all of which may be secret.
    is_private: bool,
}

/// Checks the findings of one check against the project's files.
pub(crate) struct Verifier<'a> {
    context: &'a Context<'a>,
    cwd: PathBuf,
    opened: HashMap<String, Option<(String, Rc<Lines>)>>,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(context: &'a Context, cwd: &Path) -> Self {
        Self { context, cwd: real_path(cwd), opened: HashMap::new() }
    }

    /// Looks for the quote, and takes the place nearest to the line that was claimed.
    pub(crate) fn verify(&mut self, finding: &mut Finding) {
        let Some((file, lines)) = self.open(&finding.file) else { return };
        finding.file = file;
        let quote = normal(finding.quote.as_deref().unwrap_or_default());
        let places = [Some(&lines.exact), lines.redacted.as_ref()]
            .into_iter()
            .flatten()
            .flat_map(|it| places(it, &quote));
        let claimed = finding.line.unwrap_or(1);
        if let Some(span) =
            places.filter(|_| !quote.is_empty()).min_by_key(|it| claimed.abs_diff(it.start() + 1))
        {
            finding.line = Some(span.start() + 1);
            let sources = span.map(|index| lines.source(index)).filter(|source| !source.is_empty());
            finding.source = Some(sources.collect::<Vec<_>>().join("\n"));
        }
    }

    /// Reads `file:line: message`, with or without a column, as compilers, linters and grep print it.
    pub(crate) fn read(&mut self, printed: &str) -> Option<Finding> {
        let (name, line, message) = split_place(printed)?;
        let message = crate::keep_ends(message.to_owned(), MAX_MESSAGE_BYTES, |_| " […] ".to_owned());
        let finding = Finding {
            file: name.to_owned(),
            line: Some(line).filter(|line| *line > 0),
            message,
            ..Finding::default()
        };
        let Some((file, lines)) = self.open(name) else {
            let is_like_ours =
                name.contains(['.', '/']) && !name.contains(' ') && Path::new(name).is_relative();
            return is_like_ours.then_some(finding);
        };
        // Linters use line 0 for the whole file, and the line past the last for its end.
        let source = (line <= lines.exact.len() + 1).then(|| lines.source(line.wrapping_sub(1)));
        Some(Finding { file, source, ..finding })
    }

    fn open(&mut self, name: &str) -> Option<(String, Rc<Lines>)> {
        let crate::Tree { root, top, .. } = self.context.tree;
        let open = || {
            let places = [&self.cwd, root].map(|base| real_path(&base.join(name)));
            let is_fit =
                |place: &PathBuf| place.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES);
            let place = places
                .into_iter()
                .filter(|it| it.starts_with(top) || it.starts_with(&self.cwd))
                .find(is_fit)?;
            let text = String::from_utf8_lossy(&std::fs::read(&place).ok()?).into_owned();
            let split = |text: &str| text.trim_start_matches('\u{feff}').lines().map(normal).collect();
            let lines = Lines {
                exact: split(&text),
                redacted: ccaudit_secrets::redact(&text).map(|it| split(&it.text)),
                is_private: !(self.context.is_readable)(&place),
            };
            Some((slashed(&pathdiff::diff_paths(place, root)?).to_string(), Rc::new(lines)))
        };
        self.opened.entry(name.to_owned()).or_insert_with(open).clone()
    }
}

impl Lines {
    /// Fit to be committed: a hash stands in for a secret, and for the end of a long line.
    fn source(&self, index: usize) -> String {
        let exact = self.exact.get(index).map_or("", String::as_str);
        let shown = self.redacted.as_ref().map_or(exact, |lines| lines.get(index).map_or("", String::as_str));
        // A private key goes on below its first line, where the redacted text is left empty.
        let is_hidden = |below: &usize| {
            let shown = self.redacted.as_ref().and_then(|lines| lines.get(*below));
            shown.is_some_and(|it| {
                !it.contains(ccaudit_secrets::MARKER_START) && Some(it) != self.exact.get(*below)
            })
        };
        let rest = (index.saturating_add(1)..self.exact.len())
            .take_while(is_hidden)
            .map(|below| &*self.exact[below]);
        match &shown[..shown.floor_char_boundary(if self.is_private { 0 } else { MAX_SOURCE_BYTES })] {
            whole if whole == exact => whole.to_owned(),
            part => format!(
                "{part} #{:.12}",
                ccaudit_sys::hash::of([exact].into_iter().chain(rest).collect::<String>().as_bytes())
            ),
        }
    }
}

fn normal(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The lines that each occurrence of `quote` runs over.
fn places(lines: &[String], quote: &str) -> Vec<RangeInclusive<usize>> {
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

fn split_place(printed: &str) -> Option<(&str, usize, &str)> {
    fn number(text: &str) -> Option<(usize, &str)> {
        let (digits, rest) = text.split_once(':')?;
        Some((digits.parse().ok().filter(|_| !digits.starts_with('+'))?, rest))
    }
    let printed = printed.trim();
    let (name, (line, rest)) = printed
        .match_indices(':')
        .take(3)
        .find_map(|(at, _)| Some((&printed[..at], number(&printed[at + 1..])?)))?;
    let message = number(rest).map_or(rest, |(_, after_column)| after_column).trim();
    (!name.is_empty()).then_some((name, line, message))
}
