//! `ccaudit undo`: shows a plan, asks for confirmation, restores the files, and reports the result.

mod list;
mod side_effects;
mod wording;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_checkpoint::{Plan, Selection, Settings, Store};
use ccaudit_config::Problems;

use super::exit_code;
use crate::cli::UndoArguments;
use crate::output::text::count;
use crate::output::{Paint, Stdout, confirm, print_error, print_warning, problems};
use crate::{checkpoint_setup, folders, settings};

pub(crate) fn execute(arguments: &UndoArguments) -> anyhow::Result<ExitCode> {
    let here = folders::current()?;
    let mut found_problems = Problems::default();
    let settings: Settings = settings::load(None, &mut found_problems);
    problems::print(found_problems.iter(), &here);
    let paths: Vec<PathBuf> = arguments.paths.iter().map(|path| here.join(path)).collect();

    let store = choose_store(&here, paths.first(), &settings);
    if arguments.list {
        return list::execute(store.as_ref(), arguments, &paths);
    }
    let store = store.with_context(|| why_no_store(&settings))?;
    undo_selection(&store, &settings, arguments, &paths)
}

/// Chooses a store and brings it up to date. It is the current folder's, unless only another project's store has
/// changes to the named path.
fn choose_store(here: &Path, named: Option<&PathBuf>, settings: &Settings) -> Option<Store> {
    let around = named.map(|path| checkpoint_setup::stores_around(path)).unwrap_or_default();
    let mut stores: Vec<Store> = checkpoint_setup::store_for(here).into_iter().chain(around).collect();
    stores.dedup_by(|one, other| one.dir() == other.dir());
    for store in &stores {
        if let Err(error) = store.catch_up(settings) {
            print_warning(&format!("the latest changes may be missing: {error}"));
        }
        if stores.len() > 1 && named.is_some_and(|path| store.has_changed(path)) {
            return Some(store.clone());
        }
    }
    stores.into_iter().next()
}

fn undo_selection(
    store: &Store,
    settings: &Settings,
    arguments: &UndoArguments,
    paths: &[PathBuf],
) -> anyhow::Result<ExitCode> {
    let plan = store.plan_undo(settings, &arguments.selection(), paths)?;
    let is_whole = plan.turns.iter().all(|turn| !turn.is_damaged)
        && plan.kept.iter().all(|kept| !kept.because.is_failure());

    let mut stdout = Stdout::default();
    stdout.print(&wording::plan(&plan, Paint::stdout()));
    if paths.is_empty() {
        stdout.print(&side_effects::describe(store, &plan.turns));
    }
    if plan.actions.is_empty() {
        stdout.print(&nothing_to_do(store, &plan, &arguments.selection()));
        return stdout.close().map(|()| exit_code(is_whole));
    } else if arguments.dry_run {
        return stdout.close().map(|()| ExitCode::SUCCESS);
    } else if !arguments.yes {
        match confirm(&format!("Change {}?", count(plan.actions.len(), "path")))? {
            Some(true) => {}
            Some(false) => bail!("nothing was changed"),
            None => bail!("nothing was changed; confirm on a terminal, or add `--yes`"),
        }
    }

    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let command = format!("ccaudit {}", typed.collect::<Vec<_>>().join(" "));
    let outcome = store
        .undo(settings, &plan, &command)
        .context("nothing was changed, since the files could not be saved first")?;
    for failure in &outcome.failures {
        print_error(&format!("`{}` was not restored: {}", failure.path, failure.cause));
    }
    stdout.print(&wording::outcome(&plan, &outcome, is_whole && !outcome.has_found_more));
    if outcome.has_found_more {
        stdout.print("\nA folder is readable again, and it holds more changes to undo.\n");
        stdout.close()?;
        return undo_selection(store, settings, arguments, paths);
    }
    stdout.close().map(|()| exit_code(is_whole && outcome.failures.is_empty()))
}

fn why_no_store(settings: &Settings) -> &'static str {
    if settings.is_enabled {
        "this project has no checkpoints, so there is nothing to undo. They are taken while an agent works with \
         the guard on; `ccaudit status` tells whether it is"
    } else {
        "this project has no checkpoints, since `checkpoints.enabled` is false in ~/.ccaudit/settings.json"
    }
}

/// The message when there is nothing to restore. A repeated `undo` never goes further back by itself, so running it
/// twice is safe.
fn nothing_to_do(store: &Store, plan: &Plan, selection: &Selection) -> String {
    if !plan.kept.is_empty() || plan.turns.iter().any(|turn| turn.is_damaged) {
        return "Nothing was changed.\n".to_owned();
    }
    let mut text = "Nothing to do: the files are as they were before.\n".to_owned();
    if let (Selection::LastTurn, Ok(turns), Some(first)) = (selection, store.turns(), plan.turns.first()) {
        let mut turns = turns.rev().filter(|turn| !turn.steps.is_empty());
        if let Some(earlier) = turns.find(|turn| !turn.is_undo() && turn.position < first.position) {
            text += &format!("To go one turn further back: ccaudit undo --to {}\n", earlier.id);
        }
    }
    text
}
