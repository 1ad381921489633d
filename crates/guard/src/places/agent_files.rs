//! Looks up a path in the agents' lists of protected files. All paths here are in lower case.

use ccaudit_agent::AGENTS;
use ccaudit_agent::protection::{FileKind, Location, OffSwitch, ProtectedFile, Protection};

use super::{Zone, covers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AgentFile {
    pub(crate) holds: FileKind,
    /// The owner's position in [`AGENTS`].
    owner: usize,
}

impl AgentFile {
    pub(crate) fn harmless_settings(self) -> &'static [&'static str] {
        AGENTS[self.owner].protection().harmless_settings
    }

    pub(crate) fn off_switches(self) -> &'static [OffSwitch] {
        AGENTS[self.owner].protection().off_switches
    }
}

/// `in_home` is the part of the path after a home folder, with each agent's folder under its usual name.
pub(super) fn find(path: &str, in_home: Option<&str>, zone: Zone) -> Option<AgentFile> {
    let found = AGENTS.iter().enumerate().filter_map(|(owner, agent)| {
        Some(AgentFile { holds: holds(agent.protection(), path, in_home, zone)?, owner })
    });
    found.max_by_key(|file| file.holds)
}

fn holds(protection: &Protection, path: &str, in_home: Option<&str>, zone: Zone) -> Option<FileKind> {
    if in_home == Some(protection.folder) {
        return Some(FileKind::Folder);
    }
    let in_agent_folder = in_home.and_then(|inside| inside_agent_folder(protection, inside));
    let is_match = |file: &&ProtectedFile| match file.location {
        // Settings in a throwaway project in a temporary folder affect nobody.
        Location::Project => zone != Zone::Scratch && is_in_any_folder(file.path, path),
        Location::AgentFolder => in_agent_folder.is_some_and(|inside| covers(file.path, inside)),
        Location::Home => in_home.is_some_and(|inside| covers(file.path, inside)),
        Location::System => {
            !matches!(zone, Zone::Project | Zone::ProjectTop | Zone::Scratch)
                && covers(file.path, path.strip_prefix("/private").unwrap_or(path))
        }
    };
    protection.files.iter().filter(is_match).map(|file| file.kind).max()
}

/// Whether a path inside the home folder is in an agent's scratch space.
pub(super) fn is_scratch(in_home: &str) -> bool {
    AGENTS
        .iter()
        .any(|agent| holds(agent.protection(), "", Some(in_home), Zone::Outside) == Some(FileKind::Scratch))
}

/// Whether a file is named like an agent's JSON settings, which can hold commands. Its folder does not
/// matter.
pub(crate) fn is_json_settings(path: &str) -> bool {
    let is_settings = |protection: &Protection| {
        // Each such file is in a dot-folder. Most JSON files are not, and `guard scan` asks about thousands.
        if !path.contains("/.") && !path.contains(protection.folder) {
            return false;
        }
        let in_home = path.rfind(protection.folder).map(|start| &path[start..]);
        let in_home = in_home.filter(|inside| inside_agent_folder(protection, inside).is_some());
        matches!(holds(protection, path, in_home, Zone::Project), Some(FileKind::Hooks | FileKind::Settings))
    };
    path.ends_with(".json") && AGENTS.iter().any(|agent| is_settings(agent.protection()))
}

fn inside_agent_folder<'a>(protection: &Protection, in_home: &'a str) -> Option<&'a str> {
    in_home.strip_prefix(protection.folder)?.strip_prefix('/')
}

fn is_in_any_folder(pattern: &str, path: &str) -> bool {
    memchr::memchr_iter(b'/', path.as_bytes()).any(|slash| covers(pattern, &path[slash + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_json_settings_file_of_a_project_is_recognised() {
        let mut paths = Vec::new();
        for file in AGENTS.iter().flat_map(|agent| agent.protection().files) {
            if matches!((file.location, file.kind), (Location::Project, FileKind::Hooks | FileKind::Settings))
            {
                let name = if file.path.ends_with('/') { "a.json" } else { "" };
                paths.push(format!("/project/{}{name}", file.path.replace('*', "a")));
            }
        }
        paths.retain(|path| path.ends_with(".json"));
        assert!(!paths.is_empty());
        for path in paths {
            assert!(is_json_settings(&path), "{path}");
        }
    }
}
