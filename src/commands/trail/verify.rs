//! `ccaudit trail verify`.

use std::fmt::Write;
use std::process::ExitCode;

use ccaudit_trail::Trail;

use super::ReadProgress;
use crate::commands::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Paint, Stdout};

pub(super) fn execute(trail: &Trail, against: Option<&str>) -> anyhow::Result<ExitCode> {
    let (mut reading, paint) = (ReadProgress::new("Verifying part"), Paint::stdout());
    let found = trail.verify(against, &mut reading)?;
    reading.finish();
    let mut text = String::new();
    let mut line = |mark: String, fact: &str| text.extend([&mark, " ", &printable_line(fact), "\n"]);
    for problem in &found.breaks {
        line(paint.red("BROKEN "), problem);
    }
    for (names, mark) in [(&found.changed, "CHANGED"), (&found.missing, "MISSING")] {
        for name in &names.first {
            line(paint.red(mark), name);
        }
        if names.count > names.first.len() {
            line(paint.red(mark), &format!("and {} more", names.count - names.first.len()));
        }
    }
    for name in &found.forgotten_but_present.first {
        line(paint.yellow("note   "), &format!("{name} has a tombstone and is still there; forget it again"));
    }
    match against.map(|_| found.anchor) {
        Some(None) => line(
            paint.red("BROKEN "),
            "no seal has the head that you gave: the chain was cut short or rewritten, or it is another trail's",
        ),
        Some(Some(number)) if found.breaks.is_empty() => {
            line(paint.green("ok     "), &format!("the head that you gave is seal {number}"));
        }
        _ => {}
    }
    let _ = writeln!(
        text,
        "{} intact, {} changed, {} missing, {} not yet sealed, {} forgotten; {}\nhead: {}",
        count(found.intact, "entry"),
        found.changed.count,
        found.missing.count,
        found.unsealed.count,
        found.forgotten,
        count(found.seals, "seal"),
        found.head.as_deref().unwrap_or("none"),
    );
    Stdout::print_all(&text)?;
    let is_whole = found.breaks.is_empty() && (against.is_none() || found.anchor.is_some());
    Ok(exit_code(is_whole && found.changed.count + found.missing.count == 0))
}
