//! SARIF 2.1, the JSON in which many analysers can report.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::bounded::{List, Map, Text};
use super::{ReportBuilder, ReportError, shortened};
use crate::{Diagnostic, ParsedOutput};

const TOOL: &str = "sarif";
/// How many `uriBaseId` references are followed. They may form a cycle.
const MAX_BASE_DEPTH: usize = 8;
/// The parser copies a string several times, and quotes it in its errors.
const MAX_STRING_MIB: usize = 8;

#[derive(Deserialize)]
struct Log<'a> {
    #[serde(borrow)]
    runs: List<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Run<'a> {
    tool: Tool,
    /// Missing or null if the tool could not analyse anything. Results are parsed one at a time, to save memory.
    #[serde(borrow)]
    results: Option<List<&'a RawValue>>,
    invocations: List<Invocation>,
    artifacts: List<Artifact>,
    original_uri_base_ids: Map<ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    driver: Driver,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Driver {
    name: Option<Text>,
    rules: List<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    id: Option<Text>,
    default_configuration: Configuration,
    message_strings: Map<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    level: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
    tool_execution_notifications: List<Notification>,
    tool_configuration_notifications: List<Notification>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notification {
    level: Option<Text>,
    message: Message,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SarifResult {
    rule_id: Option<Text>,
    rule_index: Option<i64>,
    rule: Option<Rule>,
    kind: Option<Text>,
    level: Option<Text>,
    baseline_state: Option<Text>,
    message: Message,
    locations: Option<List<Location>>,
    suppressions: Option<List<Suppression>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    text: Option<Text>,
    id: Option<Text>,
    arguments: List<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Suppression {
    status: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Option<Region>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Region {
    start_line: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    location: ArtifactLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<Text>,
    uri_base_id: Option<Text>,
    index: Option<i64>,
}

pub(super) fn read(text: &str) -> Result<ParsedOutput, ReportError> {
    check_string_lengths(text)?;
    let log: Log = parse_part(text, text)?;
    let mut builder = ReportBuilder::default();
    for run in log.runs.iter() {
        let run: Run = parse_part(text, run.get())?;
        run.add_gaps(&mut builder);
        let rules = &run.tool.driver.rules;
        let rules_by_id: HashMap<_, _> = rules.iter().map(|rule| (rule.id.as_deref(), rule)).collect();
        for result in run.results.iter().flat_map(|results| results.iter()) {
            if builder.is_full() {
                break;
            }
            let result: SarifResult = parse_part(text, result.get())?;
            if result.is_problem() {
                let rule = match result.named_rule() {
                    Some(id) => rules_by_id.get(&Some(id)).copied(),
                    None => item(rules, result.rule_index),
                };
                builder.add(run.diagnostic(&result, rule));
            }
        }
    }
    Ok(builder.finish(TOOL))
}

fn check_string_lengths(report: &str) -> Result<(), ReportError> {
    let (mut string_start, mut escaped_at) = (None, None);
    let end = std::iter::once(report.len());
    for at in memchr::memchr2_iter(b'"', b'\\', report.as_bytes()).chain(end) {
        if let Some(start) = string_start.filter(|start| at - start > MAX_STRING_MIB << 20) {
            let line = 1 + report[..start].matches('\n').count();
            let cause = format!("a string is longer than the limit of {MAX_STRING_MIB} MiB");
            return Err(ReportError { line, cause });
        }
        match report.as_bytes().get(at) {
            _ if escaped_at == Some(at) => {}
            Some(b'"') => string_start = string_start.xor(Some(at)),
            _ => escaped_at = Some(at + 1),
        }
    }
    Ok(())
}

/// Parses `part`, which is a slice of `report`. An error gives its position in the whole report.
fn parse_part<'a, T: Deserialize<'a>>(report: &str, part: &'a str) -> Result<T, ReportError> {
    serde_json::from_str(part).map_err(|error| {
        let before = &report[..part.as_ptr().addr() - report.as_ptr().addr()];
        let line = before.matches('\n').count() + error.line().max(1);
        // Many tools write the whole report on one line, so the column matters.
        let mut column = error.column().max(1);
        if error.line() <= 1 {
            column += before.rsplit('\n').next().unwrap_or_default().len();
        }
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let cause = shortened(cause);
        ReportError { line, cause: format!("it is not valid SARIF at column {column}: {cause}") }
    })
}

impl Run<'_> {
    fn add_gaps(&self, builder: &mut ReportBuilder) {
        let name = self.tool.driver.name.as_deref().unwrap_or("the tool");
        if self.results.is_none() {
            builder.add_gap(format_args!("The report has no list of results for {name}."));
        }
        for invocation in self.invocations.iter() {
            if invocation.execution_successful == Some(false) {
                builder.add_gap(format_args!("The report says that {name} did not run successfully."));
            }
            let notifications = invocation.tool_execution_notifications.iter();
            for notification in notifications.chain(invocation.tool_configuration_notifications.iter()) {
                if notification.level.as_deref() == Some("error") {
                    let text = notification.message.text.as_deref().unwrap_or_default();
                    builder.add_gap(format_args!("The report holds an error of {name} itself: {text}"));
                }
            }
        }
    }

    fn diagnostic(&self, result: &SarifResult, rule: Option<&Rule>) -> Diagnostic {
        let place =
            result.locations.as_ref().and_then(|all| all.first()).map(|location| &location.physical_location);
        let artifact = place.map(|place| &place.artifact_location).map(|named| {
            let listed = item(&self.artifacts, named.index).filter(|_| named.uri.is_none());
            listed.map_or(named, |artifact| &artifact.location)
        });
        let file = artifact.and_then(|artifact| artifact.uri.as_deref()).map(path_of_uri);
        let line = place.and_then(|place| usize::try_from(place.region.as_ref()?.start_line?).ok());
        let message = result.message.expand(rule);
        let level = result.level.as_deref().or_else(|| rule?.default_configuration.level.as_deref());
        let printed = match (&file, line) {
            (Some(file), Some(line)) => format!("{file}:{line}: {message}"),
            (Some(file), None) => format!("{file}: {message}"),
            (None, _) => message.clone(),
        };
        Diagnostic {
            tool: TOOL,
            file,
            folder: artifact.and_then(|artifact| self.base_folder(artifact)),
            line,
            rule: result.named_rule().or_else(|| rule?.id.as_deref()).map(str::to_owned),
            message,
            test: None,
            // Many analysers fail for the level "warning", which is also the default.
            is_warning: matches!(level, Some("note" | "none")),
            printed,
        }
    }

    fn base_folder<'a>(&'a self, mut location: &'a ArtifactLocation) -> Option<String> {
        let mut folder = String::new();
        for _ in 0..MAX_BASE_DEPTH {
            let base = location.uri_base_id.as_ref().and_then(|id| self.original_uri_base_ids.get(id));
            let Some(base) = base else { break };
            folder.insert_str(0, &path_of_uri(base.uri.as_deref().unwrap_or_default()));
            location = base;
        }
        Some(folder).filter(|folder| !folder.is_empty())
    }
}

impl SarifResult {
    fn named_rule(&self) -> Option<&str> {
        self.rule_id.as_deref().or_else(|| self.rule.as_ref()?.id.as_deref())
    }

    fn is_problem(&self) -> bool {
        let suppressions = self.suppressions.as_deref().unwrap_or_default();
        let is_suppressed = !suppressions.is_empty()
            && suppressions
                .iter()
                .all(|suppression| matches!(suppression.status.as_deref(), None | Some("accepted")));
        !is_suppressed
            && !matches!(self.kind.as_deref(), Some("pass" | "notApplicable" | "informational"))
            && self.baseline_state.as_deref() != Some("absent")
    }
}

impl Message {
    /// The text, which may be a template that the rule holds, with `{0}` and so on filled in.
    fn expand(&self, rule: Option<&Rule>) -> String {
        let of_rule = || rule?.message_strings.get(self.id.as_ref()?)?.text.as_deref();
        let template = self.text.as_deref().or_else(of_rule).unwrap_or_default();
        let mut parts = template.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        let mut unused: Vec<_> = self.arguments.iter().map(|text| Some(&**text)).collect();
        for part in parts {
            // Filling in each argument once keeps a message no larger than the report.
            let filled = part.split_once('}').and_then(|(index, rest)| {
                Some([unused.get_mut(index.parse::<usize>().ok()?)?.take()?, rest])
            });
            text.extend(filled.unwrap_or(["{", part]));
        }
        text.trim().to_owned()
    }
}

/// SARIF writes -1 for "no index".
fn item<T>(list: &[T], index: Option<i64>) -> Option<&T> {
    list.get(usize::try_from(index?).ok()?)
}

fn path_of_uri(uri: &str) -> String {
    let path = ["file://localhost", "file://", "file:"].iter().find_map(|scheme| uri.strip_prefix(scheme));
    let path = percent_decode_str(path.unwrap_or(uri)).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => path[1..].to_owned(),
        _ => path.into_owned(),
    }
}
