//! Turns a review into titled sections of text, which the terminal and Markdown renderers share.

use ccaudit_trail::entry::{ChangeKind, CheckResult, GuardAnswer, Outcome};
use ccaudit_trail::review::Objection;
use jiff::tz::TimeZone;

use crate::output::text::{count, dollars, printable};
use crate::review::session_files::File;
use crate::review::summary::{Audit, Review};

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) lines: Vec<Line>,
}

/// One line of a section. `text` is untrusted, and the renderer must escape it.
pub(super) struct Line {
    pub(super) kind: Kind,
    pub(super) mark: &'static str,
    pub(super) tone: Tone,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// One fact.
    Item,
    /// A prompt or a message, which may span several lines.
    Quote,
    /// A call, a file or a program's output.
    Code,
    /// A command for the reader to type. It is never truncated.
    Command,
}

#[derive(Clone, Copy)]
pub(super) enum Tone {
    Plain,
    Quiet,
    Good,
    Caution,
    Bad,
}

/// How many list items and lines of output a renderer shows.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) items: usize,
    pub(super) lines_per_failure: usize,
}

impl Line {
    fn new(kind: Kind, mark: &'static str, tone: Tone, text: impl Into<String>) -> Self {
        Self { kind, mark, tone, text: text.into() }
    }

    fn plain(kind: Kind, text: impl Into<String>) -> Self {
        Self::new(kind, "", Tone::Plain, text)
    }

    fn note(text: impl Into<String>) -> Self {
        Self::new(Kind::Item, "", Tone::Quiet, text)
    }
}

/// Which session this is, and when it ran.
pub(super) fn session_heading(review: &Review) -> String {
    let zone = TimeZone::system();
    let (start, end) = (zone.to_datetime(review.started), zone.to_datetime(review.ended));
    let end = end.strftime(if end.date() == start.date() { "%H:%M" } else { "%Y-%m-%d %H:%M" });
    let agent = review
        .agent
        .as_deref()
        .map(|name| ccaudit_agent::agent_named(name).map_or(name, |agent| agent.title()));
    let branch = review.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let (agent, start) = (agent.unwrap_or("Agent"), start.strftime("%Y-%m-%d %H:%M"));
    format!("{agent} session {:.8}{branch}, {start} to {end}", review.session)
}

pub(super) fn build(review: &Review, limits: Limits) -> Vec<Section> {
    let said = review
        .last_message
        .as_ref()
        .map_or(Line::note("nothing is recorded"), |text| Line::plain(Kind::Quote, text));
    let commits = review
        .commits
        .iter()
        .map(|commit| Line::plain(Kind::Code, format!("{:.7} {}", commit.hash, commit.subject)));
    let pushes = review.pushes.iter().map(|push| {
        let from = push.old.as_ref().map_or("new branch at ".to_owned(), |old| format!("{old:.7}.."));
        Line::plain(Kind::Code, format!("{} ({from}{:.7})", push.remote_branch, push.new))
    });
    let cost = (review.cost_usd > 0.0)
        .then(|| Line::plain(Kind::Item, format!("{} for the audits' judges", dollars(review.cost_usd))));
    let width = review.next.iter().map(|step| step.command.len()).max().unwrap_or(0);
    let next = review
        .next
        .iter()
        .map(|step| Line::plain(Kind::Command, format!("{:width$}  # {}", step.command, step.purpose)));
    let sections = [
        ("Asked", asked(review)),
        ("Agent said", vec![said]),
        ("Audits", audits(review, limits)),
        ("Changed", changed(review, limits)),
        ("Commits", at_most(commits.collect(), limits.items / 2)),
        ("Pushed", at_most(pushes.collect(), limits.items / 2)),
        ("Guard", guard(review, limits)),
        ("Cost", Vec::from_iter(cost)),
        ("Note", review.notes.iter().map(Line::note).collect()),
        ("Next", next.collect()),
    ];
    sections
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(title, lines)| Section { title, lines })
        .collect()
}

fn asked(review: &Review) -> Vec<Line> {
    let mut lines = Vec::from_iter(review.first_prompt.as_ref().map(|text| Line::plain(Kind::Quote, text)));
    if let Some(last) = review.last_prompt.as_ref().filter(|_| review.prompts > 1) {
        lines.push(Line::note(format!("and, last of {}:", count(review.prompts, "prompt"))));
        lines.push(Line::plain(Kind::Quote, last));
    }
    lines
}

