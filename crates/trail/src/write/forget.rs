//! Removes entries on purpose. The tombstone comes first, so that a crash cannot look like tampering.
//!
//! It goes by names, so that it also reaches an entry that is damaged, was edited, or is already gone.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use ccaudit_sys::files;
use jiff::Timestamp;

use crate::archive::{self, Member, Unpacker, Zip};
use crate::folder::{ArchiveFile, items};
use crate::{Damage, Trail, name};

impl Trail {
    /// The name of every entry up to then that has left any trace, and has no tombstone.
    pub fn names_until(&self, until: Timestamp) -> io::Result<BTreeSet<String>> {
        let _lock = self.hold_archives();
        let is_old = |name: &String| name::entry_time(name).is_some_and(|time| time <= until);
        let mut names = BTreeSet::new();
        for seal in self.seals()? {
            names.extend(seal.entries.into_iter().map(|it| it.name).filter(is_old));
            seal.forgotten.iter().for_each(|it| _ = names.remove(&it.name));
        }
        // The old tool left half-written entries under such names.
        names.extend(items(&self.dir)?.map(|name| name.trim_end_matches(".tmp").to_owned()).filter(is_old));
        for zip in
            self.archives()?.iter().filter(|it| it.first <= until).filter_map(|it| Zip::open(&it.path).ok())
        {
            names.extend(zip.members.into_iter().map(|member| member.name.into_string()).filter(is_old));
        }
        names.retain(|name| !name.contains(['/', '\\']));
        Ok(names)
    }

    /// Returns the archives that may still hold a copy, since they could not be rewritten.
    pub fn forget(&self, names: &BTreeSet<String>) -> io::Result<Vec<Damage>> {
        let _lock = self.lock_archives()?;
        self.seal_all(&mut |_, _| {})?;
        let sealed = self.seals()?.flat_map(|seal| seal.entries);
        self.seal_tombstones(sealed.filter(|it| names.contains(&it.name)))?;
        for name in names {
            [name.clone(), format!("{name}.tmp")]
                .iter()
                .try_for_each(|it| files::remove_if_present(&self.dir.join(it)))?;
        }
        files::remove_staged(&self.archives_dir(), archive::STAGING_PREFIX, Duration::ZERO);
        files::remove_staged(&self.dir, super::record::STAGING_PREFIX, Duration::from_mins(1));

        let times: BTreeSet<_> = names.iter().filter_map(|name| name::entry_time(name)).collect();
        let may_hold =
            |it: &ArchiveFile| it.first <= it.last && times.range(it.first..=it.last).next().is_some();
        let left = self.archives()?.into_iter().filter(may_hold).filter_map(|archive| {
            let error = self.rewrite_without(&archive, names).err()?;
            Some(Damage { place: archive.path.display().to_string(), cause: error.to_string() })
        });
        Ok(left.collect())
    }

    fn rewrite_without(&self, archive: &ArchiveFile, names: &BTreeSet<String>) -> io::Result<()> {
        let (zip, mut unpacker) = (Zip::open(&archive.path)?, Unpacker::default());
        if !zip.members.iter().any(|member| names.contains(&*member.name)) {
            return Ok(());
        }
        let kept =
            zip.members.iter().filter(|it| !names.contains(&*it.name) && !it.name.is_empty()).map(|it| {
                let bytes = zip
                    .unpack(it, &mut unpacker)
                    .map_err(|error| io::Error::other(format!("`{}`: {error}", it.name)))?;
                Ok(Member {
                    name: it.name.to_string(),
                    time: name::entry_time(&it.name).unwrap_or_default(),
                    bytes: bytes.to_vec(),
                })
            });
        match &kept.collect::<io::Result<Vec<_>>>()?[..] {
            [] => files::remove_if_present(&archive.path),
            kept => archive::stage(&self.archives_dir(), kept)?.replace(&archive.path),
        }
    }
}
