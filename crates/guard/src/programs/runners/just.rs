//! `just`: the recipes in a justfile, with their dependencies, parameters and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{environment, output_of};
use crate::analysis::{Analysis, Script};
use crate::arguments::Arguments;
use crate::content::{Format, format_of, lines};
use crate::places::parent;
use crate::value::{HOLE, Value};
use crate::wildcard::PatternList;

const VALUE_OPTIONS: PatternList =
    "-f -d -E --justfile --working-directory --dotenv-path --dotenv-filename --shell --shell-arg --color";
const READ_ONLY_OPTIONS: PatternList = "-n -l -s -e -h -V --list --show --edit --summary --dump --json --evaluate --variables --groups \
    --fmt --init --usage --choose --completions";
const FILE_NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];
/// Attributes that limit a recipe to some operating systems, each with whether we are running on that system.
const SYSTEMS: [(&str, bool); 4] = [
    ("unix", cfg!(unix)),
    ("linux", cfg!(target_os = "linux")),
    ("macos", cfg!(target_os = "macos")),
    ("windows", cfg!(windows)),
];

struct Recipe {
    /// The tokens between the recipe's name and its colon.
    parameters: Vec<String>,
    /// The tokens after the colon.
    dependencies: Vec<String>,
    attributes: Vec<String>,
    body: String,
    file: Script,
}

#[derive(Default)]
struct Justfile {
    recipes: BTreeMap<String, Rc<Recipe>>,
    default: Option<String>,
    aliases: BTreeMap<String, String>,
    /// Each module's name, and the paths that its file may have.
    modules: BTreeMap<String, Vec<String>>,
    expressions: BTreeMap<String, Vec<String>>,
    values: BTreeMap<String, String>,
    exported: Vec<String>,
    settings: BTreeMap<String, String>,
    /// The recipes that have run, with their arguments. `just` runs each such pair once.
    done: BTreeSet<(String, Vec<String>)>,
    folder: String,
    invocation_folder: String,
    skips_dependencies: bool,
    output: Value,
}

/// The values of a recipe's parameters.
type Scope = BTreeMap<String, String>;

pub(super) fn run(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    // `--set name value` is the same as `name=value`.
    let mut words = words.to_vec();
    let mut values = BTreeMap::new();
    while let Some(at) = words.iter().position(|word| word.text == "--set").filter(|at| at + 2 < words.len())
    {
        values.insert(words[at + 1].text.to_string(), words[at + 2].text.to_string());
        words.drain(at..at + 3);
    }
    let arguments = Arguments::leading(&words, VALUE_OPTIONS);
    if arguments.has(READ_ONLY_OPTIONS) {
        return None;
    }
    let file = match arguments.value("-f --justfile") {
        Some(name) => Some(analysis.script_at(&name.text)).filter(|file| !file.code.is_unknown())?,
        None => analysis.find_script(FILE_NAMES, true)?,
    };
    let mut words = arguments.operands.iter().map(|word| word.text.as_str()).peekable();
    while let Some((name, value)) =
        words.next_if(|word| word.contains('=')).and_then(|word| word.split_once('='))
    {
        values.insert(name.to_owned(), value.to_owned());
    }
    let mut words: Vec<String> = words.map(str::to_owned).collect();
    if let Some((module, recipe)) = words.first().cloned().as_ref().and_then(|it| it.split_once("::")) {
        words.splice(..1, [module.to_owned(), recipe.to_owned()]);
    }
    let folder = arguments.value("-d --working-directory").map(|folder| analysis.absolute(&folder.text));
    let justfile = Justfile { values, skips_dependencies: arguments.has("--no-deps"), ..Justfile::default() };
    Some(analysis.in_script(&file, |analysis| justfile.run(analysis, &file, folder, &words)))
}

