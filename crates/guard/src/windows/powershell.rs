//! PowerShell's statements and expressions. `cmdlets.rs` says what its commands do. This is shallower than our bash:
//! it follows one state, and takes every branch in turn unless the condition is known.

use std::collections::BTreeMap;

use super::tokens::{Token, inside, next_token, piece_length};
use crate::analysis::{Analysis, Script, host_of};
use crate::effect::{Act, Change, Effect};
use crate::limits::{Limit, MAX_SCRIPT_WORDS, MAX_WORDS};
use crate::places::{file_name, parent};
use crate::value::{HOLE, Value};

/// A loop or a pipeline over more objects than this is followed for the first ones.
pub(super) const MAX_OBJECTS: usize = 64;
/// Options of `powershell` and `pwsh` that take a value, each with the fewest letters that name it.
const VALUED_OPTIONS: [(&str, usize); 7] = [
    ("executionpolicy", 2),
    ("ep", 2),
    ("windowstyle", 1),
    ("inputformat", 2),
    ("outputformat", 1),
    ("workingdirectory", 2),
    ("version", 1),
];

/// What a command or an expression yields: text, or the paths of files.
pub(super) type Objects = Vec<Value>;

pub(super) struct Session<'s, 'a> {
    pub(super) analysis: &'s mut Analysis<'a>,
    code: &'s Value,
    /// By their names in lower case: the text of their parameters, and their bodies.
    functions: BTreeMap<String, (String, String)>,
    /// No earlier call can have set a variable, so one that the code does not set is empty.
    is_fresh: bool,
    /// What the running script or function was given, for its `param` block.
    arguments: Option<Vec<Value>>,
    /// A failure of the present statement does not keep the next from running.
    pub(super) next_runs_anyway: bool,
    has_returned: bool,
}

impl Analysis<'_> {
    /// Runs code in a session that may have variables from earlier calls, and returns what it prints.
    pub(crate) fn powershell(&mut self, code: &Value) -> Value {
        self.powershell_session(code, false, None)
    }

    pub(crate) fn run_powershell_file(&mut self, script: &Script, words: &[Value]) -> Value {
        self.in_subshell(|analysis| {
            analysis.assign("PSSCRIPTROOT", Value::known(parent(&script.path)));
            analysis.in_script(script, |analysis| {
                analysis.powershell_session(&script.code, false, Some(words.into()))
            })
        })
    }

    /// `powershell …` or `pwsh …`, given the words as the calling shell passes them.
    pub(crate) fn start_powershell(&mut self, mut words: &[Value]) -> Value {
        while let [first, rest @ ..] = words
            && let Some(option) = first.text.strip_prefix(['-', '/']).filter(|it| !it.contains(['/', ' ']))
        {
            let option = option.trim_start_matches('-').to_ascii_lowercase();
            let names = |name: &str, fewest| option.len() >= fewest && name.starts_with(&option);
            let takes_value = VALUED_OPTIONS.iter().any(|(name, fewest)| names(name, *fewest));
            words = rest.get(usize::from(takes_value)..).unwrap_or_default();
            if names("encodedcommand", 1) || option == "ec" {
                self.note(Effect::Act(Act::RunDecoded));
            } else if names("command", 1) || names("file", 1) {
                break;
            }
        }
        let code = match words {
            [file, rest @ ..] if file.text.ends_with(".ps1") && !file.text.contains([' ', ';']) => {
                let script = self.script_at(&self.windows_path(file).text);
                return self.run_powershell_file(&script, rest);
            }
            [] => self.stdin(),
            [only] if only.text == "-" => self.stdin(),
            _ => Value::joined(&self.without_emptied_variables(words), " "),
        };
        self.in_subshell(|analysis| analysis.powershell_session(&code, true, None))
    }

    /// Within double quotes, bash expands `$_` and `$dir` itself, to nothing, before the Windows shell sees them. A
    /// name in capitals may be in the environment, and then what is unknown stays so.
    pub(super) fn without_emptied_variables(&self, words: &[Value]) -> Vec<Value> {
        let unescaped = self.part.match_indices('$').filter(|(at, _)| !self.part[..*at].ends_with('\\'));
        let names = unescaped.filter_map(|(at, _)| {
            self.part[at + 1..]
                .trim_start_matches('{')
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
        });
        let mut unknown = names.filter(|name| self.variable(name).text.contains(HOLE)).peekable();
        let is_unset = |name: &str| {
            !self.state.variables.contains_key(name) && (name == "_" || name.contains(char::is_lowercase))
        };
        let are_empty = unknown.peek().is_some()
            && unknown.all(is_unset)
            && !self.part.contains('`')
            && !self.state.has_unseen_assignments
            && self.written_file.is_none();
        words
            .iter()
            .map(|it| if are_empty { Value::known(&it.text.replace("\0", "")) } else { it.clone() })
            .collect()
    }

    fn powershell_session(&mut self, code: &Value, is_fresh: bool, arguments: Option<Vec<Value>>) -> Value {
        if code.is_unknown() || code.taint.download.is_some() || code.taint.is_decoded {
            return self.run_unknown_code(code);
        }
        let outer_part = self.part.clone();
        self.parses += 1;
        let functions = BTreeMap::new();
        let mut session = Session {
            analysis: self,
            code,
            functions,
            is_fresh,
            arguments,
            next_runs_anyway: true,
            has_returned: false,
        };
        let output = session.statements(&code.text);
        self.parses -= 1;
        self.part = outer_part;
        Value::joined(&output, "\n")
    }
}

