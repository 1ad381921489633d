//! Findings that were there before, and that no longer fail a check.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ccaudit_config::{Key, Node, Problems, Reader, Shape, Source};
use serde_json::json;

use crate::plan::Check;
use crate::{Outcome, Plan, Verdict};

const FILE: &str = "baseline.json";
const VERSION: usize = 1;
const KEYS: [Key; 2] = [
    Key::new("version", Shape::Count, "The version of the format."),
    Key::new("findings", Shape::List(&Shape::Object(&FINDING_KEYS)), "What is known."),
];
const FINDING_KEYS: [Key; 4] = [
    Key::new("check", Shape::Text, "The check's path from `.ccaudit/audits`."),
    Key::new("file", Shape::Text, "From the project's root."),
    Key::new("source", Shape::Text, "The line, with its white space normalised."),
    Key::new("count", Shape::Count, "How often it was found."),
];

/// How often each source line of each file was found fault with.
type Counts = BTreeMap<(String, String), usize>;

#[derive(Debug, Default)]
pub struct Baseline {
    by_check: BTreeMap<String, Counts>,
    /// While a baseline is being made, every finding that can be known is.
    is_open: bool,
}

impl Baseline {
    /// The audit's own, together with those of the audits that it includes.
    pub fn load(plan: &Plan, problems: &mut Problems) -> Self {
        let mut baseline = Self::default();
        for file in
            plan.folders.iter().map(|folder| folder.join(FILE)).filter(|it| it.symlink_metadata().is_ok())
        {
            match Source::read(&file).and_then(|source| Ok((source.json()?, source))) {
                Ok((root, source)) => baseline.add(&root, &mut Reader { source: &source, problems }),
                Err(problem) => problems.add(problem),
            }
        }
        baseline
    }

    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn file(plan: &Plan) -> PathBuf {
        plan.folders.first().map_or(Path::new(""), PathBuf::as_path).join(FILE)
    }

    fn add(&mut self, root: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(root, &KEYS) else { return };
        if let Some(version) =
            fields.get("version").filter(|node| reader.count(node).is_some_and(|it| it > VERSION))
        {
            return reader.error(version.at, "a newer ccaudit wrote this baseline", "upgrade ccaudit");
        }
        for node in fields.get("findings").map_or(&[][..], Node::items) {
            let Some(fields) = reader.fields(node, &FINDING_KEYS) else { continue };
            let text = |key| fields.get(key).and_then(Node::as_str).map(str::to_owned);
            let (Some(check), Some(file), Some(source)) = (text("check"), text("file"), text("source"))
            else {
                reader.error(
                    node.at,
                    "a finding needs `check`, `file` and `source`",
                    "run `ccaudit baseline` again",
                );
                continue;
            };
            let count = self.by_check.entry(check).or_default().entry((file, source)).or_default();
            *count = fields.get("count").and_then(|node| reader.count(node)).unwrap_or(1).max(*count);
        }
    }

    /// Sets known findings aside. A failure that has nothing else to it becomes a pass. `was_examined` says
    /// of a file whether this run would have found its faults.
    pub(crate) fn apply(
        &self,
        check: &Check,
        outcome: Outcome,
        was_examined: impl Fn(&str) -> bool,
    ) -> Outcome {
        let counts = self.by_check.get(&check.id);
        let (mut verdict, has_failed) = match outcome {
            Outcome::Pass(verdict) if counts.is_some() => (verdict, false),
            Outcome::Fail(verdict) if counts.is_some() || self.is_open => (verdict, true),
            other => return other,
        };
        let mut unclaimed =
            if self.is_open { tally(check, &verdict) } else { counts.cloned().unwrap_or_default() };
        let mut claimed_lines = HashSet::new();
        verdict.known = verdict
            .findings
            .extract_if(.., |finding| {
                let Some(source) = finding.source.clone() else { return false };
                let place = (finding.file.clone(), finding.line);
                match unclaimed.get_mut(&(finding.file.clone(), source)) {
                    _ if check.is_judged() && claimed_lines.contains(&place) => {}
                    Some(left @ 1..) => *left -= 1,
                    _ => return false,
                }
                claimed_lines.insert(place);
                true
            })
            .collect();
        let gone = unclaimed.iter().filter(|((file, _), _)| !verdict.is_cut && was_examined(file));
        verdict.fixed = gone.map(|(_, left)| left).sum();
        if !has_failed {
            return Outcome::Pass(verdict);
        } else if verdict.known.is_empty() {
            return Outcome::Fail(verdict);
        }
        // The reason, and a failure that names a finding's file, tell of what is known as well.
        let files: BTreeSet<&str> =
            verdict.known.iter().map(|it| it.file.rsplit('/').next().unwrap_or_default()).collect();
        let restates = |text: &String| {
            files.iter().any(|it| text.contains(it)) || verdict.known.iter().any(|it| it.message == *text)
        };
        let restated = verdict.failures.iter().flatten().filter(|text| restates(text)).count();
        let is_restatement = restated <= verdict.known.len() + verdict.findings.len();
        verdict
            .failures
            .iter_mut()
            .for_each(|failures| failures.retain(|text| !(is_restatement && restates(text))));
        verdict.reason =
            verdict.is_cut.then(|| "Its output is too long to be compared with the baseline.".to_owned());
        verdict.lists_findings = false;
        if verdict.findings.is_empty() && verdict.failures().next().is_none() && !verdict.is_cut {
            Outcome::Pass(Verdict { hint: None, ..verdict })
        } else {
            Outcome::Fail(verdict)
        }
    }

    /// The text of the file after a run with an [open](Self::open) baseline, and the number of findings in it.
    /// A check that gave no verdict keeps what it had.
    pub fn renewed<'a>(&self, plan: &Plan, outcomes: impl Iterator<Item = &'a Outcome>) -> (String, usize) {
        let by_check: BTreeMap<&String, Counts> = plan
            .checks
            .iter()
            .zip(outcomes)
            .map(|(check, outcome)| {
                let earlier = || self.by_check.get(&check.id).cloned().unwrap_or_default();
                (&check.id, outcome.verdict().map_or_else(earlier, |verdict| tally(check, verdict)))
            })
            .collect();
        let (mut lines, mut total) = (Vec::new(), 0);
        for (check, counts) in by_check {
            for ((file, source), count) in counts {
                lines.push(format!(
                    "\n    {}",
                    json!({ "check": check, "file": file, "source": source, "count": count })
                ));
                total += count;
            }
        }
        (format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(",")), total)
    }
}

/// A judge may make one finding of a line or two, so it is lines that are counted for a judge.
fn tally(check: &Check, verdict: &Verdict) -> Counts {
    let (mut counts, mut lines) = (Counts::new(), HashSet::new());
    for finding in verdict.findings.iter().chain(&verdict.known) {
        if let Some(source) = &finding.source
            && (lines.insert((&finding.file, finding.line)) || !check.is_judged())
        {
            *counts.entry((finding.file.clone(), source.clone())).or_default() += 1;
        }
    }
    counts
}
