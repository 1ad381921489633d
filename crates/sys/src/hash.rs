//! SHA-256, in lower-case hex.

use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

/// A hash of several parts, which tells apart where each ends.
#[derive(Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u32).to_le_bytes());
        self.0.update(part);
        self
    }

    pub fn finish(self) -> String {
        hex(self.0)
    }
}

pub fn of(bytes: &[u8]) -> String {
    hex(Sha256::new_with_prefix(bytes))
}

/// The first half, for tables.
pub fn short(bytes: &[u8]) -> u128 {
    short_of_parts(&[bytes])
}

/// As [`short`] of the parts joined together, without copying them.
pub fn short_of_parts(parts: &[&[u8]]) -> u128 {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    u128::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

/// Only of a regular file: a named pipe would hang us.
pub fn of_file(path: &Path) -> io::Result<String> {
    if !fs_err::metadata(path)?.is_file() {
        return Err(io::Error::other(format!("`{}` is not a regular file", path.display())));
    }
    let (mut file, mut hasher, mut buffer) = (fs_err::File::open(path)?, Sha256::new(), [0; 32 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(hasher)),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn hex(hasher: Sha256) -> String {
    let digits = hasher.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}
