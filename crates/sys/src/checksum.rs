//! A CRC-32 at the end of a file, which shows whether the file was damaged or cut short.

pub fn append(bytes: &mut Vec<u8>) {
    bytes.extend(crc32fast::hash(bytes).to_le_bytes());
}

/// The bytes before the checksum. `None` if they do not match it.
pub fn strip(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body).to_le_bytes() == *checksum).then_some(body)
}
