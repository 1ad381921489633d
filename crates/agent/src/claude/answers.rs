//! Reads the user's answers to Claude Code's questions and plans from hook events.

use serde_json::Value;

use crate::{ToolCall, UserAnswer};

pub(super) fn question_answer(call: &ToolCall, response: &Value) -> Option<UserAnswer> {
    if call.tool != "AskUserQuestion" {
        return None;
    }
    let is_non_empty = |answers: &&Value| answers.as_object().is_some_and(|fields| !fields.is_empty());
    let text = [&call.input["answers"], &response["answers"]].into_iter().find(is_non_empty)?.to_string();
    Some(UserAnswer { tool: call.tool.clone(), input: call.input.clone(), response: response.clone(), text })
}

/// A rejected plan fires no event of its own, and shows only among the calls of a batch.
pub(super) fn plan_answers(calls: &Value) -> Vec<UserAnswer> {
    calls.as_array().into_iter().flatten().filter_map(plan_feedback).collect()
}

fn plan_feedback(call: &Value) -> Option<UserAnswer> {
    let tool = call["tool_name"].as_str().filter(|tool| *tool == "ExitPlanMode")?;
    let response = &call["tool_response"];
    let rejection = response.as_str().filter(|text| text.starts_with("The user doesn't want to proceed"))?;
    let (_, feedback) =
        rejection.split_once("the user said:\n").filter(|(_, feedback)| !feedback.trim().is_empty())?;
    Some(UserAnswer {
        tool: tool.to_owned(),
        input: call["tool_input"].clone(),
        response: response.clone(),
        text: feedback.to_owned(),
    })
}
