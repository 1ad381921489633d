//! Recognises filters that print a secret file's names and harmless settings, but none of its secrets.

use super::patterns::{MAX_TEXT_BYTES, compile, substitute};
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::Effect;
use crate::places::Site;
use crate::value::{Secret, Sensitivity, Value};
use crate::wildcard::{PatternList, matches_any};

/// Credential files in which every secret follows `name=` or a JSON key.
const FILES_WITH_NAMES: PatternList = "*/.npmrc */.pypirc */.aws/credentials* */.my.cnf */.s3cfg */.boto */rclone.conf \
    */.cargo/credentials* */.terraformrc *.json";

impl Analysis<'_> {
    /// The output of a filter that keeps only the names in `input`. A key file has no names, so it stays
    /// secret.
    pub(super) fn names_of(&mut self, input: &Value) -> Value {
        let has_names = |secret: &Secret| match secret {
            Secret::File { path, sensitivity: Sensitivity::Store } => matches_any(FILES_WITH_NAMES, path),
            _ => true,
        };
        if input.taint.secrets.iter().all(has_names) {
            self.without_secrets(input)
        } else {
            input.to_unknown()
        }
    }

    /// Whether `grep`, tried on the files that `input` comes from, selects no line with a secret.
    pub(super) fn grep_shows_no_secret(
        &mut self,
        input: &Value,
        patterns: &[Value],
        is_extended: bool,
        arguments: &Arguments,
    ) -> bool {
        let is_inverted = arguments.has("-v");
        let mut names = patterns.iter().flat_map(|character| {
            character.text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        });
        if input.taint.secrets.is_empty()
            || arguments.has("-z -f -F -P -A -B -C -U -w -x -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --*")
            || !is_inverted && names.any(ccaudit_secrets::is_secret_name)
        {
            return false;
        }
        let compiled =
            patterns.iter().map(|pattern| compile(&pattern.text, is_extended, arguments.has("-i")));
        let Some(regexes) = compiled.collect::<Option<Vec<_>>>() else { return false };
        self.shows_no_secret(input, |text| {
            let is_selected = |line: &&str| regexes.iter().any(|regex| regex.is_match(line)) != is_inverted;
            Some(text.lines().filter(is_selected).collect::<Vec<_>>().join("\n"))
        })
    }

    pub(super) fn sed_shows_no_secret(&mut self, input: &Value, script: &str, is_extended: bool) -> bool {
        !input.taint.secrets.is_empty()
            && self.shows_no_secret(input, |text| substitute(script, is_extended, text))
    }

    /// Whether `filter` hides every secret in the files that `input` comes from. False for a file in which no
    /// secret is recognised, because then we cannot tell where its secrets are.
    fn shows_no_secret(&mut self, input: &Value, filter: impl Fn(&str) -> Option<String>) -> bool {
        /// This much of a secret may be shown, such as the prefix that gives its kind.
        const MAX_SHOWN_BYTES: usize = 8;
        if self.state.site != Site::Local
            || self.written_file.is_some()
            || input.taint.is_indirect
            || !self.spend(5_000)
        {
            return false;
        }
        input.taint.secrets.iter().all(|secret| {
            let Secret::File { path, .. } = secret else { return false };
            let text = self.places.world.read(path).filter(|text| text.len() <= MAX_TEXT_BYTES);
            let Some(text) = text.filter(|_| !self.files.has_created_under(path)) else { return false };
            let Some(shown) = filter(&text) else { return false };
            let found = ccaudit_secrets::find(text.as_bytes());
            let named = text.lines().filter_map(|line| line.split_once(['=', ':']));
            let named =
                named.filter(|(name, _)| ccaudit_secrets::is_secret_name(name.trim_matches([' ', '"'])));
            let mut secrets = found
                .iter()
                .map(|secret| &text[secret.range.clone()])
                .chain(named.map(|(_, value)| value.trim()));
            let is_shown = |secret: &str| {
                let mut pieces = secret
                    .as_bytes()
                    .chunks(MAX_SHOWN_BYTES)
                    .skip(usize::from(secret.len() > 2 * MAX_SHOWN_BYTES));
                pieces.any(|piece| piece.len() > 3 && memchr::memmem::find(shown.as_bytes(), piece).is_some())
            };
            !found.is_empty() && !secrets.any(is_shown)
        })
    }

    /// Turns this command's reads of the secret files into harmless ones, since it prints no secret.
    pub(super) fn without_secrets(&mut self, input: &Value) -> Value {
        let part = self.part.clone();
        for record in self.records.iter_mut().rev().take_while(|record| record.part == part) {
            if let Effect::Read(place) = &record.effect
                && input
                    .taint
                    .secrets
                    .iter()
                    .any(|secret| matches!(secret, Secret::File { path, .. } if **path == *place.path))
            {
                record.effect = Effect::ReadNames(place.clone());
            }
        }
        Value::unknown()
    }
}
