//! Whether Codex will run our hooks. It skips one without a word unless hooks are on, the user has trusted that very
//! entry and, for a project's entry, the project too. All of this is only read here: trust is the user's to give.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;
use serde_json::{Value, json};

use super::Codex;
use super::config::{self, CONFIG_FILE, ConfigFile, PROJECT_FOLDER, SYSTEM_FOLDER};
use crate::wiring::{HookEntry, Obstacle, SessionPlace};
use crate::{Agent, Environment};

const REVIEW_HOOKS: &str = "start `codex` and trust them at \"Hooks need review\", or under `/hooks`";
/// Codex leaves `additionalContextLimit` out of the hash when it has this value.
const DEFAULT_CONTEXT_LIMIT: u64 = 2500;

pub(super) fn obstacles(
    ours: &[HookEntry],
    place: &SessionPlace,
    environment: &dyn Environment,
) -> Vec<Obstacle> {
    let Some(user_folder) = user_folder(environment).filter(|_| !ours.is_empty()) else { return Vec::new() };
    let found = TrustCheck::new(user_folder, place).and_then(|review| review.obstacles(ours));
    found.unwrap_or_else(|error| {
        let fact = format!("ccaudit cannot tell whether Codex runs the hooks, since {error}");
        vec![Obstacle { fact, fix: "repair that file".to_owned() }]
    })
}

/// The user's folder as Codex writes it in its trust keys. Codex resolves links in `CODEX_HOME`, but not in `HOME`.
fn user_folder(environment: &dyn Environment) -> Option<PathBuf> {
    let folder = environment.current_dir().unwrap_or_default().join(Codex.config_dir(environment)?);
    Some(if environment.variable("CODEX_HOME").is_some() { real_path(&folder) } else { folder })
}

struct TrustCheck<'a> {
    user_folder: PathBuf,
    user_config: ConfigFile,
    place: &'a SessionPlace,
}

impl<'a> TrustCheck<'a> {
    fn new(user_folder: PathBuf, place: &'a SessionPlace) -> io::Result<Self> {
        Ok(Self { user_config: ConfigFile::read(user_folder.join(CONFIG_FILE))?, user_folder, place })
    }

    fn obstacles(&self, ours: &[HookEntry]) -> io::Result<Vec<Obstacle>> {
        let requirements = system_file("requirements.toml")?;
        let mut obstacles = Vec::from_iter(self.switched_off(&requirements)?);
        // The user's own guard and trail entries do not matter if the company's run.
        let is_system_entry = |entry: &HookEntry| entry.file.starts_with(SYSTEM_FOLDER);
        let has_managed = ours.iter().any(|entry| is_system_entry(entry) && entry.is_managed());
        for entries in ours.chunk_by(|one, other| one.file == other.file) {
            if has_managed && entries.iter().all(|entry| !is_system_entry(entry) && entry.jobs().is_some()) {
                continue;
            }
            let file = &entries[0].file;
            if fs_err::read(file)?.starts_with("\u{feff}".as_bytes()) {
                obstacles.push(Obstacle {
                    fact: format!("Codex ignores {}, since it starts with a byte-order mark", file.display()),
                    fix: "save it as UTF-8 without one".to_owned(),
                });
            }
            if file.starts_with(SYSTEM_FOLDER) {
                continue;
            } else if requirements.settings["allow_managed_hooks_only"] == true {
                obstacles.push(Obstacle {
                    fact: format!(
                        "`allow_managed_hooks_only` in {} turns off the hooks in {}",
                        requirements.path.display(),
                        file.display()
                    ),
                    fix: format!("ask your administrator to add them to hooks.json in {SYSTEM_FOLDER}"),
                });
            } else {
                obstacles.extend(self.in_file(file, entries));
            }
        }
        Ok(obstacles)
    }

    /// The obstacle if hooks are turned off. The last file that turns them on or off wins.
    fn switched_off(&self, requirements: &ConfigFile) -> io::Result<Option<Obstacle>> {
        let mut projects = Vec::new();
        for folder in config::project_folders(self.place) {
            if self.trusts_project(folder) {
                projects.push(ConfigFile::read(folder.join(PROJECT_FOLDER).join(CONFIG_FILE))?);
            }
        }
        let (defaults, managed) = (system_file(CONFIG_FILE)?, system_file("managed_config.toml")?);
        let mut files =
            [&defaults, &self.user_config].into_iter().chain(&projects).chain([&managed, requirements]);
        let deciding = files.rfind(|file| file.enables_hooks().is_some());
        Ok(deciding.filter(|file| file.enables_hooks() == Some(false)).map(|file| Obstacle {
            fact: format!(
                "`hooks = false` under `[features]` in {} turns all hooks off",
                file.path.display()
            ),
            fix: "remove that line".to_owned(),
        }))
    }

