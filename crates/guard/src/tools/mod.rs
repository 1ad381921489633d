//! Turns a call of any tool into effects.

mod editing;
mod external;
mod sending;
mod worktrees;

use ccaudit_agent::Operation;

use crate::analysis::{Analysis, EffectRecord};
use crate::effect::{Change, Effect};
use crate::limits::{Limit, MAX_COMMAND_BYTES};
use crate::places::Places;
use crate::value::{HOLE, Secret, Value};
use crate::world::FileKind;

/// What an operation costs by itself, in calls to the file system. It keeps a patch to a few thousand files.
const STEPS_PER_OPERATION: usize = 300;

/// The effects of a call. Its operations share one budget, and each sees the files that earlier ones have moved.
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
        Operation::Read(path) => analysis.show_file(path),
        Operation::Search { path, glob, shows_content } => {
            let path = path.as_deref().unwrap_or(".");
            if *shows_content && let Some(glob) = glob {
                analysis.show_file(&format!("{path}/{}", glob.trim_start_matches("**/")));
            }
            analysis.show_file(path);
        }
        Operation::Write { path, content } => analysis.save(path, Change::Replace, content, content),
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
        Operation::TooLarge => analysis.exceed(Limit::Size),
        Operation::DiscardWorktree => analysis.discard_worktree(),
        Operation::Delegate | Operation::ChangeUnknownFiles => {}
    }
}

/// The effects of a file's content, as if it were being written.
pub(crate) fn content_effects(path: &str, text: &str, places: &Places) -> Vec<EffectRecord> {
    let mut analysis = Analysis::new(places);
    let place = analysis.place(path, true);
    analysis.analyse_content(&place, &Value::known(text));
    analysis.records
}

/// The first few secrets that are written out in `text`.
fn literal_secrets(text: &str) -> impl Iterator<Item = Secret> {
    ccaudit_secrets::find(text.as_bytes())
        .into_iter()
        .take(16)
        .map(|found| Secret::Literal { kind: found.kind, hosts: found.hosts })
}

impl Analysis<'_> {
    /// Records a secret that is written out in a command, unless the command stores it in a file meant for secrets.
    fn expose_in_command(&mut self, command: &str) {
        let is_stored = |record: &EffectRecord| matches!(&record.effect, Effect::Write { place, .. } if place.is_secret_file());
        if let Some(secret) = literal_secrets(command).next().filter(|_| !self.records.iter().any(is_stored))
        {
            self.part = command.into();
            self.note(Effect::Expose(secret));
        }
    }

    fn show_file(&mut self, path: &str) {
        self.part = path.into();
        let content = self.read(&Value::known(&self.expand_tilde(path)));
        self.show(&content);
    }
}
