//! Follows the tool calls of one thread, each from its start to its end, and reports each once.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::items::{self, EndedCall};
use super::script::{self, ScriptCall};
use crate::codex::tools::{self, PATCH, SHELL, output_text};
use crate::transcript::{Entry, Kind};
use crate::{Operation, ToolCall};

const SCRIPT: &str = "exec";
const TYPED_INPUT: &str = "write_stdin";
const DENIAL: &str = "blocked by PreToolUse hook";
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
/// Each ended call is compared with the running commands. An older command than these counts as running for good.
const MAX_RUNNING: usize = 200;

#[derive(Default)]
pub(super) struct Calls {
    /// The model's own calls that await their output, by id.
    open: HashMap<String, OpenCall>,
    /// When each of those began, with its id.
    open_starts: BTreeSet<(SystemTime, String)>,
    /// The ids of the calls that the model made directly. A call with any other id was made by a script.
    direct: HashSet<String>,
    /// Commands whose calls have returned while they run on.
    running: VecDeque<RunningCommand>,
    /// The calls written in the latest script, without those that have ended since.
    expected_script_calls: Vec<ScriptCall>,
}

struct OpenCall {
    tool: String,
    input: Value,
    workdir: Option<String>,
    started: Option<SystemTime>,
    /// Codex has recorded that the call ran. A hook may still have replaced its output.
    has_run: bool,
}

struct RunningCommand {
    call_id: String,
    /// The call's input, or `null` if a script computed it.
    input: Value,
    workdir: Option<String>,
    /// The id that the model uses to type into the command.
    session: Option<u64>,
}

impl Calls {
    pub(super) fn read_response_item(&mut self, item: &Value, time: Option<SystemTime>) -> Vec<Entry> {
        let id = item["call_id"].as_str().unwrap_or_default();
        match item["type"].as_str() {
            Some("function_call" | "custom_tool_call") => vec![self.start(id, item, time)],
            Some("function_call_output" | "custom_tool_call_output") => {
                self.finish(id, output_text(&item["output"]))
            }
            Some("web_search_call") => {
                vec![Entry::of_call(tools::call("web_search", None, item["action"].clone()))]
            }
            _ => Vec::new(),
        }
    }

    fn start(&mut self, id: &str, item: &Value, started: Option<SystemTime>) -> Entry {
        let text = item["arguments"].as_str().or(item["input"].as_str()).unwrap_or_default();
        let arguments = crate::bounded_json::decode_object(text.into());
        let mut workdir = arguments["workdir"].as_str().map(str::to_owned);
        let command = |tool, command: &Value| tools::call(tool, None, json!({ "command": command }));
        let call = match (item["namespace"].as_str(), item["name"].as_str().unwrap_or_default()) {
            (Some(server), name) if server.starts_with("mcp__") => {
                workdir = None;
                tools::call(&format!("{}__{name}", server.trim_end_matches('_')), None, arguments)
            }
            (_, "exec_command") => command(SHELL, &arguments["cmd"]),
            (_, "shell_command" | "shell") => command(SHELL, &as_command_line(&arguments["command"])),
            (_, PATCH) => command(PATCH, arguments.get("input").unwrap_or(&arguments)),
            (_, SCRIPT) => {
                self.expected_script_calls = script::calls_in_script(text);
                ToolCall { tool: SCRIPT.to_owned(), input: json!({ "script": text }), ..ToolCall::default() }
            }
            (_, TYPED_INPUT) => {
                let session = arguments["session_id"].as_u64();
                let target = self
                    .running
                    .iter()
                    .find(|running| running.session.is_some() && running.session == session);
                workdir = target.and_then(|running| running.workdir.clone());
                typed_input(arguments, target)
            }
            (_, name) => tools::call(name, None, arguments),
        };
        let (tool, input) = (call.tool.clone(), call.input.clone());
        self.direct.insert(id.to_owned());
        self.close(id);
        self.open_starts.extend(started.map(|time| (time, id.to_owned())));
        self.open.insert(
            id.to_owned(),
            OpenCall { tool, input, workdir: workdir.clone(), started, has_run: false },
        );
        Entry { cwd: workdir, ..Entry::of_call(ToolCall { id: Some(id.to_owned()), ..call }) }
    }

    fn close(&mut self, id: &str) -> Option<OpenCall> {
        let (id, call) = self.open.remove_entry(id)?;
        if let Some(time) = call.started {
            self.open_starts.remove(&(time, id));
        }
        Some(call)
    }

    fn add_running(&mut self, command: RunningCommand) {
        if self.running.len() == MAX_RUNNING {
            self.running.pop_front();
        }
        self.running.push_back(command);
    }

    fn finish(&mut self, id: &str, output: String) -> Vec<Entry> {
        let Some(call) = self.close(id) else { return vec![result(id, false, output)] };
        // Only the header is searched, since the command's own output could imitate Codex's status lines.
        let header = output.split("Output:").next().unwrap_or_default();
        let number_after =
            |label| header.lines().find_map(|line| line.strip_prefix(label)?.parse::<i64>().ok());
        let exit_code = number_after("Process exited with code ").or_else(|| number_after("Exit code: "));
        let session = number_after("Process running with session ID ").and_then(|id| id.try_into().ok());
        let is_patch = call.tool == PATCH || call.tool == SHELL && output.starts_with("apply_patch");
        let has_failed = if is_patch {
            !call.has_run && exit_code != Some(0)
        } else {
            exit_code.is_some_and(|code| code != 0)
                || header.contains(DENIAL)
                || header.starts_with("Script failed")
        };

        let mut entries = Vec::new();
        if call.tool == SCRIPT {
            entries = self.unrecorded_calls(id, &call, has_failed || output.contains(DENIAL));
        }
        let mut entry = result(id, has_failed, output);
        if tools::is_question(&call.tool) && entry.text.contains(r#""answers""#) {
            entry.kind = Kind::Answer;
        } else if call.tool == SHELL && session.is_some() && !call.has_run {
            entry.is_still_running = true;
            let OpenCall { input, workdir, .. } = call;
            self.add_running(RunningCommand { call_id: id.to_owned(), input, workdir, session });
        }
        entries.push(entry);
        entries
    }

