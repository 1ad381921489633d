//! The SARIF or JUnit file that a check's `report` key names.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ccaudit_diagnostics::{ParsedOutput, read_report};
use ccaudit_sys::Stamp;

use crate::plan::Check;

const MAX_REPORT_MIB: u64 = 128;
/// The longest step of any file system's clock, and a little more.
const MAX_CLOCK_STEP: Duration = Duration::from_millis(2100);

/// A report's file as it was before its check ran. A report that an earlier run left says nothing of
/// today's code, but it is the user's file, so it is compared and never deleted.
pub(crate) struct ReportFile {
    /// As the frontmatter has it.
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

    /// The error is a sentence for the user.
    pub(super) fn read(&self) -> Result<ParsedOutput, String> {
        let fault = |cause: &str| {
            let mut sentence = format!("its report `{}` {cause}", self.name);
            ccaudit_secrets::redact_in_place(&mut sentence);
            sentence
        };
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => fault(&format!("is missing: there is no {}", self.path.display())),
            _ => fault(&format!("cannot be read: {error}")),
        };
        let metadata = self.path.metadata().map_err(unreadable)?;
        let now = Stamp::of(&metadata);
        if !metadata.is_file() {
            return Err(fault("is not a regular file"));
        }
        if self.before.is_some_and(|before| (before.marks, before.touched) == (now.marks, now.touched)) {
            return Err(fault("is stale: this run did not write it"));
        }
        if metadata.len() > MAX_REPORT_MIB << 20 {
            return Err(fault(&format!("is larger than the limit of {MAX_REPORT_MIB} MiB")));
        }
        let bytes = std::fs::read(&self.path).map_err(unreadable)?;
        let mut reading = read_report(&ccaudit_sys::encoding::decode(&bytes))
            .map_err(|error| fault(&format!("cannot be read: {error}")))?;
        // Escapes could hide a secret in the file's text, so it is the parsed values that are redacted.
        for diagnostic in &mut reading.diagnostics {
            let optional = [&mut diagnostic.file, &mut diagnostic.rule, &mut diagnostic.test];
            for text in
                optional.into_iter().flatten().chain([&mut diagnostic.message, &mut diagnostic.printed])
            {
                *text = crate::text::cleaned(text);
            }
        }
        for gap in &mut reading.gaps {
            *gap = crate::text::cleaned(gap);
        }
        Ok(reading)
    }
}
