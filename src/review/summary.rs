//! All that a review says of one session. Its fields are the JSON that scripts read.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ccaudit_agent::Operation;
use ccaudit_checkpoint::Turn;
use ccaudit_config::Problems;
use ccaudit_git::WorkTree;
use ccaudit_trail::entry::{
    AuditResult, CheckResult, Ending, FileChange, GuardAnswer, MadeCommit, Push, Verdict,
};
use ccaudit_trail::review::{Doubt, Judgement, Objection, Session};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::changes::{self, ChangedFile};
use super::history::History;
use super::next_steps::{self, NextStep, ReviewState};
use super::system_time;
use crate::guard_setup::GuardSetup;
use crate::{checkpoint_setup, settings};
pub(crate) use ccaudit_audit::file_roles::Role;

const LINE_COUNT_TIMEOUT: Duration = Duration::from_secs(10);
/// A turn's checkpoint may begin this long before the trail has its first entry.
const START_MARGIN: Duration = Duration::from_mins(1);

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

#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    /// Its path starts at the project, unless it lies outside.
    #[serde(flatten)]
    pub(crate) change: FileChange,
    pub(crate) role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
}

/// The changed files, from the best source that there still is.
struct Changed {
    list: Vec<FileChange>,
    unlisted: usize,
    /// For a diff. It may lack some files of the list, or have others.
    versions: Vec<ChangedFile>,
    are_saved: bool,
    note: Option<&'static str>,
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
        let changed = Changed::find(session, git.as_ref(), system_time(started), with_diff);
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
            session.objections.iter().filter(|it| is_wanted(&it.answer)).cloned().collect()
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

    /// A review gets passed around, so it is redacted whatever the trail holds. This goes by way of JSON, so that no
    /// text can be overlooked.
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

impl Changed {
    fn find(session: &Session, git: Option<&WorkTree>, since: SystemTime, with_diff: bool) -> Self {
        let recorded = &session.files;
        if let Some(versions) = saved_versions(session, since) {
            let list = changes::counted(&versions, LINE_COUNT_TIMEOUT);
            return Self { list, unlisted: 0, versions, are_saved: true, note: None };
        }
        let needs_git = if recorded.has_lists() { with_diff } else { session.has_worked() };
        let from_git = git
            .filter(|_| needs_git)
            .and_then(|git| changes::from_git(git, session.place.commit.clone(), since));
        let list = match from_git.as_ref().filter(|_| !recorded.has_lists()) {
            Some(versions) => {
                recorded.with_files_named_by_tools(changes::counted(versions, LINE_COUNT_TIMEOUT))
            }
            None => recorded.changes(),
        };
        let note = match from_git {
            _ if !needs_git => None,
            Some(_) => Some(
                "No checkpoint covers this session, so its changes come from git as it is now, and may hold others' work.",
            ),
            None if recorded.has_lists() => {
                Some("No checkpoint covers this session, and git cannot show its changes.")
            }
            None => Some(
                "No checkpoint covers this session and git cannot help, so files that commands changed are missing.",
            ),
        };
        Self {
            list,
            unlisted: recorded.unlisted(),
            versions: from_git.unwrap_or_default(),
            are_saved: false,
            note,
        }
    }

    /// Those that judge the work come first, so that no long list hides them.
    fn files(&self, project: &Path, with_diff: bool) -> Vec<File> {
        let guard = LazyCell::new(|| GuardSetup::new(project, project));
        let diff = |path: &str| match self.versions.iter().find(|file| file.path.to_string_lossy() == path) {
            Some(file) => {
                file.diff(guard.guard().refusal_for_judge(&[Operation::Read(path.to_owned())]).is_some())
            }
            None => "[not shown: its changes are not saved]\n".to_owned(),
        };
        let mut files = Vec::new();
        for change in &self.list {
            let inside = Path::new(&change.path)
                .strip_prefix(project)
                .map(|path| ccaudit_git::slashed(path).to_string());
            files.push(File {
                role: inside.as_deref().ok().and_then(Role::of),
                diff: with_diff.then(|| diff(&change.path)),
                change: FileChange { path: inside.unwrap_or_else(|_| change.path.clone()), ..change.clone() },
            });
        }
        files.sort_by_key(|file| (file.role.is_none(), file.role, PathBuf::from(&file.change.path)));
        files
    }
}

/// `None` unless the checkpoints still hold every turn of the session.
fn saved_versions(session: &Session, since: SystemTime) -> Option<Vec<ChangedFile>> {
    let store = checkpoint_setup::store_for(Path::new(&session.place.directory))?;
    if !session.is_turn_closed() {
        let _ = store.catch_up(&settings::load(None, &mut Problems::default()));
    }
    let recent =
        store.turns().ok()?.rev().take_while(|turn| SystemTime::from(turn.started) + START_MARGIN >= since);
    let turns: Vec<Turn> = recent.filter(|turn| turn.session.as_ref() == Some(&session.id)).collect();
    let is_whole = !turns.is_empty()
        && turns.iter().all(|turn| !turn.is_damaged)
        && session.files.checkpoints().all(|id| turns.iter().any(|turn| turn.id == id));
    is_whole.then(|| changes::from_checkpoints(&store, &turns))
}