impl Session<'_, '_> {
    pub(super) fn statements(&mut self, mut rest: &str) -> Objects {
        let mut output = Objects::new();
        if !self.enter(rest.len()) {
            return output;
        }
        while !rest.is_empty() && !self.has_returned && self.analysis.spend(1) {
            let start = rest;
            let (tokens, is_chained) = self.statement_tokens(&mut rest);
            let text = &start[..start.len() - rest.len()];
            if tokens.len() > 1 || self.analysis.part.is_empty() {
                self.analysis.part =
                    text[..text.floor_char_boundary(4096)].trim().trim_end_matches(';').into();
            }
            if self.analysis.parses == 1 && self.code.text.ends_with(start) {
                self.analysis.offset = self.code.text.len() - start.trim_start().len();
            }
            self.next_runs_anyway = !is_chained;
            for object in self.statement(&tokens) {
                let is_full = output.len() >= MAX_WORDS;
                match output.last_mut() {
                    Some(last) if is_full => last.taint.merge(&object.taint),
                    _ => output.push(object),
                }
            }
        }
        self.analysis.depth -= 1;
        output
    }

    /// Goes one level deeper, to read text of this length, if the limits allow it.
    fn enter(&mut self, length: usize) -> bool {
        let may_enter = self.analysis.nested(|analysis| analysis.spend(length / 32)) == Some(true);
        self.analysis.depth += usize::from(may_enter);
        may_enter
    }

