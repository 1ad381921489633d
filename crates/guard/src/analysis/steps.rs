//! Notes what bears on the content of a later commit or push. It is done only when an audit asks for it.

use ccaudit_git::{Action, Step};
use ccaudit_sys::files::native_form;

use super::{Analysis, Noted};
use crate::effect::Effect;
use crate::limits::{Limit, MAX_BRANCHES};
use crate::places::Site;
use crate::value::{HOLE, Value};
use crate::wildcard::listed;

/// Programs that change no file, or only those that their model reports.
const FORESEEN: &str = "git gh glab rm unlink mv cp mkdir rmdir touch tee chmod ln mktemp sed awk sort uniq find \
    env xargs command type hash whoami hostname less more";
/// Programs that make a commit of a new version.
const RELEASE_TOOLS: &str =
    "bumpversion bump2version bump-my-version standard-version release-it semantic-release cz";

impl Analysis<'_> {
    /// `is_here` is false if git does not find its repository from the present folder.
    pub(crate) fn note_step(&mut self, action: Action, is_here: bool) {
        if !self.places.notes_steps {
            return;
        }
        let folder = self.place(".", true);
        if folder.site != Site::Local {
            return;
        }
        let place = (is_here && !folder.path.contains(HOLE)).then(|| native_form(&folder.path));
        let mut step = Step { command: self.part.to_string(), place, action };
        // The likeliest way through the call comes first. A step that only another way reaches cannot be counted on.
        if self.flow.unlikely_turns > 0 {
            let is_same = |noted: &Noted| matches!(&noted.effect, Effect::Step(earlier) if **earlier == step);
            if self.noted.iter().rev().take(MAX_BRANCHES).any(is_same) {
                return;
            } else if matches!(step.action, Action::Update { .. } | Action::Move(_) | Action::Switch { .. }) {
                step.action = Action::ChangeHistory;
            }
        }
        self.note(Effect::Step(Box::new(step)));
    }

    /// For a git command that could be any.
    pub(crate) fn note_unread_command(&mut self) {
        self.note(Effect::Exceed(Limit::Words));
    }

    /// For a program whose own commands the analysis has not followed.
    pub(crate) fn note_opaque_program(&mut self, name: &str, words: &[Value]) {
        let verb = words.first().map_or("", |word| &word.text);
        let makes_commit = listed(RELEASE_TOOLS, name)
            || listed("npm pnpm yarn lerna", name) && verb == "version"
            || name == "cargo" && verb == "release";
        if makes_commit {
            self.note_step(Action::ChangeHistory, true);
        } else if !listed(FORESEEN, name) && !crate::shell::is_reader(name) {
            self.note_step(Action::ChangeFiles, false);
        }
    }
}
