//! Reads a hook event from standard input, which may hold something else, or stay open and silent.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, bail};
use ccaudit_agent::{Agent, Event};
use ccaudit_sys::stdin;

use crate::environment;

/// How long to wait for a first byte when nothing suggests that we are a hook.
const FIRST_BYTE_TIMEOUT: Duration = Duration::from_millis(200);
const TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_DELAY: Duration = Duration::from_millis(20);
const MAX_EVENT_MIB: usize = 64;
const MAX_LEADING_BLANKS: usize = 64 << 10;

/// The JSON object on standard input and its bytes, or `None` if no object starts there.
pub(crate) fn read(expected: bool, agent: &'static dyn Agent) -> anyhow::Result<Option<(Event, Vec<u8>)>> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let (mut payload, mut parsed_length) = (Vec::new(), 0);
    // Most events are small, and each page of the buffer costs a fault.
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
        // The sender need not close the pipe, so stop as soon as the object is whole. Trying again only after a
        // doubling or a lull keeps the work linear.
        if count == 0 || text.ends_with(b"}") && payload.len() >= 2 * parsed_length {
            // The buffer may be twice as large as the event, and parsing needs that room.
            payload.shrink_to_fit();
            match Event::parse(&payload, agent, &environment::Process) {
                Ok(event) => return Ok(Some((event, payload))),
                Err(error) if error.is_eof() && (count > 0 || is_parse_deferred) => {
                    parsed_length = payload.len()
                }
                Err(error) => {
                    return Err(error).context("the hook event on standard input is not valid JSON");
                }
            }
        }
    }
}
