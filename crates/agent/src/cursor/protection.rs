//! The files and flags that decide whether Cursor runs hooks.

use crate::protection::{FileKind, ProtectedFile, Protection, RiskyCommand};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".cursor",
    folder_variable: None,
    project_variables: &["CURSOR_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".cursor", FileKind::Folder),
        ProtectedFile::in_project(".cursor/hooks.json", FileKind::Hooks),
        ProtectedFile::in_project(".cursor/hooks/", FileKind::Settings),
        ProtectedFile::in_project(".cursor/cli.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks.json", FileKind::Hooks),
        ProtectedFile::in_agent_folder("hooks/", FileKind::Settings),
        ProtectedFile::in_agent_folder("cli-config.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("projects/*/.workspace-trusted", FileKind::Settings),
        ProtectedFile::in_home(".config/cursor/cli-config.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("plans/", FileKind::Scratch),
        ProtectedFile::in_system("/etc/cursor/hooks.json", FileKind::Hooks),
        ProtectedFile::in_system("/library/application support/cursor/hooks.json", FileKind::Hooks),
        ProtectedFile::in_system("/*/programdata/cursor/hooks.json", FileKind::Hooks),
    ],
    off_switches: &[],
    harmless_settings: &[],
    programs: &["cursor-agent"],
    risky_commands: &[RiskyCommand::flag(&["--force"]), RiskyCommand::flag(&["--yolo"])],
};
