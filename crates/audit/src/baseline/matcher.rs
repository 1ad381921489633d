//! Matches the findings of a run with those in a baseline. Each recorded finding matches at most one.

use std::collections::HashSet;

use super::record::{Counts, Identity, stored_text};
use super::renames::Renames;
use crate::{Context, Finding};

pub(super) struct Matcher<'a> {
    /// The recorded findings that no finding of this run has matched yet.
    pub(super) left: Counts,
    /// The renames that git reported. Git is asked only if findings seem to have moved to another file.
    pub(super) renames: Renames,
    context: &'a Context<'a>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(recorded: &Counts, context: &'a Context) -> Self {
        Self { left: recorded.clone(), renames: Renames::default(), context }
    }

    /// Takes the known findings out of `findings`.
    pub(super) fn take_known(
        &mut self,
        findings: &mut Vec<Finding>,
        identify: fn(&Finding) -> Option<Identity>,
    ) -> Vec<Finding> {
        let mut known = self.take_matching(findings, |finding| identify(finding).into_iter().collect());
        // Files with unchanged names are matched first, so a renamed file only gets the entries that are left.
        let moved = self.possibly_moved(findings, identify);
        if !moved.is_empty() {
            let renames = Renames::find(&moved, self.context.tree);
            known.extend(self.take_matching(findings, |finding| {
                identify(finding)
                    .map_or_else(Vec::new, |identity| earlier_identities(finding, &identity, &renames))
            }));
            self.renames = renames;
        }
        known
    }

    fn take_matching(
        &mut self,
        findings: &mut Vec<Finding>,
        identities: impl Fn(&Finding) -> Vec<Identity>,
    ) -> Vec<Finding> {
        // A judge may report one line twice, where it reported it once before.
        let mut judged_lines = HashSet::new();
        let is_known = |finding: &mut Finding| {
            if finding.tool.is_some() {
                return identities(finding).iter().any(|identity| self.claim(identity));
            }
            let place = (finding.file.clone(), finding.line);
            let is_known = finding.is_verified() && judged_lines.contains(&place)
                || identities(finding)
                    .iter()
                    .any(|identity| self.claim(identity) || self.claim_overlap(identity));
            if is_known {
                judged_lines.insert(place);
            }
            is_known
        };
        findings.extract_if(.., is_known).collect()
    }

    fn claim(&mut self, identity: &Identity) -> bool {
        let Some(left @ 1..) = self.left.get_mut(identity) else { return false };
        *left -= 1;
        true
    }

    /// Matches a recorded finding whose lines contain this one's, or the reverse. A judge may quote more or fewer
    /// lines than last time.
    fn claim_overlap(&mut self, identity: &Identity) -> bool {
        let holds = |outer: &str, inner: &str| format!("\n{outer}\n").contains(&format!("\n{inner}\n"));
        let first_of_file = Identity { file: identity.file.clone(), ..Identity::default() };
        let in_file =
            self.left.range_mut(first_of_file..).take_while(|(known, _)| known.file == identity.file);
        for (known, left) in in_file {
            if *left > 0 && (holds(&known.source, &identity.source) || holds(&identity.source, &known.source))
            {
                *left -= 1;
                return true;
            }
        }
        false
    }

    /// The findings that resemble an unclaimed one of another file. Asking git about renames takes time,
    /// so it is done only for these.
    fn possibly_moved<'f>(
        &self,
        findings: &'f [Finding],
        identify: fn(&Finding) -> Option<Identity>,
    ) -> Vec<&'f Finding> {
        let unclaimed = || self.left.iter().filter(|(_, left)| **left > 0).map(|(identity, _)| identity);
        let has_tests = unclaimed().any(|identity| !identity.test.is_empty());
        let lines: HashSet<&str> = unclaimed().flat_map(|identity| identity.source.split('\n')).collect();
        let resembles = |identity: Identity| match &*identity.test {
            "" => identity.source.split('\n').any(|line| lines.contains(line)),
            _ => has_tests,
        };
        findings.iter().filter(|finding| identify(finding).is_some_and(resembles)).collect()
    }
}

/// The identities that a finding may have had before its file was renamed.
fn earlier_identities(finding: &Finding, identity: &Identity, renames: &Renames) -> Vec<Identity> {
    if !identity.test.is_empty() {
        let names = renames.earlier_texts(&identity.test);
        return names.into_iter().map(|test| Identity { test, ..Identity::default() }).collect();
    }
    let mut identities = Vec::new();
    for rename in renames.of_file(&identity.file) {
        let moved = Identity { file: rename.old.clone(), ..identity.clone() };
        // The message may name the file, or its module.
        for message in rename.earlier_masked_texts(&finding.stable_message) {
            identities
                .push(Identity { message: stored_text(&message, finding.is_on_secret), ..moved.clone() });
        }
        identities.push(moved);
    }
    identities
}
