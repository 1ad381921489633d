//! Sends each cue to the matcher that understands it, and joins what they find.

use crate::alphabet::DOTTED;
use crate::cues::{self, Cue, LONG_WORD};
use crate::{Secret, assignment, login, private_key, token};

/// The secrets in `text`, in order and never overlapping.
pub fn find(text: &[u8]) -> Vec<Secret> {
    let mut by_format = Findings::default();
    let mut by_context = Findings::default();
    let mut name_end = 0;
    cues::for_each(text, |cue, at| match cue {
        _ if at <= by_format.end => {}
        Cue::LongWord => {
            let mut next = token::in_word(text, at - LONG_WORD);
            while next.is_some() {
                by_format.add(next);
                next = token::after_separator(text, by_format.end);
            }
        }
        Cue::PuttyLines => by_format.add(private_key::putty(text, at)),
        Cue::UrlScheme => {
            by_format.add(token::webhook(text, at));
            if at > by_context.end {
                by_context.add(login::in_url(text, at));
            }
        }
        Cue::Flag if at > by_context.end => by_context.add(login::in_flag(text, at)),
        Cue::Keyword if at > name_end => {
            by_format.add(private_key::armoured(text, at, by_format.end));
            name_end = at + DOTTED.leading(&text[at..]);
            if at > by_context.end {
                by_context.add(assignment::after_name(text, name_end));
            }
        }
        Cue::Flag | Cue::Keyword => {}
    });
    merge(by_format.secrets, by_context.secrets)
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
