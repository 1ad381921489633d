//! Follows a script to the commands that it runs, through other scripts, make targets and shell files.

pub(crate) mod command;
mod make;
pub(crate) mod names;
mod node;
mod other_programs;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::hazard::Hazard;
use crate::limits::{MAX_COMMANDS, MAX_SCRIPT_BYTES};
use crate::manifests::makefile::Makefile;
use crate::manifests::package::Package;
use crate::paths;
use crate::project::Project;
use crate::shell::{self, Statement};
use crate::step::{Effect, Step};
use crate::tools::wrappers::is_assignment;
use other_programs::is_source;

const MAX_CALL_DEPTH: usize = 24;
/// How deeply commands may nest, also without a script between them, as in `yarn yarn yarn …`.
const MAX_COMMAND_DEPTH: usize = 64;
/// How many calls are followed from one script. Scripts that each call the next one twice would take for ever.
const MAX_CALLS: usize = 3000;
/// How many bytes of script, and how many names in a list, cost about as much to read as one command.
const BYTES_PER_COMMAND: usize = 200;
const NAMES_PER_COMMAND: usize = 100;

pub(crate) struct ScriptReader<'a> {
    pub(crate) project: &'a Project<'a>,
    /// The scripts that are being read, outermost first.
    open: RefCell<Vec<String>>,
    /// The calls that have been followed from the outermost script.
    calls: Cell<usize>,
    command_depth: Cell<usize>,
    /// The work done so far, which is limited to `MAX_COMMANDS`.
    commands: Cell<usize>,
    /// The members of each workspace, by its root.
    members: RefCell<BTreeMap<String, Rc<[Package]>>>,
    makefiles: RefCell<BTreeMap<String, Rc<Makefile>>>,
}

/// Where a script runs.
#[derive(Clone, Copy)]
pub(crate) struct ScriptContext<'a> {
    pub(crate) folder: &'a str,
    /// The package whose programs are on PATH.
    pub(crate) package: Option<&'a Package>,
}

impl ScriptContext<'_> {
    fn step(&self, command: &str, effect: Effect) -> Step {
        let mut step = Step::new(command, self.folder, effect);
        if let Some(package) = self.package {
            package.add_package_programs(&mut step);
        }
        step.needs_its_script = command.contains("$npm_") || command.contains("${npm_");
        step
    }
}

