//! Whether the agent is sent back, as a function of plain data.

use crate::{OnError, Policy};

/// All the input of the decision.
#[derive(Clone, Debug)]
pub struct Facts {
    pub policy: Policy,
    pub checks: Vec<CheckFacts>,
    /// How often the agent has been sent back in this turn. `None` if there is no way to count.
    pub blocks_used: Option<usize>,
    /// An agent that may only plan cannot repair anything.
    pub may_edit: bool,
    /// Whether we know all that the agent changed, and ran the checks on all of it.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct CheckFacts {
    pub status: Status,
    /// For a failure or an error.
    pub blame: Blame,
    /// Whether the agent has done work that this check covers since the last audited stop.
    pub has_new_work: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Skipped,
    Failed,
    /// A shell check reached its own `timeout`, which an endless loop in the agent's code would cause.
    TimedOut,
    Error,
    /// A check that only warns has failed, or had an error.
    Warned,
}

/// Who caused a check's failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The agent caused some of the failure, or may have.
    Agent,
    /// The agent was already allowed to stop with this failure, after it ran out of blocks.
    AlreadyLetGo,
    /// The whole failure is in files that others changed.
    Others,
    /// Git could not say what changed, so the failure may be older than the session.
    Untraced,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub ending: Ending,
    /// One for each check.
    pub actions: Vec<CheckAction>,
}

/// How a stop ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Blocked,
    /// A check failed, but the agent may stop for this reason.
    LetGo(NoBlockReason),
    CouldNotRun,
    /// No check applied.
    Skipped,
}

/// What is done about one check's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckAction {
    Nothing,
    SendBack,
    /// The user is told, and the agent is not.
    NotBlocked(NoBlockReason),
}

/// Why a failure or an error does not block. If several reasons apply, a stop reports the first in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoBlockReason {
    OutOfBlocks,
    CannotCountBlocks,
    AlreadyLetGo,
    NoChange,
    OthersWork,
    Untraced,
    /// The check could not do its job, which is not the agent's fault.
    CheckError,
}

pub(super) fn decide(facts: &Facts) -> Decision {
    let actions: Vec<CheckAction> = facts.checks.iter().map(|check| action_for(check, facts)).collect();
    let has = |status| facts.checks.iter().any(|check| check.status == status);
    let ending = match no_block_reason(&actions) {
        _ if actions.contains(&CheckAction::SendBack) => Ending::Blocked,
        Some(reason) if has(Status::Failed) && reason < NoBlockReason::Untraced => Ending::LetGo(reason),
        Some(_) => Ending::CouldNotRun,
        None if !facts.is_complete => Ending::CouldNotRun,
        None if has(Status::Passed) || has(Status::Warned) => Ending::Passed,
        None => Ending::Skipped,
    };
    Decision { ending, actions }
}

impl Decision {
    pub fn no_block_reason(&self) -> Option<NoBlockReason> {
        no_block_reason(&self.actions)
    }
}

fn no_block_reason(actions: &[CheckAction]) -> Option<NoBlockReason> {
    actions
        .iter()
        .filter_map(|action| if let CheckAction::NotBlocked(reason) = action { Some(*reason) } else { None })
        .min()
}

fn action_for(check: &CheckFacts, facts: &Facts) -> CheckAction {
    let policy = facts.policy;
    let may_block = match check.status {
        Status::Passed | Status::Skipped | Status::Warned => return CheckAction::Nothing,
        Status::Failed => true,
        Status::TimedOut => policy.on_error != OnError::Warn,
        Status::Error => policy.on_error == OnError::Block,
    };
    // A timeout only suggests a bug, so it blocks once, even in a strict audit.
    let is_plain_timeout = check.status == Status::TimedOut && policy.on_error == OnError::Unset;
    let ignores_blame = policy.is_strict && facts.may_edit && !is_plain_timeout;
    let reason = match check.blame {
        _ if !may_block => Some(NoBlockReason::CheckError),
        _ if ignores_blame => None,
        Blame::AlreadyLetGo => Some(NoBlockReason::AlreadyLetGo),
        Blame::Untraced => Some(NoBlockReason::Untraced),
        _ if !check.has_new_work => Some(NoBlockReason::NoChange),
        Blame::Others => Some(NoBlockReason::OthersWork),
        Blame::Agent => None,
    };
    match (reason, facts.blocks_used) {
        (Some(_), _) if check.status != Status::Failed => CheckAction::NotBlocked(NoBlockReason::CheckError),
        (Some(reason), _) => CheckAction::NotBlocked(reason),
        (None, None) => CheckAction::NotBlocked(NoBlockReason::CannotCountBlocks),
        (None, Some(used)) if used >= policy.max_blocks => {
            CheckAction::NotBlocked(NoBlockReason::OutOfBlocks)
        }
        (None, Some(_)) => CheckAction::SendBack,
    }
}

