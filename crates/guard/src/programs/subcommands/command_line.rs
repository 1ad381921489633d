//! Parses a command's words when only some of the program's options are known.
//!
//! A cloud client has thousands of options, so unlike `Arguments` this does not assume that an unlisted
//! option is a switch. The word after one may be its value or an operand, and both readings are tried.

use ecow::{EcoString, eco_format};

use crate::value::Value;
use crate::wildcard::matches;

const MAX_WORDS_READ: usize = 256;
/// The most option values skipped between two words of a subcommand. This limits the readings that are tried.
const MAX_VALUES_PASSED: usize = 16;

/// Options that take no value in any program, unless its table says so.
const SWITCHES: &[&str] = &[
    "-f",
    "-q",
    "-r",
    "-y",
    "--force",
    "--if-exists",
    "--quiet",
    "--recursive",
    "--yes",
    "--auto-approve",
    "-auto-approve",
    "-force",
    "-raw",
    "-json",
];

pub(super) type Words = Vec<&'static str>;

#[derive(Default)]
pub(super) struct Syntax {
    /// Options that take a value.
    pub(super) value_options: Words,
    /// `-force` is one option, as in Go and Java programs, and not five.
    pub(super) has_single_dash_words: bool,
    /// The words after `--` belong to the command too, as in `terragrunt run -- destroy`.
    pub(super) reads_past_dashes: bool,
    /// Operands may be in any letter case, as on Windows. Write them in lower case in the rows.
    pub(super) ignores_operand_case: bool,
}

/// One word of a subcommand: a test for the next operand.
pub(super) enum Word {
    /// An operand that matches this pattern.
    Is(&'static str),
    /// An operand that matches any of these patterns.
    OneOf(Words),
    /// Any one operand.
    Any,
    /// An operand whose text is unknown, such as an unset variable.
    Unknown,
    /// Any number of operands, including none.
    Skip,
}

#[derive(Default)]
pub(super) struct CommandLine {
    options: Vec<(EcoString, Option<Value>)>,
    pub(super) operands: Vec<Operand>,
}

pub(super) struct Operand {
    pub(super) value: Value,
    /// The word follows an option that the table does not list, so it may be that option's value.
    pub(super) may_be_value: bool,
}

pub(super) fn is_one_of(patterns: &[&str], word: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, word))
}

impl CommandLine {
    pub(super) fn parse(syntax: &Syntax, words: &[Value]) -> Self {
        let takes_value = |name: &str| is_one_of(&syntax.value_options, name);
        let mut line = Self::default();
        let own = words
            .iter()
            .take(MAX_WORDS_READ)
            .take_while(|word| syntax.reads_past_dashes || word.text != "--");
        let mut words = own.filter(|word| word.text != "--").peekable();
        let mut may_be_value = false;
        while let Some(word) = words.next() {
            if !is_option(word) {
                let mut value = word.clone();
                if syntax.ignores_operand_case {
                    value.text = value.text.to_ascii_lowercase();
                }
                line.operands.push(Operand { value, may_be_value: std::mem::take(&mut may_be_value) });
                continue;
            }
            if word.text.starts_with("--") || syntax.has_single_dash_words {
                line.options.push(match word.split_once('=') {
                    Some((name, value)) => (name.into(), Some(value)),
                    None => (word.text.clone(), None),
                });
            } else {
                line.add_letters(word, takes_value);
            }
            may_be_value = false;
            if let Some((name, value @ None)) = line.options.last_mut() {
                if takes_value(name) {
                    *value = words.next_if(|next| !is_option(next)).cloned();
                } else if !SWITCHES.contains(&name.as_str()) {
                    *value = words.peek().copied().filter(|next| !is_option(next)).cloned();
                    may_be_value = true;
                }
            }
        }
        line
    }

    /// Reads `-rf`, `-nshop` or `-n=shop`.
    fn add_letters(&mut self, word: &Value, takes_value: impl Fn(&str) -> bool) {
        for (index, letter) in word.text.char_indices().skip(1).take(32) {
            let (name, rest) = (eco_format!("-{letter}"), &word.text[index + letter.len_utf8()..]);
            if rest.starts_with('=') || !rest.is_empty() && takes_value(&name) {
                return self.options.push((name, Some(word.with_text(rest.trim_start_matches('=')))));
            }
            self.options.push((name, None));
        }
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        let is_off = |value: &Value| value.text == "false";
        self.options.iter().any(|(name, value)| is_one_of(names, name) && !value.as_ref().is_some_and(is_off))
    }

    pub(super) fn values<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Value> {
        self.options.iter().filter(|(name, _)| is_one_of(names, name)).filter_map(|(_, value)| value.as_ref())
    }

    /// The operands from this one on, without those that may be an option's value.
    pub(super) fn definite_operands(&self, start: usize) -> impl Iterator<Item = &Value> {
        self.operands.iter().skip(start).filter(|operand| !operand.may_be_value).map(|operand| &operand.value)
    }

    /// If the operands from `start` on begin with this subcommand, returns the index of the operand after it.
    pub(super) fn after_subcommand(&self, subcommand: &[Word], start: usize) -> Option<usize> {
        let (skips, wanted, rest) = match subcommand {
            [] | [Word::Skip] => return Some(start),
            [Word::Skip, wanted, rest @ ..] => (true, wanted, rest),
            [wanted, rest @ ..] => (false, wanted, rest),
        };
        let reach = if skips { MAX_WORDS_READ } else { MAX_VALUES_PASSED };
        for (index, operand) in self.operands.iter().enumerate().skip(start).take(reach) {
            let fits = match wanted {
                Word::Is(pattern) => matches(pattern, &operand.value.text),
                Word::OneOf(patterns) => is_one_of(patterns, &operand.value.text),
                Word::Unknown => operand.value.is_unknown() && !operand.may_be_value,
                Word::Any | Word::Skip => true,
            };
            if fits && let Some(end) = self.after_subcommand(rest, index + 1) {
                return Some(end);
            } else if !skips && !operand.may_be_value {
                break;
            }
        }
        None
    }
}

fn is_option(word: &Value) -> bool {
    word.text.len() > 1 && word.text.starts_with('-')
}
