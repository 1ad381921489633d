//! Where a command's input comes from and its output goes.

use std::rc::Rc;

use super::ast::{Redirect, Target};
use crate::analysis::Analysis;
use crate::effect::Change;
use crate::value::Value;

impl Analysis<'_> {
    /// Returns what is left on standard output. With `lasting`, the descriptors stay open, as after `exec`.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        lasting: bool,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if redirects.is_empty() {
            return run(self);
        }
        let outer = (self.state.stdin.clone(), self.state.descriptors.clone());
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
            let mut branches = vec![self.branch()];
            branches.extend(self.other_branches.drain(first_branch..));
            for branch in &mut branches {
                self.enter(branch.clone());
                self.write(&file, &content, change);
                *branch = self.branch();
            }
            self.go_on_with(branches);
        }
        output
    }
}
