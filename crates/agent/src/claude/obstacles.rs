//! Finds the managed settings, modes and plugin switches that keep Claude Code from running our hooks.

use std::path::Path;

use ccaudit_config::Document;
use serde_json::Value;

use super::managed::{HookSwitch, ManagedSettings};
use super::modes;
use crate::Environment;
use crate::wiring::{HookEntry, HookFile, Obstacle, SessionPlace, Wiring};

pub(super) fn find(
    wiring: &'static dyn Wiring,
    ours: &[HookEntry],
    place: &SessionPlace,
    environment: &dyn Environment,
) -> Vec<Obstacle> {
    let managed = match ManagedSettings::read() {
        Ok(managed) => managed,
        Err(error) => {
            let fact = format!("the managed settings may turn off hooks, and cannot be read: {error}");
            return vec![Obstacle { fact, fix: "ask your administrator to repair them".to_owned() }];
        }
    };
    let files = managed.files.iter().filter_map(|file| HookFile::open(&file.path, wiring, environment).ok());
    let managed_entries: Vec<_> = files.flat_map(|file| file.entries_where(HookEntry::is_ours)).collect();
    let mut obstacles: Vec<_> = managed
        .hook_switches()
        .iter()
        .filter_map(|switch| switch_obstacle(switch, ours, &managed_entries))
        .collect();
    if ours.is_empty() || !not_replaced(ours, &managed_entries).is_empty() {
        obstacles.extend(modes::active(&managed, environment).iter().map(|mode| mode_obstacle(wiring, mode)));
    }
    if ours.iter().all(|entry| entry.jobs().is_none()) {
        obstacles.extend(plugin_obstacle(wiring, place, environment));
    }
    obstacles
}

/// Our entries whose work is not done by one of the entries in the managed settings.
fn not_replaced<'a>(ours: &'a [HookEntry], managed_entries: &[HookEntry]) -> Vec<&'a HookEntry> {
    let is_replaced = |entry: &HookEntry| {
        managed_entries.iter().any(|other| match (entry.jobs(), other.jobs()) {
            (Some(jobs), Some(others)) => others.union(jobs) == others,
            _ => other.event == entry.event && other.audit() == entry.audit(),
        })
    };
    ours.iter().filter(|entry| !is_replaced(entry)).collect()
}

fn mode_obstacle(wiring: &dyn Wiring, mode: &modes::Mode) -> Obstacle {
    let (place, fix) = match &mode.file {
        None => ("your environment".to_owned(), "unset it"),
        Some(file) if wiring.is_company_file(file) => {
            (file.display().to_string(), "ask your administrator to remove it")
        }
        Some(file) => (file.display().to_string(), "remove it from `env`"),
    };
    let fact = format!("`{}` in {place} turns off your own hooks and the project's", mode.variable);
    Obstacle { fact, fix: fix.to_owned() }
}

/// A project's or a company's settings can turn off the plugin that the user has turned on.
fn plugin_obstacle(
    wiring: &'static dyn Wiring,
    place: &SessionPlace,
    environment: &dyn Environment,
) -> Option<Obstacle> {
    let read = |file: &Path| Document::open(file).map(|document| document.value()).unwrap_or_default();
    let users = read(&wiring.user_path(environment)?);
    let (name, _) = users["enabledPlugins"].as_object()?.iter().find(is_our_plugin)?;
    let files = wiring.loaded_project_files(place).into_iter().chain(wiring.other_files(environment));
    let mut choices = files.filter_map(|file| Some((read(&file)["enabledPlugins"][name].as_bool()?, file)));
    choices.next_back().filter(|(is_enabled, _)| !is_enabled).map(|(_, file)| Obstacle {
        fact: format!("`enabledPlugins` in {} turns off the plugin", file.display()),
        fix: "remove that line, or run `ccaudit install`".to_owned(),
    })
}

pub(super) fn is_our_plugin((name, is_enabled): &(&String, &Value)) -> bool {
    name.starts_with("ccaudit@") && **is_enabled == true
}

/// The obstacle that a managed key creates, unless the managed hooks already do all our work.
fn switch_obstacle(
    switch: &HookSwitch,
    ours: &[HookEntry],
    managed_entries: &[HookEntry],
) -> Option<Obstacle> {
    let subject = format!("`{}` in {}", switch.key, switch.file.display());
    if !switch.spares_managed_hooks {
        let fix = "ask your administrator to remove it".to_owned();
        return Some(Obstacle { fact: format!("{subject} turns off all hooks"), fix });
    }
    let lost = not_replaced(ours, managed_entries);
    let is_plugin_lost = ours.is_empty() && !switch.spares_plugins;
    if lost.is_empty() && !is_plugin_lost {
        return None;
    }
    let (what, fix) = if is_plugin_lost || lost.iter().any(|entry| entry.jobs().is_some()) {
        ("your own hooks and the project's", "to run `ccaudit install --managed`")
    } else {
        ("the audits' hooks", "to put those hooks in the managed settings, or run the audits in CI")
    };
    Some(Obstacle {
        fact: format!("{subject} turns off {what}"),
        fix: format!("ask your administrator {fix}"),
    })
}
