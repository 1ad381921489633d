//! Any bytes as a check, an `audit.yaml` or a baseline.
#![no_main]

use ccaudit_audit::{Baseline, Project};
use ccaudit_config::Problems;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    for (audit, file) in [("a", "check.sh"), ("a", "check.md"), ("a", "baseline.json"), ("b", "audit.yaml")] {
        let folder = place.path().join(".ccaudit/audits").join(audit);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("audit.yaml"), "").unwrap();
        // With a slash, an item could lead the loader out of the throwaway folder.
        let is_kept = |byte: &&u8| file != "audit.yaml" || !b"/\\".contains(byte);
        std::fs::write(folder.join(file), bytes.iter().filter(is_kept).copied().collect::<Vec<_>>()).unwrap();
    }
    for audit in ["a", "b"] {
        let mut problems = Problems::default();
        Baseline::load(&ccaudit_audit::load(&Project::at(place.path()), audit, &mut problems), &mut problems);
    }
});
