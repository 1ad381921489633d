use std::process::ExitCode;

use anyhow::Context;
use ccaudit_trail::{Compaction, Trail};

use crate::cli::CompactArguments;
use crate::output::text::{count, printable_line};
use crate::output::{Progress, Stdout, print_warning};
use crate::trail_setup;

pub(super) fn execute(trail: &Trail, arguments: &CompactArguments) -> anyhow::Result<ExitCode> {
    let (mut done, mut progress) = (Compaction::default(), Progress::new("Compacting entry"));
    let result = trail.compact(arguments.older_than.unwrap_or_default(), &mut done, &mut |seen, total| {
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
    if let Some(error) = result.as_ref().err().filter(|_| arguments.unattended) {
        trail_setup::note_fault_for_later(&format!("old entries could not be compacted: {error}"));
    }
    result
        .map(|()| ExitCode::SUCCESS)
        .context("compaction stopped with no entry lost, and the next run will finish it")
}
