//! `ccaudit review`: finds sessions in the trail, and prints a review of each.

mod markdown;
mod sections;
mod terminal;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_agent::worktrees::project_part;
use ccaudit_git::WorkTree;
use ccaudit_sys::files::real_path;
use ccaudit_trail::entry::Verdict;
use ccaudit_trail::{Filter, SessionIds, Trail};

use super::exit_code;
use super::trail::ReadProgress;
use crate::cli::{ReviewArguments, ReviewFormat};
use crate::output::text::count;
use crate::output::{Paint, Stdout, print_warning, terminal_width};
use crate::review::notify;
use crate::review::passed_files::Judge;
use crate::review::summary::Review;
use crate::{checkpoint_setup, environment, folders, trail_setup};

pub(crate) fn execute(arguments: &ReviewArguments) -> anyhow::Result<ExitCode> {
    let (trail, mut progress) = (trail_setup::required()?, ReadProgress::new("Reading part"));
    let wanted = match arguments.session.as_deref().filter(|id| !id.eq_ignore_ascii_case("latest")) {
        Some(start) => find_by_id(&trail, start, &mut progress)?,
        None => find_in_project(&trail, arguments, &mut progress)?,
    };
    let sessions = trail.sessions(&wanted, None, &environment::temp_dir(), &mut progress)?;
    let damages = progress.finish();
    if let Some(error) = notify::last_error() {
        print_warning(&error);
    }
    let mut judge = Judge::new(&damages, None);
    let mut reviews = Vec::new();
    for session in sessions {
        let session = session?;
        reviews.push(Review::new(&session, judge.session(&session), arguments.diff));
    }
    reviews.sort_by_key(|review| review.verdict);
    Stdout::print_all(&render(&reviews, arguments)?)?;
    Ok(exit_code(!reviews.is_empty() && reviews.iter().all(|review| review.verdict == Verdict::Passed)))
}

fn find_by_id(trail: &Trail, start: &str, progress: &mut ReadProgress) -> anyhow::Result<SessionIds> {
    let filter = Filter { session: Some(start.to_owned()), ..Filter::default() };
    let mut found = trail.find_sessions(&filter, usize::MAX, |_| true, progress)?;
    found.prefer(start);
    match found.count() {
        0 => bail!("the trail has no session `{start}`; `ccaudit trail log` shows the ids"),
        1 => Ok(found),
        several => bail!("{} start with `{start}`; give more of it", count(several, "session id")),
    }
}

fn find_in_project(
    trail: &Trail,
    arguments: &ReviewArguments,
    progress: &mut ReadProgress,
) -> anyhow::Result<SessionIds> {
    let here = real_path(&folders::current()?);
    let here = Path::new(project_part(&here.to_string_lossy())).to_owned();
    let top_of = |folder: &Path| WorkTree::enclosing(folder).next().map(|tree| tree.top);
    let top = top_of(&here);
    let project = match &top {
        Some(top) => top.clone(),
        None => real_path(&folders::project()?),
    };
    // A repository below this folder is a project of its own.
    let mut known: HashMap<String, bool> = HashMap::new();
    let mut is_here =
        |folder: &str| *known.entry(folder.to_owned()).or_insert_with(|| top_of(Path::new(folder)) == top);
    let since = arguments.since.as_ref().map(|moment| moment.first);
    let filter = Filter { project: vec![project.to_string_lossy().into_owned()], since, ..Filter::default() };
    let found = match since {
        Some(_) => trail.find_sessions(&filter, usize::MAX, is_here, progress)?,
        None => find_latest(trail, filter, &project, &mut is_here, progress)?,
    };
    if found.count() == 0 {
        let period = if since.is_some() { " in that time" } else { "" };
        bail!(
            "the trail has no session in {}{period}; `ccaudit status` shows whether it is recording",
            project.display()
        );
    }
    Ok(found)
}

/// A session that a wrong clock dated in the future sorts last, but counts as the latest only if the checkpoints, which
/// keep their order under any clock, say so.
fn find_latest(
    trail: &Trail,
    filter: Filter,
    project: &Path,
    is_here: &mut dyn FnMut(&str) -> bool,
    progress: &mut ReadProgress,
) -> anyhow::Result<SessionIds> {
    let present = Some(crate::review::end_of_present());
    let ahead =
        trail.find_sessions(&Filter { since: present, ..filter.clone() }, 1, &mut *is_here, progress)?;
    let latest = trail.find_sessions(&Filter { until: present, ..filter }, 1, is_here, progress)?;
    let Some(id) = ahead.first() else { return Ok(latest) };
    let last_turn = checkpoint_setup::store_for(project)
        .and_then(|store| store.turns().ok()?.rev().find_map(|turn| turn.session));
    if latest.first().is_none_or(|other| other == id) || last_turn.as_deref() == Some(id) {
        return Ok(ahead);
    }
    print_warning(&format!(
        "session {id} is dated in the future, so it is not taken as the latest; `ccaudit review {id}` shows it"
    ));
    Ok(latest)
}

fn render(reviews: &[Review], arguments: &ReviewArguments) -> serde_json::Result<String> {
    let parts: Vec<String> = match (arguments.output, reviews) {
        (ReviewFormat::Json, [only]) if arguments.since.is_none() => {
            vec![serde_json::to_string_pretty(only)? + "\n"]
        }
        (ReviewFormat::Json, all) => vec![serde_json::to_string_pretty(all)? + "\n"],
        (ReviewFormat::Markdown, all) => all.iter().map(markdown::render).collect(),
        (ReviewFormat::Plain, all) => {
            let screens =
                all.iter().map(|review| terminal::render(review, Paint::stdout(), terminal_width()));
            screens.chain((all.len() > 1).then(|| tally(all))).collect()
        }
    };
    Ok(parts.join("\n"))
}

/// Counts the verdicts of several reviews. It is printed last, so that it stays on the screen.
fn tally(reviews: &[Review]) -> String {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    for review in reviews {
        *counts.entry(review.verdict).or_default() += 1;
    }
    let counts: Vec<String> =
        counts.iter().map(|(verdict, number)| format!("{number} {}", verdict.label())).collect();
    format!("{}: {}.\n", count(reviews.len(), "session"), counts.join(", "))
}
