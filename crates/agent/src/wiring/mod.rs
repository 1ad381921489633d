//! How ccaudit gets into an agent's settings, and what can keep it from running there.
//!
//! An agent describes its files, events and habits by implementing [`Wiring`]. Reading, editing and recognising
//! entries is the same for all agents, and is done by [`HookFile`] and [`HookEntry`].

mod audit_entry;
mod doctor;
mod entry;
mod file;
mod format;
mod jobs;
mod presence;
mod recognise;
mod release;
pub mod timeouts;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

pub use doctor::{Doctor, SettingsError};
pub use entry::{HookEntry, Position};
pub use file::HookFile;
pub use format::{CommandForm, HookEvents, HookFormat, TimeoutUnit};
pub use jobs::Jobs;
pub use release::{Feature, Release, Requirement};

use crate::{AGENTS, Agent, Environment, Event, Reply};

/// The session of a sample event, where an agent's events must name one.
pub const SAMPLE_SESSION: &str = "ccaudit-status";

/// How one agent's hooks are configured: its settings files, its events, and the format of an entry.
pub trait Wiring: Sync {
    fn agent(&self) -> &'static dyn Agent;

    /// The agent's command. If it is on the `PATH`, or [`Agent::config_dir`] exists, the agent is on this machine.
    fn program(&self) -> &'static str;

    fn format(&self) -> &'static HookFormat;

    fn events(&self) -> &'static HookEvents;

    /// The file that gets the guard and the trail, relative to [`Agent::config_dir`]. If `install` creates it,
    /// `uninstall` removes it.
    fn user_file(&self) -> &'static str;

    /// The file that gets an audit and can be committed, relative to the project.
    fn project_file(&self) -> &'static str;

    /// A project's file that stays out of git, for `install --audit --local`.
    fn local_project_file(&self) -> Option<&'static str> {
        None
    }

    /// The other JSON files with hooks that apply in every project, such as a company's. They need not exist.
    fn other_files(&self, environment: &dyn Environment) -> Vec<PathBuf>;

    /// The file that gets the hooks for every user of the machine, if hooks are known to run from there. No variable
    /// moves it.
    fn managed_file(&self) -> Option<PathBuf> {
        None
    }

    /// Whether that file is a drop-in of our own, which holds nothing of the company's.
    fn has_managed_drop_in(&self) -> bool {
        false
    }

    /// The steps that an administrator must still take so that nothing turns off the managed hooks, in whole
    /// sentences.
    fn managed_steps_left(&self) -> Vec<String> {
        Vec::new()
    }

    /// The project's JSON files with hooks that a session in this place loads. They need not exist.
    fn loaded_project_files(&self, place: &SessionPlace) -> Vec<PathBuf>;

    /// How long the agent waits for an entry on this event that has no timeout.
    fn default_timeout(&self, event: &str) -> Duration;

    /// The key by which one of the files above turns hooks off.
    fn off_switch(&self, _settings: &Value) -> Option<&'static str> {
        None
    }

    /// Whether a company's file keeps all hooks on, whatever that key says in other files.
    fn overrules_off_switch(&self, _managed_settings: &Value) -> bool {
        false
    }

    /// Whether one of the files above gives hooks this variable.
    fn sets_variable(&self, _settings: &Value, _name: &str) -> bool {
        false
    }

    /// The mistakes for which the agent ignores a whole file, each as a clause: "`hooks` is not an object".
    fn fatal_errors(&self, _settings: &Value) -> Vec<String> {
        Vec::new()
    }

    /// Whether a company has written this file. Its keys count only together with its other files, so
    /// [`Self::obstacles`] judges them.
    fn is_company_file(&self, _file: &Path) -> bool {
        false
    }

    /// The features that ccaudit needs and the agent's older releases lack.
    fn requirements(&self) -> &'static [Requirement] {
        &[]
    }

    fn doctor(&self) -> Option<&'static Doctor> {
        None
    }

    /// Anything else that keeps these entries of ours from running in this place, such as a switch in another file
    /// or missing trust. `install` prints each obstacle, and `status` fails on each. This never grants trust, which
    /// only the user may do. A file that cannot be read is an obstacle. With no entries, the plugin is checked
    /// instead.
    fn obstacles(
        &self,
        _ours: &[HookEntry],
        _place: &SessionPlace,
        _environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        Vec::new()
    }

    /// The payload that announces a shell command, for `status` to send to the hook.
    fn sample_event(&self, command: &str, cwd: &Path) -> String;

    /// Whether a hook's output denies that command, or asks the user about it.
    fn is_objection(&self, stdout: &str) -> bool;

    /// The reply that an audit's entry prints when ccaudit is not on the `PATH`. It must not block. With `None`,
    /// the text goes to standard error.
    fn missing_program_reply(&self, _event: &str, text: &str) -> Option<String> {
        Reply::notice(text.to_owned()).render(&Event::unknown(self.agent()))
    }

    /// The agent's name in that text.
    fn short_title(&self) -> &'static str {
        self.agent().title()
    }

    /// The folder of the user's skills, relative to [`Agent::config_dir`].
    fn skills_folder(&self) -> Option<&'static str> {
        None
    }

    /// Whether these settings turn on ccaudit's plugin, which brings hooks of its own.
    fn has_plugin(&self, _settings: &Value) -> bool {
        false
    }
}

impl dyn Wiring {
    /// The wiring of every agent that has one.
    pub fn all() -> impl Iterator<Item = &'static dyn Wiring> {
        AGENTS.iter().filter_map(|agent| agent.wiring())
    }

    /// Whether commands and entries that name no agent mean this one.
    pub fn is_default(&self) -> bool {
        self.agent().name() == crate::DEFAULT_AGENT.name()
    }

    /// The flag that makes a ccaudit command apply to this agent: ` --agent NAME`, or nothing for the default
    /// agent.
    pub fn agent_flag(&self) -> String {
        if self.is_default() { String::new() } else { format!(" --agent {}", self.agent().name()) }
    }

    pub fn user_path(&self, environment: &dyn Environment) -> Option<PathBuf> {
        let file = self.agent().config_dir(environment)?.join(self.user_file());
        Some(environment.current_dir().unwrap_or_default().join(file).components().collect())
    }

    /// The files in `project` that `install --audit` may write.
    pub fn project_paths(&self, project: &Path) -> Vec<PathBuf> {
        let names = [Some(self.project_file()), self.local_project_file()];
        names.into_iter().flatten().map(|name| project.join(name)).collect()
    }

    /// Every file with hooks that a session in this place loads, with the user's own first.
    pub fn loaded_files(&self, place: &SessionPlace, environment: &dyn Environment) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.user_path(environment));
        for file in self.other_files(environment).into_iter().chain(self.loaded_project_files(place)) {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        files
    }
}

/// Where a session starts.
#[derive(Clone, Debug, Default)]
pub struct SessionPlace {
    pub dir: PathBuf,
    /// The top of the git work tree around `dir`.
    pub work_tree: Option<PathBuf>,
    /// The top of the repository's main checkout. It differs from `work_tree` in a linked worktree.
    pub main_checkout: Option<PathBuf>,
}

/// Something that keeps hooks from running, and that only the user can put right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// A clause without a full stop: "the folder /a is not trusted, so no hook runs there".
    pub fact: String,
    /// An instruction without a full stop: "start the agent there, and choose to trust the folder".
    pub fix: String,
}
