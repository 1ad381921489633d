//! Parses a Makefile's rules and variables. We cannot ask `make -n`, because it runs `$(shell …)`.

use std::cell::Cell;
use std::collections::BTreeMap;

use ccaudit_config::Position;

use crate::limits::{MAX_MAKEFILE_MIB, MAX_SCRIPT_BYTES};
use crate::project::Project;

/// The names of a Makefile, in the order in which make looks for them.
pub(crate) const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// A placeholder for text that only running make would reveal.
pub(crate) const UNKNOWN: &str = "${_}";
const MAX_INCLUDES: usize = 32;
/// How many references are expanded in one line.
const MAX_EXPANSIONS: usize = 500;
/// Roughly how much memory a line or a word takes besides its text.
const BYTES_PER_STRING: usize = 48;

#[derive(Default)]
pub(crate) struct Rule {
    pub(crate) prerequisites: Vec<String>,
    pub(crate) recipe: Vec<String>,
    /// The rule has variables of its own or is partly inside a conditional, so its commands cannot run outside
    /// make.
    pub(crate) needs_make_state: bool,
}

#[derive(Clone, Default)]
struct Variable {
    value: String,
    /// The variable is set in a conditional, so `value` may not be the one that make uses.
    is_uncertain: bool,
}

#[derive(Default)]
pub(crate) struct Makefile {
    pub(crate) rules: BTreeMap<String, Rule>,
    /// The targets in the order of the file. The first is the default.
    pub(crate) targets: Vec<String>,
    /// The Makefile exports variables, which a command would lack outside make.
    pub(crate) exports: bool,
    variables: BTreeMap<String, Variable>,
    includes: usize,
    /// Roughly how much memory has been used. Reading stops once this is over the limit.
    bytes: usize,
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
    /// The total size of the variables that have been expanded.
    bytes: Cell<usize>,
    is_certain: Cell<bool>,
}

impl Makefile {
    pub(crate) fn read(project: &Project, folder: &str, name: &str) -> Self {
        let mut makefile = Self::default();
        makefile.include(project, folder, name);
        if makefile.is_too_large() {
            let message =
                format!("its rules and variables expand to more than the limit of {MAX_MAKEFILE_MIB} MiB");
            project.report_file(folder, name, message);
            return Self::default();
        }
        makefile
    }

    fn is_too_large(&self) -> bool {
        self.bytes > MAX_MAKEFILE_MIB << 20
    }

    /// Counts memory that is about to be used, and returns whether it is within the limit.
    fn reserve(&mut self, copies: usize, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(copies.saturating_mul(bytes));
        !self.is_too_large()
    }

