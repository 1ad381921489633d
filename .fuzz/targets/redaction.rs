//! Any text keeps its lines when it is redacted, and what is found lies within it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = ccaudit_secrets::find(bytes);
    assert!(found.iter().all(|it| !it.range.is_empty() && it.range.end <= bytes.len()));
    assert!(found.is_sorted_by(|one, other| one.range.end <= other.range.start));
    let text = String::from_utf8_lossy(bytes);
    if let Some(redacted) = ccaudit_secrets::redact(&text) {
        assert_eq!(redacted.text.matches('\n').count(), text.matches('\n').count());
    }
});
