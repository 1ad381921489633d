//! A finished run, for programs. Each format keeps errors apart from failures.

mod github;
mod json;
mod junit;
mod sarif;

use std::path::Path;

use ccaudit_audit::{Check, Conclusion, Finding, Plan, Report, Tree};
use ccaudit_config::{Problem, Problems, Severity};

pub(crate) use json::{VERSION, problem as problem_json};

use super::Stdout;
use crate::cli::Format;

/// The plan is empty if the audit's mistakes kept it from running.
pub(crate) struct Results<'a> {
    pub(crate) audit: &'a str,
    pub(crate) plan: &'a Plan,
    pub(crate) report: &'a Report,
    pub(crate) problems: &'a Problems,
    pub(crate) tree: &'a Tree,
}

/// Prints nothing for a format that is meant for people.
pub(crate) fn publish(format: Format, results: &Results) -> anyhow::Result<()> {
    match format {
        Format::Json => Stdout::print_all(&format!("{:#}\n", json::render(results))),
        Format::Sarif => Stdout::print_all(&format!("{:#}\n", sarif::render(results))),
        Format::Junit => Stdout::print_all(&junit::render(results)?),
        Format::Github => github::publish(results),
        Format::Interactive | Format::Plain | Format::Hook => Ok(()),
    }
}

impl Results<'_> {
    fn checks(&self) -> impl Iterator<Item = (&Check, &Conclusion)> {
        self.plan.checks.iter().zip(&self.report.conclusions)
    }

    fn mistakes(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    /// CI systems name files from the top of the repository.
    fn in_repository(&self, file: &Path) -> String {
        relative(file, &self.tree.top)
    }

    /// `None` unless the file bears the finding out.
    fn place(&self, finding: &Finding) -> Option<(String, usize)> {
        let file = ccaudit_sys::files::real_path(&self.tree.root.join(&finding.file));
        finding.is_verified().then(|| (self.in_repository(&file), finding.line.unwrap_or(1)))
    }
}

pub(crate) fn relative(file: &Path, folder: &Path) -> String {
    let inside =
        file.strip_prefix(folder).map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
    inside.unwrap_or(file).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
