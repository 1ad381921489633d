//! The form that an editor on Windows gives a file, which must read the same as the clean one.

/// The text with a byte order mark and CRLF line ends. `None` if it has either already.
pub(crate) fn windows_text(text: &str) -> Option<String> {
    (!text.contains(['\r', '\u{feff}'])).then(|| format!("\u{feff}{}", text.replace('\n', "\r\n")))
}
