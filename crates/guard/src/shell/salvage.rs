//! Looks through text that bash could not parse, in case another shell can.

use super::parse::parse;
use crate::analysis::Analysis;

impl Analysis<'_> {
    /// Tries each line, and failing that each stretch between separators, as a command. What it finds is a
    /// guess, and can at most ask.
    pub(super) fn salvage(&mut self, text: &str) {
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

    fn try_fragment(&mut self, text: &str) -> bool {
        if !self.spend(1 + text.len() / 16) {
            return true;
        }
        let (script, fault) = parse(text, self.depth);
        self.flow.jump = None;
        self.joined(|analysis| analysis.script(&script));
        fault.is_none()
    }
}
