//! An agent's version, and what ccaudit needs of it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// The first version in what `--version` prints, such as `2.1.358 (Claude Code)`.
    pub fn find_in(text: &str) -> Option<Self> {
        text.split_whitespace().find_map(|word| {
            let mut numbers = word.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
            Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?))
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// A feature that ccaudit needs and an agent's older releases lack. Releases between the two named here are
/// untested.
#[derive(Debug)]
pub struct Requirement {
    pub feature: Feature,
    pub last_without: Release,
    pub first_with: Release,
    /// The consequence of lacking the feature, as a clause.
    pub consequence: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Running the guard's and the trail's entries at all.
    Entries,
    Event(&'static str),
    FailingClosed,
    /// A change in the agent's behaviour that needs no change to our entries.
    Behaviour,
}

impl Requirement {
    pub fn is_missing_in(&self, release: Release) -> bool {
        release <= self.last_without
    }

    /// The warning for a user of this release, if it lacks the feature or may lack it.
    pub fn warning_for(&self, title: &str, release: Release) -> Option<String> {
        let Self { consequence, first_with, .. } = self;
        if self.is_missing_in(release) {
            Some(format!("in {title} {release}, {consequence}"))
        } else {
            (release < *first_with).then(|| format!("in {title} {release}, it may be that {consequence}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_found_and_ordered_by_number() {
        for (text, release) in [
            ("2.1.358 (Claude Code)\n", Some(Release(2, 1, 358))),
            ("wrapper 1.0\nv2.10.3-beta.1", Some(Release(2, 10, 3))),
            ("command not found", None),
        ] {
            assert_eq!(Release::find_in(text), release, "{text}");
        }
        assert!(Release(2, 1, 99) < Release(2, 1, 139));
    }
}
