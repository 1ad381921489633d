use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use ccaudit_agent::claude::hooks::{GATE_EVENTS, HookEntry, HookFile, USER_SETTINGS};
use ccaudit_config::{Document, set};
use ccaudit_sys::files;
use ccaudit_trail::Trail;
use serde_json::json;

use super::changes::{Changes, backup_beside};
use super::{audit_hook, bypassed_claude_dir, claude_dir, open, recognise, skill, uninstall};
use crate::cli::InstallArguments;
use crate::commands::hook::Jobs;
use crate::output::text::printable_line;
use crate::output::{problems, to_stderr};
use crate::{environment, stable_copy, trail_setup};

pub(crate) fn execute(arguments: &InstallArguments) -> anyhow::Result<ExitCode> {
    if let Some(audit) = &arguments.audit {
        return audit_hook::add(audit, arguments);
    }
    let (jobs, claude_dir) = (Jobs { guard: !arguments.no_guard, trail: !arguments.no_trail }, claude_dir()?);
    let settings = open(&claude_dir.join(USER_SETTINGS))?;
    let mut changes = Changes::default();
    let (program, unused_copy) = place_program(&mut changes)?;
    let mut outcome = vec![format!("ccaudit is installed: {}. `ccaudit status` checks it.", jobs.in_words())];

    if jobs.trail {
        set_up_trail(&claude_dir, arguments.dest.as_deref(), &mut changes, &mut outcome)?;
        changes.write(skill::file(&claude_dir), skill::text(&program));
        changes.remove_file(trail_setup::off_switch());
        settings.remove(recognise::is_old_trail);
    } else {
        uninstall::stop_recording(&claude_dir, &mut changes);
    }
    let present = settings.entries().into_iter().filter_map(|entry| Some((recognise::jobs(&entry)?, entry)));
    let (earlier_jobs, present): (Vec<Jobs>, Vec<HookEntry>) = present.unzip();
    if let Some(earlier) = earlier_jobs.first().filter(|earlier| **earlier != jobs) {
        outcome.push(format!(
            "Before, it was {}; `{}` goes back to that.",
            earlier.in_words(),
            earlier.install_command()
        ));
    }
    let fails_closed = arguments.fail_closed || present.iter().any(HookEntry::fails_closed);
    // The backup from before the first install is the one worth keeping.
    let backup = Some(backup_beside(&settings.document.path))
        .filter(|backup| present.is_empty() || uninstall::before(&settings, &present, backup).is_none());
    let wanted = jobs.events().into_iter().map(|event| {
        let entry = HookEntry::program(event, &program, jobs.arguments());
        if fails_closed && event == "PreToolUse" { entry.failing_closed() } else { entry }
    });
    wire(&settings, &wanted.collect::<Vec<_>>(), |entry| recognise::jobs(entry).is_some())?;
    let document = &settings.document;
    changes.edit("set the hooks in", document, document.text(), backup);

    let old_settings =
        bypassed_claude_dir(&claude_dir).filter(|_| jobs.trail).map(|folder| folder.join(USER_SETTINGS));
    if let Some(old) = old_settings.and_then(|file| HookFile::open(&file).ok()) {
        old.remove(recognise::is_old_trail);
        if old.document.is_changed() {
            outcome.push(
                "To record sessions without CLAUDE_CONFIG_DIR too, run `ccaudit install` without it."
                    .to_owned(),
            );
        }
        changes.edit(
            "remove the old trail's hooks from",
            &old.document,
            old.document.text(),
            Some(backup_beside(&old.document.path)),
        );
    }
    changes.remove_file(unused_copy);
    outcome.extend(
        settings.silencer().map(|key| {
            format!("No hook will run until you remove `{key}` from {}.", document.path.display())
        }),
    );
    let is_voiding = |entry: &HookEntry| entry.is_flat && GATE_EVENTS.contains(&&*entry.event);
    if !settings.fatal_slips().is_empty() || settings.entries().iter().any(is_voiding) {
        outcome.push(
            "No hook will run yet: a slip makes Claude Code ignore that file. `ccaudit status` shows it."
                .to_owned(),
        );
    }
    if settings.entries().iter().any(recognise::is_old_guard) {
        outcome.push(
            "Remove cc-audit's hook from the same file: its \"allow\" skips your permission prompts."
                .to_owned(),
        );
    }
    changes.finish(arguments.dry_run, &outcome)
}

