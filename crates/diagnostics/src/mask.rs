//! Masks the parts of a line that differ between two runs of the same failure.

const MASK: char = '#';
const TEMPORARY_FOLDERS: &[&str] =
    &["/tmp/", "/var/tmp/", "/var/folders/", "/private/var/folders/", "/private/tmp/"];
const UNITS: &[&str] = &[
    "ns",
    "us",
    "µs",
    "μs",
    "ms",
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "millisecond",
    "milliseconds",
    "m",
    "min",
    "mins",
    "minute",
    "minutes",
    "h",
    "hour",
    "hours",
    "B",
    "kB",
    "KB",
    "KiB",
    "MB",
    "MiB",
    "GB",
    "GiB",
    "AM",
    "PM",
];
const CALENDAR_WORDS: &[&str] = &[
    "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug",
    "Sep", "Oct", "Nov", "Dec",
];
/// A number after one of these words identifies the problem and is kept, as in mypy's `Argument 2 to "f"`.
const POSITION_WORDS: &[&str] = &["argument ", "parameter ", "item ", "entry ", "operand "];
const UUID_LENGTH: usize = 36;

/// Replaces numbers, durations, dates, addresses, hashes and temporary paths with `#`, drops the plural
/// after a count, and shortens each run of white space or padding to one character.
///
/// Digits within a name stay, because `E501` and `E502` are different failures.
pub fn mask_variable_parts(line: &str) -> String {
    let mut masked = String::with_capacity(line.len());
    let mut rest = line.trim();
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest
            .find(|character: char| !character.is_alphanumeric() && character != '_')
            .unwrap_or(rest.len())];
        let follows_number = masked.strip_suffix(' ').is_some_and(|start| start.ends_with(MASK));
        let is_inside_path = masked.ends_with(char::is_alphanumeric);
        let mut length = word.len().max(first.len_utf8());
        if !is_inside_path && TEMPORARY_FOLDERS.iter().any(|folder| rest.starts_with(folder)) {
            length = rest
                .find(|character: char| character.is_whitespace() || "'\":,)".contains(character))
                .unwrap_or(rest.len());
            push_mask(&mut masked);
        } else if starts_with_uuid(rest) {
            length = UUID_LENGTH;
            push_mask(&mut masked);
        } else if is_variable(word) && !is_position_number(&masked, word)
            || follows_number && UNITS.contains(&word)
        {
            push_mask(&mut masked);
        } else if !word.is_empty() {
            let singular = word.strip_suffix('s').unwrap_or(word);
            masked.push_str(if follows_number { singular } else { word });
        } else {
            let character = if first.is_whitespace() { ' ' } else { first };
            if !(" =-.*".contains(character) && masked.ends_with(character)) {
                masked.push(character);
            }
        }
        rest = &rest[length..];
    }
    masked
}

/// Joins a mask to the one before it, so that `59.9s` and `1m 2s` come out alike.
fn push_mask(masked: &mut String) {
    let start = masked.trim_end_matches([' ', '.', ',', ':', '-', '/', '+']);
    if start.ends_with(MASK) {
        masked.truncate(start.len());
    } else {
        masked.push(MASK);
    }
}

fn is_variable(word: &str) -> bool {
    let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_worker = word.strip_prefix("gw").is_some_and(|number| number.parse::<u32>().is_ok());
    word.starts_with(|character: char| character.is_ascii_digit())
        || is_hash
        || is_worker
        || CALENDAR_WORDS.contains(&word)
}

fn is_position_number(before: &str, word: &str) -> bool {
    let ends_with = |thing: &&str| {
        let start = before.len().checked_sub(thing.len());
        start.and_then(|start| before.get(start..)).is_some_and(|end| end.eq_ignore_ascii_case(thing))
    };
    word.len() <= 2 && POSITION_WORDS.iter().any(ends_with)
}

fn starts_with_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() >= UUID_LENGTH && text.bytes().take(UUID_LENGTH).enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use super::mask_variable_parts as mask;

    #[test]
    fn two_runs_of_one_failure_look_alike() {
        for (first, second) in [
            ("done in 950ms", "done in 1m 2.5s"),
            ("took 1 second", "took 12.5 ms"),
            ("checked 1 file", "checked 1,024 files"),
            ("2026-01-09T23:59:01Z failed", "2027-11-30T01:02:03.456+01:00 failed"),
            ("Sat Dec 26 16:48:16 2026 failed", "Mon Jan  4 09:00:00 2027 failed"),
            ("<Foo at 0x7f5b654a0290>", "<Foo at 0xdeadbeef>"),
            ("commit abc1234 is bad", "commit 9fceb02d0ae5 is bad"),
            ("id a1b2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c5d", "id 00000000-abcd-4fff-bbbb-ffffffffffff"),
            ("cannot open '/tmp/tmpab_x/out'", "cannot open '/var/folders/zz/T/tmpq/out'"),
            ("==== 9 left ====", "===  10 left ==="),
        ] {
            assert_eq!(mask(first), mask(second));
        }
    }

    #[test]
    fn different_failures_stay_different() {
        for (first, second) in [
            ("rule E501 failed", "rule E502 failed"),
            ("test_case_1 failed", "test_case_2 failed"),
            ("cannot open src/tmp/a", "cannot open src/tmp/b"),
            ("2 errors", "2 warnings"),
            ("Argument 1 to f is wrong", "Argument 2 to f is wrong"),
        ] {
            assert_ne!(mask(first), mask(second));
        }
    }
}
