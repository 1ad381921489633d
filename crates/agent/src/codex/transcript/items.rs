//! Codex's records of calls that have ended. For a call that a script made, there is no other.

use serde_json::{Value, json};

use crate::ToolCall;
use crate::codex::tools::{self, PATCH, SHELL, output_text};

pub(super) struct EndedCall {
    pub(super) call: ToolCall,
    pub(super) cwd: Option<String>,
    pub(super) output: String,
    pub(super) has_failed: bool,
}

/// `None` for an item that is no call of the model's.
pub(super) fn ended_call(item: &Value) -> Option<EndedCall> {
    let text = |field: &str| item[field].as_str().unwrap_or_default();
    let mut has_failed = item["status"] == "failed" || item["status"] == "declined";
    let (tool, input, output) = match text("type") {
        "CommandExecution" if item["source"] != "user_shell" => {
            let output = format!("Exit code: {}\n{}", item["exit_code"], text("aggregated_output"));
            (SHELL.to_owned(), json!({ "command": item["command"].as_array()?.last()? }), output)
        }
        "FileChange" => {
            // A patch that failed halfway has changed some of its files.
            has_failed = item["status"] == "declined";
            let output = [text("stdout"), text("stderr")].concat();
            (PATCH.to_owned(), json!({ "command": as_patch(&item["changes"]) }), output)
        }
        "McpToolCall" => {
            let output = output_text(if item["result"].is_null() { &item["error"] } else { &item["result"] });
            (format!("mcp__{}__{}", text("server"), text("tool")), item["arguments"].clone(), output)
        }
        "ImageView" => ("view_image".to_owned(), json!({ "path": path_of(text("path")) }), String::new()),
        _ => return None,
    };
    let call = tools::call(&tool, item["id"].as_str().map(str::to_owned), input);
    Some(EndedCall { call, cwd: item["cwd"].as_str().map(path_of), output, has_failed })
}

/// The record holds each file's change and not the patch, so write one that does the same.
fn as_patch(changes: &Value) -> String {
    let mut patch = "*** Begin Patch\n".to_owned();
    for (path, change) in changes.as_object().into_iter().flatten() {
        let lines = |field: &str| change[field].as_str().unwrap_or_default().lines();
        if change["type"] == "add" {
            patch.extend(["*** Add File: ", path, "\n"]);
            patch.extend(lines("content").flat_map(|line| ["+", line, "\n"]));
        } else if change["type"] == "delete" {
            patch.extend(["*** Delete File: ", path, "\n"]);
        } else {
            patch.extend(["*** Update File: ", path, "\n"]);
            if let Some(new_path) = change["move_path"].as_str() {
                patch.extend(["*** Move to: ", new_path, "\n"]);
            }
            let hunks = lines("unified_diff").filter(|line| line.starts_with(['@', ' ', '+', '-']));
            patch.extend(hunks.flat_map(|line| [line, "\n"]));
        }
    }
    patch + "*** End Patch"
}

/// Folders are recorded as `file:` URLs.
fn path_of(url: &str) -> String {
    let Some(path) = url.strip_prefix("file://") else { return url.to_owned() };
    let has_drive_letter = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    let path = if has_drive_letter { path.trim_start_matches('/') } else { path };
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}