/// The "Audits" section. Failures come first, so that they appear right below the agent's own claims.
fn audits(review: &Review, limits: Limits) -> Vec<Line> {
    let checks_with = |outcome: Outcome| {
        let all = review.audits.iter().flat_map(|audit| audit.checks.iter().map(move |check| (audit, check)));
        all.filter(move |(_, check)| check.outcome == outcome)
    };
    let mut lines = Vec::new();
    for (outcome, mark, tone) in [
        (Outcome::Fail, "FAIL", Tone::Bad),
        (Outcome::Error, "ERROR", Tone::Caution),
        (Outcome::Warn, "WARN", Tone::Caution),
    ] {
        for (index, (audit, check)) in checks_with(outcome).enumerate() {
            lines.push(Line::new(Kind::Item, mark, tone, check_name(audit, check)));
            let cause =
                Some(check.failing_lines.join("\n")).filter(|text| !text.is_empty()).or(check.reason.clone());
            let limit = if index < limits.items / 3 { limits.lines_per_failure } else { 0 };
            lines.extend(first_lines(&cause.unwrap_or_default(), limit));
        }
    }
    for audit in review.audits.iter().filter(|audit| !audit.mistakes.is_empty()) {
        lines.push(Line::new(Kind::Item, "ERROR", Tone::Caution, format!("{} does not load", audit.audit)));
        lines.extend(first_lines(&audit.mistakes.join("\n"), limits.lines_per_failure));
    }
    let passed: Vec<String> =
        checks_with(Outcome::Pass).map(|(audit, check)| check_name(audit, check)).collect();
    if !passed.is_empty() {
        lines.push(Line::new(Kind::Item, "pass", Tone::Good, passed.join(", ")));
    }
    let skipped = checks_with(Outcome::Skip).map(|(audit, check)| {
        let reason = check.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        Line::new(Kind::Item, "not run", Tone::Quiet, check_name(audit, check) + &reason)
    });
    lines.extend(at_most(skipped.collect(), limits.items / 2));
    if lines.is_empty() {
        lines.push(Line::note("no check ran at the end"));
    }
    if review.blocks > 0 {
        lines.push(Line::note(format!("the agent was sent back {}", count(review.blocks, "time"))));
    }
    lines
}

fn check_name(audit: &Audit, check: &CheckResult) -> String {
    let tests = check.tests_run.map(|tests| format!(" ({})", count(tests, "test"))).unwrap_or_default();
    let place = check.work_tree.as_ref().map(|tree| format!(" in {tree}")).unwrap_or_default();
    format!("{}/{}{place}{tests}", audit.audit, check.name)
}

fn first_lines(text: &str, limit: usize) -> Vec<Line> {
    let text = printable(text);
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(limit);
    lines.map(|line| Line::plain(Kind::Code, format!("  {line}"))).collect()
}

fn changed(review: &Review, limits: Limits) -> Vec<Line> {
    let files = &review.files;
    if files.is_empty() {
        return vec![Line::note("no file")];
    }
    let sum =
        |lines: fn(&File) -> Option<usize>| files.iter().filter_map(lines).fold(0, usize::saturating_add);
    let mut total = count(files.len().saturating_add(review.unlisted_files), "file");
    if files.iter().any(|file| file.change.added.is_some()) {
        total += &format!(", +{} -{}", sum(|file| file.change.added), sum(|file| file.change.removed));
    }
    let judging = files.iter().filter(|file| file.role.is_some()).count();
    if judging > 0 {
        total += &format!("; tests, checks or baselines: {judging}");
    }
    let width = files
        .iter()
        .take(limits.items)
        .map(|file| file.change.path.chars().count())
        .max()
        .unwrap_or(0)
        .min(44);
    let line = |file: &File| {
        let mark = match file.change.change {
            ChangeKind::Created => "new",
            ChangeKind::Modified => "edited",
            ChangeKind::Deleted => "deleted",
        };
        let lines = file
            .change
            .added
            .zip(file.change.removed)
            .map(|(added, removed)| format!("  +{added} -{removed}"));
        let role = file.role.map(|role| format!("  ({})", role.name()));
        let text =
            format!("{:width$}{}{}", file.change.path, lines.unwrap_or_default(), role.unwrap_or_default());
        Line::new(
            Kind::Code,
            mark,
            if file.role.is_some() { Tone::Caution } else { Tone::Quiet },
            text.trim_end(),
        )
    };
    let mut lines = vec![Line::plain(Kind::Item, total)];
    lines.extend(at_most(files.iter().map(line).collect(), limits.items));
    lines
}

fn guard(review: &Review, limits: Limits) -> Vec<Line> {
    let line = |objection: &Objection| {
        let (mark, tone) = match objection.answer {
            GuardAnswer::Deny => ("denied", Tone::Bad),
            GuardAnswer::Ask => ("asked", Tone::Caution),
            _ => ("warned", Tone::Quiet),
        };
        let rules = if objection.rules.is_empty() {
            String::new()
        } else {
            format!("[{}] ", objection.rules.join(", "))
        };
        Line::new(Kind::Code, mark, tone, rules + objection.subject.as_ref().unwrap_or(&objection.reason))
    };
    let mut lines =
        at_most(review.refused.iter().chain(&review.warned).map(line).collect(), limits.items / 2);
    if !review.redactions.is_empty() {
        lines.push(Line::plain(
            Kind::Item,
            format!("secrets were redacted in {}", count(review.redactions.len(), "output")),
        ));
    }
    lines
}

fn at_most(mut lines: Vec<Line>, limit: usize) -> Vec<Line> {
    if lines.len() > limit + 1 {
        let others = lines.split_off(limit).len();
        lines.push(Line::note(format!("and {others} more")));
    }
    lines
}

/// The files' changes as one unified diff. Empty if they were not asked for.
pub(super) fn diff(review: &Review) -> String {
    let mut text = String::new();
    for File { change, diff, .. } in &review.files {
        let Some(hunks) = diff else { continue };
        let path = printable(change.path.trim_start_matches('/')).replace('\n', " ");
        let side = |letter, absent| {
            if change.change == absent { "/dev/null".to_owned() } else { format!("{letter}/{path}") }
        };
        text += &format!("--- {}\n+++ {}\n", side('a', ChangeKind::Created), side('b', ChangeKind::Deleted));
        // A lone carriage return would start a line without its sign.
        text += &printable(&hunks.replace("\r\n", "\n").replace('\r', "\\r"));
    }
    text
}
