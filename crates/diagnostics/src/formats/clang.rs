//! clang, whose messages look like gcc's but end with a total for each file that it compiled.
//!
//! ```text
//! main.c:8:12: error: use of undeclared identifier 'missing'
//! 2 warnings and 1 error generated.
//! ```

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::c_message::messages;
use crate::text::{count_before, regex};

pub(super) const FORMAT: Format = Format {
    name: "clang",
    stage: Stage::Tool,
    markers: &[" generated.", "clang"],
    read,
    reads_across_files: true,
    language: Some("C, C++"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let mut messages = messages(lines).peekable();
    // A parallel build mixes the output of its files, so totals are compared for the whole.
    let (mut counted, mut read) = (0_usize, 0);
    for &line in lines {
        if line.text.ends_with(" generated.")
            && regex!(r"^\d+ (warning|error)s?( and \d+ errors?)? generated").is_match(line.text)
        {
            counted = counted.saturating_add(count_before(line.text, "error").unwrap_or(0));
            collector.consume(line);
            while let Some(message) = messages.next_if(|message| message.lines[0].index < line.index) {
                read += usize::from(!message.diagnostic.is_warning);
                if message.lines.iter().any(|line| line.text.contains(": fatal error: ")) {
                    collector.add_gap("clang stopped early at a fatal error.");
                }
                message.report(collector);
            }
        } else if line.text.starts_with("fatal error: too many errors emitted") {
            collector.add_gap("clang stopped early: there were too many errors.");
            collector.consume(line);
            read += 1;
        } else if is_driver_error(line.text) {
            collector.report_unplaced_error(line);
        }
    }
    // gcc may have run too, and it prints no total.
    if counted > read {
        collector.compare_totals("errors", counted, read);
    }
}

fn is_driver_error(text: &str) -> bool {
    let program = text.split_once(": error: ").map_or("", |(program, _)| program);
    program.starts_with("clang") && !program.contains(':') && !text.contains("linker command failed")
}
