//! The skills that `install` gives the agent. The plugin has the same two.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_agent::wiring::Wiring;

use super::changes::Changes;
use crate::environment::Process;

#[derive(Clone, Copy)]
pub(super) enum Skill {
    Compact,
    RulesToChecks,
}

impl Skill {
    pub(super) const ALL: [Self; 2] = [Self::Compact, Self::RulesToChecks];

    pub(super) fn write(self, wiring: &dyn Wiring, program: &str, changes: &mut Changes) {
        let Some(file) = self.file(wiring) else { return };
        // `audit-log-compact` takes the place of the old tool's skill of that name.
        if matches!(self, Self::Compact) || !file.exists() || is_ours(&file) {
            changes.write(file, self.text(&shlex::try_quote(program).unwrap_or_default()));
        }
    }

    pub(super) fn remove(self, wiring: &dyn Wiring, changes: &mut Changes) {
        let Some(file) = self.file(wiring).filter(|file| is_ours(file)) else { return };
        changes.add(format!("remove {}", file.display()), move || {
            fs_err::remove_file(&file)?;
            if let Some(folder) = file.parent() {
                // This fails, as it should, if the user keeps other files there.
                let _ = std::fs::remove_dir(folder);
            }
            Ok(())
        });
    }

    fn file(self, wiring: &dyn Wiring) -> Option<PathBuf> {
        let name = match self {
            Self::Compact => "audit-log-compact",
            Self::RulesToChecks => "rules-to-checks",
        };
        let folder = wiring.agent().config_dir(&Process)?.join(wiring.skills_folder()?);
        std::path::absolute(folder.join(name).join("SKILL.md")).ok()
    }

    fn text(self, program: &str) -> String {
        match self {
            Self::Compact => include_str!("skills/audit-log-compact.md")
                .replace("\nccaudit compact\n", &format!("\n{program} compact\n")),
            Self::RulesToChecks => format!(
                "{}\nIf `ccaudit` is not on PATH, run it as `{program}`.\n",
                include_str!("skills/rules-to-checks.md")
            ),
        }
    }
}

/// Whether we wrote this skill. The user may have their own with the same name.
fn is_ours(file: &Path) -> bool {
    ccaudit_config::read_bytes(file).is_ok_and(|bytes| bytes.contains_str("ccaudit"))
}
