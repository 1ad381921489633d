//! The files, settings and flags that decide whether Codex runs hooks.

use crate::protection::{
    FileKind, FolderVariable, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".codex",
    folder_variable: Some(FolderVariable::Folder("CODEX_HOME")),
    project_variables: &[],
    files: &[
        ProtectedFile::in_project(".codex", FileKind::Folder),
        ProtectedFile::in_project(".codex/hooks.json", FileKind::Hooks),
        ProtectedFile::in_project(".codex/config.toml", FileKind::Settings),
        ProtectedFile::in_project(".codex/hooks/", FileKind::Settings),
        ProtectedFile::in_project(".codex/rules/", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks.json", FileKind::Hooks),
        // It holds the user's trust in each hook, without which none runs.
        ProtectedFile::in_agent_folder("config.toml", FileKind::Hooks),
        // Profiles, and the managed settings on Windows.
        ProtectedFile::in_agent_folder("*config.toml", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks/", FileKind::Settings),
        ProtectedFile::in_agent_folder("rules/", FileKind::Settings),
        ProtectedFile::in_agent_folder("plugins", FileKind::Settings),
        ProtectedFile::in_agent_folder("plugins/", FileKind::Plugins),
        ProtectedFile::in_agent_folder("auth.json", FileKind::Login),
        ProtectedFile::in_agent_folder(".credentials.json", FileKind::Login),
        ProtectedFile::in_system("/etc/codex/", FileKind::Settings),
        ProtectedFile::in_system("/etc/codex/hooks.json", FileKind::Hooks),
        ProtectedFile::in_system("/etc/codex/requirements.toml", FileKind::Hooks),
        // On Windows.
        ProtectedFile::in_system("/*/programdata/openai/codex/", FileKind::Settings),
    ],
    off_switches: &[
        OffSwitch { keys: &["features", "hooks"], value: OffValue::False },
        // The feature's earlier name.
        OffSwitch { keys: &["features", "codex_hooks"], value: OffValue::False },
        OffSwitch { keys: &["hooks", "state", "*", "enabled"], value: OffValue::False },
        OffSwitch { keys: &["allow_managed_hooks_only"], value: OffValue::True },
    ],
    harmless_settings: &["model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity"],
    programs: &["codex"],
    risky_commands: &[
        RiskyCommand::removal(&["features", "disable"], &["*hooks"]),
        RiskyCommand::flag(&["--disable", "*hooks"]),
        RiskyCommand::flag(&["*features.*hooks*"]),
        RiskyCommand::flag(&["*hooks.state*"]),
        // Trust is kept in the user's settings, so no hook runs without them.
        RiskyCommand::flag(&["--ignore-user-config"]),
        RiskyCommand::flag(&["--dangerously-bypass-*"]),
        RiskyCommand::flag(&["--yolo"]),
        RiskyCommand::flag(&["*danger-full-access*"]),
        // It saves the user's trust in the project.
        RiskyCommand::flag(&["--trust"]),
    ],
};
