//! Finds the settings and mistakes that keep Copilot from running our entries.

use std::path::{Path, PathBuf};

use ccaudit_config::Document;
use serde_json::Value;

use super::files::project_root;
use super::{Copilot, files, trust};
use crate::borrowing::entries_in;
use crate::wiring::{HookEntry, Obstacle, SessionPlace, Wiring};
use crate::{Agent, Environment};

const OFF_SWITCH: &str = "disableAllHooks";

pub(super) fn find(
    wiring: &'static dyn Wiring,
    ours: &[HookEntry],
    place: &SessionPlace,
    environment: &dyn Environment,
) -> Vec<Obstacle> {
    let (root, config_dir) = (project_root(place), Copilot.config_dir(environment));
    let is_users =
        |entry: &HookEntry| config_dir.as_ref().is_some_and(|folder| is_below(&entry.file, folder));
    let mut obstacles = Vec::new();
    for entries in ours.chunk_by(|one, next| one.file == next.file) {
        let document = Document::open(&entries[0].file).ok();
        let settings = document.as_ref().map(Document::value).unwrap_or_default();
        for entry in entries {
            let in_file = document.as_ref().and_then(|document| in_document(entry, document, &settings));
            let outside_root = if is_users(entry) { None } else { outside_root(entry, root) };
            for obstacle in in_file.into_iter().chain(outside_root) {
                if !obstacles.contains(&obstacle) {
                    obstacles.push(obstacle);
                }
            }
        }
    }
    if !ours.iter().all(is_users) {
        obstacles.extend(untrusted_folder(place, environment));
    }
    obstacles.extend(failing_borrowed_entries(wiring, root, environment));
    obstacles.extend(in_settings(
        config_dir.map(|folder| folder.join(files::USER_SETTINGS)),
        root,
        environment,
    ));
    obstacles
}

fn is_below(file: &Path, folder: &Path) -> bool {
    ccaudit_sys::files::real_path(file.parent().unwrap_or(file))
        .starts_with(ccaudit_sys::files::real_path(folder))
}

/// The mistake in an entry's own file that makes Copilot skip the entry or the whole file.
pub(super) fn in_document(entry: &HookEntry, document: &Document, settings: &Value) -> Option<Obstacle> {
    let (file, event) = (entry.file.display(), &entry.event);
    let is_settings = files::PROJECT_SETTINGS.iter().any(|name| entry.file.ends_with(name));
    let has_empty_matcher = settings["hooks"][event][entry.position.group]["matcher"] == "";
    let (fact, fix) = if document.original.starts_with('\u{feff}') {
        (format!("Copilot CLI ignores {file}, which starts with a byte-order mark"), "save it without one")
    } else if settings[OFF_SWITCH] == true && !is_settings {
        (format!("`{OFF_SWITCH}` in {file} turns off the hooks in that file"), "remove that line")
    } else if has_empty_matcher && event.to_ascii_lowercase().contains("tooluse") {
        (
            format!("Copilot CLI skips the hook on {event} in {file}, whose `matcher` is empty"),
            "remove that key",
        )
    } else {
        return None;
    };
    Some(Obstacle { fact, fix: fix.to_owned() })
}

/// Claude Code starts an entry that has `args` directly. Copilot hands its `command` to a shell, and denies the call
/// if that finds no program.
fn failing_borrowed_entries(
    wiring: &'static dyn Wiring,
    root: &Path,
    environment: &dyn Environment,
) -> Vec<Obstacle> {
    let fails = |entry: &HookEntry| {
        let Some(program) = entry.words().into_iter().next() else { return false };

        let is_misread = program.contains(|sign: char| sign.is_whitespace() || "'\"()&;|<>".contains(sign));
        entry.event == "PreToolUse" && entry.has_argument_list() && (entry.is_program_missing() || is_misread)
    };
    let entries = entries_in(&files::claude_settings(root, environment), wiring, environment);
    let obstacle = |entry: HookEntry| Obstacle {
        fact: format!(
            "Copilot CLI cannot start ccaudit's hook on PreToolUse in {}, and so denies every call",
            entry.file.display()
        ),
        fix: "remove ccaudit's entries with `args` from that file".to_owned(),
    };
    entries.into_iter().filter(fails).map(obstacle).collect()
}

/// The obstacle for hooks in a subfolder's `.github`, which Copilot never reads.
fn outside_root(entry: &HookEntry, root: &Path) -> Option<Obstacle> {
    let folder = entry.file.ancestors().find(|folder| folder.ends_with(".github"))?;
    (!is_below(&entry.file, &root.join(".github"))).then(|| Obstacle {
        fact: format!(
            "Copilot CLI reads a project's hooks only in {}, and not in {}",
            root.display(),
            folder.display()
        ),
        fix: format!("list the audit under `checks` of an audit in {}, and install that one", root.display()),
    })
}

fn untrusted_folder(place: &SessionPlace, environment: &dyn Environment) -> Option<Obstacle> {
    // A linked worktree shares the trust of its main checkout.
    let folders: Vec<&Path> =
        [&place.dir].into_iter().chain(&place.main_checkout).map(PathBuf::as_path).collect();
    let root = project_root(place).display();
    match trust::covers_any(&folders, environment) {
        Ok(true) => None,
        Ok(false) => Some(Obstacle {
            fact: format!("Copilot CLI does not trust the folder {root}, so it skips the project's hooks"),
            fix: format!("start `copilot` in {root}, and choose to trust the folder for future sessions"),
        }),
        Err(problem) => Some(unreadable(&problem, "which folders Copilot CLI trusts")),
    }
}

/// A project's switch counts even while the folder is not trusted, since a session may trust it for itself.
fn in_settings(user_file: Option<PathBuf>, root: &Path, environment: &dyn Environment) -> Vec<Obstacle> {
    let (mut obstacles, mut switched_off_in) = (Vec::new(), None);
    for file in user_file.into_iter().chain(files::project_settings(root, environment)) {
        let settings = match files::read(&file) {
            Ok(settings) => settings,
            Err(problem) => {
                obstacles.push(unreadable(&problem, "whether Copilot CLI's hooks are on"));
                continue;
            }
        };
        // How Copilot works out these hashes is not documented.
        if settings["disabledHooks"].as_array().is_some_and(|hashes| !hashes.is_empty()) {
            obstacles.push(Obstacle {
                fact: format!("`disabledHooks` in {} may turn off ccaudit's hooks", file.display()),
                fix: "empty that list, and remove the hooks that you do not want from their files".to_owned(),
            });
        }
        if let Some(is_off) = settings[OFF_SWITCH].as_bool() {
            switched_off_in = is_off.then_some(file);
        }
    }
    obstacles.extend(switched_off_in.map(|file| Obstacle {
        fact: format!("`{OFF_SWITCH}` in {} turns off all of Copilot CLI's hooks", file.display()),
        fix: "remove that line".to_owned(),
    }));
    obstacles
}

fn unreadable(problem: &ccaudit_config::Problem, question: &str) -> Obstacle {
    Obstacle {
        fact: format!("{} does not tell {question}: {}", problem.file.display(), problem.message),
        fix: "repair that file".to_owned(),
    }
}
