//! Any bytes as a hook event, and as a judge's output.
#![no_main]

use ccaudit_claude::headless::Output;
use ccaudit_claude::{HookEvent, Reply};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Output::parse(&String::from_utf8_lossy(bytes));
    let Ok(event) = HookEvent::parse(bytes) else { return };
    let _ = (event.tool_call(), event.user_answers(), event.typed_prompt(), event.exit_code());
    let mut output = event.tool_response().cloned();
    output.iter_mut().for_each(|output| _ = ccaudit_secrets::redact_json(output));
    let reply = Reply { block: Some("no".to_owned()), output, ..Reply::default() }.to_json(&event).unwrap();
    assert!(!reply.contains('\n'));
});