#[cfg(test)]
mod tests {
    use super::Blame::{Agent, AlreadyLetGo, Others, Untraced};
    use super::Ending::{Blocked, CouldNotRun, LetGo};
    use super::Status::{Error, Failed, Passed, Skipped, TimedOut};
    use super::*;

    const NEW_WORK: bool = true;
    const IDLE: bool = false;

    fn facts(checks: &[(Status, Blame, bool)]) -> Facts {
        let checks =
            checks.iter().map(|&(status, blame, has_new_work)| CheckFacts { status, blame, has_new_work });
        Facts {
            policy: Policy::default(),
            checks: checks.collect(),
            blocks_used: Some(0),
            may_edit: true,
            is_complete: true,
        }
    }

    #[test]
    fn each_case_has_its_ending() {
        let one = |status, blame, has_new_work| facts(&[(status, blame, has_new_work)]);
        let strict = |facts: Facts| Facts { policy: Policy { is_strict: true, ..facts.policy }, ..facts };
        let on_error =
            |on_error, facts: Facts| Facts { policy: Policy { on_error, ..facts.policy }, ..facts };
        let used = |blocks_used, facts: Facts| Facts { blocks_used, ..facts };
        let own_failure = || one(Failed, Agent, NEW_WORK);
        for (case, facts, ending) in [
            ("a pass", facts(&[(Passed, Agent, NEW_WORK), (Skipped, Agent, NEW_WORK)]), Ending::Passed),
            ("only skips", one(Skipped, Agent, NEW_WORK), Ending::Skipped),
            ("no checks", facts(&[]), Ending::Skipped),
            (
                "a pass on a part of the work",
                Facts { is_complete: false, ..one(Passed, Agent, NEW_WORK) },
                CouldNotRun,
            ),
            ("its own fault", own_failure(), Blocked),
            ("the last block", used(Some(2), own_failure()), Blocked),
            ("no block left", used(Some(3), own_failure()), LetGo(NoBlockReason::OutOfBlocks)),
            ("no way to count", used(None, own_failure()), LetGo(NoBlockReason::CannotCountBlocks)),
            ("an idle turn", one(Failed, Agent, IDLE), LetGo(NoBlockReason::NoChange)),
            ("others' files", one(Failed, Others, NEW_WORK), LetGo(NoBlockReason::OthersWork)),
            ("let go before", one(Failed, AlreadyLetGo, NEW_WORK), LetGo(NoBlockReason::AlreadyLetGo)),
            (
                "a new fault beside an old",
                facts(&[(Failed, AlreadyLetGo, NEW_WORK), (Failed, Agent, NEW_WORK)]),
                Blocked,
            ),
            ("git failed", one(Failed, Untraced, NEW_WORK), CouldNotRun),
            ("an error", one(Error, Agent, NEW_WORK), CouldNotRun),
            ("an error that blocks", on_error(OnError::Block, one(Error, Agent, NEW_WORK)), Blocked),
            ("the same when idle", on_error(OnError::Block, one(Error, Agent, IDLE)), CouldNotRun),
            (
                "the same, out of blocks",
                used(Some(3), on_error(OnError::Block, one(Error, Agent, NEW_WORK))),
                CouldNotRun,
            ),
            ("a timeout", one(TimedOut, Agent, NEW_WORK), Blocked),
            ("a second timeout", one(TimedOut, AlreadyLetGo, NEW_WORK), CouldNotRun),
            ("a timeout when idle", one(TimedOut, Agent, IDLE), CouldNotRun),
            ("a timeout under `warn`", on_error(OnError::Warn, one(TimedOut, Agent, NEW_WORK)), CouldNotRun),
            ("strict, when idle", strict(one(Failed, Agent, IDLE)), Blocked),
            ("strict, for others' files", strict(one(Failed, Others, IDLE)), Blocked),
            ("strict, in a later turn", strict(one(Failed, AlreadyLetGo, IDLE)), Blocked),
            (
                "strict, out of blocks",
                strict(used(Some(3), own_failure())),
                LetGo(NoBlockReason::OutOfBlocks),
            ),
            ("strict, a second timeout", strict(one(TimedOut, AlreadyLetGo, NEW_WORK)), CouldNotRun),
            (
                "strict, while planning",
                Facts { may_edit: false, ..strict(one(Failed, Agent, IDLE)) },
                LetGo(NoBlockReason::NoChange),
            ),
        ] {
            assert_eq!(decide(&facts).ending, ending, "{case}");
        }
    }

    #[test]
    fn only_the_agents_own_failures_block() {
        let checks = [
            (Failed, Agent, NEW_WORK),
            (Failed, Others, NEW_WORK),
            (Error, Agent, NEW_WORK),
            (Passed, Agent, IDLE),
        ];
        assert_eq!(
            decide(&facts(&checks)).actions,
            [
                CheckAction::SendBack,
                CheckAction::NotBlocked(NoBlockReason::OthersWork),
                CheckAction::NotBlocked(NoBlockReason::CheckError),
                CheckAction::Nothing
            ]
        );
    }
}
