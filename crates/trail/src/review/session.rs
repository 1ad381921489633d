//! Builds up the state of one session, fact by fact.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::doubts::Doubts;
use super::turn::{Conclusion, Turn};
use super::{Fact, FactKind, FileLog, Judgement, Objection, Pass, Place, verdict};
use crate::entry::{AuditResult, Ending, GuardAnswer, MadeCommit, Outcome, Push, TurnEnd, Verdict};

/// Objections after this many keep only the start of their texts, so that a long session fits in memory.
const MAX_WHOLE_OBJECTIONS: usize = 200;
const SHORT_TEXT_BYTES: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub place: Place,
    pub started: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
    pub prompts: usize,
    pub first_prompt: Option<String>,
    pub last_prompt: Option<String>,
    /// The agent's last message in the latest turn.
    pub last_message: Option<String>,
    pub files: FileLog,
    /// The session's commits, as recorded at the latest end of a turn.
    pub commits: Vec<MadeCommit>,
    pub pushes: Vec<Push>,
    pub objections: Vec<Objection>,
    /// How often a gate sent the agent back.
    pub blocks: usize,
    /// What the audits' judges cost.
    pub cost_usd: f64,
    /// Every gate that the session has seen. Each must answer at every later stop.
    pub gates: BTreeSet<String>,
    /// Counts from 1. A turn that no prompt began counts too.
    pub turn_number: usize,
    turn: Turn,
    /// How the session stood before this turn.
    earlier: Option<Conclusion>,
    /// Some turn before this one did more than chat.
    had_worked: bool,
    doubts: Doubts,
    /// The turn before, while this one has only its prompt, which may yet be refused.
    turn_before_prompt: Option<Box<BeforePrompt>>,
    refused_turn_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct BeforePrompt {
    turn: Turn,
    earlier: Option<Conclusion>,
    last_message: Option<String>,
}

impl Session {
    pub fn new(id: String, place: Place) -> Self {
        Self { id, place, ..Self::default() }
    }

    pub fn add(&mut self, Fact { time, turn_id, is_subagents, kind }: Fact) {
        self.started.get_or_insert(time);
        self.last_active = Some(time);
        let before_prompt = self.turn_before_prompt.take();
        match kind {
            FactKind::Prompt { .. } if turn_id.is_some() && turn_id == self.refused_turn_id => return,
            FactKind::Prompt { text, is_end_recorded } => {
                self.add_prompt(text, turn_id.as_deref());
                self.turn.is_end_recorded = is_end_recorded;
            }
            FactKind::Resumption => self.resume_work(),
            FactKind::Call(file) => {
                // A subagent in the background may outlast the turn.
                if !is_subagents {
                    self.resume_work();
                }
                self.turn.has_calls = true;
                self.files.written.extend(file.map(|file| (file.path.clone(), *file)));
            }
            FactKind::Guard(objection) => self.add_objection(*objection, turn_id.clone(), before_prompt),
            FactKind::Audit(result) => {
                self.cost_usd += result.cost_usd.unwrap_or_default();
                if result.denied == Some(true) {
                    self.add_objection(denial(*result), turn_id.clone(), before_prompt);
                } else if result.ending.is_some() && result.outcome != Outcome::Skip && !is_subagents {
                    // The outcome `skip` means that the agent only waited for a subagent.
                    self.add_answer(*result, time);
                }
            }
            FactKind::Stop { message, stop } => {
                if self.turn.has_stopped || self.turn.cut_off.is_some() {
                    self.resume_work();
                }
                self.turn.has_stopped = true;
                self.gates.extend(stop.gates);
                self.add_message(message);
            }
            FactKind::End { message, end } => {
                self.add_end(*end);
                self.add_message(message);
            }
            FactKind::Other => {}
        }
        self.turn_number = self.turn_number.max(1);
        if !is_subagents && self.turn.id.is_none() {
            self.turn.id = turn_id;
        }
    }

    /// `differences` says how the files differ now from those that passed.
    pub fn judge(&self, differences: impl FnOnce(&Pass) -> Vec<String>) -> Judgement {
        let latest = self.turn.conclusion(&self.gates);
        let conclusion = verdict::after_turn(self.earlier.as_ref(), self.had_worked, latest);
        verdict::judge(conclusion, self.doubts.list(), differences)
    }

    /// Whether the latest turn has ended, as far as is known: a gate that has yet to answer may still send the agent
    /// back.
    pub fn has_turn_ended(&self) -> bool {
        self.turn.has_ended()
    }

    /// Whether the entry for the end of the latest turn has been made.
    pub fn is_turn_closed(&self) -> bool {
        self.turn.is_closed
    }

    pub fn has_all_answers(&self) -> bool {
        self.gates.iter().all(|gate| self.turn.has_answer_from(gate))
    }

