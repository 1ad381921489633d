//! Prepares the request for one judge. It is built before the judge starts, because it is also the cache's key.

use std::io;
use std::path::Path;

use ccaudit_agent::judge::{ConfiguredJudge, JudgeContext};
use ccaudit_sys::hash::Hasher;

use super::cache::CacheSlot;
use super::evidence::Evidence;
use super::{prompt, verdict};
use crate::finding::Verifier;
use crate::isolation::git_hook;
use crate::judge_options::Tool;
use crate::plan::Check;
use crate::{Context, Outcome, mcp};

pub(crate) struct JudgeRequest<'a> {
    pub(super) check: &'a Check,
    pub(super) model: &'a str,
    pub(super) prompt: String,
    /// The transcript that its MCP server offers.
    pub(super) transcript: Option<&'a Path>,
    pub(super) judge: Box<dyn ConfiguredJudge + 'a>,
    pub(super) slot: Option<CacheSlot>,
}

impl<'a> JudgeRequest<'a> {
    pub(crate) fn new(
        check: &'a Check,
        model: &'a str,
        instructions: &str,
        context: &'a Context,
    ) -> io::Result<Self> {
        let judge = context.settings.judge.configure(JudgeContext {
            command: context.settings.judge_command(),
            cwd: &check.cwd,
            projects: &context.project_dirs,
            environment: context.environment,
        })?;
        let transcript = match judge.rule_blocking_server(mcp::SERVER_NAME) {
            Some(rule) if check.requires_transcript => {
                return Err(io::Error::other(format!("{rule} keeps the transcript from the judge")));
            }
            Some(_) => None,
            None => context.transcript(),
        };
        let options = &check.judge_options;
        let transcript =
            transcript.filter(|_| options.offers(Tool::History) || options.offers(Tool::Instructions));
        let evidence = Evidence::gather(check, &*judge, context)?;
        let prompt = prompt::compose(check, instructions, context.event(), &evidence, transcript.is_some());
        let mut question = Hasher::default();
        question
            .add(env!("CARGO_PKG_VERSION"))
            .add(prompt::system(context.settings.judge, check))
            .add(format!("{:?}", options.tools))
            .add(verdict::schema_for(check).to_string());
        question.add(&prompt);
        for part in judge.cache_key(model).iter().chain(context.settings.judge_command()) {
            question.add(part);
        }
        // `git commit FILE` shows a judge other staged content than the repository's own index holds.
        if let Some(index) = git_hook::pending_index_content(context.caller) {
            question.add(index);
        }
        Ok(Self {
            check,
            model,
            prompt,
            transcript,
            judge,
            slot: CacheSlot::new(question.finish(), check, context),
        })
    }

    pub(crate) fn cached(&self, context: &Context) -> Option<Outcome> {
        let answer = self.slot.as_ref()?.verdict(context)?;
        let outcome = verdict::outcome(&answer, Verifier::new(context, &self.check.cwd));
        outcome.verdict().is_some().then_some(outcome)
    }
}
