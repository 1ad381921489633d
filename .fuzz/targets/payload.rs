//! Any bytes as a hook event, and as a judge's output.
#![no_main]

use ccaudit_agent::judge::judges;
use ccaudit_agent::{AGENTS, Event, EventKind, NoEnvironment, Reply};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for judge in judges() {
        judge.read_output(&text, "", None);
    }
    for agent in AGENTS {
        let Ok(event) = Event::parse(bytes, *agent, &NoEnvironment) else { return };
        let mut reply = Reply { block: Some("no".to_owned()), ..Reply::default() };
        if let EventKind::AfterCall(_, result) = &event.kind {
            ccaudit_secrets::redact_json(reply.output.insert(result.output.clone()));
        }
        assert!(reply.render(&event).is_none_or(|line| !line.contains('\n')));
    }
});
