//! Which effects of a script on the disk count.
//!
//! Such a script is judged only by what it would destroy or give away. Milder warnings, such as for `sudo`, are
//! dropped: the agent did not write the script in this call, and could do nothing about a warning that came on every
//! run.

use std::rc::Rc;

use super::Analysis;
use crate::effect::{Act, Change, Effect, Grant};
use crate::places::{Place, Role, Zone};
use crate::value::{HOLE, Secret, Sensitivity, Value};
use crate::wildcard::is_pattern;

/// The most effects in one script that need an answer from git, each of which starts a process.
const MAX_GIT_EFFECTS: usize = 100;

impl Analysis<'_> {
    /// The effect as it counts in a script on the disk, or `None` if it does not count.
    pub(super) fn as_in_script(&self, effect: Effect) -> Option<Effect> {
        // A branch that is unlikely to run, such as a first set-up under `[ -f .env ] ||`.
        let is_unlikely = self.flow.unlikely_turns > self.scripts.unlikely_turns;
        let counts = match &effect {
            Effect::PartlyRead(_) => true,
            _ if self.is_guessing => false,
            Effect::Exceed(_) | Effect::Expose(_) => false,
            Effect::Act(Act::Elevate | Act::SkipVerification | Act::OpenTunnel) => false,
            Effect::Act(Act::EmptyUnknownFolder) => self.uses_unset_variable(),
            Effect::Permit { grant: Grant::WorldWritable, place, .. } => place.zone != Zone::Project,
            Effect::RunDownload { .. } | Effect::Write { .. } if is_unlikely => false,
            // What a script writes over in the project is its own output from the last time.
            Effect::Write { place, content, .. } if place.zone == Zone::Project && place.role.is_none() => {
                let content = Rc::new(Value::known(&content.text));
                return Some(Effect::Write { place: place.clone(), change: Change::Edit, content });
            }
            Effect::Delete { place, .. } if place.zone == Zone::Project => {
                is_pattern(&place.path)
                    || place.path.contains(HOLE)
                    || self.places.world.kind(&place.path).is_some()
            }
            Effect::Send { secret, host, as_login } => !is_own_use(secret, host, *as_login),
            Effect::Deploy { secret, .. } => {
                matches!(secret, Secret::File { sensitivity: Sensitivity::Store, .. })
            }
            _ => true,
        };
        counts.then_some(effect)
    }

    /// Whether the present command uses a variable that nothing has set, which is how `$DIR/*` becomes `/*`.
    fn uses_unset_variable(&self) -> bool {
        let is_unset =
            |name: &str| name.starts_with(char::is_alphabetic) && !self.state.variables.contains_key(name);
        let mut names = self.part.split('$').skip(1).filter_map(|after| {
            after
                .trim_start_matches('{')
                .split(|character: char| !character.is_alphanumeric() && character != '_')
                .next()
        });
        !self.state.has_unseen_assignments && names.any(is_unset)
    }

    /// Drops a script's reading of credentials that it does not print, and its questions to git past their bound.
    pub(super) fn drop_routine_effects(&mut self, first: usize, output: &Value) {
        let is_printed = |place: &Place| {
            let is_match =
                |secret: &Secret| matches!(secret, Secret::File { path, .. } if **path == place.path);
            !output.taint.is_indirect && output.taint.secrets.iter().any(is_match)
        };
        let mut asked_of_git: Vec<Effect> = Vec::new();
        for record in self.records.split_off(first) {
            if record.effect.asks_git() {
                if asked_of_git.len() >= MAX_GIT_EFFECTS || asked_of_git.contains(&record.effect) {
                    continue;
                }
                asked_of_git.push(record.effect.clone());
            }
            match &record.effect {
                Effect::Read(place) if place.role == Some(Role::Credentials) && !is_printed(place) => {}
                _ => self.records.push(record),
            }
        }
    }
}

/// Whether a script sends its own key to what may be its own server, whose name we cannot judge.
fn is_own_use(secret: &Secret, host: &str, as_login: bool) -> bool {
    match secret {
        Secret::File { sensitivity: Sensitivity::Store, .. } => as_login,
        Secret::Named(_) | Secret::File { .. } => as_login || host.contains(HOLE),
        Secret::Literal { .. } => true,
        Secret::Environment => host.contains(HOLE),
    }
}

/// We see only a part of what a script prints. Of the secrets in it, only files of credentials count as shown.
pub(super) fn as_script_output(printed: &Value) -> Value {
    let is_sensitive = |secret: &Secret| {
        matches!(secret, Secret::File { sensitivity: Sensitivity::Store | Sensitivity::Production, .. })
    };
    let mut output = Value::unknown();
    output.taint.secrets.clone_from(&printed.taint.secrets);
    if printed.taint.is_indirect || !printed.taint.secrets.iter().any(is_sensitive) {
        output.taint.is_indirect = true;
    } else {
        output.taint.secrets.retain(|secret| is_sensitive(secret));
    }
    output
}
