//! What one audit remembers of one Claude Code session: how the files stood when it began, and at its last stop.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ccaudit_audit::{Base, Changes};
use ccaudit_claude::HookEvent;
use ccaudit_claude::transcript::{Writes, writes_in_turn};
use ccaudit_sys::{files, hash};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::audit_setup::AuditSetup;
use crate::state;

const MAX_OWN_FILES: usize = 25_000;

pub(super) struct Memory<'a> {
    event: &'a HookEvent,
    /// `None` if the event names no session.
    key: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    /// The audit's own files when we first saw them, by their hashes.
    own_files: BTreeMap<String, String>,
    turn: Option<String>,
    turn_changed_files: bool,
    /// Of all files, after the last run.
    digest: Option<String>,
}

/// What a stop finds, before its checks run.
pub(super) struct Stop {
    progress: Progress,
    /// The audit's own files that changed during the session.
    pub(super) edited: BTreeSet<String>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(event: &'a HookEvent, audit: &str) -> Self {
        Self { event, key: event.session_id().map(|session| format!("{session}\0{audit}")) }
    }

    /// SessionStart also fires on a resume and after a compaction, when work has already been done.
    pub(super) fn begin(&self, audit: &AuditSetup) -> anyhow::Result<()> {
        if self.event.follows_compaction() || self.read::<Progress>("progress").is_some() {
            return Ok(());
        }
        match Base::now(&audit.tree) {
            Ok(base) => self.write("base", &base)?,
            // Without git, every check runs on all files.
            Err(error) if Base::committed(&audit.tree, None).is_err() => log::debug!("no base: {error}"),
            Err(error) => anyhow::bail!(error),
        }
        let (own_files, digest) = (own_files(audit), audit.tree.digest().ok());
        self.write("progress", &Progress { own_files, digest, ..Progress::default() })
    }

    /// Since the session began, or else since HEAD. With `None`, every check runs on all files.
    pub(super) fn changes(&self, audit: &AuditSetup) -> Option<Changes> {
        let base = self
            .read::<Base>("base")
            .map_or_else(|| Base::committed(&audit.tree, None), |it| it.moved_to(&audit.tree));
        base.and_then(|base| audit.tree.changes(base))
            .inspect_err(|error| log::debug!("no changes: {error}"))
            .ok()
    }

    pub(super) fn stop(&self, audit: &AuditSetup, changes: Option<&Changes>) -> Stop {
        let own = own_files(audit);
        let mut progress = self
            .read("progress")
            .unwrap_or_else(|| Progress { own_files: own.clone(), ..Progress::default() });
        let names = own.keys().chain(progress.own_files.keys());
        let mut edited: BTreeSet<String> =
            names.filter(|name| own.get(*name) != progress.own_files.get(*name)).cloned().collect();
        // Without a SessionStart, this is all that shows an edit in the first turn.
        let (prefix, folders) = (audit.tree.root_prefix(), own_folders(audit));
        let altered = changes
            .iter()
            .flat_map(|it| it.altered())
            .filter_map(|it| Some(it.strip_prefix(&prefix)?.to_owned()));
        edited.extend(altered.filter(|it| {
            own.contains_key(it)
                || folders.iter().any(|dir| Some(&**dir) == audit.project.dir.join(it).parent())
        }));

        let turn = self.event.prompt_id().map(str::to_owned);
        let is_same_turn = progress.turn == turn && (turn.is_some() || self.event.stop_hook_active());
        let differs = match &progress.digest {
            Some(earlier) => audit.tree.digest().ok().as_ref() != Some(earlier),
            None => !self.event.is_in_plan_mode(),
        };
        progress.turn_changed_files = differs || is_same_turn && progress.turn_changed_files;
        Stop { progress: Progress { turn, ..progress }, edited }
    }

    /// The transcript knows of an edit to an ignored file, and that an edit between turns was not the agent's.
    pub(super) fn turn_changed_files(&self, stop: &Stop, audit: &AuditSetup) -> bool {
        match writes_in_turn(self.event, &audit.tree.top) {
            Writes::None => false,
            Writes::Maybe => stop.progress.turn_changed_files,
            Writes::Some => true,
        }
    }

    /// What the checks themselves wrote is not the next turn's doing.
    pub(super) fn finish(&self, stop: Stop, audit: &AuditSetup) {
        if audit.plan.checks.iter().any(|check| !check.is_judged()) {
            audit.tree.forget();
        }
        let progress = Progress { digest: audit.tree.digest().ok(), ..stop.progress };
        let _ = self.write("progress", &progress).inspect_err(|error| log::debug!("{error}"));
    }

    fn read<T: DeserializeOwned>(&self, part: &str) -> Option<T> {
        let file = state::file("sessions", self.key.as_ref()?, part).ok()?;
        state::keep_alive(&file);
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    fn write(&self, part: &str, value: &impl Serialize) -> anyhow::Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        Ok(files::replace_private(&state::file("sessions", key, part)?, &serde_json::to_vec(value)?)?)
    }
}

fn own_folders(audit: &AuditSetup) -> BTreeSet<PathBuf> {
    let homes = audit
        .plan
        .checks
        .iter()
        .filter_map(|check| check.file.parent())
        .filter(|it| it.iter().any(|part| part == ".ccaudit"));
    audit.plan.folders.iter().cloned().chain(homes.map(Path::to_owned)).collect()
}

/// These are read directly, since git may ignore them. A check's examples do not bear on its verdict.
fn own_files(audit: &AuditSetup) -> BTreeMap<String, String> {
    let walk = |folder| {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false)
            .filter_entry(|it| it.file_name() != "tests" && it.file_name() != "__pycache__");
        walk.build().flatten().map(ignore::DirEntry::into_path)
    };
    let checks = audit.plan.checks.iter().map(|check| check.file.clone());
    let all = checks
        .chain([audit.project.dir.join(".ccaudit/settings.json")])
        .chain(own_folders(audit).into_iter().flat_map(walk));
    let (all, dir): (BTreeSet<PathBuf>, _) =
        (all.take(MAX_OWN_FILES).collect(), files::real_path(&audit.project.dir));
    let name = |file: &Path| file.strip_prefix(&dir).unwrap_or(file).to_string_lossy().replace('\\', "/");
    all.iter().filter_map(|file| Some((name(file), hash::of_file(file).ok()?))).collect()
}
