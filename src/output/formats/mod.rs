//! The output formats for programs: JSON, SARIF, JUnit and GitHub. Each keeps errors apart from failures.

mod github;
mod json;
mod junit;
mod sarif;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use ccaudit_audit::{Check, CheckResult, Finding, Plan, Project, Report, Tree, Verdict};
use ccaudit_config::{Problem, Problems, Severity};
use serde::Serialize;

pub(crate) use json::{VERSION, problem as problem_json};

use super::Format;
use super::{Stdout, findings};

/// A finished run. The plan is empty if errors in the audit's files kept it from running.
pub(crate) struct Results<'a> {
    pub(crate) audit: &'a str,
    pub(crate) plan: &'a Plan,
    pub(crate) report: &'a Report,
    pub(crate) problems: &'a Problems,
    pub(crate) tree: &'a Tree,
    pub(crate) project: &'a Project,
    /// Paths relative to the project's root.
    pub(crate) changed_audit_files: &'a [String],
}

/// Prints nothing for a format that is meant for people.
pub(crate) fn publish(format: Format, results: &Results) -> anyhow::Result<()> {
    match format {
        Format::Json => Stdout::stream(|out| write_json(out, &json::document(results))),
        Format::Sarif => Stdout::stream(|out| write_json(out, &sarif::document(results))),
        Format::Junit => Stdout::print_all(&junit::render(results)?),
        Format::Github => github::publish(results),
        Format::Interactive | Format::Plain | Format::Hook => Ok(()),
    }
}

pub(crate) fn write_sarif(file: &Path, results: &Results) -> anyhow::Result<()> {
    Ok(write_json(&mut fs_err::File::create(file)?, &sarif::document(results))?)
}

/// Writes a document as it is serialised, because its text can be several times the size of the findings.
fn write_json(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    serde_json::to_writer_pretty(&mut out, document)?;
    writeln!(out)?;
    out.flush()
}

impl Results<'_> {
    fn checks(&self) -> impl Iterator<Item = (&Check, &CheckResult)> {
        self.plan.checks.iter().zip(&self.report.results)
    }

    fn mistakes(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    /// CI systems name files from the top of the repository.
    fn in_repository(&self, file: &Path) -> String {
        relative(file, &self.tree.top)
    }

    /// The file's path in the repository with symbolic links resolved, because GitHub cannot follow them. `None` for
    /// a file outside the repository.
    fn behind_links(&self, file: &Path) -> Option<String> {
        let file = self.project.in_working_tree(&ccaudit_sys::files::real_path(file));
        file.starts_with(&self.tree.top).then(|| self.in_repository(&file))
    }

    /// A failure as CI systems show it: each finding by itself, and then the rest.
    fn entries<'v>(&self, check: &Check, verdict: &'v Verdict) -> Vec<Entry<'v>> {
        let mut entries = Vec::new();
        for finding in verdict.findings.iter().filter(|finding| findings::is_separate_entry(finding)) {
            let place = self.place(finding);
            let text = if place.is_some() {
                findings::description(finding)
            } else {
                findings::with_location(finding)
            };
            entries.push(Entry {
                place,
                text,
                finding: Some(finding),
                level: level(check.only_warns || finding.is_warning),
            });
        }
        entries.extend(findings::remainder(verdict).map(|text| Entry {
            place: None,
            text,
            finding: None,
            level: level(check.only_warns),
        }));
        entries
    }

    /// The finding's file and line. `None` unless the finding was verified against that file.
    fn place(&self, finding: &Finding) -> Option<(String, usize)> {
        if !finding.is_verified() {
            return None;
        }
        Some((self.behind_links(&self.tree.root.join(&finding.file))?, finding.line.unwrap_or(1)))
    }
}

/// One result in SARIF, or one annotation on GitHub.
struct Entry<'a> {
    /// A file from the top of the repository, and a line.
    place: Option<(String, usize)>,
    text: String,
    finding: Option<&'a Finding>,
    level: &'static str,
}

/// SARIF, GitHub and our JSON use the same words.
fn level(is_warning: bool) -> &'static str {
    if is_warning { "warning" } else { "error" }
}

pub(crate) fn relative(file: &Path, folder: &Path) -> String {
    let inside =
        file.strip_prefix(folder).map(|rest| if rest.as_os_str().is_empty() { Path::new(".") } else { rest });
    inside.unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
