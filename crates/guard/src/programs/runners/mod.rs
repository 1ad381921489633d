//! Programs that run a project's named tasks. Each finds the task as the real program would, and follows it.

mod just;
mod make;
mod packages;
mod taskfile;

use std::path::Path;

use ccaudit_config::{Node, Problem, Source};

use crate::analysis::{Analysis, Script};
use crate::effect::Effect;
use crate::value::Value;

/// What the tasks print. `None` if this is no task runner, or if it was not asked to run a task that we can find.
pub(super) fn run(analysis: &mut Analysis, name: &str, words: &[Value]) -> Option<Value> {
    let runner = match name.strip_suffix(".cmd").unwrap_or(name) {
        _ if analysis.written_file.is_some() => return None,
        "npm" => packages::npm,
        "pnpm" => packages::pnpm,
        "yarn" => packages::yarn,
        "bun" => packages::bun,
        "node" => packages::node,
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => packages::run_all,
        "concurrently" | "conc" => packages::concurrently,
        "turbo" | "lerna" => packages::in_every_workspace,
        "composer" | "composer.phar" => packages::composer,
        "deno" => packages::deno,
        "make" | "gmake" | "mingw32-make" => make::run,
        "just" => just::run,
        "task" | "go-task" => taskfile::run,
        _ => return None,
    };
    analysis.in_subshell(|analysis| runner(analysis, words))
}

/// Quotes a word for the shell.
fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Runs one command of a recipe, in a shell of its own.
fn run_line(analysis: &mut Analysis, line: &str) -> Value {
    analysis.run_recipe(&Value::known(line), &[])
}

/// What a command prints, as a variable's value.
fn output_of(analysis: &mut Analysis, line: &str) -> String {
    let output = run_line(analysis, line);
    if output.text.is_empty() { Value::unknown() } else { output }.text.trim().replace('\n', " ")
}

/// A variable that the call has set, or that every environment has.
fn environment(analysis: &Analysis, name: &str) -> Option<String> {
    let value = analysis.variable(name);
    (!value.is_unknown() || analysis.state.variables.contains_key(name)).then(|| value.text.into())
}

/// Parses a manifest with [`Source::json`] or [`Source::yaml`]. The real runner may accept a file that the guard's
/// parser does not, so a failure is recorded.
fn parse_manifest(
    analysis: &mut Analysis,
    script: &Script,
    parse: fn(&Source) -> Result<Node, Problem>,
) -> Option<Node> {
    let root = parse(&Source::new(Path::new(&script.path), &script.code.text)).ok();
    if root.is_none() && script.is_stored && !script.code.text.trim().is_empty() {
        analysis.push(Effect::PartlyRead(script.path.clone()));
    }
    root
}

/// The keys of a map in YAML or JSON, with their values.
fn entries(node: &Node) -> impl Iterator<Item = (&str, &Node)> {
    let pairs = if let ccaudit_config::Value::Map(pairs) = &node.value { &pairs[..] } else { &[] };
    pairs.iter().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

fn field<'n>(node: &'n Node, name: &str) -> Option<&'n Node> {
    entries(node).find(|(key, _)| *key == name).map(|(_, value)| value)
}

fn items<'n>(node: &'n Node, name: &str) -> &'n [Node] {
    field(node, name).map_or(&[], Node::items)
}

fn texts<'n>(node: &'n Node, name: &str) -> impl Iterator<Item = &'n str> + use<'n> {
    items(node, name).iter().filter_map(Node::as_str)
}
