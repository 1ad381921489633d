//! Turns what a tool printed or reported into findings, checked against the project's files.

use std::path::Path;

use ccaudit_diagnostics::{Diagnostic, mask_variable_parts};

use super::Finding;
use super::place::place;
use super::source_file::SourceFile;
use crate::plan::Check;
use crate::{Context, keep_ends};

const MAX_MESSAGE_BYTES: usize = 2_000;
/// The format of bare `file:line: message` lines, which anything may print.
pub(crate) const PLAIN_FORMAT: &str = "plain";

/// Returns the findings, and the lines that only looked like findings, such as `12:30:45: started`.
/// `output` is the check's two streams.
pub(crate) fn verify_diagnostics(
    diagnostics: Vec<Diagnostic>,
    output: [&str; 2],
    check: &Check,
    context: &Context,
) -> (Vec<Finding>, Vec<String>) {
    let places = place(&diagnostics, output, check, context);
    let mut findings: Vec<Finding> =
        diagnostics.into_iter().map(|diagnostic| unverified(diagnostic, check, context)).collect();
    let mut is_placed = vec![false; findings.len()];
    // One file is in memory at a time.
    for (path, indexes) in places {
        let Some(mut file) = SourceFile::open(&path, context) else { continue };
        for index in indexes {
            let finding = &mut findings[index];
            is_placed[index] = true;
            finding.file.clone_from(&file.name);
            // A finding with no line is about the whole file, and one past the last line is about its end.
            let line_index = finding.line.map_or(usize::MAX, |line| line - 1);
            if finding.line.is_none() || line_index <= file.exact.count() {
                finding.source = Some(file.source(line_index));
            }
            finding.is_on_secret = file.holds_secret(line_index);
        }
    }

    let mut is_placed = is_placed.into_iter();
    let is_other_line = |finding: &mut Finding| {
        is_placed.next() == Some(false)
            && finding.tool.as_deref() == Some(PLAIN_FORMAT)
            && !looks_like_project_file(&finding.file)
    };
    let other_lines = findings.extract_if(.., is_other_line).map(|finding| finding.printed).collect();
    (findings, other_lines)
}

/// Removes from `text` the paths, times and numbers that differ between runs or checkouts.
pub(crate) fn portable_text(text: &str, check: &Check, context: &Context) -> String {
    let mut text = text.to_owned();
    // The package's own root comes first, so that its baseline holds when the project's root includes it.
    let package_root = context.tree.root.join(check.package.trim_end_matches('/'));
    for folder in [&package_root, &context.tree.top] {
        let folder = folder.to_string_lossy();
        let folder = folder.trim_end_matches(std::path::is_separator);
        if !folder.is_empty() && text.contains(folder) {
            text = text.replace(&format!("{folder}{}", std::path::MAIN_SEPARATOR), "").replace(folder, ".");
        }
    }
    if let Some(home) = context.home.as_ref().filter(|home| home.parent().is_some()) {
        text = text.replace(&*home.join("").to_string_lossy(), "~/");
    }
    mask_variable_parts(&text)
}

fn unverified(diagnostic: Diagnostic, check: &Check, context: &Context) -> Finding {
    let mut message = keep_ends(diagnostic.message, MAX_MESSAGE_BYTES, |_| " […] ".to_owned());
    message.shrink_to_fit();
    Finding {
        file: diagnostic.file.unwrap_or_default(),
        line: diagnostic.line.filter(|line| *line > 0),
        stable_message: portable_text(&message, check, context),
        message,
        rule: diagnostic.rule,
        test: diagnostic.test,
        tool: Some(diagnostic.tool.to_owned()),
        is_warning: diagnostic.is_warning,
        printed: diagnostic.printed,
        ..Finding::default()
    }
}

fn looks_like_project_file(name: &str) -> bool {
    name.contains(['.', '/']) && !name.contains(' ') && Path::new(name).is_relative()
}
