//! Turns a call of any tool into effects.

mod external;
mod sending;
mod worktrees;

use std::rc::Rc;

use ccaudit_agent::{Operation, Replacement};

use crate::analysis::{Analysis, EffectRecord};
use crate::effect::{Change, Effect};
use crate::limits::{Limit, MAX_COMMAND_BYTES, MAX_CONTENT_BYTES};
use crate::places::{Place, Places, Zone};
use crate::value::{HOLE, Secret, Value};
use crate::world::FileKind;

/// Of an edit to a larger file, only the new text is read.
const MAX_EDITED_BYTES: usize = 256 << 10;

/// What an operation costs by itself, in calls to the file system. It keeps a patch to a few thousand files.
const STEPS_PER_OPERATION: usize = 300;

/// The operations share one budget, and each sees the files that those before it have moved.
pub(crate) fn effects(operations: &[Operation], places: &Places, notes_programs: bool) -> Vec<EffectRecord> {
    let mut whole_call = Analysis::new(places);
    for operation in operations {
        if !whole_call.spend(STEPS_PER_OPERATION) {
            break;
        }
        whole_call.in_fresh_state(|analysis| {
            analysis.notes_programs = notes_programs;
            note_effects(operation, analysis);
        });
    }
    whole_call.records
}

fn note_effects(operation: &Operation, analysis: &mut Analysis) {
    match operation {
        Operation::Shell(command) | Operation::PowerShell(command) if command.len() > MAX_COMMAND_BYTES => {
            analysis.exceed(Limit::Size);
        }
        Operation::Shell(command) => {
            // Bash drops a NUL, and to us it would be a hole.
            analysis.shell(&Value::known(&command.replace(HOLE, "")));
            analysis.expose_in_command(command);
        }
        Operation::PowerShell(command) => {
            let output = analysis.powershell(&Value::known(command));
            analysis.show(&output);
            analysis.expose_in_command(command);
        }
        Operation::Read(path) => analysis.look_at(path),
        Operation::Search { path, glob, shows_content } => {
            let path = path.as_deref().unwrap_or(".");
            glob.as_ref()
                .filter(|_| *shows_content)
                .inspect(|glob| analysis.look_at(&format!("{path}/{}", glob.trim_start_matches("**/"))));
            analysis.look_at(path);
        }
        Operation::Write { path, content } => analysis.save(path, None, content, content),
        Operation::Edit { path, replacements } => analysis.edit(path, replacements),
        Operation::NotebookCell { path, source } => analysis.notebook_cell(path, source),
        Operation::Delete(path) => {
            analysis.part = path.as_str().into();
            let path = analysis.expand_tilde(path);
            let is_folder = analysis.kind(&path) == Some(FileKind::Folder);
            analysis.delete(&Value::known(&path), is_folder);
        }
        Operation::Move { from, to } => {
            analysis.part = format!("{from} → {to}").into();
            let [from, to] = [from, to].map(|path| Value::known(&analysis.expand_tilde(path)));
            analysis.rename(&from, &to);
        }
        Operation::Send { destination, texts } => analysis.send_texts(destination, texts),
        Operation::External { tool, fields } => {
            analysis.send_texts(tool, fields.iter().map(|field| &field.text));
            analysis.call_external(tool, fields);
        }
        Operation::Publish { service, texts, files } => {
            analysis.send_texts(service, texts);
            analysis.change_outside(&format!("publishes through {service}"));
            for file in files {
                if analysis.spend(STEPS_PER_OPERATION) {
                    analysis.upload(file, service);
                }
            }
        }
        Operation::DiscardWorktree => analysis.discard_worktree(),
        Operation::Delegate | Operation::ChangeUnknownFiles => {}
    }
}

/// The effects of a file's content, as if it were being written.
pub(crate) fn content_effects(path: &str, text: &str, places: &Places) -> Vec<EffectRecord> {
    let mut analysis = Analysis::new(places);
    let place = analysis.place(path, true);
    analysis.inspect(&place, &Value::known(text));
    analysis.records
}

