//! An entry in a few words, for a terminal.

use ccaudit_trail::entry::{AuditResult, ChangedFile, Details, GuardAnswer, Outcome, Record, ToolUse};

use crate::output::Paint;

type Colour = fn(Paint, &str) -> String;

/// One word for what happened, and its colour.
pub(super) fn kind(record: &Record) -> (&str, Colour) {
    match &record.details {
        Details::UserPrompt => ("prompt", Paint::cyan),
        Details::ToolAnswer(_) => ("answer", Paint::cyan),
        Details::ToolUse(call) => kind_of_call(call),
        Details::GuardVerdict(guard) if guard.verdict == GuardAnswer::Deny => ("deny", Paint::red),
        Details::GuardVerdict(guard) => (guard.verdict.name(), Paint::yellow),
        Details::AuditResult(audit) => match audit.outcome {
            Outcome::Pass => ("audit", Paint::green),
            Outcome::Skip => ("audit", Paint::dim),
            Outcome::Fail | Outcome::Error => ("audit", Paint::red),
        },
        Details::Unknown => (&record.event_type, Paint::dim),
    }
}

fn kind_of_call(call: &ToolUse) -> (&'static str, Colour) {
    match &call.file {
        Some(file) if file.deleted => ("deleted", Paint::dim),
        Some(file) if file.moved_to.is_some() => ("moved", Paint::dim),
        Some(_) => ("wrote", Paint::dim),
        None if call.success == Some(false) => ("failed", Paint::yellow),
        None if !call.files.is_empty() => ("changed", Paint::dim),
        None if call.tool_input.is_some() => ("called", Paint::dim),
        None => ("ran", Paint::dim),
    }
}

/// The message, with a moved file's new path, a tool's input or the call that an audit denied.
pub(super) fn text(record: &Record) -> String {
    let message = record.message_text();
    match &record.details {
        Details::ToolUse(ToolUse { file: Some(ChangedFile { moved_to: Some(to), .. }), .. }) => {
            format!("{message} → {to}")
        }
        Details::ToolUse(ToolUse { tool_input: Some(input), .. }) => format!("{message} {input}"),
        Details::AuditResult(AuditResult { denied: Some(true), subject: Some(subject), .. }) => {
            format!("{message}; denied: {subject}")
        }
        _ => message,
    }
}
