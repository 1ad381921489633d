//! Runs an agent check: a read-only agent that answers with a verdict.

mod budget;
mod cache;
mod diff;
mod evidence;
mod inputs;
mod prompt;
mod relevance;
mod request;
mod verdict;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use ccaudit_agent::judge::{Answer, JudgeError, Launch, Output, Request, Server};
use ccaudit_sys::{Ending, Finished};
use serde_json::Value;

pub(crate) use budget::Budget;
pub(crate) use relevance::skip;
pub(crate) use request::JudgeRequest;

use crate::Context;
use crate::finding::Verifier;
use crate::isolation::git_hook;
use crate::judge_options::Tool;
use crate::mcp::{self, ServerConfig};
use crate::outcome::{Outcome, with_output};
use crate::plan::Check;
use crate::scratch::Scratch;

/// The output repeats all that the judge read. If it has to be cut, the verdict is not cached.
pub(crate) const OUTPUT_BYTES_PER_END: usize = 8 << 20;
const SHOWN_OUTPUT_CHARS: usize = 2000;

/// A judge that is running, with what is needed to read and cache its verdict.
pub(crate) struct JudgeRun {
    /// The file that its MCP server creates once it is in use.
    server_marker: Option<PathBuf>,
    cache: Option<(cache::CacheSlot, cache::StateAtStart)>,
    max_cost_usd: Option<f64>,
}

impl JudgeRequest<'_> {
    pub(crate) fn command(
        self,
        index: usize,
        max_cost_usd: Option<f64>,
        context: &Context,
        scratch: &mut Scratch,
    ) -> io::Result<(Command, JudgeRun)> {
        let request = Request {
            command: context.settings.judge_command(),
            model: self.model,
            system_prompt: &prompt::system(context.settings.judge, self.check),
            answer_schema: Some(&verdict::schema_for(self.check)),
            reads_files: self.check.judge_options.offers(Tool::Files),
            runs_commands: self.check.judge_options.offers(Tool::Shell),
            server: None,
            guard: (&context.own_program, "--hook-mode"),
            private_paths: &(context.private_paths)(),
            tools_dir: &git_hook::folder(scratch)?,
            max_cost_usd,
        };
        let (launch, server_marker) = match self.transcript {
            Some(transcript) => {
                let summary = mcp::summary_request(request, context.settings.summary_command());
                let summary = self.judge.launch(&summary, scratch)?;
                let (config, proof) =
                    configure_server(index, self.check, transcript, summary, context, scratch)?;
                let arguments = ["mcp", &config.to_string_lossy()];
                let server =
                    Server { name: mcp::SERVER_NAME, program: &context.own_program, arguments: &arguments };
                (self.judge.launch(&Request { server: Some(server), ..request }, scratch)?, Some(proof))
            }
            None => (self.judge.launch(&request, scratch)?, None),
        };
        let mut command = launch.command();
        git_hook::prepare(&mut command, index, context.caller, scratch)?;
        let name = format!("prompt-{index}-{:.16}.txt", ccaudit_sys::hash::of(self.prompt.as_bytes()));
        command.stdin(std::fs::File::open(scratch.file(&name, || Ok(&self.prompt))?)?);
        let cache = self.slot.map(|slot| (slot, cache::StateAtStart::now(context)));
        Ok((command, JudgeRun { server_marker, cache, max_cost_usd }))
    }
}

/// The server's configuration file, and the file that proves that it was used.
fn configure_server(
    index: usize,
    check: &Check,
    transcript: &Path,
    summary: Launch,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<(PathBuf, PathBuf)> {
    let proof = scratch.dir()?.join(format!("served-{index}"));
    let tools = [(Tool::History, mcp::HISTORY_TOOL), (Tool::Instructions, mcp::INSTRUCTIONS_TOOL)];
    let withheld = tools.into_iter().filter(|(tool, _)| !check.judge_options.offers(*tool));
    let config = ServerConfig {
        transcript: std::path::absolute(transcript)?,
        payload: context.payload_file(scratch)?,
        agent: context.event().map_or("", |event| event.agent.name()).to_owned(),
        proof: Some(proof.clone()),
        withheld_tools: withheld.map(|(_, name)| name.to_owned()).collect(),
        project: Some(context.project.root.clone()),
        judge: context.settings.judge.info().name.to_owned(),
        summary_command: summary.words,
        summary_variables: summary.variables,
    };
    let config = scratch.file(&format!("server-{index}.json"), || Ok(serde_json::to_vec(&config)?))?;
    Ok((config, proof))
}

impl JudgeRun {
    /// Reads the finished judge's outcome, and its cost in dollars.
    pub(crate) fn read_outcome(
        self,
        finished: &Finished,
        check: &Check,
        context: &Context,
    ) -> (Outcome, Option<f64>) {
        let output =
            context.settings.judge.read_output(&finished.stdout, &finished.stderr, Some(&verdict::schema()));
        let mut answer = match self.answer(finished, &output) {
            Ok(answer) => answer,
            Err(cause) if matches!(output.answer, Err(JudgeError::Reported(_))) => {
                return (Outcome::Error(with_login_gaps(cause, check, context)), output.cost_usd);
            }
            Err(cause) => return (Outcome::Error(cause), output.cost_usd),
        };
        ccaudit_secrets::redact_json(&mut answer);
        let outcome = verdict::outcome(&answer, Verifier::new(context, &check.cwd));
        if let Some((slot, at_start)) = self.cache.filter(|_| outcome.verdict().is_some() && !finished.is_cut)
            && slot.store(answer, &output.tool_uses, &at_start, check, context).is_none()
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
            with_output(&ending, &[&shown(&output.stderr), &shown(&output.other_stdout)])
        };
        let Answer { text, structured } =
            output.answer.as_ref().map_err(|fault| match (fault, self.max_cost_usd) {
                (JudgeError::NoResult, _) => ended_badly(),
                (JudgeError::OverBudget, Some(share)) => {
                    format!("the judge was stopped at its share of `maxCostUsd`, ${share:.4}")
                }
                (JudgeError::Malformed(cause), _) => {
                    format!("the judge's verdict is malformed: {}", shown(cause))
                }
                (fault, _) => format!("the judge could not finish: {}", shown(&fault.to_string())),
            })?;
        if finished.ending != Ending::Exited(0) {
            return Err(ended_badly());
        }
        // An agent may carry on without a server that fails, and say nothing.
        if self.server_marker.as_ref().is_some_and(|proof| !proof.exists()) {
            return Err(
                "the judge's MCP server did not start, so it could not read the transcript".to_owned()
            );
        }
        structured.clone().ok_or_else(|| with_output("the judge gave no structured verdict", &[&shown(text)]))
    }
}

/// Adds what may have kept the judge from reaching its model.
fn with_login_gaps(cause: String, check: &Check, context: &Context) -> String {
    let gaps = context.settings.judge.login_problems(ccaudit_agent::judge::JudgeContext {
        command: context.settings.judge_command(),
        cwd: &check.cwd,
        projects: &context.project_dirs,
        environment: context.environment,
    });
    let hints = gaps.iter().filter(|gap| !gap.is_only_in_hooks);
    hints.fold(cause, |text, gap| format!("{text}\nPerhaps because {}. To fix that, {}.", gap.fact, gap.fix))
}

fn shown(text: &str) -> String {
    let mut text = text.to_owned();
    ccaudit_secrets::redact_in_place(&mut text);
    text.chars().take(SHOWN_OUTPUT_CHARS).collect()
}
