//! `trail verify` and `trail forget`.

use ccaudit_testkit::{Run, Sandbox, eventually};
use insta::assert_snapshot;

use crate::compact::{add_old_entries, holdings, with_old_tool};
use crate::search::logged;
use crate::trail::{prompt, recording};

/// A sandbox that records one entry for each turn. Daily upkeep is off, because it would run in the background.
pub(crate) fn quiet() -> Sandbox {
    let sandbox = recording();
    sandbox.write("../home/.local/state/ccaudit/upkeep", "");
    sandbox.write(
        "../home/.ccaudit/settings.json",
        r#"{"trail": {"record": ["user_prompt", "tool_use", "guard_verdict", "audit_result"]}}"#,
    );
    sandbox
}

pub(crate) fn turn(sandbox: &Sandbox, text: &str) {
    sandbox.hook("hook --no-guard", &prompt(sandbox, text));
    assert!(sandbox.hook("hook", &sandbox.payload("Stop")).is_null());
}

/// A summary of `trail verify`: its exit status, the kinds of problem, and the counts.
fn verified(sandbox: &Sandbox, flags: &str) -> String {
    let ran = sandbox.ccaudit(&format!("trail verify {flags}")).ran();
    let lines = ran.stdout.lines().filter(|line| !line.starts_with("head"));
    let lines = lines.map(|line| if line.contains("Z__") { &line[..7] } else { line });
    format!("{} {}", ran.code.unwrap(), lines.collect::<Vec<_>>().join(" | "))
}

pub(crate) fn head(sandbox: &Sandbox) -> String {
    sandbox.shell("ccaudit trail verify | sed -n 's/^head: //p'").trim().to_owned()
}

#[test]
fn changed_missing_and_unsealed_entries_are_counted_separately() {
    let sandbox = quiet();
    assert_snapshot!(sandbox.ccaudit("trail verify").ran(), @"
    exit 0
    0 entries intact, 0 changed, 0 missing, 0 not yet sealed, 0 forgotten; 0 seals
    head: none
    ");
    for text in ["one", "two", "three"] {
        turn(&sandbox, text);
    }
    sandbox.hook("hook", &prompt(&sandbox, "four"));
    assert_snapshot!(verified(&sandbox, ""), @"0 3 entries intact, 0 changed, 0 missing, 1 not yet sealed, 0 forgotten; 3 seals");
    sandbox.shell("cd ../trail; sed -i 's/\"one\"/\"uno\"/' *.json; rm $(grep -l '\"two\"' *.json)");
    assert_snapshot!(verified(&sandbox, ""), @"1 CHANGED | MISSING | 1 entry intact, 1 changed, 1 missing, 1 not yet sealed, 0 forgotten; 3 seals");
    // Sealing and archiving again must not hide the damage.
    sandbox.shell("ccaudit compact");
    assert_snapshot!(verified(&sandbox, ""), @"1 CHANGED | MISSING | 2 entries intact, 1 changed, 1 missing, 0 not yet sealed, 0 forgotten; 4 seals");
}

#[test]
fn a_chain_that_was_edited_cut_or_rewritten_is_exposed() {
    let sandbox = quiet();
    turn(&sandbox, "one");
    let early = head(&sandbox);
    turn(&sandbox, "two");
    turn(&sandbox, "three");
    let late = head(&sandbox);
    assert_eq!(late, sandbox.shell("sha256sum ../trail/seals/00000003.json")[..64]);
    sandbox.shell("cp -r ../trail/seals ..");
    let after = |line: &str, head: &str| {
        sandbox.shell(&format!("cd ../trail; rm -rf seals; cp -r ../seals .; cd seals; {line}"));
        verified(&sandbox, &format!("--against {head}")) + "\n"
    };
    let tampered = [
        after("true", &early),
        after("sed -i s/timestamp/timestamp\\\":\\\"\\\",\\\"was/ *1.json", &late),
        after("rm *2.json", &late),
        after("echo >*2.json", &late),
        after("rm *3.json", &late),
        after("rm *.json; ccaudit compact", &late),
    ];
    assert_snapshot!(tampered.concat(), @"
    0 ok      the head that you gave is seal 1 | 3 entries intact, 0 changed, 0 missing, 0 not yet sealed, 0 forgotten; 3 seals
    1 BROKEN  seal 2 does not follow from the seal before it; one of them was changed | 3 entries intact, 0 changed, 0 missing, 0 not yet sealed, 0 forgotten; 3 seals
    1 BROKEN  the seal before seal 3 is missing | 2 entries intact, 0 changed, 0 missing, 1 not yet sealed, 0 forgotten; 2 seals
    1 BROKEN  seal 2 cannot be read: EOF while parsing a value at line 2 column 0 | BROKEN  seal 3 does not follow from the seal before it; one of them was changed | 2 entries intact, 0 changed, 0 missing, 1 not yet sealed, 0 forgotten; 3 seals
    1 BROKEN  no seal has the head that you gave: the chain was cut short or rewritten, or it is another trail's | 2 entries intact, 0 changed, 0 missing, 1 not yet sealed, 0 forgotten; 2 seals
    1 BROKEN  no seal has the head that you gave: the chain was cut short or rewritten, or it is another trail's | 3 entries intact, 0 changed, 0 missing, 0 not yet sealed, 0 forgotten; 1 seal
    ");
}

#[test]
fn parallel_sessions_compaction_and_crashes_raise_no_false_alarm() {
    let sandbox = quiet();
    // More unmarked entries than a stop will scan.
    add_old_entries(&sandbox, 400);
    turn(&sandbox, "alone");
    assert!(verified(&sandbox, "").starts_with("0 1 entry intact, 0 changed, 0 missing, 400 not yet sealed"));
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..8).for_each(|_| turn(&sandbox, "x")));
        }
        scope.spawn(|| sandbox.shell("for delay in 1 2 3 4 5 6 7 8; do timeout -s KILL 0.0$delay ccaudit compact || true; done; ccaudit compact"));
        scope.spawn(|| sandbox.shell("for run in $(seq 15); do ccaudit trail verify; done"));
    });
    // Simulate a sealer that died before it removed its markers, and a writer that died before it created one.
    sandbox.hook("hook", &prompt(&sandbox, "marked"));
    sandbox.shell("cp -r ../trail/seals/pending ..");
    turn(&sandbox, "x");
    sandbox.hook("hook", &prompt(&sandbox, "unmarked"));
    sandbox.shell("rm ../trail/seals/pending/*; cp ../pending/* ../trail/seals/pending; ccaudit compact");
    assert!(
        verified(&sandbox, "").starts_with("0 468 entries intact, 0 changed, 0 missing, 0 not yet sealed")
    );
}

