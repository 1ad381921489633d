//! Splits a script into the statements that could run alone, and finds the commands in each. The original text of
//! each part is kept, so that a statement can be copied into a check with its quotes.

use std::iter::Peekable;
use std::str::CharIndices;

use crate::limits::MAX_SCRIPT_BYTES;

const OPENERS: [&str; 6] = ["if", "for", "while", "until", "case", "{"];
const CLOSERS: [&str; 4] = ["fi", "done", "esac", "}"];
const JOINERS: [&str; 5] = ["then", "else", "elif", "do", "!"];
/// In these two lists, a token comes before any token that it starts with.
const REDIRECTIONS: [&str; 7] = ["&>", "2>&", "1>&", ">&", "2>", ">", "<"];
const OPERATORS: [&str; 8] = ["&&", "||", "|", ";", "\n", "&", "(", ")"];
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    /// The word without its quotes.
    pub(crate) text: String,
    /// The word as the script has it.
    pub(crate) written: String,
}

impl Word {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), written: quote(text) }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    pub(crate) words: Vec<Word>,
    /// The files that the command's output is redirected to.
    pub(crate) outputs: Vec<String>,
    /// The operator after the command, such as `|`. It is empty at the end of a statement.
    pub(crate) operator: &'static str,
}

/// The text between `&&`, `;` and line ends, outside any brackets or block.
#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub(crate) text: String,
    pub(crate) commands: Vec<Command>,
    /// The commands within `$(…)` and backticks.
    pub(crate) substituted: Vec<Command>,
    pub(crate) has_block: bool,
    /// The next statement runs even if this one fails, unless the shell has `-e`.
    pub(crate) ignores_status: bool,
}

/// Quotes `text` as one word for bash. A NUL cannot be in an argument, and is dropped.
pub(crate) fn quote(text: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-./:@+,=".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

pub(crate) fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" ")
}

/// `None` if the script is too long, leaves a quote or a block open, or has a here-document.
pub(crate) fn parse(text: &str) -> Option<Vec<Statement>> {
    if text.len() > MAX_SCRIPT_BYTES {
        return None;
    }
    Parser::new(text, 0).statements()
}

struct Parser<'a> {
    text: &'a str,
    rest: Peekable<CharIndices<'a>>,
    nesting: usize,
    statement: Statement,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, nesting: usize) -> Self {
        Self { text, rest: text.char_indices().peekable(), nesting, statement: Statement::default() }
    }

    fn offset(&mut self) -> usize {
        self.rest.peek().map_or(self.text.len(), |(offset, _)| *offset)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.text[self.offset()..].starts_with(token);
        if is_next {
            self.rest.nth(token.len() - 1);
        }
        is_next
    }

    /// Skips the first of `tokens` that comes next, and returns it.
    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    fn skip_spaces_and_comment(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.eat("#") {
            while self.rest.next_if(|(_, character)| *character != '\n').is_some() {}
        }
    }

    /// Reads a word into `command`, or a keyword that changes the number of open `blocks`.
    fn word_or_keyword(&mut self, command: &mut Command, blocks: &mut usize) -> Option<()> {
        let word = self.word()?;
        let keyword = if command.words.is_empty() { word.written.as_str() } else { "" };
        if OPENERS.contains(&keyword) {
            *blocks += 1;
        } else if CLOSERS.contains(&keyword) {
            *blocks = blocks.checked_sub(1)?;
        } else if !JOINERS.contains(&keyword) {
            command.words.push(word);
            return Some(());
        }
        self.statement.has_block = true;
        if matches!(keyword, "for" | "case") {
            // The words that follow are not a command, so make them the arguments of one that does nothing.
            command.words.push(Word::new(":"));
        }
        Some(())
    }

    fn statements(mut self) -> Option<Vec<Statement>> {
        let (mut statements, mut start, mut end) = (Vec::new(), None, 0);
        let (mut blocks, mut brackets) = (0usize, 0usize);
        let mut command = Command::default();
        loop {
            self.skip_spaces_and_comment();
            let here = self.offset();
            let is_at_end = here == self.text.len();
            if self.eat("<<") && !self.eat("<") {
                return None;
            } else if let Some(arrow) = self.eat_any(&REDIRECTIONS) {
                while self.eat(">") || self.eat(" ") {}
                let target = self.word()?.text;
                if arrow.ends_with('>') {
                    command.outputs.push(target);
                }
            } else if let Some(operator) = self.eat_any(&OPERATORS).or(is_at_end.then_some("\n")) {
                let is_continued = command.words.is_empty()
                    && self.statement.commands.last().is_some_and(|last| last.operator.starts_with('|'));
                let ends_statement = matches!(operator, "&&" | ";" | "\n") && blocks + brackets == 0;
                if !command.words.is_empty() {
                    command.operator = if ends_statement { "" } else { operator };
                    self.statement.commands.push(std::mem::take(&mut command));
                }
                if ends_statement && (is_at_end || !is_continued) {
                    if let Some(start) = start.take() {
                        self.statement.text = self.text[start..end].to_owned();
                        self.statement.ignores_status = operator != "&&";
                        statements.push(std::mem::take(&mut self.statement));
                    }
                    if is_at_end {
                        return Some(statements);
                    }
                    continue;
                } else if is_at_end {
                    return None;
                }
                if operator == "(" {
                    brackets += 1;
                    self.statement.has_block = true;
                } else if operator == ")" {
                    // A pattern of a `case` ends in a bracket that nothing opened.
                    brackets = brackets.saturating_sub(1);
                }
            } else {
                self.word_or_keyword(&mut command, &mut blocks)?;
            }
            start.get_or_insert(here);
            end = self.offset();
        }
    }

    fn word(&mut self) -> Option<Word> {
        let (start, mut text, mut quote) = (self.offset(), String::new(), None);
        while let Some((_, next)) =
            self.rest.next_if(|(_, character)| quote.is_some() || !" \t\n;&|()<>".contains(*character))
        {
            match (next, quote) {
                (_, Some(open)) if next == open => quote = None,
                (_, Some('\'')) => text.push(next),
                ('\'' | '"', None) => quote = Some(next),
                ('\\', _) => {
                    text.extend(
                        self.rest.next().map(|(_, character)| character).filter(|escaped| *escaped != '\n'),
                    );
                }
                ('`', _) => text += self.substitution('`')?,
                ('$', _) if self.eat("(") => text += self.substitution(')')?,
                _ => text.push(next),
            }
        }
        quote.is_none().then_some(Word { text, written: self.text[start..self.offset()].to_owned() })
    }

    /// Parses a command substitution, and returns a placeholder for its unknown output.
    fn substitution(&mut self, closer: char) -> Option<&'static str> {
        let (start, mut brackets, mut quote) = (self.offset(), 0, None);
        let end = loop {
            match self.rest.next()? {
                (_, next) if quote.is_some() => quote = quote.filter(|open| *open != next),
                (end, next) if next == closer && brackets == 0 => break end,
                (_, next @ ('\'' | '"')) => quote = Some(next),
                (_, '(') => brackets += 1,
                (_, ')') => brackets -= 1,
                _ => {}
            }
        };
        if self.nesting == MAX_NESTING {
            return None;
        }
        for inner in Parser::new(&self.text[start..end], self.nesting + 1).statements()? {
            self.statement.substituted.extend(inner.commands.into_iter().chain(inner.substituted));
        }
        Some("$_")
    }
}
