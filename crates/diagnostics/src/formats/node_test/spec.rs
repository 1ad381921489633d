//! Node's spec reporter. The tree gives the full names, and the list under the totals gives the errors.
//!
//! ```text
//! ▶ cart
//!   ✖ adds (4.945061ms)
//! ✖ cart (15.865041ms)
//! ℹ fail 1
//! ℹ duration_ms 235.379494
//!
//! ✖ failing tests:
//!
//! test at test/cart.js:7:5
//! ✖ adds (4.945061ms)
//!   Error: no items
//! ```

use std::collections::{HashMap, VecDeque};

use super::{Summary, full_name, is_late_error, report_crashed_file};
use crate::blocks::{indentation, is_blank_or_indented};
use crate::collector::Collector;
use crate::lines::Line;
use crate::shared::js_failures::{error_message, failed_test, parse_frame, parse_location};

pub(super) fn read(mut rest: &[Line], collector: &mut Collector) {
    while let Some(end) = rest.iter().position(|line| line.text.starts_with("ℹ duration_ms ")) {
        let start = (0..end).find(|&at| starts_tree(&rest[at..])).unwrap_or(end);
        // The first test file's own output comes before the tree.
        let printed_lines = rest[..start].iter().rev().take_while(|line| !line.text.is_empty()).count();
        collector.mark_possible_test_output(&rest[start - printed_lines..start]);
        let comments = rest[end..].iter().take_while(|line| line.text.starts_with("ℹ ")).count();
        let (run, after) = rest[start..].split_at(end - start + comments);
        let mut tree = read_tree(run, collector);
        collector.mark_test_output(run);
        collector.add_tests_run(tree.summary.tests_run());
        let (length, listed) = read_failing_tests(after, &mut tree, collector);
        // The totals count a test whose subtests failed, but not a suite, and the tree shows both alike.
        if listed < tree.failed_leaves || listed + tree.failed_parents < tree.summary.failed {
            collector.compare_totals("failures", tree.summary.failed.max(tree.failed_leaves), listed);
        }
        rest = &after[length..];
    }
    if rest
        .iter()
        .any(|line| parse_result(line.text.trim_start()).is_some_and(|result| result.has_node_timing))
    {
        collector.report_unfinished();
    }
}

struct TestResult<'a> {
    title: &'a str,
    has_failed: bool,
    /// Node's timings have a fraction, and those of mocha have none.
    has_node_timing: bool,
}

/// Parses `✖ title (1.2ms)`. A test that is skipped or still to do has ` # reason` after that.
fn parse_result(text: &str) -> Option<TestResult<'_>> {
    let (mark, rest) = text.split_once(' ').filter(|(mark, _)| ["✔", "✖", "﹣", "⚠"].contains(mark))?;
    let timed = rest.rmatch_indices("ms)").take(4).find_map(|(at, _)| {
        let (title, time) = rest[..at].rsplit_once(" (")?;
        time.parse::<f64>().is_ok().then_some((title, time, &rest[at + 3..]))
    });
    let (title, time, directive) = timed.unwrap_or((rest, "", ""));
    let has_failed = mark == "✖" && !directive.starts_with(" # ");
    Some(TestResult { title, has_failed, has_node_timing: time.contains('.') })
}

/// A script's own banner may start with `▶` too, so a suite needs a test or another suite under it.
fn starts_tree(lines: &[Line]) -> bool {
    let is_child = |text: &str| text.starts_with("▶ ") || parse_result(text).is_some();
    match lines {
        [suite, next, ..] if suite.text.starts_with("▶ ") => {
            next.text.strip_prefix("  ").is_some_and(is_child)
        }
        [line, ..] => {
            line.text.starts_with("ℹ tests ")
                || parse_result(line.text).is_some_and(|result| result.has_node_timing)
        }
        [] => false,
    }
}

