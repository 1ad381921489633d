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
use crate::manifests::makefile::Makefile;
use crate::manifests::package::Package;
use crate::paths;
use crate::project::Project;
use crate::shell::{self, Statement};
use crate::step::{Effect, Step};
use crate::tools::wrappers::is_assignment;
use other_programs::is_source;

const MAX_CALL_DEPTH: usize = 24;
/// For one script, since scripts that each call the next twice would take for ever.
const MAX_CALLS: usize = 3000;

pub(crate) struct Reader<'a> {
    pub(crate) project: &'a Project<'a>,
    /// The scripts that are being read, outermost first.
    open: RefCell<Vec<String>>,
    calls: Cell<usize>,
    makefiles: RefCell<BTreeMap<String, Rc<Makefile>>>,
}

/// Where a script runs.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) folder: &'a str,
    /// The package whose programs are on PATH.
    pub(crate) package: Option<&'a Package>,
}

impl Place<'_> {
    fn step(&self, command: &str, effect: Effect) -> Step {
        let mut step = Step::new(command, self.folder, effect);
        if let Some(package) = self.package {
            package.give_programs_to(&mut step);
        }
        step.is_bound = command.contains("$npm_") || command.contains("${npm_");
        step
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Self { project, open: RefCell::default(), calls: Cell::new(0), makefiles: RefCell::default() }
    }

    /// The steps of a called script, unless it calls itself or is one too many.
    fn enter(&self, call: Step, key: String, read: impl FnOnce() -> Vec<Step>) -> Vec<Step> {
        let depth = self.open.borrow().len();
        self.calls.set(if depth == 0 { 0 } else { self.calls.get() + 1 });
        if depth == MAX_CALL_DEPTH || self.calls.get() > MAX_CALLS || self.open.borrow().contains(&key) {
            return vec![Step { effect: Effect::Refused(Hazard::Unreadable), ..call }];
        }
        self.open.borrow_mut().push(key);
        let steps = read();
        self.open.borrow_mut().pop();
        call.or_its_parts(steps)
    }

    /// The steps of text for a shell that starts without `-e`.
    pub(crate) fn shell(&self, text: &str, place: Place) -> Vec<Step> {
        let Some(statements) = shell::parse(text) else {
            return vec![place.step(text, Effect::Refused(Hazard::Unreadable))];
        };
        let (mut steps, mut folder, mut stops_at_failure) = (Vec::new(), place.folder.to_owned(), false);
        for (index, statement) in statements.iter().enumerate() {
            let place = Place { folder: &folder, ..place };
            let first = statement.commands.first().filter(|_| !statement.has_block);
            let words: Vec<&str> = first.iter().flat_map(|it| &it.words).map(|it| it.text.as_str()).collect();
            match words[..] {
                ["cd", path] if !path.contains('$') && !paths::is_outside(&paths::join(&folder, path)) => {
                    folder = paths::join(&folder, path);
                }
                ["set", ..] => {
                    stops_at_failure |=
                        words.iter().any(|it| it.starts_with('-') && it.contains('e') || *it == "errexit");
                }
                [first, ..]
                    if ["cd", "pushd", "export", "unset", "trap", "source", "."].contains(&first)
                        || words.iter().all(|word| is_assignment(word)) =>
                {
                    let inner = self.all_of(&statement.substituted, place);
                    steps.push(Step {
                        is_bound: true,
                        ..place.step(&statement.text, Effect::Nothing).standing_for(&inner)
                    });
                }
                _ => {
                    let mut own = self.statement(statement, place);
                    let later = &statements[index + 1..];
                    let is_heeded = later.is_empty() || later.iter().any(|it| it.text.contains("$?"));
                    let is_followed =
                        statements[index..statements.len() - 1].iter().any(|it| it.is_unchecked);
                    if is_followed && !stops_at_failure && !is_heeded {
                        ignore_failures(&mut own);
                    }
                    steps.extend(own);
                }
            }
        }
        steps
    }

    fn statement(&self, statement: &Statement, place: Place) -> Vec<Step> {
        let whole = place.step(&statement.text, Effect::Nothing);
        let mut outputs = statement.commands.iter().flat_map(|command| &command.outputs);
        if outputs.any(|path| is_source(path, place.folder, self.project)) {
            return vec![Step { effect: Effect::Refused(Hazard::Rewrites), ..whole }];
        }
        let substituted = self.all_of(&statement.substituted, place);
        let is_plain = !statement.has_block && substituted.iter().all(|it| it.effect == Effect::Nothing);
        if let [first, rest @ ..] = &statement.commands[..]
            && is_plain
        {
            let does_nothing = || self.all_of(rest, place).iter().all(|step| step.effect == Effect::Nothing);
            let decides = |command: &shell::Command| match &*command.words[0].text {
                "exit" => command.words.get(1).is_none_or(|status| status.text != "0"),
                program => ["false", "grep", "awk", "read", "test", "[", "wc"].contains(&program),
            };
            if first.operator.is_empty() {
                return self.command(&first.words, place);
            } else if first.operator != "&" && does_nothing() && !rest.iter().any(decides) {
                // As in `pytest || true` and `pytest | tail`.
                let mut steps = self.command(&first.words, place);
                ignore_failures(&mut steps);
                return steps;
            }
        }
        let mut step = whole.standing_for(&[substituted, self.all_of(&statement.commands, place)].concat());
        let ends_well =
            statement.commands.last().is_some_and(|last| ["true", ":"].contains(&&*last.words[0].text));
        if ends_well || statement.commands.iter().any(|command| command.operator == "&") {
            let hazard = if step.effect == Effect::Unknown && !ends_well {
                Hazard::Serves
            } else {
                Hazard::CannotFail
            };
            if step.effect >= Effect::Unknown {
                step.effect = step.effect.max(Effect::Refused(hazard));
            }
        }
        // A function or a condition means nothing without the rest of its script.
        step.is_bound |= statement.has_block && step.effect != Effect::Checks;
        vec![step]
    }

    /// The steps of commands whose output or status the script itself looks at, as in `test -z "$(gofmt -l .)"`.
    fn all_of(&self, commands: &[shell::Command], place: Place) -> Vec<Step> {
        let mut steps: Vec<Step> = commands.iter().flat_map(|it| self.command(&it.words, place)).collect();
        for step in &mut steps {
            step.avoids = step.avoids.filter(|hazard| *hazard != Hazard::CannotFail);
        }
        steps
    }
}

/// The script hides these steps' failures, so each can be a check only on its own.
fn ignore_failures(steps: &mut [Step]) {
    for step in steps {
        match step.effect {
            Effect::Checks => step.avoids = step.avoids.or(Some(Hazard::CannotFail)),
            Effect::Unknown => step.effect = Effect::Prepares,
            _ => {}
        }
    }
}

/// Takes the last step of a script that is named like a check for a check, unless it is known to be none.
fn trust_name(name: &str, steps: &mut [Step]) {
    let Some(last) = steps.iter_mut().rfind(|step| step.effect != Effect::Nothing) else { return };
    if let Some(command) = last.check_only.take().filter(|_| names::vouches(name) || name == "types") {
        if command != last.command {
            last.avoids = last.avoids.or(Some(Hazard::Rewrites));
        }
        (last.command, last.effect) = (command, Effect::Checks);
    } else if last.effect == Effect::Unknown && names::vouches(name) {
        last.effect = Effect::Checks;
    }
}
