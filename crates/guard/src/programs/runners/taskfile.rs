//! `task`: the tasks in a Taskfile, with their dependencies, variables and included files.

use std::collections::BTreeMap;

use ccaudit_config::{Node, Source};

use super::{entries, environment, field, items, output_of, parse_manifest, quoted, run_line, texts};
use crate::analysis::{Analysis, Script};
use crate::arguments::Arguments;
use crate::places::{normalize, parent};
use crate::value::{HOLE, Value};
use crate::wildcard::PatternList;
use crate::world::FileKind;

const VALUE_OPTIONS: PatternList = "-d -t -C -I -o --dir --taskfile --concurrency --interval --output --sort";
const READ_ONLY_OPTIONS: PatternList = "-n -l -a -h -i --dry --list --list-all --status --summary --init";
const FILE_NAMES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "Taskfile.dist.yaml",
];

type Variables = BTreeMap<String, String>;

struct Taskfile {
    script: Script,
    root: Node,
    /// Where its tasks run.
    folder: String,
    variables: Variables,
}

pub(super) fn run(analysis: &mut Analysis, words: &[Value]) -> Option<Value> {
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    if arguments.has(READ_ONLY_OPTIONS) {
        return None;
    }
    if let Some(folder) = arguments.value("-d --dir") {
        analysis.change_folder(folder);
    }
    let script = match arguments.value("-t --taskfile") {
        Some(name) => analysis.script_at(&name.text),
        None => analysis.find_script(FILE_NAMES, true)?,
    };
    let (own, passed) =
        arguments.operands.split_at(arguments.before_dashes.unwrap_or(arguments.operands.len()));
    let folder = parent(&script.path).to_owned();
    let mut given: Variables = own
        .iter()
        .filter_map(|word| word.text.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    given.insert(
        "CLI_ARGS".into(),
        passed.iter().map(|word| quoted(&word.text)).collect::<Vec<_>>().join(" "),
    );
    given.insert("ROOT_DIR".into(), folder.clone());
    given.insert("USER_WORKING_DIR".into(), analysis.state.cwd.to_string());
    let mut names: Vec<&str> =
        own.iter().map(|word| word.text.as_str()).filter(|word| !word.contains('=')).collect();
    if names.is_empty() {
        names.push("default");
    }
    Some(analysis.in_script(&script, |analysis| {
        let Some(file) = Taskfile::open(analysis, script.clone(), folder, &given) else {
            return Value::unknown();
        };
        let outputs: Vec<Value> = names.iter().map(|name| file.task(analysis, name, &given)).collect();
        Value::joined(&outputs, "")
    }))
}

impl Taskfile {
    fn open(analysis: &mut Analysis, script: Script, folder: String, given: &Variables) -> Option<Self> {
        if !analysis.spend(script.code.text.len() / 16) {
            return None;
        }
        let root = parse_manifest(analysis, &script, Source::yaml)?;
        let mut variables = given.clone();
        variables.insert("TASKFILE_DIR".into(), parent(&script.path).into());
        analysis.change_folder(&Value::known(&folder));
        add_variables(analysis, &root, &mut variables);
        Some(Self { script, root, folder, variables })
    }

    fn task(&self, analysis: &mut Analysis, name: &str, given: &Variables) -> Value {
        let tasks = || field(&self.root, "tasks").into_iter().flat_map(entries);
        // Finding a task may search the whole file, and running it copies the variables.
        let copies =
            self.variables.iter().chain(given).map(|(name, value)| 1 + (name.len() + value.len()) / 64);
        if !analysis.spend(10 + self.script.code.text.len() / 512 + copies.sum::<usize>()) {
            return Value::default();
        }
        let task =
            tasks().find(|(key, task)| *key == name || texts(task, "aliases").any(|alias| alias == name));
        let run = |analysis: &mut Analysis| match task {
            Some((_, task)) => self.steps(analysis, task, given),
            None => self.included_task(analysis, name, given).unwrap_or_default(),
        };

        analysis.nested(|analysis| analysis.in_subshell(run)).unwrap_or_default()
    }

    fn included_task(&self, analysis: &mut Analysis, name: &str, given: &Variables) -> Option<Value> {
        let (namespace, name) = name.split_once(':').unwrap_or((name, "default"));
        let include = field(field(&self.root, "includes")?, namespace)?;
        let relative = |path: &str| normalize(&format!("{}/{path}", parent(&self.script.path)));
        let path = relative(include.as_str().or(texts(include, "taskfile").next())?);
        let script = if analysis.kind(&path) == Some(FileKind::Folder) {
            analysis.change_folder(&Value::known(&path));
            analysis.find_script(FILE_NAMES, false)?
        } else {
            analysis.script_at(&path)
        };
        let folder = texts(include, "dir").next().map_or_else(|| self.folder.clone(), relative);
        let mut variables = self.variables.clone();
        add_variables(analysis, include, &mut variables);
        Some(Self::open(analysis, script, folder, &variables)?.task(analysis, name, given))
    }

    fn steps(&self, analysis: &mut Analysis, task: &Node, given: &Variables) -> Value {
        let mut variables = self.variables.clone();
        variables.extend(given.clone());
        add_variables(analysis, task, &mut variables);
        analysis.change_folder(&Value::known(&self.folder));
        if let Some(folder) = texts(task, "dir").next() {
            let folder = render(analysis, folder, &variables);
            analysis.change_folder(&Value::known(&folder));
        }
        // With `status`, a task runs only when it is not done yet, as a tool's installation does.
        analysis.flow.unlikely_turns += u16::from(field(task, "status").is_some());
        let is_short = entries(task).next().is_none();
        let commands = if is_short { task.items() } else { items(task, "cmds") };
        let dependencies = items(task, "deps").iter().map(|step| (step, true));
        let mut output = Value::default();
        for (step, is_task) in
            dependencies.chain(commands.iter().chain(items(task, "cmd")).map(|step| (step, false)))
        {
            if !analysis.spend(1) {
                break;
            }
            let step = field(step, "defer").unwrap_or(step);
            if let Some(name) = step.as_str().filter(|_| is_task).or(texts(step, "task").next()) {
                let mut passed = variables.clone();
                add_variables(analysis, step, &mut passed);
                passed.retain(|name, value| self.variables.get(name) != Some(value));
                let name = render(analysis, name, &variables);
                output.append(&self.task(analysis, &name, &passed));
            } else if let Some(command) = step.as_str().or(texts(step, "cmd").next()) {
                let command = render(analysis, command, &variables);
                output.append(
                    &analysis.in_part_of_script(&self.script, |analysis| run_line(analysis, &command)),
                );
            }
        }
        output
    }
}

/// Adds the entries under `vars` to `variables`, and sets those under `env` in the environment.
fn add_variables(analysis: &mut Analysis, owner: &Node, variables: &mut Variables) {
    for section in ["vars", "env"] {
        for (name, node) in field(owner, section).into_iter().flat_map(entries) {
            let value = match (node.as_str(), texts(node, "sh").next()) {
                (Some(text), _) => render(analysis, text, variables),
                (_, Some(command)) => {
                    let command = render(analysis, command, variables);
                    output_of(analysis, &command)
                }
                _ => HOLE.into(),
            };
            if section == "env" {
                analysis.assign(name, Value::known(&value));
            } else {
                variables.insert(name.to_owned(), value);
            }
        }
    }
}

/// Fills in `{{.NAME}}` and `{{.NAME | default "x"}}`. Any other template has an unknown value.
fn render(analysis: &mut Analysis, template: &str, variables: &Variables) -> String {
    if !analysis.spend(template.len() / 64) {
        return HOLE.into();
    }
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (code, after) = piece.split_once("}}").unwrap_or((piece, ""));
        let look_up = |word: &str| match word.strip_prefix('.') {
            Some(name) => variables.get(name).cloned().or_else(|| environment(analysis, name)),
            None => word.strip_prefix('"')?.strip_suffix('"').map(str::to_owned),
        };
        let value = match code.trim_matches('-').split_whitespace().collect::<Vec<_>>()[..] {
            [name] => look_up(name),
            [name, "|", "default", default] | ["default", default, name] => {
                look_up(name).filter(|value| !value.is_empty()).or_else(|| look_up(default))
            }
            _ => None,
        };
        let value = value.filter(|value| analysis.spend(1 + value.len() / 16));
        text += &value.unwrap_or_else(|| HOLE.into());
        text += after;
    }
    text
}
