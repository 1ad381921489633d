/// Why a check did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    NoTranscript,
    /// The session or subagent that it is about only talked.
    NoToolCall,
    /// The same of the latest turn, whatever the turns before it did.
    NoToolCallInTurn,
    NoTestChanged,
    /// None of its `paths` changed.
    Unchanged,
    /// No file matches its `paths`, changed or not.
    NoSuchFiles,
    /// A file of its `unless` changed.
    Unless,
    /// It has `unless`, which only means something in a run about changes.
    NeedsChanges,
    /// The check at this index failed, and is a prerequisite, directly or not.
    AfterFailure(usize),
    AfterError(usize),
}

impl Skip {
    /// Otherwise the check simply does not apply to this run.
    pub fn is_inherited(self) -> bool {
        matches!(self, Self::AfterFailure(_) | Self::AfterError(_))
    }
}
