//! Turns the filter options of `log` and `report` into a [`Filter`].

use std::path::Path;

use ccaudit_agent::Agent;
use ccaudit_trail::Filter;

use crate::cli::FilterArguments;
use crate::environment;

pub(super) fn resolve(arguments: &FilterArguments) -> Filter {
    Filter {
        text: arguments.text.clone(),
        since: arguments.since.as_ref().map(|time| time.first),
        until: arguments.until.as_ref().map(|time| time.last),
        agent: arguments.agent.map(Agent::name),
        session: arguments.session.clone(),
        project: arguments.project.as_deref().map(resolve_path),
        file: arguments.file.as_deref().map(resolve_path),
        branch: arguments.branch.clone(),
        types: arguments.types.iter().map(|name| name.to_lowercase()).collect(),
        ids: Vec::new(),
    }
}

/// `.` and `~/x` are paths from here, and any other relative path is matched wherever it stands.
fn resolve_path(typed: &str) -> String {
    let path = environment::expand_tilde(Path::new(typed));
    let is_from_here = path.starts_with(".") || path.starts_with("..");
    let path = if is_from_here {
        ccaudit_sys::files::real_path(&std::path::absolute(&path).unwrap_or(path))
    } else {
        path
    };
    path.to_string_lossy().into_owned()
}

/// The filter as text for the report's heading, such as `branch main; type tool_use`.
pub(super) fn describe(filter: &Filter) -> String {
    let times = [("since", filter.since), ("until", filter.until)]
        .map(|(name, time)| (name, time.map(|time| format!("{time:.0}"))));
    let types = Some(filter.types.join(", ")).filter(|types| !types.is_empty());
    let texts = [
        ("text", &filter.text),
        ("agent", &filter.agent.map(str::to_owned)),
        ("session", &filter.session),
        ("project", &filter.project),
        ("branch", &filter.branch),
        ("file", &filter.file),
        ("type", &types),
    ];
    let given = texts.map(|(name, value)| (name, value.clone())).into_iter().chain(times);
    let mut words =
        given.filter_map(|(name, value)| Some(format!("{name} {}", value?))).collect::<Vec<_>>().join("; ");
    ccaudit_secrets::redact_in_place(&mut words);
    words
}
