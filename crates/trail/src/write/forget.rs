//! Removes entries on purpose. The tombstone comes first, so that a crash cannot look like tampering.
//!
//! Entries are chosen by name, so that one which is damaged, edited or already gone can be forgotten too.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use ccaudit_sys::files;
use jiff::Timestamp;

use crate::archive::{self, Member, Packed, Unpacker, Zip};
use crate::folder::{ArchiveFile, names_in};
use crate::{Damage, Trail, WriteLock, name};

impl Trail {
    /// The name of every entry up to `until` that is in a seal, a file or an archive, and has no tombstone.
    pub fn names_until(&self, until: Timestamp) -> io::Result<BTreeSet<String>> {
        let _lock = self.lock_for_reading();
        let is_old = |name: &String| name::entry_time(name).is_some_and(|time| time <= until);
        let mut names = BTreeSet::new();
        for seal in self.seals()? {
            names.extend(seal.entries.into_iter().map(|listed| listed.name).filter(is_old));
            for tombstone in &seal.forgotten {
                names.remove(&tombstone.name);
            }
        }
        // claude-code-audit-trail left half-written entries with `.tmp` after their names.
        names
            .extend(names_in(&self.dir)?.map(|name| name.trim_end_matches(".tmp").to_owned()).filter(is_old));
        for archive in self.archives()?.iter().filter(|archive| archive.first <= until) {
            if let Ok(zip) = Zip::open(&archive.path) {
                names.extend(zip.members.into_iter().map(|member| member.name.into_string()).filter(is_old));
            }
        }
        // A forged seal must not make us remove a file outside the trail.
        names.retain(|name| !name.contains(['/', '\\']));
        Ok(names)
    }

    /// Removes every copy of these entries. Returns the archives that could not be rewritten, and so may still hold
    /// one.
    pub fn forget(&self, _lock: &WriteLock, names: &BTreeSet<String>) -> io::Result<Vec<Damage>> {
        self.seal_all(&mut |_, _| {})?;
        let sealed = self.seals()?.flat_map(|seal| seal.entries);
        self.seal_tombstones(sealed.filter(|listed| names.contains(&listed.name)))?;
        for name in names {
            files::remove_if_present(&self.dir.join(name))?;
            files::remove_if_present(&self.dir.join(format!("{name}.tmp")))?;
        }
        files::remove_staged(&self.archives_dir(), archive::STAGING_PREFIX, Duration::ZERO);
        files::remove_staged(&self.dir, super::record::STAGING_PREFIX, Duration::from_mins(1));

        let times: BTreeSet<_> = names.iter().filter_map(|name| name::entry_time(name)).collect();
        let mut not_rewritten = Vec::new();
        for archive in self.archives()? {
            let may_hold_one = times.range(archive.first..).next().is_some_and(|time| *time <= archive.last);
            if may_hold_one && let Err(error) = self.rewrite_without(&archive, names) {
                not_rewritten
                    .push(Damage { place: archive.path.display().to_string(), cause: error.to_string() });
            }
        }
        Ok(not_rewritten)
    }

    fn rewrite_without(&self, archive: &ArchiveFile, names: &BTreeSet<String>) -> io::Result<()> {
        let zip = Zip::open(&archive.path)?;
        if !zip.members.iter().any(|member| names.contains(&*member.name)) {
            return Ok(());
        }
        // A member with an empty name is a folder.
        let is_kept = |member: &&Packed| !names.contains(&*member.name) && !member.name.is_empty();
        let kept: Vec<&Packed> = zip.members.iter().filter(is_kept).collect();
        if kept.is_empty() {
            return files::remove_if_present(&archive.path);
        }
        let members = || {
            let (zip, mut unpacker) = (&zip, Unpacker::default());
            kept.iter().map(move |packed| unpack_member(zip, packed, &mut unpacker))
        };
        let staged = archive::stage(&self.archives_dir(), members)?;
        // Windows cannot replace a file that is open.
        drop(zip);
        staged.replace(&archive.path)
    }
}

fn unpack_member(zip: &Zip, packed: &Packed, unpacker: &mut Unpacker) -> io::Result<Member> {
    let name = packed.name.to_string();
    let bytes =
        zip.unpack(packed, unpacker).map_err(|error| io::Error::other(format!("`{name}`: {error}")))?;
    Ok(Member { time: name::entry_time(&name).unwrap_or_default(), name, bytes })
}
