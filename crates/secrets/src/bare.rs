//! A secret with no name and no known format, in the output of a command that is known to print one.

use std::ops::Range;

use crate::alphabet::{ALNUM, ANY_BASE64, DIGITS, DOTTED, GRAPHIC, HEX, head, tail};
use crate::credential::{is_harmless, is_whole};
use crate::name::{Name, ends_with, is_descriptive, is_in, is_secret_name, words};
use crate::placeholder::{is_reference, is_uuid};
use crate::randomness::{is_odder_than, is_random, is_strong};
use crate::redact::marker;
use crate::value::Quote;
use crate::{encoded, passphrase};

const KIND: &str = "secret";
const SHORTEST: usize = 6;
/// How much of a value is judged.
const SAMPLE: usize = 128;

/// What a program prints when it has no value to give.
const NON_VALUES: &[&str] =
    &["undefined", "unauthorized", "forbidden", "killed", "terminated", "aborted", "missing", "<sensitive>"];
/// With one of these, a command asks a store for something other than the secret.
const OTHER_FIELDS: &[&str] =
    &["metadata", "username", "user", "host", "keys", "length", "type", "arn", "url"];

/// A call that prints a secret.
#[derive(Clone, Copy, Debug)]
pub struct SecretCommand<'a> {
    /// What stands in the command is no news in its output: it is a label or a message.
    pub command: &'a str,
    /// No other command in the call prints anything, and the call did not fail.
    pub is_alone: bool,
}

/// What a command asks for, as far as its words say.
#[derive(Clone, Copy)]
enum Request {
    /// A password, a token or a key. Then even a plain word is one.
    Secret,
    OtherField,
    Unknown,
}

/// Whether [`redact_bare_values`] could change `text`. It saves finding out what most commands print.
pub fn has_bare_value(text: &str, command: &str) -> bool {
    [true, false]
        .into_iter()
        .any(|is_alone| bare_values(text, SecretCommand { command, is_alone }).next().is_some())
}

/// Returns the kind of each secret that it replaced.
pub fn redact_bare_values(text: &mut String, printer: SecretCommand) -> Vec<&'static str> {
    let (mut clean, mut copied, mut kinds) = (String::new(), 0, Vec::new());
    for range in bare_values(text, printer) {
        clean.extend([&text[copied..range.start], &marker(KIND)]);
        copied = range.end;
        kinds.push(KIND);
    }
    clean.push_str(&text[copied..]);
    *text = clean;
    kinds
}

fn bare_values(text: &str, printer: SecretCommand) -> impl Iterator<Item = Range<usize>> {
    // An agent may add lines of its own, such as `<exited with code 0>` or `Process Group: 7`.
    let is_printed = |line: &&str| {
        let is_status = line.starts_with('<')
            || line.split_once(": ").is_some_and(|(_, rest)| DIGITS.covers(rest.as_bytes()));
        !line.is_empty() && !is_status
    };
    let is_only_line = printer.is_alone && text.lines().filter(is_printed).nth(1).is_none();
    let request = request(printer.command);
    let mut next = 0;
    text.split('\n').filter_map(move |line| {
        let start = next;
        next += line.len() + 1;
        let range = value_in(line, printer, request, is_only_line)?;
        Some(start + range.start..start + range.end)
    })
}

