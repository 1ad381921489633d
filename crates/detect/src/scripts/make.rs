//! Follows a make target through its prerequisites and its recipe.

use std::rc::Rc;

use super::{NAMES_PER_COMMAND, ScriptContext, ScriptReader, apply_script_name, ignore_failures};
use crate::hazard::Hazard;
use crate::manifests::makefile::{self, Makefile, Rule};
use crate::paths;
use crate::shell::quote;
use crate::step::{Effect, Step};
use crate::tools::option_value;
use crate::tools::wrappers::operands;

/// One run of make.
struct Run<'a> {
    makefile: &'a Makefile,
    folder: &'a str,
    overrides: &'a [(&'a str, &'a str)],
}

impl ScriptReader<'_> {
    pub(crate) fn makefile(&self, folder: &str, name: &str) -> Rc<Makefile> {
        let read = || Rc::new(Makefile::read(self.project, folder, name));
        self.makefiles.borrow_mut().entry(paths::join(folder, name)).or_insert_with(read).clone()
    }

    pub(crate) fn make_target(&self, makefile: &Makefile, folder: &str, target: &str) -> Vec<Step> {
        self.target(&Run { makefile, folder, overrides: &[] }, target)
    }

    pub(super) fn make_command(&self, call: &Step, arguments: &[&str], context: ScriptContext) -> Vec<Step> {
        let unreadable = || vec![call.clone().with_hazard(Hazard::Unreadable)];
        let folder =
            paths::join(context.folder, option_value(arguments, &["-C", "--directory"]).unwrap_or("."));
        let own_file = option_value(arguments, &["-f", "--file"]);
        let Some(file) = own_file.or(self.project.first_of(&folder, &makefile::NAMES)) else {
            return unreadable();
        };
        let makefile = self.makefile(&folder, file);
        let operands = operands(arguments, &["-C", "--directory", "-f", "--file"]);
        let overrides: Vec<_> = operands.iter().filter_map(|word| word.split_once('=')).collect();
        let is_target = |word: &&str| !word.contains('=') && word.parse::<u32>().is_err();
        let mut targets: Vec<&str> = operands.iter().copied().filter(is_target).collect();
        if targets.is_empty() {
            targets.extend(makefile.targets.first().map(String::as_str));
        }
        if targets.is_empty() || targets.iter().any(|target| !makefile.rules.contains_key(*target)) {
            return unreadable();
        }
        let run = Run { makefile: &makefile, folder: &folder, overrides: &overrides };
        let steps: Vec<Step> = targets.iter().flat_map(|target| self.target(&run, target)).collect();
        if own_file.is_some() || !overrides.is_empty() { vec![call.clone().wrapping(&steps)] } else { steps }
    }

    fn target(&self, run: &Run, target: &str) -> Vec<Step> {
        let Some(rule) = run.makefile.rules.get(target) else { return Vec::new() };
        let command = format!("make {}", quote(target));
        let call =
            Step { script: Some(target.to_owned()), ..Step::new(command, run.folder, Effect::Unknown) };
        self.enter(call.clone(), format!("make {}:{target}", run.folder), || {
            let mut recipe = self.recipe(run, target, rule);
            apply_script_name(target, &mut recipe);
            let mut steps = Vec::new();
            self.spend(rule.prerequisites.len() / NAMES_PER_COMMAND);
            for name in rule.prerequisites.iter().take_while(|_| !self.is_over_limit()) {
                steps.extend(self.target(run, name));
            }
            if self.is_over_limit() {
                return vec![call.with_hazard(Hazard::Unreadable)];
            }
            steps.extend(recipe);
            steps
        })
    }

    fn recipe(&self, run: &Run, target: &str, rule: &Rule) -> Vec<Step> {
        let context = ScriptContext { folder: run.folder, package: None };
        let shares_shell = run.makefile.rules.contains_key(".ONESHELL") && rule.recipe.len() > 1;
        let ignores_all_failures = run.makefile.ignores_failures(target);
        let mut recipe = Vec::new();
        for line in rule.recipe.iter().take_while(|_| self.spend(1)) {
            let expanded = run.makefile.expand(line, target, run.overrides);
            let needs_make = !expanded.is_certain || run.makefile.exports || shares_shell;
            for line in expanded.text.lines() {
                let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let prefix = &line[..line.len() - command.len()];
                let mut steps = self.shell(command, context);
                if prefix.contains('-') || ignores_all_failures {
                    ignore_failures(&mut steps);
                }
                for step in steps.iter_mut().filter(|step| step.effect != Effect::Nothing) {
                    step.needs_its_script |=
                        rule.needs_make_state || (needs_make && !step.command.starts_with("make "));
                }
                recipe.extend(steps);
            }
        }
        recipe
    }
}
