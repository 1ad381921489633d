//! PowerShell's statements. `expressions.rs` works out values, and `cmdlets.rs` says what commands do.
//!
//! This is simpler than our reading of bash: it keeps one state, and runs every branch in turn unless the condition
//! is known.

mod binding;
mod cmdlets;
mod expressions;
mod file_cmdlets;
mod functions;
mod launch;
mod tokens;

use std::collections::BTreeMap;

use crate::analysis::{Analysis, Script};
use crate::effect::Change;
use crate::limits::{Limit, MAX_SCRIPT_WORDS, MAX_WORDS};
use crate::places::parent;
use crate::value::{HOLE, Value};
use expressions::variable_name;
use tokens::{Token, inside, next_token};

/// A loop or a pipeline over more objects than this is followed for the first ones.
const MAX_OBJECTS: usize = 64;

/// What a command or an expression yields: text, or the paths of files.
type Objects = Vec<Value>;

/// Follows one piece of PowerShell code.
struct Session<'s, 'a> {
    analysis: &'s mut Analysis<'a>,
    code: &'s Value,
    /// The text of each function's parameters and body, by its name in lower case.
    functions: BTreeMap<String, (String, String)>,
    /// No earlier call can have set a variable, so one that the code does not set is empty.
    is_fresh: bool,
    /// What the running script or function was given, for its `param` block.
    arguments: Option<Vec<Value>>,
    /// A failure of the present statement does not keep the next from running.
    next_runs_anyway: bool,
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
    fn statements(&mut self, mut rest: &str) -> Objects {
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
            if self.analysis.parses == 1 && self.is_rest_of_code(start) {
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

    /// Whether `text` is the end of the whole code, and not of a block or a string within it.
    fn is_rest_of_code(&self, text: &str) -> bool {
        // Comparing the text itself for each statement would take quadratic time.
        text.as_bytes().as_ptr_range().end == self.code.text.as_bytes().as_ptr_range().end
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
            let continues = matches!(tokens.last(), Some(Token::Pipe | Token::Comma | Token::Assign { .. }))
                || next.starts_with(['{', '|'])
                || matches!(tokens.last(), Some(Token::Block(_)))
                    && ["else", "catch", "finally"].iter().any(|keyword| {
                        next.get(..keyword.len()).is_some_and(|word| word.eq_ignore_ascii_case(keyword))
                    });
            match token {
                Token::End if continues => {}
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
                // We cannot see who will call a function in a file that is being written, so assume that someone
                // does.
                if self.analysis.written_file.is_some() {
                    self.run_optional_block(body);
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
                pieces.flat_map(|piece| self.run_optional_block(piece)).collect()
            }
            _ => self.pipeline(tokens),
        }
    }

    /// Runs a block that may not run, so that its `return` ends nothing after it.
    fn run_optional_block(&mut self, body: &str) -> Objects {
        let output = self.statements(body);
        self.has_returned = false;
        output
    }

    fn conditional(&mut self, tokens: &[Token]) -> Objects {
        let (mut output, mut holds, mut is_sure) = (Objects::new(), Some(true), true);
        for token in tokens {
            match token {
                Token::Word(condition) if condition.starts_with('(') => {
                    holds = self.condition_value(inside(condition));
                }
                Token::Block(body) => {
                    match holds {
                        Some(true) if is_sure => return self.statements(body),
                        Some(false) => {}
                        _ => output.extend(self.run_optional_block(body)),
                    }
                    is_sure &= holds.is_some();
                    holds = Some(true);
                }
                _ => {}
            }
        }
        output
    }

    /// Whether a condition holds. `None` unless it is a known value, its negation, or a comparison of two.
    fn condition_value(&mut self, condition: &str) -> Option<bool> {
        let (tokens, _) = self.statement_tokens(&mut condition.trim_start_matches('!'));
        let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
        let is_path_test = |text: &str| text.split(' ').next().is_some_and(|name| is(name, "test-path"));
        let mut known = |word: &str| {
            let is_value = word.starts_with(['$', '"', '\'']) || is_path_test(word.trim_start_matches('('));
            Some(Value::joined(&self.word(word), " ").text.to_lowercase())
                .filter(|value| is_value && !value.contains(HOLE))
        };
        let holds = match tokens[..] {
            [Token::Word(command), ..] if is_path_test(command) && !tokens.contains(&Token::Pipe) => {
                if !self.pipeline(&tokens).iter().any(|result| result.text == "True") {
                    return None;
                }
                true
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
                    let is_match = Value::joined(&self.word(label), " ").text.eq_ignore_ascii_case(&subject);
                    (runs, has_matched) = (is_match || subject.contains(HOLE), has_matched || is_match);
                }
                Token::Block(body) if std::mem::replace(&mut runs, true) => {
                    output.extend(self.run_optional_block(body));
                }
                _ => {}
            }
        }
        output
    }

    fn for_each(&mut self, variable: &str, objects: &[Value], body: &str) -> Objects {
        // A loop over all that is in a folder, with a condition inside, acts only on some of it.
        let chooses = body
            .split(|character: char| !character.is_alphanumeric())
            .any(|word| word.eq_ignore_ascii_case("if"));
        let mut output = Objects::new();
        for object in objects.iter().take(MAX_OBJECTS) {
            self.assign(variable, vec![if chooses { some_files_of(object) } else { object.clone() }]);
            output.extend(self.run_optional_block(body).into_iter().take(MAX_OBJECTS));
        }
        output
    }

    fn assign(&mut self, variable: &str, objects: Objects) {
        let name = variable_name(variable.rsplit('$').next().unwrap_or_default());
        // `$HOME` is read-only: the assignment fails, and the script goes on with the home folder in it.
        if name != "HOME" && name != "NULL" {
            self.analysis.assign_all(&name, objects);
        }
    }

    fn pipeline(&mut self, tokens: &[Token]) -> Objects {
        let mut piped = None;
        for mut stage in tokens.split(|token| *token == Token::Pipe) {
            let at =
                stage.iter().position(|token| matches!(token, Token::Redirect(_))).unwrap_or(stage.len());
            let redirects;
            (stage, redirects) = stage.split_at(at);
            let mut objects = match stage {
                [Token::Word(first), ..] if first.starts_with(['$', '"', '\'', '(', '[', '@', '-', '!']) => {
                    self.expression(stage)
                }
                [Token::Block(body)] => self.run_optional_block(body),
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
                for file in self.word(file) {
                    if !file.text.is_empty() && !file.text.eq_ignore_ascii_case("nul") {
                        let path = self.analysis.windows_path(&file);
                        self.analysis.write(&path, &Value::joined(&content, "\n"), change);
                    }
                }
            }
            piped = Some(objects);
        }
        piped.unwrap_or_default()
    }
}

/// Some of the files that a path with a wildcard at its end names.
fn some_files_of(path: &Value) -> Value {
    match path.text.strip_suffix("/*").or(path.text.strip_suffix("/**")) {
        Some(folder) => Value::known(&format!("{folder}/{HOLE}")),
        None => path.clone(),
    }
}
