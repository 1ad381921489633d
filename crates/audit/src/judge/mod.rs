//! Runs an agent check: a read-only Claude Code that answers with a verdict.

mod brief;
mod budget;
mod cache;
mod diff;
mod inputs;
mod prompt;
mod verdict;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use ccaudit_agent::claude::headless::{self, Answer, Fault, Output, Request};
use ccaudit_sys::{Ending, Finished};
use serde_json::Value;

pub(crate) use brief::Brief;
pub(crate) use budget::Budget;

use crate::Context;
use crate::finding::Verifier;
use crate::isolation::git_hook;
use crate::mcp::{self, ServerConfig};
use crate::outcome::{Outcome, with_output};
use crate::plan::Check;
use crate::scratch::Scratch;

/// The output repeats all that the judge read. If it has to be cut, the verdict is not cached.
pub(crate) const OUTPUT_BYTES_PER_END: usize = 8 << 20;
const SHOWN_OUTPUT_CHARS: usize = 2000;

/// A judge at work.
pub(crate) struct Hearing {
    /// The file that its MCP server creates once it is in use.
    server_proof: Option<PathBuf>,
    cache: Option<(cache::Slot, cache::Outset)>,
    max_cost_usd: Option<f64>,
}

impl Brief<'_> {
    pub(crate) fn command(
        self,
        index: usize,
        max_cost_usd: Option<f64>,
        context: &Context,
        scratch: &mut Scratch,
    ) -> io::Result<(Command, Hearing)> {
        let private_dir = scratch.dir()?.to_owned();
        let guard = (context.own_program.as_path(), "--hook-mode");
        let settings = || {
            Ok(headless::settings(&self.inherited, &context.claude_scopes, &private_dir, guard).to_string())
        };
        let settings_file = scratch.file("judge-settings.json", settings)?;
        let server = self
            .transcript
            .map(|it| offer_server(index, it, &settings_file, context, scratch))
            .transpose()?;
        let request = Request {
            command: &context.settings.claude_command,
            model: self.model,
            system_prompt: prompt::SYSTEM,
            settings_file: &settings_file,
            answer_schema: Some(&verdict::schema()),
            server: server.as_ref().map(|(offer, _)| (mcp::SERVER_NAME, offer.as_path())),
            max_cost_usd,
        };
        let mut command = request.command();
        git_hook::prepare(&mut command, index, context.caller, scratch)?;
        let name = format!("prompt-{index}-{:.16}.txt", ccaudit_sys::hash::of(self.prompt.as_bytes()));
        command.stdin(std::fs::File::open(scratch.file(&name, || Ok(&self.prompt))?)?);
        let cache = self.slot.map(|slot| (slot, cache::Outset::now(context)));
        Ok((command, Hearing { server_proof: server.map(|(_, proof)| proof), cache, max_cost_usd }))
    }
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
        agent: context.event().map_or("", |event| event.agent.name()).to_owned(),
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

impl Hearing {
    /// The outcome, and what it cost in dollars.
    pub(crate) fn close(
        self,
        finished: &Finished,
        check: &Check,
        context: &Context,
    ) -> (Outcome, Option<f64>) {
        let output = Output::parse(&finished.stdout);
        let mut answer = match self.answer(finished, &output) {
            Ok(answer) => answer,
            Err(cause) => return (Outcome::Error(cause), output.cost_usd),
        };
        ccaudit_secrets::redact_json(&mut answer);
        let outcome = verdict::outcome(&answer, Verifier::new(context, &check.cwd));
        if let Some((slot, outset)) = self.cache.filter(|_| outcome.verdict().is_some() && !finished.is_cut)
            && slot.keep(answer, &output.looks, &outset, check, context).is_none()
        {
            log::debug!("{}: not cached, since what it read has changed or cannot be traced", check.label);
        }
        (outcome, output.cost_usd)
    }

    fn answer(&self, finished: &Finished, output: &Output) -> Result<Value, String> {
        let ended_badly = || {
            let ending = match finished.ending {
                Ending::Exited(status) => {
                    format!("the judge exited with status {status} and gave no verdict")
                }
                Ending::NeededTerminal => "the judge tried to use the terminal".to_owned(),
                Ending::Signalled(signal) => format!("the judge was killed by {signal}"),
            };
            with_output(&ending, &[&shown(&finished.stderr), &shown(&output.stray_text)])
        };
        let Answer { text, structured } =
            output.answer.as_ref().map_err(|fault| match (fault, self.max_cost_usd) {
                (Fault::NoResult, _) => ended_badly(),
                (Fault::OverBudget, Some(share)) => {
                    format!("the judge was stopped at its share of `maxCostUsd`, ${share:.4}")
                }
                (fault, _) => format!("the judge could not finish: {fault}"),
            })?;
        if finished.ending != Ending::Exited(0) {
            return Err(ended_badly());
        }
        // Claude Code carries on without a server that fails, and says nothing.
        if self.server_proof.as_ref().is_some_and(|proof| !proof.exists()) {
            return Err(
                "the judge's MCP server did not start, so it could not read the transcript".to_owned()
            );
        }
        structured.clone().ok_or_else(|| with_output("the judge gave no structured verdict", &[&shown(text)]))
    }
}

fn shown(text: &str) -> String {
    let mut text = text.to_owned();
    ccaudit_secrets::redact_in_place(&mut text);
    text.chars().take(SHOWN_OUTPUT_CHARS).collect()
}
