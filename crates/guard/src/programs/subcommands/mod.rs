//! Tables of programs for which only the subcommand matters, in one file for each subject in `subjects/`.
//! The examples beside each row are its tests.
//!
//! To add a program, a subcommand or a rule, see "Adding a guard rule" in `docs/architecture.md`.

mod command_line;
mod subjects;
mod table;
#[cfg(test)]
mod tests;

use command_line::{CommandLine, Word, is_one_of};
use table::{Condition, Entry, Outcome, Row, Tool, one_of};

use super::throwaway::Target;
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::{Site, file_name};
use crate::rule::Rule;
use crate::value::{Secret, Value};

/// Starts the name of a secret that a secret store has printed, as in "secrets from vault".
pub(crate) const SECRET_STORE_PREFIX: &str = "secrets from";

/// The rules that are defined beside the rows that they judge.
pub(crate) static RULES_IN_TABLES: &[&[Rule]] = subjects::RULES;

fn entries() -> impl Iterator<Item = &'static Entry> {
    subjects::TOOLS.iter().copied().flatten()
}

/// Finds a program's entry. Case is ignored, because macOS and Windows start a program under any letter case.
fn find_entry(name: &str) -> Option<&'static Entry> {
    entries().find(|entry| entry.programs.iter().any(|program| program.eq_ignore_ascii_case(name)))
}

pub(super) fn is_project_tool(name: &str) -> bool {
    find_entry(name).is_some_and(|entry| entry.is_project_tool)
}

/// Records the effects that the tables give a command, and returns its output if that is a secret. `is_known`
/// says whether the program has a model outside these tables.
pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value], is_known: bool) -> Option<Value> {
    let tool = &find_entry(name).or((!is_known).then_some(&subjects::clouds::ANY_PROVIDER))?.tool();
    let line = CommandLine::parse(&tool.syntax, words);
    let mut output = None;
    for row in &tool.rows {
        let Some(end) = row.end_of_subcommand(&line, analysis) else { continue };
        match row.outcome {
            Outcome::Does(act) if is_exempt(act, tool, &line, end, words, analysis) => {}
            Outcome::Does(act) => analysis.note(Effect::Act(act)),
            Outcome::PrintsToken(token) => output = Some(token.into()),
            Outcome::PrintsSecrets => {
                output = output.or_else(|| Some(format!("{SECRET_STORE_PREFIX} {name}").into()));
            }
        }
    }
    note_creation(analysis, name, tool, &line);
    output.map(|name| Value::secret(Secret::Named(name)))
}

/// The tool and its words in `python manage.py flush`, `php bin/console …` or `bun run prisma …`.
pub(super) fn started_by_interpreter(words: &[Value]) -> Option<(&str, &[Value])> {
    let start = words.iter().take(8).position(|word| !is_option_or_run(&word.text))?;
    let path = words[start].text.as_str();
    let in_package = path.rsplit_once("node_modules/").and_then(|(_, rest)| rest.split('/').next());
    let name = in_package.filter(|package| *package != ".bin").unwrap_or(file_name(path));
    is_project_tool(name).then(|| (name, &words[start + 1..]))
}

/// Whether a word comes before the tool's name. This includes an option's value, as in `php -d
/// memory_limit=-1`.
fn is_option_or_run(word: &str) -> bool {
    word.starts_with('-') || word.contains('=') || word == "run"
}

/// Whether the operands begin with these words, for a program of whose options nothing is known.
pub(super) fn has_subcommand(words: &[Value], subcommand: &'static [&'static str]) -> bool {
    let subcommand: Vec<Word> = subcommand.iter().map(|word| Word::Is(word)).collect();
    CommandLine::parse(&Tool::default().any_operand_case().syntax, words)
        .after_subcommand(&subcommand, 0)
        .is_some()
}

impl Row {
    /// `None` if the command has another form.
    fn end_of_subcommand(&self, line: &CommandLine, analysis: &Analysis) -> Option<usize> {
        let end = line.after_subcommand(&self.subcommand, 0)?;
        let holds = |condition: &Condition| condition.holds(line, analysis);
        (self.when.iter().all(holds) && !self.unless.iter().any(holds)).then_some(end)
    }
}

impl Condition {
    fn holds(&self, line: &CommandLine, analysis: &Analysis) -> bool {
        match self {
            Self::Flag(names) => line.has(names),
            Self::Setting(names, values) => line.values(names).any(|value| is_one_of(values, &value.text)),
            Self::Operand(patterns) => {
                line.operands.iter().any(|operand| is_one_of(patterns, &operand.value.text))
            }
            Self::Check(check) => check(line, analysis),
        }
    }
}

/// Whether a command that matches a row is harmless after all, for example because its target is a test
/// database.
fn is_exempt(
    act: Act,
    tool: &Tool,
    line: &CommandLine,
    end: usize,
    words: &[Value],
    analysis: &Analysis,
) -> bool {
    if tool.unless.iter().any(|condition| condition.holds(line, analysis)) {
        return true;
    }
    match act {
        Act::DestroyData
        | Act::DropLocalVolumes
        | Act::DestroyInfrastructure
        | Act::ApplyUnattended
        | Act::Custom(_) => {
            asks_for_help(words) || target_of(tool, line, end, words, analysis).is_disposable(analysis)
        }
        Act::MakePublic => asks_for_help(words),
        Act::WipeDisk | Act::RemoveGuard | Act::LoosenGuard | Act::DumpCredentials => false,
        // Changing the system of a container or a CI runner is normal.
        _ => matches!(analysis.state.site, Site::Throwaway | Site::Container),
    }
}

fn asks_for_help(words: &[Value]) -> bool {
    words.first().is_some_and(|word| word.text == "help")
        || words.last().is_some_and(|word| word.text == "help" || word.text == "-h")
}

/// Collects the names of what the command acts on. `end` is the index of the first operand after the
/// subcommand.
fn target_of(tool: &Tool, line: &CommandLine, end: usize, words: &[Value], analysis: &Analysis) -> Target {
    let syntax = &tool.target;
    let mut target = Target::of_command(analysis, words);
    target.add_variables(analysis, &syntax.variables);
    for place in line.values(&syntax.place_options) {
        target.add_place(place);
    }
    for name in line.values(&syntax.name_options) {
        target.add_name(name);
    }
    // Rake takes its variables as operands too.
    for (name, value) in line.operands.iter().filter_map(|operand| operand.value.split_once('=')) {
        if is_one_of(&syntax.variables, name) {
            target.add_place(&value);
        }
    }
    if syntax.in_operands {
        for name in line.definite_operands(end) {
            target.add_name(name);
        }
    }
    target
}

/// Remembers what a command creates, such as the `x` of `createdb x`, so that the same call may remove it.
fn note_creation(analysis: &mut Analysis, name: &str, tool: &Tool, line: &CommandLine) {
    const VERBS: &[&str] = &["create", "create-*", "*:create", "mb", "install", "init", "plan"];
    let verb = line.after_subcommand(&[Word::Skip, one_of(VERBS)], 0);
    let Some(start) = verb.or((name == "createdb").then_some(0)) else { return };
    // The first operand may be the kind and not the name, as in `kubectl create namespace x`.
    let operands = line.definite_operands(start).take(if tool.target.in_operands { 2 } else { 0 });
    for made in operands.chain(line.values(&tool.target.name_options)).filter(|value| !value.is_unknown()) {
        analysis.created.insert(made.text.to_string());
    }
}
