//! pnpm's own lines. `pnpm --recursive` runs packages side by side and labels every line that they print:
//!
//! ```text
//! packages/api lint$ tsc
//! packages/api lint: src/index.ts(1,30): error TS2304: Cannot find name 'missing'.
//! packages/api lint: Failed
//! ```

use std::collections::{BTreeMap, HashMap};

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "pnpm",
    stage: Stage::Labelled,
    markers: &[" workspace projects", "ELIFECYCLE", "ERR_PNPM_", ": Failed", ": Done"],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let mut scripts: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
    let mut has_stopped_early = false;
    for (at, &line) in lines.iter().enumerate() {
        let text = line.text.trim_start();
        let (label, printed) = line.text.split_once(": ").unwrap_or((line.text.trim_end_matches(':'), ""));
        if let Some(script) = scripts.get_mut(label) {
            script.push(Line { text: printed, ..line });
        } else if let Some(label) = parse_start(line.text) {
            scripts.entry(label).or_default();
        } else if text.starts_with("ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL") || is_listed_failure(text) {
            has_stopped_early |= text.starts_with("ERR_PNPM_");
            // The package's folder is above, and the status below.
            let around = lines[at.saturating_sub(1)..].iter().take(3);
            for &other in
                around.filter(|line| line.text.ends_with(':') || line.text.starts_with("Exit status "))
            {
                collector.consume(other);
            }
            collector.consume(line);
        } else if is_notice(text) {
            collector.consume(line);
        } else if text.starts_with("ERR_PNPM_") {
            collector.report_unplaced_error(line);
        }
    }
    // A prefix is certainly a pnpm label only if a `Done` or `Failed` line has it too.
    scripts.retain(|_, script| script.iter().any(|line| matches!(line.text, "Done" | "Failed")));
    for &line in lines {
        if parse_start(line.text).is_some_and(|label| scripts.contains_key(label)) {
            collector.consume(line);
        }
    }
    if has_stopped_early && lines.iter().any(|line| is_scope(line.text)) {
        collector.add_gap("pnpm stopped at the first package that failed. Pass `--no-bail` to run them all.");
    }
    for (label, script) in scripts {
        read_script(label, &script, lines, collector);
    }
}

/// The label in `packages/api lint$ tsc`.
fn parse_start(text: &str) -> Option<&str> {
    let (label, _) = text.split_once("$ ")?;
    (label.contains(' ') && !label.starts_with(' ') && !label.contains(": ")).then_some(label)
}

/// Reads what one package printed, without the labels, as the output of a command of its own.
fn read_script(label: &str, script: &[Line], labelled: &[Line], collector: &mut Collector) {
    let folder = label.rsplit_once(' ').map_or(label, |(folder, _)| folder);
    // Leaving out the start of a pnpm within pnpm keeps this from recursing further.
    let texts = script.iter().map(|line| line.text).filter(|text| parse_start(text).is_none());
    let parsed = crate::read(&texts.filter(|text| *text != "Done").collect::<Vec<_>>().join("\n"), "");
    let others: HashMap<_, _> =
        parsed.other_lines.iter().map(|line| (line.text.as_str(), line.may_be_test_output)).collect();
    for line in script {
        let whole = labelled[line.index];
        // Leave "Failed" unconsumed: it may be the only sign that one more package fails.
        match others.get(line.text) {
            _ if line.text == "Failed" => {}
            Some(true) => collector.mark_test_output(&[whole]),
            Some(false) => {}
            None => collector.consume(whole),
        }
    }
    let anchor = script.iter().find(|line| !others.contains_key(line.text) && line.text != "Failed");
    for mut diagnostic in parsed.diagnostics {
        diagnostic.folder.get_or_insert_with(|| folder.to_owned());
        collector.report(labelled[anchor.unwrap_or(&script[0]).index], diagnostic);
    }
    for gap in parsed.gaps {
        collector.add_gap(gap);
    }
    for caution in parsed.cautions {
        collector.add_caution(caution);
    }
    if let Some(count) = parsed.tests_run {
        collector.add_tests_run(count);
    }
}

/// With `--no-bail`, the scripts that failed are listed at the end as ``ERROR  name@1.0.0 lint: `tsc` ``.
fn is_listed_failure(text: &str) -> bool {
    text.starts_with("ERROR\u{2009}") && text.ends_with('`')
}

fn is_scope(text: &str) -> bool {
    text.starts_with("Scope: ") && text.ends_with(" workspace projects")
}

fn is_notice(text: &str) -> bool {
    is_scope(text)
        || text.starts_with("ELIFECYCLE")
        || text.starts_with("ERR_PNPM_RECURSIVE_FAIL")
        || text.starts_with("WARN\u{2009}")
        || (text.starts_with("Summary: ") && text.contains(" fails, ") && text.ends_with(" passes"))
}
