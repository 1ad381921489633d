//! The files, settings and flags that decide whether Copilot runs hooks.

use crate::protection::{
    FolderVariable, Holds, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".copilot",
    folder_variable: Some(FolderVariable::Folder("COPILOT_HOME")),
    project_variables: &["COPILOT_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".github/hooks", Holds::Folder),
        ProtectedFile::in_project(".github/hooks/", Holds::Settings),
        ProtectedFile::in_project(".github/hooks/*.json", Holds::Hooks),
        ProtectedFile::in_project(".github/copilot/settings*.json", Holds::Settings),
        ProtectedFile::in_agent_folder("hooks", Holds::Folder),
        ProtectedFile::in_agent_folder("hooks/", Holds::Settings),
        ProtectedFile::in_agent_folder("hooks/*.json", Holds::Hooks),
        ProtectedFile::in_agent_folder("settings.json", Holds::Settings),
        // It lists the trusted folders.
        ProtectedFile::in_agent_folder("config.json", Holds::Settings),
        ProtectedFile::in_agent_folder("permissions-config.json", Holds::Settings),
        ProtectedFile::in_agent_folder("mcp-config.json", Holds::Settings),
        ProtectedFile::in_agent_folder("installed-plugins/", Holds::Plugins),
        ProtectedFile::in_agent_folder("session-state/*/plan.md", Holds::Scratch),
        ProtectedFile::in_agent_folder("session-state/*/files/", Holds::Scratch),
        ProtectedFile::in_system("/etc/github-copilot/", Holds::Settings),
        ProtectedFile::in_system("/etc/github-copilot/policy.d/*.json", Holds::Hooks),
        // On Windows.
        ProtectedFile::in_system("/*/github/copilot/policy.d/*.json", Holds::Hooks),
    ],
    off_switches: &[OffSwitch { keys: &["disableAllHooks"], value: OffValue::True }],
    harmless_settings: &["model", "theme"],
    programs: &["copilot"],
    risky_commands: &[
        RiskyCommand::removal(&["plugin*", "uninstall"], &["ccaudit*"]),
        RiskyCommand::removal(&["plugin*", "disable"], &["ccaudit*"]),
        RiskyCommand::removal(&[], &["*disableallhooks*"]),
        RiskyCommand::flag(&["--allow-all"]),
        RiskyCommand::flag(&["--allow-all-tools"]),
        RiskyCommand::flag(&["--yolo"]),
        RiskyCommand::flag(&["--config-dir"]),
    ],
};
