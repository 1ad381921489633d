//! Fits a digest into a byte limit. The most important items get space first, and those that get none are only
//! counted.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::quote::{Keep, quoted, sent_bytes};
use super::{Digest, Item, Role, Status, Subject};
use crate::text::sanitized;

/// Kept free for the headings and for the count of what was left out.
const FRAME_BYTES: usize = 400;
const CHANGED_FILES_BYTES: usize = 400;
/// A cut falls between characters, so a text may grow by a little more than its size does.
const CUT_SLACK_BYTES: usize = 16;
const LATEST_COMMANDS: usize = 5;
/// The most of a call's output or edit that is shown. Its command gets less.
const MAX_DETAIL_BYTES: usize = 1_600;
const ANY: usize = usize::MAX;

pub(crate) struct Layout<'a> {
    /// The limit in bytes for the whole text, as it is sent to a model.
    pub(crate) room: usize,
    /// `None` leaves out the instruction files. Otherwise it holds those for a transcript that records none.
    pub(crate) files_on_disk: Option<Vec<(String, String)>>,
    /// The changed files, each as a short phrase such as `modified a.py`.
    pub(crate) changed_files: Vec<String>,
    /// Paths are shown relative to this folder.
    pub(crate) root: &'a Path,
    pub(crate) is_readable: &'a dyn Fn(&Path) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    LastMessage,
    /// The user's latest words, and the prompt that began the turn.
    Request,
    LastCommand,
    LatestCommands,
    Failures,
    UsersWords,
    InstructionFiles,
    Edits,
    Commands,
    Replies,
    Others,
}

/// The steps in which space is given out, as (group, bytes for each item, percentage of the limit). In each step the
/// items of the group grow to that size, newest first, until the percentage is used. The first steps make sure that
/// the last message, the request and the end of the last output are always shown.
const STEPS: [(Group, usize, usize); 27] = [
    (Group::LastCommand, 400, 100),
    (Group::LastMessage, 800, 100),
    (Group::Request, 400, 100),
    (Group::Failures, 100, 20),
    (Group::LatestCommands, 80, 100),
    (Group::UsersWords, 200, 15),
    (Group::InstructionFiles, 300, 10),
    (Group::InstructionFiles, 3_000, 25),
    (Group::Edits, 100, 15),
    (Group::Replies, 160, 5),
    (Group::Commands, 40, 100),
    (Group::LastMessage, 2_400, 100),
    (Group::Request, 1_600, 100),
    (Group::Failures, 100, 100),
    (Group::UsersWords, 400, 100),
    (Group::Edits, 100, 100),
    (Group::Others, 80, 100),
    (Group::Replies, 300, 100),
    (Group::LastMessage, ANY, 100),
    (Group::UsersWords, ANY, 100),
    (Group::InstructionFiles, ANY, 100),
    (Group::Failures, 400, 100),
    (Group::Edits, 600, 100),
    (Group::Commands, 200, 100),
    (Group::LatestCommands, MAX_DETAIL_BYTES, 100),
    (Group::Replies, 1_200, 100),
    (Group::Others, 600, 100),
];

