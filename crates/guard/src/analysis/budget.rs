//! The budget of steps and the limit on nesting, which keep any call's analysis short.

use crate::effect::Effect;
use crate::limits::MAX_STEPS;

use super::Analysis;
use crate::limits::{Limit, MAX_NESTING};

impl Analysis<'_> {
    /// Gives up on the rest of the operation.
    pub(crate) fn exceed(&mut self, limit: Limit) {
        let left = std::mem::take(&mut self.steps_left);
        if left > 0 {
            self.steps_unspent = if limit == Limit::Steps { 0 } else { left };
            self.push(Effect::Exceed(limit));
        }
    }

    /// Takes `steps` from the budget, and returns whether the work may be done.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        match self.steps_left.checked_sub(steps) {
            Some(left @ 1..) => self.steps_left = left,
            _ => self.exceed(Limit::Steps),
        }
        self.steps_left > 0
    }

    pub(crate) fn has_steps_left(&self) -> bool {
        self.steps_left > 0
    }

    pub(crate) fn steps_used(&self) -> usize {
        MAX_STEPS - self.steps_left
    }

    /// Charges `steps` to later operations only. This is for work that is limited within one operation, but could
    /// add up over the thousands in a patch.
    pub(crate) fn charge_later(&mut self, steps: usize) {
        self.steps_owed += steps;
    }

    /// Runs one level deeper, or returns `None` past a limit. All recursion goes through here, to protect the stack.
    pub(crate) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            self.exceed(Limit::Nesting);
        }
        if !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        Some(result)
    }
}
