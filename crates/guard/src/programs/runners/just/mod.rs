//! `just`: which recipes a command would run, with their dependencies and parameters.

mod expressions;
mod reading;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tokens::{take_token, tokens, unquoted};

use crate::analysis::{Analysis, Script};
use crate::arguments::Arguments;
use crate::content::{Format, format_of, lines};
use crate::places::parent;
use crate::value::Value;
use crate::wildcard::PatternList;

const VALUE_OPTIONS: PatternList =
    "-f -d -E --justfile --working-directory --dotenv-path --dotenv-filename --shell --shell-arg --color";
const READ_ONLY_OPTIONS: PatternList = "-n -l -s -e -h -V --list --show --edit --summary --dump --json --evaluate --variables --groups \
    --fmt --init --usage --choose --completions";
const FILE_NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];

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
    if let Some((module, recipe)) = words.first().cloned().as_ref().and_then(|word| word.split_once("::")) {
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
        self.invocation_folder = analysis.state.cwd.to_string();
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
                analysis.state.cwd = self.folder.as_str().into();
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
                    recipe
                        .dependencies
                        .iter()
                        .position(|token| token == "&&")
                        .unwrap_or(recipe.dependencies.len()),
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
        let has = |attribute: &str| recipe.attributes.iter().position(|named| named == attribute);
        if has("no-cd").is_some() {
            analysis.state.cwd = self.invocation_folder.as_str().into();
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
}
