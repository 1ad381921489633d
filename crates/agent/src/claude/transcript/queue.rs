//! Up to release 2.1.92, a message typed mid-turn may be stored only in the records of the input queue.

use std::collections::VecDeque;

use super::record::QueueChange;
use crate::transcript::{Entry, Kind};
use crate::wiring::Release;

const LAST_RELEASE: Release = Release(2, 1, 92);
/// Each record is compared with every held message. Past these limits the oldest message is given out at once, which
/// may show it early or twice, but never loses it.
const MAX_MESSAGES: usize = 100;
const MAX_BYTES: usize = 8 << 20;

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
    /// How many messages at the front of the agent's queue have been given out because of the limits.
    overflowed: usize,
    is_newer_release: bool,
}

impl Queue {
    pub(super) fn note_release(&mut self, release: Release) {
        self.is_newer_release = release > LAST_RELEASE;
        if self.is_newer_release {
            *self = Self { is_newer_release: true, ..Self::default() };
        }
    }

    /// Returns the messages that can no longer be held.
    pub(super) fn change(&mut self, change: QueueChange) -> Vec<Entry> {
        match change {
            _ if self.is_newer_release => {}
            QueueChange::Add(entry) => self.messages.push_back((*entry, State::Waiting)),
            QueueChange::StartTurn if self.overflowed > 0 => self.overflowed -= 1,
            QueueChange::StartTurn => {
                self.messages.pop_front();
            }
            QueueChange::TakeBack => (self.messages, self.overflowed) = Default::default(),
            QueueChange::Remove(text) => {
                let position = self.messages.iter().position(|(entry, _)| entry.text == text);
                if position.is_none() && self.overflowed > 0 {
                    self.overflowed -= 1;
                } else if let Some((entry, state)) = self.messages.remove(position.unwrap_or(0))
                    && state != State::Shown
                {
                    self.removed.push(entry);
                }
            }
        }
        self.take_overflow()
    }

    fn take_overflow(&mut self) -> Vec<Entry> {
        let mut overflow = Vec::new();
        while self.is_over_limit() {
            if !self.removed.is_empty() {
                overflow.push(self.removed.remove(0));
            } else if let Some((entry, state)) = self.messages.pop_front() {
                self.overflowed += 1;
                overflow.extend((state != State::Shown).then_some(entry));
            }
        }
        overflow.retain(|entry| !entry.text.is_empty());
        overflow
    }

    fn is_over_limit(&self) -> bool {
        let held = self.messages.iter().map(|(entry, _)| entry).chain(&self.removed);
        self.messages.len() + self.removed.len() > MAX_MESSAGES
            || held.map(|entry| entry.text.len()).sum::<usize>() > MAX_BYTES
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
