//! The files and flags that decide whether Cursor runs hooks.

use crate::protection::{Holds, ProtectedFile, Protection, RiskyCommand};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".cursor",
    folder_variable: None,
    project_variables: &["CURSOR_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".cursor", Holds::Folder),
        ProtectedFile::in_project(".cursor/hooks.json", Holds::Hooks),
        ProtectedFile::in_project(".cursor/hooks/", Holds::Settings),
        ProtectedFile::in_project(".cursor/cli.json", Holds::Settings),
        ProtectedFile::in_agent_folder("hooks.json", Holds::Hooks),
        ProtectedFile::in_agent_folder("hooks/", Holds::Settings),
        ProtectedFile::in_agent_folder("cli-config.json", Holds::Settings),
        ProtectedFile::in_agent_folder("projects/*/.workspace-trusted", Holds::Settings),
        ProtectedFile::in_home(".config/cursor/cli-config.json", Holds::Settings),
        ProtectedFile::in_agent_folder("plans/", Holds::Scratch),
        ProtectedFile::in_system("/etc/cursor/hooks.json", Holds::Hooks),
        ProtectedFile::in_system("/library/application support/cursor/hooks.json", Holds::Hooks),
        ProtectedFile::in_system("/*/programdata/cursor/hooks.json", Holds::Hooks),
    ],
    off_switches: &[],
    harmless_settings: &[],
    programs: &["cursor-agent"],
    risky_commands: &[RiskyCommand::flag(&["--force"]), RiskyCommand::flag(&["--yolo"])],
};
