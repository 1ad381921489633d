//! Carries out a plan. One loop owns the run's state and emits its events in order.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use ccaudit_agent::transcript::{Lag, lag};
use ccaudit_sys::{Finished, Interrupt, Supervisor, is_shortage};

use crate::baseline_record::{BaselineTooLarge, Size};
use crate::capacity::{Capacity, Load};
use crate::deadline::{GRACE, TRANSCRIPT_TIMEOUT};
use crate::isolation::flag_other_checkouts;
use crate::judge::{Budget, JudgeRequest, JudgeRun};
use crate::outcome::{CheckResult, Outcome, Tally, Verdict};
use crate::plan::{Check, Kind, Plan};
use crate::results::Results;
use crate::schedule::Schedule;
use crate::scratch::Scratch;
use crate::text::format_duration;
use crate::{Baseline, Context, Deadline, Forecast, forbid, forecast, judge, shell};

const TICK: Duration = Duration::from_millis(80);
/// Starting a process is slow, so finished checks are collected after this many starts.
const STARTS_PER_ROUND: usize = 16;

/// An event of a run. Checks are identified by their index in the plan.
#[derive(Clone, Copy, Debug)]
pub enum RunEvent<'a> {
    Started(usize),
    /// Comes once for every check, also for one that never started.
    Finished(usize, &'a CheckResult),
    /// Time has passed.
    Tick,
}

#[derive(Debug, Default)]
pub struct Report {
    pub tally: Tally,
    /// One for each check of the plan.
    pub results: Vec<CheckResult>,
    pub elapsed: Duration,
    pub interrupt: Option<Interrupt>,
}

impl Report {
    /// The total cost. `None` if no judge reported one.
    pub fn cost_usd(&self) -> Option<f64> {
        self.results.iter().filter_map(|result| result.cost_usd).reduce(|sum, cost| sum + cost)
    }
}

/// Runs all checks of a plan, and calls `emit` with each event.
pub fn run(
    plan: &Plan,
    baseline: &Baseline,
    context: &Context,
    emit: &mut dyn FnMut(RunEvent),
) -> io::Result<Report> {
    let began = Instant::now();
    let grace = context.deadline.map_or(GRACE, Deadline::grace);
    let time_left =
        || context.deadline.map(|deadline| deadline.cutoff().saturating_duration_since(Instant::now()));
    await_transcript(
        plan,
        context,
        time_left().map_or(TRANSCRIPT_TIMEOUT, |left| TRANSCRIPT_TIMEOUT.min(left / 2)),
    );

    let prerequisites: Vec<&[usize]> = plan.checks.iter().map(|check| &check.prerequisites[..]).collect();
    let mut runner = Runner {
        checks: &plan.checks,
        baseline,
        context,
        emit,
        schedule: Schedule::new(&prerequisites),
        capacity: Capacity::new(context.settings.max_runners),
        supervisor: Supervisor::new()?,
        scratch: Scratch::new(&context.temp_dir),
        running: BTreeMap::new(),
        stop_reason: None,
        tally: Tally::default(),
        results: Results::new(plan.checks.len()),
        new_baseline_size: Size::default(),
        last_passes: BTreeMap::new(),
        budget: plan.policy.max_cost_usd.map(|dollars| budget(dollars, plan, baseline, context)),
    };
    while runner.tally.total() < plan.checks.len() {
        if runner.stop_reason.is_none() {
            runner.stop_reason = reason_to_stop(&runner.supervisor, context);
        }
        let more_to_start = runner.start_some();
        let next_timeout = runner.stop_overdue(grace);
        let until_cutoff = time_left().filter(|_| runner.stop_reason.is_none());
        let idle = !more_to_start && !runner.running.is_empty();
        let max_wait = if idle { next_timeout.min(until_cutoff.unwrap_or(TICK)) } else { Duration::ZERO };
        for mut finished in runner.supervisor.wait(max_wait)? {
            runner.collect(&mut finished);
        }
        (runner.emit)(RunEvent::Tick);
    }
    Ok(Report {
        tally: runner.tally,
        results: runner.results.into_vec(),
        elapsed: began.elapsed(),
        interrupt: runner.supervisor.interrupt(),
    })
}

