//! Recognises the hook entries that run ccaudit, whether `install` or a person wrote them.

use std::path::Path;

use super::{HookEntry, Jobs};

/// The options of `ccaudit run` that take the next word.
const OPTIONS_WITH_VALUES: [&str; 7] =
    ["--before", "--output", "--deadline", "--check", "--session", "--transcript", "--agent"];

/// The `ccaudit run` in an entry's command.
#[derive(Default)]
pub(super) struct RunCommand {
    pub(super) audit: Option<String>,
    /// Each option's words: `--no-cache`, `--check=a`, or `--check` and `a`.
    pub(super) options: Vec<Vec<String>>,
}

impl RunCommand {
    pub(super) fn values_of(&self, name: &str) -> Vec<String> {
        let value = |option: &Vec<String>| match &option[..] {
            [first, value] if first == name => Some(value.clone()),
            [only] => Some(only.strip_prefix(name)?.strip_prefix('=')?.to_owned()),
            _ => None,
        };
        self.options.iter().filter_map(value).collect()
    }
}

impl HookEntry {
    /// The entry's jobs, if it runs our guard or trail.
    pub fn jobs(&self) -> Option<Jobs> {
        let words = self.words();
        let (_, arguments) = words.split_first().filter(|(program, _)| self.is_ccaudit(program))?;
        let (command, options) = arguments.split_first()?;
        if command == "--hook-mode" && options.is_empty() {
            return Some(Jobs::GUARD);
        } else if command != "hook" {
            return None;
        }
        let mut jobs = Jobs::BOTH;
        let mut options = options.iter();
        while let Some(option) = options.next() {
            match option.as_str() {
                "--no-guard" if jobs == Jobs::BOTH => jobs = Jobs::TRAIL,
                "--no-trail" if jobs == Jobs::BOTH => jobs = Jobs::GUARD,
                "--managed" => {}
                "--agent" if options.next().is_some_and(|name| crate::agent_named(name).is_some()) => {}
                other if other.strip_prefix("--agent=").and_then(crate::agent_named).is_some() => {}
                _ => return None,
            }
        }
        Some(jobs)
    }

    /// Whether it is the entry that `install --managed` writes.
    pub fn is_managed(&self) -> bool {
        self.jobs().is_some() && self.words().iter().any(|word| word == "--managed")
    }

    /// Whether the agent would start it for every event of its kind, and find its program.
    pub fn can_run(&self) -> bool {
        !self.is_misplaced() && self.restriction().is_none() && !self.is_program_missing()
    }

    /// Whether the entry names its program by an absolute path that does not exist.
    pub(crate) fn is_program_missing(&self) -> bool {
        self.words().first().map(Path::new).is_some_and(|program| program.is_absolute() && !program.exists())
    }

    /// The audit that the entry runs.
    pub fn audit(&self) -> Option<String> {
        self.run_command().audit
    }

    pub fn runs_audit(&self, audit: &str) -> bool {
        self.audit().is_some_and(|name| name == audit)
    }

    pub fn is_ours(&self) -> bool {
        self.jobs().is_some() || self.audit().is_some()
    }

    /// The values of the entry's `--check` options.
    pub fn chosen_checks(&self) -> Vec<String> {
        self.run_command().values_of("--check")
    }

    /// The value of the entry's `--before` option, in lower case.
    pub fn before(&self) -> Option<String> {
        self.run_command().values_of("--before").pop().map(|value| value.to_ascii_lowercase())
    }

    pub(super) fn run_command(&self) -> RunCommand {
        let words = self.words();
        let mut command = RunCommand::default();
        let Some(start) = words.windows(2).position(|pair| self.is_ccaudit(&pair[0]) && pair[1] == "run")
        else {
            return command;
        };
        let mut awaits_value = false;
        for word in &words[start + 2..] {
            let text = word.trim_end_matches([';', '&', '|']).to_owned();
            let is_last = text.len() < word.len();
            if awaits_value && let Some(option) = command.options.last_mut() {
                option.push(text);
                awaits_value = false;
            } else if text.starts_with('-') {
                awaits_value = OPTIONS_WITH_VALUES.contains(&text.as_str());
                command.options.push(vec![text]);
            } else if command.audit.is_none() && !text.is_empty() {
                command.audit = Some(text);
            }
            if is_last {
                break;
            }
        }
        command
    }

    /// Whether it belongs to claude-code-audit-trail, which our trail replaces.
    pub fn is_old_trail(&self) -> bool {
        self.fields["statusMessage"] == "__claude_code_audit_trail__"
            || self.words().iter().any(|word| word.ends_with("/claude-code-audit-trail"))
    }

    /// Whether it belongs to cc-audit, which our guard replaces.
    pub fn is_old_guard(&self) -> bool {
        let words = self.words();
        words.iter().any(|word| Path::new(word).file_stem().is_some_and(|name| name == "cc-audit"))
            && words.iter().any(|word| word == "--hook-mode")
    }

    /// Whether a program is ccaudit. A downloaded binary may have its version or platform in its name.
    fn is_ccaudit(&self, program: &str) -> bool {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix("ccaudit").is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '@']))
            || self.own_program.as_deref() == Some(Path::new(program))
    }
}
