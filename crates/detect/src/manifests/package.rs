//! A `package.json`, with its workspace and package manager.

use crate::limits::MAX_ENTRIES;
use crate::paths;
use crate::project::Project;
use crate::shell::quote;
use crate::step::{Effect, Step};
use crate::tree::Tree;

pub(crate) const MANIFEST: &str = "package.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manager {
    Npm,
    Pnpm,
    YarnClassic,
    /// Version 2 and later, which runs no `pre` or `post` script and may have no `node_modules`.
    Yarn,
    Bun,
}

const LOCK_FILES: [(&str, Manager); 7] = [
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("bun.lock", Manager::Bun),
    ("bun.lockb", Manager::Bun),
    (".yarnrc.yml", Manager::Yarn),
    ("yarn.lock", Manager::YarnClassic),
    ("package-lock.json", Manager::Npm),
    ("pnpm-workspace.yaml", Manager::Pnpm),
];

impl Manager {
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::YarnClassic | Self::Yarn => "yarn",
            Self::Bun => "bun",
        }
    }

    fn declared_in(project: &Project, folder: &str) -> Option<Self> {
        let field = project.tree(folder, MANIFEST).get("packageManager");
        match field.text().map(|text| text.split_once('@').unwrap_or((text, ""))) {
            Some(("npm", _)) => Some(Self::Npm),
            Some(("pnpm", _)) => Some(Self::Pnpm),
            Some(("bun", _)) => Some(Self::Bun),
            Some(("yarn", version)) if version.starts_with("1.") => Some(Self::YarnClassic),
            Some(("yarn", _)) => Some(Self::Yarn),
            _ => LOCK_FILES.iter().find(|(file, _)| project.has(folder, file)).map(|(_, manager)| *manager),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) folder: String,
    /// The root of the package's workspace, or else its own folder.
    pub(crate) root: String,
    pub(crate) manager: Manager,
    pub(crate) manifest: Tree,
}

impl Package {
    /// The package that a command in this folder belongs to.
    pub(crate) fn around(project: &Project, folder: &str) -> Option<Self> {
        let folder = paths::ancestors(folder).find(|ancestor| project.has(ancestor, MANIFEST))?;
        let root = paths::ancestors(folder)
            .find(|ancestor| !member_patterns(project, ancestor).is_empty())
            .unwrap_or(folder);
        let manager = [folder, root].into_iter().find_map(|ancestor| Manager::declared_in(project, ancestor));
        Some(Self {
            folder: folder.to_owned(),
            root: root.to_owned(),
            manager: manager.unwrap_or(Manager::Npm),
            manifest: project.tree(folder, MANIFEST),
        })
    }

    /// The packages of this package's workspace, without the root.
    pub(crate) fn members(&self, project: &Project) -> Vec<Self> {
        let folders = project.members(&self.root, &member_patterns(project, &self.root), MANIFEST);
        folders.into_iter().filter_map(|folder| Self::around(project, folder)).collect()
    }

    /// The `scripts` field. It counts as missing if it is over the limit.
    pub(crate) fn scripts(&self) -> Tree {
        if self.has_too_many_scripts() { Tree::default() } else { self.manifest.get("scripts") }
    }

    pub(crate) fn has_too_many_scripts(&self) -> bool {
        self.manifest.get("scripts").key_count() > MAX_ENTRIES
    }

    pub(crate) fn script(&self, name: &str) -> Option<String> {
        self.scripts().get(name).text().map(str::to_owned)
    }

    pub(crate) fn script_names(&self) -> Vec<String> {
        self.scripts().entries().into_iter().map(|(name, _)| name).collect()
    }

    pub(crate) fn depends_on(&self, project: &Project, name: &str) -> bool {
        let manifests = [self.manifest.clone(), project.tree(&self.root, MANIFEST)];
        manifests
            .iter()
            .any(|tree| ["dependencies", "devDependencies"].iter().any(|key| tree.at(&[key, name]).exists()))
    }

    /// The command that runs a script.
    pub(crate) fn call(&self, name: &str) -> Step {
        let command = match (self.manager, name) {
            (Manager::Npm, "test") => "npm test".to_owned(),
            (manager, _) => format!("{} run {}", manager.program(), quote(name)),
        };
        let mut step =
            Step { script: Some(name.to_owned()), ..Step::new(command, &self.folder, Effect::Unknown) };
        if self.manager == Manager::Pnpm {
            // Otherwise pnpm may install, and write its lock file, before it runs a script.
            step.exports.insert("pnpm_config_verify_deps_before_run=false".to_owned());
        }
        step
    }

    /// Makes the package's programs available to a command outside a script. We avoid `npx`, which downloads a
    /// missing program.
    pub(crate) fn add_package_programs(&self, step: &mut Step) {
        if self.manager == Manager::Yarn {
            step.command = format!("yarn exec {}", quote(&step.command));
            return;
        }
        let mut holders = vec![self.folder.as_str(), self.root.as_str()];
        holders.dedup();
        let folders = holders.iter().map(|ancestor| {
            format!("$PWD/{}node_modules/.bin:", paths::relative_path_up(&step.folder, ancestor))
        });
        step.search_path = Some(format!("PATH=\"{}$PATH\"", folders.collect::<String>()));
    }
}

fn member_patterns(project: &Project, folder: &str) -> Vec<String> {
    let field = project.tree(folder, MANIFEST).get("workspaces");
    let listed = |file| project.tree(folder, file).get("packages").texts();
    [field.texts(), field.get("packages").texts(), listed("pnpm-workspace.yaml"), listed("lerna.json")]
        .concat()
}
