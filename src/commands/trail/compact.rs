//! `ccaudit compact`, and the daily maintenance that hooks start in the background.

use std::process::ExitCode;

use anyhow::Context;
use ccaudit_config::Problems;
use ccaudit_trail::{Compaction, Trail};

use crate::cli::CompactArguments;
use crate::commands::exit_code;
use crate::output::text::{count, printable_line};
use crate::output::{Progress, Stdout, print_warning};
use crate::{settings, trail_setup};

pub(super) fn execute(trail: &Trail, arguments: &CompactArguments) -> anyhow::Result<ExitCode> {
    if arguments.unattended {
        return Ok(run_unattended(trail));
    }
    let lock = super::lock_for_writing(trail)?;
    let (mut done, mut progress) = (Compaction::default(), Progress::new("Sealing and compacting entry"));
    let result =
        trail.compact(&lock, arguments.older_than.unwrap_or_default(), &mut done, &mut |seen, total| {
            progress.show(seen, total);
        });
    drop(progress);
    for (file, cause) in &done.left {
        print_warning(&format!("{} was left as it is: {cause}", file.display()));
    }
    let archived = done
        .archives
        .iter()
        .map(|(path, entries)| format!("Archived {entries} entries to {}.", path.display()));
    let mut lines: Vec<String> = archived.collect();
    if done.finished > 0 {
        lines.push(format!(
            "Removed the loose copies of {} that an archive already held.",
            count(done.finished, "entry")
        ));
    }
    if lines.is_empty() && result.is_ok() {
        lines.push("No audit entries to compact.".to_owned());
    }
    Stdout::print_all(&lines.iter().map(|line| printable_line(line) + "\n").collect::<String>())?;
    result
        .map(|()| ExitCode::SUCCESS)
        .context("compaction stopped with no entry lost, and a later run can finish it")
}

fn run_unattended(trail: &Trail) -> ExitCode {
    let mut mistakes = Problems::default();
    // Settings with a mistake may have meant `never`. The user is told about the mistake at their next prompt.
    let settings: ccaudit_trail::Settings = settings::load(None, &mut mistakes);
    let result = match settings.compact_after.filter(|_| !mistakes.has_errors()) {
        Some(age) => trail
            .lock_for_writing(|| {})
            .and_then(|lock| trail.compact(&lock, age, &mut Compaction::default(), &mut |_, _| {})),
        None => trail.seal_all(&mut |_, _| {}),
    };
    if let Err(error) = &result {
        trail_setup::note_fault_for_later(&format!("entries could not be sealed and compacted: {error}"));
    }
    exit_code(result.is_ok())
}
