//! The reasons for skipping a check.

/// Why a check did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    NoTranscript,
    /// The session or subagent made no tool call.
    NoToolCall,
    /// The latest turn made no tool call.
    NoToolCallInTurn,
    NoTestChanged,
    /// None of its `paths` changed.
    Unchanged,
    /// No file matches its `paths`, changed or not.
    NoSuchFiles,
    /// A file of its `unless` changed.
    Unless,
    /// The check has `unless`, which only applies in a run on changed files.
    NeedsChanges,
    /// The check at this index failed, and is a prerequisite, directly or not.
    AfterFailure(usize),
    AfterError(usize),
}

impl Skip {
    /// Whether the cause is a prerequisite. If not, the check does not apply to this run.
    pub fn is_inherited(self) -> bool {
        matches!(self, Self::AfterFailure(_) | Self::AfterError(_))
    }
}