    /// Takes one statement's tokens, and says whether `&&` or `||` ended it.
    fn statement_tokens<'t>(&mut self, rest: &mut &'t str) -> (Vec<Token<'t>>, bool) {
        let mut tokens = Vec::new();
        while let Some(token) =
            next_token(rest, matches!(tokens[..], [Token::Word(it)] if it.starts_with(['$', '['])))
        {
            let next = rest.trim_start_matches([' ', '\t', '\r']);
            let goes_on = matches!(tokens.last(), Some(Token::Pipe | Token::Comma | Token::Assign { .. }))
                || next.starts_with(['{', '|'])
                || matches!(tokens.last(), Some(Token::Block(_)))
                    && ["else", "catch", "finally"]
                        .iter()
                        .any(|it| next.get(..it.len()).is_some_and(|word| word.eq_ignore_ascii_case(it)));
            match token {
                Token::End if goes_on => {}
                Token::End | Token::Chain => return (tokens, token == Token::Chain),
                _ if tokens.len() >= MAX_SCRIPT_WORDS => self.analysis.exceed(Limit::Size),
                _ => tokens.push(token),
            }
            if !self.analysis.spend(1) {
                break;
            }
        }
        (tokens, false)
    }

    fn statement(&mut self, tokens: &[Token]) -> Objects {
        let keyword = if let Some(Token::Word(word)) = tokens.first() {
            word.to_ascii_lowercase()
        } else {
            String::new()
        };
        match (keyword.as_str(), tokens) {
            (_, [Token::Word(variable), Token::Assign { appends }, value @ ..]) => {
                let mut objects = if *appends { self.word(variable) } else { Objects::new() };
                if self.enter(0) {
                    objects.extend(self.statement(value));
                    self.analysis.depth -= 1;
                }
                self.assign(variable, objects);
                Objects::new()
            }
            ("if", _) => self.conditional(tokens),
            ("foreach", [_, Token::Word(head), Token::Block(body), ..]) if head.starts_with('(') => {
                let mut head = inside(head);
                let Some(Token::Word(variable)) = next_token(&mut head, false) else { return Objects::new() };
                next_token(&mut head, false);
                let objects = self.statements(head);
                self.for_each(variable, &objects, body)
            }
            ("function" | "filter", [_, Token::Word(name), parameters @ .., Token::Block(body)]) => {
                let parameters = if let [Token::Word(list)] = parameters { inside(list) } else { "" };
                self.functions.insert(name.to_ascii_lowercase(), (parameters.into(), (*body).into()));
                // Who will call a function in a file, and how, is not ours to see.
                if self.analysis.written_file.is_some() {
                    self.maybe(body);
                }
                Objects::new()
            }
            ("param", [_, Token::Word(list), ..]) => {
                self.bind_parameters(inside(list));
                Objects::new()
            }
            ("switch", [_, Token::Word(subject), Token::Block(arms)]) => self.switch(subject, arms),
            ("return" | "exit" | "throw", [_, value @ ..]) => {
                let objects = self.pipeline(value);
                self.has_returned = true;
                objects
            }
            ("while" | "for" | "do" | "try" | "switch" | "begin" | "process" | "end", _) => {
                let pieces = tokens.iter().filter_map(|token| match token {
                    Token::Block(body) => Some(*body),
                    Token::Word(head) => head.starts_with('(').then(|| inside(head)),
                    _ => None,
                });
                pieces.flat_map(|piece| self.maybe(piece)).collect()
            }
            _ => self.pipeline(tokens),
        }
    }

    /// Runs a block that may not run, so that its `return` ends nothing after it.
    pub(super) fn maybe(&mut self, body: &str) -> Objects {
        let output = self.statements(body);
        self.has_returned = false;
        output
    }

    fn conditional(&mut self, tokens: &[Token]) -> Objects {
        let (mut output, mut holds, mut is_sure) = (Objects::new(), Some(true), true);
        for token in tokens {
            match token {
                Token::Word(condition) if condition.starts_with('(') => holds = self.truth(inside(condition)),
                Token::Block(body) => {
                    match holds {
                        Some(true) if is_sure => return self.statements(body),
                        Some(false) => {}
                        _ => output.extend(self.maybe(body)),
                    }
                    is_sure &= holds.is_some();
                    holds = Some(true);
                }
                _ => {}
            }
        }
        output
    }

    /// `None` unless the condition is a known value, its negation, or a comparison of two.
    fn truth(&mut self, condition: &str) -> Option<bool> {
        let (tokens, _) = self.statement_tokens(&mut condition.trim_start_matches('!'));
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        let is_path_test = |text: &str| text.split(' ').next().is_some_and(|name| is(name, "test-path"));
        let mut known = |word: &str| {
            let is_value = word.starts_with(['$', '"', '\'']) || is_path_test(word.trim_start_matches('('));
            Some(Value::joined(&self.word(word), " ").text.to_lowercase())
                .filter(|it| is_value && !it.contains(HOLE))
        };
        let holds = match tokens[..] {
            [Token::Word(command), ..] if is_path_test(command) && !tokens.contains(&Token::Pipe) => {
                self.pipeline(&tokens).iter().any(|it| it.text == "True").then_some(true)?
            }
            [Token::Word(value)] => !known(value)?.is_empty(),
            [Token::Word(not), Token::Word(value)] if is(not, "-not") => known(value)?.is_empty(),
            [Token::Word(left), Token::Word(sign), Token::Word(right)]
                if is(sign, "-eq") || is(sign, "-ne") =>
            {
                (known(left)? == known(right)?) == is(sign, "-eq")
            }
            _ => {
                self.pipeline(&tokens);
                return None;
            }
        };
        Some(holds != condition.starts_with('!'))
    }

    fn switch(&mut self, subject: &str, mut arms: &str) -> Objects {
        let subject = Value::joined(&self.word(subject), " ").text;
        let (mut output, mut runs, mut has_matched) = (Objects::new(), true, false);
        while let Some(token) = next_token(&mut arms, false).filter(|_| self.analysis.spend(1)) {
            match token {
                Token::Word(label) if label.eq_ignore_ascii_case("default") => runs = !has_matched,
                Token::Word(label) => {
                    let is_it = Value::joined(&self.word(label), " ").text.eq_ignore_ascii_case(&subject);
                    (runs, has_matched) = (is_it || subject.contains(HOLE), has_matched || is_it);
                }
                Token::Block(body) if std::mem::replace(&mut runs, true) => output.extend(self.maybe(body)),
                _ => {}
            }
        }
        output
    }

    pub(super) fn for_each(&mut self, variable: &str, objects: &[Value], body: &str) -> Objects {
        // A loop over all that is in a folder, with a condition inside, acts only on some of it.
        let chooses =
            body.split(|it: char| !it.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case("if"));
        let mut output = Objects::new();
        for object in objects.iter().take(MAX_OBJECTS) {
            self.assign(variable, vec![if chooses { some_of(object) } else { object.clone() }]);
            output.extend(self.maybe(body).into_iter().take(MAX_OBJECTS));
        }
        output
    }

    pub(super) fn assign(&mut self, variable: &str, objects: Objects) {
        let name = variable_name(variable.rsplit('$').next().unwrap_or_default());
        // `$HOME` is read-only: the assignment fails, and the script goes on with the home folder in it.
        if name != "HOME" && name != "NULL" {
            self.analysis.assign_all(&name, objects);
        }
    }

    fn bind_parameters(&mut self, mut list: &str) {
        let mut given = self.arguments.take();
        let (mut parameters, mut is_switch) = (Vec::<(String, bool, Option<&str>)>::new(), false);
        let mut awaits_default = false;
        while let Some(token) = next_token(&mut list, true).filter(|_| self.analysis.spend(1)) {
            match (token, parameters.last_mut()) {
                (Token::Assign { .. }, _) => awaits_default = true,
                (Token::Word(word), Some(last)) if std::mem::take(&mut awaits_default) => last.2 = Some(word),
                (Token::Word(word), _) => {
                    is_switch |= word.to_ascii_lowercase().contains("[switch]");
                    if let Some(name) = word.rsplit(']').next().and_then(|it| it.strip_prefix('$')) {
                        parameters.push((variable_name(name), std::mem::take(&mut is_switch), None));
                    }
                }
                _ => {}
            }
        }
        let mut named = BTreeMap::new();
        for (name, is_switch, _) in parameters.iter().take(MAX_OBJECTS) {
            let names_it = |word: &Value| {
                word.text.strip_prefix('-').is_some_and(|it| name.starts_with(&it.to_uppercase()))
            };
            if let Some((given, at)) =
                given.as_mut().and_then(|it| it.iter().position(names_it).map(|at| (it, at)))
            {
                let end = given.len().min(at + if *is_switch { 1 } else { 2 });
                named.insert(name, given.drain(at..end).next_back());
            }
        }
        let mut positional = given.iter().flatten().cloned();
        for (name, is_switch, default) in &parameters {
            let value =
                named.remove(name).flatten().or_else(|| if *is_switch { None } else { positional.next() });
            let objects = match (value, default) {
                (Some(value), _) => vec![value],
                _ if given.is_none() => vec![Value::unknown()],
                (None, Some(default)) => self.word(default),
                (None, None) => vec![if *is_switch { Value::default() } else { Value::unknown() }],
            };
            self.analysis.assign_all(name, objects);
        }
    }

    /// `None` if the code has defined no such function.
    pub(super) fn call_function(&mut self, name: &str, arguments: &[Value]) -> Option<Objects> {
        // It is taken out while it runs, so that it cannot call itself without end.
        let (parameters, body) = self.functions.remove(name)?;
        let variables = self.analysis.state.variables.clone();
        self.arguments = Some(arguments.into());
        if !parameters.is_empty() {
            self.bind_parameters(&parameters);
        }
        let output = self.maybe(&body);
        self.analysis.state.variables = variables;
        self.functions.insert(name.to_owned(), (parameters, body));
        Some(output)
    }

    fn pipeline(&mut self, tokens: &[Token]) -> Objects {
        let mut piped = None;
        for mut stage in tokens.split(|token| *token == Token::Pipe) {
            let at = stage.iter().position(|it| matches!(it, Token::Redirect(_))).unwrap_or(stage.len());
            let redirects;
            (stage, redirects) = stage.split_at(at);
            let mut objects = match stage {
                [Token::Word(first), ..] if first.starts_with(['$', '"', '\'', '(', '[', '@', '-', '!']) => {
                    self.expression(stage)
                }
                [Token::Block(body)] => self.maybe(body),
                _ => self.command(stage, piped.take()),
            };
            for pair in redirects.windows(2) {
                let [Token::Redirect(sign), Token::Word(file)] = pair else { continue };
                let content = if sign.starts_with(['2', '3']) {
                    vec![Value::unknown()]
                } else {
                    std::mem::take(&mut objects)
                };
                let change = if sign.ends_with(">>") { Change::Append } else { Change::Redirect };
                for file in self
                    .word(file)
                    .iter()
                    .filter(|it| !it.text.is_empty() && !it.text.eq_ignore_ascii_case("nul"))
                {
                    self.analysis.write(
                        &self.analysis.windows_path(file),
                        &Value::joined(&content, "\n"),
                        change,
                    );
                }
            }
            piped = Some(objects);
        }
        piped.unwrap_or_default()
    }

    /// Lists and joined text. The result of any other operator is unknown.
    fn expression(&mut self, tokens: &[Token]) -> Objects {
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
        let word = word.strip_prefix(['@', '$']).filter(|it| it.starts_with('(')).unwrap_or(word);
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
            let (name, after) =
                member.split_at(member.find(|it: char| !it.is_alphanumeric()).unwrap_or(member.len()));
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
        let is_recursive = arguments.last().is_some_and(|it| it.text == "True");
        match name {
            "fullname" | "path" | "pspath" | "providerpath" | "tostring" | "trim" | "trimend" | "content" => {
                objects.into()
            }
            "name" => objects.iter().map(|it| it.with_text(file_name(&it.text))).collect(),
            "parent" | "directoryname" => objects.iter().map(|it| it.with_text(parent(&it.text))).collect(),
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
            written.trim_start_matches('{').get(..4).is_some_and(|it| it.eq_ignore_ascii_case("env:"));
        let objects = match (name.as_str(), self.analysis.state.variables.get(&name).cloned()) {
            (_, Some(objects)) => objects.to_vec(),
            ("TRUE", _) => vec![Value::known("True")],
            ("FALSE" | "NULL", _) => vec![Value::default()],
            ("PSITEM", _) => return self.variable("_"),
            ("HOME" | "PWD" | "PROFILE", _) => vec![self.analysis.windows_variable(&name)],
            _ if is_environment => vec![self.analysis.windows_variable(&name)],
            _ if self.is_fresh && self.is_never_set(&name) => vec![Value::default()],
            _ => vec![Value::unknown()],
        };
        self.analysis.spend(objects.iter().map(|it| 1 + it.text.len() / 16).sum());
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

/// Some of the files that a path with a wildcard at its end names.
pub(super) fn some_of(path: &Value) -> Value {
    match path.text.strip_suffix("/*").or(path.text.strip_suffix("/**")) {
        Some(folder) => Value::known(&format!("{folder}/\0")),
        None => path.clone(),
    }
}

/// The length of the name that follows a `$`.
fn variable_length(text: &str) -> usize {
    if text.starts_with('{') {
        return text.bytes().take(128).position(|it| it == b'}').map_or(0, |end| end + 1);
    }
    let length = |text: &str| text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    let first = length(text);
    match text[first..].strip_prefix(':').map(length) {
        Some(second @ 1..) if first > 0 => first + 1 + second,
        _ => first,
    }
}

/// Without its scope, as in `$env:` and `$script:`, and in capitals.
fn variable_name(written: &str) -> String {
    written.trim_matches(['{', '}']).rsplit(':').next().unwrap_or_default().to_ascii_uppercase()
}