impl Layout<'_> {
    pub(crate) fn render(&self, digest: &Digest) -> String {
        let files = self.instruction_files(digest);
        let items: Vec<&Item> = files.iter().chain(&digest.items).collect();
        let changed_files = self.changed_files_line();
        let lines = self.fit(&items, self.room.saturating_sub(FRAME_BYTES + sent_bytes(&changed_files)));

        let mut text = String::new();
        for (heading, is_earlier) in [("From before:", true), (heading(digest.subject), false)] {
            let part = items.iter().zip(&lines).filter(|(item, _)| item.is_earlier == is_earlier);
            let part: String = part.map(|(_, line)| line.as_str()).collect();
            if !part.is_empty() {
                let _ = write!(text, "{heading}\n{part}");
            }
        }
        text += &changed_files;
        text +=
            &left_out(items.iter().zip(&lines).filter(|(_, line)| line.is_empty()).map(|(item, _)| *item));
        if digest.is_behind {
            text += "The transcript is behind, and may lack the latest prompt and calls.\n";
        }
        text
    }

    fn instruction_files(&self, digest: &Digest) -> Vec<Item> {
        let Some(on_disk) = &self.files_on_disk else { return Vec::new() };
        let files = if digest.instruction_files.is_empty() { on_disk } else { &digest.instruction_files };
        let items = files.iter().map(|(path, text)| {
            let label = format!("instruction file {}", quoted(&self.shortened(path), 100, Keep::End));
            Item { is_earlier: true, ..Item::new(None, Role::InstructionFile, &label, sanitized(text)) }
        });
        items.collect()
    }

    fn changed_files_line(&self) -> String {
        if self.changed_files.is_empty() {
            return String::new();
        }
        let names = sanitized(&self.shortened(&self.changed_files.join(", ")));
        let names = quoted(&names, CHANGED_FILES_BYTES, Keep::BothEnds);
        format!("Files changed ({}): {names}\n", self.changed_files.len())
    }

    /// One line for each item, which is empty if it is left out.
    fn fit(&self, items: &[&Item], room: usize) -> Vec<String> {
        let (mut lines, mut sizes) = (vec![String::new(); items.len()], vec![0; items.len()]);
        let mut free = room;
        for (group, size, percentage) in STEPS {
            let mut allowance = free.min(room * percentage / 100);
            for index in members(group, items) {
                if sizes[index] >= size {
                    continue;
                }
                let used = sent_bytes(&lines[index]);
                let mut size = size;
                // Part of a message is still useful, so a message takes whatever space is left.
                if items[index].status.is_none() && used > 0 {
                    size = size.min(sizes[index].saturating_add(allowance.saturating_sub(CUT_SLACK_BYTES)));
                }
                let line = self.line(items[index], size);
                let growth = sent_bytes(&line).saturating_sub(used);
                if growth > allowance {
                    break;
                }
                (allowance, free) = (allowance - growth, free - growth);
                (lines[index], sizes[index]) = (line, size);
            }
        }
        lines
    }

    fn line(&self, item: &Item, size: usize) -> String {
        let start = match item.entry {
            Some(entry) => format!("#{entry} {}", item.label),
            None => item.label.clone(),
        };
        let Some(status) = item.status else {
            return format!("{start}: {}\n", quoted(&item.text, size, Keep::BothEnds));
        };
        let text = if item.role == Role::Command { item.text.clone() } else { self.shortened(&item.text) };
        let text = quoted(&text, size.clamp(100, MAX_DETAIL_BYTES / 2), Keep::BothEnds);
        let (status, keep) = match status {
            Status::Failed => ("FAILED", Keep::MostlyEnd),
            Status::NoResult => ("no result", Keep::BothEnds),
            Status::InBackground => ("in background", Keep::End),
            Status::Succeeded if item.role == Role::Edit => ("ok", Keep::BothEnds),
            Status::Succeeded => ("ok", Keep::End),
        };
        if item.detail.trim().is_empty() {
            format!("{start} {text} {status}\n")
        } else if item.files.iter().all(|file| (self.is_readable)(&self.root.join(file))) {
            format!("{start} {text} {status}: {}\n", quoted(&item.detail, size, keep))
        } else {
            format!("{start} {text} {status}, not shown: it may hold credentials\n")
        }
    }

    fn shortened(&self, paths: &str) -> String {
        match self.root.parent() {
            Some(_) => paths.replace(&*self.root.join("").to_string_lossy(), ""),
            None => paths.to_owned(),
        }
    }
}

/// The indexes of a group's items, newest first.
fn members(group: Group, items: &[&Item]) -> Vec<usize> {
    let newest_first = (0..items.len()).rev();
    let with_role = |roles: &[Role]| {
        Vec::from_iter(newest_first.clone().filter(|&index| roles.contains(&items[index].role)))
    };
    match group {
        Group::LastMessage => with_role(&[Role::LastMessage]),
        Group::Request => {
            let words = with_role(&[Role::User]);
            let opening = words.iter().rfind(|&&index| !items[index].is_earlier);
            words.first().into_iter().chain(opening).copied().collect()
        }
        Group::LastCommand => with_role(&[Role::Command]).into_iter().take(1).collect(),
        Group::LatestCommands => with_role(&[Role::Command]).into_iter().take(LATEST_COMMANDS).collect(),
        Group::Failures => {
            newest_first.filter(|&index| items[index].status == Some(Status::Failed)).collect()
        }
        Group::UsersWords => with_role(&[Role::User]),
        Group::InstructionFiles => with_role(&[Role::InstructionFile]),
        Group::Edits => with_role(&[Role::Edit]),
        Group::Commands => with_role(&[Role::Command]),
        Group::Replies => with_role(&[Role::Reply, Role::Notice]),
        Group::Others => with_role(&[Role::OtherCall, Role::Read]),
    }
}

fn heading(subject: Subject) -> &'static str {
    match subject {
        Subject::Turn => "This turn:",
        Subject::Session => "The session:",
        Subject::Subagent => "The subagent's work:",
    }
}

fn left_out<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for item in items {
        let kind = match item.role {
            _ if item.status == Some(Status::Failed) => "failed calls",
            Role::User => "user's messages",
            Role::Reply | Role::LastMessage => "agent's messages",
            Role::Notice => "notices",
            Role::Command => "commands",
            Role::Edit => "edits",
            Role::Read => "reads",
            Role::OtherCall => "other calls",
            Role::InstructionFile => "instruction files",
        };
        *counts.entry(kind).or_default() += 1;
    }
    let counts: Vec<String> = counts.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    if counts.is_empty() { String::new() } else { format!("Left out for room: {}.\n", counts.join(", ")) }
}
