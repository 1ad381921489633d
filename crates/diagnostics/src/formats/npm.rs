//! `npm run` and `npm test`, and the same banner when pnpm prints it.
//!
//! ```text
//! > @shop/api@1.0.0 lint
//! > tsc
//!
//! npm error Lifecycle script `lint` failed with error:
//! npm error workspace @shop/api@1.0.0
//! npm error location /project/packages/api
//! ```

use std::collections::HashMap;

use crate::blocks::{streams, text_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::{Line, Stream};

pub(super) const FORMAT: Format = Format {
    name: "npm",
    stage: Stage::Wrapper,
    markers: &["\n> ", "npm "],
    read,
    language: None,
    ..Format::DEFAULT
};

/// The two lines above a script's output.
struct Banner<'a> {
    line: Line<'a>,
    /// `name@version`, as npm's errors give it too.
    package: &'a str,
    /// The package's folder, which only pnpm prints.
    folder: Option<&'a str>,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let [stdout, stderr] = streams(lines);
    let mut folders = HashMap::new();
    let mut workspace = None;
    let mut stderr_start = stdout.len();
    let banners: Vec<_> = lines.iter().filter_map(|&line| parse_banner(lines, line)).collect();
    let has_banners_in_stderr = banners.iter().any(|banner| banner.line.stream == Stream::Stderr);
    for &line in lines {
        if line.text.starts_with("npm notice")
            || line.text.starts_with("npm warn")
            || line.text.starts_with("npm WARN")
        {
            collector.consume(line);
        }
        let Some(error) = line.text.strip_prefix("npm error").or(line.text.strip_prefix("npm ERR!")) else {
            continue;
        };
        let error = error.trim_start();
        if let Some(name) = error.strip_prefix("workspace ").or(error.strip_prefix("in workspace: ")) {
            // Leave this line unconsumed: it may be the only sign that one more workspace fails.
            workspace = Some(name);
        } else if let Some(folder) = error.strip_prefix("location ").or(error.strip_prefix("at location: ")) {
            if let Some(name) = workspace.take() {
                folders.insert(name, folder);
            }
            collector.consume(line);
            // What a script wrote to stderr lies above npm's error for it.
            if line.stream == Stream::Stderr && !has_banners_in_stderr {
                collector.set_folder(stderr_start..line.index, folder);
                stderr_start = line.index;
            }
        } else if is_about_failed_script(error) {
            collector.consume(line);
        } else {
            collector.report_unplaced_error(line);
        }
    }
    for (at, banner) in banners.iter().enumerate() {
        let start = banner.line.index;
        collector.consume_all(&lines[start..start + 2]);
        let stream_end = stdout.len() + if banner.line.stream == Stream::Stdout { 0 } else { stderr.len() };
        let end = banners.get(at + 1).map_or(stream_end, |next| next.line.index.min(stream_end));
        if let Some(folder) = banner.folder.or(folders.get(banner.package).copied()) {
            collector.set_folder(start..end, folder);
        }
    }
}

/// Parses `> [name@version ]script[ folder]`, which has a blank line above it and the command below.
fn parse_banner<'a>(lines: &[Line<'a>], line: Line<'a>) -> Option<Banner<'a>> {
    let mut words = line.text.strip_prefix("> ")?.splitn(3, ' ');
    let (package, script, folder) = (words.next()?, words.next(), words.next());
    let is_banner = (script.is_none() || package.contains('@'))
        && line.index.checked_sub(1).is_none_or(|above| lines[above].text.is_empty())
        && text_after(lines, line).starts_with("> ");
    is_banner.then_some(Banner { line, package, folder })
}

/// Whether a line of npm's error only repeats that a script ended with a status other than 0.
fn is_about_failed_script(error: &str) -> bool {
    const STARTS: &[&str] = &[
        "Lifecycle script ",
        "Error: command failed",
        "code ELIFECYCLE",
        "path ",
        "command ",
        "A complete log of this run",
    ];
    let is_status =
        error.strip_prefix("code ").is_some_and(|code| code.parse::<u8>().is_ok_and(|code| code < 126));
    error.is_empty()
        || is_status
        || error.ends_with("-debug-0.log")
        || STARTS.iter().any(|start| error.starts_with(start))
}
