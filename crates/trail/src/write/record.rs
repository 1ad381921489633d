//! Turns drafts into files.

use std::io;
use std::path::{Component, Path, PathBuf};

use ccaudit_git::WorkTree;
use ccaudit_sys::files::{self, Staged};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Draft, Origin};
use crate::seal::Listed;
use crate::{Settings, Trail, name};

const FORMAT_VERSION: u32 = 1;
pub(super) const STAGING_PREFIX: &str = ".ccaudit-entry-";

impl Trail {
    pub fn record(
        &self,
        drafts: Vec<Draft>,
        origin: &Origin,
        settings: &Settings,
        cache_dir: Option<&Path>,
    ) -> io::Result<()> {
        let now = Timestamp::now();
        let cwd = without_dots(&origin.cwd);
        let git = std::cell::LazyCell::new(|| git_facts(&cwd, cache_dir));
        let session = origin.session.as_deref().unwrap_or("unknown");
        for draft in drafts.into_iter().filter(|draft| settings.record.contains(&draft.event_type)) {
            let mut entry = json!({
                "timestamp": name::timestamp(now),
                "session_name": session,
                "directory": ccaudit_agent::claude::settings::project_part(&cwd.to_string_lossy()),
                "git": *git,
                "event_type": draft.event_type.name(),
            });
            let mut redacted = Vec::new();
            let mut fields = draft.fields;
            if settings.redact {
                redacted.extend(
                    fields.values_mut().chain([&mut entry["git"]]).flat_map(ccaudit_secrets::redact_json),
                );
            }
            fields.into_iter().for_each(|(key, value)| entry[key] = value);
            redacted.sort_unstable();
            redacted.dedup();
            let id = uuid::Uuid::new_v4().to_string();
            let optional = [
                ("agent", json!(origin.agent)),
                ("prompt_id", json!(origin.prompt_id)),
                ("agent_id", json!(origin.agent_id)),
                ("redacted", json!((!redacted.is_empty()).then_some(redacted))),
            ];
            optional
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .for_each(|(key, value)| entry[key] = value);
            (entry["id"], entry["version"]) = (id.as_str().into(), FORMAT_VERSION.into());
            let names =
                [None, Some(&id[..4]), Some(&id[..])].map(|suffix| name::of_entry(now, session, suffix));
            self.add(&names, format!("{entry:#}\n").as_bytes())?;
        }
        Ok(())
    }

    /// Whether entries and archives could be written now.
    pub fn probe(&self) -> io::Result<()> {
        let mut folders = [self.dir.clone(), self.archives_dir()].into_iter().filter(|it| it.exists());
        folders.try_for_each(|folder| Staged::with_content(&folder, STAGING_PREFIX, b"{}").map(drop))
    }

    fn add(&self, names: &[String], bytes: &[u8]) -> io::Result<()> {
        let staged =
            Staged::with_content(&self.dir, STAGING_PREFIX, bytes).or_else(|error| match error.kind() {
                io::ErrorKind::NotFound => {
                    self.create().and_then(|()| Staged::with_content(&self.dir, STAGING_PREFIX, bytes))
                }
                _ => Err(error),
            })?;
        let file = staged.publish_new(names.iter().map(|name| self.dir.join(name)))?;
        // Without its marker the entry is still sealed, only later.
        let marker = self
            .markers_dir()
            .join(Listed::of(&file.file_name().unwrap_or_default().to_string_lossy(), bytes).marker());
        let _ = files::open_private(&marker).or_else(|_| {
            files::create_private_dir(&self.markers_dir()).and_then(|()| files::open_private(&marker))
        });
        Ok(())
    }
}

/// Links and a last `/` are kept, as the old tool kept them.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        plain.push("");
    }
    plain
}

fn git_facts(cwd: &Path, cache_dir: Option<&Path>) -> Value {
    let Some(tree) = WorkTree::enclosing(&files::real_path(cwd)).next() else {
        return Value::Null;
    };
    let Some(commit) = tree.last_commit(cache_dir.map(|it| it.join("commits")).as_deref()) else {
        return Value::Null;
    };
    json!({
        "branch": commit.is_some().then(|| tree.branch().unwrap_or_else(|| "HEAD".to_owned())),
        "last_commit": commit.map(|it| json!({ "hash": it.hash, "subject": it.subject, "author": it.author, "date": it.date })),
        "worktree_name": tree.top.file_name().filter(|_| tree.is_linked()).unwrap_or_default().to_string_lossy(),
    })
}
