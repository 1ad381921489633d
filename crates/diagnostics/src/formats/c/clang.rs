//! clang, whose messages look like gcc's but end with a total for each file that it compiled.
//!
//! ```text
//! main.c:8:12: error: use of undeclared identifier 'missing'
//! 2 warnings and 1 error generated.
//! ```

use super::message::messages;
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::text::{count_before, regex};

pub(super) const FORMAT: Format =
    Format { name: "clang", stage: Stage::Tool, cues: &[" generated.", "clang"], read };

fn read(lines: &[Line], found: &mut Found) {
    let mut messages = messages(lines).into_iter().peekable();
    // A parallel build mixes the output of its files, so totals are compared for the whole.
    let (mut counted, mut read) = (0_usize, 0);
    for &line in lines {
        if line.text.ends_with(" generated.")
            && regex!(r"^\d+ (warning|error)s?( and \d+ errors?)? generated").is_match(line.text)
        {
            counted = counted.saturating_add(count_before(line.text, "error").unwrap_or(0));
            found.explain(line);
            while let Some(message) = messages.next_if(|message| message.lines[0].index < line.index) {
                read += usize::from(!message.diagnostic.is_warning);
                if message.lines.iter().any(|line| line.text.contains(": fatal error: ")) {
                    found.gap("clang stopped early at a fatal error.");
                }
                message.report(found);
            }
        } else if line.text.starts_with("fatal error: too many errors emitted") {
            found.gap("clang stopped early: there were too many errors.");
            found.explain(line);
            read += 1;
        } else if is_driver_error(line.text) {
            found.unplaced_error(line);
        }
    }
    // gcc may have run too, and it prints no total.
    if counted > read {
        found.compare_totals("errors", counted, read);
    }
}

fn is_driver_error(text: &str) -> bool {
    let program = text.split_once(": error: ").map_or("", |(program, _)| program);
    program.starts_with("clang") && !program.contains(':') && !text.contains("linker command failed")
}
