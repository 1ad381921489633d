//! One hook in an agent's settings.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::{CommandForm, Wiring};
use crate::Agent;

/// Appended to a command whose failure must not reach the agent. The text to print comes next.
const ON_FAILURE: &str = " || printf %s ";

#[derive(Clone)]
pub struct HookEntry {
    pub wiring: &'static dyn Wiring,
    pub event: String,
    /// The tools that the entry applies to. Empty means every tool.
    pub matcher: String,
    /// The entry is directly in the event's list, and not inside a group's `hooks`.
    pub is_flat: bool,
    /// The entry's own object, as the file has it.
    pub fields: Value,
    /// The settings file. Empty for an entry that is not in a file yet.
    pub file: PathBuf,
    pub position: Position,
    /// The path of the running ccaudit, which is recognised whatever its name.
    pub(super) own_program: Option<PathBuf>,
}

/// Where an entry stands under its event, counting from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub group: usize,
    pub hook: usize,
}

impl HookEntry {
    pub(super) fn new(wiring: &'static dyn Wiring, event: &str, fields: Value) -> Self {
        Self {
            wiring,
            event: event.to_owned(),
            matcher: String::new(),
            is_flat: false,
            fields,
            file: PathBuf::new(),
            position: Position::default(),
            own_program: None,
        }
    }

    /// An entry that runs `program`. `None` if the agent needs a shell line, and a word cannot be quoted for one.
    pub(super) fn for_program(
        wiring: &'static dyn Wiring,
        event: &str,
        program: &str,
        arguments: &[&str],
    ) -> Option<Self> {
        let format = wiring.format();
        let mut fields = json!({ "type": "command" });
        match format.command_form {
            CommandForm::ProgramAndArguments => {
                fields[format.command_keys[0]] = program.into();
                fields["args"] = arguments.into();
            }
            CommandForm::ShellLine => {
                let words = [program].into_iter().chain(arguments.iter().copied());
                fields[format.command_keys[0]] = shlex::try_join(words).ok()?.into();
            }
        }
        if let Some(timeout) = format.guard_timeout {
            fields[format.timeout_keys[0]] = format.timeout_unit.number_for(timeout.as_secs()).into();
        }
        Some(Self::new(wiring, event, fields))
    }

    pub(super) fn for_shell(
        wiring: &'static dyn Wiring,
        event: &str,
        line: &str,
        timeout_seconds: u64,
    ) -> Self {
        let format = wiring.format();
        let mut fields = json!({ "type": "command" });
        fields[format.command_keys[0]] = line.into();
        fields[format.timeout_keys[0]] = format.timeout_unit.number_for(timeout_seconds).into();
        Self::new(wiring, event, fields)
    }

    /// Makes the agent refuse the action if the hook crashes or is missing.
    pub(super) fn failing_closed(mut self) -> Self {
        if let Some((key, value)) = self.wiring.format().fail_closed_field {
            self.fields[key] = value.into();
        }
        self
    }

    /// Lets the action go ahead if the hook crashes or is missing. For an agent that would deny it, this adds a
    /// fallback to the shell line, which also tells the user.
    pub(super) fn failing_open(mut self) -> Self {
        let format = self.wiring.format();
        if format.failure_denies_call {
            let notice = format!(
                "ccaudit is missing or has failed, so this call was not checked. Run `ccaudit status{}`.",
                self.wiring.agent_flag()
            );
            let reply = self.wiring.missing_program_reply(&self.event, &notice).unwrap_or_default();
            let line = format!("{}{ON_FAILURE}'{}'", self.command(), reply.replace('\'', r"'\''"));
            self.fields[format.command_keys[0]] = line.into();
        }
        self
    }

    pub fn fails_closed(&self) -> bool {
        let format = self.wiring.format();
        if format.failure_denies_call {
            return self.event == self.wiring.events().before_call && self.command() == self.line();
        }
        format.fail_closed_field.is_some_and(|(key, value)| self.fields[key] == value)
    }

