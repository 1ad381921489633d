//! Models of what programs do. Each file lists its programs in `PROGRAMS`, and an example for each in
//! `EXAMPLES`.
//!
//! If only a program's subcommands matter, add it to a table in `subcommands/` instead. See "Adding a guard
//! rule" in `docs/architecture.md`.

mod agents;
mod archives;
mod consoles;
mod containers;
mod databases;
#[cfg(test)]
mod examples;
mod files;
mod find;
mod generators;
mod git;
mod interpreters;
mod names_only;
mod network;
mod opaque;
mod outside;
mod patterns;
mod processes;
mod remote_copy;
mod requests;
mod runners;
mod settings_edits;
mod sql;
mod subcommands;
mod system;
mod text;
mod throwaway;
mod undo;
mod wrappers;

pub(crate) use agents::agent_with_program;
pub(crate) use files::grant_of_mode;
pub(crate) use requests::note_delete_request;
pub(crate) use sql::{changes_data, destroys_data};
pub(crate) use subcommands::{RULES_IN_TABLES, SECRET_STORE_PREFIX};
pub(crate) use throwaway::Target;

use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::Effect;
use crate::language::Language;
use crate::places::file_name;
use crate::shell::builtin;
use crate::value::{HOLE, Value};
use crate::wildcard::{PatternList, is_pattern, matches_any};

/// Records a program's effects, given its name and arguments, and returns what it prints.
type Handler = fn(&mut Analysis, &str, &[Value]) -> Value;

/// How a program behaves.
enum Model {
    /// Runs the command that follows its options and this many operands.
    Wrapper { value_options: PatternList, operands: usize },
    /// Prints its files, or its input, in some form.
    Filter { value_options: PatternList },
    /// Prints nothing of the content that it reads, like `wc`.
    HidesInput,
    /// Runs code in this language.
    Interpreter(Language),
    /// Is described by a function.
    Custom(Handler),
}

use Model::{Custom, Filter, HidesInput, Interpreter, Wrapper};

/// The names of programs, each list with the model that they share.
type Programs = &'static [(PatternList, Model)];

/// A test checks that no name is listed twice, so the order affects only the speed of a search.
static ALL_PROGRAMS: &[Programs] = &[
    git::PROGRAMS,
    undo::PROGRAMS,
    text::PROGRAMS,
    processes::PROGRAMS,
    files::PROGRAMS,
    generators::PROGRAMS,
    find::PROGRAMS,
    archives::PROGRAMS,
    network::PROGRAMS,
    remote_copy::PROGRAMS,
    wrappers::PROGRAMS,
    interpreters::PROGRAMS,
    containers::PROGRAMS,
    databases::PROGRAMS,
    system::PROGRAMS,
];

fn model_of(name: &str) -> Option<&'static Model> {
    let mut rows = ALL_PROGRAMS.iter().copied().flatten();
    rows.find(|(names, _)| matches_any(names, name)).map(|(_, model)| model)
}

/// Programs for which `--dry-run` changes nothing. They have no such option, or pass it on to another
/// program.
const WITHOUT_DRY_RUN: PatternList =
    "rm cp mv cat curl sh bash zsh sudo env xargs ssh find docker timeout python* node";

