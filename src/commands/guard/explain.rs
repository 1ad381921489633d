//! `ccaudit guard explain`: shows a command's effects and the guard's verdict, without running it.

use std::fmt::Write;
use std::process::ExitCode;

use ccaudit_agent::Operation;
use ccaudit_guard::{Assessment, Response};

use super::painted;
use crate::guard_setup::GuardSetup;
use crate::output::text::printable_line;
use crate::output::{Paint, Stdout};

const MAX_EFFECTS_SHOWN: usize = 100;

pub(super) fn execute(command: &str) -> anyhow::Result<ExitCode> {
    let (setup, call, paint) = (GuardSetup::here()?, [Operation::Shell(command.to_owned())], Paint::stdout());
    let Assessment { effects, at_risk, verdict } = setup.guard().assess(&call);
    let mut text = format!("{}\n", paint.bold("Effects"));
    for effect in effects.iter().take(MAX_EFFECTS_SHOWN) {
        writeln!(text, "  {}", printable_line(effect))?;
    }
    match effects.len() {
        0 => text += "  none\n",
        all if all > MAX_EFFECTS_SHOWN => writeln!(text, "  … and {} more", all - MAX_EFFECTS_SHOWN)?,
        _ => {}
    }
    if !at_risk.is_empty() {
        writeln!(text, "\n{}", paint.bold("At risk"))?;
    }
    for file in at_risk.files.iter().take(MAX_EFFECTS_SHOWN) {
        writeln!(text, "  {}", printable_line(&file.path))?;
    }
    if at_risk.files.len() > MAX_EFFECTS_SHOWN {
        writeln!(text, "  … and {} more", at_risk.files.len() - MAX_EFFECTS_SHOWN)?;
    }
    if let Some(cause) = at_risk.unknown {
        writeln!(text, "  unknown: {cause}")?;
    }
    if !verdict.findings.is_empty() {
        writeln!(text, "\n{}", paint.bold("Findings"))?;
    }
    for finding in &verdict.findings {
        let what = printable_line(&format!("[{}] `{}` {}.", finding.rule, finding.part, finding.effect));
        writeln!(text, "  {}  {what}", painted(finding.response, paint))?;
        for line in [&finding.why, &finding.instead].into_iter().filter(|line| !line.is_empty()) {
            writeln!(text, "        {}", printable_line(line))?;
        }
    }
    let meaning = match verdict.response() {
        Response::Off => "no objection; your own permission rules decide",
        Response::Warn => "warn; the model is told, and your own permission rules decide",
        Response::Ask => "ask; it runs only if you confirm it",
        Response::Deny => "deny; it does not run",
    };
    Stdout::print_all(&format!("{text}\n{} {meaning}\n", paint.bold("Verdict:")))?;
    Ok(ExitCode::SUCCESS)
}
