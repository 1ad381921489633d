//! Finds the agent's last message of a turn.

use std::time::{Duration, Instant};

use ccaudit_agent::Event;
use ccaudit_agent::transcript::{self, Kind, Lag};
use ccaudit_trail::review::Fact;

/// An agent may start the hook before it has written the message to its transcript.
const TRANSCRIPT_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_TRANSCRIPT_BYTES: u64 = 32 << 20;

/// The message, redacted and shortened. If the event lacks it, it is read from the transcript.
pub(super) fn last_message(event: &Event) -> String {
    let from_event = event.stop().and_then(|stop| stop.last_message.clone());
    Fact::redacted_and_cut(&from_event.or_else(|| last_reply_in_transcript(event)).unwrap_or_default())
}

fn last_reply_in_transcript(event: &Event) -> Option<String> {
    let file = event.transcript.as_deref()?;
    if file.metadata().ok()?.len() > MAX_TRANSCRIPT_BYTES {
        return None;
    }
    let began = Instant::now();
    while event.stop().is_some()
        && transcript::lag(file, event) == Lag::Behind
        && began.elapsed() < TRANSCRIPT_TIMEOUT
    {
        std::thread::sleep(Duration::from_millis(20));
    }
    let entries = transcript::Session::open(file, None).ok()?.map_while(Result::ok);
    let messages =
        entries.filter(|entry| entry.agent.is_none() && matches!(entry.kind, Kind::Reply | Kind::Prompt));
    messages.last().filter(|entry| entry.kind == Kind::Reply).map(|entry| entry.text)
}
