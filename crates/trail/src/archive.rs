//! Reads and writes the zip archives that old entries are rolled into.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use ccaudit_sys::files::{self, Staged};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use jiff::Timestamp;
use rawzip::{
    CompressionMethod, FileReader, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipArchiveWriter,
    ZipLocator,
};

use crate::folder::MAX_ENTRY_BYTES;

pub(crate) const STAGING_PREFIX: &str = ".ccaudit-archive-";
/// Our own archives hold 32 MB, unless one entry is larger.
const MAX_ARCHIVE_BYTES: u64 = 160 << 20;
/// An archive up to this size is read into memory, which saves two system calls for each member.
const MAX_IN_MEMORY_BYTES: u64 = 8 << 20;
/// Deflate cannot compress by more than this ratio. An archive that claims more is a zip bomb.
const MAX_RATIO: u64 = 1_100;
const BUFFER_BYTES: usize = 32 << 10;

/// An open archive. A member is unpacked only when it is asked for.
pub(crate) struct Zip {
    archive: ZipArchive<Storage>,
    /// Sorted by name. Not every member need be an entry.
    pub(crate) members: Vec<Packed>,
}

/// Where one member lies in its archive.
pub(crate) struct Packed {
    pub(crate) name: Box<str>,
    location: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    checksum: u32,
}

/// An entry on its way into an archive.
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) time: Timestamp,
    pub(crate) bytes: Vec<u8>,
}

enum Storage {
    Memory(Vec<u8>),
    Disk(FileReader),
}

impl ReaderAt for Storage {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self {
            Self::Memory(bytes) => bytes.read_at(buffer, offset),
            Self::Disk(file) => file.read_at(buffer, offset),
        }
    }
}

/// A decoder to use for many members, because setting one up costs more than unpacking a small member.
pub(crate) struct Unpacker(flate2::Decompress);

impl Default for Unpacker {
    fn default() -> Self {
        Self(flate2::Decompress::new(false))
    }
}

impl Packed {
    /// The unpacked size, as the archive states it.
    pub(crate) fn size(&self) -> u64 {
        self.location.uncompressed_size_hint()
    }
}

impl Zip {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = files::open_regular(path)?;
        let size = file.metadata()?.len();
        let storage = if size > MAX_ARCHIVE_BYTES {
            return Err(files::too_large(MAX_ARCHIVE_BYTES));
        } else if size > MAX_IN_MEMORY_BYTES {
            Storage::Disk(file.into())
        } else {
            let mut bytes = Vec::with_capacity(size as usize);
            file.take(size).read_to_end(&mut bytes)?;
            Storage::Memory(bytes)
        };
        let damaged = |error| io::Error::other(format!("it is not a complete zip archive ({error})"));
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = ZipLocator::new()
            .locate_in_reader(storage, &mut buffer, size)
            .map_err(|(_, error)| damaged(error))?;
        let mut members = Vec::new();
        let mut records = archive.entries(&mut buffer);
        while let Some(record) = records.next_entry().map_err(damaged)? {
            // Someone who zips entries by hand includes their folder's name.
            let path = String::from_utf8_lossy(record.file_path().as_ref()).into_owned();
            members.push(Packed {
                name: path.rsplit(['/', '\\']).next().unwrap_or_default().into(),
                location: record.wayfinder(),
                method: record.compression_method(),
                checksum: record.crc32(),
            });
        }
        let claimed: u64 = members.iter().map(|member| member.size().min(MAX_ENTRY_BYTES)).sum();
        if claimed > size * MAX_RATIO || (members.len() as u64) < archive.entries_hint() {
            return Err(io::Error::other("its list of members does not match its content"));
        }
        members.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(Self { archive, members })
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Packed> {
        let index = self.members.binary_search_by(|member| (*member.name).cmp(name)).ok()?;
        Some(&self.members[index])
    }

