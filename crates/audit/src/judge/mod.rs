//! Runs an agent check: a read-only Claude Code that answers with a verdict.

mod prompt;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use ccaudit_claude::headless::{self, Answer, Fault, Request};
use ccaudit_claude::settings::Inherited;
use ccaudit_sys::{Ending, Finished};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::mcp::{self, ServerConfig};
use crate::outcome::{Outcome, Verdict, with_output};
use crate::plan::Check;
use crate::run::Context;
use crate::scratch::Scratch;

/// The result is one JSON value, which is of no use unless it is whole.
pub(crate) const OUTPUT_BYTES_PER_END: usize = 2 << 20;
const SHOWN_OUTPUT_CHARS: usize = 2000;

/// The judge's command and, if it has an MCP server, the file that will prove that the server was in use.
pub(crate) fn command(
    index: usize,
    check: &Check,
    (model, instructions): (&str, &str),
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<(Command, Option<PathBuf>)> {
    let inherited = Inherited::read(&context.claude_scopes, &context.settings.claude_command)?;
    let private_dir = scratch.dir()?.to_owned();
    let settings = || {
        Ok(headless::settings(
            &inherited,
            &context.claude_scopes,
            &private_dir,
            (&context.own_program, "--hook-mode"),
        )
        .to_string())
    };
    let settings_file = scratch.file("judge-settings.json", settings)?;

    let mut server = None;
    if let Some(transcript) = context.transcript() {
        match inherited.rule_against_server(mcp::SERVER_NAME) {
            None => server = Some(offer_server(index, transcript, &settings_file, context, scratch)?),
            Some(rule) if check.requires_transcript => {
                return Err(io::Error::other(format!(
                    "your permission rule `{rule}` keeps the transcript from the judge"
                )));
            }
            Some(_) => {}
        }
    }
    let text =
        || Ok(prompt::compose(check, instructions, context.hook.map(|hook| &hook.event), server.is_some()));
    let prompt_file = scratch.file(&format!("prompt-{index}.txt"), text)?;

    let request = Request {
        command: &context.settings.claude_command,
        model,
        system_prompt: prompt::SYSTEM,
        settings_file: &settings_file,
        answer_schema: Some(&verdict_schema()),
        server: server.as_ref().map(|(offer, _)| (mcp::SERVER_NAME, offer.as_path())),
    };
    let mut command = request.command();
    command.stdin(std::fs::File::open(prompt_file)?);
    Ok((command, server.map(|(_, proof)| proof)))
}

fn offer_server(
    index: usize,
    transcript: &Path,
    settings_file: &Path,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<(PathBuf, PathBuf)> {
    let proof = scratch.dir()?.join(format!("served-{index}"));
    let config = ServerConfig {
        transcript: std::path::absolute(transcript)?,
        payload: context.payload_file(scratch)?,
        proof: Some(proof.clone()),
        project: Some(context.project.root.clone()),
        summary_command: context.settings.summary_command.clone(),
        summary_settings: settings_file.to_owned(),
    };
    let config = scratch.file(&format!("server-{index}.json"), || Ok(serde_json::to_vec(&config)?))?;
    let offer =
        headless::mcp_config(mcp::SERVER_NAME, &context.own_program, &["mcp", &config.to_string_lossy()]);
    Ok((scratch.file(&format!("mcp-{index}.json"), || Ok(offer.to_string()))?, proof))
}

fn verdict_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "passed": { "type": "boolean", "description": "True only if the check is met in full." },
            "reason": { "type": "string", "description": "Why, in a sentence or two." },
            "failures": {
                "type": "array",
                "items": { "type": "string" },
                "description": "One item for each violation, with its file and line. Empty when passed is true.",
            },
            "hint": { "type": "string", "description": "How to put it right." },
        },
        "required": ["passed"],
    })
}

#[derive(Deserialize)]
struct Judgement {
    passed: bool,
    #[serde(flatten)]
    verdict: Verdict,
}

pub(crate) fn outcome(finished: &Finished, server_proof: Option<&Path>) -> Outcome {
    judgement(finished, server_proof).unwrap_or_else(Outcome::Error)
}

fn judgement(finished: &Finished, server_proof: Option<&Path>) -> Result<Outcome, String> {
    let shown = |text: &str| text.chars().take(SHOWN_OUTPUT_CHARS).collect::<String>();
    let ended_badly = || {
        let ending = match finished.ending {
            Ending::Exited(status) => format!("the judge exited with status {status} and gave no verdict"),
            Ending::NeededTerminal => "the judge tried to use the terminal".to_owned(),
            Ending::Signalled(signal) => format!("the judge was killed by {signal}"),
        };
        with_output(&ending, &[&shown(&finished.stderr), &shown(&finished.stdout)])
    };
    let answer = Answer::parse(&finished.stdout).map_err(|fault| match fault {
        Fault::NoResult => ended_badly(),
        Fault::Reported(cause) => format!("the judge could not finish: {cause}"),
    })?;
    if finished.ending != Ending::Exited(0) {
        return Err(ended_badly());
    }
    // Claude Code carries on without a server that fails, and says nothing.
    if server_proof.is_some_and(|proof| !proof.exists()) {
        return Err("the judge's MCP server did not start, so it could not read the transcript".to_owned());
    }
    let structured = answer
        .structured
        .ok_or_else(|| with_output("the judge gave no structured verdict", &[&shown(&answer.text)]))?;
    let Judgement { passed, verdict } = serde_json::from_value(structured)
        .map_err(|error| format!("the judge's verdict is malformed: {error}"))?;
    let failures: Vec<&str> = verdict.failures().collect();
    match passed {
        true if failures.is_empty() => Ok(Outcome::Pass(verdict)),
        true => Err(with_output(
            "the judge contradicted itself: it said `passed: true` and listed failures:",
            &failures,
        )),
        false => Ok(Outcome::Fail(verdict)),
    }
}
