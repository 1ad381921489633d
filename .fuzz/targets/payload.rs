//! Any bytes as each agent's hook event, and as each judge's output.
#![no_main]

use ccaudit_agent::judge::judges;
use ccaudit_agent::{AGENTS, Event, EventKind, NoEnvironment, Reply};
use serde_json::Value;

const REASON: &str = "the reason for the block";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for judge in judges() {
        judge.read_output(&text, "", None);
    }
    let is_object = serde_json::from_slice::<Value>(bytes).is_ok_and(|value| value.is_object());
    for agent in AGENTS {
        let Ok(event) = Event::parse(bytes, *agent, &NoEnvironment) else {
            assert!(!is_object, "a JSON object was refused");
            return;
        };
        let mut reply = Reply { block: Some(REASON.to_owned()), ..Reply::default() };
        if let EventKind::AfterCall(_, result) = &event.kind {
            ccaudit_secrets::redact_json(reply.output.insert(result.output.clone()));
        }
        let line = reply.render(&event).unwrap_or_default();
        assert!(!line.contains('\n'));
        if let EventKind::BeforeCall(_) = event.kind {
            assert!(line.contains(REASON) && !line.contains(r#""allow""#), "the block became {line:?}");
        }
    }
});
