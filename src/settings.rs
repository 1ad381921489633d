//! Reads the user's settings, and the project's over them. Each job reads only its own keys, so that a mistake
//! in one job's settings does not stop another.

use std::path::{Path, PathBuf};

use ccaudit_config::{Fields, Key, Problems, Reader, Shape, Source};
use ccaudit_guard::{Origin, Owner, spelt};

use crate::environment;

const FILE: &str = ".ccaudit/settings.json";

pub(crate) fn keys() -> Vec<Key> {
    let sections = [
        Key::new(
            "guard",
            Shape::Object(&ccaudit_guard::Settings::KEYS),
            "A project can only make the guard stricter.",
        ),
        Key::new(
            "trail",
            Shape::Object(&ccaudit_trail::Settings::KEYS),
            "Only the user's own file can set these.",
        ),
    ];
    [&ccaudit_audit::Settings::KEYS[..], &sections].concat()
}

pub(crate) fn user_file() -> Option<PathBuf> {
    Some(environment::home()?.join(FILE))
}

pub(crate) fn for_audits(project: &Path, problems: &mut Problems) -> ccaudit_audit::Settings {
    let home = environment::home();
    let mut settings = ccaudit_audit::Settings::default();
    for owner in home.iter().map(AsRef::as_ref).chain([project]) {
        read(owner, problems, |fields, reader| settings.apply(fields, reader, owner, home.as_deref()));
    }
    settings
}

/// The project's settings are those at or above `project`, since a session may start in a subfolder.
pub(crate) fn for_guard(project: &Path, problems: &mut Problems) -> ccaudit_guard::Settings {
    let home = environment::home();
    let projects = project.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
    let owners =
        home.iter().map(|home| (home.as_path(), Owner::User)).chain(projects.map(|it| (it, Owner::Project)));
    let home = spelt(home.as_deref().unwrap_or(Path::new("/")));
    let mut settings = ccaudit_guard::Settings::default();
    for (base, owner) in owners {
        read(base, problems, |fields, reader| {
            if let Some(at) = fields.key("trail").filter(|_| owner == Owner::Project) {
                reader.warn(
                    at,
                    "a project cannot change the trail, so this is ignored",
                    "move it to ~/.ccaudit/settings.json",
                );
            }
            if let Some(node) = fields.get("guard") {
                settings.apply(node, reader, &Origin { owner, base: &spelt(base), home: &home });
            }
        });
    }
    settings
}

pub(crate) fn for_trail(problems: &mut Problems) -> ccaudit_trail::Settings {
    let mut settings = ccaudit_trail::Settings::default();
    if let Some(home) = environment::home() {
        read(&home, problems, |fields, reader| {
            fields.get("trail").into_iter().for_each(|node| settings.apply(node, reader));
        });
    }
    settings
}

fn read(owner: &Path, problems: &mut Problems, apply: impl FnOnce(&Fields, &mut Reader)) {
    let file = owner.join(FILE);
    if file.symlink_metadata().is_err() {
        return;
    }
    log::debug!("reading {}", file.display());
    match Source::read(&file).and_then(|source| Ok((source.json()?, source))) {
        Err(problem) => problems.add(problem),
        Ok((root, source)) => {
            let reader = &mut Reader { source: &source, problems };
            if let Some(fields) = reader.fields(&root, &keys()) {
                apply(&fields, reader);
            }
        }
    }
}
