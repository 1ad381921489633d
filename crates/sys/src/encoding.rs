//! Turns a file's bytes into text.

/// A file's text, without a byte order mark. Tools on Windows, and `>` in its PowerShell, write UTF-16.
pub fn decode(bytes: &[u8]) -> String {
    if !is_utf16(bytes) {
        return String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
            .into_owned();
    }
    let to_unit = if bytes[0] == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
    let units: Vec<u16> = bytes[2..].as_chunks().0.iter().map(|pair| to_unit(*pair)).collect();
    String::from_utf16_lossy(&units)
}

/// Whether the bytes start with a UTF-16 byte order mark.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}
