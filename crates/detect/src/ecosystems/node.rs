//! Checks from `package.json`: its scripts, and then the tools that are set up and that no script runs.

use std::collections::HashSet;

use super::select_scripts::{Script, select_scripts};
use crate::detection::Detection;
use crate::limits::MAX_ENTRIES;
use crate::manifests::package::{MANIFEST, Manager, Package};
use crate::manifests::tsconfig;
use crate::paths;
use crate::project::Project;
use crate::scripts::{ScriptReader, names};
use crate::shell::quote;
use crate::step::{Step, ToolUse};
use crate::tools::{Tool, catalog};

/// Scripts that a package manager runs by itself.
const LIFECYCLE: [&str; 6] = ["install", "prepack", "prepare", "prepublish", "prepublishOnly", "version"];

/// A tool that counts as set up when it is a dependency and has settings.
struct Configured {
    tool: &'static Tool,
    dependency: &'static str,
    /// The prefixes of the names of the tool's settings files.
    files: &'static [&'static str],
    /// The key of the tool's settings in `package.json`.
    key: &'static str,
    command: &'static str,
}

#[rustfmt::skip]
const CONFIGURED: [Configured; 5] = [
    Configured { tool: &catalog::ESLINT, dependency: "eslint", files: &["eslint.config.", ".eslintrc"], key: "eslintConfig", command: "eslint ." },
    Configured { tool: &catalog::BIOME, dependency: "@biomejs/biome", files: &["biome.json"], key: "biome", command: "biome check ." },
    Configured { tool: &catalog::PRETTIER, dependency: "prettier", files: &[".prettierrc", "prettier.config."], key: "prettier", command: "prettier --check ." },
    Configured { tool: &catalog::VITEST, dependency: "vitest", files: &["vitest.config."], key: "vitest", command: "vitest run" },
    Configured { tool: &catalog::JEST, dependency: "jest", files: &["jest.config."], key: "jest", command: "jest" },
];

/// Tools that run one of the above, with the same settings.
const FRONT_ENDS: [(&str, &[&str]); 4] = [
    ("eslint", &["next lint", "ng lint", "expo lint", "vue-cli-service lint", "xo"]),
    ("biome check", &["biome ci", "biome lint"]),
    ("jest", &["react-scripts test", "craco test", "react-app-rewired test"]),
    ("tsc", &["vue-tsc", "svelte-check", "astro check"]),
];

/// The project's packages. A workspace's root comes before its members.
pub(super) fn packages(project: &Project) -> Vec<Package> {
    let mut packages = Vec::new();
    let mut folders = HashSet::new();
    let own =
        project.own_folders_with(MANIFEST).into_iter().filter_map(|folder| Package::around(project, folder));
    for root in own.filter(|package| package.root == package.folder) {
        let members = root.members(project);
        for package in std::iter::once(root).chain(members) {
            if folders.insert(package.folder.clone()) {
                packages.push(package);
            }
        }
    }
    packages
}

pub(super) fn propose_scripts(reader: &ScriptReader, packages: &[Package], detection: &mut Detection) {
    for package in packages {
        report_invalid_scripts(reader.project, package);
        let is_lifecycle_script = |name: &str| {
            let hooked = name.strip_prefix("pre").or(name.strip_prefix("post"));
            LIFECYCLE.contains(&name)
                || hooked
                    .is_some_and(|script| LIFECYCLE.contains(&script) || package.script(script).is_some())
        };
        let mut script_names = package.script_names();
        script_names.retain(|name| !is_lifecycle_script(name));
        // Read the likely checks first, in case a limit is reached.
        script_names.sort_by_cached_key(|name| names::rank(name));
        let scripts = script_names
            .into_iter()
            .map(|name| Script { steps: reader.package_script(package, &name, &[]), name });
        let before = detection.checks.len();
        select_scripts(scripts.collect(), &paths::join(&package.folder, MANIFEST), detection);
        if detection.checks.len() > before {
            note_missing_packages(reader.project, package, detection);
        }
    }
}

