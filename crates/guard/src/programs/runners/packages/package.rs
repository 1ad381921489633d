//! One package's manifest, and how its scripts are run.

use std::collections::BTreeMap;

use ccaudit_config::{Node, Source};

use crate::analysis::{Analysis, Script};
use crate::places::{file_name, is_under, normalize, parent};
use crate::programs::runners::{entries, field, parse_manifest, quoted, texts};
use crate::value::Value;
use crate::wildcard::matches;

/// The keys of a manifest that say what runs. The rest is dropped, since a workspace may hold many manifests.
const KEYS_KEPT: [&str; 4] = ["name", "scripts", "tasks", "workspaces"];

pub(super) struct Package {
    pub(super) script: Script,
    pub(super) manifest: Node,
    /// The command of each entry under `scripts`.
    commands: BTreeMap<String, String>,
}

impl Package {
    /// Scripts that call each other parse their manifest again each time, so parsing counts against the limits.
    pub(super) fn parse(analysis: &mut Analysis, script: Script) -> Option<Self> {
        if !analysis.spend(script.code.text.len() / 32) {
            return None;
        }
        let mut manifest = parse_manifest(analysis, &script, Source::json)?;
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

    pub(super) fn find(analysis: &mut Analysis, names: &[&str], looks_up: bool) -> Option<Self> {
        let script = analysis.find_script(names, looks_up)?;
        Self::parse(analysis, script)
    }

    pub(super) fn nearest(analysis: &mut Analysis) -> Option<Self> {
        Self::find(analysis, &["package.json"], true)
    }

    pub(super) fn folder(&self) -> &str {
        parent(&self.script.path)
    }

    pub(super) fn command(&self, name: &str) -> Option<&str> {
        self.commands.get(name).map(String::as_str)
    }

    /// Whether a filter names this package, by its name or by its folder.
    pub(super) fn is_chosen(&self, filter: &str, cwd: &str) -> bool {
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
    pub(super) fn run(
        &self,
        analysis: &mut Analysis,
        name: &str,
        arguments: &[Value],
        has_hooks: bool,
    ) -> Value {
        let mut output = Value::default();
        for stage in if has_hooks { &["pre", "", "post"][..] } else { &[""] } {
            if let Some(command) = self.command(&format!("{stage}{name}")) {
                let arguments = if stage.is_empty() { arguments } else { &[] };
                output.append(&self.run_command(analysis, command, arguments));
            }
        }
        output
    }

    pub(super) fn run_command(&self, analysis: &mut Analysis, command: &str, arguments: &[Value]) -> Value {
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
