//! Finds this user's trail, writes to it from hooks, and logs its errors for `status`.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, anyhow};
use ccaudit_agent::Event;
use ccaudit_config::{Key, Problem, Problems, Reader, Shape, Source, Value};
use ccaudit_sys::files;
use ccaudit_trail::{Draft, Origin, Trail};

use crate::hook_support::managed_hooks;
use crate::output::problems;
use crate::output::text::printable_line;
use crate::{environment, settings, state};

/// The file that names the trail's folder. It lies below Claude Code's folder, as it did for claude-code-audit-trail.
pub(crate) const CONFIG: &str = "audit-trail/config.json";
/// The state file in which a background process leaves a message for the next hook.
const PENDING_NOTICE: &str = "untold";
const COMPACTION_INTERVAL: Duration = Duration::from_hours(24);

/// `None` before `install` has named a folder. Where the company wants a trail, that is the usual folder instead.
pub(crate) fn configured() -> Result<Option<Trail>, Problem> {
    let Some(folder) = environment::claude_config_dir() else { return Ok(None) };
    Ok(configured_in(&folder)?.or_else(|| is_required().then(|| usual_trail(&folder))))
}

pub(crate) fn usual_trail(claude_dir: &Path) -> Trail {
    Trail { dir: claude_dir.join("audit-trail") }
}

/// Whether the company's settings, or the hooks that it has installed, give every user a trail.
pub(crate) fn is_required() -> bool {
    static IS_REQUIRED: LazyLock<bool> =
        LazyLock::new(|| settings::required_jobs().trail || managed_hooks::are_installed());
    *IS_REQUIRED
}

/// The trail to write to. A required one does not stop for a mistake in the user's configuration, which `status` shows.
fn writable() -> anyhow::Result<Option<Trail>> {
    if !is_required() {
        return configured().map_err(problems::as_error);
    }
    let folder = environment::claude_config_dir().context("there is no home folder for the trail")?;
    let is_usable = |trail: &Trail| trail.dir.join("archives").is_dir() || trail.create().is_ok();
    let trail = configured().ok().flatten().filter(is_usable).unwrap_or_else(|| usual_trail(&folder));
    if !trail.dir.join("archives").is_dir() {
        trail.create()?;
    }
    Ok(Some(trail))
}

pub(crate) fn configured_in(claude_dir: &Path) -> Result<Option<Trail>, Problem> {
    let file = claude_dir.join(CONFIG);
    if file.symlink_metadata().is_err() {
        return Ok(None);
    }
    let source = Source::read(&file)?;
    let root = source.json()?;
    let fields = Reader { source: &source, problems: &mut Problems::default() }
        .fields(&root, &[Key::new("destDir", Shape::Text, "The trail's folder.")]);
    match fields.and_then(|fields| fields.get("destDir")).map(|node| &node.value) {
        Some(Value::Scalar(dir)) if environment::expand_tilde(Path::new(&**dir)).is_absolute() => {
            Ok(Some(Trail { dir: environment::expand_tilde(Path::new(&**dir)) }))
        }
        _ => Err(source.error(
            root.at,
            "`destDir` is not an absolute path",
            "run `ccaudit install --dest DIR`",
        )),
    }
}

/// The trail, for a command that cannot work without one.
pub(crate) fn required() -> anyhow::Result<Trail> {
    configured().map_err(problems::as_error)?.context("there is no trail yet; `ccaudit install` sets one up")
}

