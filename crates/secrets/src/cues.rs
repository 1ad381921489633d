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
    /// The end of `sig=`, `Signature=` or `code=`.
    Signature,
    Cookie,
    /// The end of SQL's `IDENTIFIED BY`.
    SqlPassword,
    /// The field that every JSON Web Key has.
    KeyType,
    /// The second field of a line of `.pgpass`.
    Port,
    /// Part of a database address that is no URL.
    DataSource,
}

pub(crate) const LONG_WORD: usize = 20;

/// Letters match in either case, `d` stands for a digit, `w` for a character of a word and `^` for any other. An
/// automaton has one bit for each character of its patterns, and 64 in all, so there are two.
const PATTERNS: [&[(&[u8], Cue)]; 2] = [
    &[
        (b"^wwwwwwwwwwwwwwwwwwww", Cue::LongWord),
        (b"KEY", Cue::Keyword),
        (b"OKEN", Cue::Keyword),
        (b"ECRE", Cue::Keyword),
        (b"PASS", Cue::Keyword),
        (b"PW", Cue::Keyword),
        (b"PSK", Cue::Keyword),
        (b"AUTH", Cue::Keyword),
        (b"CRED", Cue::Keyword),
        (b"ARER", Cue::Keyword),
        (b"://", Cue::UrlScheme),
        (b" -", Cue::Flag),
        (b"E-LIN", Cue::PuttyLines),
    ],
    &[
        (b"MNEM", Cue::Keyword),
        (b"HRASE", Cue::Keyword),
        // `SecureString`, `CONCEALED` and `sensitive`, with which a record says that its value is a secret.
        (b"CURES", Cue::Keyword),
        (b"CEAL", Cue::Keyword),
        (b"NSIT", Cue::Keyword),
        (b"SIG=", Cue::Signature),
        (b"RE=", Cue::Signature),
        (b"DE=", Cue::Signature),
        (b"OKIE", Cue::Cookie),
        (b"ED BY ", Cue::SqlPassword),
        (b"KTY", Cue::KeyType),
        (b":dddd", Cue::Port),
        (b":*:", Cue::Port),
        (b"THIN:", Cue::DataSource),
        (b"@TCP", Cue::DataSource),
    ],
];

struct Automaton {
    accepts: [u64; 256],
    first_bits: u64,
    last_bits: u64,
}

const AUTOMATA: &[Automaton; 2] = &[automaton(PATTERNS[0]), automaton(PATTERNS[1])];

const fn automaton(patterns: &[(&[u8], Cue)]) -> Automaton {
    let mut automaton = Automaton { accepts: [0; 256], first_bits: 0, last_bits: 0 };
    let (mut index, mut bit) = (0, 0);
    while index < patterns.len() {
        let mut pattern = patterns[index].0;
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
}

const fn accepts(wanted: u8, byte: u8) -> bool {
    match wanted {
        b'd' => byte.is_ascii_digit(),
        b'w' => DOTTED.has(byte),
        b'^' => !DOTTED.has(byte),
        _ => wanted == byte.to_ascii_uppercase(),
    }
}

/// Calls `visit` with each cue and the offset just past it.
pub(crate) fn for_each(text: &[u8], mut visit: impl FnMut(Cue, usize)) {
    // The start of the text counts as the `^` of the first pattern.
    let mut states = [1, 0];
    let mut at = 0;
    while let Some(length) = advance(&mut states, &text[at..]) {
        at += length;
        for ((state, automaton), patterns) in states.iter_mut().zip(AUTOMATA).zip(PATTERNS) {
            let mut matched = *state & automaton.last_bits;
            *state ^= matched;
            while matched != 0 {
                let earlier_patterns = automaton.last_bits & ((1 << matched.trailing_zeros()) - 1);
                visit(patterns[earlier_patterns.count_ones() as usize].1, at);
                matched &= matched - 1;
            }
        }
    }
}

/// Reads up to the end of the next cue.
#[inline(never)]
fn advance(states: &mut [u64; 2], text: &[u8]) -> Option<usize> {
    let ([first, second], mut now) = (AUTOMATA, *states);
    let mut step = |byte: &u8| {
        // No last bit is set here, so adding equals `|`, and shares one instruction with the shift.
        now[0] = (now[0] << 1).wrapping_add(first.first_bits) & first.accepts[*byte as usize];
        now[1] = (now[1] << 1).wrapping_add(second.first_bits) & second.accepts[*byte as usize];
        now[0] & first.last_bits | now[1] & second.last_bits != 0
    };
    // Fixed-size blocks get the loop unrolled.
    let (blocks, rest) = text.as_chunks::<8>();
    let in_blocks = blocks
        .iter()
        .enumerate()
        .find_map(|(index, block)| Some(index * 8 + block.iter().position(&mut step)?));
    let last = in_blocks.or_else(|| Some(blocks.len() * 8 + rest.iter().position(&mut step)?));
    *states = now;
    Some(last? + 1)
}
