//! What one judge is to be given. It is worked out first, since the cache may already hold the answer.

use std::io;
use std::path::Path;

use ccaudit_agent::claude::settings::Inherited;
use ccaudit_sys::files::{posix_form, real_path};
use ccaudit_sys::hash::Hasher;
use globset::{GlobBuilder, GlobSet};

use super::cache::Slot;
use super::{diff, prompt, verdict};
use crate::finding::Verifier;
use crate::isolation::git_hook;
use crate::plan::Check;
use crate::{Context, Outcome, mcp};

pub(crate) struct Brief<'a> {
    pub(super) check: &'a Check,
    pub(super) model: &'a str,
    pub(super) prompt: String,
    /// The transcript that its MCP server offers.
    pub(super) transcript: Option<&'a Path>,
    pub(super) inherited: Inherited,
    pub(super) slot: Option<Slot>,
}

impl<'a> Brief<'a> {
    pub(crate) fn new(
        check: &'a Check,
        model: &'a str,
        instructions: &str,
        context: &'a Context,
    ) -> io::Result<Self> {
        let inherited = Inherited::read(&context.claude_scopes, &context.settings.claude_command)?;
        let transcript = match inherited.rule_against_server(mcp::SERVER_NAME) {
            Some(rule) if check.requires_transcript => {
                return Err(io::Error::other(format!(
                    "your permission rule `{rule}` keeps the transcript from the judge"
                )));
            }
            Some(_) => None,
            None => context.transcript(),
        };
        let changes = context.changes.zip(context.changes_for(check)).map(|(changes, files)| {
            let (cwd, denied) =
                (real_path(&check.cwd), std::cell::LazyCell::new(|| denied_files(&inherited, context)));
            let is_readable = |file: &Path| {
                denied.as_ref().is_some_and(|it| !it.is_match(&*posix_form(&file.to_string_lossy())))
                    && (context.is_readable)(file)
            };
            diff::describe(
                context.tree,
                changes,
                &files,
                |it| context.name_from(&cwd, it).to_string(),
                is_readable,
            )
        });
        let prompt =
            prompt::compose(check, instructions, context.event(), changes.as_deref(), transcript.is_some());
        let mut question = Hasher::default();
        question.add(env!("CARGO_PKG_VERSION")).add(prompt::SYSTEM).add(verdict::schema().to_string());
        question.add(&prompt).add(model).add(&context.model_aliases).add(inherited.bearing_on_answers());
        context.settings.claude_command.iter().for_each(|word| _ = question.add(word));
        // `git commit FILE` shows a judge other staged content than the repository's own index holds.
        if let Some(index) = git_hook::pending_index_content(context.caller) {
            question.add(index);
        }
        Ok(Self {
            check,
            model,
            prompt,
            transcript,
            inherited,
            slot: Slot::new(question.finish(), check, context),
        })
    }

    pub(crate) fn cached(&self, context: &Context) -> Option<Outcome> {
        let answer = self.slot.as_ref()?.verdict(context)?;
        let outcome = verdict::outcome(&answer, Verifier::new(context, &self.check.cwd));
        outcome.verdict().is_some().then_some(outcome)
    }
}

/// What the judge could not read for itself must not reach it in a diff either.
fn denied_files(inherited: &Inherited, context: &Context) -> Option<GlobSet> {
    let globs = ccaudit_agent::claude::headless::denied_files(inherited, context.home.as_deref());
    let globs = globs.iter().flat_map(|glob| [glob.clone(), format!("{}/**", glob.trim_end_matches('/'))]);
    GlobSet::new(globs.filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok())).ok()
}
