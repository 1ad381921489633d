//! Findings that were there before, and that no longer fail a check.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use ccaudit_config::{Key, Node, Problems, Reader, Shape, Source};
use serde_json::json;

use crate::plan::Check;
use crate::{Finding, Outcome, Plan, Verdict};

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
        let is_known = |finding: &mut Finding| {
            let place = (finding.file.clone(), finding.line);
            let is_repeat = check.is_judged() && finding.is_verified() && claimed_lines.contains(&place);
            is_repeat
                || claim(&mut unclaimed, finding, check.is_judged())
                    .map(|()| claimed_lines.insert(place))
                    .is_some()
        };
        verdict.known = verdict.findings.extract_if(.., is_known).collect();
        let gone =
            unclaimed.iter().filter(|((file, _), _)| verdict.incomplete.is_none() && was_examined(file));
        verdict.fixed = gone.map(|(_, left)| left).sum();
        if !has_failed {
            return Outcome::Pass(verdict);
        } else if verdict.known.is_empty() {
            return Outcome::Fail(verdict);
        }
        // The reason, and a failure that repeats a finding, tell of what is known as well.
        let restates = |text: &str, known: &Finding| {
            let place = format!("{}:{}", known.file, known.line.unwrap_or_default());
            text == known.message
                || text.strip_prefix(&place).is_some_and(|rest| !rest.starts_with(char::is_numeric))
        };
        let is_new = |text: &String| !verdict.known.iter().any(|known| restates(text, known));
        verdict.failures.iter_mut().for_each(|failures| failures.retain(is_new));
        verdict.reason = verdict.incomplete.map(str::to_owned);
        verdict.lists_findings = false;
        if verdict.findings.is_empty() && verdict.failures().next().is_none() && verdict.incomplete.is_none()
        {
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

/// Uses up one count of the finding's line. A judge may quote more or fewer lines of one fault than last time.
fn claim(unclaimed: &mut Counts, finding: &Finding, is_quoted: bool) -> Option<()> {
    let (file, source) = (&finding.file, finding.source.as_ref()?);
    if let Some(left @ 1..) = unclaimed.get_mut(&(file.clone(), source.clone())) {
        *left -= 1;
        return Some(());
    }
    let holds = |outer: &str, inner: &str| format!("\n{outer}\n").contains(&format!("\n{inner}\n"));
    let in_file = unclaimed
        .range_mut((file.clone(), String::new())..)
        .take_while(|((it, _), _)| is_quoted && it == file);
    let mut alike = in_file.filter(|((_, known), _)| holds(known, source) || holds(source, known));
    alike.find(|(_, left)| **left > 0).map(|(_, left)| *left -= 1)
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