    /// Whether any turn did more than chat.
    pub fn has_worked(&self) -> bool {
        self.had_worked || self.turn.has_calls || self.turn.is_idle == Some(false)
    }

    /// The agent's own id for the latest turn.
    pub fn turn_id(&self) -> Option<&str> {
        self.turn.id.as_deref()
    }

    fn add_prompt(&mut self, text: String, turn_id: Option<&str>) {
        let is_other_turn = turn_id.is_some() && self.turn_number > 0 && turn_id != self.turn_id();
        if is_other_turn || self.turn.has_ended() {
            let before = BeforePrompt {
                turn: self.turn.clone(),
                earlier: self.earlier.clone(),
                last_message: self.last_message.clone(),
            };
            self.begin_turn();
            self.turn_before_prompt = Some(Box::new(before));
        }
        self.prompts += 1;
        self.first_prompt.get_or_insert_with(|| text.clone());
        self.last_prompt = Some(text);
    }

    fn add_objection(
        &mut self,
        mut objection: Objection,
        turn_id: Option<String>,
        before_prompt: Option<Box<BeforePrompt>>,
    ) {
        // A refused prompt begins no turn, whichever of the two was recorded first.
        if objection.tool.is_none() && objection.answer == GuardAnswer::Deny {
            self.refused_turn_id = turn_id;
            if let Some(before) = before_prompt {
                (self.turn, self.earlier, self.last_message) =
                    (before.turn, before.earlier, before.last_message);
            }
        }
        if self.objections.len() >= MAX_WHOLE_OBJECTIONS {
            for text in objection.subject.iter_mut().chain([&mut objection.reason]) {
                if text.len() > SHORT_TEXT_BYTES {
                    *text = format!("{} […]", &text[..text.floor_char_boundary(SHORT_TEXT_BYTES)]);
                }
            }
        }
        self.objections.push(objection);
    }

    fn add_answer(&mut self, answer: AuditResult, time: Timestamp) {
        let gate = answer.gate_name();
        if self.turn.has_answer_from(&gate) || self.turn.cut_off.is_some() {
            self.resume_work();
        }
        self.gates.insert(gate);
        self.doubts.add(&answer);
        self.blocks += usize::from(answer.ending == Some(Ending::Blocked));
        if let Some(is_idle) = answer.idle {
            self.turn.is_idle = Some(is_idle && self.turn.is_idle != Some(false));
        }
        self.turn.answers.push(answer);
        (self.turn.answered_at, self.turn.is_closed) = (Some(time), false);
    }

    fn add_end(&mut self, end: TurnEnd) {
        // A hook that was ended just after it made the entry leaves the next one to make it again.
        if end.cut_off.is_some() && self.turn.has_ended() && self.turn.cut_off.is_none() {
            self.begin_turn();
        }
        self.files.add_end(&end);
        self.turn.has_changed_files |=
            end.checkpoint.is_some() && end.changed_files.is_some_and(|files| !files.is_empty());
        (self.turn.is_closed, self.turn.cut_off) = (true, end.cut_off);
        self.gates.extend(end.gates);
        (self.commits, self.pushes) = (end.commits, end.pushes);
    }

    fn add_message(&mut self, message: String) {
        if !message.is_empty() {
            self.last_message = Some(message);
        }
    }

    /// Notes that the agent is working. That begins a new turn if the last one has ended.
    fn resume_work(&mut self) {
        if self.turn.has_ended() {
            self.begin_turn();
            self.turn.is_end_recorded = true;
        } else {
            self.turn.leave_stop();
        }
    }

    fn begin_turn(&mut self) {
        let latest = std::mem::take(&mut self.turn).conclusion(&self.gates);
        let only_chats = latest.only_chats;
        // A turn that was cut off before it did anything leaves the work as it stood.
        if !(only_chats && latest.verdict == Verdict::CutOff) {
            self.earlier = Some(verdict::after_turn(self.earlier.as_ref(), self.had_worked, latest));
        }
        self.had_worked |= !only_chats;
        self.last_message = None;
        self.turn_number += 1;
    }
}

/// An audit that refused a call or a prompt, in the same form as a denial by the guard.
fn denial(result: AuditResult) -> Objection {
    let failed = result.checks.iter().filter(|check| !matches!(check.outcome, Outcome::Pass | Outcome::Warn));
    Objection {
        answer: GuardAnswer::Deny,
        reason: failed.filter_map(|check| check.reason.as_deref()).collect::<Vec<_>>().join("\n"),
        rules: vec![format!("audit {}", result.audit)],
        tool: result.tool_name,
        subject: result.subject.as_deref().map(Fact::redacted_and_cut),
    }
}
