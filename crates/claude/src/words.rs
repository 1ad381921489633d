//! What the user said, as hook events carry it.

use serde_json::Value;

use crate::{EventKind, HookEvent};

/// The user's reply to a tool that asked for one.
pub struct UserAnswer<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
    pub response: &'a Value,
    pub text: String,
}

impl HookEvent {
    /// The prompt, unless it is Claude Code's own notice that a background task has ended.
    pub fn typed_prompt(&self) -> Option<&Value> {
        let is_notice =
            |prompt: &Value| prompt.as_str().is_some_and(|text| text.starts_with("<task-notification>"));
        self.field("prompt").filter(|prompt| self.kind() == EventKind::UserPromptSubmit && !is_notice(prompt))
    }

    pub fn user_answers(&self) -> Vec<UserAnswer<'_>> {
        match self.kind() {
            EventKind::PostToolUse => self.answer_to_tool().into_iter().collect(),
            // A rejected plan fires no event of its own.
            EventKind::PostToolBatch => self
                .field("tool_calls")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(plan_feedback)
                .collect(),
            _ => Vec::new(),
        }
    }

    fn answer_to_tool(&self) -> Option<UserAnswer<'_>> {
        let tool = self.tool_name()?;
        let [input, response] =
            [self.tool_input(), self.tool_response()].map(|value| value.unwrap_or(&Value::Null));
        let is_filled = |answers: &&Value| answers.as_object().is_some_and(|it| !it.is_empty());
        let answers = [&input["answers"], &response["answers"]]
            .into_iter()
            .find(is_filled)
            .filter(|_| tool == "AskUserQuestion")?;
        Some(UserAnswer { tool, input, response, text: answers.to_string() })
    }
}

fn plan_feedback(call: &Value) -> Option<UserAnswer<'_>> {
    let (tool, response) =
        (call["tool_name"].as_str().filter(|tool| *tool == "ExitPlanMode")?, &call["tool_response"]);
    let rejection = response.as_str().filter(|text| text.starts_with("The user doesn't want to proceed"))?;
    let (_, feedback) =
        rejection.split_once("the user said:\n").filter(|(_, feedback)| !feedback.trim().is_empty())?;
    Some(UserAnswer { tool, input: &call["tool_input"], response, text: feedback.to_owned() })
}
