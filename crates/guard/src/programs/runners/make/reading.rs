//! Reads a Makefile as GNU make does: assignments, conditions, includes and rules.

use super::makefile::{Makefile, Rule, Variable};
use super::syntax::{find_outside_brackets, first_word, without_comment};
use super::text_functions::files;
use crate::analysis::{Analysis, Script};
use crate::content::lines;
use crate::programs::runners::environment;
use crate::value::HOLE;

/// An `ifeq` or similar condition whose `endif` has not been reached yet.
struct Condition {
    /// The current branch may be taken, and so may those of all the conditions around it.
    is_active: bool,
    /// One of its branches is known to have been taken, so no later `else` is.
    was_taken: bool,
}

fn is_in_active_branch(conditions: &[Condition]) -> bool {
    conditions.last().is_none_or(|innermost| innermost.is_active)
}

impl Makefile {
    pub(super) fn read(&mut self, analysis: &mut Analysis, file: &Script) {
        let mut conditions: Vec<Condition> = Vec::new();
        let mut is_in_rule = false;
        let mut lines = lines(&file.code.text).map(|(_, line)| line);
        while let Some(whole) = lines.next()
            && analysis.spend(1 + whole.len() / 64)
        {
            let is_active = is_in_active_branch(&conditions);
            if let (Some(command), true) = (whole.strip_prefix('\t'), is_in_rule) {
                if let Some(rule) = self.rules.last_mut().filter(|_| is_active) {
                    rule.recipe.push(command.to_owned());
                }
                continue;
            }
            let line = whole.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
            let line = without_comment(&line).trim();
            let (word, rest) = first_word(line);
            match word {
                "" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let holds =
                        if is_active { self.evaluate_condition(analysis, word, rest) } else { Some(false) };
                    conditions
                        .push(Condition { is_active: holds != Some(false), was_taken: holds == Some(true) });
                }
                "else" if let Some(open) = conditions.pop() => {
                    let (word, rest) = first_word(rest);
                    let holds = match word {
                        _ if open.was_taken => Some(false),
                        "" => Some(true),
                        _ => self.evaluate_condition(analysis, word, rest),
                    };
                    let was_taken = open.was_taken || holds == Some(true);
                    let is_active = holds != Some(false) && is_in_active_branch(&conditions);
                    conditions.push(Condition { is_active, was_taken });
                }
                "endif" => {
                    conditions.pop();
                }
                "define" => {
                    let body: Vec<&str> =
                        lines.by_ref().take_while(|line| first_word(line.trim()).0 != "endef").collect();
                    if is_active {
                        let name = rest.trim_end_matches(['=', ':', '+', '?', ' ']);
                        self.set(analysis, name, "=", &body.join("\n"));
                    }
                }
                _ if !is_active => {}
                "include" | "-include" | "sinclude" => {
                    self.include(analysis, rest);
                    is_in_rule = false;
                }
                _ => is_in_rule = self.statement(analysis, line, file),
            }
        }
    }

    fn include(&mut self, analysis: &mut Analysis, names: &str) {
        for name in self.text(analysis, names).split_whitespace() {
            for path in files(analysis, name) {
                let file = analysis.script_at(&path);
                if file.code.is_unknown() {
                    self.is_partial = true;
                } else if !name.ends_with(".d") {
                    analysis.nested(|analysis| self.read(analysis, &file));
                }
            }
        }
    }

    /// Reads an assignment or a rule, and returns whether a recipe may follow.
    pub(super) fn statement(&mut self, analysis: &mut Analysis, line: &str, file: &Script) -> bool {
        let Some(at) = find_outside_brackets(line, &['=', ':']) else {
            match first_word(line) {
                ("export", names) => self.exported.extend(names.split_whitespace().map(str::to_owned)),
                // The line may still call `$(shell …)`.
                _ => {
                    self.expand(analysis, line);
                }
            }
            return false;
        };
        let after_colons = line[at..].trim_start_matches(':');
        if let Some(value) = after_colons.strip_prefix('=') {
            let name = line[..at].trim_end_matches(['+', '?', '!']);
            let operator = &line[name.len()..line.len() - value.len()];
            let name = self.text(analysis, name);
            let mut words = name.split_whitespace();
            let name = words.next_back().unwrap_or_default();
            for modifier in words {
                match modifier {
                    "export" => {
                        self.exported.insert(name.to_owned());
                    }
                    "override" => {
                        self.overrides.remove(name);
                    }
                    _ => {}
                }
            }
            self.set(analysis, name, operator, value.trim_start());
            return false;
        }
        let words =
            |text: String| text.split_whitespace().filter(|word| *word != "|").map(str::to_owned).collect();
        let targets = words(self.text(analysis, &line[..at]));
        let mut rule = Rule {
            targets,
            prerequisites: Vec::new(),
            recipe: Vec::new(),
            assignment: None,
            file: file.clone(),
        };
        match find_outside_brackets(after_colons, &['=', ';']).map(|at| after_colons.split_at(at)) {
            Some((_, rest)) if rest.starts_with('=') => {
                rule.assignment = Some(after_colons.trim().to_owned());
            }
            Some((prerequisites, command)) => {
                rule.prerequisites = words(self.text(analysis, prerequisites));
                rule.recipe.push(command[1..].to_owned());
            }
            None => rule.prerequisites = words(self.text(analysis, after_colons)),
        }
        self.rules.push(rule);
        true
    }

    fn set(&mut self, analysis: &mut Analysis, name: &str, operator: &str, value: &str) {
        let earlier = self.variables.get(name).cloned();
        let variable = match (operator, earlier) {
            _ if self.overrides.contains(name) => return,
            ("?=", earlier) if earlier.is_some() || environment(analysis, name).is_some() => return,
            ("+=", Some(Variable { text, is_expanded })) => {
                let added = if is_expanded { self.expand(analysis, value) } else { value.to_owned() };
                analysis.spend(text.len() / 64);
                Variable { text: format!("{text} {added}").into(), is_expanded }
            }
            ("!=", _) => Variable::expanded(&self.shell(analysis, value)),
            _ if operator.starts_with(':') => Variable::expanded(&self.expand(analysis, value)),
            _ => Variable { text: value.into(), is_expanded: false },
        };
        self.variables.insert(name.to_owned(), variable);
    }

    /// Whether a condition is true. `None` if that is unknown, in which case both branches are read.
    fn evaluate_condition(&mut self, analysis: &mut Analysis, test: &str, operands: &str) -> Option<bool> {
        let (left, right) = match operands.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            _ if test.ends_with("def") => (format!("$({operands})"), ""),
            Some(pair) => {
                let comma = find_outside_brackets(pair, &[','])?;
                (pair[..comma].to_owned(), &pair[comma + 1..])
            }
            None => {
                let mut quoted = operands.split(['"', '\'']);
                (quoted.nth(1)?.to_owned(), quoted.nth(1)?)
            }
        };
        let (left, right) = (self.text(analysis, &left), self.text(analysis, right));
        let wants_equal = test == "ifeq" || test == "ifndef";
        (!left.contains(HOLE) && !right.contains(HOLE)).then(|| (left.trim() == right.trim()) == wants_equal)
    }
}
