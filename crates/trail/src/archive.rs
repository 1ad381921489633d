//! A zip of entries. It is held in memory, and only the members that are asked for are unpacked.

use std::io::{self, Write};
use std::path::Path;

use ccaudit_sys::files::Staged;
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use jiff::Timestamp;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipArchiveWriter, ZipSliceArchive};

use crate::folder::{MAX_ENTRY_BYTES, too_large};

pub(crate) const STAGING_PREFIX: &str = ".ccaudit-archive-";
/// Ours hold 32 MB, unless one entry is larger.
const MAX_ARCHIVE_BYTES: u64 = 160 << 20;
/// Deflate cannot do better, so members that claim more share their bytes.
const MAX_RATIO: u64 = 1_100;

pub(crate) struct Zip {
    archive: ZipSliceArchive<Vec<u8>>,
    /// Sorted by name. Not all need be entries.
    pub(crate) members: Vec<Packed>,
}

pub(crate) struct Packed {
    pub(crate) name: Box<str>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    checksum: u32,
}

pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) time: Timestamp,
    pub(crate) bytes: Vec<u8>,
}

/// Setting one up costs more than unpacking a small member.
pub(crate) struct Unpacker(Decompress, Vec<u8>);

impl Default for Unpacker {
    fn default() -> Self {
        Self(Decompress::new(false), Vec::new())
    }
}

impl Zip {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        } else if metadata.len() > MAX_ARCHIVE_BYTES {
            return Err(too_large(MAX_ARCHIVE_BYTES));
        }
        let damaged = |error| io::Error::other(format!("it is no whole zip archive ({error})"));
        let archive = ZipArchive::from_slice(std::fs::read(path)?).map_err(damaged)?;
        let mut members = Vec::new();
        for record in archive.entries() {
            let record = record.map_err(damaged)?;
            // Someone who packs entries by hand packs their folder too.
            let path = String::from_utf8_lossy(record.file_path().as_ref()).into_owned();
            let name = path.rsplit(['/', '\\']).next().unwrap_or_default().into();
            members.push(Packed {
                name,
                place: record.wayfinder(),
                method: record.compression_method(),
                checksum: record.crc32(),
            });
        }
        let claimed: u64 =
            members.iter().map(|it| it.place.uncompressed_size_hint().min(MAX_ENTRY_BYTES)).sum();
        if claimed > metadata.len() * MAX_RATIO || (members.len() as u64) < archive.entries_hint() {
            return Err(io::Error::other("its list of members does not fit its content"));
        }
        members.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(Self { archive, members })
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Packed> {
        self.members.binary_search_by(|it| (*it.name).cmp(name)).ok().map(|index| &self.members[index])
    }

    pub(crate) fn unpack<'a>(&'a self, member: &Packed, unpacker: &'a mut Unpacker) -> io::Result<&'a [u8]> {
        let (size, Unpacker(inflater, buffer)) = (member.place.uncompressed_size_hint(), unpacker);
        if size > MAX_ENTRY_BYTES {
            return Err(too_large(MAX_ENTRY_BYTES));
        }
        let packed = self.archive.get_entry(member.place).map_err(io::Error::other)?.data();
        let bytes = match member.method {
            CompressionMethod::STORE => packed,
            CompressionMethod::DEFLATE => {
                // The decoder's fast path needs some room to spare.
                buffer.resize(buffer.len().max(size as usize + 512), 0);
                inflater.reset(false);
                inflater.decompress(packed, buffer, FlushDecompress::Finish)?;
                &buffer[..inflater.total_out() as usize]
            }
            other => return Err(io::Error::other(format!("it is packed by {other}, and not by deflate"))),
        };
        let is_sound = bytes.len() as u64 == size && crc32fast::hash(bytes) == member.checksum;
        if is_sound { Ok(bytes) } else { Err(io::Error::other("its checksum is wrong")) }
    }

    /// Whether it gives back exactly this member.
    pub(crate) fn holds(&self, member: &Member, unpacker: &mut Unpacker) -> bool {
        self.find(&member.name)
            .is_some_and(|it| self.unpack(it, unpacker).is_ok_and(|bytes| bytes == member.bytes))
    }
}

/// A synced archive that has been read back, and has no name yet.
pub(crate) fn stage(folder: &Path, members: &[Member]) -> io::Result<Staged> {
    let staged = Staged::with_content(folder, STAGING_PREFIX, &pack(members).map_err(io::Error::other)?)?;
    let (written, mut unpacker) = (Zip::open(staged.path())?, Unpacker::default());
    match members.iter().find(|member| !written.holds(member, &mut unpacker)) {
        Some(member) => {
            Err(io::Error::other(format!("`{}` did not read back from the new archive", member.name)))
        }
        None => Ok(staged),
    }
}

fn pack(members: &[Member]) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
    let (mut zip, mut deflater) =
        (ZipArchiveWriter::new(Vec::new()), Compress::new(Compression::default(), false));
    for Member { name, time, bytes } in members {
        let mut packed = Vec::with_capacity(bytes.len() + bytes.len() / 8 + 128);
        deflater.reset();
        if deflater.compress_vec(bytes, &mut packed, FlushCompress::Finish)? != Status::StreamEnd {
            return Err(format!("`{name}` could not be packed").into());
        }
        let file = zip
            .new_file(name.as_str())
            .compression_method(CompressionMethod::DEFLATE)
            .unix_permissions(0o600);
        let (mut entry, config) =
            file.last_modified(rawzip::time::UtcDateTime::from_unix(time.as_second())).start()?;
        let mut measured = config.wrap(io::sink());
        measured.write_all(bytes)?;
        entry.write_all(&packed)?;
        entry.finish(measured.finish()?.1)?;
    }
    Ok(zip.finish()?)
}
