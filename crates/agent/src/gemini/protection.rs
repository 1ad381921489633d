//! The files, settings and flags that decide whether Gemini CLI runs hooks.

use crate::protection::{
    FolderVariable, Holds, OffSwitch, OffValue, ProtectedFile, Protection, RiskyCommand,
};

pub(super) static PROTECTION: Protection = Protection {
    folder: ".gemini",
    folder_variable: Some(FolderVariable::Parent("GEMINI_CLI_HOME")),
    project_variables: &["GEMINI_PROJECT_DIR"],
    files: &[
        ProtectedFile::in_project(".gemini", Holds::Folder),
        ProtectedFile::in_project(".gemini/settings.json", Holds::Hooks),
        ProtectedFile::in_project(".gemini/hooks/", Holds::Settings),
        ProtectedFile::in_project(".gemini/policies/", Holds::Settings),
        ProtectedFile::in_agent_folder("settings.json", Holds::Hooks),
        // In a folder that is not trusted, no hook runs.
        ProtectedFile::in_agent_folder("trustedfolders.json", Holds::Settings),
        ProtectedFile::in_agent_folder("trusted_hooks.json", Holds::Settings),
        ProtectedFile::in_agent_folder("hooks/", Holds::Settings),
        ProtectedFile::in_agent_folder("policies/", Holds::Settings),
        ProtectedFile::in_agent_folder("extensions/", Holds::Plugins),
        ProtectedFile::in_agent_folder("oauth_creds.json", Holds::Login),
        ProtectedFile::in_agent_folder("mcp-oauth-tokens.json", Holds::Login),
        ProtectedFile::in_agent_folder("tmp/", Holds::Scratch),
        ProtectedFile::in_system("/etc/gemini-cli/", Holds::Settings),
        ProtectedFile::in_system("/etc/gemini-cli/settings.json", Holds::Hooks),
        // On macOS and Windows.
        ProtectedFile::in_system("/*/geminicli/settings.json", Holds::Hooks),
        ProtectedFile::in_system("/*/programdata/gemini-cli/settings.json", Holds::Hooks),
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
