//! Checks that checkpoints are on and can be written, so that `ccaudit undo` will work.

use std::io;
use std::path::Path;

use ccaudit_checkpoint::Settings;
use ccaudit_config::Problems;
use ccaudit_sys::files::Staged;

use super::report::Report;
use crate::output::text::size;
use crate::{checkpoint_setup, settings};

pub(super) fn check(here: &Path, has_guard: bool, report: &mut Report) {
    // Mistakes in the settings are reported in their own section.
    let settings: Settings = settings::load(None, &mut Problems::default());
    let store = checkpoint_setup::store_for(here);
    if !settings.is_enabled {
        report.add_note("they are off, by `checkpoints.enabled`");
    } else if !has_guard {
        report.add_note("they are off, since the guard is not set up");
    } else {
        let folder = store.as_ref().map(|store| store.dir().to_owned()).or_else(checkpoint_setup::stores_dir);
        match probe(folder.as_deref()) {
            Ok(()) => report.add_ok("they are on, and their store can be written"),
            Err(error) => report.add_fault(
                &format!("no file can be saved for `ccaudit undo`: {error}"),
                "free some disk space or fix the folder's permissions, or choose another with XDG_STATE_HOME",
            ),
        }
    }
    if let Some(store) = store {
        let (used, room) = (size(bytes_in(store.dir())), size(settings.max_total_bytes));
        report.add_ok(&format!(
            "{}: {used} of at most {room}, in {}",
            store.project.display(),
            store.dir().display()
        ));
    }
}

/// Tests that a temporary file can be written in the folder and its direct subfolders. If the folder does not exist
/// yet, tests its nearest parent.
fn probe(folder: Option<&Path>) -> io::Result<()> {
    let folder = folder.ok_or_else(|| io::Error::other("there is no home folder"))?;
    let inner = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path());
    let nearest = folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(folder);
    for folder in inner.filter(|path| path.is_dir()).chain([nearest.to_owned()]) {
        Staged::with_content(&folder, ".ccaudit-", b"probe")?;
    }
    Ok(())
}

fn bytes_in(folder: &Path) -> u64 {
    let items = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    items
        .filter_map(|item| item.metadata().ok())
        .filter(std::fs::Metadata::is_file)
        .map(|file| file.len())
        .sum()
}
