use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_trail::{Entry, Filter, Trail};
use jiff::{SignedDuration, Timestamp};

use super::Watch;
use crate::cli::ForgetArguments;
use crate::commands::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_error, to_stderr};

const MAX_SHOWN: usize = 10;

pub(super) fn execute(trail: &Trail, arguments: &ForgetArguments) -> anyhow::Result<ExitCode> {
    let (names, previews) = match &arguments.before {
        Some(moment) => {
            (trail.names_until(moment.first.saturating_sub(SignedDuration::from_nanos(1))?)?, BTreeMap::new())
        }
        None => chosen(trail, &arguments.ids)?,
    };
    if names.is_empty() {
        return Stdout::print_all("No entry is that old.\n").map(|()| ExitCode::SUCCESS);
    }
    let entries = count(names.len(), "entry");
    if !arguments.yes {
        let newest = names.iter().rev().take(MAX_SHOWN).map(|name| previews.get(name).unwrap_or(name));
        let lines =
            newest.map(|line| printable_line(line)).chain((names.len() > MAX_SHOWN).then(|| "…".to_owned()));
        to_stderr(&lines.map(|line| format!("  {line}\n")).collect::<String>());
        confirm(&entries)?;
    }
    let left = trail.forget(&names)?;
    left.iter().for_each(|it| {
        print_error(&format!("{} may still hold a copy, and could not be rewritten: {}", it.place, it.cause));
    });
    Stdout::print_all(&format!(
        "Forgot {entries}. Exports, reports and Claude Code's own transcripts keep their copies.\n"
    ))?;
    Ok(exit_code(left.is_empty()))
}

/// The names that these ids or names stand for, and a line about each entry that could be read.
fn chosen(trail: &Trail, typed: &[String]) -> anyhow::Result<(BTreeSet<String>, BTreeMap<String, String>)> {
    let (named, ids): (Vec<String>, Vec<String>) =
        typed.iter().cloned().partition(|it| it.ends_with(".json"));
    let known = if named.is_empty() { BTreeSet::new() } else { trail.names_until(Timestamp::MAX)? };
    if let Some(name) = named.iter().find(|name| !known.contains(*name)) {
        bail!("no entry has the name `{name}`, so nothing was removed; `ccaudit trail verify` shows names");
    }
    let (filter, mut watch, mut found) =
        (Filter { ids, ..Filter::default() }, Watch::new("Searching part"), Vec::new());
    let limit = if filter.ids.is_empty() { 0 } else { usize::MAX };
    trail.search(
        &filter,
        limit,
        &mut watch,
        |entry| entry,
        |entry| {
            found.push(entry);
            ControlFlow::Continue(())
        },
    )?;
    watch.finish();
    for start in &filter.ids {
        match found
            .iter()
            .map(|it| it.text("id"))
            .filter(|id| id.starts_with(start))
            .collect::<BTreeSet<_>>()
            .len()
        {
            0 => {
                bail!("no entry has the id `{start}`, so nothing was removed; `ccaudit trail log` shows ids")
            }
            1 => {}
            many => bail!(
                "{many} ids start with `{start}`, so nothing was removed; `ccaudit trail log --json` shows whole ids"
            ),
        }
    }
    let previews: BTreeMap<String, String> =
        found.iter().map(|entry| (entry.name.clone(), summary(entry))).collect();
    Ok((previews.keys().cloned().chain(named).collect(), previews))
}

fn confirm(entries: &str) -> anyhow::Result<()> {
    if !io::stdin().is_terminal() {
        bail!("this would remove {entries} for good; confirm on a terminal, or add `--yes`");
    }
    to_stderr(&format!("Remove {entries} for good? [y/N] "));
    let mut typed = String::new();
    io::stdin().read_line(&mut typed)?;
    if !["y", "yes"].contains(&&*typed.trim().to_lowercase()) {
        bail!("nothing was removed");
    }
    Ok(())
}

fn summary(entry: &Entry) -> String {
    format!(
        "{:.8}  {:.0}  {}  {:.50}",
        entry.text("id"),
        entry.time,
        super::log::kind(entry).0,
        entry.message()
    )
}
