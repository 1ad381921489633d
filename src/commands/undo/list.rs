//! `ccaudit undo --list`.

use std::path::PathBuf;
use std::process::ExitCode;

use ccaudit_checkpoint::{Change, FilePath, State, Step, Store, Turn, net_changes};
use serde::Serialize;

use super::wording::{shown, step_line, timestamp, turn_line};
use crate::cli::UndoArguments;
use crate::output::text::printable_line;
use crate::output::{Paint, Stdout};

const MAX_FILES_SHOWN: usize = 5;

/// One object of the JSON array. A turn comes before its steps.
#[derive(Serialize)]
struct Item<'a> {
    id: &'a str,
    kind: &'static str,
    time: jiff::Timestamp,
    session: Option<&'a str>,
    agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
    files: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    outside_effects: &'a [String],
}

pub(super) fn execute(
    store: Option<&Store>,
    arguments: &UndoArguments,
    paths: &[PathBuf],
) -> anyhow::Result<ExitCode> {
    let (mut stdout, mut is_first) = (Stdout::default(), true);
    let paths: Vec<FilePath> =
        store.iter().flat_map(|store| paths.iter().map(|path| store.path_of(path))).collect();
    for mut turn in store.map(Store::turns).transpose()?.into_iter().flatten() {
        if !paths.is_empty() {
            let is_named = |change: &Change| paths.iter().any(|path| change.path.is_under(path));
            turn.steps.retain(|step| net_changes([step]).iter().any(is_named));
        }
        let is_of_session =
            |id: &String| turn.session.as_ref().is_some_and(|session| session.starts_with(id));
        let is_empty = turn.steps.is_empty() && !turn.is_damaged;
        if is_empty || !arguments.session.as_ref().is_none_or(is_of_session) {
            continue;
        }
        if arguments.json {
            stdout.print(if is_first { "[\n" } else { ",\n" });
            stdout.print(&as_json(&turn)?);
        } else {
            stdout.print(if is_first { "" } else { "\n" });
            stdout.print(&as_text(&turn, Paint::stdout()));
        }
        is_first = false;
    }
    stdout.print(match (arguments.json, is_first) {
        (true, true) => "[]\n",
        (true, false) => "\n]\n",
        (false, true) => "No saved turn has changed anything here.\n",
        (false, false) => "",
    });
    stdout.close().map(|()| ExitCode::SUCCESS)
}

fn as_json(turn: &Turn) -> serde_json::Result<String> {
    let names = |steps: &[Step]| changed_files(steps).iter().map(|change| change.path.to_string()).collect();
    let of_turn = Item {
        id: &turn.id,
        kind: if turn.is_undo() { "undo" } else { "turn" },
        time: timestamp(turn.started),
        session: turn.session.as_deref(),
        agent: turn.agent.as_deref(),
        turn: None,
        prompt: turn.prompt.as_deref(),
        command: None,
        files: names(&turn.steps),
        outside_effects: &[],
    };
    let mut lines = vec![serde_json::to_string(&of_turn)?];
    for step in &turn.steps {
        lines.push(serde_json::to_string(&Item {
            id: &step.id,
            kind: "step",
            time: timestamp(step.time),
            turn: Some(&turn.id),
            prompt: None,
            command: Some(&step.command),
            files: names(std::slice::from_ref(step)),
            outside_effects: &step.outside_effects,
            ..of_turn
        })?);
    }
    Ok(lines.join(",\n"))
}

fn as_text(turn: &Turn, paint: Paint) -> String {
    let mut lines = vec![paint.bold(&turn_line(turn))];
    if let Some((session, agent)) = turn.session.as_ref().zip(turn.agent.as_ref()) {
        lines.push(paint.dim(&printable_line(&format!("  {agent}, session {session}"))));
    }
    if turn.is_damaged {
        lines.push(paint.red("  Part of this turn's record is damaged."));
    }
    for step in &turn.steps {
        lines.push(format!("  {}", step_line(step)));
        let changes = changed_files(std::slice::from_ref(step));
        for change in changes.iter().take(MAX_FILES_SHOWN) {
            let verb = match (&change.before, &change.after) {
                (State::Absent, _) => paint.green("created"),
                (_, State::Absent) => paint.red("deleted"),
                _ => paint.yellow("changed"),
            };
            lines.push(format!("      {verb} {}", shown(&change.path)));
        }
        if changes.len() > MAX_FILES_SHOWN {
            lines.push(format!("      and {} more", changes.len() - MAX_FILES_SHOWN));
        }
        lines.extend(step.outside_effects.iter().map(|effect| format!("      {}", printable_line(effect))));
    }
    lines.join("\n") + "\n"
}

/// Folders are named only if no file has changed.
fn changed_files(steps: &[Step]) -> Vec<Change> {
    let mut changes = net_changes(steps);
    if changes.iter().any(Change::involves_file) {
        changes.retain(Change::involves_file);
    }
    changes
}