impl Justfile {
    fn run(
        mut self,
        analysis: &mut Analysis,
        file: &Script,
        folder: Option<String>,
        mut words: &[String],
    ) -> Value {
        self.invocation_folder = analysis.state.cwd.clone();
        self.folder = parent(&file.path).to_owned();
        self.read(analysis, file);
        analysis.change_folder(&Value::known(folder.as_ref().unwrap_or(&self.folder)));
        if let Some(folder) = self.settings.get("working-directory") {
            analysis.change_folder(&Value::known(unquoted(folder)));
        }
        let exports_all = self.is_set("export");
        for name in
            if exports_all { self.expressions.keys().cloned().collect() } else { self.exported.clone() }
        {
            let value = self.variable(analysis, &name);
            analysis.assign(&name, Value::known(&value));
        }
        if let Some(name) = self.default.clone().filter(|_| words.is_empty()) {
            self.recipe(analysis, &name, &[]);
        }
        while let [name, rest @ ..] = words {
            if let Some(paths) = self.modules.get(name) {
                let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
                analysis.state.cwd.clone_from(&self.folder);
                let Some(module) = analysis.find_script(&paths, false) else { break };
                return analysis
                    .in_script(&module, |analysis| Self::default().run(analysis, &module, None, rest));
            }
            words = &rest[self.recipe(analysis, name, rest)..];
        }
        self.output
    }

    fn is_set(&self, setting: &str) -> bool {
        self.settings.get(setting).is_some_and(|value| value != "false")
    }

    fn read(&mut self, analysis: &mut Analysis, file: &Script) {
        let mut lines = lines(&file.code.text).map(|(_, line)| line).peekable();
        let mut attributes = Vec::new();
        while let Some(line) = lines.next()
            && analysis.spend(1 + line.len() / 16)
        {
            let mut body = String::new();
            while let Some(below) =
                lines.next_if(|line| line.is_empty() || line.starts_with([' ', '\t', '}', ')']))
            {
                body.extend([below, "\n"]);
            }
            analysis.spend(body.len() / 64);
            let owned = tokens(line.trim_start_matches('@'));
            let words: Vec<&str> = owned.iter().map(String::as_str).collect();
            match words[..] {
                [] => continue,
                ["[", ..] => {
                    attributes.extend(owned);
                    continue;
                }
                ["alias", alias, ":=", name] => {
                    self.aliases.insert(alias.into(), name.into());
                }
                ["set", name] | ["set", name, ":=", ..] => {
                    self.settings.insert(name.into(), words.get(3).copied().unwrap_or_default().into());
                }
                ["import", path] | ["import", "?", path] => {
                    let imported = analysis.script_at(&format!("{}/{}", parent(&file.path), unquoted(path)));
                    analysis.nested(|analysis| self.read(analysis, &imported));
                }
                ["mod", ..] if !words.contains(&":") => {
                    let mut named = words[1..].iter().filter(|word| **word != "?");
                    let (name, path) = (named.next().unwrap_or(&""), named.next().map(|it| unquoted(it)));
                    let stem = path.unwrap_or(name).trim_end_matches(".just");
                    let paths = [".just", "/mod.just", "/justfile"].map(|ending| format!("{stem}{ending}"));
                    self.modules.insert((*name).into(), paths.into());
                }
                [name, ":=", ..] | ["export", name, ":=", ..] => {
                    let is_exported = words[1] != ":=";
                    if is_exported {
                        self.exported.push(name.to_owned());
                    }
                    let expression = [&owned[2 + usize::from(is_exported)..], &tokens(&body)].concat();
                    self.expressions.insert(name.into(), expression);
                }
                [name, ..] if let Some(colon @ 1..) = words.iter().position(|word| *word == ":") => {
                    let mut systems =
                        SYSTEMS.iter().filter(|(system, _)| attributes.iter().any(|named| named == system));
                    if systems.clone().next().is_none() || systems.any(|(_, is_this)| *is_this) {
                        if self.default.is_none() || attributes.iter().any(|it| it == "default") {
                            self.default = Some(name.into());
                        }
                        let (parameters, dependencies) =
                            (owned[1..colon].to_vec(), owned[colon + 1..].to_vec());
                        let (attributes, file) = (attributes.clone(), file.clone());
                        let recipe = Recipe { parameters, dependencies, attributes, body, file };
                        self.recipes.insert(name.into(), Rc::new(recipe));
                    }
                }
                _ => {}
            }
            attributes.clear();
        }
    }

