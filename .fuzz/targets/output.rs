//! Any text as a check's output. A NUL parts stdout from stderr.
#![no_main]

mod windows_text;

use ccaudit_diagnostics::{mask_variable_parts, read};
use windows_text::windows_text;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (stdout, stderr) = text.split_once('\0').unwrap_or((text, ""));
    let parsed = read(stdout, stderr);
    for diagnostic in &parsed.diagnostics {
        assert!(!diagnostic.tool.is_empty() && !parsed.tools.is_empty(), "{parsed:?}");
        mask_variable_parts(&diagnostic.message);
    }
    for line in &parsed.other_lines {
        assert!(text.contains(&line.text), "{line:?} was never printed");
        mask_variable_parts(&line.text);
    }
    if parsed.tools.is_empty() && !text.contains(['\r', '\u{feff}']) {
        let printed = stdout.lines().chain(stderr.lines()).filter(|line| !line.trim().is_empty());
        assert_eq!(parsed.other_lines.len(), printed.count(), "a line was lost that no format claims");
    }
    if let (Some(stdout), Some(stderr)) = (windows_text(stdout), windows_text(stderr)) {
        assert_eq!(read(&stdout, &stderr), parsed);
    }
});
