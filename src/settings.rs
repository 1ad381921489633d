//! Merges the user's settings and the project's. Each job loads only its own section, so that a mistake in one
//! job's settings does not stop another.

use std::path::{Path, PathBuf};

use ccaudit_config::{Fields, Key, Problems, Reader, Shape, Source};
use ccaudit_guard::{Origin, Owner, spelt};

use crate::environment;

const FILE: &str = ".ccaudit/settings.json";
const NOTIFY: Key = Key::new(
    "notify",
    Shape::Text,
    "A shell command that gets the review's JSON on stdin when a turn ends in anything but a pass. Only the user's own file can set it.",
);

/// One job's part of the settings.
pub(crate) trait Section: Default {
    const SCOPE: Scope;

    /// Takes in one file. The user's comes first.
    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer);
}

/// Whose files count for a section, besides the user's.
pub(crate) enum Scope {
    OnlyUser,
    Project,
    /// The folders above count too, since a session may start in a subfolder.
    EnclosingFolders,
}

/// Where one settings file comes from.
pub(crate) struct Layer<'a> {
    owner: Owner,
    /// The folder that holds `.ccaudit`, at which relative paths start.
    base: &'a Path,
    home: Option<&'a Path>,
}

/// With no project, only the user's file is read.
pub(crate) fn load<S: Section>(project: Option<&Path>, problems: &mut Problems) -> S {
    let home = environment::home();
    let home = home.as_deref();
    let projects: Vec<&Path> = match (S::SCOPE, project) {
        (Scope::OnlyUser, _) | (_, None) => Vec::new(),
        (Scope::Project, Some(project)) => vec![project],
        (Scope::EnclosingFolders, Some(project)) => project.ancestors().collect(),
    };
    let projects = projects.into_iter().take_while(|folder| Some(*folder) != home);
    let users = home.map(|base| Layer { owner: Owner::User, base, home });
    let mut section = S::default();
    for layer in users.into_iter().chain(projects.map(|base| Layer { owner: Owner::Project, base, home })) {
        merge_file(&mut section, &layer, problems);
    }
    section
}

fn merge_file(section: &mut impl Section, layer: &Layer, problems: &mut Problems) {
    let file = layer.base.join(FILE);
    if file.symlink_metadata().is_err() {
        return;
    }
    log::debug!("reading {}", file.display());
    match Source::read(&file).and_then(|source| Ok((source.json()?, source))) {
        Err(problem) => problems.add(problem),
        Ok((root, source)) => {
            let reader = &mut Reader { source: &source, problems };
            if let Some(fields) = reader.fields(&root, &keys()) {
                section.merge(&fields, reader, layer);
            }
        }
    }
}

pub(crate) fn user_file() -> Option<PathBuf> {
    Some(environment::home()?.join(FILE))
}

pub(crate) fn keys() -> Vec<Key> {
    let sections = [
        Key::new(
            "guard",
            Shape::Object(&ccaudit_guard::Settings::KEYS),
            "A project can only make the guard stricter.",
        ),
        NOTIFY,
        Key::new(
            "checkpoints",
            Shape::Object(&ccaudit_checkpoint::Settings::KEYS),
            "Only the user's own file can set these.",
        ),
        Key::new(
            "trail",
            Shape::Object(&ccaudit_trail::Settings::KEYS),
            "Only the user's own file can set these.",
        ),
    ];
    [&ccaudit_audit::Settings::keys()[..], &sections].concat()
}

impl Section for ccaudit_audit::Settings {
    const SCOPE: Scope = Scope::Project;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        self.apply(fields, reader, layer.base, layer.home);
    }
}

impl Section for ccaudit_guard::Settings {
    const SCOPE: Scope = Scope::EnclosingFolders;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer) {
        // The trail never opens a project's file, so the hook's other job speaks for it.
        if let Some(at) = fields.key("trail").filter(|_| layer.owner == Owner::Project) {
            reader.warn(
                at,
                "a project cannot change the trail, so this is ignored",
                "move it to ~/.ccaudit/settings.json",
            );
        }
        // Checkpoints read their settings only now and then, and leave it to the guard to report mistakes.
        match (fields.key("checkpoints"), layer.owner) {
            (Some(at), Owner::Project) => reader.warn(
                at,
                "a project cannot change checkpoints, so this is ignored",
                "move it to ~/.ccaudit/settings.json",
            ),
            (Some(_), _) => ccaudit_checkpoint::Settings::default().merge(fields, reader, layer),
            (None, _) => {}
        }
        match (fields.key(NOTIFY.name), layer.owner) {
            (Some(at), Owner::Project) => reader.warn(
                at,
                "a project cannot set `notify`, so this is ignored",
                "move it to ~/.ccaudit/settings.json",
            ),
            (Some(_), _) => Notify::default().merge(fields, reader, layer),
            (None, _) => {}
        }
        if let Some(node) = fields.get("guard") {
            let (base, home) = (spelt(layer.base), spelt(layer.home.unwrap_or(Path::new("/"))));
            self.apply(node, reader, &Origin { owner: layer.owner, base: &base, home: &home });
        }
    }
}

impl Section for ccaudit_trail::Settings {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, _: &Layer) {
        if let Some(node) = fields.get("trail") {
            self.apply(node, reader);
        }
    }
}

impl Section for ccaudit_checkpoint::Settings {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, _: &Layer) {
        if let Some(node) = fields.get("checkpoints") {
            self.apply(node, reader);
        }
    }
}

#[derive(Default)]
pub(crate) struct Notify {
    pub(crate) command: Option<String>,
}

impl Section for Notify {
    const SCOPE: Scope = Scope::OnlyUser;

    fn merge(&mut self, fields: &Fields, reader: &mut Reader, _: &Layer) {
        let command = fields.get(NOTIFY.name).and_then(|node| reader.text(node));
        self.command = command.filter(|command| !command.trim().is_empty()).map(str::to_owned);
    }
}
