//! Looks through text that bash could not parse, in case another shell can.

use super::parse::parse;
use crate::analysis::Analysis;

impl Analysis<'_> {
    /// Tries each line as a command and, if that fails, each piece between separators. The effects are marked as
    /// guesses, so the guard asks about them and never denies.
    pub(super) fn guess_effects(&mut self, text: &str) {
        let was_guessing = std::mem::replace(&mut self.is_guessing, true);
        for line in text.lines() {
            if !self.try_fragment(line) {
                for fragment in line.replace(['"', '\''], "").split([';', '&', '(', ')', '`']) {
                    let openers = ["if", "then", "else", "elif", "do", "while", "until", "{", "|", "||"];
                    let words = fragment.split_whitespace().skip_while(|word| openers.contains(word));
                    self.try_fragment(
                        words.collect::<Vec<_>>().join(" ").trim_end_matches(['|', '$', '<', '>']),
                    );
                }
            }
        }
        self.is_guessing = was_guessing;
    }

    /// Follows as much of `text` as parses. Returns false if smaller pieces should be tried.
    fn try_fragment(&mut self, text: &str) -> bool {
        if !self.spend(1 + text.len() / 16) {
            return true;
        }
        let (script, error) = parse(text, self.depth);
        self.flow.jump = None;
        self.joined(|analysis| analysis.script(&script));
        error.is_none()
    }
}