    pub(crate) fn unpack(&self, member: &Packed, unpacker: &mut Unpacker) -> io::Result<Vec<u8>> {
        if member.size() > MAX_ENTRY_BYTES {
            return Err(files::too_large(MAX_ENTRY_BYTES));
        }
        // The decoder's fast path needs some room to spare.
        let mut bytes = vec![0; member.size() as usize + 512];
        let mut content = self.content(member, unpacker)?;
        let mut length = 0;
        while let count @ 1.. = content.read(&mut bytes[length..])? {
            length += count;
            if length == bytes.len() {
                break;
            }
        }
        bytes.truncate(length);
        if length as u64 != member.size() || crc32fast::hash(&bytes) != member.checksum {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(bytes)
    }

    /// Whether the archive gives back exactly this member. It compares piece by piece, so that a large entry is not
    /// in memory twice.
    pub(crate) fn holds(&self, member: &Member, unpacker: &mut Unpacker) -> bool {
        let Some(packed) = self.find(&member.name) else { return false };
        if packed.size() != member.bytes.len() as u64 || packed.checksum != crc32fast::hash(&member.bytes) {
            return false;
        }
        let Ok(mut content) = self.content(packed, unpacker) else { return false };
        let mut buffer = vec![0; BUFFER_BYTES.min(member.bytes.len() + 1)];
        for expected in member.bytes.chunks(BUFFER_BYTES) {
            let found = &mut buffer[..expected.len()];
            if content.read_exact(found).is_err() || found != expected {
                return false;
            }
        }
        matches!(content.read(&mut buffer), Ok(0))
    }

    fn content<'a>(&'a self, member: &Packed, unpacker: &'a mut Unpacker) -> io::Result<Box<dyn Read + 'a>> {
        let packed = self.archive.get_entry(member.location).map_err(io::Error::other)?.reader();
        match member.method {
            CompressionMethod::STORE => Ok(Box::new(packed)),
            CompressionMethod::DEFLATE => {
                unpacker.0.reset(false);
                let capacity = member.location.compressed_size_hint().clamp(1, BUFFER_BYTES as u64);
                let input = BufReader::with_capacity(capacity as usize, packed);
                Ok(Box::new(Inflater { input, decoder: &mut unpacker.0, has_ended: false }))
            }
            other => {
                Err(io::Error::other(format!("it is compressed with {other}, and only deflate can be read")))
            }
        }
    }
}

/// As `flate2`'s `DeflateDecoder`, which cannot borrow its decoder.
struct Inflater<'a, R> {
    input: R,
    decoder: &'a mut flate2::Decompress,
    has_ended: bool,
}

impl<R: io::BufRead> Read for Inflater<'_, R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            let (read_before, written_before) = (self.decoder.total_in(), self.decoder.total_out());
            let status =
                self.decoder.decompress(self.input.fill_buf()?, output, flate2::FlushDecompress::None)?;
            let read = (self.decoder.total_in() - read_before) as usize;
            let written = (self.decoder.total_out() - written_before) as usize;
            self.input.consume(read);
            self.has_ended = status == flate2::Status::StreamEnd;
            if written > 0 || read == 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}

/// Writes an archive under a temporary name, syncs it, and reads it back. `members` is called once for the writing and
/// once for the reading, so that it can hand over one member at a time.
pub(crate) fn stage<M: Borrow<Member>, I: Iterator<Item = io::Result<M>>>(
    folder: &Path,
    members: impl Fn() -> I,
) -> io::Result<Staged> {
    let staged = Staged::with_content(folder, STAGING_PREFIX, b"")?;
    let cannot_write = |error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write `{}`: {error}", folder.display()))
    };
    let file = File::options().write(true).open(staged.path()).map_err(cannot_write)?;
    let mut zip = ZipArchiveWriter::new(BufWriter::with_capacity(1 << 20, &file));
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
    for member in members() {
        pack(&mut zip, &mut encoder, member?.borrow()).map_err(cannot_write)?;
    }
    zip.finish().map_err(io::Error::other).and_then(|mut output| output.flush()).map_err(cannot_write)?;
    file.sync_all().map_err(cannot_write)?;

    let (written, mut unpacker) = (Zip::open(staged.path())?, Unpacker::default());
    for member in members() {
        let member = member?;
        if !written.holds(member.borrow(), &mut unpacker) {
            let name = &member.borrow().name;
            return Err(io::Error::other(format!("`{name}` could not be read back from the new archive")));
        }
    }
    Ok(staged)
}

/// `encoder` is used again for each member. Its output is passed on in pieces, so it stays small.
fn pack(
    zip: &mut ZipArchiveWriter<impl Write>,
    encoder: &mut DeflateEncoder<Vec<u8>>,
    Member { name, time, bytes }: &Member,
) -> io::Result<()> {
    let (mut entry, config) = zip
        .new_file(name.as_str())
        .compression_method(CompressionMethod::DEFLATE)
        .unix_permissions(0o600)
        .last_modified(rawzip::time::UtcDateTime::from_unix(time.as_second()))
        .start()
        .map_err(io::Error::other)?;
    for piece in bytes.chunks(1 << 20) {
        encoder.write_all(piece)?;
        entry.write_all(&std::mem::take(encoder.get_mut()))?;
    }
    entry.write_all(&encoder.reset(Vec::new())?)?;
    // This wrapper works out the size and the checksum.
    let mut measured = config.wrap(io::sink());
    measured.write_all(bytes)?;
    let (_, description) = measured.finish().map_err(io::Error::other)?;
    entry.finish(description).map_err(io::Error::other)?;
    Ok(())
}
