//! Who changed a file, as a function of plain data.

/// What is known about one file that changed since the last scan.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    /// One of the agent's tools wrote it.
    pub(super) is_edited: bool,
    pub(super) commit: Commit,
    /// The file still has the content that the checks wrote at the last stop.
    pub(super) is_as_checks_left_it: bool,
    pub(super) timing: Timing,
}

/// The commit that gave the file its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Commit {
    /// The change is uncommitted.
    None,
    Agents,
    /// A commit made in this checkout while the agent ran nothing. It may still contain the agent's work.
    Users,
    /// Pulled, merged or checked out.
    Arrived,
}

/// When the file was last written, relative to the agent's commands that can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timing {
    BeforeAnyCommand,
    DuringCommandThatNamesIt,
    DuringCommand,
    /// Someone else wrote it last, but a command may have written it first.
    AfterCommand,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Author {
    Agent,
    /// The file is treated as the agent's, and the reply says that this is uncertain.
    Unsure,
    Other,
    Checks,
}

pub(super) fn author(evidence: Evidence) -> Author {
    match (evidence.commit, evidence.timing) {
        (Commit::Arrived, _) => Author::Other,
        _ if evidence.is_edited => Author::Agent,
        (Commit::None, Timing::BeforeAnyCommand | Timing::AfterCommand | Timing::Unknown)
            if evidence.is_as_checks_left_it =>
        {
            Author::Checks
        }
        (_, Timing::BeforeAnyCommand) | (Commit::Users, Timing::AfterCommand | Timing::Unknown) => {
            Author::Other
        }
        (Commit::Agents, _) | (_, Timing::DuringCommandThatNamesIt) => Author::Agent,
        _ => Author::Unsure,
    }
}

#[cfg(test)]
mod tests {
    use super::Timing::*;
    use super::*;

    #[test]
    fn each_case_has_its_author() {
        let file =
            |commit, timing| Evidence { is_edited: false, commit, is_as_checks_left_it: false, timing };
        let edited = |evidence| Evidence { is_edited: true, ..evidence };
        let by_checks = |evidence| Evidence { is_as_checks_left_it: true, ..evidence };
        for (case, evidence, expected) in [
            ("an edit", edited(file(Commit::None, BeforeAnyCommand)), Author::Agent),
            ("an edit that the user committed", edited(file(Commit::Users, AfterCommand)), Author::Agent),
            ("an edit, and then another branch", edited(file(Commit::Arrived, DuringCommand)), Author::Other),
            ("a pull", file(Commit::Arrived, DuringCommand), Author::Other),
            ("its own commit", file(Commit::Agents, DuringCommand), Author::Agent),
            ("its commit of the user's file", file(Commit::Agents, BeforeAnyCommand), Author::Other),
            ("the user's commit", file(Commit::Users, AfterCommand), Author::Other),
            ("the user's commit of its output", file(Commit::Users, DuringCommand), Author::Unsure),
            ("a redirection", file(Commit::None, DuringCommandThatNamesIt), Author::Agent),
            ("a formatter", file(Commit::None, DuringCommand), Author::Unsure),
            ("the user, while it read", file(Commit::None, BeforeAnyCommand), Author::Other),
            ("the user, after a command", file(Commit::None, AfterCommand), Author::Unsure),
            ("no transcript", file(Commit::None, Unknown), Author::Unsure),
            ("a check's report", by_checks(file(Commit::None, Unknown)), Author::Checks),
            (
                "a command that ran beside the checks",
                by_checks(file(Commit::None, DuringCommand)),
                Author::Unsure,
            ),
        ] {
            assert_eq!(author(evidence), expected, "{case}");
        }
    }
}