/// Why nothing more may run.
fn reason_to_stop(supervisor: &Supervisor, context: &Context) -> Option<String> {
    if let Some(interrupt) = supervisor.interrupt() {
        return Some(format!("the run was interrupted by {}", interrupt.name()));
    }
    let deadline = context.deadline.filter(|deadline| deadline.cutoff() <= Instant::now())?;
    Some(format!("the run reached its deadline of {deadline}"))
}

fn timeout_cause(check: &Check) -> String {
    let place = if check.is_inline() { "`audit.yaml`" } else { "its frontmatter" };
    format!("timed out after {}; `timeout` in {place} sets this", format_duration(check.timeout))
}

fn budget(dollars: f64, plan: &Plan, baseline: &Baseline, context: &Context) -> Budget {
    let may_spend = |(index, forecast): &(usize, Forecast)| match forecast {
        Forecast::Run => plan.checks[*index].is_judged(),
        Forecast::Cached(_) => {
            plan.checks[*index].is_judged() && !plan.checks[*index].prerequisites.is_empty()
        }
        Forecast::Skip(_) => false,
    };
    Budget::new(
        dollars,
        forecast(plan, baseline, context)
            .into_iter()
            .enumerate()
            .filter(may_spend)
            .map(|(index, _)| index)
            .collect(),
    )
}

/// Waits for the transcript. At a stop it may lack the last reply or not exist yet, which must not skip a check.
fn await_transcript(plan: &Plan, context: &Context, max_wait: Duration) {
    let Some((event, path)) = context.event().zip(context.transcript.as_deref()) else { return };
    // A judge is given the last reply from the event, and is told if the file is behind.
    let needs_whole = plan.checks.iter().any(|check| check.requires_transcript && !check.is_judged());
    let needs_file = event.stop().is_some()
        && plan.checks.iter().any(|check| check.requires_transcript || check.is_judged());
    let began = Instant::now();
    while (needs_file && !path.is_file() || needs_whole && lag(path, event) == Lag::Behind)
        && began.elapsed() < max_wait
    {
        std::thread::sleep(Duration::from_millis(20));
    }
}

struct Running {
    since: Instant,
    /// Why the check is being stopped, if it is.
    stopped: Option<String>,
    judge_run: Option<JudgeRun>,
    report_file: Option<shell::ReportFile>,
}

struct Runner<'a> {
    checks: &'a [Check],
    baseline: &'a Baseline,
    context: &'a Context<'a>,
    emit: &'a mut dyn FnMut(RunEvent),
    schedule: Schedule,
    capacity: Capacity,
    supervisor: Supervisor,
    scratch: Scratch<'a>,
    running: BTreeMap<usize, Running>,
    /// Why nothing more may run.
    stop_reason: Option<String>,
    tally: Tally,
    results: Results,
    /// How much has been recorded, in a run that makes a baseline.
    new_baseline_size: Size,
    budget: Option<Budget>,
    /// For each check with `inputs` that was started: where its pass is kept, or why it cannot be.
    last_passes: BTreeMap<usize, io::Result<shell::LastPass>>,
}

