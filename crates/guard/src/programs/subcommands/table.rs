//! The types in which the tables are written.
//!
//! Every text in a table is one word, in which `*` stands for any text and `?` for one character. Letter case counts.
//!
//! A tool's rows stand in a function, which runs only when one of its programs is called. As constants they would hold
//! thousands of addresses, and the loader would adjust each of them at the start of every hook.

use super::command_line::{CommandLine, Syntax, Word, Words};
use crate::analysis::Analysis;
use crate::effect::Act;

/// Programs that read their words in the same way.
pub(super) struct Entry {
    /// Whole names, without wildcards.
    pub(super) programs: &'static [&'static str],
    describe: fn(Tool) -> Tool,
}

/// How a program reads its words, and which of its commands matter.
#[derive(Default)]
pub(super) struct Tool {
    pub(super) syntax: Syntax,
    pub(super) target: TargetSyntax,
    /// With any of these, no row's act is noted.
    pub(super) unless: Vec<Condition>,
    pub(super) rows: Vec<Row>,
}

/// Where a command names what it acts on. Nothing else in it can mark that as a throwaway.
#[derive(Default)]
pub(super) struct TargetSyntax {
    /// The operands after the subcommand name what is acted on.
    pub(super) in_operands: bool,
    /// Options that do the same, such as `--table-name`.
    pub(super) name_options: Words,
    /// Options that say where it lies, such as `--namespace`.
    pub(super) place_options: Words,
    /// Variables that say where it lies, and that the program does read.
    pub(super) variables: Words,
}

/// One form of a command.
pub(super) struct Row {
    pub(super) outcome: Outcome,
    pub(super) subcommand: Vec<Word>,
    /// All of these must hold.
    pub(super) when: Vec<Condition>,
    /// None of these may hold.
    pub(super) unless: Vec<Condition>,
    #[cfg(test)]
    pub(super) matches: &'static [&'static str],
    #[cfg(test)]
    pub(super) ignores: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Does(Act),
    /// Prints a credential. The name says whose it is, and so where it may be sent.
    PrintsToken(&'static str),
    /// Prints what a store of secrets holds.
    PrintsSecrets,
}

pub(super) enum Condition {
    /// One of these options is given, and not as `--option=false`.
    Flag(Words),
    /// One of these options has one of these values.
    Setting(Words, Words),
    /// Some operand is one of these.
    Operand(Words),
    Check(fn(&CommandLine, &Analysis) -> bool),
}

pub(super) const fn programs(programs: &'static [&'static str], describe: fn(Tool) -> Tool) -> Entry {
    Entry { programs, describe }
}

impl Entry {
    pub(super) fn tool(&self) -> Tool {
        (self.describe)(Tool::default())
    }
}

impl Tool {
    pub(super) fn value_options(mut self, options: impl Into<Words>) -> Self {
        self.syntax.value_options.extend(options.into());
        self
    }

    pub(super) fn single_dash_words(mut self) -> Self {
        self.syntax.has_single_dash_words = true;
        self
    }

    pub(super) fn past_dashes(mut self) -> Self {
        self.syntax.reads_past_dashes = true;
        self
    }

    pub(super) fn any_operand_case(mut self) -> Self {
        self.syntax.ignores_operand_case = true;
        self
    }

    pub(super) fn named_by_operands(mut self) -> Self {
        self.target.in_operands = true;
        self
    }

    pub(super) fn name_options(mut self, options: impl Into<Words>) -> Self {
        self.target.name_options = options.into();
        self.syntax.value_options.extend(&self.target.name_options);
        self
    }

    pub(super) fn place_options(mut self, options: impl Into<Words>) -> Self {
        self.target.place_options = options.into();
        self.syntax.value_options.extend(&self.target.place_options);
        self
    }

    pub(super) fn place_variables(mut self, variables: impl Into<Words>) -> Self {
        self.target.variables = variables.into();
        self
    }

    pub(super) fn unless(mut self, conditions: impl Into<Vec<Condition>>) -> Self {
        self.unless = conditions.into();
        self
    }

    pub(super) fn rows(mut self, rows: impl Into<Vec<Row>>) -> Self {
        self.rows = rows.into();
        self
    }
}

pub(super) fn does(act: Act, subcommand: impl Into<Vec<Word>>) -> Row {
    Row::new(Outcome::Does(act), subcommand)
}

pub(super) fn prints_token(name: &'static str, subcommand: impl Into<Vec<Word>>) -> Row {
    Row::new(Outcome::PrintsToken(name), subcommand)
}

pub(super) fn prints_secrets(subcommand: impl Into<Vec<Word>>) -> Row {
    Row::new(Outcome::PrintsSecrets, subcommand)
}

pub(super) fn one_of(words: impl Into<Words>) -> Word {
    Word::OneOf(words.into())
}

pub(super) fn flag(options: impl Into<Words>) -> Condition {
    Condition::Flag(options.into())
}

pub(super) fn setting(options: impl Into<Words>, values: impl Into<Words>) -> Condition {
    Condition::Setting(options.into(), values.into())
}

pub(super) fn operand(words: impl Into<Words>) -> Condition {
    Condition::Operand(words.into())
}

impl Row {
    fn new(outcome: Outcome, subcommand: impl Into<Vec<Word>>) -> Self {
        Self {
            outcome,
            subcommand: subcommand.into(),
            when: Vec::new(),
            unless: Vec::new(),
            #[cfg(test)]
            matches: &[],
            #[cfg(test)]
            ignores: &[],
        }
    }

    pub(super) fn when(self, when: impl Into<Vec<Condition>>) -> Self {
        Self { when: when.into(), ..self }
    }

    pub(super) fn unless(self, unless: impl Into<Vec<Condition>>) -> Self {
        Self { unless: unless.into(), ..self }
    }

    /// Commands that must get this row's answer, and no other. Only tests keep them.
    pub(super) fn matches(self, _commands: &'static [&'static str]) -> Self {
        Self {
            #[cfg(test)]
            matches: _commands,
            ..self
        }
    }

    /// Look-alikes on which the guard must be silent. Only tests keep them.
    pub(super) fn ignores(self, _commands: &'static [&'static str]) -> Self {
        Self {
            #[cfg(test)]
            ignores: _commands,
            ..self
        }
    }
}
