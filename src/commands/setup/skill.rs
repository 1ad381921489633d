//! The skill that lets the user ask the agent to compact the trail.

use std::path::PathBuf;

use ccaudit_agent::wiring::Wiring;

use super::changes::Changes;
use crate::environment::Process;

pub(super) fn write(wiring: &dyn Wiring, program: &str, changes: &mut Changes) {
    if let Some(file) = file(wiring) {
        changes.write(file, text(program));
    }
}

fn file(wiring: &dyn Wiring) -> Option<PathBuf> {
    std::path::absolute(wiring.agent().config_dir(&Process)?.join(wiring.skill_file()?)).ok()
}

fn text(program: &str) -> String {
    let program = shlex::try_quote(program).unwrap_or_default();
    format!(
        "---
name: audit-log-compact
description: Rolls the loose entries of ccaudit's trail into zip archives. Use when the user asks to compact, archive or tidy the audit log or audit trail.
---

Run this command, adding `--older-than 30d` or the like if the user wants recent entries to stay loose:

```sh
{program} compact
```

Tell the user what it printed. If it fails, no entry is lost: report the error, and do not move or delete anything in
the trail's folder yourself.
"
    )
}

/// The old tool's skill has the same name, and is not ours to remove.
pub(super) fn remove(wiring: &dyn Wiring, changes: &mut Changes) {
    let Some(file) = file(wiring) else { return };
    if std::fs::read_to_string(&file).is_ok_and(|text| text.contains("ccaudit")) {
        changes.add(format!("remove {}", file.display()), move || {
            fs_err::remove_file(&file)?;
            let _ = file.parent().map(std::fs::remove_dir);
            Ok(())
        });
    }
}
