//! Hands each trigger to the matcher that understands it, and merges what the matchers find.

use crate::alphabet::DOTTED;
use crate::token_formats::AWS_ACCESS_KEY;
use crate::triggers::{self, MIN_TOKEN_LENGTH, Trigger};
use crate::{
    Secret, assignment, base64_text, colour, http, kubernetes, login, private_key, record, table, token,
};

/// How many levels of nested base64 are decoded.
const MAX_DECODINGS: usize = 2;

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &[u8]) -> Vec<Secret> {
    let scan = Scan::of(text, MAX_DECODINGS);
    let Some(plain) = colour::strip(text) else { return scan.into_secrets() };
    let mut in_plain = Scan::of(&plain, MAX_DECODINGS).into_secrets();
    colour::restore_offsets(text, &mut in_plain);
    // Keep the tokens from the original text too: a colour code may be all that separates one from the word before
    // it.
    merge(scan.by_format.secrets, in_plain)
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a [u8],
    decodings_left: usize,
    /// Secrets that are known by their own form: tokens and private keys.
    by_format: Matches,
    /// Secrets that are known by the text directly before them.
    by_context: Matches,
    /// Secrets in records and tables. They may lie far from their trigger, so they allow no trigger to be skipped.
    by_structure: Vec<Secret>,
    // How far names, tables, base64 and cookie headers have been read. Reading none twice keeps the scan linear.
    name_end: usize,
    table_end: usize,
    base64_end: usize,
    cookies_end: usize,
}

impl<'a> Scan<'a> {
    fn of(text: &'a [u8], decodings_left: usize) -> Self {
        let mut scan = Self { text, decodings_left, ..Self::default() };
        triggers::for_each(text, |trigger, at| scan.handle(trigger, at));
        scan
    }

    fn into_secrets(mut self) -> Vec<Secret> {
        self.by_context.secrets.append(&mut self.by_structure);
        merge(self.by_format.secrets, self.by_context.secrets)
    }

    fn handle(&mut self, trigger: Trigger, at: usize) {
        let text = self.text;
        match trigger {
            _ if at <= self.by_format.end => {}
            Trigger::LongWord => self.check_long_word(at - MIN_TOKEN_LENGTH),
            Trigger::PuttyLines => self.by_format.add(private_key::putty(text, at)),
            Trigger::UrlScheme => {
                self.by_format.add(token::webhook(text, at));
                if at > self.by_context.end {
                    self.by_context.add(login::in_url(text, at));
                }
            }
            Trigger::Keyword if at > self.name_end => {
                self.by_format.add(private_key::pem_key(text, at, self.by_format.end));
                self.check_name(at);
            }
            _ if at <= self.by_context.end => {}
            Trigger::Flag => self.by_context.add(login::in_flag(text, at)),
            Trigger::Port => self.by_context.add(login::in_pgpass(text, at)),
            Trigger::DataSource => self.by_context.add(login::in_data_source(text, at)),
            Trigger::SqlPassword => self.by_context.add(assignment::in_sql(text, at)),
            Trigger::Signature => self.by_context.add(http::signature(text, at)),
            Trigger::KeyType => self.by_structure.extend(record::in_web_key(text, at)),
            Trigger::Cookie => {
                if at > self.cookies_end {
                    self.cookies_end = http::cookies(text, at, &mut self.by_structure);
                }
                if at > self.name_end {
                    self.check_name(at);
                }
            }
            Trigger::Keyword => {}
        }
    }

    fn check_long_word(&mut self, start: usize) {
        let mut next = token::in_word(self.text, start);
        if next.is_none() {
            self.check_base64(start);
        }
        while let Some(secret) = next {
            if secret.kind == AWS_ACCESS_KEY {
                self.by_structure.extend(token::after_aws_id(self.text, secret.range.end));
            }
            self.by_format.add(Some(secret));
            next = token::after_separator(self.text, self.by_format.end);
        }
    }

    fn check_base64(&mut self, start: usize) {
        if start >= self.base64_end
            && self.decodings_left > 0
            && let Some(range) = base64_text::text_at(self.text, start)
        {
            self.base64_end = range.end;
            let holds_secret =
                |decoded: Vec<u8>| !Scan::of(&decoded, self.decodings_left - 1).into_secrets().is_empty();
            if !base64_text::is_page_token(self.text, start)
                && base64_text::decode(&self.text[range.clone()]).is_some_and(holds_secret)
            {
                self.by_structure.push(Secret::without_hosts(base64_text::KIND, range));
            }
        }
    }

    /// Looks for a secret that belongs to the name around the offset `at`.
    fn check_name(&mut self, at: usize) {
        self.name_end = at + DOTTED.prefix_length(&self.text[at..]);
        if at <= self.by_context.end {
            return;
        }
        let (text, name_end) = (self.text, self.name_end);
        if let Some(secret) = assignment::after_name(text, name_end) {
            let new_value = assignment::after_arrow(text, &secret);
            self.by_context.add(Some(secret));
            self.by_context.add(new_value);
            return;
        }
        self.by_structure.extend(assignment::after_sentence(text, name_end));
        self.by_structure.extend(assignment::below_name(text, name_end));
        self.by_structure.extend(record::in_list(text, name_end));
        self.by_structure.extend(record::beside_name(text, name_end));
        self.by_structure.extend(kubernetes::secret_data(text, name_end));
        if name_end > self.table_end
            && let Some(end) = table::around(text, name_end, self.table_end, &mut self.by_structure)
        {
            self.table_end = end;
        }
    }
}

#[derive(Default)]
struct Matches {
    secrets: Vec<Secret>,
    /// The end of the last match. Triggers before it are skipped, so that a match is not read again and again.
    end: usize,
}

impl Matches {
    fn add(&mut self, secret: Option<Secret>) {
        if let Some(secret) = secret {
            self.end = self.end.max(secret.range.end);
            self.secrets.push(secret);
        }
    }
}

/// Joins overlapping matches into one, which takes its kind from a known format if it has one.
fn merge(by_format: Vec<Secret>, by_context: Vec<Secret>) -> Vec<Secret> {
    let mut all: Vec<_> = by_format.into_iter().map(|secret| (secret, true)).collect();
    all.extend(by_context.into_iter().map(|secret| (secret, false)));
    all.sort_by_key(|(secret, _)| secret.range.start);

    let mut merged: Vec<Secret> = Vec::new();
    let mut last_has_format = false;
    for (secret, has_format) in all {
        let Some(last) = merged.last_mut().filter(|last| secret.range.start < last.range.end) else {
            merged.push(secret);
            last_has_format = has_format;
            continue;
        };
        last.range.end = last.range.end.max(secret.range.end);
        if has_format && !last_has_format {
            last.kind = secret.kind;
            last.hosts = secret.hosts;
            last_has_format = true;
        } else if has_format && last.hosts != secret.hosts {
            // The value holds tokens of two services, so it is safe to send to neither.
            last.hosts = &[];
        }
    }
    merged
}
