//! The gate at a stop: finds the agent's work, runs the audit on it, and decides.

use std::collections::BTreeSet;
use std::path::Path;

use ccaudit_agent::Event;
use ccaudit_agent::transcript::{Actions, start_time};
use ccaudit_git::Stash;
use ccaudit_sys::files::real_path;

use super::sessions::Sessions;
use super::{
    Activity, Blame, BlamedCheck, CheckFacts, Decision, Ending, Facts, Gap, Host, Memory, NeededFile, Note,
    Status, StopResult, TreeRun, Work, decide, facts_of, observe,
};
use crate::{Check, CheckResult, Deadline, Hook, LoadedAudit, Outcome, Report, RunOptions, Tree};

pub struct StopRequest<'a> {
    pub hook: &'a Hook,
    pub deadline: Deadline,
    /// The audit in the work tree that the agent is in.
    pub audit: LoadedAudit,
    pub options: RunOptions<'a>,
    /// The caller chose which files the run covers, so the gate does not narrow it to the agent's changes.
    pub has_fixed_scope: bool,
    /// Runs an audit's checks. `Err` holds the cause if none could run.
    pub run: fn(&LoadedAudit, &RunOptions) -> Result<Report, String>,
}

/// Audits the agent's work at a stop. Returns `None` if the agent only waits for a subagent; its next stop is audited.
pub fn judge_stop(host: &Host, request: StopRequest) -> Option<StopResult> {
    let StopRequest { hook, deadline, audit, options, has_fixed_scope, run } = request;
    let event = &hook.event;
    let stop = event.stop().filter(|stop| !stop.waits_for_subagent)?;
    let actions = if audit.problems.has_errors() { None } else { observe::actions_at_stop(event, deadline) };
    if actions.is_some() && !stop.is_subagent && observe::has_running_subagent(event) {
        return None;
    }

    let mut audits = vec![audit];
    let mut gate = Gate::begin(host, event, &mut audits, actions);
    let other_audits = audits.split_off(1);
    let own_audit = audits.remove(0);
    let (own_top, bypasses_cache) = (own_audit.tree.top.clone(), options.bypasses_cache);
    let options = RunOptions { deadline: Some(deadline), ..options };
    let mut runs = vec![gate.run(own_audit, None, options, has_fixed_scope, run)];
    for audit in other_audits {
        if !has_fixed_scope && gate.work(&audit.tree).is_some_and(Work::has_new_work) {
            let options = RunOptions {
                hook: Some(hook),
                deadline: Some(deadline),
                bypasses_cache,
                ..RunOptions::default()
            };
            let top = audit.tree.top.strip_prefix(&own_top).unwrap_or(&audit.tree.top);
            let label = top.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            runs.push(gate.run(audit, Some(label), options, false, run));
        }
    }
    Some(gate.finish(runs))
}

struct Gate<'a> {
    host: &'a Host<'a>,
    event: &'a Event,
    /// Some hook has already sent the agent back in this turn.
    continues_turn: bool,
    memory: Memory,
    /// What the agent did since the last scan. `None` without a transcript.
    activity: Option<Activity>,
    is_idle: Option<bool>,
    /// Whether the memory is up to date with the files.
    has_scanned: bool,
    gaps: Vec<Gap>,
    notes: Vec<Note>,
    uncertain_files: BTreeSet<String>,
    changed_audit_files: BTreeSet<String>,
    changed_by_checks: Vec<String>,
}

impl<'a> Gate<'a> {
    /// Finds the agent's work. `audits` holds the one for the agent's own work tree, and gains the others.
    fn begin(
        host: &'a Host,
        event: &'a Event,
        audits: &mut Vec<LoadedAudit>,
        actions: Option<Actions>,
    ) -> Self {
        let continues_turn = event.stop().is_some_and(|stop| stop.continues_turn);
        let mut memory = load_memory(&Sessions(host), event, actions.is_some());
        let turn = event.turn_id.as_deref();
        if !memory.is_same_turn(turn, continues_turn, actions.as_ref().map(|actions| actions.last_turn)) {
            if actions.is_some() {
                memory.reopen_interrupted_turn();
            }
            memory.begin_turn(turn);
        }
        let is_idle = actions.as_ref().map(|actions| observe::is_last_turn_idle(host, actions));
        let activity = actions
            .map(|actions| observe::recent_activity(host, &mut memory, actions, &audits[0].tree, true));
        let mut gate = Self {
            host,
            event,
            continues_turn,
            memory,
            activity,
            is_idle,
            has_scanned: false,
            notes: Vec::new(),
            uncertain_files: BTreeSet::new(),
            gaps: Vec::new(),
            changed_audit_files: BTreeSet::new(),
            changed_by_checks: Vec::new(),
        };
        if !audits[0].problems.has_errors() {
            gate.scan_trees(audits);
        }
        gate
    }

