//! `make`: which recipes its goals would run.

mod expansion;
mod makefile;
mod reading;
mod syntax;
mod text_functions;

use std::collections::{BTreeMap, BTreeSet};

use makefile::{Makefile, Rule, Variable};
use syntax::stem;

use super::run_line;
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::content::lines;
use crate::value::{HOLE, Value};
use crate::wildcard::PatternList;

const VALUE_OPTIONS: PatternList =
    "-C -E -f -I -o -W --directory --eval --file --makefile --include-dir --old-file --what-if";
/// The built-in variables of make whose values affect a verdict.
const BUILT_IN: [(&str, &str); 5] =
    [("MAKE", "make"), ("RM", "rm -f"), ("CC", "cc"), ("CXX", "g++"), ("AR", "ar")];
/// The shell variable that passes command-line variables to a nested make. Its name has a space, so no script
/// can set or read it.
const INHERITED: &str = "MAKEFLAGS overrides";

pub(super) fn run(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    if arguments.has("-n -q -t -h -v --just-print --recon --question --touch") {
        return None;
    }
    for folder in arguments.values("-C --directory") {
        analysis.change_folder(folder);
    }
    let file = match arguments.value("-f --file --makefile") {
        Some(name) => Some(analysis.script_at(&name.text)).filter(|file| !file.code.is_unknown())?,
        None => analysis.find_script(&["GNUmakefile", "makefile", "Makefile"], false)?,
    };
    let (mut settings, mut goals): (Vec<Value>, Vec<Value>) =
        arguments.operands.iter().cloned().partition(|word| word.text.contains('='));
    // The number after `-j` is no goal.
    goals.retain(|goal| goal.text.parse::<f32>().is_err());
    settings.splice(..0, analysis.state.variables.get(INHERITED).iter().flat_map(|values| values.to_vec()));
    let mut makefile = Makefile::default();
    let (cwd, named_goals) = (analysis.state.cwd.clone(), Value::joined(&goals, " ").text);
    let own = [("CURDIR", &*cwd), ("MAKEFILE_LIST", &file.path), ("MAKECMDGOALS", &named_goals)];
    for (name, value) in BUILT_IN.into_iter().chain(own) {
        makefile.variables.insert(name.into(), Variable::expanded(value));
    }
    for (name, value) in settings.iter().filter_map(|setting| setting.split_once('=')) {
        let name = name.trim_end_matches(':');
        makefile.variables.insert(name.into(), Variable::expanded(&value.text));
        makefile.overrides.insert(name.into());
        analysis.assign(name, value);
    }
    analysis.assign_all(INHERITED, settings);
    Some(analysis.in_script(&file, |analysis| {
        makefile.read(analysis, &file);
        for name in makefile.exported.clone() {
            let value = makefile.text(analysis, &format!("$({name})"));
            analysis.assign(&name, if value.is_empty() { Value::unknown() } else { Value::known(&value) });
        }
        if goals.is_empty() {
            goals.extend(default_goal(analysis, &mut makefile).as_deref().map(Value::known));
        }
        let mut run = Run::new(makefile, arguments.has("-B --always-make"));
        for goal in &goals {
            run.make(analysis, &goal.text, true);
        }
        run.output
    }))
}

fn default_goal(analysis: &mut Analysis, makefile: &mut Makefile) -> Option<String> {
    if makefile.variables.contains_key(".DEFAULT_GOAL") {
        return Some(makefile.text(analysis, "$(.DEFAULT_GOAL)").trim().to_owned());
    }
    let rules = makefile.rules.iter().filter(|rule| rule.assignment.is_none());
    let is_ordinary =
        |target: &&String| (!target.starts_with('.') || target.contains('/')) && !target.contains('%');
    rules.flat_map(|rule| &rule.targets).find(is_ordinary).cloned()
}

/// The steps that it takes to copy a rule's prerequisites and assignment for one target.
fn cost_of_applying(rule: &Rule, stem: &str) -> usize {
    let names = rule.prerequisites.iter().map(|name| 1 + (name.len() + stem.len()) / 64);
    names.sum::<usize>() + rule.assignment.as_ref().map_or(0, String::len) / 64
}

struct Run {
    makefile: Makefile,
    /// The indexes of the rules that name each target or pattern.
    rules: BTreeMap<String, Vec<usize>>,
    /// The keys of `rules` that hold a `%`.
    patterns: Vec<String>,
    phony: BTreeSet<String>,
    makes_all: bool,
    made: BTreeSet<String>,
    output: Value,
}

