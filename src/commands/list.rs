use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Context;
use ccaudit_audit::{Check, Kind, Plan, Project};
use ccaudit_config::Problems;

use super::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Paint, Stdout, problems};

/// Names longer than this do not push the other columns aside.
const MAX_NAME_COLUMN: usize = 36;

pub(crate) fn execute() -> anyhow::Result<ExitCode> {
    let here = std::env::current_dir().context("the current folder is gone")?;
    let project = match Project::find(&here) {
        Ok(project) => project,
        Err(problem) => {
            problems::print([&problem], &here);
            return Ok(ExitCode::FAILURE);
        }
    };
    log::debug!("project: {}", project.dir.display());
    let paint = Paint::stdout();
    let mut sections = Vec::new();
    let mut all_load = true;
    for name in project.audit_names()? {
        let mut found = Problems::default();
        let plan = ccaudit_audit::load(&project, &name, &mut found);
        let (state, rows) = match found.has_errors() {
            true => (paint.red("cannot run"), String::new()),
            false => (paint.dim(&count(plan.checks.len(), "check")), rows(&plan, paint)),
        };
        all_load &= !found.has_errors();
        let faults = textwrap::indent(&problems::render(found.iter(), &here, paint), "  ");
        sections.push(format!("{}  {state}\n{rows}{faults}", paint.bold(&printable_line(&name))));
    }
    if sections.is_empty() {
        sections.push(
            "No audits yet. An audit is a folder in .ccaudit/audits/ with a file audit.yaml.\n".to_owned(),
        );
    }
    Stdout::print_all(&sections.join("\n"))?;
    Ok(exit_code(all_load))
}

fn rows(plan: &Plan, paint: Paint) -> String {
    let name = |check: &Check| printable_line(&check.label);
    let kind = |check: &Check| match &check.kind {
        Kind::Shell { .. } => "shell".to_owned(),
        Kind::Agent { model, .. } => format!("agent ({})", printable_line(model)),
    };
    let widest = |column: &dyn Fn(&Check) -> String| {
        plan.checks.iter().map(|check| console::measure_text_width(&column(check))).max().unwrap_or(0)
    };
    let (name_width, kind_width) = (widest(&name).min(MAX_NAME_COLUMN), widest(&kind));
    let pad = |text: &str, width| console::pad_str(text, width, console::Alignment::Left, None).into_owned();

    let mut rows = String::new();
    for check in &plan.checks {
        let mut notes: Vec<String> = check.description.iter().map(|text| printable_line(text)).collect();
        match &check.prerequisites[..] {
            [] => {}
            few @ ([_] | [_, _] | [_, _, _]) => {
                let names: Vec<String> = few.iter().map(|&index| name(&plan.checks[index])).collect();
                notes.push(paint.dim(&format!("(after {})", names.join(", "))));
            }
            many => notes.push(paint.dim(&format!("(after {} checks)", many.len()))),
        }
        let row = format!(
            "  - {}  {}  {}",
            pad(&name(check), name_width),
            pad(&paint.dim(&kind(check)), kind_width),
            notes.join(" ")
        );
        let _ = writeln!(rows, "{}", row.trim_end());
    }
    rows
}
