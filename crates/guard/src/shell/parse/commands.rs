//! Parses lists, pipelines, simple commands, and compound commands such as `if` and `case`.

use std::rc::Rc;

use super::{ParseError, Parsed, Parser, starts_with_assignment};
use crate::shell::ast::{Arm, Command, Ending, Kind, Parameter, Part, Pipeline, Script, Word, literal};

/// Keywords that end a list of commands. The caller that opened the list checks that it is the right one.
const CLOSING_KEYWORDS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

impl Parser<'_> {
    pub(super) fn line(&mut self, script: &mut Script) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if self.peek().is_none() || self.eat("\n") {
                return self.read_here_documents();
            }
            self.statement(script)?;
        }
    }

    /// Statements up to a closing word or bracket, which is left for the caller.
    fn list(&mut self) -> Parsed<Script> {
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

    /// The script inside `$(…)`. Bodies that the outer line awaits start only after that line.
    pub(super) fn substitution(&mut self) -> Parsed<Script> {
        let outer = std::mem::take(&mut self.pending);
        let script = self.nested(Self::list)?;
        self.pending.splice(..0, outer);
        self.expect(")").map(|()| script)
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
}
