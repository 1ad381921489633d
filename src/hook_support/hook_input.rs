//! Reads a hook event from standard input, which may hold something else, or stay open and silent.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, bail};
use ccaudit_agent::{Agent, Event};
use ccaudit_sys::stdin;

use crate::environment;

/// How long to wait for a first byte when nothing suggests that we are a hook.
const FIRST_BYTE_TIMEOUT: Duration = Duration::from_millis(200);
/// How long to wait for more input when an event is expected or has begun.
const TIMEOUT: Duration = Duration::from_secs(3);
/// How long the input must pause before an incomplete object is parsed again.
const RETRY_DELAY: Duration = Duration::from_millis(20);
const MAX_EVENT_MIB: usize = 64;
const MAX_LEADING_BLANKS: usize = 64 << 10;

/// Returns the event and its raw bytes, or `None` if the input does not start with a JSON object. `expected` says
/// that we are probably a hook, so a slow sender is given more time.
pub(crate) fn read(expected: bool, agent: &'static dyn Agent) -> anyhow::Result<Option<(Event, Vec<u8>)>> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let (mut payload, mut parsed_length) = (Vec::new(), 0);
    // Start small: most events are, and each page of the buffer costs a page fault.
    let mut buffer = vec![0; 4 << 10];
    loop {
        let is_parse_deferred = (1..payload.len()).contains(&parsed_length);
        let timeout = match payload[..] {
            [] if !expected => FIRST_BYTE_TIMEOUT,
            _ if is_parse_deferred => RETRY_DELAY,
            _ => TIMEOUT,
        };
        let count = stdin::read_within(timeout, &mut buffer).context("cannot read standard input")?;
        payload.extend_from_slice(&buffer[..count]);
        if count == buffer.len() {
            buffer.resize(64 << 10, 0);
        }
        let text = payload.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&payload).trim_ascii();
        let is_not_object = match text.first() {
            Some(first) => *first != b'{',
            None => count == 0 || payload.len() > MAX_LEADING_BLANKS,
        };
        if is_not_object {
            stdin::unread(payload.len());
            return Ok(None);
        }
        if payload.len() > MAX_EVENT_MIB << 20 {
            bail!("the hook event is larger than the limit of {MAX_EVENT_MIB} MiB");
        }
        // The sender may keep the pipe open, so stop as soon as the object is complete. To stay linear, parse again
        // only after the input has doubled or paused.
        if count == 0 || text.ends_with(b"}") && payload.len() >= 2 * parsed_length {
            // Free the spare capacity, which may be as large as the event. Parsing needs that memory.
            payload.shrink_to_fit();
            match Event::parse(&payload, agent, &environment::Process) {
                Ok(event) => return Ok(Some((event, payload))),
                Err(error) if error.is_eof() && (count > 0 || is_parse_deferred) => {
                    parsed_length = payload.len();
                }
                Err(error) => {
                    return Err(error).context("the hook event on standard input is not valid JSON");
                }
            }
        }
    }
}
