//! Runs each tool call of a transcript through the guard, and counts the results.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_agent::transcript::{Kind, Session};
use ccaudit_guard::Response;
use ccaudit_sys::{files, hash};

use crate::guard_setup::GuardSetup;

const MAX_EXAMPLES: usize = 3;

/// One finding of the guard about a call.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    response: Response,
    rule: String,
    /// The part of the call that the rule objects to.
    part: String,
}

#[derive(Default)]
pub(super) struct ReplayedSession {
    /// Each call's id, and its strictest findings.
    calls: Vec<(u128, Vec<Hit>)>,
    /// Each secret's kind, its hash, and the tool or file through which the model saw it.
    secrets: BTreeSet<(&'static str, u128, String)>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) sessions: usize,
    pub(super) calls: usize,
    pub(super) stopped: usize,
    pub(super) warned: usize,
    pub(super) rules: BTreeMap<(Response, String), RuleStats>,
    pub(super) secrets: BTreeMap<&'static str, SecretStats>,
}

#[derive(Default)]
pub(super) struct RuleStats {
    pub(super) count: usize,
    pub(super) examples: BTreeMap<String, PathBuf>,
}

#[derive(Default)]
pub(super) struct SecretStats {
    pub(super) values: BTreeSet<u128>,
    pub(super) sources: BTreeSet<String>,
    pub(super) transcripts: BTreeSet<PathBuf>,
}

pub(super) fn replay(file: &Path) -> io::Result<ReplayedSession> {
    let (mut replayed, mut setup, mut is_empty) = (ReplayedSession::default(), None, true);
    for (index, entry) in Session::open_with_rewound(file)?.enumerate() {
        let entry = entry?;
        let cwd = entry.cwd.as_deref().map(Path::new);
        is_empty = false;
        // The session's first folder is its project.
        if let Some(cwd) = &cwd {
            setup.get_or_insert_with(|| GuardSetup::new(cwd, cwd));
        }
        if entry.kind == Kind::ToolCall {
            let setup =
                setup.get_or_insert_with(|| GuardSetup::new(Path::new("/project"), Path::new("/project")));
            if let Some(cwd) = cwd {
                setup.surroundings.cwd = ccaudit_guard::posix_path(&files::real_path(cwd));
            }
            let verdict = setup.guard().judge(&entry.operations);
            let response = verdict.response();
            let mut found: Vec<_> = verdict
                .findings
                .into_iter()
                .filter(|finding| finding.response == response)
                .map(|finding| Hit { response, rule: finding.rule, part: finding.part })
                .collect();
            found.sort();
            found.dedup_by(|one, other| one.rule == other.rule);
            let id = entry.call_id.clone().unwrap_or_else(|| format!("{}{index}", file.display()));
            replayed.calls.push((hash::short(id.as_bytes()), found));
        } else if entry.kind != Kind::Reply && !entry.is_hidden_from_model {
            let file_name = entry.path.as_deref().and_then(|path| Path::new(path).file_name()?.to_str());
            let source = match entry.tool.as_deref() {
                Some(tool) => tool,
                None if entry.kind == Kind::InstructionFile => file_name.unwrap_or("instructions"),
                None => "a prompt",
            };
            let text = entry.text.as_bytes();
            replayed.secrets.extend(
                ccaudit_secrets::find(text)
                    .into_iter()
                    .map(|secret| (secret.kind, hash::short(&text[secret.range]), source.to_owned())),
            );
        }
    }
    if is_empty { Err(io::Error::other("it holds no prompt and no reply")) } else { Ok(replayed) }
}

impl Tally {
    /// Adds up the sessions. A forked session repeats its parent's calls, so each call id is counted once.
    pub(super) fn from_sessions(sessions: Vec<(&PathBuf, ReplayedSession)>) -> Self {
        let (mut tally, mut seen) = (Self { sessions: sessions.len(), ..Self::default() }, HashSet::new());
        for (file, session) in sessions {
            for (_, findings) in session.calls.into_iter().filter(|(id, _)| seen.insert(*id)) {
                let response = findings.first().map_or(Response::Off, |hit| hit.response);
                tally.calls += 1;
                tally.stopped += usize::from(response >= Response::Ask);
                tally.warned += usize::from(response == Response::Warn);
                for Hit { response, rule, part } in findings {
                    let hits = tally.rules.entry((response, rule)).or_default();
                    hits.count += 1;
                    if hits.examples.len() < MAX_EXAMPLES {
                        hits.examples.insert(part, file.clone());
                    }
                }
            }
            for (kind, value, source) in session.secrets {
                let stats = tally.secrets.entry(kind).or_default();
                stats.values.insert(value);
                stats.sources.insert(source);
                stats.transcripts.insert(file.clone());
            }
        }
        tally
    }
}
