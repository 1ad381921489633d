//! The programs that a script is sure to look for on the `PATH`, so that `status` can name one that is missing.
//! Whatever runs only under a condition is left out.

use super::ast::{Command, Ending, Kind, Part, Script, Word, literal};
use super::parse::parse;

/// After one of these, the script may have changed what a name means, or have looked for a program itself.
const SEARCH_STOPPERS: [&str; 9] =
    [".", "source", "eval", "alias", "command", "type", "which", "hash", "exit"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct NeededPrograms {
    /// The programs' names, including bash's builtins.
    pub names: Vec<String>,
    /// What the script adds to the `PATH`. A relative folder starts where the script does.
    pub added_folders: Vec<String>,
}

pub fn needed_programs(script: &str) -> NeededPrograms {
    let mut search = Search::default();
    search.script(&parse(script, 0).0);
    search.found
}

#[derive(Default)]
struct Search {
    found: NeededPrograms,
    functions: Vec<String>,
    has_changed_folder: bool,
}

/// Each step returns `None` once nothing further is certain.
impl Search {
    fn script(&mut self, script: &Script) -> Option<()> {
        let mut is_conditional = false;
        for (index, pipeline) in script.iter().enumerate() {
            let next = script.get(index + 1).and_then(|next| program_of(next.commands.first()?));
            let has_fallback =
                pipeline.ending == Ending::Or && !matches!(next.as_deref(), Some("exit" | "false"));
            let count = self.found.names.len();
            for command in &pipeline.commands {
                let step = self.command(command);
                if is_conditional || has_fallback {
                    self.found.names.truncate(count);
                }
                step?;
            }
            let is_test = pipeline.commands.last().is_some_and(|command| {
                matches!(command.kind, Kind::Test(_) | Kind::Arithmetic(_))
                    || matches!(program_of(command).as_deref(), Some("[" | "test"))
            });
            is_conditional = match pipeline.ending {
                Ending::Or => true,
                Ending::And => is_conditional || is_test,
                Ending::Plain | Ending::Background => false,
            };
        }
        Some(())
    }

    fn command(&mut self, command: &Command) -> Option<()> {
        match &command.kind {
            Kind::Simple { assignments, words } => self.simple(assignments, words),
            Kind::Group(script) | Kind::Subshell(script) | Kind::For { body: script, .. } => {
                self.script(script)
            }
            Kind::While { condition, .. } => self.script(condition),
            // Its branches may change the `PATH`, or end the script.
            Kind::If { clauses, .. } => self.script(&clauses.first()?.0).and(None),
            Kind::Case { .. } => None,
            Kind::Function { name, .. } => {
                self.functions.push(name.clone());
                Some(())
            }
            Kind::Test(_) | Kind::Arithmetic(_) => Some(()),
        }
    }

    fn simple(&mut self, assignments: &[Word], words: &[Word]) -> Option<()> {
        for word in assignments.iter().chain(words) {
            if matches!(word.first(), Some(Part::Text { text, .. }) if text.starts_with("PATH=") || text.starts_with("PATH+="))
            {
                self.add_folders(word)?;
            }
        }
        for name in started_programs(words) {
            if SEARCH_STOPPERS.contains(&name.as_str()) || self.functions.contains(&name) {
                return None;
            }
            self.has_changed_folder |= name == "cd" || name == "pushd";
            if !name.contains('/') && !self.found.names.contains(&name) {
                self.found.names.push(name);
            }
        }
        Some(())
    }

    fn add_folders(&mut self, assignment: &Word) -> Option<()> {
        let mut value = String::new();
        for part in assignment {
            value += match part {
                Part::Text { text, .. } if !text.contains('~') => text,
                Part::Parameter { parameter, .. } if parameter.operator.is_empty() => {
                    match &*parameter.name {
                        "PATH" => "",
                        "PWD" => ".",
                        _ => return None,
                    }
                }
                _ => return None,
            };
        }
        if self.has_changed_folder {
            return None;
        }
        let folders = value.split_once('=')?.1.split(':').filter(|folder| !folder.is_empty());
        self.found.added_folders.extend(folders.map(str::to_owned));
        Some(())
    }
}

fn program_of(command: &Command) -> Option<String> {
    let Kind::Simple { words, .. } = &command.kind else { return None };
    literal(words.first()?)
}

/// The command's program and, behind a wrapper such as `xargs -0`, the program that it starts.
fn started_programs(words: &[Word]) -> Vec<String> {
    let mut words = words.iter().map_while(literal).peekable();
    let mut programs = Vec::new();
    while let Some(program) = words.next().filter(|word| !word.starts_with('-')) {
        let is_own_word: Option<fn(&String) -> bool> = match program.as_str() {
            "xargs" => {
                Some(|word| ["-0", "-r", "-0r", "-r0", "--null", "--no-run-if-empty"].contains(&&**word))
            }
            "env" => Some(|word| word.contains('=')),
            "timeout" => Some(|word| word.starts_with(|first: char| first.is_ascii_digit())),
            "exec" | "nice" | "nohup" | "time" => Some(|_| false),
            _ => None,
        };
        programs.push(program);
        let Some(is_own_word) = is_own_word else { break };
        while words.next_if(is_own_word).is_some() {}
    }
    programs
}