    /// Entries for the calls that are written in a script but have no recorded end. If the script failed, we take
    /// the first as the cause and the others as never reached. Otherwise they are commands that still run.
    fn unrecorded_calls(&mut self, script_id: &str, script: &OpenCall, has_failed: bool) -> Vec<Entry> {
        let mut calls = std::mem::take(&mut self.expected_script_calls);
        if has_failed {
            calls.truncate(1);
        } else {
            calls.retain(|written| written.call.tool == SHELL);
        }
        let mut entries = Vec::new();
        for (index, ScriptCall { call, workdir }) in calls.into_iter().enumerate() {
            let id = format!("{script_id}.{index}");
            if !has_failed {
                let (call_id, input, workdir) = (id.clone(), call.input.clone(), workdir.clone());
                self.add_running(RunningCommand { call_id, input, workdir, session: None });
            }
            let call = Entry::of_call(ToolCall { id: Some(id.clone()), ..call });
            let text = "The script holds this call, and no end of it was recorded. See the script's output.";
            entries.push(Entry { cwd: workdir, time: script.started, ..call });
            entries.push(Entry { is_still_running: !has_failed, ..result(&id, has_failed, text.to_owned()) });
        }
        entries
    }

    pub(super) fn read_completed_item(&mut self, event: &Value) -> Vec<Entry> {
        let Some(EndedCall { call, cwd, output, has_failed }) = items::ended_call(&event["item"]) else {
            return Vec::new();
        };
        let id = call.id.clone().unwrap_or_default();
        if let Some(open) = self.open.get_mut(&id) {
            open.has_run = !has_failed || open.tool == SHELL;
            return Vec::new();
        }
        let is_direct = self.direct.contains(&id);
        let is_expected = !is_direct && self.remove_expected(&call);
        let is_same = |running: &RunningCommand| {
            running.call_id == id
                || !is_direct && !is_expected && running.session.is_none() && running.input == call.input
        };
        if let Some(index) = self.running.iter().position(is_same) {
            let text = format!("The command `{}` has ended. {output}", call.subject().unwrap_or_default());
            let ended_call_id = self.running.remove(index).map(|running| running.call_id);
            return vec![Entry {
                ended_call_id,
                is_hidden_from_model: true,
                ..Entry::new(Kind::Notice, text)
            }];
        }
        if is_direct {
            return Vec::new();
        }
        let time = self.start_time(event);
        vec![
            Entry { cwd, time, ..Entry::of_call(call) },
            Entry { is_hidden_from_model: true, ..result(&id, has_failed, output) },
        ]
    }

    /// Removes an ended call from those that the script is expected to make. Returns whether it was there.
    fn remove_expected(&mut self, call: &ToolCall) -> bool {
        let expected = &self.expected_script_calls;
        // A patch is recorded by its changes, so its text cannot be compared.
        let is_patch = |written: &ToolCall| written.tool == PATCH || tools::is_patch_through_shell(written);
        let index = expected
            .iter()
            .position(|written| {
                if call.tool == PATCH { is_patch(&written.call) } else { written.call.input == call.input }
            })
            .or_else(|| {
                expected
                    .iter()
                    .position(|written| written.call.tool == call.tool && written.call.input.is_null())
            });
        if let Some(index) = index {
            self.expected_script_calls.remove(index);
        }
        index.is_some()
    }

    /// Codex notes a command's start a moment after the command has begun, and a quick one has ended by then. The
    /// start of the script that is running is early enough.
    fn start_time(&self, event: &Value) -> Option<SystemTime> {
        let noted = event["started_at_ms"]
            .as_u64()
            .and_then(|millis| UNIX_EPOCH.checked_add(Duration::from_millis(millis)));
        self.open_starts.first().map(|(time, _)| *time).into_iter().chain(noted).min()
    }
}

fn result(call_id: &str, has_failed: bool, text: String) -> Entry {
    let kind = if has_failed { Kind::ToolError } else { Kind::ToolResult };
    Entry { call_id: Some(call_id.to_owned()), ..Entry::new(kind, text) }
}

/// Older versions give a command as a list, as a rule `["bash", "-lc", LINE]`.
fn as_command_line(command: &Value) -> Value {
    let Some(words) = command.as_array() else { return command.clone() };
    match words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc", line] => line.into(),
        ref words => shlex::try_join(words.iter().copied()).unwrap_or_default().into(),
    }
}

/// Keys sent to a running command. To a shell they are commands, and without any the model only waits for output.
fn typed_input(input: Value, target: Option<&RunningCommand>) -> ToolCall {
    let program = target
        .and_then(|running| running.input["command"].as_str()?.split_whitespace().next()?.rsplit('/').next());
    let operations = match input["chars"].as_str().unwrap_or_default() {
        "" => Vec::new(),
        keys if program.is_some_and(|name| SHELLS.contains(&name)) => vec![Operation::Shell(keys.to_owned())],
        _ => vec![Operation::external(TYPED_INPUT, &input)],
    };
    ToolCall { tool: TYPED_INPUT.to_owned(), input, operations, ..ToolCall::default() }
}
