//! The SARIF or JUnit file that a check's `report` key names.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ccaudit_diagnostics::{ParsedOutput, read_report};
use ccaudit_sys::Stamp;

use crate::plan::Check;

const MAX_REPORT_MIB: u64 = 64;
/// A report in another encoding than UTF-8 is converted, and the copy may be three times its size.
const MAX_CONVERTED_MIB: usize = 16;
/// A little more than the coarsest timestamp precision of any file system.
const MAX_CLOCK_STEP: Duration = Duration::from_millis(2100);

/// The state of a report's file before its check ran, for detecting a stale report. It is the user's file, so it is
/// never deleted.
pub(crate) struct ReportFile {
    /// The path as written in the check.
    name: String,
    path: PathBuf,
    before: Option<Stamp>,
}

impl ReportFile {
    pub(crate) fn before_run(check: &Check) -> Option<Self> {
        let name = check.report.as_ref()?;
        let path = check.cwd.join(name);
        let before = path.metadata().ok().map(|metadata| Stamp::of(&metadata));
        // A file that is written twice within one step of the clock would look untouched.
        let began = std::time::Instant::now();
        while before.is_some_and(|stamp| {
            stamp.touched <= SystemTime::now() && !stamp.is_settled_at(SystemTime::now())
        }) && began.elapsed() < MAX_CLOCK_STEP
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        Some(Self { name: name.display().to_string(), path, before })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Reads the report. An error is a message for the user.
    pub(super) fn read(&self) -> Result<ParsedOutput, String> {
        let report_error = |cause: &str| {
            let mut sentence = format!("its report `{}` {cause}", self.name);
            ccaudit_secrets::redact_in_place(&mut sentence);
            sentence
        };
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                report_error(&format!("is missing: there is no {}", self.path.display()))
            }
            _ => report_error(&format!("cannot be read: {error}")),
        };
        let metadata = self.path.metadata().map_err(unreadable)?;
        let now = Stamp::of(&metadata);
        if !metadata.is_file() {
            return Err(report_error("is not a regular file"));
        }
        if self.before.is_some_and(|before| (before.marks, before.touched) == (now.marks, now.touched)) {
            return Err(report_error("is stale: this run did not write it"));
        }
        if metadata.len() > MAX_REPORT_MIB << 20 {
            return Err(report_error(&format!("is larger than the limit of {MAX_REPORT_MIB} MiB")));
        }
        let text = match String::from_utf8(std::fs::read(&self.path).map_err(unreadable)?) {
            Ok(text) => text,
            Err(error) if error.as_bytes().len() > MAX_CONVERTED_MIB << 20 => {
                let cause =
                    format!("is not UTF-8, and is larger than the limit of {MAX_CONVERTED_MIB} MiB for that");
                return Err(report_error(&cause));
            }
            Err(error) => ccaudit_sys::encoding::decode(error.as_bytes()),
        };
        let mut reading =
            read_report(&text).map_err(|error| report_error(&format!("cannot be read: {error}")))?;
        // Escapes could hide a secret in the file's text, so it is the parsed values that are redacted.
        for diagnostic in &mut reading.diagnostics {
            let optional = [&mut diagnostic.file, &mut diagnostic.rule, &mut diagnostic.test];
            for text in
                optional.into_iter().flatten().chain([&mut diagnostic.message, &mut diagnostic.printed])
            {
                *text = crate::text::sanitized(text);
            }
        }
        for gap in &mut reading.gaps {
            *gap = crate::text::sanitized(gap);
        }
        Ok(reading)
    }
}
