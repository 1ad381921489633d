//! A Makefile's rules and variables. `make -n` is no way to learn them, since it runs `$(shell …)`.

use std::cell::Cell;
use std::collections::BTreeMap;

use ccaudit_config::Position;

use crate::project::Project;

/// In the order in which make looks for them.
pub(crate) const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Stands for text that only running make would tell.
pub(crate) const UNKNOWN: &str = "${_}";
const MAX_INCLUDES: usize = 32;
const MAX_EXPANSIONS: usize = 500;

#[derive(Default)]
pub(crate) struct Rule {
    pub(crate) prerequisites: Vec<String>,
    pub(crate) recipe: Vec<String>,
    /// It has variables of its own, or a part of it stands in a conditional.
    pub(crate) is_special: bool,
}

#[derive(Clone, Default)]
struct Variable {
    value: String,
    /// It is set in a conditional, and `value` holds what all the branches give it.
    is_uncertain: bool,
}

#[derive(Default)]
pub(crate) struct Makefile {
    pub(crate) rules: BTreeMap<String, Rule>,
    /// In the order of the file, so the first is the default.
    pub(crate) targets: Vec<String>,
    /// It exports variables, which a command would lack outside make.
    pub(crate) exports: bool,
    variables: BTreeMap<String, Variable>,
    includes: usize,
}

/// A line of a recipe as the shell gets it.
pub(crate) struct Expanded {
    pub(crate) text: String,
    pub(crate) is_certain: bool,
}

struct Expansion<'a> {
    target: &'a str,
    overrides: &'a [(&'a str, &'a str)],
    count: Cell<usize>,
    is_certain: Cell<bool>,
}

impl Makefile {
    pub(crate) fn read(project: &Project, folder: &str, name: &str) -> Self {
        let mut makefile = Self::default();
        makefile.include(project, folder, name);
        makefile
    }

    fn include(&mut self, project: &Project, folder: &str, name: &str) {
        self.includes += 1;
        let Some(source) = project.source(folder, name).filter(|_| self.includes <= MAX_INCLUDES) else {
            return;
        };
        let (mut current, mut conditionals) = (Vec::<String>::new(), 0usize);
        let mut lines = joined_lines(&source.text).into_iter();
        while let Some((number, line)) = lines.next() {
            if let Some(command) = line.strip_prefix('\t').filter(|_| !current.is_empty()) {
                for target in &current {
                    let rule = self.rules.entry(target.clone()).or_default();
                    rule.recipe.push(command.to_owned());
                    rule.is_special |= conditionals > 0;
                }
                continue;
            }
            let code = line.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = code.split_once([' ', '\t', '(']).unwrap_or((code, ""));
            match keyword {
                "" | "else" | "unexport" | "undefine" | "vpath" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditionals += 1,
                "endif" => conditionals = conditionals.saturating_sub(1),
                "define" => {
                    let body =
                        lines.by_ref().map(|(_, line)| line).take_while(|it| !it.trim().starts_with("endef"));
                    let value = body.collect::<Vec<_>>().join("\n");
                    self.assign(rest.trim_end_matches(['=', ' ']), &value, conditionals > 0);
                }
                "include" | "-include" | "sinclude" => {
                    for file in self.expand(rest, "", &[]).text.split_whitespace() {
                        self.include(project, folder, file);
                    }
                }
                "export" | "override" => {
                    self.exports |= keyword == "export";
                    if let Some((name, value)) = rest.split_once('=') {
                        self.assign(name, value, conditionals > 0);
                    }
                }
                _ => match separator(code).map(|at| code.split_at(at)) {
                    Some((targets, rest)) if !rest.trim_start_matches(':').starts_with('=') => {
                        current = self.add_rule(targets, rest.trim_start_matches(':'));
                    }
                    Some((name, value)) => {
                        current.clear();
                        self.assign(name, &value.trim_start_matches(':')[1..], conditionals > 0);
                    }
                    None if code.starts_with('$') || self.variables.contains_key(".RECIPEPREFIX") => {}
                    None => {
                        let (message, hint) =
                            ("this is no rule and no variable", "start a recipe's lines with a tab");
                        project.report(source.error(Position::line(number), message, hint));
                        // Make refuses the whole file.
                        *self = Self { includes: MAX_INCLUDES, ..Self::default() };
                        return;
                    }
                },
            }
        }
    }

    /// `name` ends in the first half of an operator such as `+=`.
    fn assign(&mut self, name: &str, value: &str, is_conditional: bool) {
        let value = if name.ends_with('!') { UNKNOWN } else { value.trim() };
        let plain_name = name.trim_end_matches(['+', '?', '!', ':']).trim();
        if name.ends_with('?') && self.variables.contains_key(plain_name) {
            return;
        }
        let variable = self.variables.entry(plain_name.to_owned()).or_default();
        let earlier = std::mem::take(&mut variable.value);
        let value = value.replace(&format!("$({plain_name})"), &earlier);
        // A second branch may give another program, but most often it gives more options.
        let adds = name.ends_with('+') || (is_conditional && value.starts_with('-'));
        variable.value = if adds { format!("{earlier} {value}") } else { value };
        variable.is_uncertain |= is_conditional;
    }

