//! Checks from a Makefile's targets.

use super::select_scripts::{Script, select_scripts};
use crate::detection::Detection;
use crate::limits::MAX_ENTRIES;
use crate::manifests::makefile::{self, UNKNOWN};
use crate::paths;
use crate::scripts::{ScriptReader, names};
use crate::step::Effect;

pub(super) fn propose(reader: &ScriptReader, detection: &mut Detection) {
    let project = reader.project;
    let mut folders: Vec<&str> =
        makefile::NAMES.iter().flat_map(|name| project.own_folders_with(name)).collect();
    folders.sort_unstable();
    folders.dedup();
    // Use only the topmost Makefiles. Those below are run from there, or are not meant to be run alone.
    let is_top =
        |folder: &&str| !folders.iter().any(|other| other != folder && paths::is_within(folder, other));
    for folder in folders.iter().copied().filter(is_top) {
        let is_listed = |name: &&str| project.files.contains(&paths::join(folder, name));
        let Some(name) = makefile::NAMES.into_iter().find(is_listed) else { continue };
        let makefile = reader.makefile(folder, name);
        let phony = makefile.rules.get(".PHONY").map(|rule| &rule.prerequisites[..]).unwrap_or_default();
        let is_command =
            |target: &&String| !target.contains(['%', '/', '.', '=']) && !target.contains(UNKNOWN);
        let file = paths::join(folder, name);
        let mut targets: Vec<&String> = makefile.targets.iter().filter(is_command).collect();
        // Read the likely checks first, in case a limit is reached.
        targets.sort_by_cached_key(|target| names::rank(target));
        if targets.len() > MAX_ENTRIES {
            detection
                .note(format!("{file} has {} targets. Only {MAX_ENTRIES} of them were read.", targets.len()));
            targets.truncate(MAX_ENTRIES);
        }
        let scripts = targets.into_iter().map(|target| {
            let mut steps = reader.make_target(&makefile, folder, target);
            for step in steps.iter_mut().filter(|step| step.effect == Effect::Checks) {
                // With a folder `test` and no `.PHONY`, make says that `test` is up to date, and passes.
                let is_shadowed = |target: &String| !phony.contains(target) && project.has(folder, target);
                if step.script.as_ref().is_some_and(is_shadowed)
                    && let Some(rest) = step.command.strip_prefix("make ")
                {
                    step.command = format!("make -B {rest}");
                }
            }
            Script { name: target.clone(), steps }
        });
        select_scripts(scripts.collect(), &file, detection);
    }
}

#[cfg(test)]
mod tests;
