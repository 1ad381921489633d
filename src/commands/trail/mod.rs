//! `ccaudit trail`.

mod compact;
mod export;
mod filters;
mod forget;
mod log;
mod report;
mod verify;
mod wording;

use std::collections::HashSet;
use std::io;
use std::process::ExitCode;

use ccaudit_trail::{Damage, Observer, Trail, WriteLock};

use crate::cli::TrailCommand;
use crate::output::{Progress, print_warning, to_stderr};
use crate::trail_setup;

pub(crate) fn execute(command: TrailCommand) -> anyhow::Result<ExitCode> {
    let trail = trail_setup::required()?;
    match command {
        TrailCommand::Log { filters, limit, json } => log::execute(&trail, &filters, limit, json),
        TrailCommand::Report { filters, output } => report::execute(&trail, &filters, &output),
        TrailCommand::Verify { against } => verify::execute(&trail, against.as_deref()),
        TrailCommand::Export { otlp, agent } => export::execute(&trail, otlp.as_deref(), agent),
        TrailCommand::Forget(arguments) => forget::execute(&trail, &arguments),
        TrailCommand::Compact(arguments) => compact::execute(&trail, &arguments),
    }
}

/// Takes the lock for changing archives, and tells the user if that means waiting.
fn lock_for_writing(trail: &Trail) -> io::Result<WriteLock> {
    trail.lock_for_writing(|| {
        to_stderr("Waiting for another command that is using the trail. If a pager shows `ccaudit trail log`, close it.\n");
    })
}

/// Shows the progress of a read, and warns once about each damaged file.
pub(super) struct ReadProgress {
    progress: Progress,
    damages: Vec<Damage>,
    /// Hashes, since there may be very many.
    damaged_places: HashSet<u128>,
}

impl ReadProgress {
    pub(super) fn new(doing: &'static str) -> Self {
        Self { progress: Progress::new(doing), damages: Vec::new(), damaged_places: HashSet::new() }
    }

    pub(super) fn finish(self) -> Vec<Damage> {
        self.damages
    }
}

impl Observer for ReadProgress {
    fn progress(&mut self, done: usize, total: usize) {
        self.progress.show(done, total);
    }

    fn damage(&mut self, damage: Damage) {
        // A command may read the same entries twice.
        if !self.damaged_places.insert(ccaudit_sys::hash::short(damage.place.as_bytes())) {
            return;
        }
        self.progress.wipe();
        print_warning(&format!("{} cannot be read: {}", damage.place, damage.cause));
        self.damages.push(damage);
    }
}
