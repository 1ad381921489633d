//! Extracts a call's commits and pushes, with the earlier commands that affect their content.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ccaudit_agent::Operation;
use ccaudit_git::{Action, Step};
use ccaudit_sys::files::native_form;

use super::Guard;
use crate::analysis::EffectRecord;
use crate::effect::Effect;
use crate::places::{Places, Site, parent};
use crate::tools;
use crate::value::HOLE;
use crate::verdict::safe_excerpt;

impl Guard<'_> {
    /// The call's git steps, in order. `None` if the call uses git and cannot be analysed to its end, which
    /// means that it may commit or push anything. Git runs only to look up an alias.
    pub fn git_steps(&self, call: &[Operation]) -> Option<Vec<Step>> {
        let places = Places::new(self.surroundings, self.world).with_steps();
        let effects = catch_unwind(AssertUnwindSafe(|| tools::effects(call, &places, false))).ok();
        let is_cut_short = |record: &EffectRecord| {
            matches!(record.effect, Effect::Exceed(_)) && record.written_file.is_none()
        };
        let names_git = |operation: &Operation| matches!(operation, Operation::Shell(text) | Operation::PowerShell(text) if text.contains("git"));
        if effects.as_ref().is_none_or(|records| records.iter().any(is_cut_short))
            && call.iter().any(names_git)
        {
            return None;
        }
        let mut steps: Vec<Step> = effects.into_iter().flatten().filter_map(step).collect();
        // The analysis may reach a command through several branches, but the command runs only once.
        steps.dedup();
        Some(steps)
    }
}

fn step(record: EffectRecord) -> Option<Step> {
    let changed = match record.effect {
        _ if record.written_file.is_some() => return None,
        Effect::Step(step) => return Some(Step { command: safe_excerpt(&step.command), ..*step }),
        ref effect if let Some(place) = effect.changed_place() => {
            if place.site != Site::Local {
                return None;
            }
            // If the name has a wildcard or an unknown part, only its folder is known.
            let known =
                place.path.find([HOLE, '*', '?', '[']).map_or(&*place.path, |at| parent(&place.path[..=at]));
            known.starts_with('/').then(|| native_form(known))
        }
        Effect::PartlyRead(_) => None,
        _ => return None,
    };
    Some(Step { command: safe_excerpt(&record.part), place: changed, action: Action::ChangeFiles })
}
