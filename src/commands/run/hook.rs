//! An audit as a Claude Code hook: the verdict is JSON on stdout, and the exit status is 0.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ccaudit_audit::{Hook, Outcome, Policy, Project, Skip};
use ccaudit_claude::{EventKind, HookEvent, Reply};
use ccaudit_config::Problem;

use super::session::Memory;
use super::{block_count, occasion, trail_entry};
use crate::audit_setup::{AuditSetup, Occasion};
use crate::cli::RunArguments;
use crate::commands::answer;
use crate::output::feedback::{self, Section};
use crate::output::text::{count, printable_line};
use crate::output::{Paint, problems};
use crate::{environment, state};

/// Covers our start, which Claude Code's clock has already counted.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(1);

pub(super) fn execute(arguments: &RunArguments, hook: Option<&Hook>) -> anyhow::Result<ExitCode> {
    let no_event = HookEvent::default();
    let event = hook.map_or(&no_event, |hook| &hook.event);
    if environment::is_inside_judge() || event.is_compaction() {
        return Ok(ExitCode::SUCCESS);
    }
    let memory = Memory::new(event, &arguments.audit);
    if event.kind() == EventKind::SessionStart {
        // A mistake in the audit is told at the first stop.
        if let Ok(project) = project(&arguments.audit, hook)
            && let Err(error) = memory.begin(&AuditSetup::load(Ok(project), &arguments.audit))
        {
            let notice = format!(
                "ccaudit: audit `{}` may miss what this session commits: {error}. Mend that, and start a new session.",
                arguments.audit
            );
            return answer(&Reply::notice(printable_line(&notice)), event);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (name, began) = (printable_line(&arguments.audit), Instant::now());
    if event.name().is_some_and(|name| !ccaudit_claude::AUDIT_EVENTS.contains(&name)) {
        let notice = format!(
            "ccaudit: audit `{name}` did not run, because it is hooked to {}. Audits run on PreToolUse, PostToolUse, \
             Stop, SubagentStop and UserPromptSubmit.",
            printable_line(event.name().unwrap_or_default())
        );
        return answer(&Reply::notice(notice), event);
    }

    let mut audit = AuditSetup::load(project(&arguments.audit, hook), &arguments.audit);
    let mut occasion = occasion::prepare(arguments, &mut audit, hook);
    let mut found = Found::default();
    let mistakes = problems::render(audit.problems.iter(), &audit.project.dir, Paint::NONE);
    if audit.problems.has_errors() {
        found.remarks.extend(
            trail_entry::record(&arguments.audit, &audit.plan, Err("it has mistakes"), Some(event))
                .map(Section::note),
        );
        found.errors.push(Section {
            title: "No check ran, because the audit has mistakes".to_owned(),
            body: mistakes,
            hint: None,
        });
    } else {
        found.remarks.extend((!mistakes.is_empty()).then(|| Section::note(mistakes)));
        found
            .remarks
            .extend(audit.plan.checks.is_empty().then(|| Section::note("It has no checks.".to_owned())));
        let deadline = arguments.deadline.unwrap_or(event.kind().default_timeout() - TIMEOUT_MARGIN);
        let stop = (hook.is_some() && event.kind().is_stop())
            .then(|| memory.stop(&audit, occasion.changes.as_ref()));
        // Only whole seconds are taken off, so that a short delay does not show in a message.
        occasion.deadline = Some(deadline.saturating_sub(Duration::from_secs(began.elapsed().as_secs())));
        let is_idle_turn =
            LazyCell::new(|| stop.as_ref().is_some_and(|stop| !memory.turn_changed_files(stop, &audit)));
        run(&arguments.audit, &audit, &occasion, &|| *is_idle_turn, &mut found);
        if let Some(stop) = stop {
            found.remarks.extend((!stop.edited.is_empty()).then(|| edited_note(&stop.edited)));
            memory.finish(stop, &audit);
        }
    }
    let policy = audit.plan.policy;
    let may_block = || {
        if event.kind().is_stop() {
            block_count::claim(event, &arguments.audit, policy.max_blocks)
        } else {
            Ok(())
        }
    };
    answer(&found.reply(&name, event.kind(), policy, may_block), event)
}

pub(super) fn report_bad_input(arguments: &RunArguments, error: &anyhow::Error) -> anyhow::Result<ExitCode> {
    let notice = printable_line(&format!("ccaudit: audit `{}` did not run: {error:#}", arguments.audit));
    answer(&Reply::notice(notice), &HookEvent::default())
}

pub(super) fn project(audit: &str, hook: Option<&Hook>) -> Result<Project, Problem> {
    let agent_dir = hook.and_then(|hook| hook.event.cwd()).map(PathBuf::from);
    let agent_dir = agent_dir.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let session_dir = environment::claude_project_dir().or_else(|| {
        let here = std::env::current_dir().ok();
        [Some(&agent_dir), here.as_ref()]
            .into_iter()
            .flatten()
            .find_map(|dir| Some(Project::find(dir).ok()?.dir))
    });
    Project::find_for_hook(session_dir.as_ref().unwrap_or(&agent_dir), &agent_dir, audit)
}

fn edited_note(files: &BTreeSet<String>) -> Section {
    let list: String = files.iter().map(|file| format!("\n  {}", printable_line(file))).collect();
    Section::note(format!(
        "The audit's own files changed during this session. Check that you meant it:{list}"
    ))
}

fn run(
    name: &str,
    audit: &AuditSetup,
    occasion: &Occasion,
    is_idle_turn: &dyn Fn() -> bool,
    found: &mut Found,
) {
    let result = audit.run(occasion, &mut |_| {}).map_err(|error| format!("{error:#}"));
    let (report, event) = (result.as_ref().map_err(String::as_str), occasion.hook.map(|hook| &hook.event));
    found.remarks.extend(trail_entry::record(name, &audit.plan, report, event).map(Section::note));
    for (index, conclusion) in report.iter().flat_map(|it| &it.conclusions).enumerate() {
        let label = &audit.plan.checks[index].label;
        if conclusion.outcome == Outcome::Skip(Skip::NoSuchFiles)
            && state::is_news(&format!("{:?}{label}", event.and_then(HookEvent::session_id)))
        {
            found.remarks.push(Section::note(format!(
                "`{label}` did not run: no file in the project matches its `paths`."
            )));
        }
        let Some(section) = Section::about(&audit.plan, index, &conclusion.outcome) else { continue };
        match conclusion.outcome {
            Outcome::Skip(_) => found.skips.push(section),
            _ if !audit.plan.checks[index].requires_transcript && is_idle_turn() => {
                found.excused.push(section);
            }
            Outcome::Fail(_) => found.failures.push(section),
            _ => found.errors.push(section),
        }
    }
    match result {
        Ok(report) => drop(report.interrupt.inspect(|interrupt| interrupt.resume())),
        Err(error) => found.errors.push(Section::note(error)),
    }
}

#[derive(Default)]
struct Found {
    failures: Vec<Section>,
    errors: Vec<Section>,
    /// Checks that a failure or an error held up.
    skips: Vec<Section>,
    /// Of checks on files, after a turn that changed none.
    excused: Vec<Section>,
    remarks: Vec<Section>,
}

impl Found {
    /// `may_block` is asked only if there is cause to block, and otherwise says why not.
    fn reply(
        self,
        audit: &str,
        kind: EventKind,
        policy: Policy,
        may_block: impl FnOnce() -> Result<(), String>,
    ) -> Reply {
        let blocks =
            (!self.failures.is_empty() || policy.block_on_error && !self.errors.is_empty()).then(may_block);
        let failed = match self.failures.len() {
            0 => "could not be completed".to_owned(),
            failures => format!("has {}", count(failures, "failing check")),
        };
        let blocking_errors = if policy.block_on_error { &self.errors[..] } else { &[] };
        let block = matches!(blocks, Some(Ok(()))).then(|| {
            let request = match kind {
                _ if self.failures.is_empty() => " This is a fault in the checks and not in your work; if you cannot repair it, tell the user.",
                EventKind::Stop | EventKind::SubagentStop => " Fix what is listed before you finish; the audit will run again.",
                EventKind::PreToolUse => " The call was not made.",
                _ => "",
            };
            let sections = self.failures.iter().chain(blocking_errors).chain(&self.skips);
            feedback::for_agent(&format!("ccaudit: audit `{audit}` {failed}.{request}"), sections.collect())
        });

        let (headline, failures) = match &blocks {
            Some(Err(why)) => (format!("still fails, and {why}."), &self.failures[..]),
            _ if !self.excused.is_empty() => (
                "does not pass. This turn changed no file, so the agent was not sent back for these."
                    .to_owned(),
                &[][..],
            ),
            _ if self.errors.is_empty() => ("needs attention.".to_owned(), &[][..]),
            _ => ("could not be completed.".to_owned(), &[][..]),
        };
        let skips = if block.is_none() { &self.skips[..] } else { &[] };
        let sections: Vec<&Section> = failures
            .iter()
            .chain(&self.excused)
            .chain(&self.errors)
            .chain(skips)
            .chain(&self.remarks)
            .collect();
        let notice = (!sections.is_empty())
            .then(|| feedback::for_user(&format!("ccaudit: audit `{audit}` {headline}"), sections));
        Reply { block, notice, ..Reply::default() }
    }
}
