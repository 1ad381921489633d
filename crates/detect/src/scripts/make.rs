//! Follows a make target through its prerequisites and its recipe.

use std::rc::Rc;

use super::{Place, Reader, ignore_failures, trust_name};
use crate::hazard::Hazard;
use crate::manifests::makefile::{self, Makefile};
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

impl Reader<'_> {
    pub(crate) fn makefile(&self, folder: &str, name: &str) -> Rc<Makefile> {
        let read = || Rc::new(Makefile::read(self.project, folder, name));
        self.makefiles.borrow_mut().entry(paths::join(folder, name)).or_insert_with(read).clone()
    }

    pub(crate) fn make_target(&self, makefile: &Makefile, folder: &str, target: &str) -> Vec<Step> {
        self.target(&Run { makefile, folder, overrides: &[] }, target)
    }

    pub(super) fn make_command(&self, call: &Step, arguments: &[&str], place: Place) -> Vec<Step> {
        let unreadable = || vec![Step { effect: Effect::Refused(Hazard::Unreadable), ..call.clone() }];
        let folder =
            paths::join(place.folder, option_value(arguments, &["-C", "--directory"]).unwrap_or("."));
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
        if own_file.is_some() || !overrides.is_empty() {
            vec![call.clone().standing_for(&steps)]
        } else {
            steps
        }
    }

    fn target(&self, run: &Run, target: &str) -> Vec<Step> {
        let Some(rule) = run.makefile.rules.get(target) else { return Vec::new() };
        let command = format!("make {}", quote(target));
        let call =
            Step { script: Some(target.to_owned()), ..Step::new(command, run.folder, Effect::Unknown) };
        let place = Place { folder: run.folder, package: None };
        self.enter(call, format!("make {}:{target}", run.folder), || {
            let mut recipe = Vec::new();
            for line in &rule.recipe {
                let expanded = run.makefile.expand(line, target, run.overrides);
                for line in expanded.text.lines() {
                    let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
                    let mut steps = self.shell(command, place);
                    if line[..line.len() - command.len()].contains('-')
                        || run.makefile.ignores_failures(target)
                    {
                        ignore_failures(&mut steps);
                    }
                    let shares_shell = run.makefile.rules.contains_key(".ONESHELL") && rule.recipe.len() > 1;
                    for step in steps.iter_mut().filter(|step| step.effect != Effect::Nothing) {
                        let needs_make = !expanded.is_certain || run.makefile.exports || shares_shell;
                        step.is_bound |=
                            rule.is_special || (needs_make && !step.command.starts_with("make "));
                    }
                    recipe.extend(steps);
                }
            }
            trust_name(target, &mut recipe);
            let prerequisites = rule.prerequisites.iter().flat_map(|name| self.target(run, name));
            prerequisites.chain(recipe).collect()
        })
    }
}
