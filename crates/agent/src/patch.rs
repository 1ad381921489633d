//! The `apply_patch` format, in which OpenAI's models edit files, whichever agent runs them.
//!
//! ```text
//! *** Begin Patch
//! *** Add File: new.txt
//! +first line
//! *** Update File: old.txt
//! *** Move to: renamed.txt
//! @@ a line above the change
//!  unchanged
//! -removed
//! +added
//! *** Delete File: unused.txt
//! *** End Patch
//! ```
//!
//! Agents differ in the mistakes that they forgive, so this reader never gives up: every file that a patch names is
//! reported, whatever surrounds it.

use crate::{Operation, Replacement};

/// The most files and hunks that are read from one call. Each takes far more memory than its text does.
pub(crate) const MAX_PARTS: usize = 100_000;

/// What a patch does, in order. Lines that have no meaning in the format are reported too, as the input of an
/// unknown tool, so that they are judged as such and do not pass unseen.
pub(crate) fn operations(patch: &str) -> Vec<Operation> {
    let mut reader = Reader::default();
    for line in without_here_document(patch.trim()).lines() {
        reader.read(line);
        if reader.parts > MAX_PARTS {
            return vec![Operation::TooLarge];
        }
    }
    reader.finish_file();
    let Reader { mut operations, stray_lines, .. } = reader;
    if operations.is_empty() || !stray_lines.is_empty() {
        operations.push(Operation::external("apply_patch", &stray_lines.into()));
    }
    operations
}

/// Some models wrap the patch in `<<'EOF'` and `EOF`, although no shell reads it.
fn without_here_document(patch: &str) -> &str {
    match (patch.split_once('\n'), patch.ends_with("EOF")) {
        (Some((first, rest)), true) if first.starts_with("<<") => rest.strip_suffix("EOF").unwrap_or(rest),
        _ => patch,
    }
}

#[derive(Default)]
struct Reader<'a> {
    operations: Vec<Operation>,
    stray_lines: String,
    /// How many markers and hunks have been read.
    parts: usize,
    /// The file whose lines are being read.
    file: Option<File<'a>>,
}

enum File<'a> {
    Added { path: &'a str, content: String },
    Updated { path: &'a str, new_path: Option<&'a str>, hunks: Vec<Hunk> },
}

/// One stretch of a file, before and after the change. Unchanged lines are in both.
#[derive(Default)]
struct Hunk {
    old: String,
    new: String,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str) {
        // Within an update, a line that starts with a space is the file's own text, even if it looks like a marker.
        let is_context = matches!(self.file, Some(File::Updated { .. })) && line.starts_with(' ');
        let is_understood = match line.trim().strip_prefix("***") {
            Some(marker) if !is_context => self.read_marker(marker.trim_start()),
            _ => self.read_content(line),
        };
        if !is_understood && !line.trim().is_empty() {
            if !self.stray_lines.is_empty() {
                self.stray_lines.push('\n');
            }
            self.stray_lines.push_str(line);
        }
    }

    fn read_marker(&mut self, marker: &'a str) -> bool {
        self.parts += 1;
        let (name, path) = marker.split_once(':').unwrap_or((marker, ""));
        let path = path.trim();
        match (name.to_ascii_lowercase().as_str(), &mut self.file) {
            ("begin patch" | "end patch", _) => self.finish_file(),
            ("end of file", Some(File::Updated { hunks, .. })) => hunks.push(Hunk::default()),
            _ if path.is_empty() => return false,
            ("move to", Some(File::Updated { new_path: new_path @ None, .. })) => *new_path = Some(path),
            ("add file", _) => {
                self.finish_file();
                self.file = Some(File::Added { path, content: String::new() });
            }
            ("update file", _) => {
                self.finish_file();
                self.file = Some(File::Updated { path, new_path: None, hunks: vec![Hunk::default()] });
            }
            ("delete file", _) => {
                self.finish_file();
                self.operations.push(Operation::Delete(path.to_owned()));
            }
            _ => return false,
        }
        true
    }

    fn read_content(&mut self, line: &'a str) -> bool {
        match &mut self.file {
            Some(File::Added { content, .. }) => {
                let Some(text) = line.strip_prefix('+') else { return false };
                content.push_str(text);
                content.push('\n');
                true
            }
            Some(File::Updated { hunks, .. }) if line.starts_with("@@") => {
                self.parts += 1;
                hunks.push(Hunk::default());
                true
            }
            Some(File::Updated { hunks, .. }) => hunks.last_mut().is_some_and(|hunk| hunk.read(line)),
            None => false,
        }
    }

    fn finish_file(&mut self) {
        match self.file.take() {
            Some(File::Added { path, content }) => {
                self.operations.push(Operation::Write { path: path.to_owned(), content });
            }
            Some(File::Updated { path, new_path, hunks }) => {
                let replacements: Vec<_> = hunks.iter().filter_map(Hunk::replacement).collect();
                if let Some(new_path) = new_path {
                    self.operations.push(Operation::Move { from: path.to_owned(), to: new_path.to_owned() });
                }
                // The new text is judged by the name under which it ends up.
                if new_path.is_none() || !replacements.is_empty() {
                    let path = new_path.unwrap_or(path).to_owned();
                    self.operations.push(Operation::Edit { path, replacements });
                }
            }
            None => {}
        }
    }
}

