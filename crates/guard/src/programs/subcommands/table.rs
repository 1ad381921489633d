//! The types and builders that the subcommand tables are written with.
//!
//! Every string in a table is one word, in which `*` stands for any text and `?` for one character. Case
//! matters.
//!
//! A tool's rows are built by a function, which runs only when one of its programs is called. As constants
//! they would hold thousands of addresses, and the loader would have to relocate each one whenever a hook
//! starts.

use super::command_line::{CommandLine, Syntax, Word, Words};
use crate::analysis::Analysis;
use crate::effect::Act;

/// Programs that read their words in the same way.
pub(super) struct Entry {
    /// Whole names, without wildcards.
    pub(super) programs: &'static [&'static str],
    /// See [`project_programs`].
    pub(super) is_project_tool: bool,
    describe: fn(Tool) -> Tool,
}

/// How a program reads its words, and which of its commands matter.
#[derive(Default)]
pub(super) struct Tool {
    pub(super) syntax: Syntax,
    pub(super) target: TargetSyntax,
    /// If any of these conditions holds, no row's act is recorded.
    pub(super) unless: Vec<Condition>,
    pub(super) rows: Vec<Row>,
}

/// Where a command names its target. Only these parts can mark the target as a throwaway, such as a test
/// database.
#[derive(Default)]
pub(super) struct TargetSyntax {
    /// The operands after the subcommand name the target.
    pub(super) in_operands: bool,
    /// Options that name the target, such as `--table-name`.
    pub(super) name_options: Words,
    /// Options that say where the target is, such as `--namespace`.
    pub(super) place_options: Words,
    /// Environment variables that say where the target is. List only those that the program really reads.
    pub(super) variables: Words,
}

/// One dangerous form of a command.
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
    /// The command prints a credential. The variable-style name says which service it may be sent to.
    PrintsToken(&'static str),
    /// The command prints the contents of a secret store.
    PrintsSecrets,
}

pub(super) enum Condition {
    /// One of these options is given, and not as `--option=false`.
    Flag(Words),
    /// One of these options has one of these values.
    Setting(Words, Words),
    /// Some operand is one of these.
    Operand(Words),
    /// This function returns true.
    Check(fn(&CommandLine, &Analysis) -> bool),
}

/// An entry for programs that share their options and subcommands.
pub(super) const fn programs(programs: &'static [&'static str], describe: fn(Tool) -> Tool) -> Entry {
    Entry { programs, is_project_tool: false, describe }
}

/// Like [`programs`], for tools that a project may install for itself. They are also recognised when another program
/// starts them, as in `python manage.py` or `pnpm prisma`.
pub(super) const fn project_programs(programs: &'static [&'static str], describe: fn(Tool) -> Tool) -> Entry {
    Entry { programs, is_project_tool: true, describe }
}

impl Entry {
    pub(super) fn tool(&self) -> Tool {
        (self.describe)(Tool::default())
    }
}

impl Tool {
    /// Lists options that take a value.
    pub(super) fn value_options(mut self, options: impl Into<Words>) -> Self {
        self.syntax.value_options.extend(options.into());
        self
    }

    /// Reads `-force` as one option and not as five, as Go and Java programs do.
    pub(super) fn single_dash_words(mut self) -> Self {
        self.syntax.has_single_dash_words = true;
        self
    }

    /// Also reads the words after `--`.
    pub(super) fn past_dashes(mut self) -> Self {
        self.syntax.reads_past_dashes = true;
        self
    }

    /// Ignores the letter case of operands.
    pub(super) fn any_operand_case(mut self) -> Self {
        self.syntax.ignores_operand_case = true;
        self
    }

    /// The operands after the subcommand name the target. A name such as `test-db` then makes the command
    /// harmless.
    pub(super) fn named_by_operands(mut self) -> Self {
        self.target.in_operands = true;
        self
    }

    /// Lists options that name the target, such as `--table-name`.
    pub(super) fn name_options(mut self, options: impl Into<Words>) -> Self {
        self.target.name_options = options.into();
        self.syntax.value_options.extend(&self.target.name_options);
        self
    }

    /// Lists options that say where the target is, such as `--namespace`.
    pub(super) fn place_options(mut self, options: impl Into<Words>) -> Self {
        self.target.place_options = options.into();
        self.syntax.value_options.extend(&self.target.place_options);
        self
    }

    /// Lists environment variables that say where the target is, such as `DATABASE_URL`.
    pub(super) fn place_variables(mut self, variables: impl Into<Words>) -> Self {
        self.target.variables = variables.into();
        self
    }

    /// Lists conditions that make every subcommand harmless, such as an option for a dry run.
    pub(super) fn unless(mut self, conditions: impl Into<Vec<Condition>>) -> Self {
        self.unless = conditions.into();
        self
    }

    pub(super) fn rows(mut self, rows: impl Into<Vec<Row>>) -> Self {
        self.rows = rows.into();
        self
    }
}

/// A row for a subcommand that performs `act`. An empty subcommand matches every use of the program.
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

    /// The row matches only if all of these conditions hold.
    pub(super) fn when(self, when: impl Into<Vec<Condition>>) -> Self {
        Self { when: when.into(), ..self }
    }

    /// The row does not match if any of these conditions holds.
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

    /// Similar commands that the guard must say nothing about. Only tests keep them.
    pub(super) fn ignores(self, _commands: &'static [&'static str]) -> Self {
        Self {
            #[cfg(test)]
            ignores: _commands,
            ..self
        }
    }
}
