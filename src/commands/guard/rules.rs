use std::fmt::Write;
use std::process::ExitCode;

use ccaudit_guard::Rule;

use super::painted;
use crate::guard_setup::GuardSetup;
use crate::output::{Paint, Stdout};

pub(super) fn execute() -> anyhow::Result<ExitCode> {
    let (setup, paint) = (GuardSetup::here()?, Paint::stdout());
    let width = Rule::all().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut text = String::new();
    for rule in Rule::all() {
        let response = setup.settings.response(rule, &setup.surroundings.cwd);
        let default = rule.default_response();
        let note = if response == default {
            String::new()
        } else {
            paint.dim(&format!(" (by default: {})", default.name()))
        };
        writeln!(
            text,
            "{}  {}  {}{note}",
            paint.bold(&format!("{:width$}", rule.id)),
            painted(response, paint),
            rule.summary
        )?;
    }
    Stdout::print_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
