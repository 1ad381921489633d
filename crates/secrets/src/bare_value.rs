//! Finds a secret that has no name and no known format, in the output of a command that is known to print one.

use std::ops::Range;

use crate::alphabet::{ALNUM, ANY_BASE64, DIGITS, DOTTED, GRAPHIC, HEX};
use crate::bytes::{head, tail};
use crate::credential::{is_harmless, is_secret_value};
use crate::name::{Name, is_metadata_name, is_secret_name};
use crate::placeholder::{is_reference, is_uuid};
use crate::randomness::{has_rare_pairs, is_random, is_strong_password};
use crate::redact::marker;
use crate::value::Quote;
use crate::words::{ends_with_ignoring_case, is_one_of, words};
use crate::{base64_text, passphrase};

const KIND: &str = "secret";
const MIN_LENGTH: usize = 6;
/// Only this many bytes at the start of a value are examined.
const SAMPLE_LENGTH: usize = 128;

/// Words that programs print when they have no value to give.
const NON_VALUES: &[&str] =
    &["undefined", "unauthorized", "forbidden", "killed", "terminated", "aborted", "missing", "<sensitive>"];
/// A command that names one of these fields asks a secret store for something other than the secret.
const OTHER_FIELDS: &[&str] =
    &["metadata", "username", "user", "host", "keys", "length", "type", "arn", "url"];

/// A command that is known to print a secret, such as `vault kv get`.
#[derive(Clone, Copy, Debug)]
pub struct SecretCommand<'a> {
    /// The command line. Output that also appears in it is a label or a message, and not the secret.
    pub command: &'a str,
    /// No other command in the call prints anything, and the call did not fail.
    pub is_alone: bool,
}

/// The kind of value that a command asks for, judging by its words.
#[derive(Clone, Copy)]
enum Request {
    /// A password, a token or a key. Even a plain word in the output is then a secret.
    Secret,
    OtherField,
    Unknown,
}

/// Whether [`redact_bare_values`] could change `text`. This cheap test lets the caller skip analysing most
/// commands.
pub fn has_bare_value(text: &str, command: &str) -> bool {
    [true, false]
        .into_iter()
        .any(|is_alone| bare_values(text, SecretCommand { command, is_alone }).next().is_some())
}

/// Replaces the bare secrets in a command's output, and returns the kind of each.
pub fn redact_bare_values(text: &mut String, source: SecretCommand) -> Vec<&'static str> {
    let (mut clean, mut copied, mut kinds) = (String::new(), 0, Vec::new());
    for range in bare_values(text, source) {
        clean.extend([&text[copied..range.start], &marker(KIND)]);
        copied = range.end;
        kinds.push(KIND);
    }
    clean.push_str(&text[copied..]);
    *text = clean;
    kinds
}

fn bare_values(text: &str, source: SecretCommand) -> impl Iterator<Item = Range<usize>> {
    // An agent may add lines of its own, such as `<exited with code 0>` or `Process Group: 7`.
    let is_printed = |line: &&str| {
        let is_status = line.starts_with('<')
            || line.split_once(": ").is_some_and(|(_, rest)| DIGITS.matches_all(rest.as_bytes()));
        !line.is_empty() && !is_status
    };
    let is_only_line = source.is_alone && text.lines().filter(is_printed).nth(1).is_none();
    let request = request(source.command);
    let mut next_line_start = 0;
    text.split('\n').filter_map(move |line| {
        let start = next_line_start;
        next_line_start += line.len() + 1;
        let range = value_in(line, source, request, is_only_line)?;
        Some(start + range.start..start + range.end)
    })
}

