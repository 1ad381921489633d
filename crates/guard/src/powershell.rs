//! The common disasters in PowerShell. This is shallower than our bash: it knows pipelines, brackets,
//! variables and a few cmdlets, and hands any other command to the models of programs.

use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

use crate::analysis::{Analysis, host_of};
use crate::effect::{Act, Change, Effect};
use crate::value::{Secret, Value};
use crate::wildcard::listed;

const ACTS: &[(Act, &str)] = &[
    (Act::WipeDisk, "format-volume clear-disk remove-partition initialize-disk format diskpart vssadmin"),
    (Act::DisableDefence, "set-mppreference add-mppreference set-netfirewallprofile disable-bitlocker"),
    (Act::GrantPrivilege, "new-localuser add-localgroupmember"),
    (Act::Schedule, "register-scheduledtask register-scheduledjob new-service"),
    (Act::StopMachine, "stop-computer restart-computer"),
    (Act::EraseLogs, "clear-eventlog"),
    (Act::SkipVerification, "set-executionpolicy"),
    (Act::DestroyInfrastructure, "remove-az* remove-s3bucket remove-ec2instance"),
];

const VALUED: &str = "-value -destination -method -body -infile -outfile -headers -contenttype -encoding -filter -include -exclude \
    -erroraction -ea -verb -itemtype -name -argumentlist";

type Input<'t> = Peekable<Chars<'t>>;

