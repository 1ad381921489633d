//! Tools that write or edit a file. Only what the call adds is judged, and not what the file already held.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ccaudit_agent::Replacement;
use ecow::EcoString;

use crate::analysis::{Analysis, EffectRecord};
use crate::effect::{Change, Effect};
use crate::limits::MAX_CONTENT_BYTES;
use crate::places::{Place, Zone};
use crate::value::{Secret, Value};

/// In a larger file, only an edit's new text is read, without the text around it.
const MAX_EDITED_BYTES: usize = 256 << 10;
/// Each replacement searches the whole file. Past this many bytes in all, only the new text is read.
const MAX_SEARCHED_BYTES: usize = 128 << 20;
/// This many of a call's secrets are searched for in the old text. The rest are compared with the old text's secrets.
const MAX_SECRETS_SEARCHED_FOR: usize = 16;

impl Analysis<'_> {
    pub(super) fn edit(&mut self, path: &str, replacements: &[Replacement]) {
        let added = replacements.iter().map(|replacement| &*replacement.new).collect::<Vec<_>>().join("\n");
        let place = self.place(&self.expand_tilde(path), true);
        let old = self.text_before_call(&place).filter(|text| text.len() <= MAX_EDITED_BYTES);
        let edited = old.and_then(|old| self.apply_replacements(old, replacements));
        self.save(path, Change::Edit, edited.as_deref().unwrap_or(&added), &added);
    }

    /// The text after an edit. `None` if a replacement does not match, or past a limit.
    fn apply_replacements(&mut self, mut text: String, replacements: &[Replacement]) -> Option<String> {
        let mut searched = 0;
        for Replacement { old, new, everywhere } in replacements {
            searched += text.len();
            self.charge_later(text.len() / 1024);
            let count = if *everywhere { text.matches(old).count() } else { usize::from(text.contains(old)) };
            let new_length = text.len() - count * old.len() + count * new.len();
            if count == 0 || new_length > MAX_CONTENT_BYTES || searched > MAX_SEARCHED_BYTES {
                return None;
            }
            text = text.replacen(old, new, count);
        }
        Some(text)
    }

    /// Records the writing of a file. `content` is its whole new text, and `added` is the part that the call gives.
    pub(super) fn save(&mut self, path: &str, change: Change, content: &str, added: &str) {
        self.part = path.into();
        let place = self.place(&self.expand_tilde(path), true);
        self.charge_later(content.len() / 16);
        let content = Value::known(content);
        self.analyse_content(&place, &content);
        let may_hold_secrets = place.is_secret_file() || place.zone == Zone::Scratch || place.is_example();
        let searched = if may_hold_secrets { 0 } else { added.len().min(MAX_CONTENT_BYTES) };
        let secrets = ccaudit_secrets::find(&added.as_bytes()[..searched]);
        if !self.records.is_empty() || !secrets.is_empty() {
            let old = self.text_before_call(&place).unwrap_or_default();
            self.drop_effects_of_old_text(&place, &old);
            self.part = path.into();
            if let Some(secret) = first_new_secret(&secrets, added, &old) {
                self.note(Effect::Expose(secret));
            }
        }
        // Even past a limit, where the file goes must be judged.
        self.part = path.into();
        self.push(Effect::Write { place, change, content: Rc::new(content) });
    }

    fn drop_effects_of_old_text(&mut self, place: &Place, old: &str) {
        if self.records.is_empty() || old.is_empty() {
            return;
        }
        let mut earlier = Analysis::new(self.places);
        earlier.analyse_content(place, &Value::known(old));
        self.charge_later(earlier.steps_used());
        let mut commands = CommandNumbers::default();
        let mut old_effects: BTreeMap<_, Vec<&Effect>> = BTreeMap::new();
        for record in &earlier.records {
            let alike = old_effects.entry(commands.key_of(record)).or_default();
            if !alike.contains(&&record.effect) {
                alike.push(&record.effect);
            }
        }
        self.records.retain(|new| {
            !old_effects.get(&commands.key_of(new)).is_some_and(|alike| alike.contains(&&new.effect))
        });
    }

    /// A notebook's cell is Python, in which `!` or `%%bash` starts shell commands.
    pub(super) fn notebook_cell(&mut self, path: &str, source: &str) {
        self.save(path, Change::Edit, source, source);
        let place = self.place(path, true);
        let is_shell = source.starts_with("%%bash") || source.starts_with("%%sh");
        let shell_lines = source
            .lines()
            .filter_map(|line| if is_shell { Some(line) } else { line.trim_start().strip_prefix('!') });
        let shell_code = shell_lines.collect::<Vec<_>>().join("\n");
        for (extension, code) in [("sh", shell_code.as_str()), ("py", source)] {
            let cell = Place { path: format!("{}#cell.{extension}", place.path), ..place.clone() };
            self.analyse_content(&cell, &Value::known(code));
        }
    }
}

/// Numbers the texts of commands. One long command may have thousands of effects, and its text is compared only once.
#[derive(Default)]
struct CommandNumbers {
    by_text: BTreeMap<Rc<str>, usize>,
    /// Each entry holds on to its text, so that no other text can get the same address.
    by_address: BTreeMap<*const u8, (Rc<str>, usize)>,
}

impl CommandNumbers {
    /// A key that is equal for equal effects of equal commands, and that few other effects share.
    fn key_of(&mut self, record: &EffectRecord) -> (usize, String, Option<EcoString>) {
        let (_, number) = self.by_address.entry(record.part.as_ptr()).or_insert_with(|| {
            let next = self.by_text.len();
            (record.part.clone(), *self.by_text.entry(record.part.clone()).or_insert(next))
        });
        let written = match &record.effect {
            Effect::Write { content, .. } => Some(content.text.clone()),
            _ => None,
        };
        (*number, record.effect.to_string(), written)
    }
}

/// The first of the `secrets` in `added` that was not in the file's `old` text.
fn first_new_secret(secrets: &[ccaudit_secrets::Secret], added: &str, old: &str) -> Option<Secret> {
    let mut old_secrets = BTreeSet::new();
    // A search of the old text for each of many secrets would take quadratic time.
    if secrets.len() > MAX_SECRETS_SEARCHED_FOR {
        old_secrets.extend(
            ccaudit_secrets::find(old.as_bytes()).into_iter().filter_map(|found| old.get(found.range)),
        );
    }
    let mut searches = 0;
    let mut is_old = |value: &str| {
        if old_secrets.contains(value) {
            return true;
        }
        searches += 1;
        searches <= MAX_SECRETS_SEARCHED_FOR && old.contains(value)
    };
    let new = secrets.iter().find(|secret| !added.get(secret.range.clone()).is_some_and(&mut is_old))?;
    Some(Secret::Literal { kind: new.kind, hosts: new.hosts })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Effects with the same key are compared one by one, so many of them would take quadratic time.
    #[test]
    fn each_effect_of_a_repeated_command_has_its_own_key() {
        let mut commands = CommandNumbers::default();
        let mut key_for = |host: usize| {
            let effect = Effect::RunDownload { host: format!("a{host}.example.com").into() };
            commands.key_of(&EffectRecord {
                part: "curl $host | sh".into(),
                ..EffectRecord::of_whole_call(effect)
            })
        };
        let keys: BTreeSet<_> = (0..100).chain(0..100).map(&mut key_for).collect();
        assert_eq!((keys.len(), commands.by_text.len()), (100, 1));
    }
}
