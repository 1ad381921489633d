//! The gate's messages to the agent and to the user.

use std::collections::BTreeSet;

use ccaudit_agent::EventKind;
use ccaudit_audit::OnError;
use ccaudit_audit::gate::{
    CheckAction, Decision, Ending, Facts, Gap, LeftBranch, NoBlockReason, Note, Status, StopResult,
};
use ccaudit_audit::{Outcome, Skip};

use super::formats::relative;
use super::text::{count, printable_line};

const MAX_LISTED_FILES: usize = 20;

pub(crate) const WAITS_FOR_SUBAGENT: &str =
    "the agent is waiting for a subagent, and its next stop is audited";
const START_INFERRED: &str = "There is no record of the files' state when this session began, so \
    ccaudit worked out the agent's changes from the times of its calls. `ccaudit status` shows whether the audit is \
    also hooked to SessionStart.";
const START_UNKNOWN: &str = "There is no record of the files' state when this session began, so only \
    uncommitted changes were audited, and the agent's commits were not. Run the audit yourself with `ccaudit run`; \
    `ccaudit status` shows whether it is also hooked to SessionStart.";
pub(crate) const UNCERTAIN_FILES_FOR_AGENT: &str = " ccaudit cannot tell who changed some of these files. If your work did not cause a problem, leave it and tell the user.";

/// The request to the agent in a reply that blocks. It follows the audit's name.
pub(crate) fn request(kind: &EventKind, facts: &Facts, decision: &Decision) -> String {
    let sent_back = |status| {
        let checks = facts.checks.iter().zip(&decision.actions);
        checks.filter(|(check, action)| check.status == status && **action == CheckAction::SendBack).count()
    };
    let loop_hint = if sent_back(Status::TimedOut) > 0 {
        " A check timed out: look for an endless loop or a wait in what you changed. If there is none, tell the user."
    } else {
        ""
    };
    match sent_back(Status::Failed) {
        0 if !loop_hint.is_empty() => format!("could not be completed.{loop_hint}"),
        0 => "could not be completed. The problem is in the checks, not in your work; if you cannot fix it, \
              tell the user."
            .to_owned(),
        failures => {
            let request = match kind {
                EventKind::Stop(_) => " Fix what is listed before you finish; the audit will run again.",
                EventKind::BeforeCall(_) => " The call was not made.",
                _ => "",
            };
            format!("has {}.{request}{loop_hint}", count(failures, "failing check"))
        }
    }
}

/// The first line for the user. It follows the audit's name.
pub(crate) fn headline_for_user(facts: &Facts, decision: &Decision) -> String {
    let has_error = facts.checks.iter().any(|check| matches!(check.status, Status::Error | Status::TimedOut));
    match decision.no_block_reason() {
        Some(reason @ (NoBlockReason::OutOfBlocks | NoBlockReason::CannotCountBlocks)) => {
            format!("still fails, and {}.", let_go_reason(reason, facts))
        }
        Some(NoBlockReason::AlreadyLetGo) => "still fails. The agent was already let go for these, so it was not sent back again.".to_owned(),
        Some(NoBlockReason::NoChange) => {
            "does not pass. This turn changed no file, so the agent was not sent back for these.".to_owned()
        }
        Some(NoBlockReason::OthersWork) => {
            "does not pass. These are in files that someone else changed, so the agent was not sent back for them.".to_owned()
        }
        Some(NoBlockReason::Untraced) => {
            "does not pass. Git could not say what changed, so ccaudit cannot tell who caused these, and the agent was not sent back for them.".to_owned()
        }
        _ if has_error => "could not be completed.".to_owned(),
        _ if facts.checks.iter().any(|check| check.status == Status::Warned) => {
            "has warnings, which do not block.".to_owned()
        }
        _ => "needs attention.".to_owned(),
    }
}

/// Why the stop ended as it did, for the trail. Empty for an ordinary pass or block.
pub(crate) fn ending_reason(result: &StopResult) -> String {
    let StopResult { decision, facts, gaps, .. } = result;
    let own = match decision.ending {
        Ending::LetGo(reason) => Some(let_go_reason(reason, facts)),
        Ending::CouldNotRun if gaps.is_empty() && facts.policy.on_error == OnError::Block => {
            Some("a check had an error, and the agent was let go".to_owned())
        }
        Ending::CouldNotRun if gaps.is_empty() => Some("a check had an error".to_owned()),
        Ending::Skipped if facts.checks.is_empty() => Some("the audit has no checks".to_owned()),
        Ending::Skipped if made_no_tool_call(result) => {
            Some("the agent called no tool, so there was nothing to judge".to_owned())
        }
        Ending::Skipped => Some("no check applied to what changed".to_owned()),
        Ending::Passed | Ending::Blocked | Ending::CouldNotRun => None,
    };
    own.into_iter().chain(gaps.iter().map(|found| gap(found, result))).collect::<Vec<_>>().join("\n")
}