/// Writes the entries, and never fails. Returns what the user must be told.
pub(crate) fn record(drafts: Vec<Draft>, event: Option<&Event>) -> Option<String> {
    if drafts.is_empty() {
        return None;
    }
    let mut mistakes = Problems::default();
    let write = || -> anyhow::Result<Option<PathBuf>> {
        let Some(trail) = writable()? else { return Ok(None) };
        let origin = Origin::new(event, &environment::Process);
        Ok(trail.record(
            drafts,
            &origin,
            &settings::load(None, &mut mistakes),
            environment::cache_dir().as_deref(),
        )?)
    };
    match catch_unwind(AssertUnwindSafe(write)).unwrap_or_else(|_| Err(anyhow!("a bug in ccaudit"))) {
        Err(error) => Some(note_fault(&format!("an entry was not recorded: {error:#}"))),
        Ok(refused_tree) => {
            let session = event.and_then(|event| event.session_id.as_deref());
            let mut lines = Vec::new();
            let refusal = refused_tree.as_deref().map(refusal_notice);
            for notice in mistakes.iter().map(problems::to_one_line).chain(refusal) {
                if state::is_first_time(&format!("{session:?}{notice}")) {
                    lines.push(printable_line(&format!("ccaudit: {notice}")));
                }
            }
            (!lines.is_empty()).then(|| lines.join("\n"))
        }
    }
}

fn refusal_notice(top: &Path) -> String {
    let top = top.to_string_lossy();
    format!(
        "git refuses this repository because another user owns it. The trail keeps the branch and the commit's \
         hash, but lacks its subject, author and date, and all else that only git can tell. If you trust the \
         repository, run `git config --global --add safe.directory {}`",
        shlex::try_quote(&top).unwrap_or_default()
    )
}

/// Seals new entries, and starts the daily compaction if it is due. Returns what the user must be told.
pub(crate) fn run_maintenance() -> Option<String> {
    let sealed = writable().ok()??.seal_recent();
    let pending_notice = take_pending_notice();
    let started = start_compaction_if_due();
    match (pending_notice, sealed, started) {
        (Some(notice), ..) => Some(notice),
        (_, Err(error), _) => Some(note_fault(&format!("entries could not be sealed: {error}"))),
        (.., Err(error)) => Some(note_fault(&format!("old entries are not being compacted: {error}"))),
        _ => None,
    }
}

/// Of several hooks that run at once, only the one that removes the file shows the notice.
fn take_pending_notice() -> Option<String> {
    let file = own_file(PENDING_NOTICE)?;
    let notice = files::read_regular(&file, 1 << 20).ok()?;
    std::fs::remove_file(file).ok()?;
    String::from_utf8(notice).ok()
}

/// Logs an error from a background process, and leaves a notice for the next hook to show.
pub(crate) fn note_fault_for_later(fault: &str) {
    let notice = note_fault(fault);
    if let Some(file) = own_file(PENDING_NOTICE) {
        let _ = files::replace_private(&file, notice.as_bytes());
    }
}

/// Seals everything and compacts what is old: at most once a day, and in a process that nobody waits for.
fn start_compaction_if_due() -> std::io::Result<()> {
    let is_due = |stamp: &PathBuf| !files::is_fresh(stamp, COMPACTION_INTERVAL);
    let Some(stamp) = own_file("upkeep").filter(is_due) else { return Ok(()) };
    files::replace_private(&stamp, b"")?;
    ccaudit_sys::process::start_detached(
        Command::new(std::env::current_exe()?).args(["compact", "--unattended"]),
    )
}

/// Logs an error for `status`, if the disk allows, and returns the message for the user.
pub(crate) fn note_fault(fault: &str) -> String {
    let fault = printable_line(fault);
    if let Some(log) = fault_log() {
        let _ = append_line(&log, &format!("{:.0} {fault}\n", jiff::Timestamp::now()));
    }
    format!("ccaudit trail: {fault}. Run `ccaudit status`.")
}

fn append_line(file: &Path, line: &str) -> std::io::Result<()> {
    files::create_private_dir(file.parent().unwrap_or(file))?;
    files::open_private(file)?.write_all(line.as_bytes())
}

pub(crate) fn fault_log() -> Option<PathBuf> {
    own_file("trail-faults")
}

/// A file that is present after `uninstall` or `install --no-trail`, which keep the configuration. Audits then record
/// nothing.
pub(crate) fn off_switch() -> Option<PathBuf> {
    own_file("trail-off")
}

pub(crate) fn is_on() -> bool {
    off_switch().is_none_or(|switch| !switch.exists()) || is_required()
}

fn own_file(name: &str) -> Option<PathBuf> {
    state::path(&format!("{name}{}", environment::profile_suffix()))
}
