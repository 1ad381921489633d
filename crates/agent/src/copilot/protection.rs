//! The files, settings and flags that decide whether Copilot runs hooks.

use crate::protection::{
    FileKind, FolderVariable, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".copilot",
    folder_variable: Some(FolderVariable::Folder("COPILOT_HOME")),
    project_variables: &["COPILOT_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".github/hooks", FileKind::Folder),
        ProtectedFile::in_project(".github/hooks/", FileKind::Settings),
        ProtectedFile::in_project(".github/hooks/*.json", FileKind::Hooks),
        ProtectedFile::in_project(".github/copilot/settings*.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks", FileKind::Folder),
        ProtectedFile::in_agent_folder("hooks/", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks/*.json", FileKind::Hooks),
        ProtectedFile::in_agent_folder("settings.json", FileKind::Settings),
        // It lists the trusted folders.
        ProtectedFile::in_agent_folder("config.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("permissions-config.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("mcp-config.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("installed-plugins/", FileKind::Plugins),
        ProtectedFile::in_agent_folder("session-state/*/plan.md", FileKind::Scratch),
        ProtectedFile::in_agent_folder("session-state/*/files/", FileKind::Scratch),
        ProtectedFile::in_system("/etc/github-copilot/", FileKind::Settings),
        ProtectedFile::in_system("/etc/github-copilot/policy.d/*.json", FileKind::Hooks),
        // On Windows.
        ProtectedFile::in_system("/*/github/copilot/policy.d/*.json", FileKind::Hooks),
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
