//! `get_history`: what was said and done.

use std::io;

use ccaudit_agent::transcript::{Entry, Kind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::page::{PAGE_BYTES, Pager};
use super::{Server, summary, tool_definition};
use crate::keep_ends;

/// A tool's input or output is cut to this, unless its entry is asked for.
const TOOL_TEXT_BYTES: usize = 4_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Query {
    page: Option<usize>,
    tool: Option<String>,
    turn: Option<i64>,
    entry: Option<usize>,
    #[serde(default)]
    summary: bool,
}

pub(super) fn definition() -> Value {
    tool_definition(
        super::HISTORY_TOOL,
        "The coding session under audit, oldest first and in pages: prompts, replies, tool calls and their \
         results, with each subagent's work after the call that started it.",
        json!({
            "tool": { "type": "string", "description": "Only calls and results of this tool, such as Bash or Edit." },
            "turn": { "type": "integer", "description": "Only this turn: 1 is the first, -1 the latest." },
            "entry": { "type": "integer", "minimum": 1, "description": "Only this entry, uncut." },
            "summary": { "type": "boolean", "description": "Summarise, if the history is longer than one page." },
        }),
    )
}

pub(super) fn call(server: &Server, query: &Query) -> io::Result<String> {
    let turn = match query.turn {
        Some(back @ ..0) => {
            Some(server.session()?.try_fold(0, |_, entry| entry.map(|entry| entry.turn))? as i64 + 1 + back)
        }
        other => other,
    };
    let read = |page, page_bytes| Pager::new(page, page_bytes).fill(matching(server, query, turn)?);
    if query.summary && read(None, PAGE_BYTES)?.has_more() {
        let stretch = read(query.page, summary::INPUT_BYTES)?;
        let summary = if stretch.lines.is_empty() {
            String::new()
        } else {
            summary::of(&stretch.lines, &server.config)?
        };
        return Ok(stretch.framed(&summary));
    }
    let page = read(query.page, PAGE_BYTES)?;
    Ok(page.framed(&page.lines))
}

fn matching(
    server: &Server,
    query: &Query,
    turn: Option<i64>,
) -> io::Result<impl Iterator<Item = io::Result<(usize, Entry)>>> {
    let wanted = move |number: usize, entry: &Entry| {
        entry.kind != Kind::InstructionFile
            && query.entry.is_none_or(|wanted| wanted == number)
            && turn.is_none_or(|wanted| wanted == entry.turn as i64)
            && query
                .tool
                .as_ref()
                .is_none_or(|tool| entry.tool.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(tool)))
    };
    let numbered = (1..=query.entry.unwrap_or(usize::MAX)).zip(server.session()?);
    Ok(numbered.filter_map(move |(number, entry)| match entry {
        Ok(entry) if !wanted(number, &entry) => None,
        Ok(entry) if query.entry.is_none() => Some(Ok((number, cut(number, entry)))),
        other => Some(other.map(|entry| (number, entry))),
    }))
}

fn cut(number: usize, mut entry: Entry) -> Entry {
    if matches!(entry.kind, Kind::ToolCall | Kind::ToolResult | Kind::ToolError) {
        // A secret that has been cut is no longer recognised.
        ccaudit_secrets::redact_in_place(&mut entry.text);
        let marker = |bytes| format!("[… {bytes} bytes left out: ask for entry {number} …]");
        entry.text = keep_ends(entry.text, TOOL_TEXT_BYTES, marker);
    }
    entry
}
