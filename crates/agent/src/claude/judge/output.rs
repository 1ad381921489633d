//! Parses the output of `claude -p`: one message a line, with the result last.

use serde_json::Value;

use super::old_release;
use crate::claude::login;
use crate::judge::{Answer, JudgeError, Output, ToolUse};

pub(super) fn parse(stdout: &str, stderr: &str) -> Output {
    let mut output = Output::empty(stderr.to_owned());
    let parse = |text: &str| {
        crate::json::parse::<Value>(text.as_bytes())
            .ok()
            .filter(|value| value.is_object() || value.is_array())
    };
    // A wrapper script may turn the messages into one value, or a list, over many lines.
    let values = match parse(stdout) {
        Some(whole) => vec![(stdout, Some(whole))],
        None => stdout.lines().map(|line| (line, parse(line))).collect(),
    };
    let mut messages = Vec::new();
    for (line, value) in values {
        match value {
            Some(Value::Array(list)) => messages.extend(list),
            Some(message) if message["type"].is_string() => messages.push(message),
            _ => output.other_stdout.extend([line, "\n"]),
        }
    }
    for message in &messages {
        add_message(&mut output, message);
    }
    let init = messages.iter().find(|message| message["subtype"] == "init");
    if let Some(error) = init.and_then(old_release::error) {
        output.answer = Err(JudgeError::Reported(error));
    }
    output
}

fn add_message(output: &mut Output, message: &Value) {
    if message["type"] == "result" {
        (output.answer, output.cost_usd) = (answer(message), message["total_cost_usd"].as_f64());
        let denials = message["permission_denials"].as_array().into_iter().flatten();
        for line in denials.filter_map(|denial| denial["tool_input"]["command"].as_str()).map(str::trim) {
            if let Some(tool_use) = output
                .tool_uses
                .iter_mut()
                .find(|earlier| matches!(earlier, ToolUse::Shell(own) if own == line))
            {
                *tool_use = ToolUse::Refused(line.to_owned());
            }
        }
    } else if message["type"] == "assistant" {
        let blocks = message["message"]["content"].as_array().into_iter().flatten();
        output.tool_uses.extend(blocks.filter(|block| block["type"] == "tool_use").filter_map(tool_use));
    }
}

/// The answer in a result message. The exit status and `subtype` can both say success when nothing was answered, so
/// neither is used.
fn answer(result: &Value) -> Result<Answer, JudgeError> {
    let text = result["result"].as_str().unwrap_or_default().to_owned();
    if result["subtype"] == "error_max_budget_usd" {
        return Err(JudgeError::OverBudget);
    } else if result["is_error"] != true {
        return Ok(Answer {
            text,
            structured: result.get("structured_output").filter(|value| !value.is_null()).cloned(),
        });
    }
    let errors = result["errors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let causes: Vec<&str> = errors.chain([text.as_str()]).filter(|cause| !cause.is_empty()).collect();
    Err(JudgeError::Reported(match (result["api_error_status"].as_u64(), causes.join("; ")) {
        (Some(status), cause) => format!("the API answered with status {status}: {cause}"),
        (None, cause) if cause.is_empty() => {
            result["subtype"].as_str().unwrap_or("no cause given").to_owned()
        }
        (None, cause) if cause.starts_with("Not logged in") => format!("{cause}. {}", login::ADVICE),
        (None, cause) => cause,
    }))
}

fn tool_use(call: &Value) -> Option<ToolUse> {
    let text = |field: &str| call["input"][field].as_str().map(|text| text.trim().to_owned());
    let path = text("path").unwrap_or_default();
    Some(match call["name"].as_str()? {
        "StructuredOutput" => return None,
        _ if ["path", "file_path"].into_iter().filter_map(text).any(|path| path.starts_with('~')) => {
            ToolUse::Unknown
        }
        "Read" => ToolUse::ReadFile(text("file_path")?),
        "Grep" => ToolUse::Search { path, globs: globs(&text("glob").unwrap_or_default()) },
        "Glob" => ToolUse::ListFiles { path, pattern: text("pattern")? },
        "Bash" => ToolUse::Shell(text("command")?),
        tool if tool.starts_with("mcp__") => ToolUse::McpServer,
        _ => ToolUse::Unknown,
    })
}

/// Splits Grep's `glob` argument, which separates globs by spaces or commas, and accepts a leading `./`.
fn globs(text: &str) -> Vec<String> {
    let mut globs = Vec::new();
    for word in text.split_whitespace() {
        let mut depth = 0;
        let is_separator = |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && depth <= 0
        };
        for glob in word.split(is_separator).filter(|glob| !glob.is_empty()) {
            globs.push(glob.to_owned());
            globs.extend(glob.strip_prefix("./").map(str::to_owned));
        }
    }
    globs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_release_may_judge_only_without_tools_that_read_files() {
        for (release, tool, is_accepted) in [
            ("2.1.138", "Read", false),
            ("2.1.100", "Bash", false),
            ("2.1.139", "Read", true),
            ("2.1.100", "mcp__ccaudit__get_history", true),
        ] {
            let init = serde_json::json!({ "type": "system", "subtype": "init", "tools": [tool], "claude_code_version": release });
            let result = r#"{"type":"result","structured_output":{"passed":true}}"#;
            assert_eq!(
                parse(&format!("{init}\n{result}"), "").answer.is_ok(),
                is_accepted,
                "{release} {tool}"
            );
        }
    }

    #[test]
    fn a_result_is_found_among_other_output() {
        let result = r#"{"type":"result","is_error":false,"result":"x","structured_output":{"passed":true}}"#;
        for stdout in [
            result.replace(',', ",\n"),
            format!("wrapper 1.0\n{result}\n"),
            format!(r#"[{{"type":"system"}},{result}]"#),
        ] {
            assert_eq!(
                parse(&stdout, "").answer.unwrap().structured,
                Some(serde_json::json!({"passed": true}))
            );
        }
        assert_eq!(parse("{}", "").answer.unwrap_err(), JudgeError::NoResult);
    }
}
