//! Which script a package manager's command line asks for: npm, pnpm, Yarn, Bun, `node --run`, Composer and Deno.

use super::package::Package;
use super::workspaces::{Request, workspace_patterns};
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::programs::runners::{field, quoted, run_line, texts};
use crate::value::Value;
use crate::wildcard::PatternList;

/// The project's own scripts that a bare `install` runs, each with its `pre` and `post`.
const INSTALL_SCRIPTS: &[&str] = &["install", "prepare"];
/// Commands of pnpm, Yarn and Bun that take precedence over a script of the same name.
const OWN_COMMANDS: &[&str] = &[
    "add", "audit", "cache", "config", "create", "dlx", "exec", "info", "init", "link", "list", "outdated",
    "pack", "publish", "remove", "unlink", "update", "upgrade", "why", "x",
];

fn install(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::parse(words, "");
    if arguments.has("-g --global --ignore-scripts --package-lock-only --lockfile-only") {
        return None;
    }
    let package = Package::nearest(analysis)?;
    let outputs: Vec<Value> =
        INSTALL_SCRIPTS.iter().map(|name| package.run(analysis, name, &[], true)).collect();
    Some(Value::joined(&outputs, "").to_unknown())
}

/// npm treats every option before `--` as its own.
pub(crate) fn npm(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments =
        Arguments::parse(words, "-C -w --prefix --workspace --script-shell --loglevel --registry");
    if let Some(folder) = arguments.value("-C --prefix") {
        analysis.change_folder(folder);
    }
    let (name, rest) = match arguments.word(0) {
        "run" | "run-script" | "rum" | "urn" => (arguments.word(1), arguments.after(2)),
        "test" | "t" | "tst" => ("test", arguments.after(1)),
        name @ ("start" | "stop" | "restart") => (name, arguments.after(1)),
        "install" | "i" | "ci" if arguments.operands.len() == 1 => return install(analysis, words),
        _ => return None,
    };
    let is_everywhere = words.iter().any(|word| word.text == "-ws" || word.text == "--workspaces");
    let filters: Vec<&Value> = arguments.values("-w --workspace").filter(|_| !is_everywhere).collect();
    let filters = (is_everywhere || !filters.is_empty()).then_some(filters);
    Request { name, arguments: rest, filters, has_hooks: !arguments.has("--ignore-scripts") }.run(analysis)
}

/// pnpm, Yarn and Bun run a script with or without `run`, and hand it all that follows its name.
fn by_name(analysis: &mut Analysis, words: &[Value], own_commands: &[&str]) -> Option<Value> {
    const VALUE_OPTIONS: PatternList =
        "-C -F --dir --cwd --filter --reporter --loglevel --workspace-concurrency --env-file";
    let before = Arguments::leading(words, VALUE_OPTIONS);
    let says_run = matches!(before.word(0), "run" | "run-script");
    let after = Arguments::leading(before.after(usize::from(says_run)), VALUE_OPTIONS);
    for folder in before.values("-C --dir --cwd").chain(after.values("-C --dir --cwd")) {
        analysis.change_folder(folder);
    }
    if before.has("-w --workspace-root") {
        analysis.state.cwd = analysis.in_subshell(workspace_patterns)?.0.into();
    }
    let name = match after.word(0) {
        name if says_run => name,
        "install" | "i" if after.after(1).iter().all(|word| word.text.starts_with('-')) => {
            return install(analysis, words);
        }
        name if OWN_COMMANDS.contains(&name) || own_commands.contains(&name) => return None,
        "t" => "test",
        name => name,
    };
    let filters: Vec<&Value> = before.values("-F --filter").chain(after.values("-F --filter")).collect();
    let is_everywhere = [&before, &after].iter().any(|part| part.has("-r --recursive --workspaces"));
    let filters = (is_everywhere || !filters.is_empty()).then_some(filters);
    let arguments = after.after(1 + usize::from(after.word(1) == "--"));
    Request { name, arguments, filters, has_hooks: true }.run(analysis).or_else(|| {
        // With no such script, they run the installed tool of that name.
        let tool = &after.operands;
        let is_tool = matches!(
            name,
            "turbo"
                | "lerna"
                | "concurrently"
                | "run-s"
                | "run-p"
                | "npm-run-all"
                | "tsx"
                | "ts-node"
                | "node"
        );
        if !is_tool {
            return None;
        }
        Some(analysis.invoke(tool))
    })
}

