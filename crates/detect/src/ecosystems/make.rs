//! Checks from a Makefile's targets.

use super::choose::{Script, choose};
use crate::found::Detection;
use crate::manifests::makefile::{self, UNKNOWN};
use crate::paths;
use crate::scripts::Reader;
use crate::step::Effect;

pub(super) fn propose(reader: &Reader, found: &mut Detection) {
    let project = reader.project;
    let mut folders: Vec<&str> =
        makefile::NAMES.iter().flat_map(|name| project.own_folders_with(name)).collect();
    folders.sort_unstable();
    folders.dedup();
    // A Makefile above leads to those below it, or else they are not meant to be run alone.
    let is_top =
        |folder: &&str| !folders.iter().any(|other| other != folder && paths::is_within(folder, other));
    for folder in folders.iter().copied().filter(is_top) {
        let is_listed = |name: &&str| project.files.contains(&paths::join(folder, name));
        let Some(name) = makefile::NAMES.into_iter().find(is_listed) else { continue };
        let makefile = reader.makefile(folder, name);
        let phony = makefile.rules.get(".PHONY").map(|rule| &rule.prerequisites[..]).unwrap_or_default();
        let is_command =
            |target: &&String| !target.contains(['%', '/', '.', '=']) && !target.contains(UNKNOWN);
        let scripts = makefile.targets.iter().filter(is_command).map(|target| {
            let mut steps = reader.make_target(&makefile, folder, target);
            for step in steps.iter_mut().filter(|step| step.effect == Effect::Checks) {
                // With a folder `test` and no `.PHONY`, make says that `test` is up to date, and passes.
                let is_shadowed = |it: &String| !phony.contains(it) && project.has(folder, it);
                if step.script.as_ref().is_some_and(is_shadowed)
                    && let Some(rest) = step.command.strip_prefix("make ")
                {
                    step.command = format!("make -B {rest}");
                }
            }
            Script { name: target.clone(), steps }
        });
        choose(scripts.collect(), &paths::join(folder, name), found);
    }
}

#[cfg(test)]
mod tests;
