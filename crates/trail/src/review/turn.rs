//! Works out the result of one turn, without regard to earlier turns.
//!
//! An agent starts all the hooks of a stop at once, or one after another in any order, and tells none of them what
//! the others said. It does wait for all of them, so a hook that answers a second time belongs to a later stop.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::doubts::abbreviated_list;
use crate::entry::{AuditResult, Ending, Outcome, TreeState, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turn {
    pub(super) id: Option<String>,
    /// Whether a stop would have left an entry, so that the lack of one means something.
    pub(super) is_end_recorded: bool,
    pub(super) has_calls: bool,
    pub(super) has_changed_files: bool,
    /// Whether the gates saw only calls that read. `None` if they could not tell.
    pub(super) is_idle: Option<bool>,
    /// `ccaudit hook` has reported the latest stop.
    pub(super) has_stopped: bool,
    /// The turn's end has been recorded since the latest stop.
    pub(super) is_closed: bool,
    /// What the gates said at the latest stop, in order.
    pub(super) answers: Vec<AuditResult>,
    pub(super) answered_at: Option<Timestamp>,
    /// What the gates said at the previous stop, if they sent the agent back.
    pub(super) earlier_answers: Vec<AuditResult>,
    pub(super) cut_off: Option<String>,
}

/// How a turn ended, before doubts and later changes are weighed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Conclusion {
    pub(super) verdict: Verdict,
    pub(super) reasons: Vec<String>,
    pub(super) audits: Vec<AuditResult>,
    pub(super) audited_at: Option<Timestamp>,
    /// No check applied, so the turn says nothing for or against the work.
    pub(super) is_silent: bool,
    pub(super) only_chats: bool,
}

impl Turn {
    pub(super) fn is_blocked(&self) -> bool {
        self.answers.iter().any(|answer| answer.ending == Some(Ending::Blocked))
    }

    /// Whether the turn has ended, as far as is known. A gate that has yet to answer may still send the agent back.
    pub(super) fn has_ended(&self) -> bool {
        self.cut_off.is_some()
            || (self.has_stopped || self.is_closed || !self.answers.is_empty()) && !self.is_blocked()
    }

    pub(super) fn has_answer_from(&self, gate: &str) -> bool {
        self.answers.iter().any(|answer| answer.gate_name() == gate)
    }

    /// Clears the latest stop, because the agent has gone back to work.
    pub(super) fn leave_stop(&mut self) {
        if !self.answers.is_empty() {
            self.earlier_answers = std::mem::take(&mut self.answers);
        }
        (self.has_stopped, self.is_closed) = (false, false);
    }

    /// `gates` names every gate that should answer at a stop.
    pub(super) fn conclusion(&self, gates: &BTreeSet<String>) -> Conclusion {
        let with_ending = |ending| self.answers.iter().filter(move |answer| answer.ending == Some(ending));
        let unanswered = gates.iter().filter(|gate| !self.has_answer_from(gate));
        let failures: Vec<String> = with_ending(Ending::LetGo).map(describe).collect();
        let gaps: Vec<String> = with_ending(Ending::CouldNotRun)
            .map(describe)
            .chain(unanswered.map(|gate| format!("audit {gate} gave no answer at the last stop")))
            .collect();
        let mut is_silent = false;
        let (verdict, reasons) = if let Some(cause) = &self.cut_off {
            (Verdict::CutOff, vec![cause.clone()])
        } else if self.is_blocked() {
            (
                Verdict::CutOff,
                vec![
                    "the agent was sent back, and no later stop is recorded; it may still be at work".into(),
                ],
            )
        } else if !self.has_ended() && (self.is_end_recorded || !gates.is_empty()) {
            (
                Verdict::CutOff,
                vec![
                    "no stop is recorded for the last turn; the agent was ended, or is still at work".into(),
                ],
            )
        } else if !failures.is_empty() {
            (Verdict::Failed, [failures, gaps].concat())
        } else if !gaps.is_empty() {
            (Verdict::NotAudited, gaps)
        } else if with_ending(Ending::Passed).next().is_some() {
            (Verdict::Passed, Vec::new())
        } else {
            is_silent = true;
            let mut reasons: Vec<String> = self.answers.iter().map(describe).collect();
            if reasons.is_empty() {
                reasons.push("no gate ran when the agent stopped".to_owned());
            }
            (Verdict::NotAudited, reasons)
        };
        let is_still_sent_back = verdict == Verdict::CutOff && self.answers.is_empty();
        Conclusion {
            verdict,
            reasons,
            audits: if is_still_sent_back { &self.earlier_answers } else { &self.answers }.clone(),
            audited_at: self.answered_at,
            is_silent,
            only_chats: self.is_idle.unwrap_or(!self.has_calls) && !self.has_changed_files,
        }
    }
}

impl Conclusion {
    /// The files of each work tree, as the last gate to look at them left them.
    pub(super) fn trees(&self) -> Vec<TreeState> {
        let mut trees: Vec<TreeState> = Vec::new();
        for tree in self.audits.iter().rev().flat_map(|audit| &audit.trees) {
            if trees.iter().all(|later| later.path != tree.path) {
                trees.push(tree.clone());
            }
        }
        trees
    }
}

/// Says why a gate's answer is not a pass.
fn describe(answer: &AuditResult) -> String {
    let names_with = |outcome| {
        let checks = answer.checks.iter().filter(|check| check.outcome == outcome);
        abbreviated_list(&checks.map(|check| check.name.clone()).collect::<Vec<_>>())
    };
    let (what, checks) = match answer.ending {
        Some(Ending::LetGo) => ("fails", names_with(Outcome::Fail)),
        Some(Ending::Skipped) => ("ran no check", String::new()),
        _ if !answer.mistakes.is_empty() => return format!("audit {} does not load", answer.audit),
        _ => ("could not be completed", names_with(Outcome::Error)),
    };
    let checks = if checks.is_empty() { checks } else { format!(" ({checks})") };
    let reason = answer.ending_reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("audit {} {what}{checks}{reason}", answer.audit)
}
