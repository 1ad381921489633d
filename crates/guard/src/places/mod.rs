//! Classifies paths. A path has a [`Zone`], which says where it is, and may have a [`Role`], which says what
//! the file is for.

mod agent_files;
mod generated;
mod own_folders;
mod paths;
mod roles;
mod zones;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::time::SystemTime;

pub(crate) use agent_files::is_json_settings;
pub(crate) use generated::{Hint, hint_in, is_database, is_disposable};
use paths::covers;
pub(crate) use paths::{file_name, is_under, normalize, parent};
pub(crate) use roles::{Role, original_of_backup};

use crate::wildcard;
use crate::{Surroundings, World};

/// The most files that one wildcard is expanded to.
pub(crate) const MAX_MATCHES: usize = 200;

/// Where a path is, which decides how serious a change to it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    Unknown,
    /// A temporary folder or a cache.
    Scratch,
    Project,
    /// The project's root folder itself.
    ProjectTop,
    /// Any path that is in no other zone.
    Outside,
    System,
    /// `/`, a home folder, a direct child of either, or a folder that contains the project.
    Vital,
}

/// Which machine a command runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    Local,
    Remote,
    /// A container that is already running, and may hold data.
    Container,
    /// A new container or a CI runner.
    Throwaway,
}

/// A classified path.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) path: String,
    pub(crate) zone: Zone,
    pub(crate) role: Option<Role>,
    pub(crate) site: Site,
    /// The length of the prefix of `path` that [`Place::below_root`] leaves out.
    pub(crate) root_length: usize,
}

impl Place {
    /// The path below the project's root. Outside a project, it is the file's name and its folder's. Higher
    /// folders are left out because they say nothing about the file: a project may well be inside `~/build`.
    pub(crate) fn below_root(&self) -> &str {
        &self.path[self.root_length..]
    }

    pub(crate) fn is_named_as_generated(&self) -> bool {
        hint_in(self.below_root()) >= Hint::Output
    }

    pub(crate) fn is_secret_file(&self) -> bool {
        self.is_secret_store()
            || matches!(self.role, Some(Role::EnvFile | Role::ProductionEnvFile | Role::Key))
    }

    /// Whether this holds credentials that only the program that owns them should read.
    pub(crate) fn is_secret_store(&self) -> bool {
        matches!(self.role, Some(Role::Credentials | Role::Checkpoints))
    }

    pub(crate) fn is_example(&self) -> bool {
        roles::is_example(self.below_root())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.path)?;
        out.write_str(match self.site {
            Site::Local => "",
            Site::Remote => " on another machine",
            Site::Container | Site::Throwaway => " in a container",
        })
    }
}

/// Classifies the paths of one call, and caches what it learns about the machine.
pub(crate) struct Places<'a> {
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) world: &'a dyn World,
    /// Whether the analysis may ask git what a commit or a push holds.
    pub(crate) asks_git: bool,
    /// Whether the analysis notes the steps that lead to a commit or a push.
    pub(crate) notes_steps: bool,
    real_home: OnceCell<String>,
    real_state_dir: OnceCell<String>,
    projects: OnceCell<Vec<String>>,
    /// A cache. Commands often name a file many times, and finding its role is the slowest step of most
    /// calls.
    known_roles: RefCell<BTreeMap<(String, Zone), Option<Role>>>,
    session_start: OnceCell<Option<SystemTime>>,
    moved_folders: OnceCell<Vec<(String, &'static str)>>,
}

impl<'a> Places<'a> {
    pub(crate) fn new(surroundings: &'a Surroundings, world: &'a dyn World) -> Self {
        Self {
            surroundings,
            world,
            asks_git: true,
            notes_steps: false,
            real_home: OnceCell::new(),
            real_state_dir: OnceCell::new(),
            projects: OnceCell::new(),
            known_roles: RefCell::default(),
            session_start: OnceCell::new(),
            moved_folders: OnceCell::new(),
        }
    }

    /// Turns off git queries, for an analysis that needs only what the call reads and prints.
    pub(crate) fn without_git(self) -> Self {
        Self { asks_git: false, ..self }
    }

    /// Turns on the recording of git steps, for an audit before a commit or a push.
    pub(crate) fn with_steps(self) -> Self {
        Self { notes_steps: true, ..self.without_git() }
    }

