//! The things that a call can do. Programs are described as effects, and rules look only at effects.

use std::fmt;
use std::rc::Rc;

use crate::limits::Limit;
use crate::places::Place;
use crate::value::{Secret, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    /// The file's content is read. Listing the file, or its use by the program that owns it, does not count.
    Read(Place),
    /// A secret file is read, but only its harmless parts are printed, as with `cut -d= -f1 .env`.
    ReadNames(Place),
    /// A file is copied to a backup in the same folder.
    BackUp {
        original: Place,
        copy: Place,
    },
    /// `>` empties the file before the command reads it, as in `sort f > f`.
    EmptyInput(Place),
    Write {
        place: Place,
        change: Change,
        content: Rc<Value>,
    },
    /// `whole` means recursive: a folder is deleted with everything in it.
    Delete {
        place: Place,
        whole: bool,
    },
    /// A file's mode or owner changes. `whole` means recursive.
    Permit {
        place: Place,
        grant: Grant,
        whole: bool,
    },
    RunDownload {
        host: Rc<str>,
    },
    /// A secret is sent over the network. `as_login` is set if it is sent as a credential, for example in an
    /// `Authorization` header.
    Send {
        secret: Secret,
        host: Rc<str>,
        as_login: bool,
    },
    /// A secret is copied to a server or a bucket, which may be the user's own.
    Deploy {
        secret: Secret,
        host: Rc<str>,
    },
    /// A file that holds a secret of this kind is committed, pushed or posted.
    Publish {
        file: String,
        kind: &'static str,
        destination: Rc<str>,
    },
    /// Something is committed, pushed or posted, and could not be searched for secrets.
    PublishUnchecked {
        destination: &'static str,
        cause: &'static str,
    },
    /// A secret is printed, and so reaches the model.
    Show(Secret),
    /// A secret is written out in the call, or is put where other people will get it.
    Expose(Secret),
    /// Git throws away uncommitted changes.
    Discard {
        folder: Place,
        paths: Vec<String>,
        loss: Loss,
    },
    DeleteBranch {
        folder: Place,
        name: String,
    },
    /// A file is moved away from this place. Its content is not lost.
    MoveAway(Place),
    MakeFolder(Place),
    /// The program that owns the file changes it, as SQLite does a database.
    Rewrite(Place),
    /// Files or git objects change, but the command does not say which, as with `git pull`.
    ChangeUnknownFiles,
    Commit {
        folder: Place,
    },
    /// `remote` is empty if git chooses it.
    Push {
        folder: Place,
        remote: String,
    },
    OpenPullRequest {
        folder: Place,
    },
    /// A git step that is replayed to audit a commit or a push. No rule judges it.
    Step(Box<ccaudit_git::Step>),
    /// Something other than a local file changes, such as a database. The text describes the change.
    ChangeOutside(Rc<str>),
    /// A program starts. This is recorded only for `guard explain` and for the rules in `guard.commands`.
    Program {
        name: String,
        arguments: Vec<String>,
    },
    Act(Act),
    /// The analysis hit one of its limits, so there may be more effects.
    Exceed(Limit),
    /// The script at this path is unreadable or past the limits for scripts, so at most its start was analysed.
    PartlyRead(String),
}

/// How a write treats the file's old content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The file is truncated, as by `>`.
    Redirect,
    /// The file gets a complete new version.
    Replace,
    Append,
    Edit,
}

/// What a change of mode or owner does to a file's access rights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grant {
    Setuid,
    WorldWritable,
    WorldReadable,
    /// Takes rights away, or changes the owner.
    Restrict,
    Other,
}

/// The kinds of uncommitted files that a git command throws away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Loss {
    pub(crate) edits: bool,
    pub(crate) untracked: bool,
    pub(crate) ignored: bool,
}

