//! tox's own lines. The closing line of each environment that failed stays among the other lines, so
//! that a new one is noticed.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "tox",
    stage: Stage::Wrapper,
    markers: &[": commands["],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        let text = line.text.trim_start();
        let message =
            text.split_once(": ").filter(|(name, _)| !name.contains([' ', ':'])).map_or("", |pair| pair.1);
        let is_step = message.split_once("> ").is_some_and(|(step, _)| {
            step.starts_with("commands") || step.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        });
        let is_timed = text.contains(" seconds")
            && (["exit ", "OK ", "FAIL ✖", "SKIP "].iter().any(|start| message.starts_with(start))
                || text.starts_with("evaluation failed :(")
                || text.starts_with("congratulations :)"));
        if message.starts_with("exit -") && is_timed {
            collector.add_gap("A signal ended a command that tox ran.");
        }
        if is_step || is_timed {
            collector.consume(line);
        }
    }
}