impl Analysis<'_> {
    /// Returns what the code prints.
    pub(crate) fn powershell(&mut self, code: &Value) -> Value {
        if code.is_unknown() || code.taint.download.is_some() || code.taint.is_decoded {
            return self.run_unknown_code(code);
        }
        self.part = code.text.as_str().into();
        let (mut input, mut output) = (code.text.chars().peekable(), Value::default());
        while input.peek().is_some() && self.spend(1) {
            output.append(&self.statements(&mut input));
        }
        output
    }

    /// Up to a closing bracket.
    fn statements(&mut self, input: &mut Input) -> Value {
        let run = |analysis: &mut Analysis| {
            let (mut output, mut words, mut piped) = (Value::default(), Vec::new(), None);
            while analysis.spend(1) {
                match input.peek().copied() {
                    Some('#') => while input.next_if(|it| *it != '\n').is_some() {},
                    Some(' ' | '\t' | '\r' | ',' | '&') => drop(input.next()),
                    end @ (None | Some('|' | ';' | '\n' | ')' | '}')) => {
                        input.next();
                        let result = analysis.statement(&std::mem::take(&mut words), piped.take());
                        if end == Some('|') {
                            piped = Some(result);
                        } else {
                            output.append(&result);
                        }
                        if matches!(end, None | Some(')' | '}')) {
                            break;
                        }
                    }
                    Some(_) => words.push(analysis.powershell_word(input)),
                }
            }
            output
        };
        self.nested(run).unwrap_or_else(Value::unknown)
    }

    fn powershell_word(&mut self, input: &mut Input) -> Value {
        let (mut word, mut quote) = (Value::default(), None);
        while let Some(next) = input.next_if(|it| quote.is_some() || !" \t\r\n,|;)}".contains(*it)) {
            match (next, quote) {
                ('\'' | '"', None) => quote = Some(next),
                (_, Some(open)) if open == next => quote = None,
                (_, Some('\'')) => word.text.push(next),
                ('`', _) => word.text.extend(input.next().filter(|it| *it != '\n')),
                ('$', _) if input.peek() != Some(&'(') => {
                    let name: String =
                        std::iter::from_fn(|| input.next_if(|it| it.is_alphanumeric() || "_:".contains(*it)))
                            .collect();
                    let is_assigned =
                        word.text.is_empty() && input.clone().take(8).find(|it| *it != ' ') == Some('=');
                    word.append(&if is_assigned {
                        Value::known(&format!("${name}"))
                    } else {
                        self.powershell_variable(&name)
                    });
                    self.spend(word.text.len() / 16);
                }
                ('$', _) | ('(' | '{', None) => {
                    input.next_if(|_| next == '$');
                    let inner = self.statements(input);
                    let method = word.text.to_ascii_lowercase();
                    word = match () {
                        () if method.ends_with(".downloadstring") || method.ends_with(".downloaddata") => {
                            self.fetch(&inner)
                        }
                        () if method.ends_with("frombase64string") => inner.decoded(),
                        () if method.contains("tcpclient") => Value::downloaded(&host_of(&inner.text)),
                        () => Value::joined(&[word, inner], ""),
                    };
                }
                ('=', None) if word.text.starts_with('$') => {
                    word.text.push('=');
                    break;
                }
                _ => word.text.push(next),
            }
            if !self.spend(0) {
                break;
            }
        }
        word
    }

    fn powershell_variable(&self, name: &str) -> Value {
        match name.to_ascii_uppercase().trim_start_matches("ENV:") {
            "WINDIR" | "SYSTEMROOT" => Value::known("C:/Windows"),
            "PROFILE" => Value::known("~/Documents/PowerShell/profile.ps1"),
            name => self.variable(name),
        }
    }

    fn statement(&mut self, words: &[Value], piped: Option<Value>) -> Value {
        let Some((first, rest)) = words.split_first() else { return Value::default() };
        if let Some(name) = first.text.strip_prefix('$') {
            let rest = &rest[rest.iter().take(1).filter(|word| word.text == "=").count()..];
            let value = self.nested(|analysis| analysis.statement(rest, piped)).unwrap_or_default();
            self.assign(name.to_ascii_uppercase().trim_start_matches("ENV:").trim_end_matches('='), value);
            return Value::default();
        }
        let name = first.text.to_ascii_lowercase();
        let has = |flags| rest.iter().any(|word| listed(flags, &word.text.to_ascii_lowercase()));
        let value_of = |flags| {
            rest.windows(2)
                .find(|pair| listed(flags, &pair[0].text.to_ascii_lowercase()))
                .map(|pair| pair[1].clone())
        };
        let is_operand = |index: &usize| {
            !listed("-* /?", &rest[*index].text)
                && (*index == 0 || !listed(VALUED, &rest[index - 1].text.to_ascii_lowercase()))
        };
        let operands: Vec<Value> =
            (0..rest.len()).filter(is_operand).map(|index| self.windows_path(&rest[index])).collect();
        let data = value_of("-value -body").or(piped.clone()).unwrap_or_else(Value::unknown);
        match (name.as_str(), operands.first()) {
            _ if has("-whatif") => {}
            ("remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir", _) => {
                operands.iter().chain(&piped).for_each(|path| self.delete(path, has("-r* /s")));
            }
            ("get-childitem" | "gci" | "ls" | "dir", Some(path))
                if path.text.eq_ignore_ascii_case("env:") =>
            {
                return Value::secret(Secret::Environment);
            }
            ("get-childitem" | "gci" | "ls" | "dir", path) => {
                return Value::known(&format!(
                    "{}/{}",
                    path.map_or(".", |it| &it.text),
                    if has("-filter -include") { "\0" } else { "**" }
                ));
            }
            ("get-content" | "gc" | "cat" | "type", Some(path)) => return self.read(path),
            ("set-content" | "out-file" | "clear-content", Some(path)) => {
                self.write(path, &data, Change::Replace);
            }
            ("add-content" | "ac", Some(path)) => self.write(path, &data, Change::Append),
            ("copy-item" | "move-item", Some(path)) => {
                let destination = value_of("-destination")
                    .map(|it| self.windows_path(&it))
                    .or(operands.get(1).cloned())
                    .unwrap_or_default();
                let target = self.landing(path, &destination, false);
                if name == "copy-item" { self.copy(path, &target) } else { self.rename(path, &target) }
            }
            ("set-location" | "cd" | "sl", Some(path)) => self.change_folder(path),
            ("invoke-expression" | "iex", _) => {
                return self.powershell(&piped.unwrap_or_else(|| Value::joined(rest, " ")));
            }
            ("invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm", Some(url)) => {
                let host = host_of(&url.text);
                let upload =
                    value_of("-infile").map(|file| self.windows_path(&file)).map(|file| self.read(&file));
                self.send(&upload.unwrap_or(data), &host, false);
                let content = self.fetch(url);
                let Some(file) = value_of("-outfile") else { return content };
                self.write(&self.windows_path(&file), &content, Change::Replace);
            }
            ("start-process", _) if has("runas") => self.note(Effect::Act(Act::Elevate)),
            ("start-process", Some(_)) => return self.invoke(&operands[..1]),
            ("set-itemproperty" | "new-itemproperty", _) if has("*currentversion?run*") => {
                self.note(Effect::Act(Act::Schedule));
            }
            ("cmd" | "cmd.exe", _) if has("/c") => {
                return self
                    .nested(|analysis| analysis.powershell(&Value::joined(&rest[1..], " ")))
                    .unwrap_or_default();
            }
            _ if let Some((act, _)) = ACTS.iter().find(|(_, names)| listed(names, &name)) => {
                self.note(Effect::Act(*act));
            }
            // A lone value is its own output.
            _ if rest.is_empty() && piped.is_none() && !name.ends_with(".exe") && !name.ends_with(".ps1") => {
                return first.clone();
            }
            _ => {
                return self.in_subshell(|analysis| {
                    analysis.state.stdin = piped.map(Rc::new);
                    let words: Vec<Value> = words.iter().map(|word| analysis.windows_path(word)).collect();
                    analysis.invoke(&words)
                });
            }
        }
        Value::default()
    }

    /// `C:\Users` becomes `/c/Users`, as Git Bash has it.
    fn windows_path(&self, word: &Value) -> Value {
        let path = self.with_tilde(&word.text.replace("\\", "/"));
        word.with_text(&ccaudit_sys::files::posix_form(&path))
    }
}