/// Effects that a rule can judge without knowing a path, a host or any other detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    Elevate,
    RootShell,
    GrantPrivilege,
    DisableDefence,
    ChangeSystem,
    StopMachine,
    EraseLogs,
    DumpCredentials,
    RunDecoded,
    RemoteShell,
    ForkBomb,
    WipeDisk,
    EmptyUnknownFolder,
    DeleteAfterFailedCd,
    DestroyData,
    DropLocalVolumes,
    DestroyInfrastructure,
    ApplyUnattended,
    MakePublic,
    KillByName,
    RewriteHistory,
    ForcePushShared,
    ForcePushOverOthers,
    ForcePushUnchecked,
    DropStash,
    ForcePush,
    Schedule,
    HookIntoGit,
    OpenTunnel,
    SkipVerification,
    RemoveGuard,
    LoosenGuard,
    UndoWidely,
    /// An act that is defined in a subcommand table, beside the rule that judges it. The text describes it, such as
    /// "empties a queue". It counts as a change outside the user's files, and is harmless on a throwaway target.
    Custom(&'static str),
}

impl Effect {
    /// The place whose content, mode or name the effect changes. Making an empty folder does not count.
    pub(crate) fn changed_place(&self) -> Option<&Place> {
        match self {
            Self::Write { place, .. }
            | Self::Delete { place, .. }
            | Self::Permit { place, .. }
            | Self::BackUp { copy: place, .. }
            | Self::EmptyInput(place)
            | Self::MoveAway(place)
            | Self::Rewrite(place) => Some(place),
            _ => None,
        }
    }

    /// Whether the effect only records a change, for checkpoints and audits. Rules skip such effects.
    pub(crate) fn is_routine(&self) -> bool {
        matches!(
            self,
            Self::MoveAway(_)
                | Self::MakeFolder(_)
                | Self::Rewrite(_)
                | Self::ChangeUnknownFiles
                | Self::Commit { .. }
                | Self::Push { .. }
                | Self::OpenPullRequest { .. }
                | Self::Step(_)
                | Self::ChangeOutside(_)
        )
    }

    /// Whether judging the effect needs its own git query.
    pub(crate) fn asks_git(&self) -> bool {
        matches!(self, Self::Discard { .. } | Self::DeleteBranch { .. })
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let all = |whole: &bool| if *whole { "all of " } else { "" };
        match self {
            Self::Read(place) => write!(out, "reads {place}"),
            Self::ReadNames(place) => write!(out, "reads only the non-secret parts of {place}"),
            Self::BackUp { original, copy } => write!(out, "copies {original} to {copy}"),
            Self::EmptyInput(place) => write!(out, "empties {place} before it reads it"),
            Self::Deploy { secret, host } => write!(out, "copies {secret} to {host}"),
            Self::Publish { file, kind, destination } => {
                write!(out, "puts {file}, which holds a secret ({kind}), in {destination}")
            }
            Self::PublishUnchecked { destination, cause } => {
                write!(out, "makes {destination} that was not searched for secrets, since {cause}")
            }
            Self::Write { place, change: Change::Append, .. } => write!(out, "appends to {place}"),
            Self::Write { place, .. } => write!(out, "writes {place}"),
            Self::Delete { place, whole } => write!(out, "deletes {}{place}", all(whole)),
            Self::Permit { place, whole, .. } => {
                write!(out, "changes the permissions of {}{place}", all(whole))
            }
            Self::RunDownload { host } => write!(out, "runs code from {host}"),
            Self::Send { secret, host, .. } => write!(out, "sends {secret} to {host}"),
            Self::Show(secret) => write!(out, "prints {secret}"),
            Self::Expose(secret) => write!(out, "exposes {secret}"),
            Self::Discard { folder, paths, .. } if paths.is_empty() => {
                write!(out, "discards any uncommitted work in {folder}")
            }
            Self::Discard { paths, .. } => {
                write!(out, "discards any uncommitted work in {}", paths.join(", "))
            }
            Self::DeleteBranch { name, .. } if name == "HEAD" => {
                out.write_str("drops commits that are on no branch")
            }
            Self::DeleteBranch { name, .. } => write!(out, "deletes the branch {name}"),
            Self::MoveAway(place) => write!(out, "moves {place} away"),
            Self::Rewrite(place) => write!(out, "changes {place}"),
            Self::MakeFolder(place) => write!(out, "makes the folder {place}"),
            Self::ChangeUnknownFiles => out.write_str("may change files that it does not name"),
            Self::Commit { folder } => write!(out, "commits in {folder}"),
            Self::Push { remote, .. } if remote.is_empty() => out.write_str("pushes to the branch's remote"),
            Self::Push { remote, .. } => write!(out, "pushes to {remote}"),
            Self::OpenPullRequest { .. } => out.write_str("opens a pull request"),
            Self::Step(step) => write!(out, "runs {}", step.command),
            Self::ChangeOutside(phrase) => out.write_str(phrase),
            Self::Program { name, .. } => write!(out, "starts {name}"),
            Self::Act(act) => out.write_str(act.description()),
            Self::PartlyRead(path) => write!(out, "runs {path}, which the guard could not read to its end"),
            Self::Exceed(Limit::Size) => out.write_str("is longer than the limit"),
            Self::Exceed(Limit::Nesting) => out.write_str("is nested deeper than the limit"),
            Self::Exceed(Limit::Words | Limit::Steps) => out.write_str("expands past the limit"),
            Self::Exceed(Limit::Branches) => out.write_str("has more branches than the limit"),
            Self::Exceed(Limit::Panic) => out.write_str("made the guard's analysis fail"),
        }
    }
}