impl Run {
    fn new(makefile: Makefile, makes_all: bool) -> Self {
        let (mut rules, mut phony) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (index, rule) in makefile.rules.iter().enumerate() {
            for target in &rule.targets {
                rules.entry(target.clone()).or_default().push(index);
                if target == ".PHONY" {
                    phony.extend(rule.prerequisites.iter().cloned());
                }
            }
        }
        let patterns = rules.keys().filter(|target| target.contains('%')).cloned().collect();
        Self { makefile, rules, patterns, phony, makes_all, made: BTreeSet::new(), output: Value::default() }
    }

    /// The rules for a target, and what `%` stands for in them.
    fn rules_for<'t>(&self, target: &'t str, is_goal: bool) -> (Vec<usize>, &'t str) {
        let mut own = self.rules.get(target).cloned().unwrap_or_default();
        let has_recipe = |index: &usize| !self.makefile.rules[*index].recipe.is_empty();
        // Pattern rules for files only compile them, often hundreds of times, so they are not followed.
        if own.iter().any(has_recipe) || self.phony.contains(target) || target.contains('.') && !is_goal {
            return (own, "");
        }
        let patterns = self.patterns.iter().map(|pattern| (pattern, &self.rules[pattern]));
        let patterns =
            patterns.filter(|(pattern, rules)| (is_goal || *pattern != "%") && rules.iter().any(has_recipe));
        let matching = patterns.filter_map(|(pattern, rules)| Some((stem(pattern, target)?, rules)));
        let Some((stem, rules)) = matching.min_by_key(|(stem, _)| stem.len()) else { return (own, "") };
        own.extend(rules.iter().copied().find(has_recipe));
        (own, stem)
    }

    fn make(&mut self, analysis: &mut Analysis, target: &str, is_goal: bool) {
        if target.contains(HOLE)
            || !analysis.spend(2 + self.patterns.len() / 16)
            || !self.made.insert(target.to_owned())
        {
            return;
        }
        let (rules, stem) = self.rules_for(target, is_goal);
        let (mut prerequisites, mut outer_variables) = (Vec::new(), None);
        for &index in &rules {
            let rule = &self.makefile.rules[index];
            if !analysis.spend(cost_of_applying(rule, stem)) {
                return;
            }
            prerequisites
                .extend(rule.prerequisites.iter().map(|prerequisite| prerequisite.replacen('%', stem, 1)));
            if let Some((assignment, file)) =
                rule.assignment.clone().map(|assignment| (assignment, rule.file.clone()))
            {
                analysis.spend(self.makefile.variables.len() / 4);
                outer_variables.get_or_insert_with(|| self.makefile.variables.clone());
                self.makefile.statement(analysis, &assignment, &file);
            }
        }
        for prerequisite in &prerequisites {
            analysis.nested(|analysis| self.make(analysis, prerequisite, false));
        }
        let is_forced = self.makes_all || self.phony.contains(target);
        let is_there = !rules.is_empty() && !is_forced && analysis.kind(target).is_some();
        if !is_there || !prerequisites.is_empty() {
            let (first, all) = (prerequisites.first().map_or("", String::as_str), prerequisites.join(" "));
            for (name, value) in [("@", target), ("*", stem), ("<", first), ("^", &all)] {
                self.makefile.variables.insert(name.into(), Variable::expanded(value));
            }
            // File times are not compared. A target that exists is usually up to date, so its recipe counts
            // as unlikely.
            let flow = analysis.flow;
            analysis.flow.unlikely_turns += u16::from(is_there);
            for index in rules {
                if !analysis.spend(1 + self.makefile.rules[index].recipe.len() / 16) {
                    break;
                }
                self.run_recipe(analysis, index);
            }
            analysis.flow = flow;
        }
        if let Some(variables) = outer_variables {
            self.makefile.variables = variables;
        }
    }

    fn run_recipe(&mut self, analysis: &mut Analysis, index: usize) {
        let rule = &self.makefile.rules[index];
        let (recipe, file) = (rule.recipe.join("\n"), rule.file.clone());
        let text = self.makefile.command(analysis, &recipe).replace("\\\n\t", "\\\n");
        let commands = lines(&text).map(|(_, line)| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
        let mut commands: Vec<String> = commands.filter(|line| !line.is_empty()).map(str::to_owned).collect();
        if self.rules.contains_key(".ONESHELL") {
            commands = vec![commands.join("\n")];
        }
        for command in commands {
            self.output.append(&analysis.in_part_of_script(&file, |analysis| run_line(analysis, &command)));
        }
    }
}
