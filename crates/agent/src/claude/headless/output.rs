//! What a headless run prints: one message a line, and its result last.

use std::fmt;

use serde_json::Value;

pub struct Output {
    pub answer: Result<Answer, Fault>,
    pub cost_usd: Option<f64>,
    /// Every tool call that it tried.
    pub looks: Vec<Look>,
    /// The lines that are no message, such as those of a wrapper script.
    pub stray_text: String,
}

/// What a run that ended well had to say.
#[derive(Debug)]
pub struct Answer {
    pub text: String,
    pub structured: Option<Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// Standard error usually says why.
    NoResult,
    OverBudget,
    Reported(String),
}

/// A way in which a run found something out. Paths may be relative.
#[derive(Debug)]
pub enum Look {
    File(String),
    Search { path: String, glob: Option<String> },
    Names { path: String, glob: Option<String> },
    Shell(String),
    Server,
    Unknown,
}

impl Output {
    pub fn parse(stdout: &str) -> Self {
        let mut output = Self {
            answer: Err(Fault::NoResult),
            cost_usd: None,
            looks: Vec::new(),
            stray_text: String::new(),
        };
        let parse = |text: &str| {
            crate::json::parse::<Value>(text.as_bytes()).ok().filter(|it| it.is_object() || it.is_array())
        };
        // A wrapper script may turn the messages into one value, or a list, over many lines.
        let values = match parse(stdout) {
            Some(whole) => vec![(stdout, Some(whole))],
            None => stdout.lines().map(|line| (line, parse(line))).collect(),
        };
        for (line, value) in values {
            match value {
                Some(Value::Array(messages)) => messages.iter().for_each(|message| output.take(message)),
                Some(message) if message["type"].is_string() => output.take(&message),
                _ => output.stray_text.extend([line, "\n"]),
            }
        }
        output
    }

    fn take(&mut self, message: &Value) {
        if message["type"] == "result" {
            (self.answer, self.cost_usd) = (answer(message), message["total_cost_usd"].as_f64());
        } else if message["type"] == "assistant" {
            let blocks = message["message"]["content"].as_array().into_iter().flatten();
            self.looks.extend(blocks.filter(|block| block["type"] == "tool_use").filter_map(look));
        }
    }
}

/// The exit status and `subtype` are no guide: both can say success when nothing was answered.
fn answer(result: &Value) -> Result<Answer, Fault> {
    let text = result["result"].as_str().unwrap_or_default().to_owned();
    if result["subtype"] == "error_max_budget_usd" {
        return Err(Fault::OverBudget);
    } else if result["is_error"] != true {
        return Ok(Answer {
            text,
            structured: result.get("structured_output").filter(|it| !it.is_null()).cloned(),
        });
    }
    let errors = result["errors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let causes: Vec<&str> = errors.chain([text.as_str()]).filter(|cause| !cause.is_empty()).collect();
    Err(Fault::Reported(match (result["api_error_status"].as_u64(), causes.join("; ")) {
        (Some(status), cause) => format!("the API answered with status {status}: {cause}"),
        (None, cause) if cause.is_empty() => {
            result["subtype"].as_str().unwrap_or("no cause given").to_owned()
        }
        (None, cause) => cause,
    }))
}

fn look(call: &Value) -> Option<Look> {
    let text = |field: &str| call["input"][field].as_str().map(str::to_owned);
    let path = text("path").unwrap_or_default();
    Some(match call["name"].as_str()? {
        "StructuredOutput" => return None,
        _ if ["path", "file_path"].into_iter().filter_map(text).any(|it| it.starts_with('~')) => {
            Look::Unknown
        }
        "Read" => Look::File(text("file_path")?),
        "Grep" => Look::Search { path, glob: text("glob") },
        "Glob" => {
            // The folders that open a pattern say where the search starts.
            let pattern = text("pattern")?;
            let literal = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
            let (folder, glob) = pattern.split_at(literal.rfind('/').map_or(0, |at| at + 1));
            let path = std::path::Path::new(&path).join(folder).to_string_lossy().into_owned();
            Look::Names { path, glob: Some(glob.to_owned()) }
        }
        "Bash" => Look::Shell(text("command")?),
        tool if tool.starts_with("mcp__") => Look::Server,
        _ => Look::Unknown,
    })
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoResult => "it gave no result",
            Self::OverBudget => "it reached its budget",
            Self::Reported(cause) => cause,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_found_among_other_output() {
        let result = r#"{"type":"result","is_error":false,"result":"x","structured_output":{"passed":true}}"#;
        for stdout in [
            result.replace(',', ",\n"),
            format!("wrapper 1.0\n{result}\n"),
            format!(r#"[{{"type":"system"}},{result}]"#),
        ] {
            assert_eq!(
                Output::parse(&stdout).answer.unwrap().structured,
                Some(serde_json::json!({"passed": true}))
            );
        }
        assert_eq!(Output::parse("{}").answer.unwrap_err(), Fault::NoResult);
    }
}
