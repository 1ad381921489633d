//! Helps `serde_json`, which takes only standard JSON, to read a file that a person may have edited.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::{Position, Problem, Source};

/// What a file may have besides standard JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Allowed {
    Comments,
    CommentsAndTrailingCommas,
}

/// Replaces what is allowed with spaces, so that everything else keeps its line and column.
pub(crate) fn blank_out(text: &str, allowed: Allowed) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut blank = |range: Range<usize>| {
        for byte in bytes[range].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    };
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut last_comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => blank(range),
            Token::Comma if allowed == Allowed::CommentsAndTrailingCommas => last_comma = Some(range),
            Token::CloseBrace | Token::CloseBracket => blank(last_comma.take().unwrap_or_default()),
            _ => last_comma = None,
        }
    }
    String::from_utf8(bytes).expect("only whole characters were replaced")
}

/// The problem for a syntax error in `source`. `kind` is the kind of JSON that it is not, such as "valid".
pub(crate) fn syntax_error(source: &Source, error: &serde_json::Error, kind: &str, hint: String) -> Problem {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    let at = Position { line: error.line(), column: error.column() };
    source.error(at, format!("this is not {kind} JSON: {cause}"), hint)
}
