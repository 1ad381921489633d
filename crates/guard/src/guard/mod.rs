//! The guard's entry points: judging a call, and vetting a call by a read-only judge.

mod command_rules;
mod file_scanner;
mod findings;
mod protected_paths;
mod steps;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ccaudit_agent::Operation;

use crate::analysis::EffectRecord;
use crate::assessment::Assessment;
use crate::effect::Effect;
use crate::limits::Limit;
use crate::places::{Place, Places, file_name};
use crate::risk::{AtRisk, RiskScanner, Risks};
use crate::settings::Settings;
use crate::surroundings::Surroundings;
use crate::verdict::{Verdict, safe_excerpt};
use crate::wildcard::is_pattern;
use crate::{World, tools};

pub use file_scanner::{Coverage, FileScanner, ScannedFile};

pub struct Guard<'a> {
    pub settings: &'a Settings,
    pub surroundings: &'a Surroundings,
    pub world: &'a dyn World,
}

impl Guard<'_> {
    /// The verdict on a call. It is cheaper than [`Self::assess`], because git runs only if a rule needs it.
    pub fn judge(&self, call: &[Operation]) -> Verdict {
        self.judge_effects(|places| tools::effects(call, places, !self.settings.commands.is_empty()))
    }

    /// What a call would do, which files it puts at risk, and the verdict.
    pub fn assess(&self, call: &[Operation]) -> Assessment {
        let describe = |record: &EffectRecord| match &record.written_file {
            Some(written) => {
                safe_excerpt(&format!("if {} is run, it {}", file_name(&written.path), record.effect))
            }
            None => safe_excerpt(&record.effect.to_string()),
        };
        let places = Places::new(self.surroundings, self.world);
        let assess = |record: &[EffectRecord]| {
            let scanner = RiskScanner::new(&places);
            let risks = Risks::new(record, &scanner);
            let verdict = self.verdict(&risks);
            let mut effects: Vec<String> = record.iter().map(describe).collect();
            effects.dedup();
            let mut at_risk = AtRisk::default();
            for position in 0..record.len() {
                at_risk.add(risks.of(position).clone());
            }
            at_risk.files.sort_by(|one, other| one.path.cmp(&other.path));
            at_risk.files.dedup();
            Assessment { effects, at_risk, verdict }
        };
        catch_unwind(AssertUnwindSafe(|| assess(&tools::effects(call, &places, true))))
            .unwrap_or_else(|_| assess(&[EffectRecord::of_whole_call(Effect::Exceed(Limit::Panic))]))
    }

    /// The reason to refuse a read-only judge's call, if the call could reveal a file that the judge may not
    /// read. The judge's agent checks the files that a command names, but not those in a folder or behind a
    /// wildcard.
    pub fn refusal_for_judge(&self, call: &[Operation]) -> Option<String> {
        let places = Places::new(self.surroundings, self.world).without_git();
        let effects = catch_unwind(AssertUnwindSafe(|| tools::effects(call, &places, false)));
        let reveals = |record: &EffectRecord| match &record.effect {
            Effect::Read(place) | Effect::ReadNames(place) if place.is_secret_file() => true,
            Effect::Read(place) | Effect::ReadNames(place) => {
                self.is_private(place)
                    || call.iter().any(|operation| matches!(operation, Operation::Shell(_)))
                        && self.is_many_files(place)
            }
            effect => matches!(effect, Effect::Exceed(_)),
        };
        let refusal = "A judge may not read credential files, nor read a folder or a wildcard through the shell. \
            Use the Grep tool to search, and name each file that you read.";
        effects.map_or(true, |effects| effects.iter().any(reveals)).then(|| refusal.to_owned())
    }

    fn is_many_files(&self, place: &Place) -> bool {
        match self.world.kind(&place.path) {
            Some(kind) => kind == crate::FileKind::Folder,
            None => is_pattern(&place.path),
        }
    }

    /// Judges the effects that `effects` returns. A crash would let the call run, so a panic becomes a
    /// finding.
    pub(crate) fn judge_effects(&self, effects: impl FnOnce(&Places) -> Vec<EffectRecord>) -> Verdict {
        self.judge_effects_in(&Places::new(self.surroundings, self.world), effects)
    }

    fn judge_effects_in(
        &self,
        places: &Places,
        effects: impl FnOnce(&Places) -> Vec<EffectRecord>,
    ) -> Verdict {
        let scanner = RiskScanner::new(places);
        catch_unwind(AssertUnwindSafe(|| self.verdict(&Risks::new(&effects(places), &scanner))))
            .unwrap_or_else(|_| {
                self.verdict(&Risks::new(
                    &[EffectRecord::of_whole_call(Effect::Exceed(Limit::Panic))],
                    &scanner,
                ))
            })
    }
}
