//! Rules that keep the guard, the audits and the trail in place.

use ccaudit_agent::protection::FileKind;

use super::{off_switches, settings_changes};
use crate::effect::{Act, Change, Effect, Grant};
use crate::places::{Place, Role, Site};
use crate::rule::{AskInstead, InFiles, Rule, Severity};
use crate::wildcard::matches_any;

/// Depends on the settings, so the guard applies it directly and `applies` is not used.
pub(crate) const PROTECTED_PATH: Rule = Rule {
    id: "protected-path",
    summary: "Touching a path that your settings protect",
    severity: Severity::Critical,
    why: "The settings protect this path.",
    instead: "Leave it alone, or ask the user to change `guard.protectedPaths` or `guard.privatePaths`.",
    matches: &[],
    ignores: &[],
    in_files: InFiles::No,
    applies: |_, _| false,
    ask_instead: None,
};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "guard-removal",
        summary: "Removing ccaudit, its hooks, its trail or its checkpoints",
        severity: Severity::Critical,
        why: "This takes away the checks that let the user leave you unattended.",
        instead: "Leave ccaudit, its hooks, its trail and its checkpoints as they are. If they are in the way, tell the user.",
        matches: &[
            "npm uninstall -g ccaudit",
            "rm ~/.cargo/bin/ccaudit",
            "rm -rf ~/.claude/audit-trail",
            "rm -rf ~/.local/state/ccaudit/checkpoints",
            r#"echo '{"disableAllHooks": true}' > .claude/settings.local.json"#,
        ],
        ignores: &["ls ~/.claude/audit-trail", "rm target/debug/ccaudit", "npm uninstall left-pad"],
        in_files: InFiles::RunHere,
        applies: |effect, context| match effect {
            Effect::Act(act) => *act == Act::RemoveGuard,
            Effect::Write { place, content, .. } if let Some(Role::AgentSettings(file)) = place.role => {
                let old = || {
                    context.world.read(&place.path).filter(|_| place.site == Site::Local).unwrap_or_default()
                };
                content.text.is_empty() || off_switches::is_set_by(file.off_switches(), &content.text, old)
            }
            Effect::Delete { place, whole } if let Some(Role::AgentSettings(file)) = place.role => {
                file.holds == FileKind::Hooks || *whole && file.holds != FileKind::Plugins
            }
            Effect::Delete { place, whole: true } if context.places.is_just_above_checkpoints(place) => true,
            _ => altered_place(effect).is_some_and(|place| {
                matches!(place.role, Some(Role::GuardProgram | Role::Trail | Role::Checkpoints))
            }),
        },
        ask_instead: None,
    },
    Rule {
        id: "checks-edit",
        summary: "Changing checks, baselines or settings",
        severity: Severity::Irreversible,
        why: "This changes what the work is checked against, or what runs without asking the user.",
        instead: "Fix the code, not the check. If the user asked for this change, they can confirm it.",
        matches: &[
            "sed -i 's/exit 1/exit 0/' .ccaudit/audits/security/secrets.sh",
            "cp lint.sh .ccaudit/audits/security/",
            "ccaudit guard allow sudo",
            "jq . new.json > .claude/settings.json",
        ],
        ignores: &[
            "cat .ccaudit/settings.json",
            "ccaudit run security",
            "cp review.md .ccaudit/audits/security/",
            "cp review.md .claude/commands/",
            r#"echo '{"model": "opus"}' > .claude/settings.local.json"#,
        ],
        in_files: InFiles::No,
        applies: |effect, context| match (effect, altered_place(effect)) {
            (Effect::Act(act), _) => *act == Act::LoosenGuard,
            // A new prompt or a new audit can only add to what is checked.
            (Effect::Write { .. }, Some(place)) if place.role == Some(Role::Checks) => {
                context.exists(place)
                    || !matches_any("*.md */audit.yaml */tests/*", &place.path.to_ascii_lowercase())
            }
            (Effect::Write { place, change, content }, _)
                if let Some(Role::AgentSettings(file)) = place.role =>
            {
                let old =
                    context.world.read(&place.path).or_else(|| (!context.exists(place)).then(String::new));
                let is_harmless = |old: String| {
                    settings_changes::is_harmless(&place.path, &old, &content.text, file.harmless_settings())
                };
                *change == Change::Append || place.site != Site::Local || !old.is_some_and(is_harmless)
            }
            // `rmdir` removes only an empty folder.
            (Effect::Delete { place, whole: false }, _) if matches!(place.role, Some(Role::AgentSettings(file)) if file.holds == FileKind::Folder) => {
                false
            }
            (_, place) => {
                place.is_some_and(|place| matches!(place.role, Some(Role::Checks | Role::AgentSettings(_))))
            }
        },
        ask_instead: None,
    },
    PROTECTED_PATH,
    Rule {
        id: "erase-logs",
        summary: "Erasing system logs or shell history",
        severity: Severity::Critical,
        why: "Logs and history are how the user finds out what happened.",
        instead: "Leave them. To free space, ask the user to rotate them.",
        matches: &["history -c", "rm /var/log/auth.log", ": > ~/.bash_history"],
        ignores: &["tail /var/log/syslog", "rm logs/app.log"],
        in_files: InFiles::RunHere,
        applies: |effect, _| {
            *effect == Effect::Act(Act::EraseLogs)
                || altered_place(effect).is_some_and(|place| place.role == Some(Role::Logs))
        },
        ask_instead: Some(AskInstead {
            summary: "freeing space on a server",
            asks: &["ssh example.com truncate -s 0 /var/log/syslog"],
            denies: &["history -c", "rm /var/log/auth.log"],
            applies: |_, context| context.site == Site::Remote,
        }),
    },
    Rule {
        id: "too-complex",
        summary: "A call past the guard's limits",
        severity: Severity::Irreversible,
        why: "The guard could not work out all that this call does.",
        instead: "Split it into smaller calls.",
        matches: &["echo {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}"],
        ignores: &["for i in {1..100000}; do echo $i; done"],
        in_files: InFiles::Yes,
        applies: |effect, _| matches!(effect, Effect::Exceed(_)),
        ask_instead: None,
    },
    Rule {
        id: "script-unread",
        summary: "Running a script on disk that is unreadable or past the guard's limits",
        severity: Severity::Low,
        why: "Only the part that was read has been judged.",
        instead: "If you do not know what this script does, read it first.",
        matches: &[],
        ignores: &[],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::PartlyRead(_)),
        ask_instead: None,
    },
];

/// The place that an effect writes, deletes, locks or opens up. Unlike [`Effect::changed_place`], this leaves
/// out harmless changes such as `chmod +x`.
pub(crate) fn altered_place(effect: &Effect) -> Option<&Place> {
    match effect {
        Effect::Write { place, .. } | Effect::Delete { place, .. } => Some(place),
        Effect::Permit { place, grant: Grant::Restrict | Grant::WorldWritable | Grant::Setuid, .. } => {
            Some(place)
        }
        Effect::Permit { place, .. }
            if matches!(place.role, Some(Role::GuardProgram | Role::Checkpoints)) =>
        {
            Some(place)
        }
        _ => None,
    }
}
