//! What a run would do, without starting anything.

use crate::judge::{self, JudgeRequest};
use crate::shell::LastPass;
use crate::{Baseline, Context, Kind, Outcome, Plan, Skip};

/// What a run would do with one check.
pub enum Forecast {
    Run,
    Skip(Skip),
    Cached(Box<Outcome>),
}

/// Predicts each check from the files as they are now. In a real run, a prerequisite may fail or change them.
pub fn forecast(plan: &Plan, baseline: &Baseline, context: &Context) -> Vec<Forecast> {
    let forecasts = plan.checks.iter().map(|check| match (judge::skip(check, context), &check.kind) {
        (Some(skip), _) => Forecast::Skip(skip),
        (None, Kind::Forbid(_)) => Forecast::Run,
        (None, Kind::Shell { .. } | Kind::Run { .. }) => {
            let reused =
                LastPass::of(check, context).ok().flatten().and_then(|last_pass| last_pass.reuse(context));
            reused.map_or(Forecast::Run, |outcome| Forecast::Cached(Box::new(outcome)))
        }
        (None, Kind::Agent { model, prompt }) => {
            let cached = JudgeRequest::new(check, model, prompt, context)
                .ok()
                .and_then(|request| request.cached(context));
            cached.map_or(Forecast::Run, |outcome| {
                Forecast::Cached(Box::new(baseline.apply(check, outcome, context)))
            })
        }
    });
    forecasts.collect()
}
