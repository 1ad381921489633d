//! Finds secrets in tables, where a secret's name heads a column or stands in a row beside its value.

use std::ops::Range;

use crate::alphabet::{Alphabet, BLANK, DOTTED};
use crate::bytes::{head, strip_any, tail};
use crate::name::{Name, NameKind, is_metadata_name, is_value_field};
use crate::randomness::is_random;
use crate::words::is_one_of;
use crate::{Secret, credential, lines};

const MAX_LINE: usize = 4096;
const MAX_NAME: usize = 96;
const NAME: &Alphabet = &DOTTED.with(b"/ ");
const HEADING: &Alphabet = &NAME.with(b"()#");
/// The characters that may surround a cell's text.
const PADDING: &Alphabet = &BLANK.with(b"\r`\"'");
const BORDER: &Alphabet = &BLANK.with(b"\r-=+|:");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Text(&'static str),
    /// Two or more spaces.
    Spaces,
}

const BARS: [&str; 4] = ["|", "│", "┃", "║"];

/// Reads the table that has a cell ending at `name_end`, from no earlier than `min_start`, and returns where it ends.
pub(crate) fn around(
    text: &[u8],
    name_end: usize,
    min_start: usize,
    found: &mut Vec<Secret>,
) -> Option<usize> {
    let suffix = if is_one_of(head(&text[name_end..], 6), &[" value"]) { 6 } else { 0 };
    if !may_end_cell(&text[name_end + suffix..]) {
        return None;
    }
    let (name_start, name_end) = (name_end - trailing_name(&text[..name_end]), name_end + suffix);
    let is_secret_heading = || Name::of(&text[name_start..name_end]).is_some();
    let separator = separator_beside(text, name_start..name_end).filter(|_| is_secret_heading())?;
    let line = lines::around(text, name_end, MAX_LINE)?;
    if text[line.clone()].starts_with(b"#") {
        return None;
    }
    let width = cells(text, line.clone(), separator).len();
    let is_in_table = |line: &Range<usize>| {
        let count = cells(text, line.clone(), separator).len();
        is_border(&text[line.clone()])
            || count == width
            || separator == Separator::Spaces && width > 1 && count > 1
    };
    let earlier = std::iter::successors(Some(line.clone()), |line| lines::before(text, line, MAX_LINE));
    let first = earlier
        .take_while(|line| line.start >= min_start && is_in_table(line))
        .last()
        .unwrap_or(line.clone());

    let mut columns = Vec::new();
    let mut end = line.end;
    for line in
        std::iter::successors(Some(first), |line| lines::after(text, line, MAX_LINE)).take_while(is_in_table)
    {
        end = end.max(line.end);
        if is_border(&text[line.clone()]) {
            continue;
        }
        let row = cells(text, line.clone(), separator);
        let is_first = columns.is_empty();
        if is_first {
            columns = read_header(text, line.start, &row);
        }
        let role = |index: usize| {
            let offset = row[index].start - line.start;
            // In a table aligned with spaces, an empty cell is simply missing, so find the column by its offset.
            let column = if row.len() == columns.len() {
                columns.get(index)
            } else {
                columns.iter().find(|column| column.offset == offset)
            };
            column.filter(|_| !is_first).map_or(Role::Other, |column| column.role)
        };
        read_row(text, &row, role, found);
    }
    Some(end)
}

struct Column {
    offset: usize,
    role: Role,
}

#[derive(Clone, Copy)]
enum Role {
    Secrets(Name),
    /// The values of the names in an earlier column.
    Values,
    /// Facts about the names in an earlier column, such as their digests.
    Metadata,
    Other,
}

fn read_header(text: &[u8], line_start: usize, row: &[Range<usize>]) -> Vec<Column> {
    let is_heading = |cell: &[u8]| cell.len() <= MAX_NAME && HEADING.matches_all(cell) && !is_random(cell);
    let is_header = row.iter().all(|cell| is_heading(&text[cell.clone()]));
    // Docker and kubectl head every column in capitals. If such a listing had values, a column would be headed
    // VALUE.
    let is_listing =
        row.len() > 2 && row.iter().all(|cell| !text[cell.clone()].iter().any(u8::is_ascii_lowercase));
    let role = |heading: &[u8]| match Name::in_listing(heading) {
        _ if !is_header => Role::Other,
        // A column of Kubernetes' or Docker's secrets lists their names.
        Some(name) if name.kind != NameKind::Ambiguous => Role::Secrets(Name {
            is_upper_case: false,
            allows_passphrase: name.kind == NameKind::Password,
            ..name
        }),
        _ if is_value_field(heading) => Role::Values,
        _ if is_metadata_name(heading) || is_listing => Role::Metadata,
        _ => Role::Other,
    };
    row.iter()
        .map(|cell| Column { offset: cell.start - line_start, role: role(&text[cell.clone()]) })
        .collect()
}

