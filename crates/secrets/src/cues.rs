//! The one pass over every byte: a Shift-And automaton that reports the few places worth a closer look.

use crate::alphabet::DOTTED;

#[derive(Clone, Copy)]
pub(crate) enum Cue {
    /// The first `LONG_WORD` characters of a word long enough to be a token.
    LongWord,
    /// Part of a name that may hold a credential, or of a private key's armour.
    Keyword,
    UrlScheme,
    Flag,
    PuttyLines,
}

pub(crate) const LONG_WORD: usize = 20;

/// Letters match in either case, `w` stands for a character of a word and `^` for any other. The automaton
/// has one bit for each character here, and 64 in all.
const PATTERNS: [(&[u8], Cue); 12] = [
    (b"^wwwwwwwwwwwwwwwwwwww", Cue::LongWord),
    (b"KEY", Cue::Keyword),
    (b"OKEN", Cue::Keyword),
    (b"ECRE", Cue::Keyword),
    (b"PASS", Cue::Keyword),
    (b"PWD", Cue::Keyword),
    (b"AUTH", Cue::Keyword),
    (b"CRED", Cue::Keyword),
    (b"ARER", Cue::Keyword),
    (b"://", Cue::UrlScheme),
    (b" -", Cue::Flag),
    (b"E-LIN", Cue::PuttyLines),
];

struct Automaton {
    accepts: [u64; 256],
    first_bits: u64,
    last_bits: u64,
}

const AUTOMATON: &Automaton = &{
    let mut automaton = Automaton { accepts: [0; 256], first_bits: 0, last_bits: 0 };
    let (mut index, mut bit) = (0, 0);
    while index < PATTERNS.len() {
        let mut pattern = PATTERNS[index].0;
        automaton.first_bits |= 1 << bit;
        while let [wanted, rest @ ..] = pattern {
            let mut byte = 0;
            while byte < 256 {
                automaton.accepts[byte] |= (accepts(*wanted, byte as u8) as u64) << bit;
                byte += 1;
            }
            (pattern, bit) = (rest, bit + 1);
        }
        automaton.last_bits |= 1 << (bit - 1);
        index += 1;
    }
    automaton
};

const fn accepts(wanted: u8, byte: u8) -> bool {
    match wanted {
        b'w' => DOTTED.has(byte),
        b'^' => !DOTTED.has(byte),
        _ => wanted == byte.to_ascii_uppercase(),
    }
}

/// Calls `visit` with each cue and the offset just past it.
pub(crate) fn for_each(text: &[u8], mut visit: impl FnMut(Cue, usize)) {
    // The start of the text counts as the `^` of the first pattern.
    let mut state = 1;
    let mut at = 0;
    while let Some(length) = advance(&mut state, &text[at..]) {
        at += length;
        let mut matched = state & AUTOMATON.last_bits;
        state ^= matched;
        while matched != 0 {
            let earlier_patterns = AUTOMATON.last_bits & ((1 << matched.trailing_zeros()) - 1);
            visit(PATTERNS[earlier_patterns.count_ones() as usize].1, at);
            matched &= matched - 1;
        }
    }
}

/// Reads up to the end of the next cue.
#[inline(never)]
fn advance(state: &mut u64, text: &[u8]) -> Option<usize> {
    let mut now = *state;
    let mut step = |byte: &u8| {
        // No last bit is set here, so adding equals `|`, and shares one instruction with the shift.
        now = (now << 1).wrapping_add(AUTOMATON.first_bits) & AUTOMATON.accepts[usize::from(*byte)];
        now & AUTOMATON.last_bits != 0
    };
    // Fixed-size blocks get the loop unrolled.
    let (blocks, rest) = text.as_chunks::<8>();
    let in_blocks = blocks
        .iter()
        .enumerate()
        .find_map(|(index, block)| Some(index * 8 + block.iter().position(&mut step)?));
    let last = in_blocks.or_else(|| Some(blocks.len() * 8 + rest.iter().position(&mut step)?));
    *state = now;
    Some(last? + 1)
}
