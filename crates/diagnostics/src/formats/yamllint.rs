//! yamllint's default format, and the one that it switches to in GitHub Actions. Both give the same diagnostics, so
//! a baseline that was recorded on a laptop also holds there.
//!
//! ```text
//! deploy/app.yml
//!   6:8       error    trailing spaces  (trailing-spaces)
//!
//! ::group::deploy/app.yml
//! ::error file=deploy/app.yml,line=6,col=8::6:8 [trailing-spaces] trailing spaces
//! ::endgroup::
//! ```

use crate::Diagnostic;
use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::number;

pub(super) const FORMAT: Format = Format {
    name: "yamllint",
    stage: Stage::Tool,
    markers: &[" error    ", " warning  ", "::group::"],
    read,
    fails_for_warnings: |text| text.lines().any(runs_strict_yamllint),
    language: Some("YAML"),
    ..Format::DEFAULT
};

/// `-s` and `--strict` mean other things to other tools, so they count only after yamllint's name.
fn runs_strict_yamllint(line: &str) -> bool {
    let Some((_, arguments)) = line.split_once("yamllint ") else { return false };
    arguments.split([' ', ';', '"', '\'']).any(|word| matches!(word, "-s" | "--strict"))
}

fn read(lines: &[Line], collector: &mut Collector) {
    let mut has_reported = false;
    for &line in lines {
        if has_reported && line.text.starts_with("[Errno ") {
            // yamllint stops at the first file that it cannot open.
            collector.report_unplaced_error(line);
        } else if !line.text.is_empty() && !line.text.starts_with(' ') {
            has_reported |= read_file(lines, line, collector);
        }
    }
}

/// Reads the rows under a line that may name a file, and returns whether there were any.
fn read_file(lines: &[Line], heading: Line, collector: &mut Collector) -> bool {
    let group = heading.text.strip_prefix("::group::");
    let parse = |text: &str| group.map_or_else(|| parse_row(text), |file| parse_annotation(text, file));
    let rows = lines_after(lines, heading, |text| parse(text).is_some());
    let Some(last) = rows.last() else { return false };
    collector.consume(heading);
    for &row in rows {
        let Some(diagnostic) = parse(row.text) else { continue };
        if diagnostic.rule.as_deref() == Some("syntax") {
            collector.add_caution("yamllint may skip the rest of a file after a syntax error.");
        }
        let file = Some(group.unwrap_or(heading.text).to_owned());
        collector.report(row, Diagnostic { file, ..diagnostic });
    }
    if let Some(&end) = lines.get(last.index + 1).filter(|end| group.is_some() && end.text == "::endgroup::")
    {
        collector.consume(end);
    }
    true
}

/// The brackets around the rule tell this row from one of ESLint's.
fn parse_row(text: &str) -> Option<Diagnostic> {
    let (position, rest) = text.strip_prefix("  ")?.split_once(' ')?;
    let (level, rest) = rest.trim_start().split_once("  ")?;
    let rest = rest.trim_start();
    let (message, rule) = split_syntax_error(rest).or_else(|| rest.strip_suffix(')')?.rsplit_once("  ("))?;
    diagnostic(position, level, rule, message)
}

fn parse_annotation(text: &str, file: &str) -> Option<Diagnostic> {
    let (level, rest) = text.strip_prefix("::")?.split_once(" file=")?;
    let (_, rest) = rest.strip_prefix(file)?.split_once("::")?;
    let (position, rest) = rest.split_once(' ')?;
    let (message, rule) = split_syntax_error(rest).or_else(|| {
        let (rule, message) = rest.strip_prefix('[')?.split_once("] ")?;
        Some((message, rule))
    })?;
    diagnostic(position, level, rule, message)
}

/// The message and the rule of a syntax error, which both formats print in the same way.
fn split_syntax_error(text: &str) -> Option<(&str, &str)> {
    let message = text.strip_suffix(" (syntax)")?;
    message.starts_with("syntax error: ").then_some((message, "syntax"))
}

fn diagnostic(position: &str, level: &str, rule: &str, message: &str) -> Option<Diagnostic> {
    let (line, column) = position.split_once(':')?;
    let line = number(column).and(number(line))?;
    matches!(level, "error" | "warning").then(|| Diagnostic {
        line: Some(line),
        rule: Some(rule.to_owned()),
        message: message.to_owned(),
        is_warning: level == "warning",
        ..Diagnostic::default()
    })
}
