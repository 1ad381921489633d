//! Says which of the audit's own files are among a run's changes, since such a change can turn a failure into a pass.

use super::text::printable_line;

const MAX_NAMED: usize = 200;

/// The warning, or `None` if `files` is empty. In a list that must be cut, baselines, manifests and settings come
/// first, so that other files cannot hide them.
pub(crate) fn sentence(files: &[String]) -> Option<String> {
    if files.is_empty() {
        return None;
    }
    let mut names: Vec<&str> = files.iter().map(String::as_str).collect();
    let mut rest = String::new();
    if names.len() > MAX_NAMED {
        names.sort_by_key(|name| {
            !["/baseline.json", "/audit.yaml", "/settings.json"].iter().any(|end| name.ends_with(end))
        });
        rest = format!(" and {} more", names.len() - MAX_NAMED);
        names.truncate(MAX_NAMED);
    }
    Some(printable_line(&format!("audit files changed: {}{rest}", names.join(", "))))
}
