//! The files, settings and flags that decide whether Gemini CLI runs hooks.

use crate::protection::{
    FileKind, FolderVariable, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".gemini",
    folder_variable: Some(FolderVariable::Parent("GEMINI_CLI_HOME")),
    project_variables: &["GEMINI_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".gemini", FileKind::Folder),
        ProtectedFile::in_project(".gemini/settings.json", FileKind::Hooks),
        ProtectedFile::in_project(".gemini/hooks/", FileKind::Settings),
        ProtectedFile::in_project(".gemini/policies/", FileKind::Settings),
        ProtectedFile::in_agent_folder("settings.json", FileKind::Hooks),
        // In a folder that is not trusted, no hook runs.
        ProtectedFile::in_agent_folder("trustedfolders.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("trusted_hooks.json", FileKind::Settings),
        ProtectedFile::in_agent_folder("hooks/", FileKind::Settings),
        ProtectedFile::in_agent_folder("policies/", FileKind::Settings),
        ProtectedFile::in_agent_folder("extensions/", FileKind::Plugins),
        ProtectedFile::in_agent_folder("oauth_creds.json", FileKind::Login),
        ProtectedFile::in_agent_folder("mcp-oauth-tokens.json", FileKind::Login),
        ProtectedFile::in_agent_folder("tmp/", FileKind::Scratch),
        ProtectedFile::in_system("/etc/gemini-cli/", FileKind::Settings),
        ProtectedFile::in_system("/etc/gemini-cli/settings.json", FileKind::Hooks),
        // On macOS and Windows.
        ProtectedFile::in_system("/*/geminicli/settings.json", FileKind::Hooks),
        ProtectedFile::in_system("/*/programdata/gemini-cli/settings.json", FileKind::Hooks),
    ],
    off_switches: &[
        OffSwitch { keys: &["hooksConfig", "enabled"], value: OffValue::False },
        OffSwitch { keys: &["hooksConfig", "disabled"], value: OffValue::ListsCcaudit },
    ],
    harmless_settings: &["model", "ui"],
    programs: &["gemini"],
    risky_commands: &[
        RiskyCommand::flag(&["--yolo"]),
        RiskyCommand::flag(&["-y"]),
        RiskyCommand::flag(&["--approval-mode", "yolo"]),
        // It leaves out the project's hooks.
        RiskyCommand::flag(&["--skip-trust"]),
    ],
};
