//! Parses the output of `codex exec --json`: events on standard output, and a log on standard error.

use serde_json::Value;

use super::schema;
use crate::judge::{Answer, JudgeError, Output, ToolUse};

/// The events leave out a command's folder, and every command that the sandbox refused in part. Only this log has
/// all the calls.
pub(super) const LOG_FILTER: &str = "off,codex_otel.log_only=info";
const LOG_MARK: &str = " codex_otel.log_only: ";
const CALL_MARK: &str = r#"event.name="codex.tool_result" "#;

/// Tools that read no file. `exec` runs a script whose calls are logged one by one, and `write_stdin` can only
/// wait, since no command has a terminal.
const NON_READING_TOOLS: [&str; 7] = [
    "exec",
    "wait",
    "write_stdin",
    "tool_search",
    "update_plan",
    "list_mcp_resources",
    "list_mcp_resource_templates",
];

pub(super) fn parse(stdout: &str, stderr: &str, answer_schema: Option<&Value>) -> Output {
    let mut output = Output::empty(stderr_without_log(stderr));
    let (mut last_message, mut announced_calls) = (String::new(), 0);
    for line in stdout.lines() {
        let event: Value = crate::json::parse(line.as_bytes()).unwrap_or_default();
        match (event["type"].as_str(), event["item"]["type"].as_str()) {
            (None, _) => output.other_stdout.extend([line, "\n"]),
            (Some("item.completed"), Some("agent_message")) => {
                event["item"]["text"].as_str().unwrap_or_default().clone_into(&mut last_message);
            }
            (Some("item.started"), Some("command_execution" | "mcp_tool_call")) => {
                announced_calls += 1;
                // A message from before the last tool call is not the verdict.
                last_message.clear();
            }
            (Some("turn.completed"), _) => output.answer = answer(&last_message, answer_schema),
            (Some("turn.failed"), _) => {
                let cause = event["error"]["message"].as_str().unwrap_or("no cause given");
                output.answer = Err(JudgeError::Reported(cause.to_owned()));
            }
            _ => {}
        }
    }
    output.tool_uses = stderr.lines().filter_map(|line| tool_use(line.split_once(CALL_MARK)?.1)).collect();
    // If a release changes its log format, that must not look like a judge that read nothing.
    if output.tool_uses.len() < announced_calls || !stderr.contains(LOG_MARK) {
        output.tool_uses.push(ToolUse::Unknown);
    }
    output
}

fn answer(text: &str, answer_schema: Option<&Value>) -> Result<Answer, JudgeError> {
    let mut structured = None;
    if let Some(form) = answer_schema
        && let Ok(value) = crate::json::parse::<Value>(text.as_bytes())
    {
        schema::check(&value, form, "it").map_err(JudgeError::Malformed)?;
        structured = Some(value);
    }
    Ok(Answer { text: text.to_owned(), structured })
}

/// Standard error without the log, which holds the account's name and everything that the judge read. Codex's final
/// error comes after the log.
fn stderr_without_log(stderr: &str) -> String {
    let lines: Vec<&str> = stderr.lines().collect();
    let is_log = |line: &&str| line.contains(LOG_MARK);
    let before = lines.iter().take_while(|line| !is_log(line));
    let end = lines.iter().rposition(is_log).map_or(&[][..], |last| &lines[last..]);
    let after = end.iter().skip_while(|line| !line.starts_with("Error"));
    // Codex's advice to trust the project does not apply to a judge.
    let is_routine =
        |line: &str| line.starts_with("Reading prompt from stdin") || line.contains("exec --trust");
    before.chain(after).filter(|line| !is_routine(line)).flat_map(|line| [line, "\n"]).collect()
}

/// `fields` is like `tool_name=exec_command tool_namespace=functions arguments={"cmd":"ls"} output=…`.
fn tool_use(fields: &str) -> Option<ToolUse> {
    let (head, arguments) = fields.split_once(" arguments=").unwrap_or((fields, ""));
    let field = |name: &str| head.split(' ').find_map(|word| word.strip_prefix(name)).unwrap_or_default();
    let input = serde_json::Deserializer::from_str(arguments).into_iter::<Value>().next();
    let input = input.and_then(Result::ok).unwrap_or_default();
    Some(match (field("tool_name="), input["cmd"].as_str()) {
        _ if field("tool_namespace=").starts_with("mcp__") => ToolUse::McpServer,
        ("exec_command", Some(line)) => ToolUse::Sandboxed {
            line: line.to_owned(),
            folder: input["workdir"].as_str().unwrap_or_default().to_owned(),
        },
        (tool, _) if NON_READING_TOOLS.contains(&tool) => return None,
        _ => ToolUse::Unknown,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_the_log_does_not_show_cannot_be_traced() {
        let started = r#"{"type":"item.started","item":{"type":"command_execution"}}"#;
        let other_log = format!("INFO{LOG_MARK}event.name=\"renamed\"");
        assert_eq!(parse(started, &other_log, None).tool_uses, [ToolUse::Unknown]);
        assert_eq!(parse("", "", None).tool_uses, [ToolUse::Unknown]);
        assert_eq!(parse("", &other_log, None).tool_uses, []);
    }

    #[test]
    fn the_log_is_not_shown() {
        let stderr = format!("wrapper\nINFO{LOG_MARK}output=a\nprivate\nError: it broke\nbadly\n");
        assert_eq!(stderr_without_log(&stderr), "wrapper\nError: it broke\nbadly\n");
    }
}
