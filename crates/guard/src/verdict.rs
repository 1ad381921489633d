//! The guard's verdict on a call, and the wording of its reply to the agent.

use std::collections::BTreeSet;

use crate::response::Response;
use crate::value::HOLE;

const MAX_QUOTED_CHARS: usize = 200;
const MAX_FINDINGS_SHOWN: usize = 3;
const UNATTENDED_ADVICE: &str = "This run is unattended, so nobody can confirm it now. Do not try to do the same thing another way: \
    go on with the rest of the work, and say in your last message what is left for the user.";

/// One rule's objection to one part of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: String,
    pub response: Response,
    /// The offending part of the call.
    pub part: String,
    /// What that part would do, such as "deletes /etc/hosts".
    pub effect: String,
    pub why: String,
    /// What the agent should do instead.
    pub instead: String,
    /// For a finding in a file's content, its byte offset.
    pub offset: usize,
    pub(crate) way_to_allow: WayToAllow,
    pub(crate) savable: Savable,
}

/// What the user must do so that a finding no longer stops a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WayToAllow {
    AllowCommand,
    /// A project's settings or an entry for a folder set the rule's answer.
    EditRuleSetting,
    EditOwnRule,
    /// The company's settings set the answer.
    AskAdministrator,
}

/// Whether saving files to a checkpoint would resolve a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Savable {
    #[default]
    No,
    /// An `only-copy` warning for which all the files are known.
    OnlyCopies,
    /// An `only-copy` warning for which there may be more files than the guard found.
    SomeOnlyCopies,
    /// A `discard-work` question for which all the files are known.
    DiscardedWork,
}

/// The files that a call would lose. This includes those of findings that are too many to show.
#[derive(Debug, Default)]
pub(crate) struct LostFiles {
    pub(crate) only_copies: BTreeSet<String>,
    pub(crate) discarded: BTreeSet<String>,
    pub(crate) may_lack_only_copies: bool,
    /// Some finding asks or denies for a reason that saving files would not resolve.
    pub(crate) has_other_question: bool,
}

impl LostFiles {
    pub(crate) fn add(&mut self, finding: &Finding, files: Vec<String>) {
        match finding.savable {
            Savable::No => self.has_other_question |= finding.response >= Response::Ask,
            Savable::DiscardedWork => self.discarded.extend(files),
            Savable::OnlyCopies | Savable::SomeOnlyCopies => {
                self.may_lack_only_copies |= finding.savable == Savable::SomeOnlyCopies;
                self.only_copies.extend(files);
            }
        }
    }
}

/// What a call changes, as far as the guard reads it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The files and folders on this machine that the call writes, moves, deletes or changes the mode of. They are
    /// absolute and sorted, and need not exist yet. A folder stands for all that is in it.
    pub paths: Vec<String>,
    /// The call also changes files that cannot be named beforehand.
    pub has_unknown_paths: bool,
    /// Changes that restoring files cannot undo, such as "pushes to origin". Secrets are redacted.
    pub outside_effects: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// Sorted with the strictest first.
    pub findings: Vec<Finding>,
    pub changes: Changes,
    pub(crate) lost_files: LostFiles,
    /// Set if `guard.ask` is `deny`. It is kept because a warning may become a question later.
    pub(crate) denies_instead_of_asking: bool,
}

impl Verdict {
    pub(crate) fn sort_findings(&mut self) {
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.response));
    }

    pub fn response(&self) -> Response {
        self.findings.first().map_or(Response::Off, |finding| finding.response)
    }

    /// The ids of the rules that fired, without repeats and with the strictest first.
    pub fn rules(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.findings.iter().map(|finding| finding.rule.as_str()).filter(|rule| seen.insert(*rule)).collect()
    }

    /// For an agent that cannot ask its user: each question becomes a denial, which says how the user can allow it.
    pub fn deny_instead_of_asking(&mut self) {
        // Allowing a rule would not help a call that is denied anyway.
        if self.response() != Response::Ask {
            return;
        }
        for finding in self.findings.iter_mut().filter(|finding| finding.response == Response::Ask) {
            finding.response = Response::Deny;
            let rule = &finding.rule;
            let way = match finding.way_to_allow {
                WayToAllow::AllowCommand => format!(
                    "allow it with `ccaudit guard allow {rule}` in their own terminal (`--here` limits that to this project)"
                ),
                WayToAllow::EditRuleSetting => {
                    format!("change `{rule}` under `guard` in the `.ccaudit/settings.json` that sets it")
                }
                WayToAllow::EditOwnRule => "change `guard.commands` in their settings".to_owned(),
                WayToAllow::AskAdministrator => {
                    "ask their administrator, since company policy sets this".to_owned()
                }
            };
            finding.instead = format!(
                "{} The user cannot be asked here, so tell them: they can do this themselves, or {way}.",
                finding.instead
            )
            .trim_start()
            .to_owned();
        }
    }

    /// For a run that nobody watches: each question becomes a denial, which tells the agent to carry on without it.
    pub fn deny_because_unattended(&mut self) {
        for finding in self.findings.iter_mut().filter(|finding| finding.response == Response::Ask) {
            finding.response = Response::Deny;
            finding.instead = format!("{} {UNATTENDED_ADVICE}", finding.instead).trim_start().to_owned();
        }
    }

    /// The reply to the agent: one line for each rule that gives the strictest response.
    pub fn reason(&self) -> String {
        let mut shown: Vec<&Finding> = Vec::new();
        for finding in self.findings.iter().filter(|finding| finding.response == self.response()) {
            if shown.len() < MAX_FINDINGS_SHOWN && shown.iter().all(|earlier| earlier.rule != finding.rule) {
                shown.push(finding);
            }
        }
        let line = |Finding { rule, part, effect, why, instead, .. }: &Finding| {
            format!("ccaudit guard [{rule}]: `{part}` {effect}. {why} {instead}").trim_end().to_owned()
        };
        shown.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// Shortens text to one line that is safe to show. Secrets are redacted before the text is cut, because half
/// a secret would no longer be recognised.
pub(crate) fn safe_excerpt(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(64 << 10)];
    let text = ccaudit_secrets::redact(text).map_or_else(|| text.to_owned(), |redacted| redacted.text);
    let line = text.split_whitespace().take(MAX_QUOTED_CHARS).collect::<Vec<_>>().join(" ");
    let mut quoted: String = line
        .chars()
        .take(MAX_QUOTED_CHARS)
        .map(|character| {
            if character == HOLE {
                '…'
            } else if character.is_control() {
                '\u{fffd}'
            } else {
                character
            }
        })
        .collect();
    if line.chars().nth(MAX_QUOTED_CHARS).is_some() {
        quoted.push('…');
    }
    quoted
}
