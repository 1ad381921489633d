//! Text as far as we can know it without running anything, and where it came from.

use std::fmt;
use std::rc::Rc;

use ecow::EcoString;

/// Stands for text that we cannot know. No argument or path can hold a real NUL.
pub(crate) const HOLE: char = '\0';
const MAX_SECRETS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    /// Most are short and many are copied, which costs this type no allocation.
    pub(crate) text: EcoString,
    pub(crate) taint: Taint,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Taint {
    pub(crate) secrets: Vec<Secret>,
    /// The secrets went through a program that we do not know, so they may or may not be legible.
    pub(crate) is_indirect: bool,
    /// The host that it was fetched from.
    pub(crate) download: Option<Rc<str>>,
    pub(crate) is_decoded: bool,
    /// The output of a shell that takes its commands from someone else.
    pub(crate) is_session: bool,
    pub(crate) git_output: Option<GitOutput>,
    /// A list of processes or containers that takes in more than the project's own.
    pub(crate) processes: Option<ProcessSet>,
}

/// What git has printed, where the text is unknown but its meaning is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GitOutput {
    EditedFiles,
    UntrackedFiles,
    /// Both of those.
    ChangedFiles,
    MergedBranches,
    /// All edits, as a patch.
    Patch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProcessSet {
    Everything,
    /// Every `node`, `python` or the like.
    SharedProgram,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Secret {
    File {
        path: Rc<str>,
        sensitivity: Sensitivity,
    },
    /// A variable, or a token that a program hands out, by a name that says whose it is.
    Named(Rc<str>),
    Environment,
    Literal {
        kind: &'static str,
        hosts: &'static [&'static str],
    },
}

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

impl Taint {
    pub(crate) fn merge(&mut self, other: &Self) {
        if !other.secrets.is_empty() {
            self.is_indirect = other.is_indirect && (self.is_indirect || self.secrets.is_empty());
        }
        for secret in &other.secrets {
            if !self.secrets.contains(secret) {
                // The newest always gets in, so that a flood of harmless ones cannot crowd it out.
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
        Self { text: HOLE.into(), taint: Taint::default() }
    }

    pub(crate) fn secret(secret: Secret) -> Self {
        Self { taint: Taint { secrets: vec![secret], ..Taint::default() }, ..Self::unknown() }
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
            whole.text += if index > 0 { separator } else { "" };
            whole.append(value);
        }
        whole
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.taint.merge(&other.taint);
    }

    /// A piece or a rewording of this value. Only what is unknown in it can carry the taint.
    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            taint: if text.contains(HOLE) { self.taint.clone() } else { Taint::default() },
        }
    }

    /// Something made from this value in a way that we do not follow.
    pub(crate) fn to_unknown(&self) -> Self {
        Self { text: HOLE.into(), taint: self.taint.clone() }
    }

    pub(crate) fn decoded(&self) -> Self {
        Self { text: HOLE.into(), taint: Taint { is_decoded: true, ..self.taint.clone() } }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.text.contains(HOLE) && self.text.chars().all(|it| it == HOLE || it.is_whitespace())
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
