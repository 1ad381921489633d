//! Tools that run several package scripts in one call: npm-run-all, concurrently, Turborepo and Lerna.

use super::package::Package;
use super::workspaces::Request;
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::programs::runners::{entries, field};
use crate::value::Value;
use crate::wildcard::{PatternList, matches};

/// Runs the scripts whose names match. `*` stays within one part of a name such as `build:css`.
fn run_matching(analysis: &mut Analysis, package: &Package, pattern: &str, arguments: &[Value]) -> Value {
    let depth = |name: &str| name.matches(':').count();
    let mut output = Value::default();
    for (name, _) in field(&package.manifest, "scripts").into_iter().flat_map(entries) {
        if matches(pattern, name) && (pattern.contains("**") || depth(pattern) == depth(name)) {
            output.append(&package.run(analysis, name, arguments, true));
        }
    }
    output
}

pub(crate) fn run_all(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let (package, mut output) = (Package::nearest(analysis)?, Value::default());
    let arguments = Arguments::parse(words, "--max-parallel --npm-path");
    for task in arguments.operands.iter().take(arguments.before_dashes.unwrap_or(usize::MAX)) {
        let mut words = task.text.split_whitespace().filter(|word| *word != "--");
        let pattern = words.next().unwrap_or_default();
        output.append(&run_matching(
            analysis,
            &package,
            pattern,
            &words.map(Value::known).collect::<Vec<_>>(),
        ));
    }
    Some(output)
}

pub(crate) fn concurrently(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    const VALUE_OPTIONS: PatternList =
        "-n -c -p -s -m -l -t --names --prefix-colors --prefix --success --max-processes";
    let mut output = Value::default();
    for command in &Arguments::parse(words, VALUE_OPTIONS).operands {
        output.append(&match command.text.split_once(':') {
            Some(("npm" | "pnpm" | "yarn" | "bun", task)) => {
                let (package, pattern) = (Package::nearest(analysis)?, task.split(' ').next()?);
                run_matching(analysis, &package, &pattern.replace('*', "**"), &[])
            }
            _ => analysis.run_recipe(command, &[]),
        });
    }
    Some(output)
}

/// Turborepo and Lerna. The tasks that a task depends on are not followed.
pub(crate) fn in_every_workspace(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::parse(words, "-F --filter --scope --concurrency --cache-dir --log-order --ui");
    if arguments.has("--dry --graph") {
        return None;
    }
    let (tasks, rest) =
        arguments.operands.split_at(arguments.before_dashes.unwrap_or(arguments.operands.len()));
    let mut output = Value::unknown();
    for task in tasks.iter().skip(usize::from(arguments.word(0) == "run")) {
        let filters = Some(arguments.values("-F --filter --scope").collect());
        let request = Request { name: &task.text, arguments: rest, filters, has_hooks: true };
        output.append(&request.run(analysis).unwrap_or_default());
    }
    Some(output)
}
