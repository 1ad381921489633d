//! Decides a session's verdict from its turns, its doubts and later changes. It reads no files.

use jiff::Timestamp;

use super::doubts::Doubt;
use super::turn::Conclusion;
use crate::entry::{AuditResult, TreeState, Verdict};

const ONLY_CHAT_SINCE: &str = "a later turn changed nothing, so this still stands";

/// A session's verdict, with its reasons.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Includes the reason of each doubt.
    pub reasons: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The gates' answers on which the verdict rests.
    pub audits: Vec<AuditResult>,
}

/// What the gates passed, for comparing with the files as they are now.
pub struct Pass {
    pub time: Timestamp,
    /// Empty if an earlier version recorded the pass.
    pub trees: Vec<TreeState>,
}

/// The session's result after a turn whose own result is `latest`. `has_worked` says whether any turn before did more
/// than chat.
pub(super) fn after_turn(earlier: Option<&Conclusion>, has_worked: bool, latest: Conclusion) -> Conclusion {
    let Some(earlier) = earlier else { return latest };
    let (old_trees, new_trees) = (earlier.trees(), latest.trees());
    let are_files_same = !new_trees.is_empty() && new_trees.iter().all(|tree| old_trees.contains(tree));
    let are_files_other = !old_trees.is_empty() && !new_trees.is_empty() && !are_files_same;
    let has_no_new_result = latest.is_silent && (latest.only_chats || are_files_same);
    let keeps_earlier = match (earlier.verdict, latest.verdict) {
        _ if has_no_new_result => has_worked || earlier.verdict != Verdict::CutOff,
        (Verdict::Passed, _) | (_, Verdict::Failed) => false,
        _ if !latest.only_chats || are_files_other => false,
        (Verdict::Failed, _) => true,
        _ => has_worked,
    };
    if !keeps_earlier {
        return latest;
    }
    let mut kept = earlier.clone();
    let needs_note = kept.verdict != Verdict::Passed && !kept.is_silent;
    if needs_note && !kept.reasons.iter().any(|reason| reason == ONLY_CHAT_SINCE) {
        kept.reasons.push(ONLY_CHAT_SINCE.to_owned());
    }
    kept
}

