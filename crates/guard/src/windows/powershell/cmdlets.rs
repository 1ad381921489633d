//! What PowerShell's commands do. Any that is not here goes to the models of programs.

use super::binding::BoundArguments;
use super::tokens::Token;
use super::{MAX_OBJECTS, Objects, Session, some_files_of};
use crate::analysis::host_of;
use crate::effect::{Act, Change, Effect};
use crate::limits::MAX_WORDS;
use crate::value::{HOLE, HOLE_TEXT, Value};
use crate::wildcard::matches;

const CMDLET_ACTS: &[(Act, &[&str])] = &[
    (Act::WipeDisk, &["format-volume", "clear-disk", "remove-partition", "initialize-disk"]),
    (
        Act::DisableDefence,
        &["set-mppreference", "add-mppreference", "set-netfirewallprofile", "disable-bitlocker"],
    ),
    (Act::GrantPrivilege, &["new-localuser", "add-localgroupmember"]),
    (Act::Schedule, &["register-scheduledtask", "register-scheduledjob", "new-service"]),
    (Act::StopMachine, &["stop-computer", "restart-computer"]),
    (Act::EraseLogs, &["clear-eventlog"]),
    (Act::SkipVerification, &["set-executionpolicy"]),
    (Act::DestroyInfrastructure, &["remove-az*", "remove-s3bucket", "remove-ec2instance"]),
];

/// Objects in a pipeline are plain text, so a process is written as `Process:NAME` to tell it from a file. No path
/// looks like this, because a Windows file name cannot contain a colon.
const PROCESS: &str = "Process:";

impl Session<'_, '_> {
    pub(super) fn command(&mut self, tokens: &[Token], piped: Option<Objects>) -> Objects {
        let tokens = &tokens[usize::from(matches!(tokens, [Token::Word("&" | "."), ..]))..];
        let program = match tokens.first() {
            Some(Token::Word(word)) => Value::joined(&self.word(word), " "),
            Some(Token::Block(body)) => return self.run_optional_block(body),
            _ => return Objects::new(),
        };
        let (name, bound) = (program.text.to_ascii_lowercase(), self.bind(&tokens[1..]));
        if let Some(output) = self.call_function(&name, &bound.words) {
            return output;
        } else if bound.has("whatif")
            && bound.words.iter().any(|word| word.text.to_lowercase().starts_with("-wh"))
        {
            return Objects::new();
        }
        let input = piped.as_deref().unwrap_or_default();
        let output =
            self.file_command(&name, &bound, input).or_else(|| self.object_command(&name, &bound, input));
        if let Some(output) = output {
            return output;
        }
        if let Some((act, _)) =
            CMDLET_ACTS.iter().find(|(_, names)| names.iter().any(|pattern| matches(pattern, &name)))
        {
            self.analysis.note(Effect::Act(*act));
            return Objects::new();
        }
        let mut words = [&[program], &bound.words[..]].concat();
        if name.starts_with("powershell") || name.starts_with("pwsh") {
            words.extend(bound.blocks.iter().map(|body| Value::known(body)));
        }
        let input = piped.map(|objects| Value::joined(&objects, "\n"));
        vec![self.analysis.start_windows_program(&words, input)]
    }