    /// Whether the two would do the same, wherever they stand.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.event, &self.matcher, self.is_flat, &self.fields)
            == (&other.event, &other.matcher, other.is_flat, &other.fields)
    }

    /// Whether it is a flat entry of an agent that never runs those.
    pub fn is_misplaced(&self) -> bool {
        self.is_flat && !self.wiring.format().runs_flat_entries
    }

    /// Whether its place makes the agent ignore the whole file.
    pub fn voids_file(&self) -> bool {
        self.is_flat && self.wiring.format().flat_entry_voids_file_on.contains(&self.event.as_str())
    }

    /// The command, without the fallback that [`Self::failing_open`] adds.
    fn command(&self) -> &str {
        let line = self.line();
        let is_one_word = |text: &str| shlex::split(text).is_some_and(|words| words.len() == 1);
        match line.split_once(ON_FAILURE) {
            _ if !self.wiring.format().failure_denies_call => line,
            Some((command, text)) if is_one_word(text) => command,
            _ => line.strip_suffix(" || true").unwrap_or(line),
        }
    }

    fn line(&self) -> &str {
        let keys = self.wiring.format().command_keys;
        keys.iter().find_map(|key| self.fields[key].as_str()).unwrap_or_default()
    }

    /// The program and its arguments, split as a shell would split them.
    pub fn words(&self) -> Vec<String> {
        match self.fields["args"].as_array() {
            Some(arguments) => {
                let arguments = arguments.iter().filter_map(Value::as_str);
                [self.command()].into_iter().chain(arguments).map(str::to_owned).collect()
            }
            None => shlex::split(self.command()).unwrap_or_default(),
        }
    }

    /// Whether its arguments are in `args`, and not in its command.
    pub fn has_argument_list(&self) -> bool {
        self.fields["args"].is_array()
    }

    /// Whether its command has `--agent` with this agent's name.
    pub(crate) fn names_agent(&self, agent: &dyn Agent) -> bool {
        let words = self.words();
        let words: Vec<&str> = words.iter().flat_map(|word| word.trim_end_matches(';').split('=')).collect();
        words.windows(2).any(|pair| pair[0] == "--agent" && pair[1].eq_ignore_ascii_case(agent.name()))
    }

    /// Whether a shell would run more than one command for it.
    pub fn is_compound(&self) -> bool {
        self.fields["args"].is_null() && self.command().trim().contains([';', '&', '|', '\n'])
    }

    /// The entry's timeout, after which the agent ends the hook and drops its reply.
    pub fn timeout(&self) -> Option<Duration> {
        let format = self.wiring.format();
        format.timeout_keys.iter().find_map(|key| format.timeout_unit.read(&self.fields[key]))
    }

    /// Why an agent could not use this text as a matcher, in words that follow "it".
    pub fn matcher_problem(matcher: &str) -> Option<&'static str> {
        if matcher.trim().is_empty() {
            return Some("is empty");
        }
        let is_valid = matcher == "*" || regex_lite::Regex::new(matcher).is_ok();
        (!is_valid).then_some("is neither a tool's name nor a regular expression")
    }

    /// Why this hook does not see, or cannot answer, every event of its kind. The words follow "the hook".
    pub fn restriction(&self) -> Option<&'static str> {
        let takes_arguments = self.wiring.format().command_form == CommandForm::ProgramAndArguments;
        if self.fields["type"] != "command" {
            Some("has no `\"type\": \"command\"`")
        } else if !["", "*", ".*"].contains(&&*self.matcher) {
            Some("has a `matcher`")
        } else if self.fields["if"].is_string() {
            Some("has an `if`")
        } else if self.fields["async"] == true {
            Some("is `async`")
        } else if !takes_arguments && !self.fields["args"].is_null() {
            Some("has `args`, which this agent does not pass on")
        } else if self.timeout().is_some_and(|timeout| timeout < Duration::from_secs(1)) {
            Some("has a timeout of less than a second")
        } else {
            None
        }
    }
}
