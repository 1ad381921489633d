//! Any text as a SARIF or a JUnit file.
#![no_main]

mod windows_text;

use ccaudit_diagnostics::read_report;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let result = read_report(text);
    if let Some(text) = windows_text::windows_text(text) {
        let count = |text| read_report(text).ok().map(|parsed| parsed.diagnostics.len());
        assert_eq!(count(&text), result.as_ref().ok().map(|parsed| parsed.diagnostics.len()));
    }
    match result {
        Err(error) => {
            assert!((1..=text.split('\n').count()).contains(&error.line), "{error}");
            assert!(!error.cause.is_empty());
        }
        // A file that was cut off must never read as a whole report with fewer findings.
        Ok(whole) => {
            let start = &text[..text.floor_char_boundary(text.len() / 2)];
            if let Ok(part) = read_report(start) {
                let has_one_root = start.trim_end().ends_with('}') || text.matches("<testsuite").count() == 1;
                assert!(!has_one_root || !part.gaps.is_empty() || part.diagnostics == whole.diagnostics);
            }
        }
    }
});