pub(crate) fn pnpm(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    by_name(analysis, words, &["deploy", "env", "fetch", "import", "prune", "rebuild", "setup", "store"])
}

pub(crate) fn bun(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    by_name(analysis, words, &["build", "test", "pm", "repl"])
}

pub(crate) fn yarn(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::leading(words, "--cwd");
    let (filters, rest) = match (arguments.word(0), arguments.word(1)) {
        ("", _) => return install(analysis, words),
        ("workspace", _) => (vec![arguments.operands.get(1)?], arguments.after(2)),
        ("workspaces", "run" | "foreach") => (Vec::new(), arguments.after(2)),
        _ => return by_name(analysis, words, &["global", "set", "up", "version"]),
    };
    let rest = Arguments::leading(rest, "-j --jobs --include --exclude --from");
    let start = usize::from(rest.word(0) == "run");
    let filters = Some(filters.into_iter().chain(rest.values("--include --from")).collect());
    Request { name: rest.word(start), arguments: rest.after(start + 1), filters, has_hooks: true }
        .run(analysis)
}

pub(crate) fn node(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::leading(words, "--run");
    let name = &arguments.value("--run")?.text;
    Request { name, arguments: &arguments.operands, filters: None, has_hooks: false }.run(analysis)
}

pub(crate) fn composer(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::parse(words, "-d --working-dir --timeout");
    if let Some(folder) = arguments.value("-d --working-dir") {
        analysis.change_folder(folder);
    }
    let package = Package::find(analysis, &["composer.json"], false)?;
    let start = usize::from(matches!(arguments.word(0), "run" | "run-script"));
    let names = match arguments.word(start) {
        "install" | "update" if arguments.has("--no-scripts") => return None,
        event @ ("install" | "update") if start == 0 => {
            vec![format!("pre-{event}-cmd"), format!("post-{event}-cmd")]
        }
        name => vec![name.to_owned()],
    };
    let (scripts, mut output) = (field(&package.manifest, "scripts")?, Value::unknown());
    for command in names.iter().flat_map(|name| texts(scripts, name)) {
        let command = match command.strip_prefix('@') {
            Some(program) if program.starts_with("php ") || program.starts_with("composer ") => {
                program.to_owned()
            }
            Some(other_script) => format!("composer run {other_script}"),
            None => command.to_owned(),
        };
        output.append(&package.run_command(analysis, &command, arguments.after(start + 1)));
    }
    Some(output)
}

pub(crate) fn deno(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let (_, words) = words.split_first().filter(|(verb, _)| verb.text == "task")?;
    let arguments = Arguments::leading(words, "-c --config --cwd");
    let (name, rest) = (arguments.word(0), arguments.after(1));
    let package = Package::find(analysis, &["deno.json", "deno.jsonc"], true);
    let task = package
        .as_ref()
        .and_then(|package| Some((package, field(field(&package.manifest, "tasks")?, name)?)));
    let Some((package, task)) = task else {
        return Request { name, arguments: rest, filters: None, has_hooks: true }.run(analysis);
    };
    let mut output = Value::default();
    for dependency in texts(task, "dependencies") {
        let line = format!("deno task {}", quoted(dependency));
        output.append(&analysis.in_script(&package.script, |analysis| run_line(analysis, &line)));
    }
    for command in task.as_str().into_iter().chain(texts(task, "command")) {
        output.append(&package.run_command(analysis, command, rest));
    }
    Some(output)
}