    fn in_file(&self, file: &Path, entries: &[HookEntry]) -> Vec<Obstacle> {
        let (folder, name) = (file.parent().unwrap_or(file), file.file_name().unwrap_or_default());
        if real_path(folder) == real_path(&self.user_folder) {
            return self.in_entries(&self.user_folder.join(name), entries);
        }
        let project = real_path(folder.parent().unwrap_or(folder));
        let file = project.join(PROJECT_FOLDER).join(name);
        let loaded = config::in_main_checkout(&file, self.place);
        if loaded != file {
            return vec![Obstacle {
                fact: format!(
                    "in a linked worktree Codex loads {} and not {}",
                    loaded.display(),
                    file.display()
                ),
                fix: "install the hooks in the main checkout too".to_owned(),
            }];
        }
        let mut obstacles = Vec::new();
        if !self.trusts_project(&project) {
            obstacles.push(Obstacle {
                fact: format!(
                    "Codex does not trust the project {}, so it loads none of its hooks",
                    project.display()
                ),
                fix: "start `codex` there, and choose to trust the folder".to_owned(),
            });
        }
        obstacles.extend(self.in_entries(&file, entries));
        obstacles
    }

    /// Trust in a folder above the repository does not count.
    fn trusts_project(&self, folder: &Path) -> bool {
        let candidates = [Some(folder), self.place.work_tree.as_deref(), self.place.main_checkout.as_deref()];
        let level_of = |folder: &Path| {
            let projects = &self.user_config.settings["projects"];
            [real_path(folder), folder.to_owned()]
                .iter()
                .find_map(|folder| projects[&*folder.to_string_lossy()]["trust_level"].as_str())
        };
        candidates.into_iter().flatten().find_map(level_of) == Some("trusted")
    }

    fn in_entries(&self, file: &Path, entries: &[HookEntry]) -> Vec<Obstacle> {
        let (mut untrusted, mut changed, mut disabled) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries.iter().filter(|entry| !entry.is_misplaced()) {
            let (event, position) = (snake_case(&entry.event), entry.position);
            let key = format!("{}:{event}:{}:{}", file.display(), position.group, position.hook);
            let state = &self.user_config.settings["hooks"]["state"][key];
            match state["trusted_hash"].as_str() {
                _ if state["enabled"] == false => disabled.push(&*entry.event),
                None => untrusted.push(&*entry.event),
                Some(trusted) if !hashes(entry).iter().any(|hash| hash == trusted) => {
                    changed.push(&*entry.event);
                }
                Some(_) => {}
            }
        }
        let groups = [
            (untrusted, "you have not trusted them", REVIEW_HOOKS),
            (changed, "they have changed or moved since you trusted them", REVIEW_HOOKS),
            (disabled, "they are disabled", "start `codex`, and turn them on under `/hooks`"),
        ];
        let mut obstacles = Vec::new();
        for (mut events, cause, fix) in groups.into_iter().filter(|(events, ..)| !events.is_empty()) {
            events.dedup();
            let fact =
                format!("Codex skips our hooks in {}, since {cause}: {}", file.display(), events.join(", "));
            obstacles.push(Obstacle { fact, fix: fix.to_owned() });
        }
        obstacles
    }
}

fn system_file(name: &str) -> io::Result<ConfigFile> {
    ConfigFile::read(Path::new(SYSTEM_FOLDER).join(name))
}

/// The hashes that Codex may have stored on trusting this entry as it is now. There are two where the entry does
/// not tell an empty matcher from none. Codex does not document the hash, so a test compares ours with its own.
fn hashes(entry: &HookEntry) -> Vec<String> {
    let fields = &entry.fields;
    let mut hook = json!({
        "type": fields["type"],
        "command": fields["commandWindows"].as_str().filter(|_| cfg!(windows)).or(fields["command"].as_str()),
        "async": fields["async"] == true,
        "timeout": fields["timeout"].as_u64().unwrap_or(entry.wiring.default_timeout(&entry.event).as_secs()).max(1),
    });
    for key in ["statusMessage", "onFailure", "additionalContextLimit"] {
        if !fields[key].is_null() && fields[key] != DEFAULT_CONTEXT_LIMIT {
            hook[key] = fields[key].clone();
        }
    }
    let plain = json!({ "event_name": snake_case(&entry.event), "hooks": [hook] });
    let mut with_matcher = plain.clone();
    with_matcher["matcher"] = entry.matcher.as_str().into();
    let forms: Vec<Value> = match &*entry.event {
        "Stop" | "UserPromptSubmit" => vec![plain],
        _ if entry.matcher.is_empty() => vec![plain, with_matcher],
        _ => vec![with_matcher],
    };
    let hash = |mut form: Value| {
        form.sort_all_objects();
        format!("sha256:{}", ccaudit_sys::hash::of(form.to_string().as_bytes()))
    };
    forms.into_iter().map(hash).collect()
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
