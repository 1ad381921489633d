//! The effects that the analysis has found, each with the command and the file that it came from.

use std::rc::Rc;

use crate::effect::Effect;
use crate::places::Site;

use super::{Analysis, Saved, Shared};
use crate::limits::MAX_BRANCHES;
use crate::value::Value;

/// An effect, and the part of the call that has it.
#[derive(Clone, Debug)]
pub(crate) struct EffectRecord {
    pub(crate) effect: Effect,
    /// The command, path or tool that has the effect, to quote in a reply.
    pub(crate) part: Rc<str>,
    /// Set if the effect does not happen now, but would if this file, which the call writes, were run.
    pub(crate) written_file: Option<WrittenFile>,
    /// The byte offset of `part` in that file's content.
    pub(crate) offset: usize,
    /// The effect was found in text that could not be parsed.
    pub(crate) is_guess: bool,
    /// Where the command runs.
    pub(crate) site: Site,
    /// What the call has saved by the time of this effect.
    pub(crate) saved: Shared<Saved>,
}

impl EffectRecord {
    /// An effect of the call as a whole.
    pub(crate) fn of_whole_call(effect: Effect) -> Self {
        Self {
            effect,
            part: "".into(),
            written_file: None,
            offset: 0,
            is_guess: false,
            site: Site::Local,
            saved: Shared::default(),
        }
    }
}

/// A file that the call writes, and whose content is analysed as code.
#[derive(Clone, Debug)]
pub(crate) struct WrittenFile {
    pub(crate) path: Rc<str>,
    /// The file runs in an image build or in CI, where installing from the network is normal.
    pub(crate) runs_elsewhere: bool,
}

impl Analysis<'_> {
    /// Records an effect of the present command, if the budget allows.
    pub(crate) fn note(&mut self, effect: Effect) {
        if !(self.written_file.is_some() && effect.is_routine()) && self.spend(10) {
            self.push(effect);
        }
    }

    /// Records an effect even if the budget has run out.
    pub(crate) fn push(&mut self, effect: Effect) {
        let effect = if self.is_in_script() { self.as_in_script(effect) } else { Some(effect) };
        let Some(effect) = effect else { return };
        let (part, written_file) = (self.part.clone(), self.written_file.clone());
        // A command that runs in several branches mostly does the same in each.
        let is_same = |earlier: &EffectRecord| {
            Rc::ptr_eq(&earlier.part, &part) && earlier.effect == effect && earlier.saved == self.saved
        };
        // Each round of a loop has steps of its own.
        if matches!(effect, Effect::Step(_)) || !self.records.iter().rev().take(MAX_BRANCHES).any(is_same) {
            self.records.push(EffectRecord {
                effect,
                part,
                written_file,
                offset: self.offset,
                is_guess: self.is_guessing,
                site: self.state.site,
                saved: self.saved.clone(),
            });
        }
    }

    /// The index of the first effect of the present pipeline, whose commands all run at the same time.
    pub(crate) fn first_effect_of_pipeline(&self) -> usize {
        self.records.len()
            - self.records.iter().rev().take_while(|record| Rc::ptr_eq(&record.part, &self.part)).count()
    }

    /// Records the secrets in `output` as shown to the model.
    pub(crate) fn show(&mut self, output: &Value) {
        if output.taint.is_indirect {
            return;
        }
        for secret in &output.taint.secrets {
            self.note(Effect::Show(secret.clone()));
        }
    }
}
