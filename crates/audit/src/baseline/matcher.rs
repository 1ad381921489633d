//! Matches the findings of a run with those in a baseline. Each recorded finding matches at most one.

use std::collections::HashSet;

use super::renames::Renames;
use crate::baseline_record::{Counts, Identity, stored_text};
use crate::{Context, Finding};

pub(super) struct Matcher<'a> {
    /// Each recorded finding in sorted order, with how many more findings of this run it can match.
    left: Vec<(&'a Identity, usize)>,
    /// The renames that git reported. Git is asked only if findings seem to have moved to another file.
    pub(super) renames: Renames,
    context: &'a Context<'a>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(recorded: &'a Counts, context: &'a Context) -> Self {
        let left = recorded.iter().map(|(identity, count)| (identity, *count)).collect();
        Self { left, renames: Renames::default(), context }
    }

    /// Counts the unmatched entries that this run would have found if they were still there.
    pub(super) fn count_fixed(&self) -> usize {
        let was_examined = |identity: &Identity| match &*identity.test {
            "" => self.context.has_examined(&identity.file),
            // A run on changed files may have run only some of the tests.
            _ => self.context.changes.is_none(),
        };
        let gone = self.left.iter().filter(|(identity, left)| *left > 0 && was_examined(identity));
        gone.map(|(_, left)| *left).fold(0, usize::saturating_add)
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
        let is_known = |finding: &Finding| {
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
        take_where(findings, is_known)
    }

    fn claim(&mut self, identity: &Identity) -> bool {
        let Ok(index) = self.left.binary_search_by(|(known, _)| (*known).cmp(identity)) else { return false };
        let left @ 1.. = &mut self.left[index].1 else { return false };
        *left -= 1;
        true
    }

    /// Matches a recorded finding whose lines contain this one's, or the reverse. A judge may quote more or fewer
    /// lines than last time.
    fn claim_overlap(&mut self, identity: &Identity) -> bool {
        let holds = |outer: &str, inner: &str| format!("\n{outer}\n").contains(&format!("\n{inner}\n"));
        let first_of_file = Identity { file: identity.file.clone(), ..Identity::default() };
        let first = self.left.partition_point(|(known, _)| **known < first_of_file);
        let in_file = self.left[first..].iter_mut().take_while(|(known, _)| known.file == identity.file);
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
        let unclaimed = || self.left.iter().filter(|(_, left)| *left > 0).map(|(identity, _)| identity);
        let has_tests = unclaimed().any(|identity| !identity.test.is_empty());
        let lines: HashSet<&str> = unclaimed().flat_map(|identity| identity.source.split('\n')).collect();
        let resembles = |identity: Identity| match &*identity.test {
            "" => identity.source.split('\n').any(|line| lines.contains(line)),
            _ => has_tests,
        };
        findings.iter().filter(|finding| identify(finding).is_some_and(resembles)).collect()
    }
}

/// Takes the wanted findings out of a list. Only the smaller part is moved, since the list may take tens of megabytes.
pub(super) fn take_where(
    findings: &mut Vec<Finding>,
    is_wanted: impl FnMut(&Finding) -> bool,
) -> Vec<Finding> {
    let marks: Vec<bool> = findings.iter().map(is_wanted).collect();
    let wanted = marks.iter().filter(|mark| **mark).count();
    let moves_wanted = wanted <= marks.len() / 2;
    let mut moved = Vec::with_capacity(wanted.min(marks.len() - wanted));
    let mut marks = marks.into_iter();
    moved.extend(findings.extract_if(.., |_| marks.next() == Some(moves_wanted)));
    if moves_wanted { moved } else { std::mem::replace(findings, moved) }
}

/// The identities that a finding may have had before its file was renamed.
fn earlier_identities(finding: &Finding, identity: &Identity, renames: &Renames) -> Vec<Identity> {
    if !identity.test.is_empty() {
        let names = renames.earlier_texts(&identity.test);
        return names.into_iter().map(|test| Identity { test: test.into(), ..Identity::default() }).collect();
    }
    let mut identities = Vec::new();
    for rename in renames.of_file(&identity.file) {
        let moved = Identity { file: rename.old.as_str().into(), ..identity.clone() };
        // The message may name the file, or its module.
        for message in rename.earlier_masked_texts(&finding.stable_message) {
            identities.push(Identity {
                message: stored_text(&message, finding.is_on_secret).into(),
                ..moved.clone()
            });
        }
        identities.push(moved);
    }
    identities
}
