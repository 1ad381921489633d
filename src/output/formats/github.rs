//! For GitHub Actions: annotations on standard output, and a summary on the job's page.

use std::fmt::Write as _;
use std::io::Write as _;

use anyhow::Context;
use ccaudit_audit::{Outcome, keep_ends};

use super::{Results, level};
use crate::environment;
use crate::output::text::{html, printable, printable_line};
use crate::output::{Paint, Stdout, audit_changes, problems, wording};

/// GitHub drops a summary of over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 900_000;
const MAX_TEXT_BYTES: usize = 4_000;

pub(super) fn publish(results: &Results) -> anyhow::Result<()> {
    Stdout::print_all(&annotations(results))?;
    let Some(file) = environment::github_step_summary() else { return Ok(()) };
    let open = fs_err::OpenOptions::new().append(true).create(true).open(file);
    open.and_then(|mut file| file.write_all(summary(results).as_bytes()))
        .context("cannot write the step summary")
}

fn annotations(results: &Results) -> String {
    let mut lines = String::new();
    let mut add = |level: &str, title: String, place: Option<(String, usize)>, text: &str| {
        let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let place =
            place.map(|(file, line)| format!("file={},line={line},", property(&file))).unwrap_or_default();
        let _ = writeln!(lines, "::{level} {place}title={}::{}", property(&title), data(&shortened(text)));
    };
    // This warning comes first, because GitHub shows only a step's first few annotations.
    if let Some(sentence) = audit_changes::sentence(results.changed_audit_files) {
        add("warning", format!("audit {}", results.audit), None, &sentence);
    }
    for (check, result) in results.checks() {
        match &result.outcome {
            Outcome::Fail(verdict) => {
                for entry in results.entries(check, verdict) {
                    let title =
                        format!("{} {}", check.label, if check.only_warns { "warns" } else { "failed" });
                    add(entry.level, title, entry.place, &entry.text);
                }
            }
            Outcome::Error(cause) => {
                add(level(check.only_warns), format!("{} could not run", check.label), None, cause);
            }
            _ => {}
        }
    }
    for mistake in results.mistakes() {
        let place = mistake.at.map(|at| (results.in_repository(&mistake.file), at.line));
        add(
            "error",
            format!("audit {} could not run", results.audit),
            place,
            &problems::to_one_line(mistake),
        );
    }
    lines
}

/// The job summary. It is one HTML block with no blank line, so Markdown in a check's output has no effect.
fn summary(results: &Results) -> String {
    let cell = |text: &str| html(&printable(&shortened(text))).replace('\n', "&#10;");
    let tally = if results.problems.has_errors() {
        "could not run".to_owned()
    } else {
        wording::summary(results.report.tally, Paint::NONE)
    };
    let title = format!("{}: {tally}{}", printable_line(results.audit), wording::run_cost(results.report));
    let changed = audit_changes::sentence(results.changed_audit_files);
    let changed = changed.map(|sentence| format!("<p>{}</p>\n", cell(&sentence))).unwrap_or_default();
    let mut text = format!(
        "\n<h3>ccaudit {}</h3>\n{changed}<table>\n<tr><th>Check</th><th>Outcome</th><th>Details</th></tr>\n",
        cell(&title)
    );
    let checks = results.checks().map(|(check, result)| {
        let name = format!("{}{}", check.label, wording::cost_suffix(check, result));
        (name, check.outcome_name(&result.outcome), wording::reason(results.plan, &result.outcome))
    });
    let mistakes = results
        .mistakes()
        .map(|problem| (results.in_repository(&problem.file), "error", Some(problems::to_one_line(problem))));
    let mut rows: Vec<_> = checks.chain(mistakes).collect();
    rows.sort_by_key(|(_, outcome, _)| {
        ["fail", "error", "warn", "skip", "pass"].iter().position(|name| name == outcome)
    });
    for (name, outcome, reason) in rows {
        if text.len() > MAX_SUMMARY_BYTES {
            text += "<tr><td>…</td><td></td><td>The log has the rest.</td></tr>\n";
            break;
        }
        let reason = reason.map(|text| format!("<pre>{}</pre>", cell(&text))).unwrap_or_default();
        let _ = writeln!(text, "<tr><td>{}</td><td>{outcome}</td><td>{reason}</td></tr>", cell(&name));
    }
    text + "</table>\n\n"
}

fn shortened(text: &str) -> String {
    keep_ends(text.to_owned(), MAX_TEXT_BYTES, |_| " […] ".to_owned())
}
