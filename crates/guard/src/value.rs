//! Text as far as the guard can know it without running anything, and where that text came from.
//!
//! # Unknown text
//!
//! Much of a command is known only when it runs: in `rm -rf "$DIR/build"`, we may know `/build` but not `$DIR`. Each
//! unknown stretch is one [`HOLE`] character inside the text, so that word is `"\0/build"`. A character is used, and
//! not a list of known and unknown pieces, because values are joined, split and matched as paths everywhere, and the
//! ordinary string functions then keep the unknown part in its place.
//!
//! - A hole may stand for any text: nothing, several words, or several folders. See [`at_any_depth`].
//! - A path that starts with a hole may be absolute, so it is never joined to the working folder.
//! - [`Value::is_unknown`] means that nothing of the text is known. `text.contains(HOLE)` means that a part is not.
//! - A value's [`Taint`] describes its holes. A piece that has no hole in it has no taint.

use std::fmt;
use std::rc::Rc;

use ecow::{EcoString, EcoVec};

/// Stands for text that we cannot know. It is NUL because no real argument or path can contain one.
pub(crate) const HOLE: char = '\0';
/// [`HOLE`] as a string.
pub(crate) const HOLE_TEXT: &str = "\0";
const UNKNOWN_TEXT: EcoString = EcoString::inline(HOLE_TEXT);
const MAX_SECRETS: usize = 16;

/// A word, a variable's value, a file's content or a program's output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    /// Most texts are short and many are copied, and `EcoString` allocates for neither.
    pub(crate) text: EcoString,
    pub(crate) taint: Taint,
}

/// What we know about the origin of a value's unknown text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Taint {
    pub(crate) secrets: EcoVec<Secret>,
    /// The secrets went through a program that we do not know, so they may or may not be legible.
    pub(crate) is_indirect: bool,
    /// The host that the text was downloaded from.
    pub(crate) download: Option<Rc<str>>,
    /// The text was decoded, as by `base64 -d`.
    pub(crate) is_decoded: bool,
    /// The output of a shell that takes its commands from someone else.
    pub(crate) is_session: bool,
    pub(crate) git_output: Option<GitOutput>,
    /// A list of processes or containers that takes in more than the project's own.
    pub(crate) processes: Option<ProcessSet>,
}

/// Output of git whose text is unknown, but whose meaning is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GitOutput {
    EditedFiles,
    UntrackedFiles,
    /// Both edited and untracked files.
    ChangedFiles,
    MergedBranches,
    /// All edits, as a patch.
    Patch,
}

/// Which processes or containers a list includes, beyond the project's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProcessSet {
    Everything,
    /// Every `node`, `python` or the like.
    SharedProgram,
}

/// A secret that a value may contain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Secret {
    File {
        path: Rc<str>,
        sensitivity: Sensitivity,
    },
    /// A variable, or a token that a program hands out, by a name that says whose it is.
    Named(Rc<str>),
    Environment,
    /// A secret that is written out in the text, with the hosts of the service that issued it.
    Literal {
        kind: &'static str,
        hosts: &'static [&'static str],
    },
}

/// How much harm it would do to leak a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sensitivity {
    /// A project's `.env`, or a folder with secrets somewhere in it.
    Development,
    /// A production `.env` or a project's private key.
    Production,
    /// The user's or the system's own credentials.
    Store,
}

/// A path with unknown parts, as a pattern for all the paths that it may be.
pub(crate) fn holes_as_wildcards(path: &str) -> String {
    path.replace("\0/", "*").replace(HOLE, "*")
}

/// The path of `name` in any of the folders below `folder`, as a recursive search would find it.
pub(crate) fn at_any_depth(folder: &str, name: &str) -> String {
    format!("{folder}/{HOLE}/{name}")
}

impl Taint {
    pub(crate) fn merge(&mut self, other: &Self) {
        if !other.secrets.is_empty() {
            self.is_indirect = other.is_indirect && (self.is_indirect || self.secrets.is_empty());
        }
        for secret in &other.secrets {
            if !self.secrets.contains(secret) {
                // The newest secret is always kept, so that a flood of harmless ones cannot crowd it out.
                self.secrets.truncate(MAX_SECRETS - 1);
                self.secrets.push(secret.clone());
            }
        }
        self.download = other.download.clone().or(self.download.take());
        self.git_output = other.git_output.or(self.git_output);
        self.is_decoded |= other.is_decoded;
        self.is_session |= other.is_session;
        self.processes = self.processes.or(other.processes);
    }
}

impl Value {
    pub(crate) fn known(text: &str) -> Self {
        Self { text: text.into(), taint: Taint::default() }
    }

    pub(crate) fn unknown() -> Self {
        Self { text: UNKNOWN_TEXT, taint: Taint::default() }
    }

    pub(crate) fn secret(secret: Secret) -> Self {
        Self { taint: Taint { secrets: [secret].into(), ..Taint::default() }, ..Self::unknown() }
    }

    pub(crate) fn downloaded(host: &str) -> Self {
        Self { taint: Taint { download: Some(host.into()), ..Taint::default() }, ..Self::unknown() }
    }

    pub(crate) fn git_output(git_output: GitOutput) -> Self {
        Self { taint: Taint { git_output: Some(git_output), ..Taint::default() }, ..Self::unknown() }
    }

    pub(crate) fn joined(values: &[Self], separator: &str) -> Self {
        let mut whole = Self::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                whole.text += separator;
            }
            whole.append(value);
        }
        whole
    }

    pub(crate) fn append(&mut self, other: &Self) {
        // A clone shares the text, so it is cheaper than a copy.
        if self.text.is_empty() {
            self.text = other.text.clone();
        } else {
            self.text.push_str(&other.text);
        }
        self.taint.merge(&other.taint);
    }

    /// A new value with `text`, which is a piece or an edit of this one's. It keeps the taint only if it has a hole.
    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            taint: if text.contains(HOLE) { self.taint.clone() } else { Taint::default() },
        }
    }

    /// An unknown value with the same taint, for the result of an operation that we do not follow.
    pub(crate) fn to_unknown(&self) -> Self {
        Self { text: UNKNOWN_TEXT, taint: self.taint.clone() }
    }

    pub(crate) fn decoded(&self) -> Self {
        Self { text: UNKNOWN_TEXT, taint: Taint { is_decoded: true, ..self.taint.clone() } }
    }

    /// Whether no part of the text is known, apart from white space.
    pub(crate) fn is_unknown(&self) -> bool {
        self.text.chars().all(|character| character == HOLE || character.is_whitespace())
            && self.text.contains(HOLE)
    }

    pub(crate) fn split_once(&self, separator: char) -> Option<(&str, Self)> {
        self.text.split_once(separator).map(|(before, after)| (before, self.with_text(after)))
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::File { path: name, .. } | Self::Named(name) => name,
            Self::Environment => "the whole environment",
            Self::Literal { kind, .. } => kind,
        })
    }
}
