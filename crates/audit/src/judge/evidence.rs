//! Gathers the diff and the digest for a judge's prompt, each within its size limit.

use std::cell::LazyCell;
use std::io;
use std::path::Path;

use ccaudit_agent::judge::ConfiguredJudge;
use ccaudit_agent::transcript::Session;
use ccaudit_git::Change;
use ccaudit_sys::files::{posix_form, real_path};
use globset::{GlobBuilder, GlobSet};

use super::{diff, relevance};
use crate::digest::{Digest, Layout, Subject, sent_bytes};
use crate::judge_options::{Tool, When};
use crate::plan::Check;
use crate::{Context, mcp};

/// With these sizes, the three checks of the starter audit `conduct` send less than 40 KB for a turn of any length.
const DIGEST_BYTES_PER_TURN: usize = 6_000;
const INSTRUCTION_FILES_BYTES: usize = 3_000;
/// The limit for the diff of the tests, with its headings. Its size is taken from the digest's limit.
const TEST_DIFF_BYTES: usize = 2_500;
/// A digest of the session has room for this many turns, which all its turns share.
const MAX_TURNS_OF_ROOM: usize = 4;
/// Enough for what a digest always shows.
const MIN_DIGEST_BYTES: usize = DIGEST_BYTES_PER_TURN - TEST_DIFF_BYTES;

pub(super) struct Evidence {
    pub(super) digest: Option<(Subject, String)>,
    /// Empty if no file has changed. `None` if the judge is shown no diff.
    pub(super) changes: Option<String>,
}

impl Evidence {
    pub(super) fn gather(check: &Check, judge: &dyn ConfiguredJudge, context: &Context) -> io::Result<Self> {
        let (cwd, denied) = (real_path(&check.cwd), LazyCell::new(|| denied_files(judge)));
        let is_readable = |file: &Path| {
            denied.as_ref().is_some_and(|globs| !globs.is_match(&*posix_form(&file.to_string_lossy())))
                && (context.is_readable)(file)
        };
        let name = |change: &Change| context.name_from(&cwd, change).to_string();
        let describe = |files: &[&Change], room| {
            context
                .changes
                .map(|changes| diff::describe(context.tree, changes, files, room, name, is_readable))
        };
        let options = &check.judge_options;
        let files = context.changes_for(check).unwrap_or_default();
        if !check.requires_transcript {
            return Ok(Self { digest: None, changes: describe(&files, diff::Limits::FULL) });
        }

        let digest = context.digest(check)?;
        let mut room = DIGEST_BYTES_PER_TURN * digest.turns.clamp(1, MAX_TURNS_OF_ROOM);
        let changes = if options.can_open_files() {
            describe(&files, diff::Limits::FULL)
        } else if options.when == When::TestsChanged {
            let tests =
                context.changes.map(|changes| relevance::changed_tests(changes, context)).unwrap_or_default();
            let mut diff = None;
            for (listed_files, bytes) in [(8, 2_000), (5, 1_400), (3, 800), (1, 300)] {
                diff = describe(&tests, diff::Limits { listed_files, bytes, bytes_per_file: bytes });
                if diff.as_deref().is_none_or(|diff| sent_bytes(diff) <= TEST_DIFF_BYTES) {
                    break;
                }
            }
            let diff = diff.filter(|diff| !diff.is_empty());
            room = room.saturating_sub(diff.as_deref().map_or(0, sent_bytes)).max(MIN_DIGEST_BYTES);
            diff
        } else {
            None
        };
        let mut files_on_disk = None;
        if options.offers(Tool::Instructions) {
            files_on_disk = Some(instruction_files_on_disk(context)?);
            room += INSTRUCTION_FILES_BYTES;
        }
        let changed_files = if files.is_empty() {
            edited_files(digest)
        } else {
            files.iter().map(|change| format!("{} {}", diff::kind_of_change(change), name(change))).collect()
        };
        let layout = Layout { room, files_on_disk, changed_files, root: &cwd, is_readable: &is_readable };
        Ok(Self { digest: Some((digest.subject, layout.render(digest))), changes })
    }
}

fn edited_files(digest: &Digest) -> Vec<String> {
    digest.activity.edited_files.iter().map(|file| file.to_string_lossy().into_owned()).collect()
}

fn instruction_files_on_disk(context: &Context) -> io::Result<Vec<(String, String)>> {
    let Some(transcript) = context.transcript() else { return Ok(Vec::new()) };
    let names = Session::open(transcript, None)?.format.instruction_files();
    let files = mcp::instruction_files_on_disk(&context.project.root, names);
    Ok(files.map(|file| (file.path.unwrap_or_default(), file.text)).collect())
}

/// The files that the judge may not read, which must not reach it in a diff either.
fn denied_files(judge: &dyn ConfiguredJudge) -> Option<GlobSet> {
    let globs = judge.denied_files();
    let globs = globs.iter().flat_map(|glob| [glob.clone(), format!("{}/**", glob.trim_end_matches('/'))]);
    GlobSet::new(globs.filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok())).ok()
}
