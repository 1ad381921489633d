//! Given one field of a record, finds the other fields. No real parser would do, because the text may be cut off,
//! have line numbers, or be quoted inside another string.

use std::ops::Range;

use crate::alphabet::{Alphabet, BLANK, DOTTED};
use crate::bytes::{head, tail};
use crate::lines;
use crate::value::{self, Operator};

const MAX_NAME: usize = 64;
const MAX_INDENT: usize = 200;
const QUOTES: &Alphabet = &Alphabet::NONE.with(b"\"'\\");
const BEFORE_OPERATOR: &Alphabet = &QUOTES.with(b" ");

/// Where a field's name stands, without its quotes.
#[derive(Clone)]
pub(crate) struct Field(pub(crate) Range<usize>);

/// How a record's fields are grouped.
#[derive(Clone, Copy)]
enum Syntax {
    /// JSON, the literals of programming languages, and the attributes of a tag.
    Brackets { quote: u8, is_escaped: bool, is_one_line: bool },
    /// YAML, and the lists that programs print: each field begins a line, in this column.
    Lines { column: usize },
}

impl Field {
    /// The field whose value, or the opening quote of it, begins where `text` ends.
    pub(crate) fn ending(text: &[u8]) -> Option<Self> {
        let window = BEFORE_OPERATOR.skip_back(tail(text, MAX_NAME));
        let start = text.len() - tail(text, MAX_NAME).len();
        let window = window.strip_suffix(b"=>").or(window.strip_suffix(b":")).or(window.strip_suffix(b"="))?;
        Self::before_operator(text, start + window.len())
    }

    fn before_operator(text: &[u8], operator: usize) -> Option<Self> {
        let end = operator - BEFORE_OPERATOR.suffix_length(tail(&text[..operator], MAX_NAME));
        let length = DOTTED.suffix_length(tail(&text[..end], MAX_NAME));
        (length > 0).then(|| Self(end - length..end))
    }

    pub(crate) fn name<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.0.clone()]
    }

    /// The offset of this field's value, or of the value's opening quote.
    pub(crate) fn value(&self, text: &[u8]) -> Option<(usize, Operator)> {
        let (operator, rest) = value::after_operator(&text[self.0.end..])?;
        Some((text.len() - rest.len(), operator))
    }

    /// The other fields of the same record, as far as they lie within `bounds`.
    pub(crate) fn siblings(&self, text: &[u8], bounds: Range<usize>) -> Vec<Self> {
        let (mut later, mut earlier) = match self.syntax(text) {
            Syntax::Lines { column } => (
                lines_below(text, self.0.end, column, bounds.end),
                lines_above(text, self.0.start, column, bounds.start),
            ),
            syntax => {
                let start = self.0.start - QUOTES.suffix_length(tail(&text[..self.0.start], 2));
                let later = in_brackets(text, start..bounds.end, syntax, b"{[", b"}]");
                (
                    later.into_iter().skip(1).collect(),
                    in_brackets(text, (bounds.start..start).rev(), syntax, b"}]", b"{["),
                )
            }
        };
        // Records may follow each other with no separator. A repeated name then marks the start of the next one.
        let is_same = |field: &Self| field.name(text) == self.name(text);
        let repeated = later.iter().position(is_same);
        if repeated.is_some() || earlier.iter().any(is_same) {
            earlier.clear();
        }
        later.truncate(repeated.unwrap_or(later.len()));
        later.append(&mut earlier);
        later
    }

    /// The fields of the record that is this field's value, up to the offset `end`.
    pub(crate) fn children(&self, text: &[u8], end: usize) -> Vec<Self> {
        let after_name = BEFORE_OPERATOR.skip(&text[self.0.end..end]);
        let rest =
            BLANK.skip(after_name.strip_prefix(b":").or(after_name.strip_prefix(b"=")).unwrap_or(after_name));
        let start = end - rest.len();
        match rest {
            [b'{', ..] => in_brackets(text, start + 1..end, self.brackets(text, false), b"{[", b"}]"),
            [b'\r' | b'\n', ..] if after_name.starts_with(b":") => {
                let Some(line_start) = lines::start_of(&text[..self.0.start], MAX_INDENT) else {
                    return Vec::new();
                };
                let column = self.0.start - line_start;
                let next_line = start + if rest[0] == b'\r' { 2 } else { 1 };
                let indent = BLANK.prefix_length(text.get(next_line + column..end).unwrap_or_default());
                if indent == 0 { Vec::new() } else { lines_below(text, start, column + indent, end) }
            }
            _ => Vec::new(),
        }
    }

    fn syntax(&self, text: &[u8]) -> Syntax {
        if matches!(text.get(self.0.end), Some(b'"' | b'\'' | b'\\')) {
            return self.brackets(text, false);
        }
        let Some(line) = lines::around(text, self.0.start, MAX_INDENT) else {
            return self.brackets(text, true);
        };
        let rest = text[self.0.end..line.end].trim_ascii_end();
        let is_alone = rest.iter().filter(|byte| b":=,}".contains(byte)).count() == 1
            && !text[line.start..self.0.start].iter().any(|byte| b"{<,".contains(byte));
        if is_alone {
            Syntax::Lines { column: self.0.start - line.start }
        } else {
            self.brackets(text, !rest.ends_with(b","))
        }
    }

    fn brackets(&self, text: &[u8], is_one_line: bool) -> Syntax {
        let after = head(&text[self.0.end..], MAX_NAME);
        let first_quote = after.iter().position(|byte| b"\"'".contains(byte));
        Syntax::Brackets {
            quote: first_quote.map_or(b'"', |at| after[at]),
            is_escaped: first_quote.is_some_and(|at| after[..at].ends_with(b"\\")),
            is_one_line,
        }
    }
}

