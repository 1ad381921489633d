//! Lists the files to save before a call runs, and updates the verdict once saving has worked or failed.

use crate::response::Response;
use crate::verdict::{Savable, Verdict, safe_excerpt};

/// Files to save before a call runs, by their absolute paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// The files that the `only-copy` warnings are about.
    pub only_copies: Vec<String>,
    /// The files that the `discard-work` questions are about. Empty if the verdict also asks for another
    /// reason, or if a setting chose to ask.
    pub discarded: Vec<String>,
    /// False if there may be more only copies than are listed.
    pub is_complete: bool,
}

impl Verdict {
    /// `None` if there is nothing to save, or the call is denied.
    pub fn savable_losses(&self) -> Option<Losses> {
        let lost = &self.lost_files;
        let losses = Losses {
            only_copies: lost.only_copies.iter().cloned().collect(),
            discarded: lost.discarded.iter().filter(|_| !lost.has_other_question).cloned().collect(),
            is_complete: !lost.may_lack_only_copies,
        };
        let is_empty = losses.only_copies.is_empty() && losses.discarded.is_empty();
        (!is_empty && self.response() != Response::Deny).then_some(losses)
    }

    /// Records that the only copies were saved. With `with_discarded` the discarded files were saved too, so
    /// the questions about them become warnings.
    pub fn note_saved(&mut self, undo_command: &str, with_discarded: bool) {
        let Some(losses) = self.savable_losses() else { return };
        for finding in &mut self.findings {
            let why = match finding.savable {
                Savable::OnlyCopies => "No commit holds this, so ccaudit has saved it first.",
                Savable::SomeOnlyCopies => {
                    "ccaudit has first saved the uncommitted files that it found, but there may be more."
                }
                Savable::DiscardedWork if with_discarded && !losses.discarded.is_empty() => {
                    "This work is in no commit, so ccaudit has saved it first."
                }
                Savable::DiscardedWork | Savable::No => continue,
            };
            finding.why = why.to_owned();
            finding.instead = format!("If that was a mistake, `{undo_command}` brings it back.");
            (finding.response, finding.savable) = (Response::Warn, Savable::No);
        }
        self.sort_findings();
    }

    /// The only copies could not be saved, so their warnings become questions.
    pub fn ask_because_save_failed(&mut self, cause: &str) {
        let cause = safe_excerpt(cause);
        for finding in &mut self.findings {
            if matches!(finding.savable, Savable::OnlyCopies | Savable::SomeOnlyCopies) {
                finding.why = format!(
                    "No commit holds this, and ccaudit could not save it: {}.",
                    cause.trim_end_matches('.')
                );
                "Move or copy it aside first. If the user asked for this, they can confirm it."
                    .clone_into(&mut finding.instead);
                finding.response = if self.denies_instead_of_asking { Response::Deny } else { Response::Ask };
                finding.savable = Savable::No;
                self.lost_files.has_other_question = true;
            }
        }
        self.sort_findings();
    }
}
