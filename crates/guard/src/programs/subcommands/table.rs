//! The types in which the tables are written.
//!
//! Every text in a table is one word, in which `*` stands for any text and `?` for one character. Letter case counts.

use super::CommandLine;
use crate::analysis::Analysis;
use crate::effect::Act;

pub(super) type Words = &'static [&'static str];

/// Programs that read their words in the same way, and the commands of theirs that matter.
pub(super) struct Tool {
    /// Whole names, without wildcards.
    pub(super) programs: Words,
    pub(super) syntax: Syntax,
    pub(super) target: TargetSyntax,
    /// With any of these, no row's act is noted.
    pub(super) unless: &'static [Condition],
    pub(super) rows: &'static [Row],
}

pub(super) struct Syntax {
    /// Options that take a value, besides those that name the target.
    pub(super) valued: Words,
    /// `-force` is one option, as in Go and Java programs, and not five.
    pub(super) has_single_dash_words: bool,
    /// Operands may be in any letter case, as on Windows. The rows have them in lower case.
    pub(super) ignores_operand_case: bool,
}

/// Where a command names what it acts on. Nothing else in it can mark that as a throwaway.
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
    pub(super) subcommand: &'static [Word],
    /// All of these must hold.
    pub(super) when: &'static [Condition],
    /// None of these may hold.
    pub(super) unless: &'static [Condition],
    #[cfg(test)]
    pub(super) matches: Words,
    #[cfg(test)]
    pub(super) ignores: Words,
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Does(Act),
    /// Prints a credential. The name says whose it is, and so where it may be sent.
    PrintsToken(&'static str),
    /// Prints what a store of secrets holds.
    PrintsSecrets,
}

/// What the next operand must be.
pub(super) enum Word {
    Is(&'static str),
    OneOf(Words),
    Any,
    /// One whose text we cannot know.
    Unknown,
    /// Passes over any number of operands.
    Skip,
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

impl Syntax {
    pub(super) const PLAIN: Self =
        Self { valued: &[], has_single_dash_words: false, ignores_operand_case: false };
}

impl TargetSyntax {
    pub(super) const NONE: Self =
        Self { in_operands: false, name_options: &[], place_options: &[], variables: &[] };
}

impl Tool {
    pub(super) const fn new(programs: Words) -> Self {
        Self { programs, syntax: Syntax::PLAIN, target: TargetSyntax::NONE, unless: &[], rows: &[] }
    }

    pub(super) const fn valued(mut self, options: Words) -> Self {
        self.syntax.valued = options;
        self
    }

    pub(super) const fn single_dash_words(mut self) -> Self {
        self.syntax.has_single_dash_words = true;
        self
    }

    pub(super) const fn any_operand_case(mut self) -> Self {
        self.syntax.ignores_operand_case = true;
        self
    }

    pub(super) const fn named_by_operands(mut self) -> Self {
        self.target.in_operands = true;
        self
    }

    pub(super) const fn name_options(mut self, options: Words) -> Self {
        self.target.name_options = options;
        self
    }

    pub(super) const fn place_options(mut self, options: Words) -> Self {
        self.target.place_options = options;
        self
    }

    pub(super) const fn place_variables(mut self, variables: Words) -> Self {
        self.target.variables = variables;
        self
    }

    pub(super) const fn unless(mut self, conditions: &'static [Condition]) -> Self {
        self.unless = conditions;
        self
    }

    pub(super) const fn rows(mut self, rows: &'static [Row]) -> Self {
        self.rows = rows;
        self
    }
}

pub(super) const fn does(act: Act, subcommand: &'static [Word]) -> Row {
    Row::new(Outcome::Does(act), subcommand)
}

pub(super) const fn prints_token(name: &'static str, subcommand: &'static [Word]) -> Row {
    Row::new(Outcome::PrintsToken(name), subcommand)
}

pub(super) const fn prints_secrets(subcommand: &'static [Word]) -> Row {
    Row::new(Outcome::PrintsSecrets, subcommand)
}

impl Row {
    const fn new(outcome: Outcome, subcommand: &'static [Word]) -> Self {
        Self {
            outcome,
            subcommand,
            when: &[],
            unless: &[],
            #[cfg(test)]
            matches: &[],
            #[cfg(test)]
            ignores: &[],
        }
    }

    pub(super) const fn when(self, when: &'static [Condition]) -> Self {
        Self { when, ..self }
    }

    pub(super) const fn unless(self, unless: &'static [Condition]) -> Self {
        Self { unless, ..self }
    }

    /// Commands that must get this row's answer, and no other. Only tests keep them.
    pub(super) const fn matches(self, _commands: Words) -> Self {
        Self {
            #[cfg(test)]
            matches: _commands,
            ..self
        }
    }

    /// Look-alikes on which the guard must be silent. Only tests keep them.
    pub(super) const fn ignores(self, _commands: Words) -> Self {
        Self {
            #[cfg(test)]
            ignores: _commands,
            ..self
        }
    }
}