/// Makes `wanted` the only entries of their kind, and touches nothing if they already are.
fn wire(
    settings: &HookFile,
    wanted: &[HookEntry],
    is_of_kind: impl Fn(&HookEntry) -> bool,
) -> anyhow::Result<()> {
    let present: Vec<HookEntry> = settings.entries().into_iter().filter(&is_of_kind).collect();
    if present.len() != wanted.len() || !wanted.iter().all(|entry| present.contains(entry)) {
        settings.remove(is_of_kind);
        wanted.iter().try_for_each(|entry| settings.add(entry)).map_err(problems::as_error)?;
    }
    Ok(())
}

/// The path that hooks will name, and the stable copy if it is no longer needed.
fn place_program(changes: &mut Changes) -> anyhow::Result<(String, Option<PathBuf>)> {
    let own = files::real_path(&std::env::current_exe().context("cannot tell where this program is")?);
    let copy = stable_copy::path().context("there is no home folder; set HOME")?;
    let uses_copy = stable_copy::is_needed(&own) || own == files::real_path(&copy);
    if uses_copy && !stable_copy::is_same(&own, &copy) {
        let (own, copy) = (own.clone(), copy.clone());
        changes.add(
            format!("copy ccaudit to {}, since its own folder may not last", copy.display()),
            move || files::copy_program(&own, &copy),
        );
    }
    let (program, unused) = if uses_copy { (copy, None) } else { (own, Some(copy)) };
    Ok((as_text(&program)?.to_owned(), unused))
}

fn set_up_trail(
    claude_dir: &Path,
    chosen: Option<&Path>,
    changes: &mut Changes,
    outcome: &mut Vec<String>,
) -> anyhow::Result<()> {
    let config = claude_dir.join(trail_setup::CONFIG);
    let current = trail_setup::configured_in(claude_dir);
    let dir = match chosen {
        Some(dir) => dir.to_owned(),
        None => {
            let adopted = || trail_setup::configured_in(&bypassed_claude_dir(claude_dir)?).ok()?;
            let known = current.clone().map_err(problems::as_error)?.or_else(adopted);
            ask_for_folder(known.map_or_else(|| claude_dir.join("audit-trail"), |trail| trail.dir))?
        }
    };
    let dir = std::path::absolute(environment::with_home(&dir))?;
    // A path through `..` would break when the folder that it passes goes.
    let climbs = dir.components().any(|part| part == Component::ParentDir);
    let trail = Trail { dir: if climbs { files::real_path(&dir) } else { dir.components().collect() } };
    let created = trail.clone();
    if !trail.dir.join("archives").is_dir() {
        changes.add(format!("create {}", trail.dir.display()), move || {
            created
                .create()
                .map_err(|error| io::Error::other(format!("{error}; choose another folder with `--dest`")))
        });
    } else {
        trail.probe().context("nothing was changed")?;
    }
    outcome.push(format!("The trail is in {}.", trail.dir.display()));
    let earlier = current.ok().flatten().map(|current| current.dir);
    if earlier.as_ref() != Some(&trail.dir) {
        if let Some(earlier) = earlier.filter(|dir| dir.is_dir()) {
            outcome.push(format!("Earlier entries stay in {}.", earlier.display()));
        }
        let dest = json!(as_text(&trail.dir)?);
        let text = Document::open(&config).map_or_else(
            |_| format!("{:#}\n", json!({ "destDir": dest })),
            |document| {
                set(&document.root(), "destDir", &dest);
                document.text()
            },
        );
        changes.write(config, text);
    }
    Ok(())
}

fn ask_for_folder(default: PathBuf) -> io::Result<PathBuf> {
    let mut typed = String::new();
    if io::stdin().is_terminal() {
        to_stderr(&format!(
            "Where should the trail be kept? [{}] ",
            printable_line(&default.to_string_lossy())
        ));
        io::stdin().read_line(&mut typed)?;
    }
    // A folder that is dragged into a terminal arrives in quotes.
    Ok(if typed.trim().is_empty() { default } else { typed.trim().trim_matches(['\'', '"']).into() })
}

fn as_text(path: &Path) -> anyhow::Result<&str> {
    path.to_str().with_context(|| {
        format!("{} is not UTF-8, so a JSON file cannot name it; choose another place", path.display())
    })
}
