//! Records how a program that is not fully modelled may affect a later commit or push.

use ccaudit_git::Action;

use crate::analysis::Analysis;
use crate::shell::is_reader;
use crate::value::Value;
use crate::wildcard::{PatternList, matches_any};

/// Programs that change no file, or only those that their model reports.
const FULLY_MODELLED: PatternList = "git gh glab rm unlink mv cp mkdir rmdir touch tee chmod ln mktemp sed awk sort uniq find \
    env xargs command type hash whoami hostname less more";
/// Programs that make a commit of a new version.
const RELEASE_TOOLS: PatternList =
    "bumpversion bump2version bump-my-version standard-version release-it semantic-release cz";

pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value]) {
    let verb = words.first().map_or("", |word| &word.text);
    let makes_commit = matches_any(RELEASE_TOOLS, name)
        || matches_any("npm pnpm yarn lerna", name) && verb == "version"
        || name == "cargo" && verb == "release";
    if makes_commit {
        analysis.note_step(Action::ChangeHistory, true);
    } else if !matches_any(FULLY_MODELLED, name) && !is_reader(name) {
        analysis.note_step(Action::ChangeFiles, false);
    }
}
