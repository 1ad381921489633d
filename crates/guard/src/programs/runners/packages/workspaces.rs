//! Finds the packages of a workspace, and runs a script in those that a command selects.

use ccaudit_config::Source;

use super::package::Package;
use crate::analysis::Analysis;
use crate::places::{normalize, parent};
use crate::programs::runners::{field, parse_manifest, texts};
use crate::value::Value;

const MAX_WORKSPACES: usize = 64;

/// What a package manager was asked to run, and where.
pub(super) struct Request<'a> {
    pub(super) name: &'a str,
    pub(super) arguments: &'a [Value],
    /// `None` selects the nearest package. An empty list selects every package in the workspace.
    pub(super) filters: Option<Vec<&'a Value>>,
    pub(super) has_hooks: bool,
}

impl Request<'_> {
    pub(super) fn run(&self, analysis: &mut Analysis) -> Option<Value> {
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

pub(super) fn workspace_patterns(analysis: &mut Analysis) -> Option<(String, Vec<String>)> {
    if let Some(script) = analysis.find_script(&["pnpm-workspace.yaml"], true) {
        let root = parse_manifest(analysis, &script, Source::yaml)?;
        let patterns = texts(&root, "packages").map(str::to_owned).collect();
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
        analysis.state.cwd = above.into();
    }
}
