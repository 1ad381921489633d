//! `ccaudit list`: shows each audit and its checks.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use ccaudit_audit::{Baseline, Check, Kind, Plan, Project};
use ccaudit_config::Problems;
use serde_json::{Value, json};

use super::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Paint, Stdout, formats, problems, wording};

/// Names longer than this do not push the other columns aside.
const MAX_NAME_COLUMN: usize = 36;
const MAX_COMMAND_COLUMN: usize = 60;

pub(crate) fn execute(as_json: bool) -> anyhow::Result<ExitCode> {
    let here = crate::folders::current()?;
    let project = match Project::find(&here) {
        Ok(project) => project,
        Err(problem) => {
            problems::print([&problem], &here);
            return Ok(ExitCode::FAILURE);
        }
    };
    log::debug!("project: {}", project.dir.display());
    let audits = project.audit_names()?.into_iter().map(|name| {
        let mut found = Problems::default();
        let plan = ccaudit_audit::load(&project, &name, &mut found);
        Baseline::load(&plan, &mut found);
        (name, plan, found)
    });
    let audits: Vec<_> = audits.collect();
    let all_load = audits.iter().all(|(_, _, found)| !found.has_errors());
    if as_json {
        let audits: Value =
            audits.iter().map(|(name, plan, found)| audit_json(name, plan, found, &project.dir)).collect();
        Stdout::print_all(&format!("{:#}\n", json!({ "version": formats::VERSION, "audits": audits })))?;
        return Ok(exit_code(all_load));
    }
    let paint = Paint::stdout();
    let mut sections = Vec::new();
    for (name, plan, found) in audits {
        let (state, rows) = match found.has_errors() {
            true => (paint.red("cannot run"), String::new()),
            false => (paint.dim(&count(plan.checks.len(), "check")), rows(&plan, paint)),
        };
        let problem_lines = textwrap::indent(&problems::render(found.iter(), &here, paint), "  ");
        sections.push(format!("{}  {state}\n{rows}{problem_lines}", paint.bold(&printable_line(&name))));
    }
    if sections.is_empty() {
        sections.push("No audits yet. `ccaudit init` creates some to start from.\n".to_owned());
    }
    Stdout::print_all(&sections.join("\n"))?;
    Ok(exit_code(all_load))
}

fn audit_json(name: &str, plan: &Plan, found: &Problems, root: &Path) -> Value {
    let checks = plan.checks.iter().map(|check| {
        let mut fields = json!({
            "name": check.label,
            "file": formats::relative(&check.file, root),
            "description": check.description,
            "kind": check.kind.name(),
            "model": if let Kind::Agent { model, .. } = &check.kind { Some(model) } else { None },
            "paths": check.paths.as_ref().map(|paths| &paths.written),
            "requires": Vec::from_iter(check.requires_transcript.then_some("transcript")),
            "dependencies": check.prerequisites.iter().map(|&index| &*plan.checks[index].label).collect::<Value>(),
        });
        let further = [
            ("run", if let Kind::Run { command } = &check.kind { Some(json!(command)) } else { None }),
            ("forbid", if let Kind::Forbid(pattern) = &check.kind { Some(json!(pattern.as_str())) } else { None }),
            ("line", check.line.map(Value::from)),
            ("severity", check.only_warns.then(|| json!("warn"))),
            ("hint", check.hint.as_deref().map(Value::from)),
            ("unless", check.unless.as_ref().map(|globs| json!(globs.written))),
            ("inputs", check.inputs.as_ref().map(|globs| json!(globs.written))),
        ];
        for (key, value) in further {
            if let Some(value) = value {
                fields[key] = value;
            }
        }
        if !check.package.is_empty() {
            fields["package"] = check.package.trim_end_matches('/').into();
        }
        fields
    });
    let problems: Value = found.iter().map(|problem| formats::problem_json(problem, root)).collect();
    json!({ "name": name, "checks": checks.collect::<Value>(), "problems": problems })
}

/// The description or, for an inline check without one, the start of what it does.
fn describe(check: &Check) -> Option<String> {
    let mut text = match (&check.description, &check.kind) {
        (Some(description), _) => return Some(printable_line(description)),
        (None, Kind::Run { command }) => command.replace('\n', "; "),
        (None, Kind::Forbid(pattern)) => pattern.to_string(),
        _ => return None,
    };
    ccaudit_secrets::redact_in_place(&mut text);
    Some(console::truncate_str(&printable_line(&text), MAX_COMMAND_COLUMN, "…").into_owned())
}

fn rows(plan: &Plan, paint: Paint) -> String {
    let name = |check: &Check| printable_line(&check.label);
    let kind = wording::kind;
    let widest = |column: &dyn Fn(&Check) -> String| {
        plan.checks.iter().map(|check| console::measure_text_width(&column(check))).max().unwrap_or(0)
    };
    let (name_width, kind_width) = (widest(&name).min(MAX_NAME_COLUMN), widest(&kind));
    let pad = |text: &str, width| console::pad_str(text, width, console::Alignment::Left, None).into_owned();

    let mut rows = String::new();
    for check in &plan.checks {
        let mut notes: Vec<String> = Vec::from_iter(describe(check));
        notes.extend(check.only_warns.then(|| paint.dim("(only warns)")));
        notes.extend(wording::after(plan, check).map(|text| paint.dim(&text)));
        if !check.package.is_empty() {
            notes.push(
                paint.dim(&format!("(package {})", printable_line(check.package.trim_end_matches('/')))),
            );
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