impl<'a> ScriptReader<'a> {
    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            open: RefCell::default(),
            calls: Cell::new(0),
            command_depth: Cell::new(0),
            commands: Cell::new(0),
            members: RefCell::default(),
            makefiles: RefCell::default(),
        }
    }

    /// Whether the project has too many commands. Everything after that point counts as unreadable.
    pub(crate) fn is_over_limit(&self) -> bool {
        self.commands.get() > MAX_COMMANDS || self.project.is_over_match_limit()
    }

    /// Counts work, and returns whether it is within the limit.
    fn spend(&self, commands: usize) -> bool {
        self.commands.set(self.commands.get() + commands);
        !self.is_over_limit()
    }

    /// The steps of the script that `call` runs, which `read` gives and `key` identifies. A script that calls itself,
    /// or that is over a limit, is unreadable.
    fn enter(&self, call: Step, key: String, read: impl FnOnce() -> Vec<Step>) -> Vec<Step> {
        let depth = self.open.borrow().len();
        self.calls.set(if depth == 0 { 0 } else { self.calls.get() + 1 });
        if !self.spend(1)
            || depth == MAX_CALL_DEPTH
            || self.calls.get() > MAX_CALLS
            || self.open.borrow().contains(&key)
        {
            return vec![call.with_hazard(Hazard::Unreadable)];
        }
        self.open.borrow_mut().push(key);
        let steps = read();
        self.open.borrow_mut().pop();
        call.keep_or_split(steps)
    }

    /// The steps of a script for a shell that starts without `-e`.
    pub(crate) fn shell(&self, text: &str, context: ScriptContext) -> Vec<Step> {
        let is_within_limit = self.spend(text.len().min(MAX_SCRIPT_BYTES) / BYTES_PER_COMMAND);
        let statements = if is_within_limit { shell::parse(text) } else { None };
        let Some(statements) = statements else {
            return vec![context.step(text, Effect::Hazardous(Hazard::Unreadable))];
        };
        // A failure is lost if the script goes on past a later `;` or line end, and no later statement reads `$?`.
        let before_last = &statements[..statements.len().saturating_sub(1)];
        let last_to_ignore_status = before_last.iter().rposition(|statement| statement.ignores_status);
        let last_to_read_status = statements.iter().rposition(|statement| statement.text.contains("$?"));
        let (mut steps, mut folder, mut stops_at_failure) = (Vec::new(), context.folder.to_owned(), false);
        for (index, statement) in statements.iter().enumerate() {
            let context = ScriptContext { folder: &folder, ..context };
            let first = statement.commands.first().filter(|_| !statement.has_block);
            let words: Vec<&str> = first
                .iter()
                .flat_map(|command| &command.words)
                .map(|command| command.text.as_str())
                .collect();
            match words[..] {
                ["cd", path] if !path.contains('$') && !paths::is_outside(&paths::join(&folder, path)) => {
                    folder = paths::join(&folder, path);
                }
                ["set", ..] => {
                    stops_at_failure |= words
                        .iter()
                        .any(|word| word.starts_with('-') && word.contains('e') || *word == "errexit");
                }
                [first, ..]
                    if ["cd", "pushd", "export", "unset", "trap", "source", "."].contains(&first)
                        || words.iter().all(|word| is_assignment(word)) =>
                {
                    self.spend(1);
                    let inner = self.inspected_commands(&statement.substituted, context);
                    steps.push(Step {
                        needs_its_script: true,
                        ..context.step(&statement.text, Effect::Nothing).wrapping(&inner)
                    });
                }
                _ => {
                    let mut own = self.statement(statement, context);
                    let script_goes_on = last_to_ignore_status.is_some_and(|last| index <= last);
                    let status_is_read = last_to_read_status.is_some_and(|last| index < last);
                    if script_goes_on && !stops_at_failure && !status_is_read {
                        ignore_failures(&mut own);
                    }
                    steps.extend(own);
                }
            }
        }
        steps
    }

    fn statement(&self, statement: &Statement, context: ScriptContext) -> Vec<Step> {
        let whole = context.step(&statement.text, Effect::Nothing);
        let mut outputs = statement.commands.iter().flat_map(|command| &command.outputs);
        if outputs.any(|path| is_source(path, context.folder, self.project)) {
            return vec![whole.with_hazard(Hazard::Rewrites)];
        }
        let substituted = self.inspected_commands(&statement.substituted, context);
        let is_plain = !statement.has_block && substituted.iter().all(|step| step.effect == Effect::Nothing);
        if let [first, rest @ ..] = &statement.commands[..]
            && is_plain
        {
            let does_nothing =
                || self.inspected_commands(rest, context).iter().all(|step| step.effect == Effect::Nothing);
            let sets_status = |command: &shell::Command| match &*command.words[0].text {
                "exit" => command.words.get(1).is_none_or(|status| status.text != "0"),
                program => ["false", "grep", "awk", "read", "test", "[", "wc"].contains(&program),
            };
            if first.operator.is_empty() {
                return self.command(&first.words, context);
            } else if first.operator != "&" && does_nothing() && !rest.iter().any(sets_status) {
                // As in `pytest || true` and `pytest | tail`.
                let mut steps = self.command(&first.words, context);
                ignore_failures(&mut steps);
                return steps;
            }
        }
        let mut step =
            whole.wrapping(&[substituted, self.inspected_commands(&statement.commands, context)].concat());
        let ends_with_true =
            statement.commands.last().is_some_and(|last| ["true", ":"].contains(&&*last.words[0].text));
        if ends_with_true || statement.commands.iter().any(|command| command.operator == "&") {
            let hazard = if step.effect == Effect::Unknown && !ends_with_true {
                Hazard::Serves
            } else {
                Hazard::CannotFail
            };
            if step.effect >= Effect::Unknown {
                step.effect = step.effect.max(Effect::Hazardous(hazard));
            }
        }
        // A function or a condition means nothing without the rest of its script.
        step.needs_its_script |= statement.has_block && step.effect != Effect::Checks;
        vec![step]
    }

    /// The steps of commands whose output or status the script itself looks at, as in `test -z "$(gofmt -l .)"`.
    fn inspected_commands(&self, commands: &[shell::Command], context: ScriptContext) -> Vec<Step> {
        let mut steps: Vec<Step> =
            commands.iter().flat_map(|command| self.command(&command.words, context)).collect();
        for step in &mut steps {
            step.avoids = step.avoids.filter(|hazard| *hazard != Hazard::CannotFail);
        }
        steps
    }
}

/// Records that the script hides these steps' failures. Each can then be a check only outside the script.
fn ignore_failures(steps: &mut [Step]) {
    for step in steps {
        match step.effect {
            Effect::Checks => step.avoids = step.avoids.or(Some(Hazard::CannotFail)),
            Effect::Unknown => step.effect = Effect::Prepares,
            _ => {}
        }
    }
}

/// If a script is named like a check, treats its last step as one, unless that step is known to be something else.
fn apply_script_name(name: &str, steps: &mut [Step]) {
    let Some(last) = steps.iter_mut().rfind(|step| step.effect != Effect::Nothing) else { return };
    if let Some(command) = last.check_only.take().filter(|_| names::implies_check(name) || name == "types") {
        if command != last.command {
            last.avoids = last.avoids.or(Some(Hazard::Rewrites));
        }
        (last.command, last.effect) = (command, Effect::Checks);
    } else if last.effect == Effect::Unknown && names::implies_check(name) {
        last.effect = Effect::Checks;
    }
}
