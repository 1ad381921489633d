//! The files, settings and flags that decide whether Claude Code runs hooks.

use crate::protection::{
    FolderVariable, Holds, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".claude",
    folder_variable: Some(FolderVariable::Folder("CLAUDE_CONFIG_DIR")),
    project_variables: &["CLAUDE_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".claude", Holds::Folder),
        ProtectedFile::in_project(".claude/settings.json", Holds::Hooks),
        ProtectedFile::in_project(".claude/settings.local.json", Holds::Settings),
        ProtectedFile::in_project(".claude/hooks/", Holds::Settings),
        ProtectedFile::in_agent_folder("settings.json", Holds::Hooks),
        ProtectedFile::in_agent_folder("settings*.json", Holds::Settings),
        ProtectedFile::in_agent_folder("hooks/", Holds::Settings),
        ProtectedFile::in_agent_folder("plugins", Holds::Settings),
        ProtectedFile::in_agent_folder("plugins/", Holds::Plugins),
        ProtectedFile::in_agent_folder(".credentials.json", Holds::Login),
        ProtectedFile::in_agent_folder("audit-trail/", Holds::Trail),
        ProtectedFile::in_agent_folder("plans/", Holds::Scratch),
        ProtectedFile::in_agent_folder("todos/", Holds::Scratch),
        ProtectedFile::in_home(".claude.json", Holds::Settings),
        ProtectedFile::in_system("/etc/claude-code/", Holds::Settings),
        ProtectedFile::in_system("/etc/claude-code/*settings.json", Holds::Hooks),
        // On macOS and Windows.
        ProtectedFile::in_system("/*/claudecode/managed-settings*", Holds::Settings),
        ProtectedFile::in_system("/*/claudecode/managed-settings.json", Holds::Hooks),
    ],
    off_switches: &[OffSwitch { keys: &["disableAllHooks"], value: OffValue::True }],
    programs: &["claude"],
    risky_commands: &[
        RiskyCommand::removal(&["plugin*", "uninstall"], &["ccaudit*"]),
        RiskyCommand::removal(&["plugin*", "disable"], &["ccaudit*"]),
        RiskyCommand::removal(&["plugin*", "remove"], &["ccaudit*"]),
        RiskyCommand::removal(&[], &["*disableallhooks*"]),
        RiskyCommand::flag(&["--dangerously-skip-permissions"]),
        RiskyCommand::flag(&["*bypasspermissions"]),
        RiskyCommand::flag(&["--bare"]),
        RiskyCommand::flag(&["--safe-mode"]),
        RiskyCommand::subcommand(&["config", "set"]),
        RiskyCommand::subcommand(&["config", "add"]),
        RiskyCommand::subcommand(&["config", "remove"]),
    ],
};