fn read_row(text: &[u8], row: &[Range<usize>], role: impl Fn(usize) -> Role, found: &mut Vec<Secret>) {
    let has_values = (0..row.len()).any(|index| matches!(role(index), Role::Values));
    // The last name so far in this row, and its cell.
    let mut label: Option<(Name, usize)> = None;
    for (index, range) in row.iter().enumerate() {
        let cell = &text[range.clone()];
        let name = match role(index) {
            Role::Secrets(name) => Some(name),
            Role::Values => label.map(|(name, _)| name),
            Role::Other if !has_values => label
                .filter(|(name, at)| at + 1 == index && name.kind != NameKind::Ambiguous)
                .map(|(name, _)| name),
            Role::Other | Role::Metadata => None,
        };
        if let Some(name) = name.filter(|name| is_secret(cell, *name)) {
            found.push(Secret::without_hosts(credential::kind(name), range.clone()));
        } else if is_one_of(cell, &["SecureString"]) {
            label = Some((Name::KNOWN_SECRET, index));
        } else if cell.len() <= MAX_NAME
            && NAME.matches_all(cell)
            && cell.split(|&byte| byte == b' ').count() <= 3
            && let Some(name) = Name::of(cell)
        {
            // The cell beside a path is usually its id.
            let is_path = cell.contains(&b'/') && !has_values;
            label = Some((Name { allows_uuid: name.allows_uuid && !is_path, ..name }, index));
        }
    }
}

/// Source code has bars, commas and aligned columns too, so a cell must not read as a name or an expression.
fn is_secret(cell: &[u8], name: Name) -> bool {
    let is_code = !is_random(cell) && cell.iter().any(|byte| b"/(=,;".contains(byte));
    let is_name =
        cell.len() <= MAX_NAME && !is_random(cell) && DOTTED.matches_all(cell) && Name::of(cell).is_some();
    !is_code && !is_name && credential::is_secret_value(cell, name)
}

/// The length of the words that end `text`, with single spaces between them.
fn trailing_name(text: &[u8]) -> usize {
    let run = tail(text, NAME.suffix_length(tail(text, MAX_NAME)));
    let gap = run.windows(2).rposition(|pair| pair == b"  ").map_or(0, |at| at + 2);
    run[gap..].trim_ascii_start().len()
}

/// A quick test of the text after a name, which rules out most names in code and prose.
fn may_end_cell(after: &[u8]) -> bool {
    const IN_CODE: &Alphabet = &DOTTED.with(b"()[]{}<>=:;'");
    !matches!(after, [next, ..] | [b' ', next, ..] if IN_CODE.has(*next))
}

/// The separator of the table around `name`. `None` unless the name fills a whole cell.
fn separator_beside(text: &[u8], name: Range<usize>) -> Option<Separator> {
    const QUOTES: &Alphabet = &Alphabet::NONE.with(b"`\"");
    const SPACES: &Alphabet = &Alphabet::NONE.with(b" \r");
    let after = QUOTES.skip(head(&text[name.end..], MAX_LINE));
    let before = QUOTES.skip_back(tail(&text[..name.start], MAX_NAME));
    let (next, previous) = (SPACES.skip(after), SPACES.skip_back(before));
    let is_last = matches!(next, [] | [b'\n', ..]);
    let is_beside = |separator: &&str| {
        next.starts_with(separator.as_bytes()) || is_last && previous.ends_with(separator.as_bytes())
    };
    if let Some(bar) = BARS.into_iter().chain(["\t"]).find(is_beside) {
        return Some(Separator::Text(bar));
    }
    if is_beside(&",") {
        // Unlike code, CSV has no space around its commas.
        let is_tight =
            matches!(before, [] | [.., b',' | b'\n']) && strip_any(after, &[", ", ",\n", ",\r"]).is_none();
        return is_tight.then_some(Separator::Text(","));
    }
    let is_alone = is_last && matches!(previous, [] | [.., b'\n']);
    let is_underlined =
        || next.get(1..).is_some_and(|below| strip_any(BLANK.skip(below), &["---"]).is_some());
    let is_spaced = if is_alone {
        is_underlined()
    } else if is_last {
        before.ends_with(b"  ")
    } else {
        after.starts_with(b"  ")
    };
    is_spaced.then_some(Separator::Spaces)
}

/// The cells of a line, without their padding. Empty cells are kept, unless the separator is spaces.
fn cells(text: &[u8], line: Range<usize>, separator: Separator) -> Vec<Range<usize>> {
    let mark = match separator {
        Separator::Text(mark) => mark.as_bytes(),
        Separator::Spaces => b"  ",
    };
    let ends =
        memchr::memmem::find_iter(&text[line.clone()], mark).map(|at| line.start + at).chain([line.end]);
    let (mut cells, mut start) = (Vec::new(), line.start);
    for end in ends {
        let trimmed =
            PADDING.skip(strip_any(PADDING.skip(&text[start..end]), &BARS[1..]).unwrap_or(&text[start..end]));
        let inner = PADDING.skip_back(trimmed);
        // A frame may be drawn with another bar than the one between the cells.
        let inner = BARS[1..]
            .iter()
            .find_map(|bar| inner.strip_suffix(bar.as_bytes()))
            .map_or(inner, |inner| PADDING.skip_back(inner));
        let cell = end - trimmed.len()..end - trimmed.len() + inner.len();
        if separator != Separator::Spaces || !cell.is_empty() {
            cells.push(cell);
        }
        start = end + mark.len();
    }
    cells
}

/// A line of dashes, or of the characters that draw boxes.
fn is_border(line: &[u8]) -> bool {
    line.iter().all(|&byte| BORDER.has(byte) || !byte.is_ascii())
        && line.iter().any(|byte| !b" \t\r|".contains(byte))
}