#[derive(Default)]
struct Tree<'a> {
    summary: Summary,
    /// The full names of the failed tests. The key is the text of the test's line, which the list of failing tests
    /// repeats.
    names: HashMap<&'a str, VecDeque<String>>,
    failed_leaves: usize,
    failed_parents: usize,
}

fn read_tree<'a>(lines: &[Line<'a>], collector: &mut Collector) -> Tree<'a> {
    let mut tree = Tree::default();
    let mut open_titles = Vec::new();
    // Up to Node 22, an error is also printed under its test, indented by this much.
    let mut error_indentation = None;
    for &line in lines {
        if line.text.is_empty() || error_indentation.is_some_and(|width| indentation(line.text) >= width) {
            collector.consume(line);
            continue;
        }
        error_indentation = None;
        let (depth, text) = (indentation(line.text) / 2, line.text.trim_start());
        if let Some(title) = text.strip_prefix("▶ ") {
            open_titles.truncate(depth);
            open_titles.push(title);
        } else if let Some(result) = parse_result(text) {
            let is_parent = open_titles.get(depth) == Some(&result.title);
            open_titles.truncate(depth);
            if result.has_failed {
                let name = full_name(&open_titles, result.title);
                if collector.can_hold_text(&name) {
                    tree.names.entry(text).or_default().push_back(name);
                }
                tree.failed_parents += usize::from(is_parent);
                tree.failed_leaves += usize::from(!is_parent);
            }
            if text.starts_with(['✖', '⚠']) {
                error_indentation = Some(2 * depth + 2);
            }
        } else if let Some(comment) = text.strip_prefix("ℹ ") {
            tree.summary.add(comment);
            if is_late_error(comment) || comment.contains(" coverage does not meet threshold") {
                collector.report_unplaced_error(line);
            }
        } else {
            continue;
        }
        collector.consume(line);
    }
    tree
}

/// Reads the list that `lines` may start with. Returns how many lines it takes, and how many tests it holds.
fn read_failing_tests(lines: &[Line], tree: &mut Tree, collector: &mut Collector) -> (usize, usize) {
    let mut at = lines.iter().take_while(|line| line.text.is_empty()).count();
    if lines.get(at).is_none_or(|line| line.text != "✖ failing tests:") {
        return (0, 0);
    }
    at += 1;
    let mut listed = 0;
    let mut declared = None;
    while let Some(&line) = lines.get(at) {
        if let Some(location) = line.text.strip_prefix("test at ") {
            declared = Some(location);
        } else if let Some(result) = parse_result(line.text) {
            let name = tree.names.get_mut(line.text).and_then(VecDeque::pop_front);
            if name.is_none() && declared.is_none() {
                // This is the tree of the next run.
                break;
            }
            let declared = declared.take().and_then(parse_location);
            let length = length_of_error(&lines[at + 1..]);
            let error = &lines[at + 1..][..length];
            at += length;
            listed += usize::from(result.has_failed);
            let message = error_message(error);
            if message == "'test failed'" {
                report_crashed_file(line, result.title, collector);
            } else if result.has_failed {
                let mut frames = error.iter().filter_map(|line| parse_frame(line.text));
                let thrown = frames
                    .find(|frame| declared.as_ref().is_none_or(|test| frame.file.ends_with(&test.file)));
                let name = name.unwrap_or_else(|| result.title.to_owned());
                collector.report(line, failed_test(name, &message, thrown.or(declared)));
            }
        } else if !line.text.is_empty() {
            break;
        }
        at += 1;
    }
    collector.consume_all(&lines[..at]);
    (at, listed)
}

/// An error is indented. After the last one, two blank lines start the output of another tool.
fn length_of_error(lines: &[Line]) -> usize {
    let length = lines.iter().take_while(|line| is_blank_or_indented(line.text, 2)).count();
    if lines.get(length).is_some_and(|next| next.text.starts_with("test at ")) {
        return length;
    }
    lines[..length].windows(2).position(|pair| pair.iter().all(|line| line.text.is_empty())).unwrap_or(length)
}
