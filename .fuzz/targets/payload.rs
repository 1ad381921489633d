//! Any bytes as a hook event, and as a judge's output.
#![no_main]

use ccaudit_agent::claude::headless::Output;
use ccaudit_agent::{AGENTS, Event, EventKind, NoEnvironment, Reply};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Output::parse(&String::from_utf8_lossy(bytes));
    for agent in AGENTS {
        let Ok(event) = Event::parse(bytes, *agent, &NoEnvironment) else { return };
        let mut reply = Reply { block: Some("no".to_owned()), ..Reply::default() };
        if let EventKind::AfterCall(_, result) = &event.kind {
            ccaudit_secrets::redact_json(reply.output.insert(result.output.clone()));
        }
        assert!(reply.render(&event).is_none_or(|line| !line.contains('\n')));
    }
});