#[test]
fn damage_inside_an_archive_fails_verification() {
    let sandbox = with_old_tool();
    sandbox.shell("ccaudit compact; ccaudit trail verify; printf XXXX | dd of=$(ls ../trail/archives/2026-04-27*) bs=1 seek=300 conv=notrunc");
    assert_snapshot!(verified(&sandbox, ""), @"1 MISSING | 12 entries intact, 0 changed, 1 missing, 0 not yet sealed, 0 forgotten; 2 seals");
}

#[test]
fn forget_removes_every_copy_of_an_entry_and_leaves_a_tombstone() {
    let sandbox = with_old_tool();
    let before = holdings(&sandbox);
    let ids: Vec<String> =
        logged(&sandbox, "").iter().map(|it| it["id"].as_str().unwrap()[..8].to_owned()).collect();
    sandbox.shell("cd ../trail/archives; cp *.zip copy.zip");
    let refused = [ids[0].clone(), "ffffffff --yes".to_owned()]
        .map(|it| sandbox.ccaudit(&format!("trail forget {it}")).ran().to_string());
    assert_snapshot!(refused.concat(), @"
    exit 1
    --- stderr
      ba316096  2026-04-28T10:26:24Z  prompt  Summarise the café menu notes.
    error: this would remove 1 entry for good; confirm on a terminal, or add `--yes`
    exit 1
    --- stderr
    error: no entry has the id `ffffffff`, so nothing was removed; `ccaudit trail log` shows ids
    ");
    sandbox.shell(&format!("ccaudit trail forget --yes {} {}", ids[0], ids[12]));
    assert!(holdings(&sandbox).keys().eq(before.keys().skip(1).take(11)));
    assert_snapshot!(verified(&sandbox, ""), @"0 11 entries intact, 0 changed, 0 missing, 0 not yet sealed, 2 forgotten; 3 seals");
    sandbox.shell("TZ=UTC ccaudit trail forget --before 2026-04-28 --yes");
    assert_eq!(sandbox.shell("ls ../trail/archives"), "");
    assert_snapshot!(verified(&sandbox, ""), @"0 7 entries intact, 0 changed, 0 missing, 0 not yet sealed, 6 forgotten; 4 seals");
}

#[test]
fn forgetting_asks_on_a_terminal() {
    let sandbox = quiet();
    add_old_entries(&sandbox, 2);
    let tmux = |line: &str| sandbox.shell(&format!("tmux -S ../tmux {line}"));
    tmux("new -d 'for try in 1 2; do ccaudit trail forget --before 1d; done; sleep 60'");
    for (questions, answer) in [(1, "Enter"), (2, "y Enter")] {
        eventually("the question", || {
            tmux("capture-pane -p").matches("Remove 2 entries for good?").count() == questions
        });
        assert_eq!(sandbox.entries().len(), 2);
        tmux(&format!("send-keys {answer}"));
    }
    eventually("the answer", || tmux("capture-pane -p").contains("Forgot 2 entries"));
    tmux("kill-server");
}

/// Keep a fixture of each format that a release has written, so that later versions must still read it.
#[test]
fn a_trail_of_version_1_keeps_opening() {
    let sandbox = quiet();
    sandbox.shell(&format!("cp -r {}/. ../trail", ccaudit_testkit::fixture("trail-v1").display()));
    assert_snapshot!(sandbox.ccaudit("trail verify").ran(), @"
    exit 0
    5 entries intact, 0 changed, 0 missing, 0 not yet sealed, 1 forgotten; 4 seals
    head: 4e9e2cab4a33c66f1101b7f15418b009eff1b924f95668adea3136cf04555fc3
    ");
    let types: Vec<String> =
        logged(&sandbox, "").iter().map(|it| it["event_type"].as_str().unwrap().to_owned()).collect();
    assert_eq!(types, ["audit_result", "guard_verdict", "tool_use", "tool_answer", "user_prompt"]);
}

#[test]
fn an_entry_that_was_edited_cut_off_or_deleted_can_be_forgotten() {
    let sandbox = quiet();
    for text in ["edited", "deleted", "cut"] {
        turn(&sandbox, text);
    }
    let id = logged(&sandbox, "edited")[0]["id"].as_str().unwrap().to_owned();
    sandbox.shell(
        "cd ../trail; sed -i s/edited/erased/ *.json; rm $(grep -l deleted *.json); truncate -s -20 $(grep -l '\"cut' *.json)
         echo stray >2020-01-01T00-00-00.000Z__s__0000.json.tmp",
    );
    sandbox
        .shell(&format!("ccaudit trail forget --yes {id} $(ccaudit trail verify | sed -n 's/^MISSING //p')"));
    assert!(verified(&sandbox, "").contains("1 changed, 0 missing, 0 not yet sealed, 2 forgotten"));
    assert_eq!(
        sandbox.shell("ccaudit trail forget --yes --before 0s >/dev/null; ls ../trail"),
        "archives\nseals\n"
    );
    assert!(verified(&sandbox, "").starts_with("0 0 entries intact"));
}

#[test]
fn an_archive_cannot_hide_its_entries_behind_other_dates_and_a_gap_is_never_filled() {
    let sandbox = quiet();
    for text in ["one", "two", "three"] {
        turn(&sandbox, text);
    }
    sandbox.shell("ccaudit compact; cd ../trail/archives; mv *.zip 2001-01-01T00-00-00.000Z_2001-01-01T00-00-00.000Z.zip");
    assert!(verified(&sandbox, "").contains("3 missing"));
    sandbox.shell("rm ../trail/seals/00000002.json ../trail/archives/*");
    turn(&sandbox, "four");
    assert!(
        sandbox.exists("../trail/seals/00000004.json") && !sandbox.exists("../trail/seals/00000002.json")
    );
}

#[test]
fn a_power_cut_soon_after_a_run_in_the_terminal_is_no_alarm() {
    let sandbox = quiet();
    sandbox.write(".ccaudit/audits/lint/audit.yaml", "checks:\n  - {name: lint, run: 'true'}\n");
    for blank in [": >$file", "head -c 600 /dev/zero >$file"] {
        sandbox
            .shell(&format!("ccaudit run lint; file=$(ls ../trail/*__unknown*.json | tail -n 1); {blank}"));
    }
    sandbox.shell("ccaudit run lint");
    assert_snapshot!(verified(&sandbox, ""), @"0 0 entries intact, 0 changed, 0 missing, 3 not yet sealed, 0 forgotten; 0 seals");
    turn(&sandbox, "one");
    assert_snapshot!(verified(&sandbox, ""), @"0 2 entries intact, 0 changed, 0 missing, 0 not yet sealed, 0 forgotten; 1 seal");

    // A sealed entry is on the disk, and so is a hook's, so someone has blanked these.
    sandbox.hook("hook", &prompt(&sandbox, "two"));
    sandbox.shell("cd ../trail; : >$(ls *__unknown.json); : >$(grep -l '\"two\"' *.json)");
    assert!(sandbox.hook("hook", &sandbox.payload("Stop")).is_null());
    assert_snapshot!(verified(&sandbox, ""), @"1 CHANGED | CHANGED | 1 entry intact, 2 changed, 0 missing, 0 not yet sealed, 0 forgotten; 2 seals");
}
