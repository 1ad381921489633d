//! The scripts in `package.json`, `composer.json` and `deno.json`.

use std::collections::BTreeMap;

use ccaudit_config::Node;

use super::{entries, field, quoted, run_line, source, texts};
use crate::analysis::{Analysis, Script};
use crate::arguments::Arguments;
use crate::places::{file_name, is_under, normalize, parent};
use crate::value::Value;
use crate::wildcard::{PatternList, matches};

const MAX_WORKSPACES: usize = 64;
/// The project's own scripts that a bare `install` runs, each with its `pre` and `post`.
const INSTALL_SCRIPTS: &[&str] = &["install", "prepare"];
/// Commands of pnpm, Yarn and Bun that take precedence over a script of the same name.
const OWN_COMMANDS: &[&str] = &[
    "add", "audit", "cache", "config", "create", "dlx", "exec", "info", "init", "link", "list", "outdated",
    "pack", "publish", "remove", "unlink", "update", "upgrade", "why", "x",
];

/// The keys of a manifest that say what runs. The rest is dropped, since a workspace may hold many manifests.
const KEYS_KEPT: [&str; 4] = ["name", "scripts", "tasks", "workspaces"];

struct Package {
    script: Script,
    manifest: Node,
    /// The command of each entry under `scripts`.
    commands: BTreeMap<String, String>,
}

impl Package {
    /// Scripts that call each other parse their manifest again each time, so parsing counts against the limits.
    fn parse(analysis: &mut Analysis, script: Script) -> Option<Self> {
        if !analysis.spend(script.code.text.len() / 32) {
            return None;
        }
        let mut manifest = source(&script).json().ok()?;
        if let ccaudit_config::Value::Map(pairs) = &mut manifest.value {
            let is_kept = |key: &Node| key.as_str().is_some_and(|key| KEYS_KEPT.contains(&key));
            *pairs = pairs.iter().filter(|(key, _)| is_kept(key)).cloned().collect();
        }
        analysis.spend(2 * count_nodes(&manifest));
        let mut commands = BTreeMap::new();
        for (name, command) in field(&manifest, "scripts").into_iter().flat_map(entries) {
            if let Some(command) = command.as_str() {
                commands.entry(name.to_owned()).or_insert_with(|| command.to_owned());
            }
        }
        Some(Self { script, manifest, commands })
    }

    fn find(analysis: &mut Analysis, names: &[&str], looks_up: bool) -> Option<Self> {
        let script = analysis.find_script(names, looks_up)?;
        Self::parse(analysis, script)
    }

    fn nearest(analysis: &mut Analysis) -> Option<Self> {
        Self::find(analysis, &["package.json"], true)
    }

    fn folder(&self) -> &str {
        parent(&self.script.path)
    }

    fn command(&self, name: &str) -> Option<&str> {
        self.commands.get(name).map(String::as_str)
    }

    /// Whether a filter names this package, by its name or by its folder.
    fn is_chosen(&self, filter: &str, cwd: &str) -> bool {
        let filter = filter.trim_start_matches("...").trim_end_matches("...").trim_matches(['^', '{', '}']);
        let name = texts(&self.manifest, "name").next().unwrap_or_default();
        let folder = normalize(&format!("{cwd}/{filter}"));
        matches(filter, name)
            || matches(filter, file_name(name))
            || matches(&folder, self.folder())
            || is_under(self.folder(), &folder)
    }

    /// Runs a script and, with `has_hooks`, its `pre` and `post` scripts. Only the script itself gets the
    /// arguments.
    fn run(&self, analysis: &mut Analysis, name: &str, arguments: &[Value], has_hooks: bool) -> Value {
        let mut output = Value::default();
        for stage in if has_hooks { &["pre", "", "post"][..] } else { &[""] } {
            if let Some(command) = self.command(&format!("{stage}{name}")) {
                let arguments = if stage.is_empty() { arguments } else { &[] };
                output.append(&self.run_command(analysis, command, arguments));
            }
        }
        output
    }

