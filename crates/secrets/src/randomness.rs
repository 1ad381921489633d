//! Tells generated strings from written ones, by how many pairs of neighbouring characters are rare in words.
//! Shannon entropy does not work: at twenty characters, an identifier repeats as few letters as a password does.

use crate::alphabet::HEX;

/// For each of `a` to `z`, the letters that commonly follow it in English words and in identifiers.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aceilorsuy", "acehiklorstu", "adeilorsu", "abcdefgilmnopqrstvwxy", "aefilortuy",
    "aeghilnorsu", "aeiort", "abcdefglmnoprstvxz", "", "eis", "adeilopstuy", "abeimopsu", "acdefgiklnostuv",
    "abcdfgiklmnoprstuvw", "aehiloprstuy", "u", "acdefgiklmnoprstuy", "acehiklmopstuy", "acdefhilmoprstuy",
    "abcdefgilmnprst", "aei", "aehinors", "ceipt", "ipst", "e",
];

/// `FOLLOWERS` as one bit for each letter.
const FOLLOWER_BITS: &[u32; 26] = &{
    let mut bits = [0; 26];
    let mut first = 0;
    while first < bits.len() {
        let mut followers = FOLLOWERS[first].as_bytes();
        while let [second, rest @ ..] = followers {
            bits[first] |= 1 << (*second - b'a');
            followers = rest;
        }
        first += 1;
    }
    bits
};

/// Whether at least `percent` of the pairs are ones that people seldom write. Random letters and digits score about
/// 75%. In an identifier, little is rare except the changes of case.
pub(crate) fn has_rare_pairs(percent: usize, value: &[u8]) -> bool {
    let (mut rare, mut counted) = (0, 0);
    for is_rare in value.windows(2).filter_map(|pair| is_rare_pair(pair[0], pair[1])) {
        rare += usize::from(is_rare);
        counted += 1;
    }
    rare >= 4 && rare * 100 >= counted * percent || is_long_hex(value)
}

pub(crate) fn is_random(value: &[u8]) -> bool {
    has_rare_pairs(42, value)
}

/// A weaker test, for values that already have a token's prefix or a key's BEGIN line.
pub(crate) fn could_be_random(value: &[u8]) -> bool {
    has_rare_pairs(27, value)
}

/// Whether the value has three of: small letters, capitals, digits and symbols. Password policies ask for this.
pub(crate) fn has_three_classes(value: &[u8]) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, is_password_symbol];
    classes.iter().filter(|class| value.iter().any(class)).count() >= 3
}

/// Whether the value has all four classes of character, and none of the punctuation of code.
pub(crate) fn is_strong_password(value: &[u8]) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    classes.iter().all(|class| value.iter().any(class))
        && value.iter().skip(1).any(|byte| b"!@#$%^&*".contains(byte))
        && !value.iter().any(|byte| b"([{<>:/\\".contains(byte))
}

fn is_long_hex(value: &[u8]) -> bool {
    value.len() >= 24 && HEX.matches_all(value) && value.iter().any(u8::is_ascii_alphabetic)
}

fn is_password_symbol(byte: &u8) -> bool {
    matches!(byte, b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*' | b'?' | b'~')
}

/// `None` for a pair that says nothing either way.
fn is_rare_pair(first: u8, second: u8) -> Option<bool> {
    match (first, second) {
        (b'0'..=b'9', b'0'..=b'9') => None,
        (b'a'..=b'z', b'A'..=b'Z') => Some(true),
        (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => {
            let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
            Some(followers & 1 << (second.to_ascii_lowercase() - b'a') == 0)
        }
        _ if first.is_ascii_alphanumeric() && second.is_ascii_alphanumeric() => Some(true),
        (b'_' | b'-' | b'.' | b'/' | b':', _) => Some(false),
        _ => is_password_symbol(&first).then_some(true),
    }
}