    /// Runs a recipe, and returns how many of the words it took as its arguments.
    fn recipe(&mut self, analysis: &mut Analysis, name: &str, words: &[String]) -> usize {
        let name = self.aliases.get(name).map_or(name, String::as_str).to_owned();
        let Some(recipe) = self.recipes.get(&name).cloned() else { return words.len() };
        let tokens = recipe.parameters.len() + recipe.attributes.len();
        if !analysis.spend(10 + tokens + recipe.body.len() / 16) {
            return words.len();
        }
        let (mut scope, mut taken, mut positional) = (Scope::new(), 0, Vec::new());
        let (mut rest, mut exported) = (&recipe.parameters[..], BTreeSet::new());
        while !rest.is_empty() {
            let is_variadic = take_token(&mut rest, "+") || take_token(&mut rest, "*");
            let is_exported = take_token(&mut rest, "$") || self.is_set("export");
            let Some((parameter, after)) = rest.split_first() else { break };
            rest = after;
            let default = take_token(&mut rest, "=").then(|| self.operand(analysis, &mut rest, &scope));
            let given = &words[taken..if is_variadic { words.len() } else { words.len().min(taken + 1) }];
            taken += given.len();
            // `just` runs nothing if a required argument is missing.
            let values = match (given, default) {
                ([], None) if !is_variadic => return words.len(),
                ([], default) => Vec::from_iter(default),
                _ => given.to_vec(),
            };
            positional.extend(values.iter().map(|value| Value::known(value)));
            if is_exported {
                exported.insert(parameter);
            }
            scope.insert(parameter.clone(), values.join(" "));
        }
        if self.done.insert((name, words[..taken].to_vec())) {
            analysis.nested(|analysis| {
                let (before, after) = recipe.dependencies.split_at(
                    recipe.dependencies.iter().position(|it| it == "&&").unwrap_or(recipe.dependencies.len()),
                );
                self.dependencies(analysis, before, &scope);
                let output = analysis.in_subshell(|analysis| {
                    for name in &exported {
                        analysis.assign(name, Value::known(&scope[*name]));
                    }
                    analysis.in_part_of_script(&recipe.file, |analysis| {
                        self.body(analysis, &recipe, &scope, &positional)
                    })
                });
                self.output.append(&output);
                self.dependencies(analysis, after, &scope);
            });
        }
        taken
    }

    fn dependencies(&mut self, analysis: &mut Analysis, mut rest: &[String], scope: &Scope) {
        while let [first, after @ ..] = rest
            && !self.skips_dependencies
            && analysis.spend(1)
        {
            rest = after;
            let (mut name, mut arguments) = (first, Vec::new());
            if let ("(", [inner, after @ ..]) = (first.as_str(), rest) {
                (name, rest) = (inner, after);
                while !rest.is_empty() && !take_token(&mut rest, ")") && analysis.spend(1) {
                    arguments.push(self.expression(analysis, &mut rest, scope));
                }
            }
            self.recipe(analysis, name, &arguments);
        }
    }

