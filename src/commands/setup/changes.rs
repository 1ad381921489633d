//! The plan of a setup command. All changes are collected before any is made, so that an error leaves the files
//! untouched and `--dry-run` can print them.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use ccaudit_config::{Document, read_bytes};
use ccaudit_sys::files;

use crate::output::Stdout;
use crate::output::text::{printable, printable_line};

struct Change {
    /// A phrase without a full stop, such as "write FILE".
    description: String,
    diff: String,
    apply: Box<dyn FnOnce() -> io::Result<()>>,
}

#[derive(Default)]
pub(super) struct Changes {
    steps: Vec<Change>,
    /// Printed after the steps are done.
    messages: Vec<String>,
}

impl Changes {
    pub(super) fn add(&mut self, description: String, apply: impl FnOnce() -> io::Result<()> + 'static) {
        self.steps.push(Change { description, diff: String::new(), apply: Box::new(apply) });
    }

    /// Like [`Self::add`], but a dry run also prints `content`.
    pub(super) fn add_showing(
        &mut self,
        description: String,
        content: String,
        apply: impl FnOnce() -> io::Result<()> + 'static,
    ) {
        let diff = format!("{}\n", content.trim_end());
        self.steps.push(Change { description, diff, apply: Box::new(apply) });
    }

    /// Adds a sentence to print after the changes are made.
    pub(super) fn add_message(&mut self, sentence: impl Into<String>) {
        self.messages.push(sentence.into());
    }

    pub(super) fn add_messages(&mut self, sentences: impl IntoIterator<Item = String>) {
        self.messages.extend(sentences);
    }

    pub(super) fn remove_file(&mut self, file: Option<PathBuf>) {
        if let Some(file) = file.filter(|file| file.exists()) {
            self.add(format!("remove {}", file.display()), move || files::remove_if_present(&file));
        }
    }

    /// Writes `text` to a file, unless the file already contains exactly that.
    pub(super) fn write(&mut self, file: PathBuf, text: String) {
        if read_bytes(&file).ok().as_deref() != Some(text.as_bytes()) {
            self.add(format!("write {}", file.display()), move || files::rewrite(&file, text.as_bytes()));
        }
    }

    /// Replaces a settings file with `text`, and first copies it to `backup`.
    pub(super) fn edit(&mut self, purpose: &str, document: &Document, text: String, backup: Option<PathBuf>) {
        if text == document.original {
            return;
        }
        let (file, original) = (document.path.clone(), document.original.clone());
        let backup = backup.filter(|_| file.exists());
        let kept =
            backup.as_ref().map(|file| format!(", with a backup in {}", file.display())).unwrap_or_default();
        let diff =
            similar::TextDiff::from_lines(&original, &text).unified_diff().context_radius(1).to_string();
        let description = format!("{purpose} {}{kept}", file.display());
        let apply = move || {
            if let Some(backup) = backup {
                files::replace_private(&backup, original.as_bytes())?;
            }
            // The agent writes this file too, and `install` may have waited for an answer.
            if read_bytes(&file).unwrap_or_default() != original.as_bytes() {
                return Err(io::Error::other(format!(
                    "{} was changed meanwhile; run this again",
                    file.display()
                )));
            }
            files::rewrite(&file, text.as_bytes())
        };
        self.steps.push(Change { description, diff, apply: Box::new(apply) });
    }

    /// Makes the changes or, in a dry run, prints them. `final_messages` is called afterwards, so it can read the new
    /// files.
    pub(super) fn finish(
        self,
        dry_run: bool,
        final_messages: impl FnOnce() -> Vec<String>,
    ) -> anyhow::Result<ExitCode> {
        let mut stdout = Stdout::default();
        if self.steps.is_empty() {
            stdout.print("Nothing to change.\n");
        }
        for Change { description, mut diff, apply } in self.steps {
            let mut text =
                format!("{} {}\n", if dry_run { "would" } else { "done:" }, printable_line(&description));
            if dry_run {
                ccaudit_secrets::redact_in_place(&mut diff);
                let _ = write!(text, "{}", textwrap::indent(&printable(&diff), "  "));
            } else {
                apply()?;
            }
            stdout.print(&text);
        }
        if !dry_run {
            for line in self.messages.into_iter().chain(final_messages()) {
                stdout.print(&format!("{}\n", printable_line(&line)));
            }
        }
        stdout.close().map(|()| ExitCode::SUCCESS)
    }
}

pub(super) fn backup_beside(file: &Path) -> PathBuf {
    file.with_added_extension("ccaudit-backup")
}

pub(super) fn as_text(path: &Path) -> anyhow::Result<&str> {
    path.to_str().with_context(|| {
        format!("{} is not UTF-8, so a JSON file cannot name it; choose another place", path.display())
    })
}
