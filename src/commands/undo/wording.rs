//! The text that `undo` prints for a plan and for its result.

use std::collections::HashSet;
use std::fmt::Write;
use std::time::SystemTime;

use ccaudit_checkpoint::{Action, FilePath, KeepReason, Moment, Outcome, Plan, State, Step, Turn};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::output::Paint;
use crate::output::text::{count, printable_line};

const MAX_QUOTED_CHARS: usize = 70;
/// The steps of a turn are named in a plan if they are this few.
const MAX_STEPS_SHOWN: usize = 3;

pub(super) fn plan(plan: &Plan, paint: Paint) -> String {
    let mut text = String::new();
    for turn in plan.turns.iter().filter(|turn| !turn.steps.is_empty() || turn.is_damaged) {
        let _ = writeln!(text, "{}", paint.bold(&turn_line(turn)));
        if turn.steps.len() <= MAX_STEPS_SHOWN {
            text.extend(turn.steps.iter().map(|step| format!("  {}\n", paint.dim(&step_line(step)))));
        }
        if turn.is_damaged {
            text += "  Part of this turn's record is damaged, so it may have changed more than is shown.\n";
        }
    }
    text.push('\n');
    for action in &plan.actions {
        let (verb, detail) = match (&action.present, &action.target) {
            (_, State::Absent) => (paint.red("remove "), String::new()),
            (State::Absent, _) => (paint.green("restore"), " (was deleted)".to_owned()),
            (_, State::Folder { mode }) if action.present.is_folder() => {
                (paint.green("restore"), its_mode(*mode))
            }
            (State::File(now), State::File(then)) if now.has_content_of(then) => {
                (paint.green("restore"), its_mode(then.mode))
            }
            _ => (paint.green("restore"), String::new()),
        };
        let _ = writeln!(
            text,
            "  {verb} {}{}{detail}",
            shown(&action.path),
            if is_folder(action) { "/" } else { "" }
        );
    }
    for kept in &plan.kept {
        let label =
            if kept.because.is_failure() { paint.red("cannot restore") } else { paint.yellow("leave alone") };
        let _ = writeln!(text, "  {label} {}: {}", shown(&kept.path), why_kept(kept.because));
    }
    if plan.kept.iter().any(|kept| kept.because == KeepReason::ChangedLater) {
        text += "To restore a file that was changed later, run this command again with its path.\n";
    }
    if !plan.actions.is_empty() || !plan.kept.is_empty() {
        text.push('\n');
    }
    text
}

/// The closing line. `is_whole` is false if the plan could not cover everything that was asked for.
pub(super) fn outcome(plan: &Plan, outcome: &Outcome, is_whole: bool) -> String {
    let failed: HashSet<&FilePath> = outcome.failures.iter().map(|failure| &failure.path).collect();
    let done: Vec<&Action> = plan.actions.iter().filter(|action| !failed.contains(&action.path)).collect();
    if done.is_empty() {
        return String::new();
    }
    let mut parts = Vec::new();
    for (verb, is_removal) in [("restored", false), ("removed", true)] {
        let (folders, files): (Vec<&Action>, Vec<&Action>) = done
            .iter()
            .filter(|action| (action.target == State::Absent) == is_removal)
            .partition(|action| is_folder(action));
        let counts =
            [(files.len(), "file"), (folders.len(), "folder")].into_iter().filter(|(number, _)| *number > 0);
        let counts: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
        if !counts.is_empty() {
            parts.push(format!("{verb} {}", counts.join(" and ")));
        }
    }
    let opening = if is_whole && failed.is_empty() { "Done" } else { "Done only in part" };
    format!("{opening}: {}. To take this back: ccaudit undo --step {}\n", parts.join("; "), outcome.id)
}

pub(super) fn turn_line(turn: &Turn) -> String {
    let about = match (&turn.prompt, turn.is_undo()) {
        (_, true) => "(an undo)".to_owned(),
        (Some(prompt), _) => format!("\"{}\"", shortened(prompt)),
        (None, _) => "(no prompt was seen)".to_owned(),
    };
    format!("turn {}  {}  {about}", turn.id, local_time(turn.started, "%Y-%m-%d %H:%M"))
}

pub(super) fn step_line(step: &Step) -> String {
    format!("step {}  {}  {}", step.id, local_time(step.time, "%H:%M:%S"), shortened(&step.command))
}

pub(super) fn shown(path: &FilePath) -> String {
    printable_line(&path.to_string())
}

pub(super) fn timestamp(moment: Moment) -> Timestamp {
    Timestamp::try_from(SystemTime::from(moment)).unwrap_or_default()
}

fn is_folder(action: &Action) -> bool {
    action.target.is_folder() || action.target == State::Absent && action.present.is_folder()
}

fn its_mode(mode: u32) -> String {
    format!(" (its mode, {mode:o})")
}

fn why_kept(because: KeepReason) -> String {
    match because {
        KeepReason::ChangedLater => "it was changed later".to_owned(),
        KeepReason::HoldsOtherFiles => "this new folder holds other files too".to_owned(),
        KeepReason::MovedIn => {
            "it was moved here from a place that is not saved, so this is its only copy; move it back yourself".to_owned()
        }
        KeepReason::NeverSaved(reason) => format!("it was not saved ({reason})"),
        KeepReason::CopyIsGone => {
            "its saved copy is damaged, was deleted to make room, or was in a commit that git has dropped"
                .to_owned()
        }
        KeepReason::CannotSavePresent(reason) => {
            format!("what is there now cannot be saved first ({reason}); move it away, and name the path")
        }
        KeepReason::Unreachable => "it cannot be reached, or `checkpoints.exclude` names it".to_owned(),
    }
}

fn local_time(moment: Moment, format: &str) -> String {
    TimeZone::system().to_datetime(timestamp(moment)).strftime(format).to_string()
}

fn shortened(text: &str) -> String {
    let line = printable_line(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    console::truncate_str(&line, MAX_QUOTED_CHARS, "…").into_owned()
}