    fn body(
        &mut self,
        analysis: &mut Analysis,
        recipe: &Recipe,
        scope: &Scope,
        positional: &[Value],
    ) -> Value {
        let has = |attribute: &str| recipe.attributes.iter().position(|it| it == attribute);
        if has("no-cd").is_some() {
            analysis.state.cwd.clone_from(&self.invocation_folder);
        } else if let Some(folder) = has("working-directory").and_then(|at| recipe.attributes.get(at + 2)) {
            analysis.change_folder(&Value::known(unquoted(folder)));
        }
        let passes_arguments = self.is_set("positional-arguments") || has("positional-arguments").is_some();
        let positional = if passes_arguments { positional } else { &[] };
        let body = recipe.body.trim_start_matches('\n');
        let indent = &body[..body.len() - body.trim_start_matches([' ', '\t']).len()];
        let body: String =
            body.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        let mut pieces = body.split("{{");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // `{{{{` is the escape for two literal braces.
            let (code, after) = piece.split_once("}}").unwrap_or(("", piece));
            let value = self.expression(analysis, &mut &tokens(code)[..], scope);
            text.extend([&value, after]);
        }
        if text.starts_with("#!") || has("script").is_some() {
            return match format_of("", &text) {
                Some(Format::Code(language)) => analysis.run_code(language, &Value::known(&text), positional),
                Some(Format::PowerShell) => analysis.powershell(&Value::known(&text)),
                None if text.starts_with("#!") => Value::unknown(),
                _ => analysis.run_recipe(&Value::known(&text), positional),
            };
        }
        let commands = lines(&text).map(|(_, line)| Value::known(line.trim_start_matches(['@', '-'])));
        Value::joined(&commands.map(|line| analysis.run_recipe(&line, positional)).collect::<Vec<_>>(), "")
    }

    fn variable(&mut self, analysis: &mut Analysis, name: &str) -> String {
        if !self.values.contains_key(name) {
            // The placeholder stops a variable that refers to itself from recursing for ever.
            self.values.insert(name.to_owned(), HOLE.into());
            if let Some(expression) = self.expressions.get(name).cloned() {
                let value = self.expression(analysis, &mut &expression[..], &Scope::new());
                self.values.insert(name.to_owned(), value);
            }
        }
        self.values[name].clone()
    }

    /// Takes one expression from the start of `rest`.
    fn expression(&mut self, analysis: &mut Analysis, rest: &mut &[String], scope: &Scope) -> String {
        let mut value = self.operand(analysis, rest, scope);
        while let Some((_, joint)) =
            [("+", ""), ("/", "/")].into_iter().find(|(sign, _)| take_token(rest, sign))
        {
            value.extend([joint, &self.operand(analysis, rest, scope)]);
        }
        value
    }

    fn operand(&mut self, analysis: &mut Analysis, rest: &mut &[String], scope: &Scope) -> String {
        let Some((first, after)) = rest.split_first() else { return String::new() };
        *rest = after;
        let value = analysis.nested(|analysis| match first.as_str() {
            "(" | "{" => {
                let value = self.expression(analysis, rest, scope);
                if !take_token(rest, ")") {
                    take_token(rest, "}");
                }
                value
            }
            "/" => format!("/{}", self.operand(analysis, rest, scope)),
            "if" => self.conditional(analysis, rest, scope),
            text if text.starts_with(['"', '\'']) => unquoted(text).to_owned(),
            command if command.starts_with('`') => output_of(analysis, unquoted(command)),
            name if take_token(rest, "(") => {
                let mut arguments = Vec::new();
                while !rest.is_empty() && !take_token(rest, ")") && analysis.spend(1) {
                    arguments.push(self.expression(analysis, rest, scope));
                    take_token(rest, ",");
                }
                self.function(analysis, name, &arguments)
            }
            name => scope.get(name).cloned().unwrap_or_else(|| self.variable(analysis, name)),
        });
        value.filter(|value| analysis.spend(value.len() / 16)).unwrap_or_else(|| HOLE.into())
    }

    fn conditional(&mut self, analysis: &mut Analysis, rest: &mut &[String], scope: &Scope) -> String {
        let left = self.expression(analysis, rest, scope);
        let operator = ["==", "!=", "=~"].into_iter().find(|operator| take_token(rest, operator));
        let right = self.expression(analysis, rest, scope);
        let then = self.operand(analysis, rest, scope);
        take_token(rest, "else");
        let otherwise = self.operand(analysis, rest, scope);
        match operator {
            _ if left.contains(HOLE) || right.contains(HOLE) => HOLE.into(),
            Some(operator @ ("==" | "!=")) if (left == right) == (operator == "==") => then,
            Some("==" | "!=") => otherwise,
            _ => HOLE.into(),
        }
    }

    fn function(&self, analysis: &Analysis, name: &str, arguments: &[String]) -> String {
        // Each `…_directory` function also has the short name `…_dir`.
        match (name.trim_end_matches("ectory"), arguments) {
            ("env" | "env_var" | "env_var_or_default", [variable, default @ ..]) => {
                environment(analysis, variable).or(default.first().cloned()).unwrap_or_else(|| HOLE.into())
            }
            ("justfile_dir" | "source_dir", _) => self.folder.clone(),
            ("invocation_dir", _) => self.invocation_folder.clone(),
            ("home_dir", _) => analysis.variable("HOME").text.into(),
            ("parent_dir", [path]) => parent(path).into(),
            ("quote", [text]) => super::quoted(text),
            ("join", _) => arguments.join("/"),
            _ => HOLE.into(),
        }
    }
}

/// Consumes the next token if it is `token`, and returns whether it did.
fn take_token(rest: &mut &[String], token: &str) -> bool {
    let is_next = rest.first().is_some_and(|first| first == token);
    *rest = &rest[usize::from(is_next)..];
    is_next
}

fn unquoted(token: &str) -> &str {
    token.chars().next().map_or(token, |quote| token.trim_matches(quote))
}

/// Splits text into names, punctuation and strings. Strings keep their quotes.
fn tokens(text: &str) -> Vec<String> {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' | '`' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if is_in_name(first) => rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()),
            _ if [":=", "==", "!=", "=~", "&&"].iter().any(|sign| rest.starts_with(sign)) => 2,
            _ => first.len_utf8(),
        };
        if first != '#' && first != '\\' {
            tokens.push(rest[..length].to_owned());
        }
        rest = rest[length..].trim_start();
    }
    tokens
}
