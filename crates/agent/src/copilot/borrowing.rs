//! Copilot runs the entries in a trusted project's `.claude/settings.json` and `settings.local.json` beside its
//! own, and starts any entry without its `args`.

use std::path::{Path, PathBuf};

use super::wiring::CopilotWiring;
use super::{Copilot, files, obstacles, tools, trust};
use crate::borrowing::{Borrowing, Source, StartedEntries, matches_tool};
use crate::wiring::{HookEntry, HookFile};
use crate::{Agent, Environment, Event};

impl Borrowing for Copilot {
    fn started_entries(
        &self,
        event: &Event,
        source: Source,
        environment: &dyn Environment,
    ) -> StartedEntries {
        let mut started = StartedEntries::default();
        if let Some(folder) = self.config_dir(environment) {
            let mut user_files = files::hook_files_in(&folder.join(files::USER_HOOKS));
            user_files.push(folder.join(files::USER_SETTINGS));
            add(&user_files, event, environment, &mut started);
        }
        // Count a project's entries only if Copilot really runs them: either the folder is trusted, or the running
        // hook can only have come from the project.
        let is_projects_hook = source == Source::Settings && started.borrowed.is_empty();
        if let Some(root) = event.session_dir.as_deref().or(event.cwd.as_deref())
            && (is_projects_hook || is_trusted(event.cwd.as_deref().unwrap_or(root), environment))
        {
            let mut project_files = files::hook_files_in(&root.join(files::PROJECT_HOOKS));
            project_files.extend(files::project_settings(root, environment));
            add(&project_files, event, environment, &mut started);
        }
        started
    }

    fn replaceable_fields(&self) -> &'static [&'static str] {
        &["tool_result", "toolResult"]
    }

    fn denial_skips_later_hooks(&self) -> bool {
        true
    }
}

fn is_trusted(folder: &Path, environment: &dyn Environment) -> bool {
    trust::covers_any(&[folder], environment).unwrap_or(false)
}

fn add(files: &[PathBuf], event: &Event, environment: &dyn Environment, started: &mut StartedEntries) {
    let tool_names = event.call().map(|call| tools::names(&call.tool)).unwrap_or_default();
    for path in files {
        let Ok(file) = HookFile::open(path, &CopilotWiring, environment) else { continue };
        if !file.fatal_errors().is_empty() {
            continue;
        }
        let settings = file.document.value();
        for entry in file.entries_where(HookEntry::is_ours) {
            let is_on_event = event.name.as_deref().is_some_and(|name| is_same_event(&entry.event, name));
            if !is_on_event
                || !matches_tool(&entry, &tool_names)
                || entry.is_program_missing()
                || obstacles::in_document(&entry, &file.document, &settings).is_some()
            {
                continue;
            }
            if entry.names_agent(&Copilot) && !entry.has_argument_list() {
                started.own.push(entry);
            } else {
                started.borrowed.push(entry);
            }
        }
    }
}

/// An entry may spell its event in camel case.
fn is_same_event(written: &str, name: &str) -> bool {
    written.eq_ignore_ascii_case(name)
        || matches!((written, name), ("agentStop", "Stop") | ("userPromptSubmitted", "UserPromptSubmit"))
}
