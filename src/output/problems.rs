//! Shows mistakes in the user's files.

use std::fmt::Write;
use std::path::Path;

use ccaudit_config::{Problem, Severity};

use super::Paint;
use super::text::printable_line;

pub(crate) fn print<'a>(problems: impl IntoIterator<Item = &'a Problem>, here: &Path) {
    let mut problems = problems.into_iter().peekable();
    if problems.peek().is_some() {
        super::to_stderr(&render(problems, here, Paint::stderr()));
    }
}

/// Paths are shown from `here`, as `file:line:column`, which editors and terminals can open.
pub(crate) fn render<'a>(problems: impl Iterator<Item = &'a Problem>, here: &Path, paint: Paint) -> String {
    let mut text = String::new();
    for problem in problems {
        let file = problem.file.strip_prefix(here).ok().filter(|path| !path.as_os_str().is_empty());
        let mut place = printable_line(&file.unwrap_or(&problem.file).to_string_lossy());
        if let Some(at) = problem.at {
            let _ = write!(place, ":{}:{}", at.line, at.column);
        }
        let severity = match problem.severity {
            Severity::Error => paint.red("error:"),
            Severity::Warning => paint.yellow("warning:"),
        };
        let _ = writeln!(text, "{}: {severity} {}", paint.bold(&place), printable_line(&problem.message));
        if !problem.excerpt.trim().is_empty() {
            let _ = writeln!(text, "  {} {}", paint.dim("|"), printable_line(&problem.excerpt));
        }
        let _ = writeln!(text, "  {} {}", paint.cyan("hint:"), printable_line(&problem.hint));
    }
    text
}

/// For a problem that ends a command.
pub(crate) fn as_error(problem: Problem) -> anyhow::Error {
    anyhow::anyhow!(to_one_line(&problem))
}

pub(crate) fn to_one_line(problem: &Problem) -> String {
    let place = problem.at.map(|at| format!(":{}:{}", at.line, at.column)).unwrap_or_default();
    format!("{}{place}: {}; {}", problem.file.display(), problem.message, problem.hint)
}
