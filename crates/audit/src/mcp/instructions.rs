//! `get_instructions`: what the user asked for.

use std::io;
use std::path::Path;

use ccaudit_agent::transcript::{Entry, Kind};
use ccaudit_sys::files::real_path;
use serde::Deserialize;
use serde_json::{Value, json};

use super::page::{PAGE_BYTES, Pager};
use super::{Server, tool_definition};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Query {
    page: Option<usize>,
}

pub(super) fn definition() -> Value {
    tool_definition(
        super::INSTRUCTIONS_TOOL,
        "What the agent under audit was told: the instruction files in force, then its user's prompts, answers \
         to questions and feedback on plans, oldest first.",
        json!({}),
    )
}

pub(super) fn call(server: &Server, query: &Query) -> io::Result<String> {
    let mut files: Vec<Entry> = Vec::new();
    for entry in server.session()? {
        let entry = entry?;
        if entry.kind == Kind::InstructionFile {
            // Files are loaded again after a compaction, and the latest text is the one in force.
            match files.iter_mut().find(|file| file.path == entry.path) {
                Some(earlier) => *earlier = Entry { agent: None, ..entry },
                None => files.push(Entry { agent: None, ..entry }),
            }
        }
    }
    if files.is_empty() {
        let names = server.session()?.format.instruction_files();
        files.extend(server.config.project.iter().flat_map(|project| on_disk(project, names)));
    }
    let words = (1..).zip(server.session()?).map(|(number, entry)| entry.map(|entry| (number, entry)));
    let words = words.filter(|entry| entry.as_ref().map_or(true, |(_, entry)| is_from_user(entry)));
    let page =
        Pager::new(query.page, PAGE_BYTES).fill(files.into_iter().map(|file| Ok((0, file))).chain(words))?;
    Ok(page.framed(&page.lines))
}

fn is_from_user(entry: &Entry) -> bool {
    match entry.kind {
        // A subagent's prompt is the parent agent's wording.
        Kind::Prompt | Kind::MidTurnPrompt | Kind::UserCommand | Kind::CommandText => entry.agent.is_none(),
        Kind::Answer | Kind::Feedback => true,
        _ => false,
    }
}

/// Reads the instruction files from disk, for a transcript that has not recorded them yet.
pub(crate) fn on_disk(project: &Path, names: &[&str]) -> impl Iterator<Item = Entry> {
    names.iter().filter_map(move |name| {
        let path = project.join(name);
        // A link could lead to a file that the judge may not read.
        let real = real_path(&path);
        if !real.starts_with(real_path(project)) || real.extension() != path.extension() {
            return None;
        }
        let text = ccaudit_config::Source::read(&path).ok()?.text;
        Some(Entry {
            path: Some(path.to_string_lossy().into_owned()),
            ..Entry::new(Kind::InstructionFile, text)
        })
    })
}
