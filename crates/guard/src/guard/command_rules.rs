//! Applies the user's own rules, from `guard.commands`.

use crate::analysis::EffectRecord;
use crate::effect::Effect;
use crate::settings::CommandRule;
use crate::verdict::{Finding, Savable, WayToAllow, safe_excerpt};
use crate::wildcard::matches;

/// Applies a rule from `guard.commands`. Its arguments must appear in order, but others may stand between
/// them.
pub(super) fn command_rule_finding(rule: &CommandRule, record: &EffectRecord) -> Option<Finding> {
    let Effect::Program { name, arguments } = &record.effect else { return None };
    let mut given = arguments.iter();
    let applies = matches(&rule.program.to_lowercase(), &name.to_lowercase())
        && rule.arguments.iter().all(|wanted| given.any(|argument| matches(wanted, argument)));
    (applies && record.written_file.is_none() && !record.is_guess).then(|| Finding {
        rule: format!("command:{}", rule.program),
        response: rule.response,
        part: safe_excerpt(&record.part),
        effect: "is ruled out by the settings".to_owned(),
        why: safe_excerpt(&rule.message),
        instead: String::new(),
        offset: 0,
        savable: Savable::No,
        way_to_allow: if rule.owner == crate::Owner::Company {
            WayToAllow::AskAdministrator
        } else {
            WayToAllow::EditOwnRule
        },
    })
}
