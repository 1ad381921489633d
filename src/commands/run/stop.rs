//! The gate at a stop: finds the agent's work, runs the audit on it, and carries out the decision.

use std::collections::BTreeSet;
use std::path::Path;

use ccaudit_agent::transcript::{Actions, start_time};
use ccaudit_agent::{Event, Reply, Stop};
use ccaudit_audit::gate::{Activity, Blame, Decision, Ending, Facts, Memory, Status, Work, decide};
use ccaudit_audit::{Check, Conclusion, Deadline, Hook, Outcome, Report, Tree};
use ccaudit_sys::files::real_path;

use super::results::Results;
use super::sessions::Sessions;
use super::trail_entry::{self, StopRecord};
use super::{hook_place, observe, occasion};
use crate::audit_setup::{AuditSetup, Occasion};
use crate::cli::RunArguments;
use crate::environment;
use crate::output::formats::relative;
use crate::output::gate as words;

pub(super) fn reply(arguments: &RunArguments, hook: &Hook, stop: &Stop, deadline: Deadline) -> Reply {
    let (name, event) = (&*arguments.audit, &hook.event);
    if stop.waits_for_subagent {
        return skip_while_waiting(name, event);
    }
    let sessions = Sessions { audit: name, session_dir: &hook_place::session_dir(Some(hook)) };
    let mut audits = vec![AuditSetup::load(hook_place::project(name, Some(hook)), name)];
    let mut occasion = occasion::prepare(arguments, &mut audits[0], Some(hook));
    occasion.deadline = Some(deadline);

    let is_broken = audits[0].problems.has_errors();
    let actions = if is_broken { None } else { observe::actions_at_stop(event, deadline) };
    if actions.is_some() && !stop.is_subagents && observe::has_running_subagent(event) {
        return skip_while_waiting(name, event);
    }
    let mut gate = Gate::begin(&sessions, event, &mut audits, actions);
    // With `--changed`, and inside a check, the caller has said what the run is about.
    let has_fixed_scope = occasion.changes.is_some() || environment::is_inside_check();
    let mut runs = vec![(&audits[0], gate.run(&audits[0], occasion, has_fixed_scope, None))];
    for audit in &audits[1..] {
        if !has_fixed_scope && gate.work(&audit.tree).is_some_and(Work::has_new_work) {
            let bypasses_cache = arguments.no_cache;
            let occasion = Occasion {
                hook: Some(hook),
                deadline: Some(deadline),
                bypasses_cache,
                ..Occasion::default()
            };
            let label = relative(&audit.tree.top, &audits[0].tree.top);
            runs.push((audit, gate.run(audit, occasion, false, Some(&label))));
        }
    }
    gate.finish(&sessions, &runs)
}

fn skip_while_waiting(audit: &str, event: &Event) -> Reply {
    let record = StopRecord::new(Ending::Skipped, words::WAITS_FOR_SUBAGENT.to_owned());
    Reply { notice: trail_entry::record_stop(audit, &[], &record, event), ..Reply::default() }
}

/// An audit in one work tree, with its report or the cause for having none.
pub(super) type TreeRun<'a> = (&'a AuditSetup, Result<Report, String>);

struct Gate<'a> {
    /// Some hook has already sent the agent back in this turn.
    continues_turn: bool,
    event: &'a Event,
    memory: Memory,
    /// `None` without a transcript.
    activity: Option<Activity>,
    /// Whether the memory is up to date with the files.
    has_looked: bool,
    results: Results,
    /// Each way in which some of the agent's work may have escaped the checks.
    gaps: Vec<String>,
    changed_audit_files: BTreeSet<String>,
    changed_by_checks: Vec<String>,
}

impl<'a> Gate<'a> {
    /// Finds the agent's work. `audits` holds the one for the agent's own work tree, and gains the others.
    fn begin(
        sessions: &Sessions,
        event: &'a Event,
        audits: &mut Vec<AuditSetup>,
        actions: Option<Actions>,
    ) -> Self {
        let continues_turn = event.stop().is_some_and(|stop| stop.continues_turn);
        let is_broken = audits[0].problems.has_errors();
        let mut memory = recall(sessions, event, actions.is_some());
        let turn = event.turn_id.as_deref();
        if !memory.is_same_turn(turn, continues_turn, actions.as_ref().map(|actions| actions.last_turn)) {
            if actions.is_some() {
                memory.reopen_cut_off_turn();
            }
            memory.begin_turn(turn);
        }
        let activity =
            actions.map(|actions| observe::recent_activity(&mut memory, actions, &audits[0].tree, true));
        let mut gate = Self {
            continues_turn,
            event,
            memory,
            activity,
            has_looked: false,
            results: Results::default(),
            gaps: Vec::new(),
            changed_audit_files: BTreeSet::new(),
            changed_by_checks: Vec::new(),
        };
        if !is_broken {
            gate.look(sessions, audits);
        }
        gate
    }

