//! Reads the user's settings, and the project's over them.

use std::path::Path;

use ccaudit_audit::{Project, Settings};
use ccaudit_config::{Problems, Reader, Source};

use crate::environment;

pub(crate) fn load(project: &Project, problems: &mut Problems) -> Settings {
    let home = environment::home();
    let mut settings = Settings::default();
    for owner in home.iter().map(AsRef::as_ref).chain([project.dir.as_path()]) {
        apply(owner, home.as_deref(), &mut settings, problems);
    }
    settings
}

fn apply(owner: &Path, home: Option<&Path>, settings: &mut Settings, problems: &mut Problems) {
    let file = owner.join(".ccaudit/settings.json");
    if file.symlink_metadata().is_err() {
        return;
    }
    log::debug!("reading {}", file.display());
    match Source::read(&file).and_then(|source| Ok((source.json()?, source))) {
        Err(problem) => problems.add(problem),
        Ok((root, source)) => {
            let reader = &mut Reader { source: &source, problems };
            if let Some(fields) = reader.fields(&root, &Settings::KEYS) {
                settings.apply(&fields, reader, owner, home);
            }
        }
    }
}