impl Hunk {
    fn read(&mut self, line: &str) -> bool {
        if let Some(added) = line.strip_prefix('+') {
            self.new.extend([added, "\n"]);
        } else if let Some(removed) = line.strip_prefix('-') {
            self.old.extend([removed, "\n"]);
        } else if line.is_empty() || line.starts_with(' ') {
            let unchanged = line.get(1..).unwrap_or_default();
            self.old.extend([unchanged, "\n"]);
            self.new.extend([unchanged, "\n"]);
        } else {
            return false;
        }
        true
    }

    /// The hunk as a replacement, or `None` if it changes nothing.
    fn replacement(&self) -> Option<Replacement> {
        // An empty line at the end is more often a gap before the next hunk than a line of the file.
        let text = |lines: &str| lines.trim_end_matches('\n').to_owned();
        let (old, mut new) = (text(&self.old), text(&self.new));
        if old.is_empty() {
            // With nothing to replace, the new lines must not run into one of the file's own.
            new.push('\n');
        }
        (self.old != self.new).then_some(Replacement { old, new, everywhere: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: &str, content: &str) -> Operation {
        Operation::Write { path: path.into(), content: content.into() }
    }

    fn edit(path: &str, changes: &[(&str, &str)]) -> Operation {
        let replacement =
            |&(old, new): &(&str, &str)| Replacement { old: old.into(), new: new.into(), everywhere: false };
        Operation::Edit { path: path.into(), replacements: changes.iter().map(replacement).collect() }
    }

    fn unknown(text: &str) -> Operation {
        Operation::external("apply_patch", &text.into())
    }

    #[test]
    fn one_patch_adds_updates_moves_and_deletes() {
        let patch = "*** Begin Patch\n*** Add File: a b.txt\n+one\n+\n*** Update File: b\n@@ fn main\n keep\n-old\n+new\n\n\
            @@\n+last\n*** End of File\n*** Update File: c\n*** Move to: d\n-x\n+y\n*** Delete File: e\n*** End Patch\n";
        let expected = [
            write("a b.txt", "one\n\n"),
            edit("b", &[("keep\nold", "keep\nnew"), ("", "last\n")]),
            Operation::Move { from: "c".into(), to: "d".into() },
            edit("d", &[("x", "y")]),
            Operation::Delete("e".into()),
        ];
        assert_eq!(operations(patch), expected);
    }

    #[test]
    fn sloppy_patches_name_the_same_files() {
        for patch in [
            "<<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch\nEOF\n",
            "\n  *** Begin Patch \r\n *** Add File: a \r\n+x\r\n\t*** Delete File: b\r\n *** End Patch",
            "*** add file:a\n+x\n\n*** Delete File: b",
        ] {
            assert_eq!(operations(patch), [write("a", "x\n"), Operation::Delete("b".into())], "{patch}");
        }
    }

    #[test]
    fn a_patch_with_too_many_parts_is_reported_as_too_large() {
        for part in ["@@\n-a\n", "*** Delete File: b\n"] {
            let patch = |count| format!("*** Update File: a\n{}", part.repeat(count));
            assert!(!operations(&patch(MAX_PARTS - 1)).contains(&Operation::TooLarge));
            assert_eq!(operations(&patch(MAX_PARTS)), [Operation::TooLarge]);
        }
    }

    #[test]
    fn a_marker_in_a_files_text_is_text() {
        let patch =
            "*** Begin Patch\n*** Update File: a\n *** Delete File: b\n+*** Add File: c\n*** End Patch";
        let change = ("*** Delete File: b", "*** Delete File: b\n*** Add File: c");
        assert_eq!(operations(patch), [edit("a", &[change])]);
    }

    #[test]
    fn what_is_not_understood_is_reported_and_hides_nothing_after_it() {
        assert_eq!(operations("--- a\n+++ b"), [unknown("--- a\n+++ b")]);
        assert_eq!(operations(""), [unknown("")]);
        let patch = "*** Begin Patch\n*** Copy File: a\n*** End Patch\n*** Delete File: b";
        assert_eq!(operations(patch), [Operation::Delete("b".into()), unknown("*** Copy File: a")]);
    }
}
