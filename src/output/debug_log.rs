//! What `--verbose` prints.

use std::sync::OnceLock;
use std::time::Instant;

use super::text::printable;

struct DebugLog(Instant);

pub(crate) fn enable() {
    static LOG: OnceLock<DebugLog> = OnceLock::new();
    if log::set_logger(LOG.get_or_init(|| DebugLog(Instant::now()))).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

impl log::Log for DebugLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("ccaudit")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let prefix = format!("debug {:7.3}s  ", self.0.elapsed().as_secs_f64());
            super::to_stderr(&(textwrap::indent(&printable(&record.args().to_string()), &prefix) + "\n"));
        }
    }

    fn flush(&self) {}
}
