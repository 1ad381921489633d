//! `ccaudit trail forget`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_trail::{Damage, Entry, Filter, Trail};
use jiff::{SignedDuration, Timestamp};

use super::{ReadProgress, wording};
use crate::cli::ForgetArguments;
use crate::commands::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, confirm, print_error, to_stderr};

const MAX_SHOWN: usize = 10;

pub(super) fn execute(trail: &Trail, arguments: &ForgetArguments) -> anyhow::Result<ExitCode> {
    let (names, previews) = match &arguments.before {
        Some(moment) => {
            let until = moment.first.saturating_sub(SignedDuration::from_nanos(1))?;
            match arguments.agent {
                Some(agent) => {
                    let filter =
                        Filter { agent: Some(agent.name()), until: Some(until), ..Filter::default() };
                    let previews = BTreeMap::from_iter(find_matches(trail, &filter, preview)?);
                    (previews.keys().cloned().collect(), previews)
                }
                None => (trail.names_until(until)?, BTreeMap::new()),
            }
        }
        None => resolve_ids_and_names(trail, &arguments.ids)?,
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
        match confirm(&format!("Remove {entries} for good?"))? {
            Some(true) => {}
            Some(false) => bail!("nothing was removed"),
            None => bail!("this would remove {entries} for good; confirm on a terminal, or add `--yes`"),
        }
    }
    let not_rewritten = trail.forget(&super::lock_for_writing(trail)?, &names)?;
    for Damage { place, cause } in &not_rewritten {
        print_error(&format!("{place} may still hold a copy, and could not be rewritten: {cause}"));
    }
    Stdout::print_all(&format!(
        "Forgot {entries}. Exports, reports and the agents' own transcripts keep their copies.\n"
    ))?;
    Ok(exit_code(not_rewritten.is_empty()))
}

/// The names that these ids or names stand for, and a line about each entry that could be read.
fn resolve_ids_and_names(
    trail: &Trail,
    typed: &[String],
) -> anyhow::Result<(BTreeSet<String>, BTreeMap<String, String>)> {
    let (named, ids): (Vec<String>, Vec<String>) =
        typed.iter().cloned().partition(|name| name.ends_with(".json"));
    let known = if named.is_empty() { BTreeSet::new() } else { trail.names_until(Timestamp::MAX)? };
    if let Some(name) = named.iter().find(|name| !known.contains(*name)) {
        bail!("no entry has the name `{name}`, so nothing was removed; `ccaudit trail verify` shows names");
    }
    let filter = Filter { ids, ..Filter::default() };
    let with_id = |entry: Entry| (entry.record.id.clone(), preview(entry));
    let found = if filter.ids.is_empty() { Vec::new() } else { find_matches(trail, &filter, with_id)? };
    for start in &filter.ids {
        let ids = found.iter().map(|(id, _)| id).filter(|id| id.starts_with(start));
        match ids.collect::<BTreeSet<_>>().len() {
            0 => {
                bail!("no entry has the id `{start}`, so nothing was removed; `ccaudit trail log` shows ids")
            }
            1 => {}
            many => bail!(
                "{many} ids start with `{start}`, so nothing was removed; `ccaudit trail log --json` shows whole ids"
            ),
        }
    }
    let previews: BTreeMap<String, String> = found.into_iter().map(|(_, preview)| preview).collect();
    Ok((previews.keys().cloned().chain(named).collect(), previews))
}

fn find_matches<T: Send>(trail: &Trail, filter: &Filter, keep: fn(Entry) -> T) -> io::Result<Vec<T>> {
    let (mut reading, mut found) = (ReadProgress::new("Searching part"), Vec::new());
    trail.search(filter, usize::MAX, &mut reading, keep, |kept| {
        found.push(kept);
        ControlFlow::Continue(())
    })?;
    reading.finish();
    Ok(found)
}

/// The entry's name, and a line about it.
fn preview(Entry { name, time, record, .. }: Entry) -> (String, String) {
    (
        name,
        format!("{:.8}  {time:.0}  {}  {:.50}", record.id, wording::kind(&record).0, wording::text(&record)),
    )
}
