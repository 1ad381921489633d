//! Checks that the trail can be written, and reports recent write errors.

use std::time::Duration;

use ccaudit_sys::files::is_fresh;

use super::report::Report;
use crate::output::text::{count, size};
use crate::{state, trail_setup};

/// How long `status` keeps mentioning an error in the trail's log.
const ERROR_LOG_LIFETIME: Duration = Duration::from_hours(7 * 24);

pub(super) fn check(is_wired: bool, report: &mut Report) {
    let trail = match trail_setup::configured() {
        Ok(Some(trail)) => trail,
        Ok(None) if is_wired => {
            return report.add_fault("no folder is set, so nothing is recorded", "run `ccaudit install`");
        }
        Ok(None) => return report.add_note("there is no trail"),
        Err(problem) => return report.add_problem(&problem),
    };
    let fix = "free some disk space or fix the folder's permissions, or choose another with `ccaudit install --dest DIR`";
    let summary = match trail.summary() {
        Ok(summary) => summary,
        Err(error) => return report.add_fault(&error.to_string(), fix),
    };
    let (loose, archives) = (count(summary.loose, "loose entry"), count(summary.archives, "archive"));
    report.add_ok(&format!("{}: {loose} and {archives}, {}", trail.dir.display(), size(summary.bytes)));
    report.add_ok(
        &summary
            .last_entry
            .map_or_else(|| "no entry yet".to_owned(), |time| format!("the last entry is from {time:.0}")),
    );
    if !is_wired {
        return report.add_note("no hook adds to it");
    } else if let Err(error) = trail.probe() {
        return report.add_fault(&format!("the trail cannot be written: {error}"), fix);
    }
    let Some(log) = trail_setup::fault_log().filter(|log| is_fresh(log, ERROR_LOG_LIFETIME)) else {
        return;
    };
    let errors = state::read_text(&log).unwrap_or_default();
    let Some((time, latest)) = errors.lines().last().and_then(|line| line.split_once(' ')) else { return };
    let fact = format!("{}, the latest at {time}: {latest}", count(errors.lines().count(), "earlier fault"));
    if time.parse().ok() < summary.last_entry {
        report.add_note(&format!("{fact} (see {})", log.display()));
    } else {
        report.add_fault(
            &fact,
            &format!(
                "the folder can be written now; send a prompt to confirm it, or remove {}",
                log.display()
            ),
        );
    }
}