    fn scan_trees(&mut self, audits: &mut Vec<LoadedAudit>) {
        let activity = self.activity.as_ref();
        let mut others = observe::other_trees(self.host, &audits[0].tree, &self.memory, activity);
        for audit in &mut others {
            audit.plan.drop_transcript_checks();
        }
        audits.append(&mut others);
        let (tree, lacked_start) = (&audits[0].tree, self.memory.lacks_start());
        let knows_start_time = self.memory.knows_start_time();
        let mut scanned = observe::scan_trees(&mut self.memory, audits, activity, true);
        let mut lost_start = lacked_start;
        if scanned.is_err() && !lacked_start && self.memory.has_lost_its_commit(tree) {
            self.memory.forget_files();
            (scanned, lost_start) = (observe::scan_trees(&mut self.memory, audits, activity, true), true);
        }
        self.has_scanned = scanned.is_ok();
        match scanned {
            Err(error) if tree.git.is_some() => self.gaps.push(Gap::GitFailed(error)),
            Err(error) => log::debug!("every check runs on all files: {error}"),
            Ok(()) if tree.git.is_none() || !lost_start => {}
            Ok(()) if knows_start_time => self.notes.push(Note::StartInferred),
            Ok(()) => self.gaps.push(Gap::StartUnknown),
        }
        if lacked_start && activity.is_none() {
            self.memory.assume_new_work(&tree.top, !self.event.is_planning);
        }
        for (top, agents) in activity.iter().flat_map(|activity| activity.trees()) {
            let session = self.event.session_id.as_deref().unwrap_or_default();
            let had_own_gate =
                agents.iter().flatten().any(|subagent| Sessions(self.host).has(session, subagent));
            if observe::is_left_to_subagent(top, agents) && self.memory.work(top).is_none() && !had_own_gate {
                self.gaps.push(Gap::SubagentTree(top.to_owned()));
            }
        }
    }

    fn work(&self, tree: &Tree) -> Option<&Work> {
        self.memory.work(&tree.top).filter(|_| self.has_scanned)
    }

    /// Runs the audit in one work tree. `label` names a tree that the agent is not in.
    fn run(
        &mut self,
        audit: LoadedAudit,
        label: Option<String>,
        mut options: RunOptions,
        has_fixed_scope: bool,
        run: fn(&LoadedAudit, &RunOptions) -> Result<Report, String>,
    ) -> TreeRun {
        let tree = &audit.tree;
        let is_about_changes =
            !has_fixed_scope && !audit.plan.policy.is_strict && !self.memory.is_about_all_files;
        if let Some(work) = self.work(tree).filter(|_| is_about_changes) {
            match work.changes(tree) {
                Ok(changes) => options.changes = Some(changes),
                Err(error) => {
                    log::debug!("every check runs on all files: {error}");
                    options.changes = None;
                }
            }
        }
        let in_tree = |file: String| label.as_ref().map_or(file.clone(), |label| format!("{label}/{file}"));
        if let Some(work) = self.memory.work_mut(&tree.top).filter(|_| !audit.plan.folders.is_empty()) {
            let files = work.changed_audit_files(&audit.plan, &audit.project, tree);
            self.changed_audit_files.extend(files.into_iter().map(in_tree));
        }

        let report = run(&audit, &options);
        let mut checks = Vec::new();
        let mut has_run_shell = false;
        for (check, result) in audit.plan.checks.iter().zip(report.iter().flat_map(|report| &report.results))
        {
            let (blame, for_agent) = self.blame(check, result, tree);
            if let (Some(work), Some(changes), Outcome::Fail(verdict)) =
                (self.work(tree), &options.changes, &for_agent)
                && !check.only_warns
            {
                let files = work.uncertain_files(verdict, changes, tree);
                self.uncertain_files.extend(files.into_iter().map(in_tree));
            }
            let status = Status::of(check, result);
            let has_new_work = check.requires_transcript || self.work(tree).is_none_or(Work::has_new_work);
            has_run_shell |= check.kind.is_shell() && status != Status::Skipped;
            checks.push(BlamedCheck { facts: CheckFacts { status, blame, has_new_work }, for_agent });
        }
        if let Some(work) = self.memory.work_mut(&tree.top).filter(|_| has_run_shell && self.has_scanned) {
            match work.note_changes_by_checks(tree) {
                Ok(files) => self.changed_by_checks.extend(files.into_iter().map(in_tree)),
                Err(error) => self.notes.push(Note::ChangesByChecksUnknown(error)),
            }
        }
        TreeRun { audit, label, report, checks }
    }

