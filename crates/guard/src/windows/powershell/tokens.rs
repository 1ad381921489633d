//! Splits PowerShell into tokens. Strings and brackets stay whole, and are read when they are evaluated.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Word(&'t str),
    /// What stands within braces.
    Block(&'t str),
    Comma,
    /// `=`, or `+=` if it appends.
    Assign {
        appends: bool,
    },
    /// `>` or `>>`, with the number of a stream before it, if any.
    Redirect(&'t str),
    Pipe,
    /// `&&` or `||`.
    Chain,
    /// `;` or a line's end.
    End,
}

/// Takes the next token from `rest`. `follows_variable` says that an `=` here would assign.
pub(super) fn next_token<'t>(rest: &mut &'t str, follows_variable: bool) -> Option<Token<'t>> {
    loop {
        *rest = rest.trim_start_matches(|character: char| character != '\n' && character.is_whitespace());
        let skipped = if rest.starts_with("`\n") {
            2
        } else if rest.starts_with("`\r\n") {
            3
        } else if rest.starts_with('#') || rest.starts_with("<#") {
            comment_length(rest)
        } else {
            break;
        };
        *rest = &rest[skipped..];
    }
    let text = *rest;
    let stream =
        usize::from(text.starts_with(|character: char| character.is_ascii_digit() || character == '*'));
    let (token, length) = match text.chars().next()? {
        _ if text.starts_with("&&") || text.starts_with("||") => (Token::Chain, 2),
        ';' | '\n' | ')' | '}' => (Token::End, 1),
        '|' => (Token::Pipe, 1),
        ',' => (Token::Comma, 1),
        '&' => (Token::Word("&"), 1),
        '=' if follows_variable => (Token::Assign { appends: false }, 1),
        '+' if follows_variable && text.starts_with("+=") => (Token::Assign { appends: true }, 2),
        '{' => {
            let length = piece_length(text);
            (Token::Block(inside(&text[..length])), length)
        }
        _ if text[stream..].starts_with('>') => {
            let length = stream
                + [">&1", ">>", ">"].iter().find(|operator| text[stream..].starts_with(**operator))?.len();
            (Token::Redirect(&text[..length]), length)
        }
        _ => {
            let length = word_length(text);
            (Token::Word(&text[..length]), length)
        }
    };
    *rest = &text[length..];
    Some(token)
}

fn word_length(text: &str) -> usize {
    let is_expression = text.starts_with(['$', '[']);
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let mut at = 0;
    while let Some(next) = text[at..].chars().next() {
        let is_assignment = is_expression && (next == '=' || text[at..].starts_with("+="));
        let opens_block = next == '{' && !text[..at].ends_with(['$', '@']);
        // As in `if($x)`.
        let ends_keyword = next == '(' && at == letters;
        if at > 0
            && (next.is_whitespace()
                || ",|;)}>&".contains(next)
                || is_assignment
                || opens_block
                || ends_keyword)
        {
            break;
        }
        let is_first_string = at == 0 && matches!(next, '"' | '\'');
        at += piece_length(&text[at..]);
        // A string ends its word. So `"rd \"C:\a\""` is two, the first of which ends in a lone backslash.
        if is_first_string && !text[at..].starts_with('.') {
            break;
        }
    }
    at
}

/// The length of the string, the bracket, the escape or the character that the text starts with.
pub(super) fn piece_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if let [b'@', quote @ (b'\'' | b'"'), b'\n' | b'\r', ..] = bytes {
        return text.find(&format!("\n{}@", char::from(*quote))).map_or(text.len(), |end| end + 3);
    }
    // The signs that will close what is open, the innermost last.
    let (mut open, mut at) = (Vec::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (open.last(), byte) {
            (Some(&quote @ (b'\'' | b'"')), _) if quote == byte && bytes.get(at) == Some(&quote) => at += 1,
            (Some(&closer), _) if closer == byte => {
                open.pop();
            }
            (Some(b'\''), _) => {}
            (_, b'`') => at += 1,
            (Some(b'"'), b'$') if bytes.get(at) == Some(&b'(') => {
                open.push(b')');
                at += 1;
            }
            (Some(b'"'), _) => {}
            (Some(_), b'#') if bytes[at - 2].is_ascii_whitespace() => {
                at += comment_length(&text[at - 1..]) - 1;
            }
            (_, b'\'' | b'"') => open.push(byte),
            (_, b'(') => open.push(b')'),
            (_, b'{') => open.push(b'}'),
            (_, b'[') if at == 1 && text.bytes().take(128).any(|next| next == b']') => open.push(b']'),
            _ => {}
        }
        if open.is_empty() {
            break;
        }
    }
    text.ceil_char_boundary(at)
}

/// A string or a bracket without its first and last signs.
pub(super) fn inside(piece: &str) -> &str {
    let rest = &piece[1..];
    rest.strip_suffix(['"', '\'', ')', '}', ']']).unwrap_or(rest)
}

fn comment_length(text: &str) -> usize {
    let end = if text.starts_with('<') { text.find("#>").map(|end| end + 2) } else { text.find('\n') };
    end.unwrap_or(text.len())
}
