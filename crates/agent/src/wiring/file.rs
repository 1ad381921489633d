//! The hooks in one settings file. Edits leave the rest of the file as it was.

use std::path::{Path, PathBuf};

use ccaudit_config::{Document, Problem, set, to_input};
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::{HookEntry, Jobs, Position, Wiring};
use crate::Environment;

/// Each entry holds a copy of its event's name and of its matcher.
const MAX_ENTRIES: usize = 2_000;
const MAX_COPIED_MIB: usize = 4;

pub struct HookFile {
    pub wiring: &'static dyn Wiring,
    pub document: Document,
    own_program: Option<PathBuf>,
    /// The entries before any edit.
    opened_with: Vec<HookEntry>,
}

impl HookFile {
    /// A file that the agent's own parser would refuse is an error here too. A missing file is empty.
    pub fn open(
        path: &Path,
        wiring: &'static dyn Wiring,
        environment: &dyn Environment,
    ) -> Result<Self, Problem> {
        let document = Document::open_strict(path, wiring.agent().title(), wiring.format().allows_comments)?;
        check_size(&document)?;
        let mut file =
            Self { wiring, document, own_program: environment.own_program(), opened_with: Vec::new() };
        file.opened_with = file.entries();
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.document.path
    }

    pub fn off_switch(&self) -> Option<&'static str> {
        self.wiring.off_switch(&self.document.value())
    }

    pub fn fatal_errors(&self) -> Vec<String> {
        self.wiring.fatal_errors(&self.document.value())
    }

    pub fn has_plugin(&self) -> bool {
        self.wiring.has_plugin(&self.document.value())
    }

    /// What our guard and trail entries do, if the agent finds any here.
    pub fn jobs(&self) -> Option<Jobs> {
        let entries = self.entries();
        entries.iter().filter(|entry| !entry.is_misplaced()).filter_map(HookEntry::jobs).reduce(Jobs::union)
    }

    pub fn entries(&self) -> Vec<HookEntry> {
        let settings = self.document.value();
        let mut entries = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
                entries.extend(self.entries_in_group(event, index, group));
            }
        }
        entries
    }

    pub fn entries_where(&self, is_wanted: impl Fn(&HookEntry) -> bool) -> Vec<HookEntry> {
        self.entries().into_iter().filter(is_wanted).collect()
    }

    fn entries_in_group(&self, event: &str, index: usize, group: &Value) -> Vec<HookEntry> {
        let entry = |hook, fields: &Value, is_flat| HookEntry {
            matcher: group["matcher"].as_str().unwrap_or_default().to_owned(),
            is_flat,
            file: self.document.path.clone(),
            position: Position { group: index, hook },
            own_program: self.own_program.clone(),
            ..HookEntry::new(self.wiring, event, fields.clone())
        };
        match group["hooks"].as_array() {
            Some(hooks) => {
                hooks.iter().enumerate().map(|(hook, fields)| entry(hook, fields, false)).collect()
            }
            None => vec![entry(0, group, true)],
        }
    }

    /// The entry goes last, so that no other entry moves.
    pub fn add(&self, entry: &HookEntry) -> Result<(), Problem> {
        let hooks = self.document.root().object_value_or_create("hooks");
        let groups = hooks.and_then(|hooks| hooks.array_value_or_create(&entry.event)).ok_or_else(|| {
            let message = format!("`hooks` is not an object with a list under `{}`", entry.event);
            Problem::about(&self.document.path, message, "repair it, or remove it")
        })?;
        groups.append(to_input(&match entry.matcher.as_str() {
            "" => json!({ "hooks": [entry.fields] }),
            matcher => json!({ "matcher": matcher, "hooks": [entry.fields] }),
        }));
        Ok(())
    }

    /// Gives an entry the command and the timeout of `wanted`. It keeps its place, its matcher and its other keys.
    pub fn update(&self, present: &HookEntry, wanted: &HookEntry) {
        let format = self.wiring.format();
        // With `args`, the command would be taken for the name of a program.
        let replaced = [format.command_keys, format.timeout_keys, &["args"]].concat();
        self.rewrite(present, wanted, |key| replaced.contains(&key));
    }

    /// Sets the fields of `wanted`, and removes the present ones that it lacks if `is_replaced` holds for them.
    fn rewrite(&self, present: &HookEntry, wanted: &HookEntry, is_replaced: impl Fn(&str) -> bool) {
        let Some(object) = self.object_of(present) else { return };
        for (key, value) in wanted.fields.as_object().into_iter().flatten() {
            if present.fields[key] != *value {
                set(&object, key, value);
            }
        }
        for property in object.properties() {
            if property
                .decoded_name()
                .is_some_and(|key| wanted.fields.get(&key).is_none() && is_replaced(&key))
            {
                property.remove();
            }
        }
    }

    fn object_of(&self, entry: &HookEntry) -> Option<CstObject> {
        let groups = self.document.root().object_value("hooks")?.array_value(&entry.event)?;
        let group = groups.elements().get(entry.position.group)?.as_object()?;
        if entry.is_flat {
            return Some(group);
        }
        group.array_value("hooks")?.elements().get(entry.position.hook)?.as_object()
    }

    /// Makes `wanted`, which has one entry for each event, the only entries of their kind. An entry that is
    /// right is not touched, and one that is wrong is corrected where it stands, since an agent may trust
    /// entries by their place.
    pub fn set_entries(
        &self,
        wanted: &[HookEntry],
        is_of_kind: impl Fn(&HookEntry) -> bool,
    ) -> Result<(), Problem> {
        let present = self.entries_where(&is_of_kind);
        let (mut kept, mut missing) = (Vec::new(), Vec::new());
        for entry in wanted {
            let same = present.iter().find(|present| present.is_same_as(entry));
            let is_usable =
                |other: &&HookEntry| other.event == entry.event && !other.is_flat && other.matcher.is_empty();
            match same.or_else(|| present.iter().find(is_usable)) {
                Some(present) => {
                    self.rewrite(present, entry, |_| true);
                    kept.push((&present.event, present.position));
                }
                None => missing.push(entry),
            }
        }
        self.remove(|entry| is_of_kind(entry) && !kept.contains(&(&entry.event, entry.position)));
        for entry in missing {
            self.add(entry)?;
        }
        Ok(())
    }

    /// A group, an event or `hooks` itself goes too if this leaves it empty.
    pub fn remove(&self, is_unwanted: impl Fn(&HookEntry) -> bool) {
        if !self.entries().iter().any(&is_unwanted) {
            return;
        }
        let Some(hooks) = self.document.root().get("hooks") else { return };
        for event in hooks.object_value().map(|events| events.properties()).unwrap_or_default() {
            let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else { continue };
            let had_groups = !groups.elements().is_empty();
            for (index, group) in groups.elements().into_iter().enumerate() {
                let entries =
                    self.entries_in_group(&name, index, &group.to_serde_value().unwrap_or_default());
                remove_from_group(group, &entries.iter().map(&is_unwanted).collect::<Vec<_>>());
            }
            if had_groups && groups.elements().is_empty() {
                event.remove();
            }
        }
        if hooks.object_value().is_some_and(|events| events.properties().is_empty()) {
            hooks.remove();
        }
    }

    /// Whether the edits so far have given someone else's entry a new position.
    pub fn has_moved_other_entries(&self) -> bool {
        let has_stayed = |entry: &HookEntry| {
            self.opened_with.iter().any(|old| old.position == entry.position && old.is_same_as(entry))
        };
        self.entries().iter().any(|entry| !entry.is_ours() && !has_stayed(entry))
    }

    /// The text of `earlier`, if these entries are all that sets this file apart from it.
    pub fn text_before(&self, added: &[HookEntry], earlier: Self) -> Option<String> {
        for entry in added {
            earlier.add(entry).ok()?;
        }
        (earlier.document.value() == self.document.value()).then_some(earlier.document.original)
    }
}

/// `unwanted` has a flag for each of the group's entries.
fn remove_from_group(group: CstNode, unwanted: &[bool]) {
    if !unwanted.is_empty() && !unwanted.contains(&false) {
        group.remove();
    } else if let Some(list) = group.as_object().and_then(|group| group.array_value("hooks")) {
        for (hook, is_unwanted) in list.elements().into_iter().zip(unwanted) {
            if *is_unwanted {
                hook.remove();
            }
        }
    }
}

fn check_size(document: &Document) -> Result<(), Problem> {
    let (settings, mut entries, mut copied_bytes) = (document.value(), 0, 0);
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let count = group["hooks"].as_array().map_or(1, Vec::len);
            entries += count;
            copied_bytes += count * (event.len() + group["matcher"].as_str().map_or(0, str::len));
        }
    }
    if entries <= MAX_ENTRIES && copied_bytes <= MAX_COPIED_MIB << 20 {
        return Ok(());
    }
    let message =
        format!("this file is over the limit of {MAX_ENTRIES} hooks or {MAX_COPIED_MIB} MiB of matchers");
    Err(Problem::about(&document.path, message, "shorten it"))
}
