//! How a path is spelled on a disk that ignores case, as the disks of Windows and macOS do.
//!
//! There `.ENV` also opens `.env`. If both counted as present, undoing a rename from one to the other would remove
//! the file and restore nothing.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Finds the true letter case of paths. It caches each folder's names, so it must not outlive a change to the files.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<PathBuf, BTreeSet<OsString>>);

impl Spellings {
    /// The true path of what lies at `place`, if its letter case differs. The case of `project` is trusted.
    pub(crate) fn other_than(&mut self, place: &Path, project: &Path) -> Option<PathBuf> {
        if !opens_in_other_case(place) {
            return None;
        }
        let mut found = if place.starts_with(project) { project.to_owned() } else { PathBuf::new() };
        for name in place.strip_prefix(&found).ok()? {
            let names = self.0.entry(found.clone()).or_insert_with_key(|folder| {
                folder.read_dir().into_iter().flatten().flatten().map(|item| item.file_name()).collect()
            });
            found.push(true_name(name, names));
        }
        (found != place).then_some(found)
    }
}

/// Spares a disk that minds case the listing of any folder.
fn opens_in_other_case(place: &Path) -> bool {
    let flipped = place.ancestors().find_map(|path| {
        let name = path.file_name()?;
        let other =
            [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| other != name)?;
        Some(path.with_file_name(other))
    });
    flipped.is_some_and(|path| path.symlink_metadata().is_ok()) && place.symlink_metadata().is_ok()
}

fn true_name<'a>(name: &'a OsStr, names: &'a BTreeSet<OsString>) -> &'a OsStr {
    if names.contains(name) {
        return name;
    }
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    names.iter().find(|other| folded(other) == folded(name)).map_or(name, OsString::as_os_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_taken_as_it_stands_unless_only_another_case_is_listed() {
        let names = [".env", "Makefile", "makefile", "Émile"].map(OsString::from).into();
        for (name, wanted) in [
            (".ENV", ".env"),
            ("makefile", "makefile"),
            ("Makefile", "Makefile"),
            ("émile", "Émile"),
            ("new", "new"),
        ] {
            assert_eq!(true_name(name.as_ref(), &names), wanted);
        }
    }
}
