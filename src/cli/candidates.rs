//! The values that tab completion offers for an argument.

use ccaudit_audit::Project;
use clap_complete::CompletionCandidate;

pub(super) fn audit_names() -> Vec<CompletionCandidate> {
    let project = std::env::current_dir().ok().and_then(|here| Project::find(&here).ok());
    let names = project.and_then(|project| project.audit_names().ok()).unwrap_or_default();
    names.into_iter().filter(|name| !name.contains(char::is_control)).map(CompletionCandidate::new).collect()
}

pub(super) fn rule_ids() -> Vec<CompletionCandidate> {
    ccaudit_guard::Rule::all().map(|rule| CompletionCandidate::new(rule.id)).collect()
}
