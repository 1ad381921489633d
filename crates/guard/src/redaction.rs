//! What the guard does about secrets in a tool's output or in a prompt.

use std::io::Read;

use ccaudit_agent::{Agent, Reply, ToolCall, ToolResult};
use ccaudit_secrets::{RedactedJson, SecretCommand, SecretCounts};

use crate::printing::SecretPrinting;

/// A reply is copied several times on its way out, so a longer one would not fit in the hook's memory.
const MAX_REPLACEMENT_MIB: usize = 8;
/// No secret store prints more than this for one secret, so longer output is not searched for bare values.
const MAX_BARE_OUTPUT_BYTES: usize = 1 << 20;
const MAX_SAVED_OUTPUT_BYTES: u64 = 64 << 20;

/// The guard's answer to text that the model is about to read.
#[derive(Debug)]
pub struct Screened {
    pub reply: Reply,
    /// What was found, for the trail.
    pub summary: String,
}

/// Hides the secrets in an output where the agent allows that, and else warns. `None` if there are none.
/// `secret_printing` is asked only about a command whose output holds what may be a bare secret.
pub fn screen_output(
    call: &ToolCall,
    result: &ToolResult,
    agent: &dyn Agent,
    secret_printing: impl FnOnce() -> SecretPrinting,
) -> Option<Screened> {
    if !result.is_from_outside {
        return None;
    }
    let RedactedJson { value: mut output, mut found, is_cut } =
        ccaudit_secrets::redacted_copy(&result.output, MAX_REPLACEMENT_MIB << 20);
    if let Some(command) = call.command()
        && let Some(printed) = ToolResult::printed_text(&mut output)
        && printed.len() <= MAX_BARE_OUTPUT_BYTES
        && ccaudit_secrets::has_bare_value(printed, command)
        && let printing @ (SecretPrinting::Alone | SecretPrinting::AmongOtherOutput) = secret_printing()
    {
        let is_alone = printing == SecretPrinting::Alone && result.succeeded != Some(false);
        found.extend(ccaudit_secrets::redact_bare_values(printed, SecretCommand { command, is_alone }));
    }
    let (mut reply, mut for_model, mut summary) = (Reply::default(), Vec::new(), Vec::new());
    if found.total() > 0 && result.can_be_replaced {
        let kinds = describe_secrets(&found);
        reply.output = Some(output);
        summary.push(format!("ccaudit hid {kinds} in this output."));
        for_model.push(format!(
            "ccaudit hid {kinds} in this output behind `{}: KIND]`. The real values are still in place and programs can use \
             them. Do not try to reveal them, and never write the marker over one.",
            ccaudit_secrets::MARKER_START,
        ));
        if is_cut {
            for_model.push(format!(
                "The output is cut off after {MAX_REPLACEMENT_MIB} MiB. Ask for less to see the rest."
            ));
        }
    } else if found.total() > 0 {
        let (kinds, call) =
            (describe_secrets(&found), if result.succeeded == Some(false) { "failed call" } else { "call" });
        for_model.push(format!(
            "ccaudit: the output of this {call} holds {kinds}, which could not be hidden. Do not repeat, store or send it."
        ));
        reply.add_notice(format!("ccaudit: a {call} showed the model {kinds}. If it is live, replace it."));
    }
    if let Some(file) = &result.saved_output
        && let Some(kinds) = kinds_in_file(file)
    {
        let fact = format!("the full output, which {} saved to {file}, holds {kinds}", agent.title());
        for_model.push(format!("ccaudit: {fact}. Do not copy that file anywhere."));
        reply.add_notice(format!("ccaudit: {fact}."));
    }
    if for_model.is_empty() {
        return None;
    }
    reply.context = Some(for_model.join("\n"));
    summary.extend(reply.notice.clone());
    Some(Screened { reply, summary: summary.join(" ") })
}

/// A prompt is the user's own, so it is never changed.
pub fn screen_prompt(prompt: &str) -> Option<Screened> {
    let kinds = kinds_in(prompt.as_bytes())?;
    let summary = format!(
        "ccaudit: your prompt holds {kinds}, which reaches the model and stays in the transcript. If it is live, replace it."
    );
    Some(Screened { reply: Reply::notice(summary.clone()), summary })
}

fn kinds_in_file(file: &str) -> Option<String> {
    // Opening a named pipe would hang the hook.
    let length = std::fs::metadata(file).ok().filter(std::fs::Metadata::is_file)?.len();
    let mut bytes = Vec::with_capacity(length.min(MAX_SAVED_OUTPUT_BYTES) as usize);
    std::fs::File::open(file).ok()?.take(MAX_SAVED_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
    kinds_in(&bytes)
}

fn kinds_in(text: &[u8]) -> Option<String> {
    let found = SecretCounts::of(text);
    (found.total() > 0).then(|| describe_secrets(&found))
}

/// As in `2 secrets (aws-key, github-token)`.
fn describe_secrets(found: &SecretCounts) -> String {
    let noun = if found.total() == 1 { "secret" } else { "secrets" };
    format!("{} {noun} ({})", found.total(), found.kinds().join(", "))
}
