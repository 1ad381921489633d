//! The names of entries and archives. Both begin with a time, so that they sort by age.

use jiff::Timestamp;

const MAX_SESSION_CHARS: usize = 80;
const TIME_CHARS: usize = "2026-04-27T12-34-56-789Z".len();

/// A time in the form of an entry's `timestamp`.
pub(crate) fn timestamp(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// A session's id in the form that file names hold: cut short, and with `_` for each unsafe character.
pub(crate) fn session_part(session: &str) -> String {
    let is_safe = |unit: &u8| unit.is_ascii_alphanumeric() || b"._-".contains(unit);
    let units = session.encode_utf16().take(MAX_SESSION_CHARS);
    units.map(|unit| u8::try_from(unit).ok().filter(is_safe).map_or('_', char::from)).collect()
}

/// The one or two ways to read the session out of an entry's name. An id may itself hold the `__` that comes before
/// a suffix.
pub(crate) fn possible_sessions(name: &str) -> impl Iterator<Item = &str> {
    let rest = name.get(TIME_CHARS + "__".len()..).and_then(|rest| rest.strip_suffix(".json"));
    rest.into_iter().chain(rest.and_then(|rest| Some(rest.rsplit_once("__")?.0)))
}

pub(crate) fn of_entry(time: Timestamp, session: &str, suffix: Option<&str>) -> String {
    let session = session_part(session);
    let suffix = suffix.map_or_else(String::new, |suffix| format!("__{suffix}"));
    format!("{}__{session}{suffix}.json", timestamp(time).replace([':', '.'], "-"))
}

pub(crate) fn of_archive(first: Timestamp, last: Timestamp, suffix: Option<Timestamp>) -> String {
    let suffix = suffix.map_or_else(String::new, |now| {
        format!("__{}", timestamp(now).replace(|letter: char| !letter.is_ascii_digit(), ""))
    });
    format!("{}_{}{suffix}.zip", timestamp(first), timestamp(last)).replace(':', "-")
}

/// `None` if this is not the name of an entry.
pub(crate) fn entry_time(name: &str) -> Option<Timestamp> {
    let (time, rest) = leading_time(name)?;
    (rest.starts_with("__") && rest.ends_with(".json")).then_some(time)
}

/// Orders entries' names by time, whether a dot or a dash comes before the milliseconds.
pub(crate) fn by_age(one: &str, other: &str) -> std::cmp::Ordering {
    let parts = |name| (str::get(name, ..19), str::get(name, 20..));
    parts(one).cmp(&parts(other))
}

/// The times of an archive's first and last entries. A renamed archive may hold entries of any time.
pub(crate) fn archive_span(name: &str) -> (Timestamp, Timestamp) {
    let span =
        leading_time(name).and_then(|(first, rest)| Some((first, leading_time(rest.strip_prefix('_')?)?.0)));
    span.unwrap_or((Timestamp::MIN, Timestamp::MAX))
}

/// Splits the time from the start of a name. claude-code-audit-trail wrote a dot before the milliseconds, and we
/// write a dash.
fn leading_time(name: &str) -> Option<(Timestamp, &str)> {
    let (time, rest) = name.split_at_checked(TIME_CHARS)?;
    let mut time: [u8; TIME_CHARS] = time.as_bytes().try_into().ok()?;
    (time[13], time[16], time[19]) = (b':', b':', b'.');
    Some((str::from_utf8(&time).ok()?.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_cannot_choose_the_path() {
        let time = "2026-04-27T12:34:56.7Z".parse().unwrap();
        let name = of_entry(time, "../a/😀é", None);
        assert_eq!((&*name, entry_time(&name)), ("2026-04-27T12-34-56-700Z__.._a____.json", Some(time)));
        assert_eq!(entry_time("2026-04-27T12-34-56.700Z__s__321d.json"), Some(time));
        assert_eq!(archive_span(&of_archive(time, time, Some(time))), (time, time));
    }
}
