//! Works out the values of PowerShell's words: variables, strings, members and method calls.

use super::tokens::{Token, inside, piece_length};
use super::{Objects, Session};
use crate::analysis::host_of;
use crate::places::{file_name, parent};
use crate::value::Value;

impl Session<'_, '_> {
    /// Lists and joined text. The result of any other operator is unknown.
    pub(super) fn expression(&mut self, tokens: &[Token]) -> Objects {
        let (mut objects, mut joins, mut is_known) = (Objects::new(), false, true);
        for token in tokens {
            match token {
                Token::Word("+") => joins = true,
                Token::Word(word) if word.starts_with('-') => is_known = false,
                Token::Word(word) => {
                    let added = self.word(word);
                    match (&mut objects[..], &added[..]) {
                        ([only], [text]) if std::mem::take(&mut joins) => only.append(text),
                        _ => objects.extend(added),
                    }
                }
                _ => {}
            }
        }
        if is_known { objects } else { vec![Value::joined(&objects, "").to_unknown()] }
    }

    /// The objects of one word: a value with its members and calls, or text with variables in it.
    pub(super) fn word(&mut self, word: &str) -> Objects {
        let word = word.strip_prefix(['@', '$']).filter(|rest| rest.starts_with('(')).unwrap_or(word);
        let (mut class, mut length) = (String::new(), piece_length(word));
        let mut objects = match word.as_bytes() {
            [b'(', ..] => self.statements(inside(&word[..length])),
            [b'\'', ..] => vec![self.code.with_text(&inside(&word[..length]).replace("''", "'"))],
            [b'"', ..] => vec![self.text(inside(&word[..length]), true)],
            [b'@', b'\'' | b'"', ..] if let Some(text) = word.get(2..length.saturating_sub(2)) => {
                vec![if word.starts_with("@'") { self.code.with_text(text) } else { self.text(text, true) }]
            }
            [b'@', b'{', ..] => return vec![self.text(&word[2..], true).to_unknown()],
            [b'[', ..] if word[length..].starts_with("::") => {
                class = word[..length].to_ascii_lowercase();
                vec![Value::unknown()]
            }
            [b'[', ..] if length > 1 && self.enter(0) => {
                let converted = self.word(&word[length..]);
                self.analysis.depth -= 1;
                return converted;
            }
            [b'$', ..] if let name @ 1.. = variable_length(&word[1..]) => {
                length = 1 + name;
                self.variable(&word[1..length])
            }
            _ => return vec![self.text(word, false)],
        };
        let mut rest = &word[length..];
        while let Some(member) =
            rest.strip_prefix('.').or(rest.strip_prefix("::")).filter(|_| self.analysis.spend(1))
        {
            let (name, after) = member.split_at(
                member.find(|character: char| !character.is_alphanumeric()).unwrap_or(member.len()),
            );
            let call = if after.starts_with('(') { piece_length(after) } else { 0 };
            let arguments = if call > 0 { self.statements(inside(&after[..call])) } else { Objects::new() };
            objects =
                self.member(&objects, &std::mem::take(&mut class), &name.to_ascii_lowercase(), &arguments);
            rest = &after[call..];
        }
        match rest {
            "" => objects,
            _ if rest.starts_with('[') => vec![Value::joined(&objects, "").to_unknown()],
            _ => vec![Value::joined(&[Value::joined(&objects, " "), self.text(rest, false)], "")],
        }
    }

    fn member(&mut self, objects: &[Value], class: &str, name: &str, arguments: &[Value]) -> Objects {
        let first = arguments.first().cloned().unwrap_or_else(Value::unknown);
        let is_for_files = class.ends_with("io.file]") || class.ends_with("io.directory]");
        let is_recursive = arguments.last().is_some_and(|last| last.text == "True");
        match name {
            "fullname" | "path" | "pspath" | "providerpath" | "tostring" | "trim" | "trimend" | "content" => {
                objects.into()
            }
            "name" => objects.iter().map(|object| object.with_text(file_name(&object.text))).collect(),
            "parent" | "directoryname" => {
                objects.iter().map(|object| object.with_text(parent(&object.text))).collect()
            }
            "downloadstring" | "downloaddata" => vec![self.analysis.fetch(&first)],
            "frombase64string" => vec![first.decoded()],
            "combine" => vec![Value::joined(arguments, "\\")],
            "gettemppath" => vec![self.analysis.variable("TEMP")],
            "getfolderpath" if first.text.eq_ignore_ascii_case("userprofile") => {
                vec![self.analysis.variable("HOME")]
            }
            "new" if class.contains("tcpclient") => vec![Value::downloaded(&host_of(&first.text))],
            "readalltext" | "readallbytes" if is_for_files => {
                vec![self.analysis.read(&self.analysis.windows_path(&first))]
            }
            "delete" => {
                for path in if is_for_files { std::slice::from_ref(&first) } else { objects } {
                    self.analysis.delete(&self.analysis.windows_path(path), is_recursive);
                }
                Objects::new()
            }
            _ => vec![Value::joined(&[objects, arguments].concat(), "").to_unknown()],
        }
    }

