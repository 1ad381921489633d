//! Brace expansion, which comes before every other.

use super::ast::{Part, Word};
use crate::limits::{MAX_NESTING, MAX_WORDS};
use crate::value::HOLE;

/// A longer range of numbers becomes one unknown word: no number names a file that matters.
const MAX_RANGE: u32 = 64;

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    /// An unquoted character.
    Plain(char),
    Other(&'a Part),
}

pub(super) fn may_expand(word: &Word) -> bool {
    let has = |wanted: &str| {
        word.iter().any(|part| matches!(part, Part::Text { text, quoted: false } if text.contains(wanted)))
    };
    has("{") && has("}") && (has(",") || has(".."))
}

/// The words that a word with braces expands to. `None` if that goes past a limit.
pub(super) fn expand(word: &Word) -> Option<Vec<Vec<Piece<'_>>>> {
    let mut pieces = Vec::new();
    for part in word {
        match part {
            Part::Text { text, quoted: false } => pieces.extend(text.chars().map(Piece::Plain)),
            other => pieces.push(Piece::Other(other)),
        }
    }
    let mut words = Vec::new();
    let mut budget = MAX_WORDS * 256;
    expand_into(pieces, 0, &mut words, &mut budget).map(|()| words)
}

fn expand_into<'a>(
    pieces: Vec<Piece<'a>>,
    depth: usize,
    words: &mut Vec<Vec<Piece<'a>>>,
    budget: &mut usize,
) -> Option<()> {
    *budget = budget.checked_sub(pieces.len()).filter(|_| depth <= MAX_NESTING && words.len() < MAX_WORDS)?;
    // For each open brace, its index and those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Plain('{') => open.push(vec![index]),
            Piece::Plain(',') if let Some(marks) = open.last_mut() => marks.push(index),
            Piece::Plain('}') if let Some(mut marks) = open.pop() => {
                marks.push(index);
                let choices = match marks[..] {
                    [start, end] => range(&pieces[start + 1..end]),
                    _ => Some(marks.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect()),
                };
                if let Some(choices) = choices {
                    for choice in &choices {
                        let word = [&pieces[..marks[0]], choice, &pieces[index + 1..]].concat();
                        expand_into(word, depth + 1, words, budget)?;
                    }
                    return Some(());
                }
            }
            _ => {}
        }
    }
    words.push(pieces);
    Some(())
}

/// The choices of a range such as `{a..e}`. `None` if `inside` is not a range.
fn range<'a>(inside: &[Piece]) -> Option<Vec<Vec<Piece<'a>>>> {
    let plain =
        inside.iter().take(64).map(|piece| if let Piece::Plain(it) = piece { Some(*it) } else { None });
    let text: String = plain.collect::<Option<_>>()?;
    let (from, to) = text.split_once("..")?;
    if let (&[from], &[to]) = (from.as_bytes(), to.as_bytes())
        && u32::from(from.abs_diff(to)) <= MAX_RANGE
    {
        return Some((from.min(to)..=from.max(to)).map(|letter| vec![Piece::Plain(letter.into())]).collect());
    }
    from.parse::<i64>().ok().map(|_| vec![vec![Piece::Plain(HOLE)]])
}
