//! The commands that a review suggests at its end.

use ccaudit_trail::entry::{Ending, Verdict};
use ccaudit_trail::review::{DoubtKind, Judgement};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct NextStep {
    pub(crate) command: String,
    pub(crate) purpose: String,
}

pub(super) struct ReviewState<'a> {
    pub(super) session: &'a str,
    /// ` --agent NAME`, unless it is the default.
    pub(super) agent_option: String,
    pub(super) judgement: &'a Judgement,
    pub(super) has_gate: bool,
    pub(super) has_unseen_changes: bool,
    pub(super) can_undo: bool,
}

pub(super) fn build(state: &ReviewState) -> Vec<NextStep> {
    let ReviewState { judgement, .. } = state;
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    // The start of a UUID identifies it, but other kinds of id may differ only at their end.
    let is_uuid = state.session.len() == 36 && state.session.matches('-').count() == 4;
    let session = quoted(state.session.get(..8).filter(|_| is_uuid).unwrap_or(state.session));
    let mut steps: Vec<NextStep> = Vec::new();
    let mut add = |command: String, purpose: &str| {
        if steps.iter().all(|step| step.command != command) {
            steps.push(NextStep { command, purpose: purpose.to_owned() });
        }
    };
    let is_out_of_date = matches!(judgement.verdict, Verdict::ChangedSince | Verdict::CutOff);
    for audit in
        judgement.audits.iter().filter(|audit| is_out_of_date || audit.ending != Some(Ending::Passed))
    {
        add(format!("ccaudit run {}", quoted(&audit.audit)), "check the files now");
    }
    if !state.has_gate && judgement.verdict == Verdict::NotAudited {
        add(format!("ccaudit install{} --audit NAME", state.agent_option), "audit the work at every stop");
    } else if judgement.audits.is_empty() && judgement.verdict == Verdict::NotAudited {
        add("ccaudit status".to_owned(), "see why the gate did not run");
    }
    for doubt in &judgement.doubts {
        match doubt.kind {
            DoubtKind::Stashed => add("git stash show -p".to_owned(), "see what was stashed"),
            DoubtKind::FileNotCommitted | DoubtKind::RewrittenByCheck => {
                add("git status".to_owned(), "see what is not committed");
            }
            DoubtKind::AuditEdited | DoubtKind::FewerTests => {}
        }
    }
    if state.has_unseen_changes {
        add(format!("ccaudit review --session {session} --diff"), "read the changes");
    }
    add(format!("ccaudit trail log --session {session}"), "see each step");
    if state.can_undo && judgement.verdict != Verdict::Passed {
        add(format!("ccaudit undo --session {session}"), "undo the session");
    }
    steps
}