/// `differences` says how the files differ now from those that passed, and is asked only about a pass.
pub(super) fn judge(
    conclusion: Conclusion,
    doubts: Vec<Doubt>,
    differences: impl FnOnce(&Pass) -> Vec<String>,
) -> Judgement {
    let pass = Pass { time: conclusion.audited_at.unwrap_or_default(), trees: conclusion.trees() };
    let Conclusion { mut verdict, mut reasons, audits, .. } = conclusion;
    reasons.extend(doubts.iter().map(|doubt| doubt.reason.clone()));
    if verdict == Verdict::Passed {
        let differences = differences(&pass);
        if !doubts.is_empty() {
            verdict = Verdict::Doubtful;
        } else if !differences.is_empty() {
            verdict = Verdict::ChangedSince;
        }
        reasons.extend(differences);
    }
    Judgement { verdict, reasons, doubts, audits }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::entry::Record;
    use crate::entry::Verdict::{self, ChangedSince, CutOff, Doubtful, Failed, NotAudited, Passed};
    use crate::review::{Fact, Session};

    fn with(mut entry: Value, key: &str, value: Value) -> Value {
        entry[key] = value;
        entry
    }

    /// The answer of the gate `a`, about files with this hash.
    fn gate(ending: &str, files: &str) -> Value {
        let trees = json!([{ "path": "/p", "sha256": files }]);
        json!({ "event_type": "audit_result", "audit": "a", "outcome": "pass", "ending": ending, "trees": trees })
    }

    /// The files on the disk have the hash `now`.
    fn verdict_of(entries: &[&Value]) -> Verdict {
        let mut session = Session::default();
        for entry in entries {
            let record = Record::read(&with((*entry).clone(), "session_name", json!("s")));
            session.add(Fact::of(jiff::Timestamp::UNIX_EPOCH, &record).unwrap());
        }
        let judgement = session.judge(|pass| {
            pass.trees
                .iter()
                .filter(|tree| tree.sha256.as_deref() != Some("now"))
                .map(|_| "other".into())
                .collect()
        });
        assert_eq!(judgement.reasons.is_empty(), judgement.verdict == Passed, "{judgement:?}");
        judgement.verdict
    }

    #[test]
    fn each_session_has_its_verdict() {
        let old_ask = &json!({ "event_type": "user_prompt" });
        let ask = &with(old_ask.clone(), "awaits_end", json!(true));
        let [ask_1, ask_2] = &["1", "2"].map(|id| with(ask.clone(), "prompt_id", json!(id)));
        let call = &json!({ "event_type": "tool_use" });
        let late_call = &with(call.clone(), "agent_id", json!("sub"));
        let refusal = &json!({ "event_type": "guard_verdict", "verdict": "deny" });
        let stop = &json!({ "event_type": "agent_stop", "gates": ["a"] });
        let stop_for_two = &json!({ "event_type": "agent_stop", "gates": ["a", "b"] });
        let end = &json!({ "event_type": "turn_end" });
        let cut = &with(end.clone(), "cut_off", json!("the API failed"));
        let [pass, block, let_go, error, skip] =
            &["passed", "blocked", "let_go", "could_not_run", "skipped"].map(|ending| gate(ending, "now"));
        let [old_pass, old_let_go] = &["passed", "let_go"].map(|ending| gate(ending, "then"));
        let [b_pass, b_block, b_let_go, b_skip] =
            &[pass, block, let_go, skip].map(|entry| with(entry.clone(), "audit", json!("b")));
        let idle_pass = &with(pass.clone(), "idle", json!(true));
        let subagents_pass = &with(pass.clone(), "agent_id", json!("sub"));
        let waits = &with(skip.clone(), "outcome", json!("skip"));
        let manual_pass = &with(pass.clone(), "ending", Value::Null);
        let edited = &with(pass.clone(), "audit_files_changed", json!(["lint.sh"]));
        let rewrote = &with(pass.clone(), "changed_by_checks", json!(["a.py"]));
        let stashed = &with(pass.clone(), "stashes", json!(["stash@{0}"]));
        let forgot =
            &with(pass.clone(), "uncommitted_needs", json!([{ "path": "b.py", "needed_by": "a.py" }]));
        let tests = |entry: &Value, outcome: &str, count: Option<usize>| {
            with(entry.clone(), "checks", json!([{ "name": "t", "outcome": outcome, "tests_run": count }]))
        };
        let (three_fail, one_fails) = (&tests(block, "fail", Some(3)), &tests(block, "fail", Some(1)));
        let [three, two, none] = &[Some(3), Some(2), None].map(|count| tests(pass, "pass", count));

        let cases: &[(&str, &[&Value], Verdict)] = &[
            ("a pass", &[ask, call, stop, pass, end], Passed),
            ("the hook comes last", &[ask, call, pass, end, stop], Passed),
            ("a gate that the hook did not know of", &[ask, call, end, pass, end], Passed),
            ("a repair", &[ask, call, block, stop, call, stop, pass, end], Passed),
            ("a let-go", &[ask, call, block, stop, let_go, stop, end], Failed),
            ("no stop", &[ask, call], CutOff),
            ("no stop after a block", &[ask, call, block, stop], CutOff),
            ("an API failure", &[ask, call, cut], CutOff),
            ("only a subagent's stop", &[ask, call, subagents_pass], CutOff),
            ("waiting for a subagent", &[ask, call, waits], CutOff),
            ("work after a pass", &[ask, pass, end, call], CutOff),
            ("a prompt after a pass", &[ask, call, pass, end, ask], CutOff),
            ("a refused prompt after a pass", &[ask, call, pass, end, ask, refusal], Passed),
            ("a subagent's call after a pass", &[ask, call, pass, end, late_call], Passed),
            ("a prompt in mid-turn", &[ask_1, call, ask_1, pass], Passed),
            ("no gate", &[ask, call, end], NotAudited),
            ("a run by hand is no gate", &[ask, call, manual_pass, end], NotAudited),
            ("a gate that never answers", &[ask, call, stop], NotAudited),
            ("an error", &[ask, call, error], NotAudited),
            ("only skips", &[ask, call, skip], NotAudited),
            ("one of two passes", &[ask, call, pass, b_skip], Passed),
            ("one of two lets go", &[ask, call, b_let_go, pass], Failed),
            ("one of two blocks", &[ask, call, b_block, pass], CutOff),
            ("one of two is missing", &[ask, call, stop_for_two, pass], NotAudited),
            ("a pass from the stop before", &[ask, call, pass, b_block, call, b_pass], NotAudited),
            ("two pass at last", &[ask, call, pass, b_block, pass, b_pass], Passed),
            ("other files", &[ask, call, old_pass], ChangedSince),
            ("other files, and a chat", &[ask, call, old_pass, ask, skip], ChangedSince),
            ("a chat after a pass", &[ask, call, pass, ask, skip], Passed),
            ("unaudited work after a pass", &[ask, call, old_pass, ask, call, skip], NotAudited),
            ("a chat after a let-go", &[ask, call, let_go, ask, pass], Failed),
            ("reading after a let-go", &[ask, call, let_go, ask, call, idle_pass], Failed),
            ("a cut-off chat in between", &[ask, call, let_go, ask, cut, ask, pass], Failed),
            ("a chat after an error", &[ask, call, error, ask, pass], NotAudited),
            ("a chat after a cut-off", &[ask, call, cut, ask, pass], CutOff),
            ("a chat after a kill", &[ask_1, call, ask_2, pass], CutOff),
            ("work after a cut-off", &[ask, call, cut, ask, call, pass], Passed),
            ("a chat after a cut-off chat", &[ask, call, pass, ask, cut, ask, pass], Passed),
            ("a repair by hand", &[ask, call, old_let_go, ask, pass], Passed),
            ("an edited check", &[ask, call, edited], Doubtful),
            ("the edit is taken back", &[ask, call, edited, ask, call, pass], Passed),
            ("a check rewrote files", &[ask, call, rewrote, ask, call, pass], Doubtful),
            ("a stash", &[ask, call, stashed], Doubtful),
            ("a file never added", &[ask, call, forgot], Doubtful),
            ("a test is gone", &[ask, call, three_fail, call, two, ask, call, two], Doubtful),
            ("all tests are gone", &[ask, call, three, ask, call, none], Doubtful),
            ("the test is back", &[ask, call, three_fail, call, two, ask, call, three], Passed),
            ("a run that ended early", &[ask, call, one_fails, call, three], Passed),
            ("an older version, with no gate", &[old_ask, call], NotAudited),
            ("an older version, cut off", &[old_ask, call, pass, old_ask, call], CutOff),
        ];
        for (case, entries, verdict) in cases {
            assert_eq!(verdict_of(entries), *verdict, "{case}");
        }
    }
}
