use std::time::Duration;

use ccaudit_sys::files::age;

use super::report::Report;
use crate::output::text::{count, size};
use crate::trail_setup;

/// A fault that later entries have got past is mentioned for this long.
const MEMORY: Duration = Duration::from_hours(7 * 24);

pub(super) fn check(is_wired: bool, report: &mut Report) {
    let trail = match trail_setup::configured() {
        Ok(Some(trail)) => trail,
        Ok(None) if is_wired => {
            return report.fault("no folder is set, so nothing is recorded", "run `ccaudit install`");
        }
        Ok(None) => return report.note("there is no trail"),
        Err(problem) => return report.problem(&problem),
    };
    let fix =
        "make room or mend the folder's permissions, or choose another with `ccaudit install --dest DIR`";
    let summary = match trail.summary() {
        Ok(summary) => summary,
        Err(error) => return report.fault(&error.to_string(), fix),
    };
    let (loose, archives) = (count(summary.loose, "loose entry"), count(summary.archives, "archive"));
    report.fine(&format!("{}: {loose} and {archives}, {}", trail.dir.display(), size(summary.bytes)));
    report.fine(
        &summary
            .last_entry
            .map_or_else(|| "no entry yet".to_owned(), |time| format!("the last entry is from {time:.0}")),
    );
    if !is_wired {
        return report.note("no hook adds to it");
    } else if let Err(error) = trail.probe() {
        return report.fault(&format!("the trail cannot be written: {error}"), fix);
    }
    let Some(log) = trail_setup::fault_log().filter(|log| age(log).is_some_and(|age| age < MEMORY)) else {
        return;
    };
    let faults = std::fs::read_to_string(&log).unwrap_or_default();
    let Some((time, latest)) = faults.lines().last().and_then(|line| line.split_once(' ')) else { return };
    let fact = format!("{}, the latest at {time}: {latest}", count(faults.lines().count(), "earlier fault"));
    if time.parse().ok() < summary.last_entry {
        report.note(&format!("{fact} (see {})", log.display()));
    } else {
        report.fault(
            &fact,
            &format!(
                "the folder can be written now; send a prompt to confirm it, or remove {}",
                log.display()
            ),
        );
    }
}