    fn add_recipe_line(&mut self, targets: &[String], command: &str, is_conditional: bool) {
        if !self.reserve(targets.len(), command.len() + BYTES_PER_STRING) {
            return;
        }
        for target in targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.recipe.push(command.to_owned());
            rule.needs_make_state |= is_conditional;
        }
    }

    /// The words of a list of targets or files, with its variables expanded.
    fn expand_words(&mut self, text: &str) -> Vec<String> {
        let text = self.expand(text, "", &[]).text;
        if !self.reserve(1, text.len() + text.split_whitespace().count() * BYTES_PER_STRING) {
            return Vec::new();
        }
        text.split_whitespace().map(str::to_owned).collect()
    }

    fn include(&mut self, project: &Project, folder: &str, name: &str) {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return;
        }
        let Some(source) = project.source(folder, name) else { return };
        if !self.reserve(1, source.text.len() + source.text.lines().count() * BYTES_PER_STRING) {
            return;
        }
        // The targets that a line of a recipe belongs to, and the number of open `ifeq` blocks.
        let (mut current, mut conditionals) = (Vec::<String>::new(), 0usize);
        let mut lines = joined_lines(&source.text).into_iter();
        while let Some((number, line)) = lines.next()
            && !self.is_too_large()
        {
            if let Some(command) = line.strip_prefix('\t').filter(|_| !current.is_empty()) {
                self.add_recipe_line(&current, command, conditionals > 0);
                continue;
            }
            let code = line.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = code.split_once([' ', '\t', '(']).unwrap_or((code, ""));
            match keyword {
                "" | "else" | "unexport" | "undefine" | "vpath" => {}
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditionals += 1,
                "endif" => conditionals = conditionals.saturating_sub(1),
                "define" => {
                    let body = lines
                        .by_ref()
                        .map(|(_, line)| line)
                        .take_while(|line| !line.trim().starts_with("endef"));
                    let value = body.collect::<Vec<_>>().join("\n");
                    self.assign(rest.trim_end_matches(['=', ' ']), &value, conditionals > 0);
                }
                "include" | "-include" | "sinclude" => {
                    for file in self.expand_words(rest) {
                        self.include(project, folder, &file);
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
                        let (message, hint) = (
                            "this line is neither a rule nor a variable",
                            "start a recipe's lines with a tab",
                        );
                        project.report(source.error(Position::line(number), message, hint));
                        // Make refuses the whole file.
                        *self = Self { includes: MAX_INCLUDES, ..Self::default() };
                        return;
                    }
                },
            }
        }
    }

    /// Sets a variable. `name` includes the first character of an operator such as `+=`.
    fn assign(&mut self, name: &str, value: &str, is_conditional: bool) {
        let value = if name.ends_with('!') { UNKNOWN } else { value.trim() };
        let plain_name = name.trim_end_matches(['+', '?', '!', ':']).trim();
        if name.ends_with('?') && self.variables.contains_key(plain_name) {
            return;
        }
        let own_reference = format!("$({plain_name})");
        let earlier_length = self.variables.get(plain_name).map_or(0, |variable| variable.value.len());
        if !self.reserve(value.matches(&own_reference).count(), earlier_length) {
            return;
        }
        let variable = self.variables.entry(plain_name.to_owned()).or_default();
        let value = value.replace(&own_reference, &variable.value);
        // A second branch may give another program, but most often it gives more options.
        if name.ends_with('+') || (is_conditional && value.starts_with('-')) {
            variable.value.extend([" ", &value]);
        } else {
            variable.value = value;
        }
        variable.is_uncertain |= is_conditional;
    }

    fn add_rule(&mut self, targets: &str, rest: &str) -> Vec<String> {
        let (needs, command) = rest.split_once(';').unwrap_or((rest, ""));
        let (targets, prerequisites) = (self.expand_words(targets), self.expand_words(needs));
        let rule_bytes = prerequisites.iter().map(|name| name.len() + BYTES_PER_STRING).sum::<usize>();
        if !self.reserve(targets.len(), rule_bytes + size_of::<Rule>()) {
            return Vec::new();
        }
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
            rule.needs_make_state |= own_variable.is_some();
            if own_variable.is_none() {
                rule.prerequisites.extend(prerequisites.iter().filter(|word| *word != "|").cloned());
            }
        }
        if !command.trim().is_empty() {
            self.add_recipe_line(&targets, command, false);
        }
        targets
    }

    /// Whether make goes on after any failure in this target's recipe.
    pub(crate) fn ignores_failures(&self, target: &str) -> bool {
        let listed = self.rules.get(".IGNORE").map(|rule| &rule.prerequisites);
        listed.is_some_and(|targets| targets.is_empty() || targets.iter().any(|listed| listed == target))
    }

    /// Expands the variables in `text`. `overrides` are the variables on make's command line.
    pub(crate) fn expand(&self, text: &str, target: &str, overrides: &[(&str, &str)]) -> Expanded {
        let expansion = Expansion {
            target,
            overrides,
            count: Cell::new(0),
            bytes: Cell::new(0),
            is_certain: Cell::new(true),
        };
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
        if let Some((_, value)) = expansion.overrides.iter().find(|(overridden, _)| *overridden == name) {
            return (*value).to_owned();
        }
        if let Some(variable) = self.variables.get(name) {
            expansion.bytes.set(expansion.bytes.get() + variable.value.len());
            if expansion.bytes.get() > MAX_SCRIPT_BYTES {
                return UNKNOWN.to_owned();
            }
            if variable.is_uncertain {
                expansion.is_certain.set(false);
            }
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
            _ if name.chars().all(|character| character.is_alphanumeric() || character == '_') => "",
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