    fn look(&mut self, sessions: &Sessions, audits: &mut Vec<AuditSetup>) {
        let activity = self.activity.as_ref();
        let mut others = observe::other_trees(
            sessions.audit,
            sessions.session_dir,
            &audits[0].tree,
            &self.memory,
            activity,
        );
        for audit in &mut others {
            audit.plan.drop_transcript_checks();
        }
        audits.append(&mut others);
        let (tree, lacked_start) = (&audits[0].tree, self.memory.lacks_start());
        let knows_start_time = self.memory.knows_start_time();
        let mut looked = observe::look(&mut self.memory, audits, activity, true);
        let mut lost_start = lacked_start;
        if looked.is_err() && !lacked_start && self.memory.has_lost_its_commit(tree) {
            self.memory.forget_files();
            (looked, lost_start) = (observe::look(&mut self.memory, audits, activity, true), true);
        }
        self.has_looked = looked.is_ok();
        match looked {
            Err(error) if tree.git.is_some() => self.gaps.push(words::git_failed(&error)),
            Err(error) => log::debug!("every check runs on all files: {error}"),
            Ok(()) if tree.git.is_none() || !lost_start => {}
            Ok(()) if knows_start_time => self.results.add_remarks([words::START_WORKED_OUT.to_owned()]),
            Ok(()) => self.gaps.push(words::START_UNKNOWN.to_owned()),
        }
        if lacked_start && activity.is_none() {
            self.memory.assume_new_work(&tree.top, !self.event.is_planning);
        }
        for (top, agents) in activity.iter().flat_map(|activity| activity.trees()) {
            let session = self.event.session_id.as_deref().unwrap_or_default();
            let had_own_gate = agents.iter().flatten().any(|subagent| sessions.has(session, subagent));
            if observe::is_left_to_subagent(top, agents) && self.memory.work(top).is_none() && !had_own_gate {
                self.gaps.push(words::subagent_tree(&relative(top, &tree.top)));
            }
        }
    }

    fn work(&self, tree: &Tree) -> Option<&Work> {
        self.memory.work(&tree.top).filter(|_| self.has_looked)
    }

    /// Runs the audit in one work tree. `label` names a tree that the agent is not in.
    fn run(
        &mut self,
        audit: &AuditSetup,
        mut occasion: Occasion,
        has_fixed_scope: bool,
        label: Option<&str>,
    ) -> Result<Report, String> {
        let tree = &audit.tree;
        let is_about_changes =
            !has_fixed_scope && !audit.plan.policy.is_strict && !self.memory.is_about_all_files;
        if let Some(work) = self.work(tree).filter(|_| is_about_changes) {
            // If this fails, every check runs on all files.
            occasion.changes = work.changes(tree).inspect_err(|error| log::debug!("{error}")).ok();
        }
        let in_tree = |file: String| label.map_or(file.clone(), |label| format!("{label}/{file}"));
        if let Some(work) = self.memory.work_mut(&tree.top).filter(|_| !audit.plan.folders.is_empty()) {
            let files = work.changed_audit_files(&audit.plan, &audit.project, tree);
            self.changed_audit_files.extend(files.into_iter().map(in_tree));
        }

        let run = self.results.run(audit, &occasion, label);
        let Ok(report) = &run else { return run };
        for (index, conclusion) in report.conclusions.iter().enumerate() {
            let check = &audit.plan.checks[index];
            let (blame, shown) = self.blame(check, conclusion, tree);
            let has_new_work = check.requires_transcript || self.work(tree).is_none_or(Work::has_new_work);
            self.results.add_check(audit, index, (conclusion, &shown), (blame, has_new_work), label);
            if let (Some(work), Some(changes), Outcome::Fail(verdict)) =
                (self.work(tree), &occasion.changes, &shown)
            {
                let doubts = work.doubtful_files(verdict, changes, tree);
                self.results.add_doubts(doubts.into_iter().map(in_tree));
            }
        }
        let has_run_shell = audit
            .plan
            .checks
            .iter()
            .zip(&report.conclusions)
            .any(|(check, conclusion)| !check.is_judged() && Status::of(conclusion) != Status::Skipped);
        if let Some(work) = self.memory.work_mut(&tree.top).filter(|_| has_run_shell && self.has_looked) {
            match work.note_changes_by_checks(tree) {
                Ok(files) => self.changed_by_checks.extend(files.into_iter().map(in_tree)),
                Err(error) => self.results.add_remarks([words::unknown_changes_by_checks(&error)]),
            }
        }
        run
    }

