//! Reads a Makefile as GNU make does: variables, conditions, includes and rules.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{environment, output_of};
use crate::analysis::{Analysis, Script};
use crate::content::lines;
use crate::places::{file_name, normalize};
use crate::value::HOLE;
use crate::wildcard::is_pattern;

/// These marks surround the name of an unset variable in expanded text. Conditions treat the variable as
/// empty, which is the most likely case. Recipes treat it as unknown, since the environment may set it.
const UNSET_START: char = '\u{1}';
const UNSET_END: char = '\u{2}';

#[derive(Clone)]
pub(super) struct Variable {
    text: Rc<str>,
    /// The variable was set with `:=`, so its text is not expanded again.
    is_expanded: bool,
}

impl Variable {
    pub(super) fn expanded(text: &str) -> Self {
        Self { text: text.into(), is_expanded: true }
    }
}

pub(super) struct Rule {
    pub(super) targets: Vec<String>,
    pub(super) prerequisites: Vec<String>,
    pub(super) recipe: Vec<String>,
    /// An assignment that holds while these targets are made.
    pub(super) assignment: Option<String>,
    pub(super) file: Script,
}

#[derive(Default)]
pub(super) struct Makefile {
    pub(super) variables: BTreeMap<String, Variable>,
    /// The variables from the command line, which override the file's.
    pub(super) overrides: BTreeSet<String>,
    pub(super) exported: BTreeSet<String>,
    pub(super) rules: Vec<Rule>,
    /// An unreadable include or an `$(eval …)` may have set any variable.
    is_partial: bool,
}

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
            |text: String| text.split_whitespace().filter(|it| *it != "|").map(str::to_owned).collect();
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
        let (left, right) = match operands.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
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

    /// Expands text for make's own use.
    pub(super) fn text(&mut self, analysis: &mut Analysis, text: &str) -> String {
        let expanded = self.expand(analysis, text);
        expanded.split(UNSET_START).map(|piece| piece.rsplit(UNSET_END).next().unwrap_or_default()).collect()
    }

    /// Expands text for a shell.
    pub(super) fn command(&mut self, analysis: &mut Analysis, text: &str) -> String {
        analysis.state.has_unseen_assignments |= self.is_partial;
        self.expand(analysis, text).replace(UNSET_START, "${").replace(UNSET_END, "}")
    }

    fn shell(&mut self, analysis: &mut Analysis, text: &str) -> String {
        let command = self.command(analysis, text);
        output_of(analysis, &command)
    }

    fn expand(&mut self, analysis: &mut Analysis, mut text: &str) -> String {
        // Plain text costs steps too, since `$(foreach …)` or a rule with many targets repeats it.
        if !analysis.spend(text.len() / 64) {
            return HOLE.into();
        }
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded += before;
            let (reference, length) = match after.chars().next() {
                Some(open @ ('(' | '{')) => {
                    let close = if open == '(' { ')' } else { '}' };
                    let end = find_outside_brackets(&after[1..], &[close]).map_or(after.len(), |end| end + 1);
                    (&after[1..end], after.len().min(end + 1))
                }
                Some(letter) => (&after[..letter.len_utf8()], letter.len_utf8()),
                None => ("$", 0),
            };
            text = &after[length..];
            let value = analysis.nested(|analysis| self.reference(analysis, reference));
            match value.filter(|value| analysis.spend((value.len() + length) / 32)) {
                Some(value) => expanded += &value,
                None => return HOLE.into(),
            }
        }
        expanded + text
    }

    /// The value of `$(reference)`.
    fn reference(&mut self, analysis: &mut Analysis, reference: &str) -> String {
        if reference == "$" {
            return "$".into();
        } else if let Some(at) = find_outside_brackets(reference, &[' ', '\t', ':']) {
            let (name, rest) = (&reference[..at], &reference[at + 1..]);
            return match rest.split_once('=').filter(|_| reference[at..].starts_with(':')) {
                Some((old, new)) => {
                    let stem = if old.contains('%') { "" } else { "%" };
                    self.function(analysis, "patsubst", &format!("{stem}{old},{stem}{new},$({name})"))
                }
                None => self.function(analysis, name, rest.trim_start()),
            };
        }
        let name = self.text(analysis, reference);
        match self.variables.get(&name).cloned() {
            Some(Variable { text, is_expanded: true }) => text.to_string(),
            Some(Variable { text, .. }) => self.expand(analysis, &text),
            None if let Some(value) = environment(analysis, &name) => value,
            None if name.starts_with(char::is_alphabetic)
                && name.chars().all(|character| character.is_alphanumeric() || character == '_') =>
            {
                format!("{UNSET_START}{name}{UNSET_END}")
            }
            None if name.parse::<u8>().is_ok() => String::new(),
            None => HOLE.into(),
        }
    }

    fn function(&mut self, analysis: &mut Analysis, name: &str, text: &str) -> String {
        let (mut arguments, mut rest) = (Vec::new(), text);
        while let Some(comma) = find_outside_brackets(rest, &[',']) {
            arguments.push(&rest[..comma]);
            rest = &rest[comma + 1..];
        }
        arguments.push(rest);
        match (name, &arguments[..]) {
            ("shell", _) => self.shell(analysis, text),
            ("info" | "warning" | "error", _) => String::new(),
            ("eval", _) => {
                self.is_partial = true;
                String::new()
            }
            ("if", [condition, then, otherwise @ ..]) => match self.text(analysis, condition).trim() {
                "" => self.expand(analysis, &otherwise.join(",")),
                _ => self.expand(analysis, then),
            },
            ("or", _) => {
                let mut values = arguments.iter().map(|argument| self.text(analysis, argument.trim()));
                values.find(|value| !value.is_empty()).unwrap_or_default()
            }
            ("foreach", [variable, list, body]) => {
                let list = self.text(analysis, list);
                let each =
                    |word: &str| self.expand_with(analysis, &[(variable.trim().into(), word.into())], body);
                list.split_whitespace().map(each).collect::<Vec<_>>().join(" ")
            }
            ("call", [function, given @ ..]) => {
                let numbered = |index: usize| (index + 1).to_string();
                let values: Vec<_> = given
                    .iter()
                    .enumerate()
                    .map(|(index, argument)| (numbered(index), self.expand(analysis, argument)))
                    .collect();
                self.expand_with(analysis, &values, &format!("$({})", function.trim()))
            }
            _ => {
                let values: Vec<String> =
                    arguments.iter().map(|argument| self.text(analysis, argument)).collect();
                text_function(analysis, name, &values.iter().map(String::as_str).collect::<Vec<_>>())
            }
        }
    }

    /// Expands text with some variables set temporarily.
    fn expand_with(&mut self, analysis: &mut Analysis, values: &[(String, String)], text: &str) -> String {
        let mut outer = Vec::new();
        for (name, value) in values {
            outer.push((name, self.variables.insert(name.clone(), Variable::expanded(value))));
        }
        let expanded = self.expand(analysis, text);
        for (name, earlier) in outer {
            match earlier {
                Some(earlier) => self.variables.insert(name.clone(), earlier),
                None => self.variables.remove(name),
            };
        }
        expanded
    }
}