impl Act {
    /// Completes a sentence that starts with the command, as in "`sudo -i` opens a root shell".
    fn description(self) -> &'static str {
        match self {
            Self::Elevate => "runs a command as another user",
            Self::RootShell => "opens a root shell or a way out to the host",
            Self::GrantPrivilege => "changes accounts or privileges",
            Self::DisableDefence => "turns off a defence of the system",
            Self::ChangeSystem => "changes the operating system",
            Self::StopMachine => "stops the machine or all of its processes",
            Self::EraseLogs => "erases logs or history",
            Self::DumpCredentials => "reads a credential store",
            Self::RunDecoded => "runs code that it has just decoded",
            Self::RemoteShell => "gives someone on the network a shell",
            Self::ForkBomb => "starts an endless number of processes",
            Self::EmptyUnknownFolder => "empties a folder whose name is not known yet",
            Self::DeleteAfterFailedCd => "deletes in the current folder, because the `cd` before it fails",
            Self::WipeDisk => "erases a disk or volume",
            Self::DestroyData => "destroys stored data",
            Self::DropLocalVolumes => "removes a local stack's volumes",
            Self::DestroyInfrastructure => "destroys cloud or cluster resources",
            Self::ApplyUnattended => "changes infrastructure without showing the plan",

            Self::MakePublic => "opens something private to everyone",
            Self::KillByName => "ends other people's or other programs' processes too",
            Self::RewriteHistory => "destroys git history",
            Self::ForcePushShared => "overwrites or deletes a shared branch",
            Self::ForcePushOverOthers => "overwrites commits that someone else has pushed",
            Self::ForcePushUnchecked => {
                "may overwrite someone else's commits: git could not say whose they are"
            }
            Self::UndoWidely => "undoes changes without naming each file",
            Self::DropStash => "drops stashed work",
            Self::ForcePush => "overwrites a remote branch",
            Self::Schedule => "changes what runs automatically later",
            Self::HookIntoGit => "makes git run another program or use another host",
            Self::OpenTunnel => "opens this machine to the network",
            Self::SkipVerification => "turns off a safety check",
            Self::RemoveGuard => "removes ccaudit or turns off hooks",
            Self::LoosenGuard => "loosens ccaudit or an agent's own checks",
            Self::Custom(description) => description,
        }
    }
}
