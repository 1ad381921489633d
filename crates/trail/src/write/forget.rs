//! Removes entries on purpose. The tombstone comes first, so that a crash cannot look like tampering.

use std::collections::BTreeSet;
use std::io;

use ccaudit_sys::files;

use crate::archive::{self, Member, Unpacker, Zip};
use crate::folder::ArchiveFile;
use crate::seal::Listed;
use crate::{Damage, Trail, name};

/// One entry, by its file's name and its hash.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity(pub(crate) Listed);

impl Trail {
    /// Returns the archives that may still hold a copy, since they could not be rewritten.
    pub fn forget(&self, chosen: Vec<Identity>) -> io::Result<Vec<Damage>> {
        let _lock = self.lock_archives()?;
        self.seal_all(&mut |_, _| {})?;
        let chosen: Vec<Listed> = chosen.into_iter().map(|it| it.0).collect();
        self.seal_tombstones(&chosen)?;
        chosen.iter().try_for_each(|it| files::remove_if_present(&self.dir.join(&it.name)))?;
        files::remove_staged(&self.archives_dir(), archive::STAGING_PREFIX, std::time::Duration::ZERO);

        let names: BTreeSet<&str> = chosen.iter().map(|it| &*it.name).collect();
        let times: BTreeSet<_> = names.iter().filter_map(|name| name::entry_time(name)).collect();
        let may_hold =
            |it: &ArchiveFile| it.first <= it.last && times.range(it.first..=it.last).next().is_some();
        let left = self.archives()?.into_iter().filter(may_hold).filter_map(|archive| {
            let error = self.rewrite_without(&archive, &names).err()?;
            Some(Damage { place: archive.path.display().to_string(), cause: error.to_string() })
        });
        Ok(left.collect())
    }

    fn rewrite_without(&self, archive: &ArchiveFile, names: &BTreeSet<&str>) -> io::Result<()> {
        let (zip, mut unpacker) = (Zip::open(&archive.path)?, Unpacker::default());
        if !zip.members.iter().any(|member| names.contains(&*member.name)) {
            return Ok(());
        }
        let kept =
            zip.members.iter().filter(|it| !names.contains(&*it.name) && !it.name.ends_with('/')).map(|it| {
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