impl Runner<'_> {
    /// Returns whether more checks may be ready.
    fn start_some(&mut self) -> bool {
        for _ in 0..STARTS_PER_ROUND {
            let fits = |index: usize| {
                self.stop_reason.is_some() || self.capacity.fits(Load::of(&self.checks[index], self.baseline))
            };
            let Some((index, skip)) = self.schedule.take(fits) else { return false };
            let outcome =
                match (skip.or_else(|| judge::skip(&self.checks[index], self.context)), &self.stop_reason) {
                    (Some(skip), _) => Outcome::Skip(skip),
                    (None, Some(stop_reason)) => Outcome::Error(format!("not started: {stop_reason}")),
                    (None, None) => match self.start(index) {
                        Ok(()) => continue,
                        Err(error) if is_shortage(&error) && !self.running.is_empty() => {
                            log::debug!(
                                "{} waits for a running check to end: {error}",
                                self.checks[index].label
                            );
                            self.capacity.mark_exhausted();
                            self.schedule.put_back(index);
                            return false;
                        }
                        Err(error) if is_shortage(&error) => Outcome::Error(format!(
                            "the system has no process, file or memory to spare: {error}"
                        )),
                        Err(error) => Outcome::Error(error.to_string()),
                    },
                };
            self.finish(index, outcome.into());
        }
        true
    }

    fn start(&mut self, index: usize) -> io::Result<()> {
        let (check, context, scratch) = (&self.checks[index], self.context, &mut self.scratch);
        let (mut command, judge_run, output_bytes) = match &check.kind {
            Kind::Shell { .. } | Kind::Run { .. } => {
                if let Some(last_pass) = shell::LastPass::of(check, context).transpose() {
                    if let Some(outcome) = last_pass.as_ref().ok().and_then(|pass| pass.reuse(context)) {
                        self.finish(index, CheckResult { is_cached: true, ..outcome.into() });
                        return Ok(());
                    }
                    self.last_passes.insert(index, last_pass);
                }
                let command = shell::command(index, check, context, scratch)?;
                (command, None, shell::output_bytes_per_end(check, self.baseline))
            }
            Kind::Forbid(pattern) => {
                self.search(index, pattern);
                return Ok(());
            }
            Kind::Agent { model, prompt } => {
                // A prerequisite may have been a formatter.
                if !check.prerequisites.is_empty() {
                    context.tree.forget();
                }
                let request = JudgeRequest::new(check, model, prompt, context)?;
                if let Some(outcome) = request.cached(context) {
                    self.finish(
                        index,
                        CheckResult { cost_usd: Some(0.0), is_cached: true, ..outcome.into() },
                    );
                    return Ok(());
                }
                let used_up = || io::Error::other("not started: other judges have used up `maxCostUsd`");
                let share =
                    self.budget.as_mut().map(|budget| budget.share(index).ok_or_else(used_up)).transpose()?;
                let (command, judge_run) = request.command(index, share, context, scratch)?;
                (command, Some(judge_run), judge::OUTPUT_BYTES_PER_END)
            }
        };
        command.current_dir(&check.cwd).env("PWD", &check.cwd);
        // Arguments are not logged, because the user's own may contain an API key.
        log::debug!("{}: starting {:?} in {}", check.label, command.get_program(), check.cwd.display());
        let report_file = shell::ReportFile::before_run(check);
        self.supervisor.start(index, &mut command, output_bytes).map_err(|error| {
            if is_shortage(&error) {
                error
            } else {
                io::Error::other(start_error_message(check, &command, &error, context))
            }
        })?;
        self.capacity.take(Load::of(check, self.baseline));
        self.running.insert(index, Running { since: Instant::now(), stopped: None, judge_run, report_file });
        (self.emit)(RunEvent::Started(index));
        Ok(())
    }

    /// Runs a `forbid` check to its end, in this process.
    fn search(&mut self, index: usize, pattern: &regex::Regex) {
        let (check, context, began) = (&self.checks[index], self.context, Instant::now());
        (self.emit)(RunEvent::Started(index));
        // A prerequisite may have made new files.
        if !check.prerequisites.is_empty() {
            context.tree.forget();
        }
        let must_stop = || match reason_to_stop(&self.supervisor, context) {
            Some(stop_reason) => Some(format!("not finished: {stop_reason}")),
            None => (began.elapsed() > check.timeout).then(|| timeout_cause(check)),
        };
        let outcome = forbid::search(pattern, check, context, &must_stop);
        self.finish(index, CheckResult { elapsed: began.elapsed(), ..outcome.into() });
    }

    /// Returns how long we can wait before the next check is overdue.
    fn stop_overdue(&mut self, grace: Duration) -> Duration {
        let (now, mut max_wait) = (Instant::now(), TICK);
        for (&index, running) in self.running.iter_mut().filter(|(_, running)| running.stopped.is_none()) {
            let check = &self.checks[index];
            running.stopped = match (&self.stop_reason, check.timeout.checked_sub(now - running.since)) {
                (Some(stop_reason), _) => Some(format!("not finished: {stop_reason}")),
                (None, None) => Some(timeout_cause(check)),
                (None, Some(left)) => {
                    max_wait = max_wait.min(left);
                    continue;
                }
            };
            self.supervisor.stop(index, grace);
        }
        max_wait
    }

    fn collect(&mut self, finished: &mut Finished) {
        let Some(running) = self.running.remove(&finished.id) else { return };
        let check = &self.checks[finished.id];
        self.capacity.release(Load::of(check, self.baseline));
        if log::log_enabled!(log::Level::Debug)
            && let Outcome::Error(text) =
                shell::error(&format!("{}: {:?}", check.label, finished.ending), finished)
        {
            log::debug!("{text}");
        }
        let elapsed = running.since.elapsed();
        let has_timed_out = running.stopped.is_some() && elapsed >= check.timeout && !check.is_judged();
        let (outcome, cost_usd) = match (running.stopped, running.judge_run) {
            (Some(cause), Some(_)) => (Outcome::Error(cause), None),
            (Some(cause), None) => (shell::error(&cause, finished), None),
            (None, Some(judge_run)) => judge_run.read_outcome(finished, check, self.context),
            (None, None) => (
                shell::outcome(finished, running.report_file.as_ref(), check, self.baseline, self.context),
                None,
            ),
        };
        self.finish(finished.id, CheckResult { outcome, elapsed, cost_usd, is_cached: false, has_timed_out });
    }

    fn finish(&mut self, index: usize, mut result: CheckResult) {
        let (check, context) = (&self.checks[index], self.context);
        let mut outcome = self.baseline.apply(check, result.outcome, context);
        if matches!(check.kind, Kind::Forbid(_)) {
            outcome = forbid::without_unchanged_lines(outcome);
        } else if !result.is_cached {
            outcome = flag_other_checkouts(outcome, index, check, context, &mut self.scratch);
        }
        let kept =
            self.last_passes.remove(&index).map(|last_pass| last_pass?.record(&outcome, check, context));
        match (&mut outcome, kept, &check.hint) {
            (Outcome::Pass(verdict), Some(Err(cause)), _) => {
                verdict.hint = Some(format!("This pass cannot be reused: {cause}."));
            }
            (Outcome::Fail(verdict), _, Some(hint)) => verdict.add_hint(hint),
            _ => {}
        }
        if let Some(budget) = &mut self.budget {
            budget.settle(index, result.cost_usd);
        }
        let (is_warning, as_pass) = (check.is_warning(&outcome), Outcome::Pass(Verdict::default()));
        self.schedule.finish(index, if is_warning { &as_pass } else { &outcome });
        self.tally.add(&outcome, is_warning);
        if let Some(record) = outcome.verdict().and_then(|verdict| verdict.record.as_ref()) {
            self.new_baseline_size.add(record.size());
        }
        if self.new_baseline_size.is_over_limit() {
            self.stop_reason.get_or_insert_with(|| BaselineTooLarge.to_string());
        }
        result.outcome = outcome;
        (self.emit)(RunEvent::Finished(index, self.results.add(index, result)));
    }
}

fn start_error_message(
    check: &Check,
    command: &std::process::Command,
    error: &io::Error,
    context: &Context,
) -> String {
    let program = command.get_program().to_string_lossy();
    match error.kind() {
        _ if !check.cwd.is_dir() => format!("its folder `{}` is gone", check.cwd.display()),
        io::ErrorKind::NotFound if check.is_judged() => {
            format!("`{program}` was not found: {}", context.settings.judge.info().how_to_install())
        }
        io::ErrorKind::NotFound => format!("its interpreter `{program}` was not found"),
        _ => format!("cannot start `{program}`: {error}"),
    }
}
