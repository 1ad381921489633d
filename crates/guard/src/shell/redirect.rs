//! Where a command's input comes from and its output goes.

use std::rc::Rc;

use super::ast::{Redirect, Target};
use crate::analysis::Analysis;
use crate::effect::{Change, Effect};
use crate::places::file_name;
use crate::value::{GitOutput, HOLE, Value};

impl Analysis<'_> {
    /// Runs a command with its redirections, and returns what is left on standard output. `words` are the command's,
    /// if it is a simple one.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        words: &[Value],
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if redirects.is_empty() {
            return run(self);
        }
        let outer = (self.state.stdin.clone(), self.state.descriptors.clone());
        // After `exec`, the descriptors stay open.
        let lasting = matches!(words, [only] if only.text == "exec");
        let first_effect = self.first_effect_of_pipeline();
        let sink = self.open_redirects(redirects);
        let prints_file = self
            .state
            .stdin
            .clone()
            .filter(|_| matches!(redirects, [Redirect { target: Target::Read(_), .. }]));
        let first_branch = self.other_branches.len();
        let mut output = self.scoped(run, |state, _| {
            if !lasting {
                (state.stdin, state.descriptors) = outer.clone();
            }
        });
        // `$(< file)` has no command, and yields the file.
        if let Some(content) = prints_file.filter(|_| self.part.starts_with('<') && output.text.is_empty()) {
            output = (*content).clone();
        }
        if let Some((file, change)) =
            sink.filter(|(file, _)| !["/dev/stdout", "/dev/stderr", "/dev/tty"].contains(&&*file.text))
        {
            // The file is written in every branch that came of the command, even where it failed.
            let content = std::mem::take(&mut output);
            let is_derived =
                change == Change::Redirect && self.check_own_input(&file, &content, words, first_effect);
            let mut branches = vec![self.branch()];
            branches.extend(self.other_branches.drain(first_branch..));
            for branch in &mut branches {
                self.enter(branch.clone());
                if is_derived {
                    let path = self.place(&file.text, true).path;
                    self.count_as_saved(&path);
                }
                self.write(&file, &content, change);
                if content.taint.git_output == Some(GitOutput::Patch) && file.text != "/dev/null" {
                    self.saved_in_work_tree().edits = true;
                }
                *branch = self.branch();
            }
            self.continue_with(branches);
        }
        output
    }

    /// Applies the redirections to the state, and returns the file that takes standard output, if any.
    fn open_redirects(&mut self, redirects: &[Redirect]) -> Option<(Value, Change)> {
        let mut sink = None;
        for Redirect { descriptor, target } in redirects {
            let (word, default, change) = match target {
                Target::HereDocument(body) => {
                    self.state.stdin = body.get().map(|word| Rc::new(self.expand_one(word)));
                    continue;
                }
                Target::HereString(word) => {
                    self.state.stdin =
                        Some(Rc::new(Value::joined(&[self.expand_one(word), Value::default()], "\n")));
                    continue;
                }
                Target::Read(word) | Target::ReadWrite(word) | Target::Duplicate { word, is_input: true } => {
                    (word, 0, None)
                }
                Target::Write(word) | Target::Duplicate { word, is_input: false } => {
                    (word, 1, Some(Change::Redirect))
                }
                Target::Append(word) => (word, 1, Some(Change::Append)),
            };
            let mut file = self.expand_one(word);
            if matches!(target, Target::Duplicate { .. })
                && (file.text == "-" || file.text.parse::<u32>().is_ok())
            {
                let Some(open) =
                    file.text.parse().ok().and_then(|number| self.state.descriptors.get(&number))
                else {
                    continue;
                };
                file = open.clone();
            }
            let descriptor = descriptor.unwrap_or(default);
            if change.is_some() && !file.text.is_empty() {
                // The command may change the folder before its output is written.
                file.text = self.absolute(&file.text).into();
            }
            Rc::make_mut(&mut self.state.descriptors).insert(descriptor, file.clone());
            match (descriptor, change) {
                (0, _) => self.state.stdin = Some(Rc::new(self.read(&file))),
                (1, Some(change)) => {
                    // Only the last file gets the output, but each is opened.
                    if let Some((earlier, change)) = sink.replace((file, change)) {
                        self.write(&earlier, &Value::default(), change);
                    }
                }
                (_, Some(change)) if !matches!(target, Target::Duplicate { .. }) => {
                    self.write(&file, &Value::unknown(), change);
                }
                _ => {}
            }
        }
        sink
    }

    /// Records a command that loses its own input to `>`, as in `sort f > f`. Returns whether an earlier command
    /// read the file instead, in which case `content` is the file's next version.
    fn check_own_input(
        &mut self,
        file: &Value,
        content: &Value,
        words: &[Value],
        first_effect: usize,
    ) -> bool {
        if !content.text.contains(HOLE)
            || file.text.contains(HOLE)
            || file.text.starts_with("/dev/")
            || self.written_file.is_some()
        {
            return false;
        }
        let place = self.place(&file.text, true);
        let only_prints =
            words.first().is_some_and(|name| ["echo", "printf", "ls", "git"].contains(&&*name.text));
        let mut operands = words
            .iter()
            .skip(1)
            .filter(|word| !only_prints && file_name(&word.text) == file_name(&file.text));
        let is_operand = operands.any(|word| self.place(&word.text, true) == place);
        // `git show HEAD:f > f` reads a commit, and not the file.
        let reads_commit = words.first().is_some_and(|name| name.text == "git");
        if reads_commit {
            return false;
        } else if (is_operand || self.has_read(&place.path, first_effect)) && self.kind(&file.text).is_some()
        {
            self.note(Effect::EmptyInput(place));
            return false;
        }
        self.has_read(&place.path, 0)
    }
}