    fn run_command(&self, analysis: &mut Analysis, command: &str, arguments: &[Value]) -> Value {
        let mut line = Value::known(command);
        for argument in arguments {
            line.append(&argument.with_text(&format!(" {}", quoted(&argument.text))));
        }
        analysis.in_subshell(|analysis| {
            analysis.assign("INIT_CWD", Value::known(&analysis.state.cwd));
            analysis.change_folder(&Value::known(self.folder()));
            analysis.in_script(&self.script, |analysis| analysis.run_recipe(&line, &[]))
        })
    }
}

fn count_nodes(node: &Node) -> usize {
    1 + match &node.value {
        ccaudit_config::Value::List(items) => items.iter().map(count_nodes).sum(),
        ccaudit_config::Value::Map(pairs) => pairs.iter().map(|(_, value)| count_nodes(value)).sum(),
        _ => 0,
    }
}

/// The packages of the workspace that the current folder lies in.
fn workspaces(analysis: &mut Analysis) -> Vec<Package> {
    let Some((root, patterns)) = analysis.in_subshell(workspace_patterns) else { return Vec::new() };
    let mut packages = Vec::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        if packages.len() >= MAX_WORKSPACES || !analysis.spend(200) {
            break;
        }
        for path in analysis.places.matches(&normalize(&format!("{root}/{pattern}/package.json"))) {
            let script = analysis.script_at(&path);
            if !script.code.is_unknown() {
                packages.extend(Package::parse(analysis, script));
            }
        }
    }
    packages
}

fn workspace_patterns(analysis: &mut Analysis) -> Option<(String, Vec<String>)> {
    if let Some(script) = analysis.find_script(&["pnpm-workspace.yaml"], true) {
        let patterns = texts(&source(&script).yaml().ok()?, "packages").map(str::to_owned).collect();
        return Some((parent(&script.path).to_owned(), patterns));
    }
    loop {
        let package = Package::nearest(analysis)?;
        if let Some(listed) = field(&package.manifest, "workspaces") {
            let patterns = texts(&package.manifest, "workspaces").chain(texts(listed, "packages"));
            return Some((package.folder().to_owned(), patterns.map(str::to_owned).collect()));
        }
        let above = parent(package.folder());
        if above.len() >= analysis.state.cwd.len() {
            return None;
        }
        analysis.state.cwd = above.to_owned();
    }
}

/// What a package manager was asked to run, and where.
struct Request<'a> {
    name: &'a str,
    arguments: &'a [Value],
    /// `None` selects the nearest package. An empty list selects every package in the workspace.
    filters: Option<Vec<&'a Value>>,
    has_hooks: bool,
}

impl Request<'_> {
    fn run(&self, analysis: &mut Analysis) -> Option<Value> {
        let mut packages = match &self.filters {
            None => vec![Package::nearest(analysis)?],
            Some(filters) => {
                let (excluded, chosen): (Vec<&Value>, _) =
                    filters.iter().partition(|word| word.text.starts_with('!'));
                let mut packages = workspaces(analysis);
                let cwd = &analysis.state.cwd;
                packages.retain(|package| {
                    (chosen.is_empty() || chosen.iter().any(|filter| package.is_chosen(&filter.text, cwd)))
                        && !excluded.iter().any(|filter| package.is_chosen(&filter.text[1..], cwd))
                });
                packages
            }
        };
        packages.retain(|package| package.command(self.name).is_some());
        let outputs =
            packages.iter().map(|package| package.run(analysis, self.name, self.arguments, self.has_hooks));
        Some(Value::joined(&outputs.collect::<Vec<_>>(), "")).filter(|_| !packages.is_empty())
    }
}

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
pub(super) fn npm(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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
        analysis.state.cwd = analysis.in_subshell(workspace_patterns)?.0;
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

pub(super) fn pnpm(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    by_name(analysis, words, &["deploy", "env", "fetch", "import", "prune", "rebuild", "setup", "store"])
}

pub(super) fn bun(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    by_name(analysis, words, &["build", "test", "pm", "repl"])
}

pub(super) fn yarn(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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

pub(super) fn node(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::leading(words, "--run");
    let name = &arguments.value("--run")?.text;
    Request { name, arguments: &arguments.operands, filters: None, has_hooks: false }.run(analysis)
}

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

pub(super) fn run_all(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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

pub(super) fn concurrently(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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
pub(super) fn in_every_workspace(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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

pub(super) fn composer(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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

pub(super) fn deno(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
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