fn value_in(
    line: &str,
    printer: SecretCommand,
    request: Request,
    is_only_line: bool,
) -> Option<Range<usize>> {
    let line = line.trim_end();
    let whole = unquoted(line, line.len() - line.trim_start().len());
    let is_in_command = |part: &str| part.len() <= SAMPLE && printer.command.contains(part);
    if is_only_line && passphrase::is_spaced(line[whole.clone()].as_bytes(), Name::CERTAIN, Quote::None) {
        return Some(whole.clone()).filter(|_| !is_in_command(&line[whole]));
    }

    let mut start = line.len() - GRAPHIC.trailing(line.as_bytes());
    // As `echo "name=$VALUE"` prints it.
    let mut label = line[..start].trim();
    if let Some(equals) =
        line[start..].find('=').filter(|&at| at > 0 && is_in_command(&line[start..=start + at]))
    {
        label = &line[start..=start + equals];
        start += equals + 1;
    }
    let range = unquoted(line, start);
    let value = line[range.clone()].as_bytes();
    let sample = head(value, SAMPLE);
    if value.len() < SHORTEST || is_no_secret(sample) {
        return None;
    }
    let field = label.trim_matches(['"', ':', '=', ' ']).as_bytes();
    let is_random_hex = HEX.covers(sample) && is_random(sample);
    let is_secret = if label.is_empty() || is_in(field, &["value", "output"]) || is_in_command(label) {
        // Other commands print hashes, ids and file names, but seldom a generated password.
        let is_hex_key = is_uuid(sample) || is_random_hex;
        match request {
            Request::OtherField if printer.is_alone => false,
            Request::Secret if is_only_line => true,
            _ => {
                is_generated(sample)
                    || printer.is_alone && is_hex_key
                    || is_only_line && is_whole(sample, Name::CERTAIN)
            }
        }
    } else {
        // A store's entry under a name that says nothing.
        let is_other = |word: &&[u8]| is_in(word, OTHER_FIELDS) || is_in(word, &["public", "site", "next"]);
        printer.is_alone
            && DOTTED.covers(field)
            && !is_descriptive(field)
            && !words(field).iter().any(is_other)
            // Ids have a prefix such as `price_`, and the keys that have one are known by it.
            && !value.contains(&b'_')
            && value.len() >= 16
            && (is_generated(sample) || is_random_hex && is_in(field, &["key", "key1", "key2", "primaryKey"]))
    };
    (is_secret && !is_in_command(&line[range.clone()])).then_some(range)
}

/// The rest of a line from `start`, without JSON's quotes and comma.
fn unquoted(line: &str, start: usize) -> Range<usize> {
    let inner =
        line[start..].strip_prefix('"').and_then(|rest| rest.strip_suffix("\",").or(rest.strip_suffix('"')));
    inner.map_or(start..line.len(), |inner| start + 1..start + 1 + inner.len())
}

fn is_no_secret(value: &[u8]) -> bool {
    let is_json =
        matches!(value, [b'{' | b'[', b'"' | b'{', ..]) || value.windows(2).any(|pair| pair == b"\":");
    // The end of a marker, or a name with its value on the lines below.
    let is_label = matches!(value.split_last(), Some((b']' | b':', name)) if DOTTED.covers(name));
    is_json
        || is_label
        || is_harmless(value)
        || is_reference(value)
        || is_in(value, NON_VALUES)
        || !value.iter().any(|&byte| ALNUM.has(byte))
}

/// Unlike a hash, an id, a path or the name of a file or a pod.
fn is_generated(value: &[u8]) -> bool {
    let has_both_cases = value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    let is_one_word = ALNUM.covers(value) && !HEX.covers(value) && value.len() >= 16;
    let extension = tail(value, 5).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let is_file = extension.len() < 5 && extension.iter().all(u8::is_ascii_lowercase);
    let is_encoded = ANY_BASE64.covers(value)
        && value.ends_with(b"=")
        && encoded::decode(value).is_some_and(|text| is_whole(&text, Name::CERTAIN));
    value.len() >= 10
        && !is_file
        && (is_strong(value) || is_encoded || (has_both_cases || is_one_word) && is_odder_than(50, value))
}

/// The field that a command asks for comes last, after the name of the secret that has it.
fn request(command: &str) -> Request {
    let names =
        command.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '-'));
    for (index, name) in names.filter(|name| !name.is_empty()).enumerate() {
        // At the end, `keys` is jq's way to list names. Earlier, as in `account keys list`, it is what is printed.
        if index > 0 && ends_with(name.as_bytes(), "keys") && !command.contains("keys(") {
            continue;
        }
        if is_secret_name(name) && !is_in(name.as_bytes(), &["secret", "--secret", "auth"]) {
            return Request::Secret;
        } else if words(name.as_bytes()).last().is_some_and(|word| is_in(word, OTHER_FIELDS)) {
            return Request::OtherField;
        }
    }
    Request::Unknown
}
