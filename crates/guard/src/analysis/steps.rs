//! Records the steps that affect what a later commit or push contains. This is done only when an audit asks for it.

use ccaudit_git::{Action, Step};
use ccaudit_sys::files::native_form;

use super::{Analysis, EffectRecord};
use crate::effect::Effect;
use crate::limits::{Limit, MAX_BRANCHES};
use crate::places::Site;
use crate::value::HOLE;

impl Analysis<'_> {
    /// Records a step. `is_here` is false if git does not find its repository from the working folder.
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
            let is_same =
                |record: &EffectRecord| matches!(&record.effect, Effect::Step(earlier) if **earlier == step);
            if self.records.iter().rev().take(MAX_BRANCHES).any(is_same) {
                return;
            } else if matches!(step.action, Action::Update { .. } | Action::Move(_) | Action::Switch { .. }) {
                step.action = Action::ChangeHistory;
            }
        }
        self.note(Effect::Step(Box::new(step)));
    }

    /// Gives the steps of a script the command that ran it, such as `npm test`, since that is where the call can be
    /// split. A script that itself commits or pushes keeps its own commands.
    pub(super) fn name_steps_after_caller(&mut self, first_effect: usize) {
        let commits_or_pushes =
            |record: &EffectRecord| matches!(&record.effect, Effect::Step(step) if step.handover().is_some());
        if !self.places.notes_steps || self.records.iter().skip(first_effect).any(commits_or_pushes) {
            return;
        }
        for record in self.records.iter_mut().skip(first_effect) {
            record.part = self.part.clone();
            if let Effect::Step(step) = &mut record.effect {
                step.command = self.part.to_string();
            }
        }
    }

    /// Records a git command that we cannot read, and that could therefore be any command.
    pub(crate) fn note_unread_command(&mut self) {
        self.note(Effect::Exceed(Limit::Words));
    }
}
