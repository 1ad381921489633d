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
        project: arguments.project.as_deref().map(spellings).unwrap_or_default(),
        file: arguments.file.as_deref().map(spellings).unwrap_or_default(),
        branch: arguments.branch.clone(),
        types: arguments.types.iter().map(|name| name.to_lowercase()).collect(),
        ids: Vec::new(),
    }
}

/// `.` and `~/x` are paths from here, and any other relative path is matched wherever it stands. A path that leads
/// through a link has two spellings, and the trail may hold either.
fn spellings(typed: &str) -> Vec<String> {
    let path = environment::expand_tilde(Path::new(typed));
    let absolute = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
    let real = ccaudit_sys::files::real_path(&absolute);
    let is_from_here = path.starts_with(".") || path.starts_with("..");
    let paths = match (is_from_here, real == absolute) {
        (true, true) => vec![real],
        (true, false) => vec![real, absolute],
        (false, true) => vec![path],
        (false, false) => vec![path, real],
    };
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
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
        ("project", &filter.project.first().cloned()),
        ("branch", &filter.branch),
        ("file", &filter.file.first().cloned()),
        ("type", &types),
    ];
    let given = texts.map(|(name, value)| (name, value.clone())).into_iter().chain(times);
    let mut words =
        given.filter_map(|(name, value)| Some(format!("{name} {}", value?))).collect::<Vec<_>>().join("; ");
    ccaudit_secrets::redact_in_place(&mut words);
    words
}