/// Where the secret is in one line of output, if it has one.
fn value_in(line: &str, source: SecretCommand, request: Request, is_only_line: bool) -> Option<Range<usize>> {
    let line = line.trim_end();
    let whole = unquoted(line, line.len() - line.trim_start().len());
    let is_in_command = |part: &str| part.len() <= SAMPLE_LENGTH && source.command.contains(part);
    if is_only_line && passphrase::is_spaced(line[whole.clone()].as_bytes(), Name::KNOWN_SECRET, Quote::None)
    {
        return if is_in_command(&line[whole.clone()]) { None } else { Some(whole) };
    }

    let mut start = line.len() - GRAPHIC.suffix_length(line.as_bytes());
    // The label may be joined to the value, as `echo "name=$VALUE"` prints it.
    let mut label = line[..start].trim();
    if let Some(equals) =
        line[start..].find('=').filter(|&at| at > 0 && is_in_command(&line[start..=start + at]))
    {
        label = &line[start..=start + equals];
        start += equals + 1;
    }
    let range = unquoted(line, start);
    let value = line[range.clone()].as_bytes();
    let sample = head(value, SAMPLE_LENGTH);
    if value.len() < MIN_LENGTH || is_never_secret(sample) {
        return None;
    }
    let field = label.trim_matches(['"', ':', '=', ' ']).as_bytes();
    let is_random_hex = HEX.matches_all(sample) && is_random(sample);
    let is_secret = if label.is_empty() || is_one_of(field, &["value", "output"]) || is_in_command(label) {
        // Other commands print hashes, ids and file names, but seldom a generated password.
        let is_hex_key = is_uuid(sample) || is_random_hex;
        match request {
            Request::OtherField if source.is_alone => false,
            Request::Secret if is_only_line => true,
            _ => {
                is_generated(sample)
                    || source.is_alone && is_hex_key
                    || is_only_line && is_secret_value(sample, Name::KNOWN_SECRET)
            }
        }
    } else {
        // The line is an entry of a secret store, and its name does not say what it holds.
        let is_other =
            |word: &&[u8]| is_one_of(word, OTHER_FIELDS) || is_one_of(word, &["public", "site", "next"]);
        source.is_alone
            && DOTTED.matches_all(field)
            && !is_metadata_name(field)
            && !words(field).iter().any(is_other)
            // Ids have a prefix such as `price_`. Keys with a prefix are found by their format instead.
            && !value.contains(&b'_')
            && value.len() >= 16
            && (is_generated(sample) || is_random_hex && is_one_of(field, &["key", "key1", "key2", "primaryKey"]))
    };
    (is_secret && !is_in_command(&line[range.clone()])).then_some(range)
}

/// The rest of a line from `start`, without JSON's quotes and comma.
fn unquoted(line: &str, start: usize) -> Range<usize> {
    let inner =
        line[start..].strip_prefix('"').and_then(|rest| rest.strip_suffix("\",").or(rest.strip_suffix('"')));
    inner.map_or(start..line.len(), |inner| start + 1..start + 1 + inner.len())
}

fn is_never_secret(value: &[u8]) -> bool {
    let is_json =
        matches!(value, [b'{' | b'[', b'"' | b'{', ..]) || value.windows(2).any(|pair| pair == b"\":");
    // The end of a marker, or a name with its value on the lines below.
    let is_label = matches!(value.split_last(), Some((b']' | b':', name)) if DOTTED.matches_all(name));
    is_json
        || is_label
        || is_harmless(value)
        || is_reference(value)
        || is_one_of(value, NON_VALUES)
        || !value.iter().any(|&byte| ALNUM.has(byte))
}

/// Whether the value looks like a generated password, and not like a hash, an id, a path or a pod's name.
fn is_generated(value: &[u8]) -> bool {
    let has_both_cases = value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    let is_one_word = ALNUM.matches_all(value) && !HEX.matches_all(value) && value.len() >= 16;
    let extension = tail(value, 5).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let is_file = extension.len() < 5 && extension.iter().all(u8::is_ascii_lowercase);
    let is_encoded = ANY_BASE64.matches_all(value)
        && value.ends_with(b"=")
        && base64_text::decode(value).is_some_and(|text| is_secret_value(&text, Name::KNOWN_SECRET));
    value.len() >= 10
        && !is_file
        && (is_strong_password(value)
            || is_encoded
            || (has_both_cases || is_one_word) && has_rare_pairs(50, value))
}

/// Reads the command from its end, because the wanted field comes after the name of the secret.
fn request(command: &str) -> Request {
    let names =
        command.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '-'));
    for (index, name) in names.filter(|name| !name.is_empty()).enumerate() {
        // At the end, `keys` is jq's way to list names. Earlier, as in `account keys list`, it is what is printed.
        if index > 0 && ends_with_ignoring_case(name.as_bytes(), "keys") && !command.contains("keys(") {
            continue;
        }
        if is_secret_name(name) && !is_one_of(name.as_bytes(), &["secret", "--secret", "auth"]) {
            return Request::Secret;
        } else if words(name.as_bytes()).last().is_some_and(|word| is_one_of(word, OTHER_FIELDS)) {
            return Request::OtherField;
        }
    }
    Request::Unknown
}
