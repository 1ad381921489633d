//! Merges the company's settings, the user's and the project's. Each job loads only its own section, so that a mistake in one
//! job's settings does not stop another.

pub(crate) mod company_file;
mod sections;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ccaudit_agent::wiring::Jobs;
use ccaudit_config::{Fields, Key, Problem, Problems, Reader, Shape, Source, Value};
use ccaudit_guard::Owner;

pub(crate) use self::sections::Notify;
use crate::environment;

const FILE: &str = ".ccaudit/settings.json";
const NOTIFY: Key = Key::new(
    "notify",
    Shape::Text,
    "A shell command that gets the review's JSON on stdin when a turn ends in anything but a pass. A project cannot set it.",
);

/// One job's part of the settings.
pub(crate) trait Section: Default {
    const SCOPE: Scope;

    /// Applies one file. The order is the company's, the user's, and then the project's.
    fn merge(&mut self, fields: &Fields, reader: &mut Reader, layer: &Layer);

    /// Called if the company's file is unreadable or invalid. Later files may then only make the settings stricter.
    fn forbid_loosening(&mut self, _: &mut Problems) {}
}

/// Which project files apply to a section. The company's and the user's always do.
pub(crate) enum Scope {
    OnlyUser,
    Project,
    /// The settings of parent folders apply too, since a session may start in a subfolder.
    EnclosingFolders,
}

/// Where one settings file comes from.
pub(crate) struct Layer<'a> {
    owner: Owner,
    /// The folder that holds `.ccaudit`, at which relative paths start.
    base: &'a Path,
    home: Option<&'a Path>,
}

/// Loads one section from all files that apply. With no project, only the company's and the user's are read.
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
    let mut section = load_policy::<S>(problems);
    for layer in users.into_iter().chain(projects.map(|base| Layer { owner: Owner::Project, base, home })) {
        merge_file(&mut section, &layer, problems);
    }
    section
}

/// Loads a section from the company's file alone.
pub(crate) fn load_policy<S: Section>(problems: &mut Problems) -> S {
    let mut section = read_policy::<S>(problems);
    if !POLICY_PROBLEMS.is_empty() {
        section.forbid_loosening(problems);
    }
    section
}

fn read_policy<S: Section>(problems: &mut Problems) -> S {
    let mut section = S::default();
    if let Some(source) = company_file::source() {
        let home = environment::home();
        let layer = Layer { owner: Owner::Company, base: company_file::folder(), home: home.as_deref() };
        merge_source(&mut section, source, &layer, problems);
    }
    section
}

/// The problems in all sections of the company's file. An unknown key or rule counts, because it may be a typo for
/// one that was meant to restrict something.
static POLICY_PROBLEMS: LazyLock<Problems> = LazyLock::new(|| {
    let mut mistakes = Problems::default();
    if company_file::source().is_some() {
        read_policy::<ccaudit_audit::Settings>(&mut mistakes);
        read_policy::<ccaudit_checkpoint::Settings>(&mut mistakes);
        read_policy::<ccaudit_guard::Settings>(&mut mistakes);
        read_policy::<ccaudit_trail::Settings>(&mut mistakes);
        read_policy::<Notify>(&mut mistakes);
    }
    mistakes
});

/// The jobs (guard, trail) that company policy requires.
pub(crate) fn required_jobs() -> Jobs {
    if company_file::source().is_none() {
        return Jobs::NONE;
    }
    let ignored = &mut Problems::default();
    let sets_guard = keys_set_in(company_file::source()).iter().any(|key| key.starts_with("guard."));
    Jobs {
        // The guard's hook is what takes the checkpoints.
        guard: sets_guard || load_policy::<ccaudit_checkpoint::Settings>(ignored).is_required(),
        trail: load_policy::<ccaudit_trail::Settings>(ignored).is_required,
    }
}

/// Whether the company's file is valid but sets nothing. It may have been truncated while it was copied.
pub(crate) fn is_policy_empty() -> bool {
    POLICY_PROBLEMS.is_empty() && keys_set_in(company_file::source()).is_empty()
}

/// One line for each settings file that applies to this project, listing the keys that it sets.
pub(crate) fn origins(project: &Path) -> Vec<String> {
    let home = environment::home();
    let projects = project.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
    let mut files = vec![("company policy", company_file::path(), company_file::source())];
    let others = user_file().map(|file| ("your settings", file)).into_iter();
    for (owner, file) in others.chain(projects.map(|folder| ("project settings", folder.join(FILE)))) {
        let source = file.exists().then(|| Source::read(&file));
        files.push((owner, file, source));
    }
    let mut sentences = Vec::new();
    for (owner, file, source) in files {
        let keys = keys_set_in(source);
        if !keys.is_empty() {
            sentences.push(format!("{owner} in {}: {}", file.display(), keys.join(", ")));
        }
    }
    sentences
}

/// The known keys that have a value, such as `judge` and `guard.rules`.
fn keys_set_in(source: Option<Result<Source, Problem>>) -> Vec<String> {
    let Some(Ok(source)) = source else { return Vec::new() };
    let reader = &mut Reader { source: &source, problems: &mut Problems::default() };
    let (Ok(root), known) = (source.json(), keys()) else { return Vec::new() };
    let fields = reader.fields(&root, &known).unwrap_or_default();
    let mut names = Vec::new();
    for key in known {
        match (fields.get(key.name), key.shape) {
            (Some(node), Shape::Object(inner)) if matches!(node.value, Value::Map(_)) => {
                let given = reader.fields(node, inner).unwrap_or_default();
                let given = inner.iter().filter(|field| given.get(field.name).is_some());
                names.extend(given.map(|field| format!("{}.{}", key.name, field.name)));
            }
            (Some(_), _) => names.push(key.name.to_owned()),
            (None, _) => {}
        }
    }
    names
}

fn merge_file(section: &mut impl Section, layer: &Layer, problems: &mut Problems) {
    let file = layer.base.join(FILE);
    if file.symlink_metadata().is_err() {
        return;
    }
    log::debug!("reading {}", file.display());
    merge_source(section, Source::read(&file), layer, problems);
}

fn merge_source(
    section: &mut impl Section,
    source: Result<Source, Problem>,
    layer: &Layer,
    problems: &mut Problems,
) {
    match source.and_then(|source| Ok((source.json()?, source))) {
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

/// All top-level keys of a settings file.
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
            "A project cannot set these.",
        ),
        Key::new("trail", Shape::Object(&ccaudit_trail::Settings::KEYS), "A project cannot set these."),
    ];
    [&ccaudit_audit::Settings::keys()[..], &sections].concat()
}
