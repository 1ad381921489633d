//! Up to release 2.1.92, a message typed mid-turn may be stored only in the records of the input queue.

use std::collections::VecDeque;

use super::record::QueueChange;
use crate::transcript::{Entry, Kind};
use crate::wiring::Release;

const LAST_RELEASE: Release = Release(2, 1, 92);

#[derive(PartialEq, Eq)]
enum State {
    Waiting,
    /// The model gets what is waiting along with the next tool result.
    Delivered,
    /// The message has already been given out as an entry.
    Shown,
}

#[derive(Default)]
pub(super) struct Queue {
    messages: VecDeque<(Entry, State)>,
    /// Messages that left the queue for the running turn.
    removed: Vec<Entry>,
    is_newer_release: bool,
}

impl Queue {
    pub(super) fn note_release(&mut self, release: Release) {
        self.is_newer_release = release > LAST_RELEASE;
        if self.is_newer_release {
            self.messages.clear();
            self.removed.clear();
        }
    }

    pub(super) fn change(&mut self, change: QueueChange) {
        match change {
            _ if self.is_newer_release => {}
            QueueChange::Add(entry) => self.messages.push_back((*entry, State::Waiting)),
            QueueChange::StartTurn => {
                self.messages.pop_front();
            }
            QueueChange::TakeBack => self.messages.clear(),
            QueueChange::Remove(text) => {
                let position = self.messages.iter().position(|(entry, _)| entry.text == text);
                let message = self.messages.remove(position.unwrap_or(0));
                if let Some((entry, state)) = message
                    && state != State::Shown
                {
                    self.removed.push(entry);
                }
            }
        }
    }

    /// The messages that reached the model before this entry, and have no record of their own.
    pub(super) fn before(&mut self, next: &Entry) -> Vec<Entry> {
        match next.kind {
            Kind::Prompt | Kind::MidTurnPrompt | Kind::Notice => {
                self.removed.retain(|entry| entry.text != next.text);
                for (_, state) in self.messages.iter_mut().filter(|(entry, _)| entry.text == next.text) {
                    *state = State::Shown;
                }
            }
            Kind::ToolResult | Kind::ToolError => {
                for (entry, state) in &mut self.messages {
                    // A slash command waits for the end of the turn.
                    if *state == State::Waiting && !entry.text.starts_with('/') {
                        *state = State::Delivered;
                    }
                }
            }
            Kind::Reply | Kind::ToolCall => {
                for (entry, state) in self.messages.iter_mut().filter(|(_, state)| *state == State::Delivered)
                {
                    self.removed.push(entry.clone());
                    *state = State::Shown;
                }
                return self.removed.drain(..).filter(|entry| !entry.text.is_empty()).collect();
            }
            _ => {}
        }
        Vec::new()
    }
}
