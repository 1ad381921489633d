//! Describes the tools that check code, and finds the options that make them do more than check.

pub(crate) mod catalog;
pub(crate) mod wrappers;

use crate::hazard::Hazard;
use crate::shell::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Lint,
    /// A linter that builds the code first, and so may need what a build step generates.
    CompilingLint,
    Format,
    Types,
    Tests,
}

/// A linter, formatter, type checker or test runner.
#[derive(Debug)]
pub(crate) struct Tool {
    /// The program, and its subcommand if it has one.
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    /// A run in a folder also covers the packages below it.
    pub(crate) covers_subpackages: bool,
    /// Options that give the tool a hazard, and that can be dropped.
    options: &'static [(Hazard, &'static [&'static str])],
    /// The hazard that the tool has unless it is given one of these options. The first option is the one that we
    /// add.
    default_hazard: Option<(Hazard, &'static [&'static str])>,
}

/// The hazard in a tool's arguments, and the arguments that make it read-only, if those are known.
pub(crate) struct HazardousArguments {
    pub(crate) hazard: Hazard,
    pub(crate) read_only: Option<Vec<Word>>,
}

impl Tool {
    /// The tool that these words start, and how many of them name it.
    pub(crate) fn of(words: &[&str]) -> Option<(&'static Self, usize)> {
        let named = catalog::ALL.iter().filter_map(|tool| {
            let name: Vec<&str> = tool.name.split(' ').collect();
            words.starts_with(&name).then_some((*tool, name.len()))
        });
        named.max_by_key(|(_, length)| *length)
    }

    pub(crate) fn find_hazard(&self, arguments: &[Word]) -> Option<HazardousArguments> {
        let hazard_of = |word: &Word| {
            let has = |options: &[&str]| options.iter().any(|option| is_option(&word.text, option));
            self.options.iter().find(|(_, options)| has(options)).map(|(hazard, _)| *hazard)
        };
        if let Some(hazard) = arguments.iter().find_map(|word| self.hazard_in_cluster(&word.text)) {
            return Some(HazardousArguments { hazard, read_only: None });
        }
        let mut kept: Vec<Word> =
            arguments.iter().filter(|word| hazard_of(word).is_none()).cloned().collect();
        let mut hazard = arguments.iter().filter_map(hazard_of).max();
        if let Some((default, safe_options)) = self.default_hazard
            && !kept.iter().any(|word| safe_options.iter().any(|option| is_option(&word.text, option)))
        {
            hazard = hazard.max(Some(default));
            kept.insert(0, Word::new(safe_options[0]));
        }
        // In `--watch true` the value would be left behind as a file's name.
        let has_value = arguments.windows(2).any(|pair| {
            hazard_of(&pair[0]).is_some() && ["true", "false", "all", "new"].contains(&&*pair[1].text)
        });
        Some(HazardousArguments { hazard: hazard?, read_only: (!has_value).then_some(kept) })
    }

    /// The hazard of one of several short options that are written together, as in `prettier -lw`.
    fn hazard_in_cluster(&self, word: &str) -> Option<Hazard> {
        let letters = word.strip_prefix('-')?;
        if !(2..=3).contains(&letters.len())
            || !letters.chars().all(|character| character.is_ascii_alphabetic())
        {
            return None;
        }
        let has = |option: &&str| {
            option.len() == 2 && option.strip_prefix('-').is_some_and(|letter| letters.contains(letter))
        };
        self.options.iter().find(|(_, options)| options.iter().any(has)).map(|(hazard, _)| *hazard)
    }
}

/// Whether the word turns the option on. `--watch=false` does not.
pub(crate) fn is_option(word: &str, option: &str) -> bool {
    word == option || word.split_once('=').is_some_and(|(name, value)| name == option && value != "false")
}

/// The value of `--name value` or `--name=value`.
pub(crate) fn option_value<'a>(words: &[&'a str], names: &[&str]) -> Option<&'a str> {
    words.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => words.get(index + 1).copied().filter(|_| names.contains(word)),
    })
}