/// Collects fields along `offsets`, which run forward or back from a place outside any string, until the record
/// ends.
fn in_brackets(
    text: &[u8],
    offsets: impl Iterator<Item = usize>,
    syntax: Syntax,
    opening: &[u8],
    closing: &[u8],
) -> Vec<Field> {
    let Syntax::Brackets { quote, is_escaped, is_one_line } = syntax else { return Vec::new() };
    let (mut fields, mut depth, mut is_in_string) = (Vec::new(), 0usize, false);
    for at in offsets {
        match text[at] {
            byte if byte == quote => {
                let backslashes =
                    tail(&text[..at], 8).iter().rev().take_while(|&&byte| byte == b'\\').count();
                is_in_string ^= if is_escaped { backslashes % 4 == 1 } else { backslashes % 2 == 0 };
            }
            b'\n' if is_one_line => break,
            _ if is_in_string => {}
            b'<' if is_one_line => break,
            byte if opening.contains(&byte) => depth += 1,
            byte if closing.contains(&byte) && depth == 0 => break,
            byte if closing.contains(&byte) => depth -= 1,
            b':' | b'=' if depth == 0 => fields.extend(Field::before_operator(text, at)),
            _ => {}
        }
    }
    fields
}

/// The role of a line in a record whose fields begin in a given column.
enum Line {
    Field(Field),
    /// A field after a list's dash, which starts a record.
    FirstField(Field),
    Nested,
    Outside,
}

fn read_line(text: &[u8], line: Range<usize>, column: usize) -> Line {
    let Some((margin, rest)) = text[line.clone()].split_at_checked(column) else { return Line::Outside };
    let is_indented = matches!(margin, [] | [.., b' ' | b'\t' | b'+' | b'-' | b':' | 0x80..]);
    let name = DOTTED.prefix_length(rest);
    let field = Field(line.start + column..line.start + column + name);
    // The margin may hold a line's number or a file's name, but an outer field ends the record.
    let has_outer_field = margin.len() >= 2 && margin[margin.len() - 2].is_ascii_alphabetic();
    match rest {
        _ if !is_indented || has_outer_field && margin.ends_with(b" ") => Line::Outside,
        [] | [b'\r'] | [b'-', b'-', b'-', ..] => Line::Outside,
        [b' ' | b'\t' | b'#', ..] | [b'-', b' ', ..] => Line::Nested,
        _ if name == 0 || !matches!(BLANK.skip(&rest[name..]), [b':' | b'=', ..]) => Line::Outside,
        _ if margin.ends_with(b"- ") => Line::FirstField(field),
        _ => Line::Field(field),
    }
}

fn lines_below(text: &[u8], at: usize, column: usize, end: usize) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut start = at;
    for (index, line) in text[at..end].split(|&byte| byte == b'\n').enumerate() {
        if index > 0 {
            match read_line(text, start..start + line.len(), column) {
                Line::Field(field) => fields.push(field),
                Line::Nested => {}
                Line::FirstField(_) | Line::Outside => break,
            }
        }
        start += line.len() + 1;
    }
    fields
}

fn lines_above(text: &[u8], at: usize, column: usize, min_start: usize) -> Vec<Field> {
    let mut fields = Vec::new();
    if text[..at].ends_with(b"- ") {
        return fields;
    }
    let mut end = at;
    for (index, line) in text[min_start..at].rsplit(|&byte| byte == b'\n').enumerate() {
        if index > 0 {
            match read_line(text, end - line.len()..end, column) {
                Line::Field(field) => fields.push(field),
                Line::FirstField(field) => {
                    fields.push(field);
                    break;
                }
                Line::Nested => {}
                Line::Outside => break,
            }
        }
        end = end.saturating_sub(line.len() + 1);
    }
    fields
}
