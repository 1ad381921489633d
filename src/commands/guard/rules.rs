//! `ccaudit guard rules`: lists each rule with its response in the current folder.

use std::fmt::Write;
use std::process::ExitCode;

use ccaudit_guard::Rule;

use super::painted;
use crate::guard_setup::GuardSetup;
use crate::output::text::printable_line;
use crate::output::{Paint, Stdout};
use crate::{folders, settings};

pub(super) fn execute() -> anyhow::Result<ExitCode> {
    let (setup, paint) = (GuardSetup::here()?, Paint::stdout());
    let width = Rule::all().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut text = String::new();
    for rule in Rule::all() {
        let response = setup.settings.response(rule, &setup.surroundings.cwd);
        let default = rule.default_response();
        let mut note = if response == default {
            String::new()
        } else {
            paint.dim(&format!(" (by default: {})", default.name()))
        };
        if let Some(origin) = setup.settings.origin_of(rule, &setup.surroundings.cwd) {
            note += &paint.dim(&format!(" (set in {})", printable_line(origin)));
        }
        writeln!(
            text,
            "{}  {}  {}{note}",
            paint.bold(&format!("{:width$}", rule.id)),
            painted(response, paint),
            rule.summary
        )?;
    }
    let origins = settings::origins(&folders::current()?);
    if !origins.is_empty() {
        writeln!(text, "\nSettings come from:")?;
    }
    for origin in origins {
        writeln!(text, "  {}", printable_line(&origin))?;
    }
    Stdout::print_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