    fn add_rule(&mut self, targets: &str, rest: &str) -> Vec<String> {
        let words = |text| self.expand(text, "", &[]).text.split_whitespace().map(str::to_owned).collect();
        let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
        let (targets, prerequisites): (Vec<String>, Vec<String>) = (words(targets), words(needs));
        let own_variable = needs.split_once('=');
        if let Some((name, value)) = own_variable {
            self.assign(name.trim_start().trim_start_matches("export "), value, true);
        }
        self.exports |= targets.iter().any(|target| target == ".EXPORT_ALL_VARIABLES");
        for target in &targets {
            if !self.rules.contains_key(target) && !target.starts_with('.') {
                self.targets.push(target.clone());
            }
            let rule = self.rules.entry(target.clone()).or_default();
            rule.is_special |= own_variable.is_some();
            if own_variable.is_none() {
                rule.prerequisites.extend(prerequisites.iter().filter(|it| *it != "|").cloned());
            }
            rule.recipe.extend((!command.trim().is_empty()).then(|| command.to_owned()));
        }
        targets
    }

    /// Whether make goes on after any failure in this target's recipe.
    pub(crate) fn ignores_failures(&self, target: &str) -> bool {
        let listed = self.rules.get(".IGNORE").map(|rule| &rule.prerequisites);
        listed.is_some_and(|targets| targets.is_empty() || targets.iter().any(|it| it == target))
    }

    /// `overrides` are the variables on make's command line.
    pub(crate) fn expand(&self, text: &str, target: &str, overrides: &[(&str, &str)]) -> Expanded {
        let expansion = Expansion { target, overrides, count: Cell::new(0), is_certain: Cell::new(true) };
        let text = self.substitute(text, &expansion);
        Expanded { is_certain: expansion.is_certain.get() && !text.contains(UNKNOWN), text }
    }

    fn substitute(&self, text: &str, expansion: &Expansion) -> String {
        let (mut result, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            result += before;
            let (name, length) = reference(after);
            result += &self.value(name, expansion);
            rest = &after[length..];
        }
        result + rest
    }

    fn value(&self, name: &str, expansion: &Expansion) -> String {
        expansion.count.set(expansion.count.get() + 1);
        if expansion.count.get() > MAX_EXPANSIONS {
            return UNKNOWN.to_owned();
        }
        if let Some((_, value)) = expansion.overrides.iter().find(|(it, _)| *it == name) {
            return (*value).to_owned();
        }
        if let Some(variable) = self.variables.get(name) {
            expansion.is_certain.set(expansion.is_certain.get() && !variable.is_uncertain);
            return self.substitute(&variable.value, expansion);
        }
        let built_in = match name {
            "$" => "$",
            "@" => expansion.target,
            "MAKE" => "make",
            "CC" => "cc",
            "CXX" => "g++",
            "RM" => "rm -f",
            "CURDIR" | "PWD" => {
                expansion.is_certain.set(false);
                "."
            }
            "HOME" | "PATH" => UNKNOWN,
            // A variable that nothing sets is there for the user, as in `make test ARGS=-x`.
            _ if name.chars().all(|it| it.is_alphanumeric() || it == '_') => "",
            _ => UNKNOWN,
        };
        built_in.to_owned()
    }
}

/// The name in a reference that follows a `$`, and the reference's length.
fn reference(text: &str) -> (&str, usize) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        other => {
            let length = other.map_or(0, char::len_utf8);
            return (&text[..length], length);
        }
    };
    let mut depth = 0;
    for (at, next) in text.char_indices() {
        depth += i32::from(next == open) - i32::from(next == close);
        if depth == 0 {
            return (&text[1..at], at + 1);
        }
    }
    (text, text.len())
}

/// The first `:` or `=` outside a reference.
fn separator(line: &str) -> Option<usize> {
    let mut start = 0;
    loop {
        let at = start + line[start..].find([':', '=', '$'])?;
        if !line[at..].starts_with('$') {
            return Some(at);
        }
        start = at + 1 + reference(&line[at + 1..]).1;
    }
}

/// Each line with its number and with the lines that a backslash joins to it.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match lines.last_mut() {
            Some((_, last)) if last.ends_with('\\') => {
                last.pop();
                last.truncate(last.trim_end_matches(' ').len());
                *last += " ";
                *last += line.trim_start();
            }
            _ => lines.push((index + 1, line.to_owned())),
        }
    }
    lines
}
