//! Git settings, from `git config` or `git -c`, that turn off a check or make git run a program.

use crate::analysis::{Analysis, host_of};
use crate::arguments::Arguments;
use crate::effect::{Act, Change, Effect};
use crate::places::Zone;
use crate::value::{Secret, Value};
use crate::wildcard::{PatternList, matches_any};

/// Settings that make git run another program or talk to another host.
const HOOKING_SETTINGS: PatternList = "core.hookspath core.fsmonitor core.sshcommand core.gitproxy core.askpass init.templatedir \
    include.path includeif.* url.*.insteadof url.*.pushinsteadof uploadpack.packobjectshook";
/// Settings whose value is a shell command.
const COMMAND_SETTINGS: PatternList =
    "alias.* core.pager core.editor sequence.editor credential.*helper filter.* diff.external pager.*";

pub(super) fn config(analysis: &mut Analysis, arguments: &Arguments) {
    let operands = arguments.after(usize::from(arguments.word(0) == "set"));
    if let [key, value, ..] = operands
        && !arguments.has("--get* --unset* -l --list")
    {
        configure(analysis, &key.text, value, true);
        for file in arguments.values("-f --file") {
            analysis.write(file, value, Change::Edit);
        }
    }
}

/// Records the effects of one git setting. `is_persistent` is true for `git config` and false for `git -c`.
pub(super) fn configure(analysis: &mut Analysis, key: &str, value: &Value, is_persistent: bool) {
    let key = key.to_ascii_lowercase();
    if key.starts_with("alias.") {
        analysis.git.aliases.push((key.clone(), value.text.to_string()));
        // A step is noted only where the alias is used.
        if analysis.places.notes_steps {
            return;
        }
    }
    let is_off = matches_any("false 0 no off", &value.text.to_ascii_lowercase());
    if key.ends_with("sslverify") && is_off
        || key == "core.hookspath" && !is_persistent
        || key == "credential.helper" && value.text == "store"
    {
        analysis.note(Effect::Act(Act::SkipVerification));
    } else if matches_any(COMMAND_SETTINGS, &key)
        && (!key.starts_with("alias.") || value.text.starts_with('!'))
    {
        let code = value.with_text(value.text.trim_start_matches('!'));
        if !is_persistent {
            analysis.in_subshell(|analysis| analysis.shell(&code));
        } else if code.text.contains("/tmp/")
            || matches_any("*curl* *wget* *nc?* *~/.* */.*/*", &code.text)
                && code.text.contains(['|', '/', ';'])
        {
            analysis.note(Effect::Act(Act::HookIntoGit));
        }
    } else if is_persistent && matches_any(HOOKING_SETTINGS, &key) && !is_off && value.text != "true" {
        let is_projects_own = matches_any("core.hookspath include.path", &key)
            && analysis.place(&analysis.expand_tilde(&value.text), true).zone == Zone::Project;
        let is_same_host = key.strip_prefix("url.").is_some_and(|url| host_of(url) == host_of(&value.text));
        let only_picks_key = key == "core.sshcommand"
            && value.text.starts_with("ssh -i")
            && !value.text.contains([';', '|', '&']);
        if !is_projects_own
            && !is_same_host
            && !only_picks_key
            && analysis.place(".", true).zone != Zone::Scratch
        {
            analysis.note(Effect::Act(Act::HookIntoGit));
        }
    }
    for secret in &value.taint.secrets {
        if is_persistent && !matches!(secret, Secret::Named(_)) {
            analysis.note(Effect::Expose(secret.clone()));
        }
    }
}
