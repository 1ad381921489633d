//! Redacts drafts and writes them as entries.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::{self, Staged};
use jiff::Timestamp;

use super::git_info::GitInfo;
use super::{Draft, Origin, short_input};
use crate::entry::{Details, FORMAT_VERSION, NO_SESSION, Record, ToolUse};
use crate::seal::ListedEntry;
use crate::unsynced::is_synced_late;
use crate::{EventType, Settings, Trail, name};

pub(super) const STAGING_PREFIX: &str = ".ccaudit-entry-";

impl Trail {
    /// Writes an entry for each draft. Returns the top of the work tree if git refused it because another user owns
    /// it, in which case the entries lack some details of the last commit.
    pub fn record(
        &self,
        drafts: Vec<Draft>,
        origin: &Origin,
        settings: &Settings,
        cache_dir: Option<&Path>,
    ) -> io::Result<Option<PathBuf>> {
        let now = Timestamp::now();
        let mut facts = None;
        let session = origin.session.as_deref().unwrap_or(NO_SESSION);
        for Draft { message, details } in drafts {
            let Some(event_type) = details.event_type().filter(|kind| settings.record.contains(kind)) else {
                continue;
            };
            let mut record = Record {
                timestamp: name::timestamp(now),
                session_name: session.to_owned(),
                directory: ccaudit_agent::worktrees::project_part(&origin.cwd.to_string_lossy()).to_owned(),
                git: facts.get_or_insert_with(|| GitInfo::of(&origin.cwd, cache_dir)).git.clone(),
                event_type: event_type.name().to_owned(),
                message,
                details,
                agent: origin.agent.map(str::to_owned),
                prompt_id: origin.prompt_id.clone(),
                agent_id: origin.agent_id.clone(),
                awaits_end: event_type == EventType::UserPrompt
                    && settings.record.contains(&EventType::TurnEnd),
                redacted: Vec::new(),
                id: uuid::Uuid::new_v4().to_string(),
                version: FORMAT_VERSION,
            };
            redact_and_shorten(&mut record, settings)?;
            let names = [None, Some(&record.id[..4]), Some(&record.id[..])]
                .map(|suffix| name::of_entry(now, session, suffix));
            self.add(&names, (serde_json::to_string_pretty(&record)? + "\n").as_bytes())?;
        }
        Ok(facts.and_then(|facts| facts.refused_tree))
    }

    /// Tests whether entries and archives can be written.
    pub fn probe(&self) -> io::Result<()> {
        let mut folders =
            [self.dir.clone(), self.archives_dir()].into_iter().filter(|folder| folder.exists());
        folders.try_for_each(|folder| Staged::with_content(&folder, STAGING_PREFIX, b"{}").map(drop))
    }

    /// Writes an entry under the first of `names` that is free, and marks it for sealing.
    fn add(&self, names: &[String], bytes: &[u8]) -> io::Result<()> {
        let stage = if is_synced_late(&names[0]) { Staged::without_sync } else { Staged::with_content };
        let staged = match stage(&self.dir, STAGING_PREFIX, bytes) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.create()?;
                stage(&self.dir, STAGING_PREFIX, bytes)?
            }
            other => other?,
        };
        let file = staged.publish_new(names.iter().map(|name| self.dir.join(name)))?;
        let listed = ListedEntry::of(&file.file_name().unwrap_or_default().to_string_lossy(), bytes);
        let marker = self.markers_dir().join(listed.marker());
        // An error here is ignored: without its marker the entry is still sealed, only later.
        if files::open_private(&marker).is_err() && files::create_private_dir(&self.markers_dir()).is_ok() {
            let _ = files::open_private(&marker);
        }
        Ok(())
    }
}

fn redact_and_shorten(record: &mut Record, settings: &Settings) -> serde_json::Result<()> {
    let mut kinds = Vec::new();
    if settings.redact {
        // By way of JSON, so that no text in any type of entry can be overlooked.
        let mut git = serde_json::to_value(&record.git)?;
        let mut details = serde_json::to_value(&record.details)?;
        let fields = details.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
        kinds.extend(fields.chain([&mut record.message, &mut git]).flat_map(ccaudit_secrets::redact_json));
        if !kinds.is_empty() {
            record.git = serde_json::from_value(git)?;
            record.details = Details::read(&record.event_type, &details);
        }
    }
    if let Details::ToolUse(ToolUse { tool_input: Some(input), .. }) = &mut record.details {
        // `redact_json` passes over an object that calls itself an image, which any tool's input may do.
        *input = short_input::shorten(input.take(), &mut |text| {
            if settings.redact {
                kinds.extend(ccaudit_secrets::redact_in_place(text));
            }
        });
    }
    kinds.sort_unstable();
    kinds.dedup();
    record.redacted = kinds.into_iter().map(str::to_owned).collect();
    Ok(())
}