impl Analysis<'_> {
    /// Records the effects of a command, whose first word is the program, and returns what it prints.
    pub(crate) fn invoke(&mut self, words: &[Value]) -> Value {
        let Some((program, words)) = words.split_first() else { return Value::default() };
        self.spend(5 + words.len());
        self.nested(|analysis| analysis.start(program, words)).unwrap_or_else(Value::unknown)
    }

    fn start(&mut self, program: &Value, words: &[Value]) -> Value {
        let mut path = program.text.clone();
        if path.contains('/') && is_pattern(&path) && self.spend(200) {
            path = self.places.matches(&self.absolute(&path)).into_iter().next().map_or(path, Into::into);
        }
        let name = file_name(&path).trim_end_matches(".exe");
        if name.chars().all(|character| character == HOLE) && !name.is_empty() {
            return self.run_unknown_code(program);
        }
        if self.notes_programs {
            self.note(Effect::Program {
                name: name.to_owned(),
                arguments: words.iter().map(|word| word.text.to_string()).collect(),
            });
        }
        if let ("command" | "builtin", [inner, ..]) = (name, words)
            && !inner.text.starts_with('-')
        {
            return self.invoke(words);
        }
        self.programs_started += 1;
        // Only a builtin can change the shell that runs it, or decide which command runs next.
        if let Some(output) = builtin(self, name, words) {
            return output;
        }
        let started = self.programs_started;
        let output = self.in_subshell(|analysis| analysis.run_program(program, &path, words));
        if self.places.notes_steps && self.programs_started == started {
            opaque::note(self, name, words);
        }
        output
    }

    fn run_program(&mut self, program: &Value, path: &str, words: &[Value]) -> Value {
        let name = file_name(path).trim_end_matches(".exe");
        // `bin/rails` and `./manage.py` only start their framework, so they are judged by the subcommand
        // tables.
        if path.contains('/')
            && let Some(output) = self.run_file(program, words)
            && !subcommands::is_project_tool(name)
        {
            return output;
        }
        // Git's model checks for a dry run itself, because `--dry-run` may be a commit message.
        if name != "git" && is_dry_run(name, words) {
            return Value::unknown();
        }
        agents::note(self, name, words);
        let model = model_of(name);
        let started =
            matches!(model, Some(Interpreter(_))).then(|| subcommands::started_by_interpreter(words));
        let (tool, tool_words) = started.flatten().unwrap_or((name, words));
        if tool != name && is_dry_run(tool, tool_words) {
            return Value::unknown();
        }
        let issued = subcommands::note(self, tool, tool_words, model.is_some());
        outside::note(self, tool, tool_words);
        consoles::note(self, tool, tool_words);
        if let Some(output) = runners::run(self, name, words).or_else(|| self.windows_program(name, words)) {
            return issued.unwrap_or(output);
        }
        let listed_processes = self.state.stdin.as_ref().and_then(|input| input.taint.processes);
        let mut output = match model {
            Some(Custom(handler)) => handler(self, name, words),
            Some(Wrapper { value_options, operands }) => {
                self.invoke_after_settings(Arguments::leading(words, value_options).after(*operands))
            }
            Some(Filter { value_options }) => {
                self.input(&Arguments::parse(words, value_options).operands).to_unknown()
            }
            Some(Interpreter(_))
                if name == "bun" && words.first().is_some_and(|verb| verb.text == "create") =>
            {
                wrappers::runner(self, name, words)
            }
            Some(Interpreter(language)) => {
                // Code in another language is only partly analysed, so it may change any file.
                self.note_step(ccaudit_git::Action::ChangeFiles, false);
                interpreters::interpret(self, *language, name, words)
            }
            Some(HidesInput) => Value::unknown(),
            None => self.unknown_output(),
        };
        if let Some(input) = listed_processes {
            output.taint.processes = processes::after_filter(name, words, input);
        }
        issued.unwrap_or(output)
    }

    /// Runs `NAME=value program …`.
    fn invoke_after_settings(&mut self, words: &[Value]) -> Value {
        let is_setting =
            |word: &&Value| word.text.split_once('=').is_some_and(|(name, _)| !name.contains(['/', ' ']));
        let (settings, command) =
            words.split_at(words.iter().take_while(|word| word.text == "--" || is_setting(word)).count());
        self.in_subshell(|analysis| {
            for setting in settings {
                analysis.assign_from_word(setting);
            }
            analysis.invoke(command)
        })
    }

    /// The content of `files`, or else standard input.
    fn input(&mut self, files: &[Value]) -> Value {
        if files.is_empty() {
            return self.stdin();
        }
        let mut content = Value::default();
        for file in files {
            content.append(&self.read(file));
        }
        content
    }

    /// The output of an unknown program, which may pass on its input in any form.
    fn unknown_output(&mut self) -> Value {
        self.has_run_unknown_program = true;
        let mut output = self.stdin().to_unknown();
        output.taint.is_indirect = true;
        output
    }
}

/// Whether the command is a dry run or only prints help. False for a wrapper, where the option belongs to the
/// wrapped command, and for a program that has no such option.
fn is_dry_run(name: &str, words: &[Value]) -> bool {
    const FLAGS: PatternList = "--help -help --dry-run --dry-run=client --dry-run=server --dry-run=true --dryrun \
        --what-if --preview-only --pretend --simulate";
    let own = || words.iter().take_while(|word| word.text != "--");
    // With a value after it, `--version` picks one, as in `supabase db reset --version 20240101`.
    let asks_for_version = own().last().is_some_and(|word| word.text == "--version");
    (asks_for_version || own().any(|word| word.text.starts_with('-') && matches_any(FLAGS, &word.text)))
        && (!matches_any(WITHOUT_DRY_RUN, name) || words.len() == 1)
        && !matches!(model_of(name), Some(Wrapper { .. }))
}
