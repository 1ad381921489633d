//! Quotes untrusted text as a JSON string on one line, so that it cannot imitate another line or a tag.

const GAP: &str = "[…]";

/// Which part of a text that is too long is kept.
#[derive(Clone, Copy)]
pub(super) enum Keep {
    BothEnds,
    End,
    /// Keeps a short start too, because a failure may begin with its exit code or its cause.
    MostlyEnd,
}

/// `text` in quotes, cut so that what is kept takes at most `room` bytes in a request.
pub(super) fn quoted(text: &str, room: usize, keep: Keep) -> String {
    let text = text.trim();
    if fitting_bytes(text.chars(), room) == text.len() {
        return format!("\"{}\"", escaped(text));
    }
    let room_for_start = match keep {
        Keep::BothEnds => room / 2,
        Keep::End => 0,
        Keep::MostlyEnd => room / 4,
    };
    let start = &text[..fitting_bytes(text.chars(), room_for_start)];
    let end = &text[text.len() - fitting_bytes(text.chars().rev(), room - room_for_start)..];
    format!("\"{}{GAP}{}\"", escaped(start), escaped(end))
}

/// The size of `text` in the JSON of a request to a model, which escapes it once more.
pub(crate) fn sent_bytes(text: &str) -> usize {
    serde_json::Value::from(text).to_string().len() - "\"\"".len()
}

/// The length of as many of these characters as fit into `room` once they are quoted and sent.
fn fitting_bytes(characters: impl Iterator<Item = char>, mut room: usize) -> usize {
    let mut length = 0;
    for character in characters {
        let cost = match character {
            '"' | '\\' => r#"\\\""#.len(),
            '\n' | '\t' => r"\\n".len(),
            _ if character == '<' || is_hidden(character) => r"\\u003c".len(),
            _ => character.len_utf8(),
        };
        let Some(left) = room.checked_sub(cost) else { break };
        (room, length) = (left, length + character.len_utf8());
    }
    length
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        // `a < b` stays as it is, so that a judge can quote it.
        let opens_tag = character == '<'
            && text[at + 1..].starts_with(|next: char| !next.is_ascii_digit() && !" =<".contains(next));
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '\n' => escaped += r"\n",
            '\t' => escaped += r"\t",
            _ if opens_tag || is_hidden(character) => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn is_hidden(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}
