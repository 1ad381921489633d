//! The review of one session. The field names are the JSON keys that scripts read, so they must not change.

use std::path::Path;

use ccaudit_git::WorkTree;
use ccaudit_trail::entry::{AuditResult, CheckResult, Ending, GuardAnswer, MadeCommit, Push, Verdict};
use ccaudit_trail::review::{Doubt, Judgement, Objection, Session};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::history::History;
use super::next_steps::{self, NextStep, ReviewState};
use super::session_files::{File, SessionFiles};
use super::system_time;

#[derive(Serialize, Deserialize)]
pub(crate) struct Review {
    pub(crate) verdict: Verdict,
    pub(crate) reasons: Vec<String>,
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) session: String,
    pub(crate) agent: Option<String>,
    pub(crate) project: String,
    pub(crate) branch: Option<String>,
    pub(crate) started: Timestamp,
    pub(crate) ended: Timestamp,
    pub(crate) prompts: usize,
    pub(crate) first_prompt: Option<String>,
    pub(crate) last_prompt: Option<String>,
    pub(crate) last_message: Option<String>,
    pub(crate) audits: Vec<Audit>,
    /// How often a gate sent the agent back.
    pub(crate) blocks: usize,
    pub(crate) files: Vec<File>,
    pub(crate) unlisted_files: usize,
    pub(crate) commits: Vec<MadeCommit>,
    pub(crate) pushes: Vec<Push>,
    /// The calls and prompts that were denied or asked about.
    pub(crate) refused: Vec<Objection>,
    pub(crate) warned: Vec<Objection>,
    /// The outputs in which secrets were replaced.
    pub(crate) redactions: Vec<Objection>,
    pub(crate) cost_usd: f64,
    /// What the review cannot know.
    pub(crate) notes: Vec<String>,
    pub(crate) next: Vec<NextStep>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Audit {
    pub(crate) audit: String,
    pub(crate) ending: Option<Ending>,
    pub(crate) checks: Vec<CheckResult>,
    pub(crate) mistakes: Vec<String>,
}

impl Review {
    pub(crate) fn new(session: &Session, judgement: Judgement, with_diff: bool) -> Self {
        let (started, ended) = (session.started.unwrap_or_default(), session.last_active.unwrap_or_default());
        let folder = Path::new(&session.place.directory);
        let git = WorkTree::enclosing(folder).next();
        let project = git.as_ref().map_or(folder, |git| &git.top);
        let history = match &git {
            Some(git) if !session.is_turn_closed() => History::of(
                git,
                session.place.commit.as_ref(),
                system_time(started),
                Some(system_time(ended)),
            ),
            _ => History { commits: session.commits.clone(), pushes: session.pushes.clone() },
        };
        let changed = SessionFiles::find(session, git.as_ref(), system_time(started), with_diff);
        let files = changed.files(project, with_diff);

        let mut notes = Vec::from_iter(changed.note.map(str::to_owned));
        if judgement.verdict == Verdict::Passed && judgement.audits.iter().all(|audit| audit.trees.is_empty())
        {
            notes.push(
                "An earlier version recorded this pass, so only the files that tools wrote were compared."
                    .into(),
            );
        }
        let wiring =
            session.place.agent.as_deref().and_then(|name| ccaudit_agent::agent_named(name)?.wiring());
        let next = next_steps::build(&ReviewState {
            session: &session.id,
            agent_option: wiring.map(|wiring| wiring.agent_flag()).unwrap_or_default(),
            judgement: &judgement,
            has_gate: !session.gates.is_empty(),
            has_unseen_changes: !files.is_empty() && !with_diff,
            can_undo: changed.are_saved && !files.is_empty(),
        });
        let objections = |is_wanted: fn(&GuardAnswer) -> bool| {
            session.objections.iter().filter(|objection| is_wanted(&objection.answer)).cloned().collect()
        };
        let review = Self {
            verdict: judgement.verdict,
            reasons: judgement.reasons,
            doubts: judgement.doubts,
            session: session.id.clone(),
            agent: session.place.agent.clone(),
            project: project.to_string_lossy().into_owned(),
            branch: session.place.branch.clone(),
            started,
            ended,
            prompts: session.prompts,
            first_prompt: session.first_prompt.clone(),
            last_prompt: session.last_prompt.clone(),
            last_message: session.last_message.clone(),
            audits: judgement.audits.into_iter().map(Audit::of).collect(),
            blocks: session.blocks,
            files,
            unlisted_files: changed.unlisted,
            commits: history.commits,
            pushes: history.pushes,
            refused: objections(|answer| matches!(answer, GuardAnswer::Deny | GuardAnswer::Ask)),
            warned: objections(|answer| matches!(answer, GuardAnswer::Warn | GuardAnswer::Other(_))),
            redactions: objections(|answer| *answer == GuardAnswer::Redact),
            cost_usd: session.cost_usd,
            notes,
            next,
        };
        review.redacted()
    }

    /// Redacts secrets again, because reviews get shared. It works on the JSON form, so that no field is missed.
    fn redacted(self) -> Self {
        let mut json = serde_json::to_value(&self).expect("a review is plain data");
        if ccaudit_secrets::redact_json(&mut json).is_empty() {
            return self;
        }
        serde_json::from_value(json).expect("redaction changes only texts, and none that names a variant")
    }
}

impl Audit {
    fn of(AuditResult { audit, ending, checks, mistakes, .. }: AuditResult) -> Self {
        Self { audit, ending, checks, mistakes }
    }
}