    fn blame(&self, check: &Check, result: &CheckResult, tree: &Tree) -> (Blame, Outcome) {
        match (self.work(tree), &result.outcome) {
            (_, Outcome::Pass(_) | Outcome::Skip(_)) => (Blame::Agent, result.outcome.clone()),
            (Some(work), _) => work.blame(check, result, tree),
            // Without git's help, only the transcript can show that a finding is the agent's.
            (None, Outcome::Fail(verdict)) if tree.git.is_some() && !check.requires_transcript => {
                let mut verdict = verdict.clone();
                let is_edited =
                    |file: &Path| self.activity.as_ref().is_some_and(|activity| activity.has_edited(file));
                verdict.retain_findings(|finding| is_edited(&real_path(&tree.root.join(&finding.file))));
                if verdict.findings.is_empty() {
                    (Blame::Untraced, result.outcome.clone())
                } else {
                    (Blame::Agent, Outcome::Fail(verdict))
                }
            }
            (None, _) => (Blame::Agent, result.outcome.clone()),
        }
    }

    fn finish(mut self, runs: Vec<TreeRun>) -> StopResult {
        let (mut stashes, mut needed_files) = (Vec::new(), Vec::new());
        if self.has_scanned {
            match self.find_unchecked_work(&runs) {
                Ok(found) => (stashes, needed_files) = found,
                Err(error) => self.gaps.push(Gap::GitFailed(error)),
            }
            match self.memory.left_branches(&runs[0].audit.tree) {
                Ok(branches) => self.gaps.extend(branches.into_iter().map(Gap::LeftBranch)),
                Err(error) => self.gaps.push(Gap::GitFailed(error)),
            }
        }
        let mut facts = Facts {
            blocks_used: Some(self.memory.blocks_used),
            may_edit: !self.event.is_planning,
            is_complete: self.gaps.is_empty(),
            ..facts_of(&runs)
        };
        let mut decision = decide(&facts);
        self.remember(&runs, &facts, &decision);
        // If the count of blocks cannot be saved, only the first block of a turn is sure to be within the limit.
        if let Err(error) = Sessions(self.host).save(self.event, &self.memory, false)
            && self.continues_turn
            && decision.ending == Ending::Blocked
        {
            facts.blocks_used = None;
            decision = decide(&facts);
            self.notes.push(Note::MemoryNotSaved(error));
        }
        let Self { gaps, notes, uncertain_files, changed_audit_files, changed_by_checks, is_idle, .. } = self;
        StopResult {
            runs,
            facts,
            decision,
            gaps,
            notes,
            uncertain_files,
            changed_audit_files,
            changed_by_checks,
            stashes,
            needed_files,
            is_idle,
        }
    }

    /// Finds work that the checks did not see as it will be shared: new stashes, and files that the commits lack.
    fn find_unchecked_work(
        &mut self,
        runs: &[TreeRun],
    ) -> ccaudit_git::Result<(Vec<Stash>, Vec<NeededFile>)> {
        let Some(git) = &runs[0].audit.tree.git else { return Ok(Default::default()) };
        let mut needed_files = Vec::new();
        for run in runs {
            needed_files.extend(self.memory.needed_files(&run.audit.tree)?);
        }
        Ok((self.memory.new_stashes(git)?, needed_files))
    }

    fn remember(&mut self, runs: &[TreeRun], facts: &Facts, decision: &Decision) {
        // The decision has one action for each check of a report, and one for a run without a report.
        let mut actions = decision.actions.iter();
        for TreeRun { audit, report, .. } in runs {
            let Ok(report) = report else {
                actions.next();
                continue;
            };
            for ((check, result), action) in audit.plan.checks.iter().zip(&report.results).zip(&mut actions) {
                if let Some(work) = self.memory.work_mut(&audit.tree.top) {
                    work.remember(check, result, *action, facts.policy);
                }
            }
        }
        let has_error = facts.checks.iter().any(|check| check.status == Status::Error);
        self.memory.close_stop(decision.ending, self.has_scanned && !has_error);
    }
}

/// The memory that this stop builds on: its own, its parent's, or none.
fn load_memory(sessions: &Sessions, event: &Event, has_transcript: bool) -> Memory {
    let session = event.session_id.as_deref().unwrap_or_default();
    let inherited = match event.subagent_id.as_deref() {
        Some(subagent) => sessions
            .load(session, Some(subagent))
            .or_else(|| Some(sessions.load(session, None)?.for_subagent(has_transcript))),
        None => sessions.parent_of_new_fork(event).map(|mut parent| {
            parent.reopen_interrupted_turn();
            parent
        }),
    };
    inherited
        .or_else(|| sessions.load(session, None))
        .unwrap_or_else(|| Memory::started_at(event.transcript.as_deref().and_then(start_time)))
}
