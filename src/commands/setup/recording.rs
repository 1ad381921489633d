//! Turns the trail on and off. All of a user's agents write to one trail.

use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use ccaudit_agent::DEFAULT_AGENT;
use ccaudit_agent::wiring::Wiring;
use ccaudit_config::{Document, set};
use ccaudit_sys::files;
use ccaudit_trail::Trail;
use serde_json::json;

use super::agents::HomeOnly;
use super::changes::{Changes, as_text};
use crate::environment::{self, Process};
use crate::output::text::printable_line;
use crate::output::{problems, to_stderr};
use crate::trail_setup;

pub(super) fn start(chosen: Option<&Path>, changes: &mut Changes) -> anyhow::Result<()> {
    let folder = config_dir()?;
    let config = folder.join(trail_setup::CONFIG);
    let current = trail_setup::configured_in(&folder);
    let dir = match chosen {
        Some(dir) => dir.to_owned(),
        None => {
            let adopted = || trail_setup::configured_in(&DEFAULT_AGENT.config_dir(&HomeOnly)?).ok()?;
            let known = current.clone().map_err(problems::as_error)?.or_else(adopted);
            ask_for_folder(known.map_or_else(|| trail_setup::usual_trail(&folder).dir, |trail| trail.dir))?
        }
    };
    let dir = std::path::absolute(environment::expand_tilde(&dir))?;
    // Resolve `..`, or the path would break when a folder that it passes through is deleted.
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
    changes.add_message(format!("The trail is in {}.", trail.dir.display()));
    let earlier = current.ok().flatten().map(|current| current.dir);
    if earlier.as_ref() != Some(&trail.dir) {
        if let Some(earlier) = earlier.filter(|dir| dir.is_dir()) {
            changes.add_message(format!("Earlier entries stay in {}.", earlier.display()));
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
    changes.remove_file(trail_setup::off_switch());
    Ok(())
}

/// Turns the trail off for audits too, unless policy requires it or one of the other agents still records.
pub(super) fn stop_unless_used_by(others: &[&'static dyn Wiring], changes: &mut Changes) {
    let is_used = trail_setup::is_required()
        || others.iter().any(|wiring| wiring.user_jobs(&Process).is_some_and(|jobs| jobs.trail));
    let is_configured = config_dir().is_ok_and(|folder| folder.join(trail_setup::CONFIG).exists());
    if let Some(switch) =
        trail_setup::off_switch().filter(|switch| is_configured && !is_used && !switch.exists())
    {
        changes.add("stop audits from adding to the trail".to_owned(), move || {
            files::replace_private(&switch, b"")
        });
    }
}

fn config_dir() -> anyhow::Result<PathBuf> {
    let folder = DEFAULT_AGENT.config_dir(&Process).context("there is no home folder; set HOME")?;
    Ok(std::path::absolute(folder)?)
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
