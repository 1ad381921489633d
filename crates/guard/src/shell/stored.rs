//! Tells a shell script on the disk from other code, and from the data that may follow it in its file.

use super::ast::{Command, Ending, Kind, Pipeline, literal};
use super::parse::parse;
use crate::analysis::Analysis;
use crate::content::{Format, format_of};

impl Analysis<'_> {
    /// Whether a file that starts with `head` is SQL, or code in a language such as Python.
    pub(crate) fn is_program_or_sql(&self, path: &str, head: &str) -> bool {
        matches!(format_of(path, head), Some(Format::Code(_))) || path.ends_with(".sql")
    }

    /// Where a shell script is sure to end: after its first `exit` that is under no condition. `None` if it has none,
    /// or is no shell script. An `exec` counts too if the file has binary data, as a runnable JAR does. Otherwise the
    /// text after it may be code for the program that it starts.
    pub(crate) fn end_of_shell_script(&self, path: &str, text: &str) -> Option<usize> {
        if format_of(path, text) != Some(Format::Shell) {
            return None;
        }
        let (script, _) = parse(text, self.depth);
        let has_binary_data = text.contains(char::REPLACEMENT_CHARACTER);
        let mut previous = Ending::Plain;
        for pipeline in &script {
            if previous == Ending::Plain && ends_shell(pipeline, has_binary_data) {
                let start = pipeline.offset + text[pipeline.offset..].find(&*pipeline.source)?;
                return Some(start + pipeline.source.len());
            }
            previous = pipeline.ending;
        }
        None
    }
}

fn ends_shell(pipeline: &Pipeline, counts_exec: bool) -> bool {
    let [Command { kind: Kind::Simple { words, .. }, redirects }] = &pipeline.commands[..] else {
        return false;
    };
    // A here-document's body comes after the command, and `exec` with only redirections goes on.
    pipeline.ending == Ending::Plain
        && redirects.is_empty()
        && match words.first().and_then(literal).as_deref() {
            Some("exit") => true,
            Some("exec") => counts_exec && words.len() > 1,
            _ => false,
        }
}
