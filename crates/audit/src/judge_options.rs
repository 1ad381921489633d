//! The keys of an agent check that set its judge's tools, how much of the session it sees, and when it runs.

#[derive(Clone, Debug)]
pub(crate) struct JudgeOptions {
    pub(crate) tools: Vec<Tool>,
    /// `None` means the turn in a hook, and the session in a run by hand.
    pub(crate) scope: Option<Scope>,
    pub(crate) when: When,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Files,
    Shell,
    History,
    Instructions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Turn,
    Session,
}

/// What must have happened for a check on the transcript to have something to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    ToolsUsed,
    TestsChanged,
}

impl Default for JudgeOptions {
    fn default() -> Self {
        let tools = vec![Tool::Files, Tool::Shell, Tool::History, Tool::Instructions];
        Self { tools, scope: None, when: When::ToolsUsed }
    }
}

impl JudgeOptions {
    pub(crate) fn offers(&self, tool: Tool) -> bool {
        self.tools.contains(&tool)
    }

    pub(crate) fn can_open_files(&self) -> bool {
        self.offers(Tool::Files) || self.offers(Tool::Shell)
    }
}