fn report_invalid_scripts(project: &Project, package: &Package) {
    if package.has_too_many_scripts() {
        project.report_file(
            &package.folder,
            MANIFEST,
            format!("it has more than the limit of {MAX_ENTRIES} scripts"),
        );
    }
    let scripts = package.scripts();
    let mut invalid: Vec<_> =
        scripts.entries().into_iter().map(|(_, body)| body).filter(|body| body.text().is_none()).collect();
    if scripts.key_count() == 0 && !scripts.texts().is_empty() {
        invalid.push(scripts);
    }
    if !invalid.is_empty()
        && let Some(source) = project.source(&package.folder, MANIFEST)
    {
        for at in invalid.iter().filter_map(|tree| tree.position()) {
            project.report(source.error(at, "this is not a script", "write it as `\"name\": \"command\"`"));
        }
    }
}

fn note_missing_packages(project: &Project, package: &Package, detection: &mut Detection) {
    let has_dependencies =
        ["dependencies", "devDependencies"].iter().any(|key| package.manifest.get(key).exists());
    if has_dependencies && project.first_of(&package.root, &["node_modules", ".pnp.cjs"]).is_none() {
        let in_folder = if package.root.is_empty() { String::new() } else { format!(" in {}", package.root) };
        detection.note(format!(
            "The packages are not installed. Run `{} install`{in_folder} first.",
            package.manager.program()
        ));
    }
}

pub(super) fn propose_configured_tools(project: &Project, packages: &[Package], detection: &mut Detection) {
    for package in packages {
        let folder = package.folder.as_str();
        let own_files: Vec<&str> = project.files_in(folder).filter(|file| !file.contains('/')).collect();
        for it in CONFIGURED.iter().filter(|configured| package.depends_on(project, configured.dependency)) {
            let file =
                own_files.iter().copied().find(|file| it.files.iter().any(|start| file.starts_with(start)));
            if let Some(file) = file.or(package.manifest.get(it.key).exists().then_some(MANIFEST))
                && !is_covered(it.tool, folder, detection)
            {
                add(project, package, Step::running(it.tool, it.command, folder), file, detection);
            }
        }
        propose_typescript(project, package, detection);
        let has_tests =
            || project.files_in(folder).any(|file| file.contains(".test.") || file.contains(".spec."));
        let has_test_script =
            || packages.iter().any(|other| other.root == package.root && other.script("test").is_some());
        if package.manager == Manager::Bun
            && !has_test_script()
            && has_tests()
            && !is_covered(&catalog::BUN_TEST, folder, detection)
        {
            detection.add(
                "bun test",
                Step::running(&catalog::BUN_TEST, "bun test --no-install", folder),
                "bun's lock file",
            );
        }
    }
}

fn propose_typescript(project: &Project, package: &Package, detection: &mut Detection) {
    let (folder, file) = (package.folder.as_str(), tsconfig::file(&package.folder, "."));
    let config = project.tree("", &file);
    // At the root of a workspace, a file that names no sources is only there for the members to extend.
    let names_sources = ["include", "files"].iter().any(|key| config.get(key).exists());
    let is_base = package.root == folder && !names_sources && !package.members(project).is_empty();
    if !config.exists()
        || is_base
        || !package.depends_on(project, "typescript")
        || is_covered(&catalog::TSC, folder, detection)
    {
        return;
    }
    let tool = if package.depends_on(project, "vue-tsc") { &catalog::VUE_TSC } else { &catalog::TSC };
    let options = match tsconfig::only_references(project, &file) {
        Some(references) => {
            let is_here = |path: &&String| paths::parent(&tsconfig::file(folder, path)) == folder;
            references.iter().filter(is_here).map(|path| format!(" -p {}", quote(path))).collect()
        }
        None => vec![String::new()],
    };
    for option in options {
        add(
            project,
            package,
            Step::running(tool, format!("{} --noEmit{option}", tool.name), folder),
            "tsconfig.json",
            detection,
        );
    }
}

fn is_covered(tool: &'static Tool, folder: &str, detection: &Detection) -> bool {
    let names = FRONT_ENDS.iter().filter(|(name, _)| *name == tool.name).flat_map(|(_, others)| *others);
    let others =
        names.filter_map(|name| Tool::of(&name.split(' ').collect::<Vec<_>>())).map(|(tool, _)| tool);
    others.chain([tool]).any(|tool| detection.covers(&ToolUse::whole(tool, folder)))
}

fn add(project: &Project, package: &Package, mut step: Step, file: &str, detection: &mut Detection) {
    package.add_package_programs(&mut step);
    detection.add(step.tools[0].tool.name, step, &paths::join(&package.folder, file));
    note_missing_packages(project, package, detection);
}

#[cfg(test)]
mod tests;
