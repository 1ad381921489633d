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

/// Without an offset, it is local time.
pub(super) fn parse_time_span(text: &str) -> Result<TimeSpan, &'static str> {
    let local = |time: DateTime| TimeZone::system().to_timestamp(time).ok();
    let today = TimeZone::system().to_datetime(Timestamp::now()).date();
    let day = match &*text.to_lowercase() {
        "today" => Some(today),
        "yesterday" => today.yesterday().ok(),
        _ => text.parse::<Date>().ok().filter(|_| text.len() <= "2026-04-28".len()),
    };
    let time_span = match day {
        Some(day) => local(day.into())
            .zip(day.tomorrow().ok().and_then(|next| local(next.into())))
            .map(|(first, end)| (first, end - SignedDuration::from_nanos(1))),
        None => {
            let ago = || Timestamp::now().checked_sub(ccaudit_config::parse_age(text).ok()?).ok();
            text.parse().ok().or_else(|| local(text.parse().ok()?)).or_else(ago).map(|time| (time, time))
        }
    };
    time_span
        .map(|(first, last)| TimeSpan { first, last })
        .ok_or("expected a date such as 2026-04-28 or 2026-04-28T09:30, or an age such as 2d")
}
