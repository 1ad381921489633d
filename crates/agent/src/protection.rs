//! The files, settings and flags through which an agent's hooks can be changed or switched off.
//!
//! Each agent's folder supplies this as constant data, and the guard applies all agents' data to every call: an
//! agent must not switch off another's hooks either. Patterns are in lower case, and `*` stands for any text.

#[derive(Debug)]
pub struct Protection {
    /// The usual name of the agent's folder in the home folder, such as `.claude`.
    pub folder: &'static str,
    /// The variable that moves that folder. [`Agent::config_dir`](crate::Agent::config_dir) says where to.
    pub folder_variable: Option<FolderVariable>,
    /// Variables that hold the project's folder.
    pub project_variables: &'static [&'static str],
    /// A file that is not listed here, such as a skill or a prompt, is free to change.
    pub files: &'static [ProtectedFile],
    /// Settings that turn hooks off, in any of this agent's settings files.
    pub off_switches: &'static [OffSwitch],
    /// Top-level settings that cannot affect hooks or permissions, such as the model.
    pub harmless_settings: &'static [&'static str],
    /// The names of the agent's program.
    pub programs: &'static [&'static str],
    pub risky_commands: &'static [RiskyCommand],
}

#[derive(Clone, Copy, Debug)]
pub enum FolderVariable {
    /// The variable names the agent's folder itself.
    Folder(&'static str),
    /// The variable replaces the home folder, so the agent's folder is inside it.
    Parent(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct ProtectedFile {
    pub location: Location,
    /// Relative to the location. A path that ends in `/` covers the folder and all that is below it.
    pub path: &'static str,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Any folder outside scratch space, since any may be a project: `.claude/settings.json`.
    Project,
    /// The user's [`Protection::folder`], wherever it has been moved to: `settings.json`. The folder itself is
    /// protected without being listed.
    AgentFolder,
    /// The home folder: `.claude.json`.
    Home,
    /// An absolute path, where a company puts managed settings: `/etc/claude-code/`.
    System,
}

/// The kind of a protected file. If several patterns match a file, the variant that is declared last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    /// The agent's own notes, which are free to change and to delete.
    Scratch,
    /// The folder that holds the other files. Only deleting it with its content removes hooks.
    Folder,
    /// Installed code that may bring hooks of its own. Changing or deleting a part of it needs the user's consent.
    Plugins,
    /// Permissions, trust or the scripts that hooks run. A change needs the user's consent, and one that empties
    /// the file or sets an [`OffSwitch`] is denied.
    Settings,
    /// Settings with hook entries. Deleting the file is denied too.
    Hooks,
    /// The trail's default folder.
    Trail,
    /// The user's login, which is guarded like any other store of credentials.
    Login,
}

/// A setting, in JSON or TOML, that stops hooks from running.
#[derive(Clone, Copy, Debug)]
pub struct OffSwitch {
    /// The last keys of the setting's path, as the agent spells them: `["features", "hooks"]`. `*` is any one key.
    pub keys: &'static [&'static str],
    pub value: OffValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OffValue {
    True,
    False,
    /// A list of disabled hooks, of which one is ccaudit's.
    ListsCcaudit,
}

/// A way to run the agent's program that weakens its checks.
#[derive(Clone, Copy, Debug)]
pub struct RiskyCommand {
    /// The first operands, in order: `["config", "set"]`. Empty for any.
    pub subcommand: &'static [&'static str],
    /// Words that follow each other anywhere on the command line: `["--disable", "hooks"]`, which also matches
    /// `--disable=hooks`. Empty for any.
    pub words: &'static [&'static str],
    pub effect: CommandEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandEffect {
    /// The command changes settings, or starts a run without hooks or permission prompts. The user is asked.
    Loosens,
    /// The command removes ccaudit, or turns hooks off. It is denied.
    RemovesHooks,
}

impl ProtectedFile {
    pub const fn in_project(path: &'static str, kind: FileKind) -> Self {
        Self { location: Location::Project, path, kind }
    }

    pub const fn in_agent_folder(path: &'static str, kind: FileKind) -> Self {
        Self { location: Location::AgentFolder, path, kind }
    }

    pub const fn in_home(path: &'static str, kind: FileKind) -> Self {
        Self { location: Location::Home, path, kind }
    }

    pub const fn in_system(path: &'static str, kind: FileKind) -> Self {
        Self { location: Location::System, path, kind }
    }
}

impl RiskyCommand {
    /// A flag, with its value if it takes one, that starts a run without hooks or permission prompts.
    pub const fn flag(words: &'static [&'static str]) -> Self {
        Self { subcommand: &[], words, effect: CommandEffect::Loosens }
    }

    /// A subcommand that changes the agent's settings.
    pub const fn subcommand(subcommand: &'static [&'static str]) -> Self {
        Self { subcommand, words: &[], effect: CommandEffect::Loosens }
    }

    pub const fn removal(subcommand: &'static [&'static str], words: &'static [&'static str]) -> Self {
        Self { subcommand, words, effect: CommandEffect::RemovesHooks }
    }
}
