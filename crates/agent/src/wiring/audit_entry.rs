//! The entry that runs an audit, in a form that can be committed.

use shlex::QuoteError;

use super::{HookEntry, Wiring};

const IF_INSTALLED: &str = "if command -v ccaudit >/dev/null; then exec ccaudit";

impl HookEntry {
    /// The entry that runs an audit at `event`. `options` are extra options for `ccaudit run`.
    pub fn for_audit(
        wiring: &'static dyn Wiring,
        event: &str,
        audit: &str,
        options: &[String],
        timeout_seconds: u64,
    ) -> Result<Self, QuoteError> {
        let arguments = shlex::try_join([audit].into_iter().chain(options.iter().map(String::as_str)))?;
        let run = format!("{IF_INSTALLED} run {arguments}{}", wiring.agent_flag());
        // Whatever a hook prints at a session's start goes to the model.
        if event == wiring.events().session_start {
            return Ok(Self::for_shell(wiring, event, &format!("{run}; fi"), timeout_seconds));
        }
        // A teammate who lacks ccaudit is told so, and is not blocked.
        let notice = format!(
            "This project checks the work of {} with ccaudit, which is not on your PATH, so audit {audit} did not run. \
             To install it, run `cargo install --locked --path .` in a checkout of ccaudit.",
            wiring.short_title()
        );
        let (text, redirection) = match wiring.missing_program_reply(event, &notice) {
            Some(reply) => (reply, ""),
            None => (notice, " >&2"),
        };
        let text = text.replace('\'', r"'\''");
        let line = format!("{run} --deadline {timeout_seconds}; else printf %s '{text}'{redirection}; fi");
        Ok(Self::for_shell(wiring, event, &line, timeout_seconds))
    }

    /// Whether the entry runs the audit and nothing else of the user's.
    pub fn runs_only_audit(&self, audit: &str) -> bool {
        self.runs_audit(audit) && !self.runs_other_programs()
    }

    pub(super) fn runs_other_programs(&self) -> bool {
        self.is_compound() && !self.words().starts_with(&shlex::split(IF_INSTALLED).unwrap_or_default())
    }

    /// The options that the user has added to `ccaudit run`, such as `--no-cache`.
    pub fn added_options(&self) -> Vec<String> {
        let is_ours = |option: &[String]| {
            matches!(option[0].split('=').next(), Some("--deadline" | "--agent" | "--before"))
        };
        self.run_command().options.into_iter().filter(|option| !is_ours(option)).flatten().collect()
    }
}
