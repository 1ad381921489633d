//! Describes an entry briefly, for a terminal.

use ccaudit_agent::questions;
use ccaudit_trail::entry::{
    AuditResult, ChangedFile, Details, GuardAnswer, Outcome, Record, ToolUse, Verdict,
};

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
            Outcome::Warn => ("audit", Paint::yellow),
            Outcome::Fail | Outcome::Error => ("audit", Paint::red),
        },
        Details::AgentStop(_) => ("stop", Paint::dim),
        Details::TurnEnd(end) => match end.verdict {
            Verdict::Passed => ("end", Paint::green),
            Verdict::Failed | Verdict::CutOff => ("end", Paint::red),
            _ => ("end", Paint::yellow),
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

/// The message, with whatever else it takes to understand the entry.
pub(super) fn text(record: &Record) -> String {
    let message = record.message_text();
    match &record.details {
        Details::ToolUse(ToolUse { file: Some(ChangedFile { moved_to: Some(to), .. }), .. }) => {
            format!("{message} → {to}")
        }
        Details::ToolUse(ToolUse { tool_input: Some(input), .. }) => format!("{message} {input}"),
        Details::ToolAnswer(answer) => {
            let pairs = questions::pair_with_answers(&answer.tool_input, &message);
            let lines: Vec<String> =
                pairs.iter().map(|(question, answer)| format!("{question} → {answer}")).collect();
            if lines.is_empty() { message } else { lines.join("\n") }
        }
        Details::AuditResult(AuditResult { denied, subject, mistakes, .. }) => {
            let subject = subject.as_ref().filter(|_| *denied == Some(true));
            let denial = subject.map(|subject| format!("; denied: {subject}")).unwrap_or_default();
            let first_lines = mistakes.iter().filter_map(|mistake| mistake.lines().next());
            first_lines.fold(message + &denial, |text, mistake| format!("{text}\n{mistake}"))
        }
        Details::TurnEnd(end) => {
            let reason = end.reasons.first().map(|reason| format!(": {reason}")).unwrap_or_default();
            format!("{}{reason}\n{message}", end.verdict.label())
        }
        _ => message,
    }
}
