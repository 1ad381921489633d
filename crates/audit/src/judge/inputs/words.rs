//! Splits a line of shell into commands, provided that no word needs expansion.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Default)]
pub(super) struct Command {
    pub(super) words: Vec<String>,
    /// The files that `<` feeds to it.
    pub(super) redirected: Vec<String>,
}

type Text<'a> = Peekable<Chars<'a>>;

/// `None` if the shell would fill anything in: a variable, a wildcard, braces, `~` or another command's output.
pub(super) fn commands(line: &str) -> Option<Vec<Command>> {
    let (mut text, mut commands) = (line.chars().peekable(), vec![Command::default()]);
    while let Some(&next) = text.peek() {
        match next {
            ' ' | '\t' => {
                text.next();
            }
            ';' | '|' | '&' | '\n' | '(' | ')' => {
                text.next();
                commands.push(Command::default());
            }
            '<' | '>' => {
                text.next();
                while text.next_if(|sign| next == '>' && ">&".contains(*sign)).is_some() {}
                while text.next_if_eq(&' ').is_some() {}
                let file = word(&mut text).filter(|file| !file.is_empty())?;
                if next == '<' {
                    commands.last_mut()?.redirected.push(file);
                }
            }
            _ => {
                let word = word(&mut text)?;
                let is_descriptor = word.parse::<u8>().is_ok() && matches!(text.peek(), Some('<' | '>'));
                if !is_descriptor {
                    commands.last_mut()?.words.push(word);
                }
            }
        }
    }
    Some(commands)
}

fn word(text: &mut Text) -> Option<String> {
    let mut word = String::new();
    while let Some(character) = text.next_if(|character| !" \t\n;|&()<>".contains(*character)) {
        match character {
            '\'' => loop {
                match text.next()? {
                    '\'' => break,
                    other => word.push(other),
                }
            },
            '"' => double_quoted(text, &mut word)?,
            '\\' => word.push(text.next().filter(|escaped| *escaped != '\n')?),
            '[' if word.is_empty() && text.peek() == Some(&' ') => word.push(character),
            '~' | '#' | '=' if word.is_empty() && text.peek() != Some(&' ') => return None,
            '~' | '#' if word.is_empty() || word.ends_with('=') => return None,
            '*' | '?' | '[' | '{' | '$' | '`' => return None,
            _ => word.push(character),
        }
    }
    Some(word)
}

fn double_quoted(text: &mut Text, word: &mut String) -> Option<()> {
    loop {
        match text.next()? {
            '"' => return Some(()),
            '`' => return None,
            '$' if !matches!(text.peek(), Some('"' | '|' | ')' | ' ' | '/')) => return None,
            '\\' if text.peek() == Some(&'\n') => return None,
            '\\' => word.push(text.next_if(|escaped| "\"\\$`".contains(*escaped)).unwrap_or('\\')),
            other => word.push(other),
        }
    }
}
