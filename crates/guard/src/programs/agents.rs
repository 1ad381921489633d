//! The agents' own programs, which can remove hooks or start a run without them.

use ccaudit_agent::AGENTS;
use ccaudit_agent::protection::{CommandEffect, Protection, RiskyCommand};

use super::subcommands::has_subcommand;
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::surroundings::{UNATTENDED_VARIABLE, means_unattended};
use crate::value::Value;
use crate::wildcard::matches;

const MAX_WORDS_READ: usize = 256;

/// The protection data of the agent whose program has this name.
pub(crate) fn agent_with_program(name: &str) -> Option<&'static Protection> {
    let mut protections = AGENTS.iter().map(|agent| agent.protection());
    protections
        .find(|protection| protection.programs.iter().any(|program| program.eq_ignore_ascii_case(name)))
}

pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value]) {
    let Some(protection) = agent_with_program(name) else { return };
    if ends_unattended_mode(analysis) {
        analysis.note(Effect::Act(Act::LoosenGuard));
    }
    let mut own_words = Vec::new();
    for word in words.iter().take(MAX_WORDS_READ).take_while(|word| word.text != "--") {
        let word = word.text.as_str().to_ascii_lowercase();
        match word.split_once('=').filter(|_| word.starts_with("--")) {
            Some((option, value)) => own_words.extend([option.to_owned(), value.to_owned()]),
            None => own_words.push(word),
        }
    }
    let matching = protection
        .risky_commands
        .iter()
        .filter(|command| has_words(command, &own_words) && has_subcommand(words, command.subcommand));
    match matching.map(|command| command.effect).max() {
        Some(CommandEffect::RemovesHooks) => analysis.note(Effect::Act(Act::RemoveGuard)),
        Some(CommandEffect::Loosens) => analysis.note(Effect::Act(Act::LoosenGuard)),
        None => {}
    }
}

/// Whether the call unsets or turns off the variable for unattended runs before it starts the agent.
fn ends_unattended_mode(analysis: &Analysis) -> bool {
    analysis.state.variables.contains_key(UNATTENDED_VARIABLE)
        && !means_unattended(&analysis.variable(UNATTENDED_VARIABLE).text)
}

fn has_words(command: &RiskyCommand, words: &[String]) -> bool {
    let fits = |run: &[String]| command.words.iter().zip(run).all(|(pattern, word)| matches(pattern, word));
    command.words.is_empty() || words.windows(command.words.len()).any(fits)
}
