//! Finds the name of the lint behind one of rustc's or clippy's diagnostics.
//!
//! rustc names a lint only the first time that it fires in a crate. A finding's rule must not depend on
//! which occurrence comes first, so the common lints are known by their wording.

use std::collections::HashMap;

use crate::lines::Line;

/// A lint's name, and a part of the message that it alone prints.
const KNOWN_MESSAGES: &[(&str, &str)] = &[
    ("dead_code", " never constructed"),
    ("dead_code", "` is never used"),
    ("dead_code", " are never used"),
    ("dead_code", " never read"),
    ("deprecated", "use of deprecated "),
    ("missing_docs", "missing documentation for "),
    ("non_camel_case_types", " should have an upper camel case name"),
    ("non_snake_case", " should have a snake case name"),
    ("non_upper_case_globals", " should have an upper case name"),
    ("unexpected_cfgs", "unexpected `cfg` condition "),
    ("unreachable_code", "unreachable statement"),
    ("unreachable_code", "unreachable expression"),
    ("unreachable_code", "unreachable call"),
    ("unreachable_pub", "unreachable `pub` "),
    ("unused_assignments", "value assigned to `"),
    ("unused_assignments", "value passed to `"),
    ("unused_assignments", "value captured by `"),
    ("unused_imports", "unused import"),
    ("unused_must_use", " that must be used"),
    ("unused_mut", "variable does not need to be mutable"),
    ("unused_parens", "unnecessary parentheses around "),
    ("unused_variables", "unused variable: "),
    ("unused_variables", " is assigned to, but never used"),
];

/// Remembers the lints that were named, by their message without its quoted code.
#[derive(Default)]
pub(super) struct LintNames(HashMap<String, String>);

impl LintNames {
    pub(super) fn find(&mut self, message: &str, body: &[Line]) -> Option<String> {
        if let Some(name) = body.iter().find_map(|line| clippy_lint(line.text)) {
            return Some(format!("clippy::{name}"));
        }
        // "value assigned to `x` is never read" holds two wordings, and the one that starts first decides.
        let matches = KNOWN_MESSAGES.iter().filter_map(|(name, phrase)| Some((message.find(phrase)?, *name)));
        if let Some((_, name)) = matches.min() {
            return Some(name.to_owned());
        }
        let shape: String = message.split('`').step_by(2).collect();
        if let Some(name) = body.iter().find_map(|line| named_in_note(line.text)).or_else(|| underlined(body))
        {
            self.0.insert(shape.clone(), name.replace('-', "_"));
        }
        self.0.get(&shape).cloned()
    }
}

/// clippy links to the lint's page under every occurrence.
fn clippy_lint(text: &str) -> Option<&str> {
    let link = text.trim_start().strip_prefix("= help: for further information visit ")?;
    link.split_once("/rust-clippy/")?.1.rsplit_once('#').map(|(_, name)| name)
}

/// The name in a note such as `` `#[warn(name)]` on by default`` or `` `-D name` implied by``.
fn named_in_note(text: &str) -> Option<&str> {
    let note = text.trim_start().strip_prefix("= note: ")?;
    let quoted = note.trim_start_matches("requested on the command line with ").strip_prefix('`')?;
    let quoted = quoted.split('`').next()?;
    ["#[warn(", "#[deny(", "#[forbid(", "-D ", "-W ", "-F "]
        .iter()
        .find_map(|start| quoted.strip_prefix(start))
        .map(|name| name.trim_end_matches(")]"))
}

/// For a lint that an attribute turned on, rustc shows the attribute and underlines the name.
fn underlined<'a>(body: &[Line<'a>]) -> Option<&'a str> {
    let note = body.iter().position(|line| line.text == "note: the lint level is defined here")?;
    body[note..].windows(2).find_map(|pair| pair[0].text.get(pair[1].text.find('^')?..pair[1].text.len()))
}
