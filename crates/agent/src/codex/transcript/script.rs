//! Finds the calls that a script of code mode spells out.
//!
//! Codex records a script's call only when it has ended. For one that was denied or still runs, the script's own
//! text is all there is. This is no JavaScript parser: it reads string literals, and reports the rest as unknown.

use serde_json::json;

use crate::codex::tools::{self, PATCH, SHELL};
use crate::{Operation, ToolCall};

/// Bounds the work on a huge script. Calls beyond the limit still appear once Codex records their end.
const MAX_CALLS: usize = 1000;

pub(super) struct ScriptCall {
    /// The call. Its input is `null` if the script computes it.
    pub(super) call: ToolCall,
    pub(super) workdir: Option<String>,
}

/// The commands and patches, in the order of the text.
pub(super) fn calls_in_script(script: &str) -> Vec<ScriptCall> {
    let mut calls = Vec::new();
    let mut rest = script;
    while calls.len() < MAX_CALLS
        && let Some((_, after)) = rest.split_once("tools.")
    {
        rest = after;
        let (tool, command, workdir) = if let Some(arguments) = after.strip_prefix("exec_command(") {
            let fields = literal_fields(arguments);
            let field = |name| fields.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone());
            (SHELL, field("cmd"), field("workdir"))
        } else if let Some(arguments) = after.strip_prefix("apply_patch(") {
            (PATCH, whole_literal(arguments).map(|(patch, _)| patch), None)
        } else {
            continue;
        };
        let call = match command {
            Some(command) => tools::call(tool, None, json!({ "command": command })),
            None => {
                let operations = vec![Operation::External { tool: tool.to_owned(), fields: Vec::new() }];
                ToolCall { tool: tool.to_owned(), operations, ..ToolCall::default() }
            }
        };
        calls.push(ScriptCall { call, workdir });
    }
    calls
}

/// The string fields of an object literal, up to the first value that is neither a string nor a single word.
fn literal_fields(text: &str) -> Vec<(&str, String)> {
    let mut fields = Vec::new();
    let mut rest = text.trim_start().strip_prefix('{');
    while let Some((key, value)) = rest.and_then(|rest| rest.split_once(':')) {
        let after_value = match whole_literal(value) {
            Some((literal, after)) => {
                fields.push((key.trim().trim_matches(['"', '\'']), literal));
                after
            }
            None => value
                .trim_start()
                .trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_'),
        };
        rest = after_value.trim_start().strip_prefix(',').filter(|rest| !rest.trim_start().starts_with('}'));
    }
    fields
}

/// The string literal that `text` starts with and what follows it, unless it is only a part of an expression.
fn whole_literal(text: &str) -> Option<(String, &str)> {
    let mut characters = text.trim_start().chars();
    let quote = characters.next().filter(|first| ['"', '\'', '`'].contains(first))?;
    let mut value = String::new();
    loop {
        match characters.next()? {
            it if it == quote => break,
            '$' if quote == '`' && characters.as_str().starts_with('{') => return None,
            '\\' => match characters.next()? {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                '\n' => {}
                'u' | 'x' => return None,
                other => value.push(other),
            },
            other => value.push(other),
        }
    }
    let rest = characters.as_str().trim_start();
    rest.starts_with([',', '}', ')']).then_some((value, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_commands_are_read_and_computed_ones_are_unknown() {
        for (arguments, command, workdir) in [
            (r#"{cmd:"echo \"a\"\nls"}"#, Some("echo \"a\"\nls"), None),
            (r#"{ tty: true, "workdir": 'sub', cmd: `make`, }"#, Some("make"), Some("sub")),
            (r#"{cmd: "rm " + file}"#, None, None),
            ("{cmd: `rm ${file}`}", None, None),
            ("options", None, None),
        ] {
            let calls = calls_in_script(&format!("text(await tools.exec_command({arguments}));"));
            assert_eq!(calls.len(), 1, "{arguments}");
            assert_eq!(calls[0].call.input["command"].as_str(), command, "{arguments}");
            assert_eq!(calls[0].workdir.as_deref(), workdir, "{arguments}");
            assert_eq!(calls[0].call.operations.len(), 1, "{arguments}");
        }
    }
}
