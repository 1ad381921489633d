//! Sends each cue to the matcher that understands it, and joins what they find.

use crate::alphabet::DOTTED;
use crate::cues::{self, Cue, LONG_WORD};
use crate::{Secret, assignment, colour, encoded, kubernetes, login, private_key, record, table, token, web};

/// How often base64 is decoded inside base64.
const MAX_DECODINGS: usize = 2;

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &[u8]) -> Vec<Secret> {
    let scan = Scan::of(text, MAX_DECODINGS);
    let Some(plain) = colour::strip(text) else { return scan.into_secrets() };
    let mut in_plain = Scan::of(&plain, MAX_DECODINGS).into_secrets();
    colour::restore_offsets(text, &mut in_plain);
    // A colour code may be all that parts a token from the word before it.
    merge(scan.by_format.secrets, in_plain)
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a [u8],
    decodings_left: usize,
    by_format: Findings,
    by_context: Findings,
    /// These may lie before or well after their cue, so they say nothing of which cues can be passed over.
    by_structure: Vec<Secret>,
    // How far each kind of thing has been read. Reading none twice keeps the scan linear.
    name_end: usize,
    table_end: usize,
    base64_end: usize,
    cookies_end: usize,
}

impl<'a> Scan<'a> {
    fn of(text: &'a [u8], decodings_left: usize) -> Self {
        let mut scan = Self { text, decodings_left, ..Self::default() };
        cues::for_each(text, |cue, at| scan.follow(cue, at));
        scan
    }

    fn into_secrets(mut self) -> Vec<Secret> {
        self.by_context.secrets.append(&mut self.by_structure);
        merge(self.by_format.secrets, self.by_context.secrets)
    }

    fn follow(&mut self, cue: Cue, at: usize) {
        let text = self.text;
        match cue {
            _ if at <= self.by_format.end => {}
            Cue::LongWord => self.long_word(at - LONG_WORD),
            Cue::PuttyLines => self.by_format.add(private_key::putty(text, at)),
            Cue::UrlScheme => {
                self.by_format.add(token::webhook(text, at));
                if at > self.by_context.end {
                    self.by_context.add(login::in_url(text, at));
                }
            }
            Cue::Keyword if at > self.name_end => {
                self.by_format.add(private_key::armoured(text, at, self.by_format.end));
                self.name(at);
            }
            _ if at <= self.by_context.end => {}
            Cue::Flag => self.by_context.add(login::in_flag(text, at)),
            Cue::Port => self.by_context.add(login::in_pgpass(text, at)),
            Cue::DataSource => self.by_context.add(login::in_data_source(text, at)),
            Cue::SqlPassword => self.by_context.add(assignment::in_sql(text, at)),
            Cue::Signature => self.by_context.add(web::signature(text, at)),
            Cue::KeyType => self.by_structure.extend(record::in_web_key(text, at)),
            Cue::Cookie => {
                if at > self.cookies_end {
                    self.cookies_end = web::cookies(text, at, &mut self.by_structure);
                }
                if at > self.name_end {
                    self.name(at);
                }
            }
            Cue::Keyword => {}
        }
    }

    fn long_word(&mut self, start: usize) {
        let mut next = token::in_word(self.text, start);
        if next.is_none() {
            return self.base64(start);
        }
        while let Some(secret) = next {
            if secret.kind == "aws-access-key" {
                self.by_structure.extend(token::after_aws_id(self.text, secret.range.end));
            }
            self.by_format.add(Some(secret));
            next = token::after_separator(self.text, self.by_format.end);
        }
    }

    fn base64(&mut self, start: usize) {
        if start >= self.base64_end
            && self.decodings_left > 0
            && let Some(range) = encoded::text_at(self.text, start)
        {
            self.base64_end = range.end;
            let holds_secret =
                |decoded: Vec<u8>| !Scan::of(&decoded, self.decodings_left - 1).into_secrets().is_empty();
            if !encoded::is_page_token(self.text, start)
                && encoded::decode(&self.text[range.clone()]).is_some_and(holds_secret)
            {
                self.by_structure.push(Secret::without_hosts(encoded::KIND, range));
            }
        }
    }

    /// Reads the name that holds the offset `at`.
    fn name(&mut self, at: usize) {
        self.name_end = at + DOTTED.leading(&self.text[at..]);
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
        if name_end > self.table_end {
            self.table_end = table::around(text, name_end, self.table_end, &mut self.by_structure)
                .unwrap_or(self.table_end);
        }
    }
}

#[derive(Default)]
struct Findings {
    secrets: Vec<Secret>,
    /// Cues before this offset lie inside a finding; following them would read it again and again.
    end: usize,
}

impl Findings {
    fn add(&mut self, secret: Option<Secret>) {
        if let Some(secret) = secret {
            self.end = self.end.max(secret.range.end);
            self.secrets.push(secret);
        }
    }
}

/// Overlapping findings become one, named after its format if it has one.
fn merge(by_format: Vec<Secret>, by_context: Vec<Secret>) -> Vec<Secret> {
    let mut all: Vec<_> = by_format.into_iter().map(|secret| (secret, true)).collect();
    all.extend(by_context.into_iter().map(|secret| (secret, false)));
    all.sort_by_key(|(secret, _)| secret.range.start);
    all.dedup_by(|(next, next_has_format), (kept, kept_has_format)| {
        if next.range.start >= kept.range.end {
            return false;
        }
        kept.range.end = kept.range.end.max(next.range.end);
        if *next_has_format && !*kept_has_format {
            (kept.kind, kept.hosts, *kept_has_format) = (next.kind, next.hosts, true);
        } else if *next_has_format && kept.hosts != next.hosts {
            // One token's service must not vouch for another token.
            kept.hosts = &[];
        }
        true
    });
    all.into_iter().map(|(secret, _)| secret).collect()
}