fn spelt_out(text: &str) -> impl Iterator<Item = Secret> {
    ccaudit_secrets::find(text.as_bytes())
        .into_iter()
        .take(16)
        .map(|found| Secret::Literal { kind: found.kind, hosts: found.hosts })
}

impl Analysis<'_> {
    fn expose_in_command(&mut self, command: &str) {
        let is_stored = |noted: &EffectRecord| matches!(&noted.effect, Effect::Write { place, .. } if place.is_secret_file());
        if let Some(secret) = spelt_out(command).next().filter(|_| !self.records.iter().any(is_stored)) {
            self.part = command.into();
            self.note(Effect::Expose(secret));
        }
    }

    fn look_at(&mut self, path: &str) {
        self.part = path.into();
        let content = self.read(&Value::known(&self.expand_tilde(path)));
        self.show(&content);
    }

    fn edit(&mut self, path: &str, replacements: &[Replacement]) {
        let added = replacements.iter().map(|replacement| &*replacement.new).collect::<Vec<_>>().join("\n");
        let place = self.place(&self.expand_tilde(path), true);
        let old = self.text_before_call(&place).filter(|text| text.len() <= MAX_EDITED_BYTES);
        let edited = replacements.iter().try_fold(
            old.clone().unwrap_or_default(),
            |text, Replacement { old, new, everywhere }| {
                let count =
                    if *everywhere { text.matches(old).count() } else { usize::from(text.contains(old)) };
                (count > 0 && count * new.len() <= MAX_CONTENT_BYTES).then(|| text.replacen(old, new, count))
            },
        );
        self.save(path, Some(Change::Edit), edited.as_deref().unwrap_or(&added), &added);
    }

    /// What the file already did before is not this call's doing.
    fn save(&mut self, path: &str, change: Option<Change>, content: &str, added: &str) {
        self.part = path.into();
        let place = self.place(&self.expand_tilde(path), true);
        self.charge_later(content.len() / 16);
        let content = Value::known(content);
        self.inspect(&place, &content);
        let is_secret = !place.is_secret_file() && place.zone != Zone::Scratch && !place.is_example();
        let found = ccaudit_secrets::find(
            &added.as_bytes()[..added.len().min(if is_secret { MAX_CONTENT_BYTES } else { 0 })],
        );
        let old = (!self.records.is_empty() || !found.is_empty())
            .then(|| self.text_before_call(&place))
            .flatten()
            .unwrap_or_default();
        if !self.records.is_empty() && !old.is_empty() {
            let mut earlier = Analysis::new(self.places);
            earlier.inspect(&place, &Value::known(&old));
            self.charge_later(earlier.steps_used());
            let before = earlier.records;
            self.records
                .retain(|new| !before.iter().any(|old| old.effect == new.effect && old.part == new.part));
        }
        self.part = path.into();
        if let Some(secret) = found
            .iter()
            .find(|secret| !added.get(secret.range.clone()).is_some_and(|value| old.contains(value)))
        {
            self.note(Effect::Expose(Secret::Literal { kind: secret.kind, hosts: secret.hosts }));
        }
        // Past a limit nothing more is noted, but where the file goes must still be judged.
        self.push(Effect::Write {
            place,
            change: change.unwrap_or(Change::Replace),
            content: Rc::new(content),
        });
    }

    fn notebook_cell(&mut self, path: &str, source: &str) {
        self.save(path, Some(Change::Edit), source, source);
        let place = self.place(path, true);
        let is_shell = source.starts_with("%%bash") || source.starts_with("%%sh");
        let shell_lines = source
            .lines()
            .filter_map(|line| if is_shell { Some(line) } else { line.trim_start().strip_prefix('!') });
        for (ending, code) in [("sh", shell_lines.collect::<Vec<_>>().join("\n")), ("py", source.to_owned())]
        {
            self.inspect(
                &Place { path: format!("{}#cell.{ending}", place.path), ..place.clone() },
                &Value::known(&code),
            );
        }
    }
}
