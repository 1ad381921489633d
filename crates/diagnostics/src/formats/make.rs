//! GNU make's own lines, and the folders that it says it entered.
//!
//! The line that names a failed target stays among the other lines: when a recipe fails in silence, it
//! is the only sign that another target is failing than before.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::{Line, Stream};
use crate::text::number;

pub(super) const FORMAT: Format = Format {
    name: "make",
    stage: Stage::Wrapper,
    markers: &["make: ", "make["],
    read,
    language: None,
    ..Format::DEFAULT
};

/// From this status on, the shell could not start the command, or a signal ended it.
const FIRST_ABNORMAL_STATUS: usize = 126;

fn read(lines: &[Line], collector: &mut Collector) {
    let mut open: Vec<&str> = Vec::new();
    let mut folder_start = 0;
    // The innermost folder of the last recursive make, for the lines on stderr.
    let mut last_innermost = None;
    let mut is_innermost = false;
    for &line in lines {
        let Some(message) = own_message(line.text) else {
            if is_compiler_command(line.text) {
                collector.consume(line);
            }
            continue;
        };
        let entered = message.strip_prefix("Entering directory ");
        if entered.is_some() || message.starts_with("Leaving directory ") {
            if let Some(folder) = open.last() {
                collector.set_folder(folder_start..line.index, folder);
            }
            folder_start = line.index;
            if let Some(folder) = entered {
                open.push(folder.trim_matches(['\'', '`']));
            } else if let Some(folder) = open.pop()
                && is_innermost
            {
                last_innermost = Some(folder);
            }
            is_innermost = entered.is_some();
            collector.consume(line);
        } else {
            read_message(line, message, collector);
        }
    }
    // The order between the streams is lost, but make stops at the first failure, in the last folder.
    if let Some(folder) = last_innermost {
        collector
            .set_folder(lines.partition_point(|line| line.stream == Stream::Stdout)..lines.len(), folder);
    }
}

fn read_message(line: Line, message: &str, collector: &mut Collector) {
    let harmless =
        ["Nothing to be done ", " is up to date.", " not remade ", "Waiting for unfinished", "(ignored)"];
    let status = message.rsplit_once("] Error ").and_then(|(_, status)| number(status));
    if harmless.iter().any(|part| message.contains(part)) {
        collector.consume(line);
    } else if status.is_some_and(|status| status < FIRST_ABNORMAL_STATUS) {
        collector.keep_as_other(line);
    } else if message.starts_with("*** ") {
        collector.report_unplaced_error(line);
    }
}

/// What follows `make: ` or `make[2]: `.
fn own_message(text: &str) -> Option<&str> {
    let (program, message) = text.split_once(": ")?;
    matches!(program.split('[').next()?, "make" | "gmake").then_some(message)
}

/// Which files are compiled depends on what was built before, so these echoes differ between runs.
fn is_compiler_command(text: &str) -> bool {
    let program = text.split(' ').next().unwrap_or_default();
    matches!(program, "cc" | "c++" | "gcc" | "g++" | "clang" | "clang++" | "ar") && text.contains(' ')
}
