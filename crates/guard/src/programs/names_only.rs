//! Filters that show a secret file's names and settings, and none of its secrets.

use regex_lite::RegexBuilder;

use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::Effect;
use crate::places::Site;
use crate::value::{Grade, HOLE, Secret, Value};
use crate::wildcard::listed;

/// Credential files in which every secret stands after a name and `=`, or under a key of JSON.
const FILES_WITH_NAMES: &str = "*/.npmrc */.pypirc */.aws/credentials* */.my.cnf */.s3cfg */.boto */rclone.conf \
    */.cargo/credentials* */.terraformrc *.json";

impl Analysis<'_> {
    /// What a filter prints that leaves only the names of `input`. On a key file it would leave the key.
    pub(super) fn names_of(&mut self, input: &Value) -> Value {
        let has_names = |secret: &Secret| match secret {
            Secret::File { path, grade: Grade::Store } => listed(FILES_WITH_NAMES, path),
            _ => true,
        };
        if input.taint.secrets.iter().all(has_names) { self.without_secrets(input) } else { input.obscured() }
    }

    /// Whether `grep`, tried on the files that `input` comes from, selects no line with a secret.
    pub(super) fn selects_no_secret(
        &self,
        input: &Value,
        patterns: &[Value],
        is_extended: bool,
        arguments: &Arguments,
    ) -> bool {
        if self.state.site != Site::Local
            || self.written.is_some()
            || input.taint.secrets.is_empty()
            || arguments.has("-v -z -f -F -P -A -B -C -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --* -U")
        {
            return false;
        }
        let as_extended =
            |pattern: &Value| if is_extended { pattern.text.to_string() } else { extended(&pattern.text) };
        let pattern = patterns.iter().map(as_extended).collect::<Vec<_>>().join("|");
        let Ok(regex) = RegexBuilder::new(&pattern).case_insensitive(true).size_limit(1 << 16).build() else {
            return false;
        };
        let is_safe = |secret: &Secret| {
            let Secret::File { path, .. } = secret else { return false };
            if self.files.has_made_in(path) {
                return false;
            }
            let Some(text) = self.places.world.read(path).filter(|it| it.len() < 1 << 16) else {
                return false;
            };
            // In a file where we see no secret, we do not know where they are.
            let secrets = ccaudit_secrets::find(text.as_bytes());
            let mut start = 0;
            !secrets.is_empty()
                && text.split_inclusive('\n').all(|line| {
                    let range = start..start + line.len();
                    start = range.end;
                    let holds_secret =
                        secrets.iter().any(|it| it.range.start < range.end && range.start < it.range.end)
                            || line.split(['=', ':', ' ', '"']).any(ccaudit_secrets::is_secret_name);
                    !holds_secret || !regex.is_match(line.trim_end())
                })
        };
        let mut names = pattern.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        !names.any(ccaudit_secrets::is_secret_name)
            && !pattern.contains([HOLE, '\n'])
            && !input.taint.is_indirect
            && input.taint.secrets.iter().all(is_safe)
    }

    /// Takes back this command's reads of the files, since nothing secret comes of them.
    pub(super) fn without_secrets(&mut self, input: &Value) -> Value {
        let part = self.part.clone();
        for noted in self.noted.iter_mut().rev().take_while(|noted| noted.part == part) {
            if let Effect::Read(place) = &noted.effect
                && input
                    .taint
                    .secrets
                    .iter()
                    .any(|it| matches!(it, Secret::File { path, .. } if **path == *place.path))
            {
                noted.effect = Effect::ReadNames(place.clone());
            }
        }
        Value::unknown()
    }
}

/// In a basic regular expression, these signs have their meaning only after a backslash.
pub(super) fn extended(basic: &str) -> String {
    const SIGNS: &str = "|+?(){}";
    let (mut pattern, mut characters) = (String::new(), basic.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(sign) if SIGNS.contains(sign) => pattern.push(sign),
                other => pattern.extend(std::iter::once('\\').chain(other)),
            },
            sign if SIGNS.contains(sign) => pattern.extend(['\\', sign]),
            other => pattern.push(other),
        }
    }
    pattern
}
