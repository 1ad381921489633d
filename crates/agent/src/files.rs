//! Opens agents' files without the risk of hanging on a named pipe or a device.

use std::io;
use std::path::Path;

use fs_err::File;

/// Opening a pipe would wait for a writer, and a device may never end, so both are errors.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other(format!("`{}` is not a regular file", path.display())));
    }
    File::open(path)
}

/// Reads a small file, such as settings. An error names the file.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let bytes = ccaudit_config::read_bytes(path);
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other));
    text.map_err(|error| {
        io::Error::new(error.kind(), format!("`{}` cannot be read: {error}", path.display()))
    })
}

/// Like [`read_text`], but a missing file is `None`.
pub(crate) fn read_text_if_exists(path: &Path) -> io::Result<Option<String>> {
    match read_text(path) {
        Err(error) if is_not_found(&error) => Ok(None),
        other => other.map(Some),
    }
}

/// Parses settings in JSON, which may have comments. An error gives the file's `name`.
pub(crate) fn parse_settings(text: &str, name: &str) -> io::Result<serde_json::Value> {
    let text = text.trim_start_matches('\u{feff}');
    ccaudit_config::check_json_size(text).map_err(|cause| io::Error::other(format!("`{name}` {cause}")))?;
    jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| io::Error::other(format!("`{name}` is not valid JSON: {error}")))
}

pub(crate) fn is_not_found(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