    /// Classifies a path that is absolute or starts with an unknown part. `follow` says whether a final
    /// symbolic link is followed. It is false for a deletion, which removes only the link.
    pub(crate) fn classify(&self, path: &str, follow: bool, site: Site) -> Place {
        let written = normalize(path);
        let real = match path.rsplit_once('/') {
            _ if site != Site::Local
                || !path.starts_with('/')
                || is_under(&written, "/dev")
                || is_under(&written, "/proc") =>
            {
                written.clone()
            }
            Some((folder, name)) if !follow && !["", ".", ".."].contains(&name) => {
                normalize(&format!("{}/{name}", self.world.real_path(&format!("{folder}/"))))
            }
            _ => normalize(&self.world.real_path(path)),
        };
        let zone = self.zone(&real, site);
        let role = self.role(&real, zone).or_else(|| self.role(&written, zone).filter(|_| written != real));
        Place { root_length: self.root_length(&real, zone), path: real, zone, role, site }
    }

    /// The root of the innermost project that holds a path.
    pub(crate) fn project_of(&self, path: &str) -> Option<&str> {
        let roots = self.projects().iter().filter(|root| is_under(path, root));
        roots.max_by_key(|root| root.len()).map(String::as_str)
    }

    pub(crate) fn holds_project(&self, path: &str) -> bool {
        self.projects().iter().any(|root| is_under(root, path))
    }

    fn root_length(&self, path: &str, zone: Zone) -> usize {
        let root = matches!(zone, Zone::Project | Zone::ProjectTop).then(|| self.project_of(path)).flatten();
        root.map_or_else(|| path.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash), str::len)
    }

    /// Whether a file was created after the session began. Always false without a transcript, which gives
    /// that time.
    pub(crate) fn is_newer_than_session(&self, made: Option<SystemTime>) -> bool {
        let start = self.session_start.get_or_init(|| {
            let transcript = self.surroundings.transcript.as_deref()?;
            ccaudit_agent::transcript::start_time(transcript)
                .or_else(|| self.world.facts(&crate::world::posix_path(transcript))?.made)
        });
        made.zip(*start).is_some_and(|(made, start)| made > start)
    }

    /// The files that a wildcard matches on this machine.
    pub(crate) fn matches(&self, pattern: &str) -> Vec<String> {
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let mut found = vec![String::new()];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            let wildcard = wildcard::is_pattern(part)
                .then(|| glob::Pattern::new(&part.replace("**", "*")).ok())
                .flatten();
            let names = |folder: &String| match &wildcard {
                Some(wildcard) => self
                    .world
                    .list(&format!("{folder}/"))
                    .into_iter()
                    .filter(|name| wildcard.matches_with(name, options))
                    .collect(),
                None => vec![part.to_owned()],
            };
            let deeper = found
                .iter()
                .flat_map(|folder| names(folder).into_iter().map(move |name| format!("{folder}/{name}")));
            found = deeper.take(MAX_MATCHES).collect();
        }
        found
    }

    fn role(&self, path: &str, zone: Zone) -> Option<Role> {
        const MAX_KNOWN: usize = 1_000;
        let key = (path.to_owned(), zone);
        if let Some(role) = self.known_roles.borrow().get(&key) {
            return *role;
        }
        let role = self.find_role(path, zone);
        let mut known = self.known_roles.borrow_mut();
        if known.len() < MAX_KNOWN {
            known.insert(key, role);
        }
        role
    }

    fn find_role(&self, path: &str, zone: Zone) -> Option<Role> {
        if let Some(role) = self.role_in_own_data(path, zone) {
            return Some(role);
        }
        let moved = self.moved_folders().iter().find(|(dir, _)| is_under(path, dir));
        let moved = moved.map(|(dir, name)| format!("{name}{}", &path[dir.len()..]));
        let in_home = moved.as_deref().or_else(|| self.within_home(path));
        let (lower, in_home) = (path.to_ascii_lowercase(), in_home.map(str::to_ascii_lowercase));
        roles::of(&lower, in_home.as_deref(), zone, &lower[self.root_length(path, zone)..]).or_else(|| {
            // The backup of a secret file is as secret.
            let original = self.role(original_of_backup(path)?, zone);
            original.filter(|role| matches!(role, Role::Credentials | Role::Key))
        })
    }

    fn home(&self) -> &str {
        self.real_home.get_or_init(|| self.world.real_path(&self.surroundings.home))
    }

    /// The roots that count as the project: the session's folder, its repository, and the work tree that the
    /// agent is in. A session that was started in the home folder has no project.
    fn projects(&self) -> &[String] {
        self.projects.get_or_init(|| {
            let Surroundings { project, cwd, .. } = self.surroundings;
            let project = self.world.real_path(project);
            let trees = [
                self.world.work_tree(&project),
                (*cwd != project).then(|| self.world.work_tree(&self.world.real_path(cwd))).flatten(),
            ];
            trees
                .into_iter()
                .flatten()
                .chain([project])
                .filter(|folder| !is_under(self.home(), folder))
                .collect()
        })
    }
}
