//! The skill that lets the user ask Claude to compact the trail.

use std::path::{Path, PathBuf};

use super::changes::Changes;

pub(super) fn file(claude_dir: &Path) -> PathBuf {
    claude_dir.join("skills/audit-log-compact/SKILL.md")
}

pub(super) fn text(program: &str) -> String {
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
pub(super) fn remove(claude_dir: &Path, changes: &mut Changes) {
    let file = file(claude_dir);
    if std::fs::read_to_string(&file).is_ok_and(|text| text.contains("ccaudit")) {
        changes.add(format!("remove {}", file.display()), move || {
            fs_err::remove_file(&file)?;
            let _ = file.parent().map(std::fs::remove_dir);
            Ok(())
        });
    }
}