fn made_no_tool_call(result: &StopResult) -> bool {
    let mut checks = result.runs.iter().flat_map(|run| &run.checks);
    checks.any(|check| matches!(check.for_agent, Outcome::Skip(Skip::NoToolCall | Skip::NoToolCallInTurn)))
}

fn let_go_reason(reason: NoBlockReason, facts: &Facts) -> String {
    match reason {
        NoBlockReason::OutOfBlocks if facts.policy.max_blocks == 0 => {
            "`maxBlocks` is 0, so the agent was not sent back"
        }
        NoBlockReason::OutOfBlocks => {
            return format!("the agent was let go after {}", count(facts.policy.max_blocks, "attempt"));
        }
        NoBlockReason::CannotCountBlocks => "the agent was let go because its attempts cannot be counted",
        NoBlockReason::AlreadyLetGo => "the agent was already let go for this failure",
        NoBlockReason::NoChange => "the turn changed no file",
        NoBlockReason::OthersWork => "the findings are in files that someone else changed",
        NoBlockReason::Untraced => "git could not say what changed",
        NoBlockReason::CheckError => "a check had an error",
    }
    .to_owned()
}

/// What the user should know beyond the checks' outcomes.
pub(crate) fn remarks(result: &StopResult) -> Vec<String> {
    let mut remarks: Vec<String> = result.notes.iter().map(note).collect();
    remarks.extend(result.gaps.iter().map(|found| gap(found, result)));
    remarks.extend(changed_by_checks(&result.changed_by_checks));
    remarks.extend(changed_audit_files(&result.changed_audit_files));
    remarks
}

fn note(note: &Note) -> String {
    match note {
        Note::StartInferred => START_INFERRED.to_owned(),
        Note::ChangesByChecksUnknown(error) => {
            format!("ccaudit cannot tell whether the checks changed any file. The cause: {error}")
        }
        Note::MemoryNotSaved(error) => error.to_string(),
    }
}

fn gap(gap: &Gap, result: &StopResult) -> String {
    match gap {
        Gap::GitFailed(error) => format!(
            "ccaudit cannot tell what the agent changed, so the checks ran on all files. The cause: {error}"
        ),
        Gap::StartUnknown => START_UNKNOWN.to_owned(),
        Gap::SubagentTree(top) => subagent_tree(&relative(top, &result.runs[0].audit.tree.top)),
        Gap::LeftBranch(branch) => left_branch(branch),
    }
}

fn subagent_tree(tree: &str) -> String {
    format!(
        "A subagent's work in {} was not audited. It will be once the agent merges it; `ccaudit install --audit NAME \
         --on SubagentStop` audits each subagent's own stop.",
        printable_line(tree)
    )
}

fn left_branch(branch: &LeftBranch) -> String {
    format!(
        "The agent committed to `{}` and then left that branch, so this work was not audited. Check it out, and run \
         the audit there:{}",
        printable_line(&branch.name),
        file_list(&branch.files)
    )
}

pub(crate) fn uncertain_files(files: &BTreeSet<String>) -> Option<String> {
    (!files.is_empty()).then(|| {
        format!(
            "ccaudit cannot tell who made these changes, so it treated them as the agent's:{}",
            file_list(files)
        )
    })
}

fn changed_by_checks(files: &[String]) -> Option<String> {
    (!files.is_empty()).then(|| {
        format!(
            "These files were changed while the checks ran. If a check repaired them, the agent's commits still contain the problem:{}",
            file_list(files)
        )
    })
}

fn changed_audit_files(files: &BTreeSet<String>) -> Option<String> {
    (!files.is_empty()).then(|| {
        format!(
            "The audit's own files changed during this session. Check that you meant it:{}",
            file_list(files)
        )
    })
}

fn file_list<'a>(files: impl IntoIterator<Item = &'a String>) -> String {
    let mut files = files.into_iter();
    let list: String =
        files.by_ref().take(MAX_LISTED_FILES).map(|file| format!("\n  {}", printable_line(file))).collect();
    match files.count() {
        0 => list,
        more => format!("{list}\n  and {more} more"),
    }
}
