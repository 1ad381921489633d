//! cmd.exe and batch files. Unlike bash, cmd fills in a line's variables before it parses the line, and a backslash
//! escapes nothing.

use super::programs::Switches;
use crate::analysis::{Analysis, Script};
use crate::effect::Change;
use crate::limits::{Limit, MAX_WORDS};
use crate::places::parent;
use crate::value::{HOLE, Value, at_any_depth};

const MAX_LOOP_ITEMS: usize = 64;

/// Where the reading of a batch file goes on.
enum Next {
    Line,
    Label(String),
    End,
}

impl Analysis<'_> {
    /// `cmd /c …`, given the words as the calling shell passes them.
    pub(super) fn start_cmd(&mut self, words: &[Value]) -> Value {
        let starts =
            |word: &Value| matches!(word.text.to_lowercase().trim_start_matches('/'), "c" | "k" | "r");
        let Some(at) = words.iter().position(|word| word.text.starts_with('/') && starts(word)) else {
            return self.batch(&self.stdin());
        };
        // Windows hands a program one line, in which a word that holds a space has got its quotes back.
        let requoted = |word: &Value| match word.text.contains(' ') {
            true => Value::joined(&[Value::default(), word.clone(), Value::default()], "\""),
            false => word.clone(),
        };
        let words = self.without_emptied_variables(&words[at + 1..]);
        let mut line = Value::joined(&words.iter().map(requoted).collect::<Vec<_>>(), " ");
        let program = line.text.split('"').nth(1).unwrap_or_default().to_lowercase();
        let is_quoted_program = [".exe", ".bat", ".cmd"].iter().any(|extension| program.ends_with(extension))
            && program.get(1..3) == Some(r":\");
        // cmd drops the first quote and the last, wherever the last is.
        if let Some((before, after)) = line.text.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'))
            && !is_quoted_program
        {
            line.text = format!("{before}{after}").into();
        }
        self.state.arguments = None;
        self.batch(&line)
    }

    pub(crate) fn run_batch_file(&mut self, script: &Script, words: &[Value]) -> Value {
        self.in_subshell(|analysis| {
            analysis.state.arguments = Some(words.into());
            analysis.assign("0", Value::known(&script.path));
            analysis.in_script(script, |analysis| analysis.batch(&script.code))
        })
    }

    /// Runs the lines of a batch file, and returns what they print.
    pub(crate) fn batch(&mut self, code: &Value) -> Value {
        if code.is_unknown() {
            return self.run_unknown_code(code);
        }
        let (outer_part, mut output) = (self.part.clone(), Value::default());
        let (mut rest, mut skipping_to) = (code.text.as_str(), None);
        self.parses += 1;
        while !rest.is_empty() && self.spend(1) {
            if self.parses == 1 {
                self.offset = code.text.len() - rest.len();
            }
            let is_label = rest.trim_start_matches([' ', '\t']).starts_with(':');
            let end =
                if is_label || is_remark(rest) { rest.find('\n') } else { find_operator(rest, &['\n']) };
            let (line, after) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            rest = after;
            if is_label {
                skipping_to.take_if(|label: &mut String| line.trim()[1..].eq_ignore_ascii_case(label));
            } else if skipping_to.is_none() {
                let line = self.with_variables(line);
                match self.commands(&line, &line.text, &mut output) {
                    Next::Label(label) if self.is_in_script() => skipping_to = Some(label),
                    Next::End if self.is_in_script() => break,
                    _ => {}
                }
            }
        }
        self.parses -= 1;
        self.part = outer_part;
        output
    }

    /// Fills in `%NAME%`, `%1` and `%~dp0`. The variable of a `for` is left for the loop.
    fn with_variables(&mut self, line: &str) -> Value {
        let (mut filled, mut rest) = (Value::default(), line);
        while let Some((before, after)) = rest.split_once('%') {
            filled.text += before;
            let modifiers = after
                .strip_prefix('~')
                .map_or(0, |letters| 1 + letters.bytes().take_while(u8::is_ascii_alphabetic).count());
            let is_name = |name: &&str| name.len() > 1 && !name.contains([' ', '"', '\\', '\n']);
            let (value, length) =
                match (after.as_bytes().get(modifiers), after.split_once('%').map(|pair| pair.0)) {
                    (Some(b'%'), _) => (Value::known("%"), 1),
                    (Some(b'0'), _) if after.starts_with("~dp") => {
                        (Value::known(&format!("{}/", parent(&self.variable("0").text))), modifiers + 1)
                    }
                    (Some(b'0'..=b'9'), _) => (self.variable(&after[modifiers..=modifiers]), modifiers + 1),
                    (Some(b'*'), _) => {
                        let all = self.state.arguments.as_ref().map(|all| Value::joined(all, " "));
                        (all.unwrap_or_else(Value::unknown), 1)
                    }
                    (_, name) if let Some(name) = name.filter(is_name) => {
                        (self.windows_variable(name), name.len() + 1)
                    }
                    _ => (Value::known("%"), 0),
                };
            if !self.spend(1 + value.text.len() / 16) {
                return Value::default();
            }
            filled.append(&value);
            rest = after.get(length..).unwrap_or_default();
        }
        filled.text += rest;
        filled
    }

    /// Commands joined by `&`, `&&`, `||` and `|`. `line` is the whole that they are a part of.
    fn commands(&mut self, line: &Value, mut rest: &str, output: &mut Value) -> Next {
        let run = |analysis: &mut Self| {
            let (mut piped, mut is_sure) = (None, true);
            while !rest.trim_start().is_empty() && analysis.spend(1 + rest.len().min(4096) / 256) {
                rest = rest.trim_start_matches([' ', '\t', '\n', '\r', '@']);
                let (word, after_word) = first_word(rest);
                let word = word.to_ascii_lowercase();
                // These take all the rest of their line.
                let takes_line = matches!(word.as_str(), "if" | "for");
                let end = if is_remark(rest) {
                    rest.find('\n')
                } else if takes_line {
                    find_operator(rest, &['\n'])
                } else {
                    find_operator(rest, &['\n', '&', '|'])
                };
                let (command, after) = rest.split_at(end.unwrap_or(rest.len()));
                // The first word may reach past the command, and each nested block reads its text again.
                if !analysis.spend(command.len().max(rest.len() - after_word.len()) / 64) {
                    break;
                }
                let sign = ["&&", "||", "&", "|", "\n"]
                    .into_iter()
                    .find(|operator| after.starts_with(operator))
                    .unwrap_or_default();
                rest = &after[sign.len()..];
                let (arguments, mut printed) = (first_word(command).1, Value::default());
                let next = match word.as_str() {
                    _ if is_remark(command) => Next::Line,
                    _ if command.starts_with('(') => {
                        analysis.commands(line, in_brackets(command).0, &mut printed)
                    }
                    "if" => analysis.cmd_if(line, arguments, &mut printed),
                    "for" => analysis.cmd_for(line, arguments, &mut printed),
                    "goto" => Next::Label(arguments.trim().trim_start_matches(':').to_owned()),
                    "exit" => Next::End,
                    _ => {
                        printed =
                            analysis.cmd_command(line, command, piped.take(), sign != "&&" && sign != "||");
                        Next::Line
                    }
                };
                if sign == "|" {
                    piped = Some(printed);
                } else {
                    output.append(&printed);
                }
                if is_sure && !matches!(next, Next::Line) && analysis.is_in_script() {
                    return next;
                }
                is_sure = sign != "||";
            }
            Next::Line
        };
        self.nested(run).unwrap_or(Next::Line)
    }

    fn cmd_if(&mut self, line: &Value, text: &str, output: &mut Value) -> Next {
        let (mut word, mut rest) = first_word(text);
        let mut is_negated = false;
        while word.eq_ignore_ascii_case("/i") || word.eq_ignore_ascii_case("not") {
            is_negated |= word.len() == 3;
            (word, rest) = first_word(rest);
        }
        let is_equal = |left: &str, right: &str| {
            let is_known = ![left, right].iter().any(|side| side.contains([HOLE, '!', '%']));
            is_known.then(|| left.eq_ignore_ascii_case(right))
        };
        let (second, after_second) = first_word(rest);
        let holds;
        (holds, rest) = match word.split_once("==") {
            Some((left, right)) if !right.is_empty() => (is_equal(left, right), rest),
            _ if ["exist", "defined", "errorlevel"].iter().any(|test| word.eq_ignore_ascii_case(test)) => {
                (None, after_second)
            }
            _ => {
                let (third, after) = first_word(after_second);
                (
                    is_equal(word, third).filter(|_| second == "==" || second.eq_ignore_ascii_case("equ")),
                    after,
                )
            }
        };
        let holds = holds.map(|holds| holds != is_negated);
        let rest = rest.trim_start();
        let (then, after) = if rest.starts_with('(') { in_brackets(rest) } else { (rest, "") };
        let (word, otherwise) = first_word(after);
        let has_else = word.eq_ignore_ascii_case("else");
        let mut next = Next::Line;
        for (side, runs_if) in [(then, true), (if has_else { otherwise } else { "" }, false)] {
            match holds {
                // A `goto` or an `exit` that may not run is not followed.
                None => {
                    self.commands(line, side, output);
                }
                Some(holds) if holds == runs_if => next = self.commands(line, side, output),
                Some(_) => {}
            }
        }
        if !has_else {
            self.commands(line, after, output);
        }
        next
    }

    fn cmd_for(&mut self, line: &Value, text: &str, output: &mut Value) -> Next {
        let Some(open) = text.find('%').and_then(|at| Some(at + text[at..].find('(')?)) else {
            return Next::Line;
        };
        let head = self.cmd_words(line, &text[..open]);
        let switches = Switches::parse(&head);
        let Some(letter) = switches.operands.iter().find_map(|operand| operand.text.strip_prefix('%')) else {
            return Next::Line;
        };
        let (set, after) = in_brackets(&text[open..]);
        let mut items = self.cmd_words(line, set);
        if switches.has("f") || switches.has("l") {
            let found = self.batch(&line.with_text(set.trim().trim_matches(['\'', '`'])));
            let is_listing = found.text.contains('*') && !found.text.contains('\n');
            items = vec![if is_listing { found } else { found.to_unknown() }];
        }
        let root = switches
            .values("r")
            .find(|value| !value.text.starts_with(['%', '/']))
            .map_or(".", |folder| &folder.text);
        for item in items.iter().take(MAX_LOOP_ITEMS) {
            let item = if switches.has("r") { at_any_depth(root, &item.text) } else { item.text.to_string() };
            let mut body = first_word(after).1.to_owned();
            for prefix in ["%", "%~", "%~f", "%~nx"] {
                let marker = format!("{prefix}{letter}");
                if !self.spend((body.len() + body.matches(&marker).count() * item.len()) / 16) {
                    return Next::Line;
                }
                body = body.replace(&marker, &item);
            }
            self.commands(line, &body, output);
        }
        Next::Line
    }

    fn cmd_words(&mut self, line: &Value, mut text: &str) -> Vec<Value> {
        let mut words = Vec::new();
        while let (word, rest) = first_word(text)
            && !word.is_empty()
            && self.spend(1 + word.len() / 16)
        {
            text = rest;
            // `\"` is no escaped quote here. It leaves a lone backslash, which names the root of the drive.
            if word.starts_with("\\\"") {
                words.push(Value::known("\\"));
            }
            words.push(line.with_text(&word.replace(['"', '^'], "")));
            if words.len() > MAX_WORDS {
                self.exceed(Limit::Words);
            }
        }
        words
    }

    fn cmd_command(
        &mut self,
        line: &Value,
        text: &str,
        piped: Option<Value>,
        next_runs_anyway: bool,
    ) -> Value {
        self.part = text[..text.floor_char_boundary(4096)].trim().into();
        let (mut plain, mut rest, mut sink, mut input) = (String::new(), text, None, piped);
        while let Some(at) = find_operator(rest, &['>', '<']).filter(|_| self.spend(1)) {
            let is_for_errors = rest[..at].ends_with(" 2");
            plain += &rest[..at - usize::from(is_for_errors)];
            let change = if rest[at..].starts_with(">>") { Change::Append } else { Change::Redirect };
            let (file, after) = first_word(rest[at + 1..].trim_start_matches('>'));
            let file = self.windows_path(&line.with_text(&file.replace('"', "")));
            let is_file = !file.text.starts_with('&') && !file.text.eq_ignore_ascii_case("nul");
            if is_file && rest[at..].starts_with('<') {
                input = Some(self.read(&file));
            } else if is_file && is_for_errors {
                self.write(&file, &Value::unknown(), change);
            } else if is_file {
                sink = Some((file, change));
            }
            rest = after;
        }
        plain += rest;
        let words = self.cmd_words(line, &plain);
        let output = match first_word(&plain) {
            (name, text) if name.eq_ignore_ascii_case("echo") => {
                line.with_text(&format!("{}\n", text.trim()))
            }
            (name, text) if name.eq_ignore_ascii_case("set") => self.cmd_set(line, text),
            _ => self.cmd_builtin(&words, input, next_runs_anyway),
        };
        let Some((file, change)) = sink else { return output };
        self.write(&file, &output, change);
        Value::default()
    }
}

fn is_remark(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t', '@']);
    text.starts_with("::") || text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rem "))
}

/// The first word with its quotes, and what follows it.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches([' ', '\t', '\r', '\n', ',', ';']);
    let mut is_quoted = false;
    let ends = |character: char| {
        is_quoted ^= character == '"';
        character == '\n' || !is_quoted && " \t\r,;".contains(character)
    };
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// The offset of the first of `signs` that is outside quotes and brackets, and is not escaped by `^`.
fn find_operator(text: &str, signs: &[char]) -> Option<usize> {
    let (mut is_quoted, mut depth, mut previous) = (false, 0_usize, ' ');
    for (index, character) in text.char_indices() {
        is_quoted &= character != '\n';
        let is_escaped = previous == '^' || previous == '>' && character == '&';
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted || is_escaped => {}
            _ if depth == 0 && signs.contains(&character) => return Some(index),
            '(' if previous.is_whitespace() || "(&|@".contains(previous) => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
    }
    None
}

/// What lies within the bracket that opens the text, and what follows the one that closes it.
fn in_brackets(text: &str) -> (&str, &str) {
    let inner = &text[1..];
    find_operator(inner, &[')']).map_or((inner, ""), |end| (&inner[..end], &inner[end + 1..]))
}
