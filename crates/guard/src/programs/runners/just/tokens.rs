//! Splits a justfile's lines into tokens.

/// Splits text into names, punctuation and strings. Strings keep their quotes.
pub(super) fn tokens(text: &str) -> Vec<String> {
    let is_in_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' | '`' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if is_in_name(first) => rest.find(|character| !is_in_name(character)).unwrap_or(rest.len()),
            _ if [":=", "==", "!=", "=~", "&&"].iter().any(|sign| rest.starts_with(sign)) => 2,
            _ => first.len_utf8(),
        };
        if first != '#' && first != '\\' {
            tokens.push(rest[..length].to_owned());
        }
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Consumes the next token if it is `token`, and returns whether it did.
pub(super) fn take_token(rest: &mut &[String], token: &str) -> bool {
    let is_next = rest.first().is_some_and(|first| first == token);
    *rest = &rest[usize::from(is_next)..];
    is_next
}

pub(super) fn unquoted(token: &str) -> &str {
    token.chars().next().map_or(token, |quote| token.trim_matches(quote))
}