    /// Runs a cmdlet for pipelines, processes or the network. `None` if `name` is not one.
    fn object_command(&mut self, name: &str, bound: &BoundArguments, input: &[Value]) -> Option<Objects> {
        let operands: Objects = bound.positional.iter().flatten().cloned().collect();
        let mentions =
            |pattern: &str| bound.words.iter().any(|word| matches(pattern, &word.text.to_lowercase()));
        let process_names = || {
            let is_name =
                |operand: &&Value| !operand.text.contains(HOLE) && operand.text.parse::<u32>().is_err();
            bound.get(&["name", "processname"]).into_iter().chain(operands.iter().filter(is_name).cloned())
        };
        match name {
            "foreach-object" | "foreach" | "%" if bound.blocks.is_empty() => return Some(input.into()),
            "foreach-object" | "foreach" | "%" => {
                let input = if input.is_empty() { &[Value::unknown()] } else { input };
                return Some(bound.blocks.iter().flat_map(|body| self.for_each("_", input, body)).collect());
            }
            "where-object" | "where" | "?" => {
                return Some(input.iter().flat_map(|object| where_object(object, bound)).collect());
            }
            "select-object" | "select" if mentions("-f*") || mentions("-l*") || mentions("-sk*") => {
                return Some(
                    input
                        .iter()
                        .map(some_files_of)
                        .filter(|object| !object.text.starts_with(PROCESS))
                        .collect(),
                );
            }
            "select-object" | "select" | "sort-object" | "sort" | "out-string" => return Some(input.into()),
            "out-null" | "measure-object" | "measure" => {}
            "test-path" => return Some(vec![self.test_path(bound)]),
            "write-output" | "echo" | "write" | "write-host" => return Some([input, &operands].concat()),
            "get-process" | "gps" | "ps" => {
                let mut names: Objects = process_names().collect();
                if bound.words.is_empty() {
                    names.push(Value::known("*"));
                }
                return Some(
                    names.iter().map(|process| Value::known(&format!("{PROCESS}{}", process.text))).collect(),
                );
            }
            "stop-process" | "spps" | "kill" => {
                for process in process_names()
                    .chain(input.iter().filter(|object| object.text.starts_with(PROCESS)).cloned())
                {
                    self.analysis.kill_by_name(process.text.trim_start_matches(PROCESS));
                }
            }
            "invoke-expression" | "iex" => {
                let code = Value::joined(if input.is_empty() { &operands } else { input }, "\n");
                return Some(Vec::from_iter(self.analysis.nested(|analysis| analysis.powershell(&code))));
            }
            "invoke-command" | "icm" | "start-job" | "measure-command" => {
                return Some(bound.blocks.iter().flat_map(|body| self.run_optional_block(body)).collect());
            }
            "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => {
                return Some(self.request(bound, &operands, input));
            }
            "new-object" if mentions("*tcpclient*") => {
                return Some(vec![Value::downloaded(&host_of(&operands.last()?.text))]);
            }
            "start-process" | "saps" | "start" => {
                if mentions("runas") {
                    self.analysis.note(Effect::Act(Act::Elevate));
                }
                let mut words =
                    [bound.get(&["filepath", "file"]), operands, bound.get(&["argumentlist"])].concat();
                let line = Value::joined(&words.split_off(words.len().min(1)), " ");
                words.extend(line.text.split_whitespace().take(MAX_WORDS).map(|word| line.with_text(word)));
                self.analysis.start_windows_program(&words, None);
            }
            "set-itemproperty" | "new-itemproperty" if mentions("*currentversion?run*") => {
                self.analysis.note(Effect::Act(Act::Schedule));
            }
            _ => return None,
        }
        Some(Objects::new())
    }

    fn request(&mut self, bound: &BoundArguments, operands: &[Value], input: &[Value]) -> Objects {
        let url = bound.get(&["uri"]).first().or(operands.first()).cloned().unwrap_or_else(Value::unknown);
        let host = host_of(&url.text);
        let mut data = Value::joined(&[&bound.get(&["body"]), input].concat(), "\n");
        for file in bound.get(&["infile"]) {
            data.append(&self.analysis.read(&self.analysis.windows_path(&file)));
        }
        let method = bound.get(&["method"]).pop();
        self.analysis.request(&host, method.as_ref().map(|method| method.text.as_str()), false);
        self.analysis.send(&data, &host, false);
        self.analysis.send(&Value::joined(&bound.get(&["headers"]), "\n"), &host, true);
        let content = self.analysis.fetch(&url);
        let Some(file) = bound.get(&["outfile"]).pop() else { return vec![content] };
        self.analysis.write(&self.analysis.windows_path(&file), &content, Change::Replace);
        Objects::new()
    }
}

/// What `Where-Object` lets through. A test of the name gives a pattern, and all but a few is still nearly all.
fn where_object(object: &Value, bound: &BoundArguments) -> Objects {
    let test =
        bound.blocks.first().map_or_else(|| Value::joined(&bound.words, " ").text, |body| (*body).into());
    let words: Vec<&str> = test.split_whitespace().take(MAX_OBJECTS).collect();
    let is = |word: &str, names: &[&str]| {
        names.iter().any(|name| word.trim_start_matches("$_.").eq_ignore_ascii_case(name))
    };
    match words[..] {
        [property, sign, pattern]
            if is(property, &["name", "processname", "extension"]) && is(sign, &["-eq", "-like"]) =>
        {
            let star = if is(property, &["extension"]) { "*" } else { "" };
            let pattern = pattern.trim_matches(['"', '\'']).replace('$', HOLE_TEXT);
            let start = match object.text.strip_suffix("**") {
                Some(folder) => format!("{folder}{HOLE}/"),
                None => object.text.strip_suffix('*').unwrap_or(&object.text).to_owned(),
            };
            vec![if object.text.ends_with('*') {
                Value::known(&format!("{start}{star}{pattern}"))
            } else {
                object.clone()
            }]
        }
        _ if object.text.starts_with(PROCESS) => Objects::new(),
        [property, sign, ..]
            if is(property, &["name"])
                && is(sign, &["-ne", "-notin", "-notlike"])
                && !test.to_lowercase().contains("-and") =>
        {
            vec![object.clone()]
        }
        _ => vec![some_files_of(object)],
    }
}
