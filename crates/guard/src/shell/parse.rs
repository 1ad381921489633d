//! Parses bash's grammar in one pass, without backtracking. `words.rs` has the rules within a word.

use std::cell::OnceCell;
use std::rc::Rc;

use super::ast::{
    Arm, Command, Ending, Kind, Parameter, Part, Pipeline, Redirect, Script, Target, Word, literal,
};
use crate::limits::{MAX_NESTING, MAX_SCRIPT_WORDS};

/// Keywords that end a list of commands. The caller that opened the list checks that it is the right one.
const CLOSING_KEYWORDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParseError {
    Syntax,
    TooDeep,
    TooLong,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// A here-document whose `<<` has been read. Its body starts on the next line.
struct PendingHereDocument {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) depth: usize,
    pending: Vec<PendingHereDocument>,
    pub(super) words: usize,
}

/// Returns the complete lines that parse, which bash would run, and the first error with the offset of its line.
pub(super) fn parse(text: &str, depth: usize) -> (Script, Option<(ParseError, usize)>) {
    Parser::new(text, depth).lines()
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, depth: usize) -> Self {
        Self { text, at: 0, depth, pending: Vec::new(), words: 0 }
    }

    /// A parser for text within this one's, whose words count towards the same limit.
    pub(super) fn inner<'i>(&self, text: &'i str) -> Parser<'i> {
        Parser { words: self.words, ..Parser::new(text, self.depth) }
    }

    pub(super) fn lines(&mut self) -> (Script, Option<(ParseError, usize)>) {
        let mut script = Script::new();
        while self.at < self.text.len() {
            let (start, complete) = (self.at, script.len());
            if let Err(error) = self.line(&mut script) {
                script.truncate(complete);
                return (script, Some((error, start)));
            }
        }
        (script, None)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(ParseError::Syntax) }
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(ParseError::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn count_word(&mut self) -> Parsed<()> {
        self.words += 1;
        if self.words > MAX_SCRIPT_WORDS { Err(ParseError::TooLong) } else { Ok(()) }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_here_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn sees_keyword(&self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword);
        after.is_some_and(|after| after.bytes().next().is_none_or(|next| b" \t\n;&|()<>".contains(&next)))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(ParseError::Syntax) }
    }

    fn line(&mut self, script: &mut Script) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if self.peek().is_none() || self.eat("\n") {
                return self.read_here_documents();
            }
            self.statement(script)?;
        }
    }

    /// Statements up to a closing word or bracket, which is left for the caller.
    pub(super) fn list(&mut self) -> Parsed<Script> {
        let mut script = Script::new();
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';'))
                || CLOSING_KEYWORDS.iter().any(|keyword| self.sees_keyword(keyword))
            {
                return Ok(script);
            }
            self.statement(&mut script)?;
        }
    }

    fn statement(&mut self, script: &mut Script) -> Parsed<()> {
        loop {
            let mut pipeline = self.pipeline()?;
            let endings = [("&&", Ending::And), ("||", Ending::Or), ("&", Ending::Background)];
            let ending = endings
                .into_iter()
                .find(|(token, _)| self.eat(token))
                .map_or(Ending::Plain, |(_, ending)| ending);
            pipeline.ending = ending;
            script.push(pipeline);
            if ending == Ending::Plain && !self.rest().starts_with(";;") && !self.rest().starts_with(";&") {
                self.eat(";");
            }
            if matches!(ending, Ending::Plain | Ending::Background) {
                return Ok(());
            }
            self.skip_lines()?;
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let offset = self.at;
        let mut is_negated = false;
        loop {
            if self.eat_keyword("!") {
                is_negated = !is_negated;
            } else if !self.eat_keyword("coproc") && !self.eat_time() {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline {
            commands,
            ending: Ending::Plain,
            is_negated,
            source: self.text[offset..self.at].trim().into(),
            offset,
        })
    }

    fn eat_time(&mut self) -> bool {
        let found = self.eat_keyword("time");
        while found && (self.eat_keyword("-p") || self.eat_keyword("--")) {}
        found
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let Some(kind) = self.nested(Self::compound)? else { return self.simple() };
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(Command { kind, redirects })
    }

    fn compound(&mut self) -> Parsed<Option<Kind>> {
        Ok(Some(if self.sees_arithmetic() {
            Kind::Arithmetic(self.arithmetic()?)
        } else if self.eat("(") {
            let script = self.list()?;
            self.expect(")")?;
            Kind::Subshell(script)
        } else if self.eat_keyword("{") {
            Kind::Group(self.list_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") {
            Kind::While { condition: self.list_until("do")?, body: self.list_until("done")?, is_until: false }
        } else if self.eat_keyword("until") {
            Kind::While { condition: self.list_until("do")?, body: self.list_until("done")?, is_until: true }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.word()?;
            self.eat_parentheses();
            self.function(&name)?
        } else {
            return Ok(None);
        }))
    }

    fn list_until(&mut self, closer: &str) -> Parsed<Script> {
        let script = self.list()?;
        self.expect_keyword(closer).map(|()| script)
    }

    fn conditional(&mut self) -> Parsed<Kind> {
        let mut clauses = vec![(self.list_until("then")?, self.list()?)];
        while self.eat_keyword("elif") {
            clauses.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { Script::new() };
        self.expect_keyword("fi").map(|()| Kind::If { clauses, otherwise })
    }

    fn for_loop(&mut self) -> Parsed<Kind> {
        self.skip_blanks();
        let (variable, values) = if self.sees_arithmetic() {
            (String::new(), vec![vec![Part::Arithmetic(self.arithmetic()?)]])
        } else {
            let variable = literal(&self.word()?).ok_or(ParseError::Syntax)?;
            self.skip_lines()?;
            let arguments = Parameter { name: "@".to_owned(), ..Parameter::default() };
            let mut values = vec![vec![Part::Parameter { parameter: arguments, quoted: true }]];
            if self.eat_keyword("in") {
                values.clear();
                while self.sees_word() {
                    values.push(self.word()?);
                }
            }
            (variable, values)
        };
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let closer = if self.eat_keyword("{") { "}" } else { self.expect_keyword("do").map(|()| "done")? };
        Ok(Kind::For { variable, values, body: self.list_until(closer)? })
    }

    fn case(&mut self) -> Parsed<Kind> {
        self.skip_blanks();
        let subject = self.word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Kind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = Vec::new();
            while self.sees_word() || self.eat("|") && self.sees_word() {
                patterns.push(self.word()?);
            }
            self.expect(")")?;
            let body = self.list()?;
            let continues = self.eat(";;&") || self.eat(";&");
            if !continues && !self.eat(";;") && !self.sees_keyword("esac") {
                return Err(ParseError::Syntax);
            }
            arms.push(Arm { patterns, body, continues });
        }
    }

    /// Within `[[ ]]` the shell's operators are the test's own.
    fn test(&mut self) -> Parsed<Kind> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Kind::Test(words));
            } else if self.sees_word() {
                words.push(self.word()?);
            } else {
                self.count_word()?;
                let operator = char::from(self.peek().ok_or(ParseError::Syntax)?);
                words.push(vec![Part::Text { text: operator.to_string(), quoted: true }]);
                self.at += 1;
            }
        }
    }

    fn eat_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let Some(inside) = self.rest().strip_prefix('(') else { return false };
        let Some(after) = inside.trim_start_matches([' ', '\t']).strip_prefix(')') else { return false };
        self.at = self.text.len() - after.len();
        true
    }

    fn function(&mut self, name: &Word) -> Parsed<Kind> {
        self.skip_lines()?;
        Ok(Kind::Function {
            name: literal(name).ok_or(ParseError::Syntax)?,
            body: Rc::new(self.nested(Self::command)?),
        })
    }

    pub(super) fn sees_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|next| !b"\n;&|()<>".contains(&next)) || self.sees_process_substitution()
    }

    fn simple(&mut self) -> Parsed<Command> {
        if CLOSING_KEYWORDS.iter().any(|closer| self.sees_keyword(closer)) {
            return Err(ParseError::Syntax);
        }
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if self.sees_word() {
                let assigns = words.is_empty() && starts_with_assignment(self.rest());
                let word = self.word()?;
                if assigns { assignments.push(word) } else { words.push(word) }
            } else if words.len() == 1 && self.eat_parentheses() {
                return Ok(Command { kind: self.function(&words[0])?, redirects });
            } else if self.peek() == Some(b'(')
                || assignments.is_empty() && words.is_empty() && redirects.is_empty()
            {
                return Err(ParseError::Syntax);
            } else {
                return Ok(Command { kind: Kind::Simple { assignments, words }, redirects });
            }
        }
    }

    fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        self.skip_blanks();
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.rest().split_at(digits);
        let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
        let Some(operator) = operator.filter(|operator| operator.len() > 1 || !rest[1..].starts_with('('))
        else {
            return Ok(None);
        };
        self.at += digits + operator.len();
        if !self.sees_word() {
            return Err(ParseError::Syntax);
        }
        let (start, word) = (self.at, self.word()?);
        let target = match operator {
            "<<<" => Target::HereString(word),
            "<<" | "<<-" => {
                let (written, body) = (&self.text[start..self.at], Rc::new(OnceCell::new()));
                self.pending.push(PendingHereDocument {
                    delimiter: literal(&word).unwrap_or_else(|| written.replace(['\'', '"'], "")),
                    expands: !written.contains(['\'', '"', '\\']),
                    strips_tabs: operator == "<<-",
                    body: body.clone(),
                });
                Target::HereDocument(body)
            }
            "<&" | ">&" => Target::Duplicate { word, is_input: operator == "<&" },
            "<>" => Target::ReadWrite(word),
            "<" => Target::Read(word),
            ">>" | "&>>" => Target::Append(word),
            _ => Target::Write(word),
        };
        Ok(Some(Redirect { descriptor: number.parse().ok(), target }))
    }

    /// A here-document that never ends takes the rest of the text, as in bash.
    fn read_here_documents(&mut self) -> Parsed<()> {
        for pending in std::mem::take(&mut self.pending) {
            let mut body = String::new();
            for whole in self.rest().split_inclusive('\n') {
                let line = if pending.strips_tabs { whole.trim_start_matches('\t') } else { whole };
                match line.strip_prefix(&pending.delimiter) {
                    Some("" | "\n") => self.at += whole.len(),
                    Some(after) if after.starts_with(')') && self.depth > 0 => {
                        self.at += whole.len() - after.len();
                    }
                    _ => {
                        self.at += whole.len();
                        body += line;
                        continue;
                    }
                }
                break;
            }
            let word = if pending.expands {
                self.here_document(&body)?
            } else {
                vec![Part::Text { text: body, quoted: true }]
            };
            pending.body.get_or_init(|| word);
        }
        Ok(())
    }

    /// The script inside `$(…)`. Bodies that the outer line awaits start only after that line.
    pub(super) fn substitution(&mut self) -> Parsed<Script> {
        let outer = std::mem::take(&mut self.pending);
        let script = self.nested(Self::list)?;
        self.pending.splice(..0, outer);
        self.expect(")").map(|()| script)
    }
}

pub(super) fn name_length(text: &str) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.starts_with(|first: char| first.is_ascii_digit()) { 0 } else { length }
}

pub(super) fn starts_with_assignment(text: &str) -> bool {
    let (name, mut rest) = text.split_at(name_length(text));
    if rest.starts_with('[') {
        rest = rest.find([']', ' ', '\n']).and_then(|end| rest[end..].strip_prefix(']')).unwrap_or_default();
    }
    !name.is_empty() && (rest.starts_with('=') || rest.starts_with("+="))
}
