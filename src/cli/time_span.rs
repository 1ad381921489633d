//! Dates and ages, as people type them.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// An instant, or a whole day.
#[derive(Clone, Debug)]
pub(crate) struct TimeSpan {
    pub(crate) first: Timestamp,
    pub(crate) last: Timestamp,
}

/// Parses a date, a time, `today`, `yesterday` or an age such as `2d`. A time without an offset is local.
pub(super) fn parse_time_span(text: &str) -> Result<TimeSpan, &'static str> {
    let local = |time: DateTime| TimeZone::system().to_timestamp(time).ok();
    let today = TimeZone::system().to_datetime(Timestamp::now()).date();
    let day = match &*text.to_lowercase() {
        "today" => Some(today),
        "yesterday" => today.yesterday().ok(),
        _ => text.parse::<Date>().ok().filter(|_| text.len() <= "2026-04-28".len()),
    };
    let whole_day = |day: Date| {
        let next_midnight = local(day.tomorrow().ok()?.into())?;
        Some(TimeSpan { first: local(day.into())?, last: next_midnight - SignedDuration::from_nanos(1) })
    };
    let instant = || {
        let local_time = || local(text.parse().ok()?);
        let age = || Timestamp::now().checked_sub(ccaudit_config::parse_age(text).ok()?).ok();
        let time = text.parse().ok().or_else(local_time).or_else(age)?;
        Some(TimeSpan { first: time, last: time })
    };
    day.map_or_else(instant, whole_day)
        .ok_or("expected a date such as 2026-04-28 or 2026-04-28T09:30, or an age such as 2d")
}
