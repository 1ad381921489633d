//! The arguments of one command that a judge ran, and the paths that they may name.

use std::path::PathBuf;

use super::input::{Input, places};

pub(super) struct Call<'a> {
    pub(super) arguments: &'a [&'a str],
    pub(super) folders: &'a [PathBuf],
}

impl Call<'_> {
    /// Whether a flag has one of these letters, or starts like one of these names. A name may be cut short.
    pub(super) fn has_flag(&self, letters: &str, names: &[&str]) -> bool {
        self.arguments.iter().any(|word| match word.strip_prefix("--") {
            Some("") => false,
            Some(flag) => {
                let flag = flag.split('=').next().unwrap_or(flag);
                names.iter().any(|name| flag.starts_with(name) || flag.len() > 2 && name.starts_with(flag))
            }
            None => word.starts_with('-') && word.contains(|letter| letters.contains(letter)),
        })
    }

    pub(super) fn mentions(&self, parts: &[&str]) -> bool {
        self.arguments.iter().any(|word| parts.iter().any(|part| word.contains(part)))
    }

    /// Takes every word for a path, and the value in `--file=PATH` or `-fPATH` too.
    pub(super) fn named(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.arguments.iter().flat_map(|word| {
            let mark = if word.starts_with("--") { '=' } else { 'f' };
            let value = word.split_once(mark).filter(|_| word.starts_with('-'));
            [*word].into_iter().chain(value.map(|(_, value)| value))
        });
        names.filter(|name| !name.is_empty()).flat_map(|name| places(self.folders, name))
    }

    pub(super) fn files(&self) -> Vec<Input> {
        self.named().map(Input::File).collect()
    }

    /// The folders that these path arguments name, or the current folder if there are none.
    pub(super) fn roots(&self, paths: &[&str]) -> Vec<PathBuf> {
        if paths.is_empty() {
            return self.folders.to_vec();
        }
        paths.iter().flat_map(|path| places(self.folders, path)).collect()
    }
}

/// Whether `word` is in a list that is separated by spaces.
pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}
