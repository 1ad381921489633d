use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_trail::{Entry, Filter, Trail};
use jiff::SignedDuration;

use super::Watch;
use crate::cli::ForgetArguments;
use crate::commands::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_error, to_stderr};

const MAX_SHOWN: usize = 10;

pub(super) fn execute(trail: &Trail, arguments: &ForgetArguments) -> anyhow::Result<ExitCode> {
    let until = arguments
        .before
        .as_ref()
        .map(|it| it.first.saturating_sub(SignedDuration::from_nanos(1)))
        .transpose()?;
    let (filter, mut watch) =
        (Filter { until, ids: arguments.ids.clone(), ..Filter::default() }, Watch::new("Searching part"));
    let (mut chosen, mut preview, mut uses) = (Vec::new(), String::new(), vec![0; filter.ids.len()]);
    trail.identify(
        &filter,
        &mut watch,
        |entry| (entry.text("id").to_owned(), summary(&entry)),
        |identity, (id, line)| {
            filter
                .ids
                .iter()
                .zip(&mut uses)
                .for_each(|(start, uses)| *uses += usize::from(id.starts_with(start)));
            preview.extend((chosen.len() < MAX_SHOWN).then_some(line));
            chosen.push(identity);
        },
    )?;
    watch.finish();
    match filter.ids.iter().zip(uses).find(|(_, uses)| *uses != 1) {
        Some((id, 0)) => {
            bail!("no entry has the id `{id}`, so nothing was removed; `ccaudit trail log` shows ids")
        }
        Some((id, uses)) => bail!(
            "{uses} ids start with `{id}`, so nothing was removed; `ccaudit trail log --json` shows whole ids"
        ),
        None if chosen.is_empty() => {
            return Stdout::print_all("No entry is that old.\n").map(|()| ExitCode::SUCCESS);
        }
        None => {}
    }
    let entries = count(chosen.len(), "entry");
    if !arguments.yes {
        to_stderr(&(preview + if chosen.len() > MAX_SHOWN { "  …\n" } else { "" }));
        if !io::stdin().is_terminal() {
            bail!("this would remove {entries} for good; confirm on a terminal, or add `--yes`");
        }
        to_stderr(&format!("Remove {entries} for good? [y/N] "));
        let mut typed = String::new();
        io::stdin().read_line(&mut typed)?;
        if !["y", "yes"].contains(&&*typed.trim().to_lowercase()) {
            bail!("nothing was removed");
        }
    }
    let left = trail.forget(chosen)?;
    left.iter().for_each(|it| {
        print_error(&format!("{} may still hold a copy, and could not be rewritten: {}", it.place, it.cause))
    });
    Stdout::print_all(&format!(
        "Forgot {entries}. Exports, reports and Claude Code's own transcripts keep their copies.\n"
    ))?;
    Ok(exit_code(left.is_empty()))
}

fn summary(entry: &Entry) -> String {
    let line = format!(
        "{:.8}  {:.0}  {}  {:.50}",
        entry.text("id"),
        entry.time,
        super::log::kind(entry).0,
        entry.message()
    );
    format!("  {}\n", printable_line(&line))
}
