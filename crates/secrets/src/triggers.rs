//! Reads every byte once, with a Shift-And automaton, and reports the few places that could hold a secret.

use self::Pattern::Text;
use crate::alphabet::DOTTED;

/// The reason why a place in the text needs a closer look.
#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    /// The first `MIN_TOKEN_LENGTH` characters of a word long enough to be a token.
    LongWord,
    /// Part of a name that may hold a credential, or of a private key's BEGIN or END line.
    Keyword,
    /// The `://` of a URL.
    UrlScheme,
    /// A space and a dash, which start a command's option.
    Flag,
    /// Part of `Private-Lines`, in a PuTTY key file.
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
    /// Part of a database address that is not a URL.
    DataSource,
}

/// Only words of at least this length are compared with the token formats.
pub(crate) const MIN_TOKEN_LENGTH: usize = 20;

#[derive(Clone, Copy)]
enum Pattern {
    /// Written in capitals, and matched in either case.
    Text(&'static str),
    /// A character that is no part of a word, and then `MIN_TOKEN_LENGTH` that are.
    StartOfLongWord,
    ColonAndFourDigits,
}

impl Pattern {
    const fn length(self) -> usize {
        match self {
            Text(text) => text.len(),
            Self::StartOfLongWord => 1 + MIN_TOKEN_LENGTH,
            Self::ColonAndFourDigits => 5,
        }
    }

    const fn accepts(self, index: usize, byte: u8) -> bool {
        match (self, index) {
            (Text(text), _) => text.as_bytes()[index] == byte.to_ascii_uppercase(),
            (Self::StartOfLongWord, 0) => !DOTTED.has(byte),
            (Self::StartOfLongWord, _) => DOTTED.has(byte),
            (Self::ColonAndFourDigits, 0) => byte == b':',
            (Self::ColonAndFourDigits, _) => byte.is_ascii_digit(),
        }
    }
}

/// The patterns of two automata. Each has 64 bits, one for each character of its patterns. To save bits, a pattern is
/// only the rarest part of its word: `OKEN` for `token`.
const PATTERNS: [&[(Pattern, Trigger)]; 2] = [
    &[
        (Pattern::StartOfLongWord, Trigger::LongWord),
        (Text("KEY"), Trigger::Keyword),
        (Text("OKEN"), Trigger::Keyword),
        (Text("ECRE"), Trigger::Keyword),
        (Text("PASS"), Trigger::Keyword),
        (Text("PW"), Trigger::Keyword),
        (Text("PSK"), Trigger::Keyword),
        (Text("AUTH"), Trigger::Keyword),
        (Text("CRED"), Trigger::Keyword),
        (Text("ARER"), Trigger::Keyword),
        (Text("://"), Trigger::UrlScheme),
        (Text(" -"), Trigger::Flag),
        (Text("E-LIN"), Trigger::PuttyLines),
    ],
    &[
        (Text("MNEM"), Trigger::Keyword),
        (Text("HRASE"), Trigger::Keyword),
        // `SecureString`, `CONCEALED` and `sensitive`, with which a record says that its value is a secret.
        (Text("CURES"), Trigger::Keyword),
        (Text("CEAL"), Trigger::Keyword),
        (Text("NSIT"), Trigger::Keyword),
        (Text("SIG="), Trigger::Signature),
        (Text("RE="), Trigger::Signature),
        (Text("DE="), Trigger::Signature),
        (Text("OKIE"), Trigger::Cookie),
        (Text("ED BY "), Trigger::SqlPassword),
        (Text("KTY"), Trigger::KeyType),
        (Pattern::ColonAndFourDigits, Trigger::Port),
        (Text(":*:"), Trigger::Port),
        (Text("THIN:"), Trigger::DataSource),
        (Text("@TCP"), Trigger::DataSource),
    ],
];

struct Automaton {
    /// For each byte, the positions in the patterns at which it is allowed.
    accepts: [u64; 256],
    /// The position of each pattern's first character.
    first_bits: u64,
    /// The position of each pattern's last character. A state with one of these bits has matched.
    last_bits: u64,
}

const AUTOMATA: &[Automaton; 2] = &[automaton(PATTERNS[0]), automaton(PATTERNS[1])];

const fn automaton(mut patterns: &[(Pattern, Trigger)]) -> Automaton {
    let mut automaton = Automaton { accepts: [0; 256], first_bits: 0, last_bits: 0 };
    let mut bit = 0;
    while let [(pattern, _), later_patterns @ ..] = patterns {
        automaton.first_bits |= 1 << bit;
        let mut index = 0;
        while index < pattern.length() {
            let mut byte = 0;
            while byte < 256 {
                automaton.accepts[byte] |= (pattern.accepts(index, byte as u8) as u64) << bit;
                byte += 1;
            }
            index += 1;
            bit += 1;
        }
        automaton.last_bits |= 1 << (bit - 1);
        patterns = later_patterns;
    }
    automaton
}

/// Calls `visit` with each trigger and the offset just past it.
pub(crate) fn for_each(text: &[u8], mut visit: impl FnMut(Trigger, usize)) {
    // The start of the text counts as the character before a word, so the first bit is already set.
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

/// Reads up to the end of the next trigger, and returns how many bytes that took.
#[inline(never)]
fn advance(states: &mut [u64; 2], text: &[u8]) -> Option<usize> {
    let ([first, second], mut now) = (AUTOMATA, *states);
    let mut step = |byte: &u8| {
        // No last bit is set here, so adding equals `|`, and shares one instruction with the shift.
        now[0] = (now[0] << 1).wrapping_add(first.first_bits) & first.accepts[*byte as usize];
        now[1] = (now[1] << 1).wrapping_add(second.first_bits) & second.accepts[*byte as usize];
        now[0] & first.last_bits | now[1] & second.last_bits != 0
    };
    // Blocks of a fixed size let the compiler unroll the loop.
    let (blocks, rest) = text.as_chunks::<8>();
    let in_blocks = blocks
        .iter()
        .enumerate()
        .find_map(|(index, block)| Some(index * 8 + block.iter().position(&mut step)?));
    let last = in_blocks.or_else(|| Some(blocks.len() * 8 + rest.iter().position(&mut step)?));
    *states = now;
    Some(last? + 1)
}