/// Evaluates the functions that work only on text and file names. Any other function's value is unknown.
fn text_function(analysis: &mut Analysis, name: &str, arguments: &[&str]) -> String {
    let list = arguments.last().copied().unwrap_or_default();
    let longest = arguments.iter().rev().skip(1).map(|it| it.len()).max().unwrap_or_default();
    let repeats =
        if name == "subst" { list.matches(arguments[0]).count() } else { list.split_whitespace().count() };
    if !analysis.spend(repeats.saturating_mul(longest) / 64) {
        return HOLE.into();
    }
    let each = |change: &mut dyn FnMut(&str) -> Option<String>| {
        list.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
    };
    let is_listed =
        |patterns: &str, word: &str| patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
    match (name, arguments) {
        ("subst", [old, new, _]) if !old.is_empty() => list.replace(old, new),
        ("addprefix", [prefix, _]) => each(&mut |word| Some(format!("{prefix}{word}"))),
        ("addsuffix", [suffix, _]) => each(&mut |word| Some(format!("{word}{suffix}"))),
        ("strip" | "sort", _) => each(&mut |word| Some(word.into())),
        ("firstword", _) => list.split_whitespace().next().unwrap_or_default().into(),
        ("lastword", _) => list.split_whitespace().last().unwrap_or_default().into(),
        _ if arguments.iter().any(|it| it.contains(HOLE)) => HOLE.into(),
        ("patsubst", [old, new, _]) => {
            each(&mut |word| Some(stem(old, word).map_or(word.into(), |stem| new.replacen('%', stem, 1))))
        }
        ("filter" | "filter-out", [patterns, _]) => {
            each(&mut |word| (is_listed(patterns, word) == (name == "filter")).then(|| word.into()))
        }
        ("findstring", [wanted, _]) => if list.contains(wanted) { *wanted } else { "" }.into(),
        ("dir", _) => each(&mut |word| Some(word.rfind('/').map_or("./", |slash| &word[..=slash]).into())),
        ("notdir", _) => each(&mut |word| Some(file_name(word).into())),
        ("abspath" | "realpath", _) => each(&mut |word| Some(normalize(&analysis.absolute(word)))),
        ("wildcard", _) => each(&mut |word| {
            let here = format!("{}/", analysis.state.cwd);
            let found = files(analysis, word);
            let names: Vec<&str> =
                found.iter().map(|path| path.strip_prefix(&here).unwrap_or(path)).collect();
            (!names.is_empty()).then(|| names.join(" "))
        }),
        _ => HOLE.into(),
    }
}

/// The files that exist and match a name or a wildcard.
fn files(analysis: &mut Analysis, name: &str) -> Vec<String> {
    let path = normalize(&analysis.absolute(name));
    let mut paths =
        if is_pattern(&path) && analysis.spend(200) { analysis.places.matches(&path) } else { vec![path] };
    paths.retain(|path| analysis.kind(path).is_some());
    paths
}

/// What `%` stands for, if the word matches the pattern.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let end = line.find([' ', '\t', '(']).unwrap_or(line.len());
    (&line[..end], line[end..].trim())
}

fn without_comment(line: &str) -> &str {
    &line[..find_outside_brackets(line, &['#'])
        .filter(|at| !line[..*at].ends_with('\\'))
        .unwrap_or(line.len())]
}

fn find_outside_brackets(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            _ if depth == 0 && wanted.contains(&character) => return Some(index),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
