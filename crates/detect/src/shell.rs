//! Cuts a script into the statements that could run alone, and finds the commands in each. The text of each part
//! is kept, so that a statement can be copied into a check with its quotes.

use std::iter::Peekable;
use std::str::CharIndices;

const OPENERS: [&str; 6] = ["if", "for", "while", "until", "case", "{"];
const CLOSERS: [&str; 4] = ["fi", "done", "esac", "}"];
const JOINERS: [&str; 5] = ["then", "else", "elif", "do", "!"];
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    /// Without quotes.
    pub(crate) text: String,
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
    /// The files that its output is sent to.
    pub(crate) outputs: Vec<String>,
    /// The operator after it, such as `|`. It is empty at the end of a statement.
    pub(crate) operator: &'static str,
}

/// What stands between `&&`, `;` and line ends, outside any brackets or block.
#[derive(Debug, Default)]
pub(crate) struct Statement {
    pub(crate) text: String,
    pub(crate) commands: Vec<Command>,
    /// The commands within `$(…)` and backticks.
    pub(crate) substituted: Vec<Command>,
    pub(crate) has_block: bool,
    /// The next statement runs even if this one fails, unless the shell has `-e`.
    pub(crate) is_unchecked: bool,
}

/// One word for bash. A NUL cannot be an argument, and is dropped.
pub(crate) fn quote(text: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-./:@+,=".contains(it);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    shlex::try_quote(&text.replace('\0', "")).unwrap_or_default().into_owned()
}

pub(crate) fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" ")
}

/// `None` if a quote or block is left open, or there is a here-document.
pub(crate) fn parse(text: &str) -> Option<Vec<Statement>> {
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

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.text[self.offset()..].starts_with(token);
        if is_next {
            self.rest.nth(token.len() - 1);
        }
        is_next
    }

    fn statements(mut self) -> Option<Vec<Statement>> {
        let (mut statements, mut start, mut end) = (Vec::new(), None, 0);
        let (mut blocks, mut brackets) = (0usize, 0usize);
        let mut command = Command::default();
        loop {
            while self.take(" ") || self.take("\t") || self.take("\\\n") {}
            if self.take("#") {
                while self.rest.next_if(|(_, it)| *it != '\n').is_some() {}
            }
            let here = self.offset();
            let is_over = here == self.text.len();
            if self.take("<<") && !self.take("<") {
                return None;
            } else if let Some(arrow) =
                ["&>", "2>&", "1>&", ">&", "2>", ">", "<"].into_iter().find(|it| self.take(it))
            {
                while self.take(">") || self.take(" ") {}
                let target = self.word()?.text;
                command.outputs.extend(arrow.ends_with('>').then_some(target));
            } else if let Some(operator) = ["&&", "||", "|", ";", "\n", "&", "(", ")"]
                .into_iter()
                .find(|it| self.take(it))
                .or(is_over.then_some("\n"))
            {
                let is_continued = command.words.is_empty()
                    && self.statement.commands.last().is_some_and(|last| last.operator.starts_with('|'));
                let ends = matches!(operator, "&&" | ";" | "\n") && blocks + brackets == 0;
                if !command.words.is_empty() {
                    command.operator = if ends { "" } else { operator };
                    self.statement.commands.push(std::mem::take(&mut command));
                }
                if ends && (is_over || !is_continued) {
                    if let Some(start) = start.take() {
                        self.statement.text = self.text[start..end].to_owned();
                        self.statement.is_unchecked = operator != "&&";
                        statements.push(std::mem::take(&mut self.statement));
                    }
                    if is_over {
                        return Some(statements);
                    }
                    continue;
                } else if is_over {
                    return None;
                }
                // A pattern of a `case` ends in a bracket that nothing opened.
                brackets =
                    (brackets + usize::from(operator == "(")).saturating_sub(usize::from(operator == ")"));
                self.statement.has_block |= operator == "(";
            } else {
                let word = self.word()?;
                let is_one_of =
                    |keywords: &[&str]| command.words.is_empty() && keywords.contains(&&*word.written);
                if is_one_of(&OPENERS) || is_one_of(&CLOSERS) || is_one_of(&JOINERS) {
                    blocks = (blocks + usize::from(is_one_of(&OPENERS)))
                        .checked_sub(usize::from(is_one_of(&CLOSERS)))?;
                    self.statement.has_block = true;
                    if is_one_of(&["for", "case"]) {
                        command.words.push(Word::new(":"));
                    }
                } else {
                    command.words.push(word);
                }
            }
            start.get_or_insert(here);
            end = self.offset();
        }
    }

    fn word(&mut self) -> Option<Word> {
        let (start, mut text, mut quote) = (self.offset(), String::new(), None);
        while let Some((_, next)) =
            self.rest.next_if(|(_, it)| quote.is_some() || !" \t\n;&|()<>".contains(*it))
        {
            match (next, quote) {
                (_, Some(open)) if next == open => quote = None,
                (_, Some('\'')) => text.push(next),
                ('\'' | '"', None) => quote = Some(next),
                ('\\', _) => text.extend(self.rest.next().map(|(_, it)| it).filter(|it| *it != '\n')),
                ('`', _) => text += self.substitution('`')?,
                ('$', _) if self.take("(") => text += self.substitution(')')?,
                _ => text.push(next),
            }
        }
        quote.is_none().then_some(Word { text, written: self.text[start..self.offset()].to_owned() })
    }

    /// Returns what stands in the word for the unknown output.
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