    fn blame(&self, check: &Check, conclusion: &Conclusion, tree: &Tree) -> (Blame, Outcome) {
        let mut shown = conclusion.outcome.clone();
        match (self.work(tree), &mut shown) {
            (_, Outcome::Pass(_) | Outcome::Skip(_)) => (Blame::Agent, shown),
            (Some(work), _) => work.blame(check, conclusion, tree),
            // Without git's help, only the transcript can show that a finding is the agent's.
            (None, Outcome::Fail(verdict)) if tree.git.is_some() && !check.requires_transcript => {
                let is_edited = |file: &Path| self.activity.as_ref().is_some_and(|it| it.has_edited(file));
                verdict.retain_findings(|finding| is_edited(&real_path(&tree.root.join(&finding.file))));
                if verdict.findings.is_empty() {
                    (Blame::Untraced, conclusion.outcome.clone())
                } else {
                    (Blame::Agent, shown)
                }
            }
            (None, _) => (Blame::Agent, shown),
        }
    }

    fn finish(mut self, sessions: &Sessions, runs: &[TreeRun]) -> Reply {
        let audit = runs[0].0;
        if self.has_looked {
            match self.memory.left_branches(&audit.tree) {
                Ok(branches) => self.gaps.extend(branches.iter().map(words::left_branch)),
                Err(error) => self.gaps.push(words::git_failed(&error)),
            }
        }
        let mut facts = Facts {
            blocks_used: Some(self.memory.blocks_used),
            may_edit: !self.event.is_planning,
            is_complete: self.gaps.is_empty(),
            ..self.results.facts(audit.plan.policy)
        };
        let mut decision = decide(&facts);
        self.remember(runs, &facts, &decision);
        // With no memory, only the first block of a turn is sure to be within the limit.
        if let Err(error) = sessions.save(self.event, &self.memory, false)
            && self.continues_turn
            && decision.ending == Ending::Blocked
        {
            facts.blocks_used = None;
            decision = decide(&facts);
            self.results.add_remarks([error.to_string()]);
        }

        let record = StopRecord {
            changed_audit_files: self.changed_audit_files.into_iter().collect(),
            changed_by_checks: self.changed_by_checks,
            ..StopRecord::new(decision.ending, words::ending_reason(&decision, &facts, &self.gaps))
        };
        self.results.add_remarks(self.gaps);
        self.results.add_remarks(words::changed_by_checks(&record.changed_by_checks));
        self.results.add_remarks(words::changed_audit_files(&record.changed_audit_files));
        self.results.add_remarks(trail_entry::record_stop(sessions.audit, runs, &record, self.event));
        self.results.reply(sessions.audit, &self.event.kind, &facts, &decision)
    }

    fn remember(&mut self, runs: &[TreeRun], facts: &Facts, decision: &Decision) {
        // The decision has one handling for each check of a report, and one for a run without a report.
        let mut handlings = decision.handlings.iter();
        for (audit, run) in runs {
            let Ok(report) = run else {
                handlings.next();
                continue;
            };
            for ((check, conclusion), handling) in
                audit.plan.checks.iter().zip(&report.conclusions).zip(&mut handlings)
            {
                if let Some(work) = self.memory.work_mut(&audit.tree.top) {
                    work.remember(check, conclusion, *handling, facts.policy);
                }
            }
        }
        let has_error = facts.checks.iter().any(|check| check.status == Status::Error);
        self.memory.close_stop(decision.ending, self.has_looked && !has_error);
    }
}

/// The memory that this stop builds on: its own, its parent's, or none.
fn recall(sessions: &Sessions, event: &Event, has_transcript: bool) -> Memory {
    let session = event.session_id.as_deref().unwrap_or_default();
    let inherited = match event.subagent_id.as_deref() {
        Some(subagent) => sessions
            .load(session, Some(subagent))
            .or_else(|| Some(sessions.load(session, None)?.for_subagent(has_transcript))),
        None => sessions.parent_of_new_fork(event).map(|mut parent| {
            parent.reopen_cut_off_turn();
            parent
        }),
    };
    inherited
        .or_else(|| sessions.load(session, None))
        .unwrap_or_else(|| Memory::started_at(event.transcript.as_deref().and_then(start_time)))
}
