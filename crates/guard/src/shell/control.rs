//! `&&`, `||`, `if`, `case` and loops: which branches run which commands.

use std::rc::Rc;

use super::ast::{Arm, Ending, Script, Word};
use crate::analysis::{Analysis, Branch, Jump, Status, keep_likeliest, split_by_status};
use crate::value::{HOLE, Value};
use crate::wildcard::matches;

/// A loop over more lines than this sees them as one unknown line.
const MAX_LINES_READ: usize = 64;
/// The second round of a loop shows what the first left in its variables and its folder.
const ROUNDS: usize = 2;

/// Why a list of commands is run. A condition's failure never ends a script, even under `set -e`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Commands,
    Condition,
}

impl Analysis<'_> {
    /// Runs a script in the present branch, and returns what any of its branches prints.
    pub(super) fn script(&mut self, script: &Script) -> Value {
        let mut output = Value::default();
        let branches = self.run_in(vec![self.branch()], script, Purpose::Commands, &mut output);
        self.continue_with(branches);
        output
    }

    /// Runs a script in each of `branches`, and returns the branches that result.
    fn run_in(
        &mut self,
        mut branches: Vec<Branch>,
        script: &Script,
        purpose: Purpose,
        output: &mut Value,
    ) -> Vec<Branch> {
        if branches.is_empty() {
            return branches;
        }
        self.nested(|analysis| {
            let mut previous = Ending::Plain;
            for pipeline in script {
                let mut running = analysis.take_running(&mut branches, previous);
                let mut printed: Vec<Value> = Vec::new();
                for branch in running.drain(..) {
                    analysis.enter(branch);
                    let (text, mut after) = analysis.branches_after(|analysis| analysis.pipeline(pipeline));
                    if !printed.contains(&text) {
                        output.append(&text);
                        printed.push(text);
                    }
                    if pipeline.ending == Ending::Plain
                        && purpose == Purpose::Commands
                        && !pipeline.is_negated
                    {
                        for branch in &mut after {
                            exit_on_failed_cd(branch);
                        }
                    }
                    branches.append(&mut after);
                }
                previous = pipeline.ending;
            }
            analysis.simplify(&mut branches);
        });
        branches
    }

    /// Removes and returns the branches that run the next command, given the operator before it.
    fn take_running(&mut self, branches: &mut Vec<Branch>, previous: Ending) -> Vec<Branch> {
        if matches!(previous, Ending::Plain | Ending::Background) {
            keep_likeliest(branches);
        }
        self.simplify(branches);
        let running = branches.extract_if(.., |branch| branch.flow.jump.is_none()).collect();
        let (running, mut skipping) = match previous {
            Ending::And => split_by_status(running),
            Ending::Or => {
                let (succeeded, failed) = split_by_status(running);
                (failed, succeeded)
            }
            Ending::Plain | Ending::Background => (running, Vec::new()),
        };
        branches.append(&mut skipping);
        running
    }

    /// Runs a condition, and returns the branches in which it holds and those in which it does not. Branches that
    /// jump out of it are added to `done`.
    fn run_condition(
        &mut self,
        branches: Vec<Branch>,
        condition: &Script,
        done: &mut Vec<Branch>,
        output: &mut Value,
    ) -> (Vec<Branch>, Vec<Branch>) {
        let mut branches = self.run_in(branches, condition, Purpose::Condition, output);
        done.extend(branches.extract_if(.., |branch| branch.flow.jump.is_some()));
        split_by_status(branches)
    }

    pub(super) fn conditional(&mut self, clauses: &[(Script, Script)], otherwise: &Script) -> Value {
        let (mut output, mut done, mut left) = (Value::default(), Vec::new(), vec![self.branch()]);
        for (condition, body) in clauses {
            let holding;
            (holding, left) = self.run_condition(left, condition, &mut done, &mut output);
            done.extend(self.run_in(holding, body, Purpose::Commands, &mut output));
        }
        let left = left.into_iter().map(|branch| branch.with_status(Status::Unknown)).collect();
        done.extend(self.run_in(left, otherwise, Purpose::Commands, &mut output));
        self.continue_with(done);
        output
    }

    /// Where the subject is known, as a script's argument often is, only the arm that matches runs.
    pub(super) fn case(&mut self, subject: &Word, arms: &[Arm]) -> Value {
        let subject = self.expand_one(subject);
        let is_known = !subject.text.contains(HOLE) && self.trusts_variables();
        let (mut output, mut done, mut falling) = (Value::default(), Vec::new(), Vec::new());
        let mut unmatched = Some(self.branch().with_status(Status::Unknown));
        for arm in arms {
            let mut running = std::mem::take(&mut falling);
            if let Some(start) = unmatched.clone() {
                self.enter(start.clone());
                let patterns: Vec<Value> = arm.patterns.iter().map(|word| self.expand_one(word)).collect();
                let is_plain = |pattern: &Value| is_known && !pattern.text.contains([HOLE, '[', '(']);
                let is_sure = |pattern: &Value| {
                    pattern.text == "*" || is_plain(pattern) && matches(&pattern.text, &subject.text)
                };
                if patterns.iter().any(is_sure) {
                    running.push(start);
                    unmatched = unmatched.filter(|_| arm.continues);
                } else if !patterns.iter().all(is_plain) {
                    running.push(start);
                }
            }
            let after = self.run_in(running, &arm.body, Purpose::Commands, &mut output);
            if arm.continues {
                falling.clone_from(&after);
            }
            done.extend(after);
        }
        done.extend(unmatched);
        self.continue_with(done);
        output
    }

    pub(super) fn for_loop(&mut self, variable: &str, values: &[Word], body: &Script) -> Value {
        let mut values = self.expand_all(values);
        // An unknown word or a wildcard may stand for several values.
        if let [only] = &values[..]
            && only.text.contains([HOLE, '*'])
        {
            values = vec![only.clone(); ROUNDS];
        }
        let (mut output, mut done, mut branches) = (Value::default(), Vec::new(), vec![self.branch()]);
        let mut previous: Option<(&Value, Vec<Branch>)> = None;
        for value in &values {
            let mut starts = Vec::new();
            for branch in &branches {
                self.enter(branch.clone().with_status(Status::Unknown));
                self.assign(variable, value.clone());
                starts.push(self.branch());
            }
            if previous.is_some_and(|(earlier, then)| earlier == value && then == starts) {
                break;
            }
            previous = Some((value, starts.clone()));
            branches = self.run_round(starts, body, &mut done, &mut output);
        }
        done.append(&mut branches);
        self.continue_with(done);
        output
    }

    /// Runs once for each line of input that a `read` could take, or else until a round changes nothing.
    pub(super) fn while_loop(&mut self, condition: &Script, body: &Script, is_until: bool) -> Value {
        let input = self
            .state
            .stdin
            .clone()
            .filter(|input| (2..=MAX_LINES_READ).contains(&input.text.lines().count()));
        let lines: Vec<Option<Rc<Value>>> = match &input {
            Some(input) => input.text.lines().map(|line| Some(Rc::new(input.with_text(line)))).collect(),
            // A script's loop over its options takes a round for each, and one to find no more.
            None if self.is_in_script()
                && let Some(arguments) = &self.state.arguments =>
            {
                let options = arguments.iter().filter(|word| word.text.starts_with('-')).count();
                vec![
                    self.state.stdin.clone();
                    ROUNDS.max(arguments.len() + 2 * options + 1).min(MAX_LINES_READ)
                ]
            }
            None => vec![self.state.stdin.clone(); ROUNDS],
        };
        let (mut output, mut done, mut branches) = (Value::default(), Vec::new(), vec![self.branch()]);
        for line in lines {
            for branch in &mut branches {
                branch.state.stdin.clone_from(&line);
                branch.flow.status = Status::Unknown;
            }
            let before = branches.clone();
            // What the condition tests changes from round to round, in ways that we may not follow.
            self.loops += 1;
            let (holding, failing) = self.run_condition(branches, condition, &mut done, &mut output);
            self.loops -= 1;
            let (running, mut leaving) = if is_until { (failing, holding) } else { (holding, failing) };
            if input.is_none() {
                done.append(&mut leaving);
            }
            branches = self.run_round(running, body, &mut done, &mut output);
            if branches.is_empty() {
                done.append(&mut leaving);
            }
            if input.is_none() && branches == before {
                break;
            }
        }
        done.append(&mut branches);
        self.continue_with(done.into_iter().map(|branch| branch.with_status(Status::Unknown)).collect());
        output
    }

    /// One round of a loop. Returns the branches that go on to the next, and adds those that leave to `done`.
    fn run_round(
        &mut self,
        branches: Vec<Branch>,
        body: &Script,
        done: &mut Vec<Branch>,
        output: &mut Value,
    ) -> Vec<Branch> {
        self.loops += 1;
        let after = self.run_in(branches, body, Purpose::Commands, output);
        self.loops -= 1;
        let mut next = Vec::new();
        for mut branch in after {
            let jump = branch.flow.jump;
            branch.flow.jump.take_if(|jump| matches!(jump, Jump::Break | Jump::Continue));
            if matches!(jump, None | Some(Jump::Continue)) { next.push(branch) } else { done.push(branch) }
        }
        keep_likeliest(&mut next);
        self.simplify(&mut next);
        self.simplify(done);
        next
    }
}

/// Under `set -e` a script ends where its `cd` fails. Other failures are not followed: the script is judged as if
/// it went on.
fn exit_on_failed_cd(branch: &mut Branch) {
    if branch.state.exits_on_error && branch.state.has_failed_cd && branch.flow.status == Status::Failure {
        branch.flow.jump = Some(Jump::Exit);
    }
}