    fn variable(&mut self, written: &str) -> Objects {
        let name = variable_name(written);
        let is_environment =
            written.trim_start_matches('{').get(..4).is_some_and(|scope| scope.eq_ignore_ascii_case("env:"));
        let objects = match (name.as_str(), self.analysis.state.variables.get(name.as_str()).cloned()) {
            (_, Some(objects)) => objects.to_vec(),
            ("TRUE", _) => vec![Value::known("True")],
            ("FALSE" | "NULL", _) => vec![Value::default()],
            ("PSITEM", _) => return self.variable("_"),
            ("HOME" | "PWD" | "PROFILE", _) => vec![self.analysis.windows_variable(&name)],
            _ if is_environment => vec![self.analysis.windows_variable(&name)],
            _ if self.is_fresh && self.is_never_set(&name) => vec![Value::default()],
            _ => vec![Value::unknown()],
        };
        self.analysis.spend(objects.iter().map(|object| 1 + object.text.len() / 16).sum());
        objects
    }

    /// Whether the code only ever reads a variable that is none of PowerShell's own.
    fn is_never_set(&mut self, name: &str) -> bool {
        self.analysis.spend(self.code.text.len() / 64);
        let code = self.code.text.to_uppercase();
        let is_automatic = name.starts_with("PS")
            || ["_", "ARGS", "INPUT", "MATCHES", "PID", "LASTEXITCODE"].contains(&name);
        let may_be_set =
            |(at, _): (usize, &str)| code[at + name.len()..].trim_start().starts_with(['=', '+']);
        !is_automatic
            && !code.contains(".PS1")
            && !code.contains("VARIABLE")
            && !code.match_indices(name).any(may_be_set)
    }

    /// Text with its variables filled in. Outside a string, quotes only hold words together.
    fn text(&mut self, mut rest: &str, is_string: bool) -> Value {
        let mut text = Value::default();
        while let Some(at) = rest.find(['$', '`', '"', '\'']).filter(|_| self.analysis.spend(1)) {
            text.append(&self.code.with_text(&rest[..at]));
            let (sign, after) = rest[at..].split_at(1);
            let (objects, length) = match (sign, variable_length(after)) {
                ("$", _) if after.starts_with('(') => {
                    let length = piece_length(after);
                    (self.statements(inside(&after[..length])), length)
                }
                ("$", length @ 1..) => (self.variable(&after[..length]), length),
                ("`", _) if let Some(next) = after.chars().next() => {
                    (vec![Value::known(&if next == 'n' { '\n' } else { next }.to_string())], next.len_utf8())
                }
                ("\"" | "'", _) if !is_string => (Objects::new(), 0),
                _ => (vec![Value::known(sign)], usize::from(sign == "\"" && after.starts_with('"'))),
            };
            text.append(&Value::joined(&objects, " "));
            rest = &after[length..];
        }
        text.append(&self.code.with_text(rest));
        text
    }
}

/// The length of the name that follows a `$`.
fn variable_length(text: &str) -> usize {
    if text.starts_with('{') {
        return text.bytes().take(128).position(|byte| byte == b'}').map_or(0, |end| end + 1);
    }
    let length = |text: &str| {
        text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
    };
    let first = length(text);
    match text[first..].strip_prefix(':').map(length) {
        Some(second @ 1..) if first > 0 => first + 1 + second,
        _ => first,
    }
}

/// Without its scope, as in `$env:` and `$script:`, and in capitals.
pub(super) fn variable_name(written: &str) -> String {
    written.trim_matches(['{', '}']).rsplit(':').next().unwrap_or_default().to_ascii_uppercase()
}
