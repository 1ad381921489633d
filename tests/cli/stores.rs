//! The trail and the checkpoint store with huge, damaged and special files, in 256 MB of memory.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ccaudit_testkit::{Ran, Run, Sandbox, eventually};
use serde_json::{Value, json};

use crate::compact::{add_old_entries, holdings};
use crate::receiver::Receiver;
use crate::seals::{quiet, turn};
use crate::undo::{Agent, project, store_dir, tree, undo};

fn capped(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.command("bash").args(["-c", &format!("set -o pipefail; ulimit -v 262144; {script}")]).ran()
}

#[track_caller]
fn capped_output(sandbox: &Sandbox, script: &str) -> String {
    let ran = capped(sandbox, script);
    assert_eq!(ran.code, Some(0), "{script}\n{}", ran.stderr);
    ran.stdout
}

fn add_prompt(sandbox: &Sandbox, number: usize, message_json: &str) -> String {
    let time = format!("2020-01-01T00:00:{:02}.{:03}Z", number / 1000, number % 1000);
    let name = format!("{}__s.json", time.replace([':', '.'], "-"));
    let keys = format!(r#""timestamp": "{time}", "session_name": "s", "event_type": "user_prompt""#);
    sandbox.write(format!("../trail/{name}"), format!("{{\n  {keys},\n  \"message\": {message_json}\n}}\n"));
    name
}

#[test]
fn log_streams_3000_entries_of_100_kilobytes_in_order() {
    let sandbox = quiet();
    let message = json!("x".repeat(100_000)).to_string();
    for number in 0..3_000 {
        add_prompt(&sandbox, number, &message);
    }
    let times = capped_output(&sandbox, "ccaudit trail log --json | grep -oE '2020-[^\"]*'");
    let times: Vec<&str> = times.lines().collect();
    assert!(times.len() == 3_000 && times.is_sorted_by(|newer, older| newer > older));
}

#[test]
fn an_entry_of_60_megabytes_is_shown_searched_compacted_and_kept_whole() {
    let sandbox = quiet();
    let message = format!("the \"start\"\n{} the End\\", "é word ".repeat(7_500_000));
    add_prompt(&sandbox, 0, &json!(message).to_string());
    let small = add_prompt(&sandbox, 1, "\"small\"");
    let found = capped_output(&sandbox, r"ccaudit trail log 'THE END\'");
    assert!(found.contains("the \"start\"") && !found.contains("small"), "{found}");

    let before = holdings(&sandbox);
    capped_output(&sandbox, "ccaudit compact");
    assert!(holdings(&sandbox) == before && !sandbox.exists(format!("../trail/{small}")));
    capped_output(&sandbox, "ccaudit trail log --json >../all.json");
    let printed = sandbox.read("../all.json");
    let entries: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(entries.len() == 2 && entries[0]["message"] == "small" && entries[1]["message"] == *message);
    assert!(found.contains(&entries[1]["id"].as_str().unwrap()[..8]), "{found}");
}

#[test]
fn an_archive_that_is_read_in_several_batches_gives_each_entry_once() {
    let sandbox = quiet();
    for number in 0..10 {
        add_prompt(&sandbox, number, &json!(format!("number{number} {}", "x".repeat(3_000_000))).to_string());
    }
    let numbers =
        capped_output(&sandbox, "ccaudit compact >&2; ccaudit trail log --json | grep -o 'number.'");
    assert_eq!(numbers.replace("number", "").replace('\n', ""), "9876543210");
}

#[test]
fn a_pipe_in_the_trail_hangs_no_command_and_loses_no_entry() {
    for (pipe, complaint) in [
        ("seals/00000002.json", Some("seals/00000002.json`: it is not a regular file")),
        (".ccaudit-lock", Some(".ccaudit-lock`: it is not a regular file")),
        ("archives/a.zip", Some("a.zip cannot be read: it is not a regular file")),
        ("seals/pending/.last", None),
        ("2021-01-01T00-00-00-000Z__s.json", None),
    ] {
        let sandbox = quiet();
        turn(&sandbox, "first");
        add_old_entries(&sandbox, 3);
        let before = holdings(&sandbox);
        sandbox.shell(&format!("rm -f ../trail/{pipe}; mkfifo ../trail/{pipe}"));
        let ran = capped(&sandbox, "ccaudit trail log; ccaudit trail verify; ccaudit compact");
        assert!(ran.stdout.contains("first"), "{pipe}\n{ran}");
        assert!(complaint.map_or(ran.stderr.is_empty(), |words| ran.stderr.contains(words)), "{pipe}\n{ran}");
        sandbox.shell(&format!("rm ../trail/{pipe}"));
        assert!(holdings(&sandbox) == before, "{pipe}");
    }
}

#[test]
fn an_export_with_a_pipe_for_its_cursor_says_so_and_starts_again() {
    let (sandbox, receiver) = (quiet(), Receiver::start(Vec::new(), None));
    turn(&sandbox, "first");
    let export = format!("ccaudit trail export --otlp http://127.0.0.1:{}", receiver.port);
    let ran =
        capped(&sandbox, &format!("{export}; cd ../trail/exports; set *.json; rm $1; mkfifo $1; {export}"));
    assert_eq!(ran.stdout.matches("Sent 1 entry").count(), 2, "{ran}");
    assert!(ran.stderr.contains("(it is not a regular file), so everything is sent again"), "{ran}");
}

#[test]
fn a_pipe_as_gitignore_is_named_at_once() {
    for setup in [
        "mkfifo .gitignore",
        "mkdir a; mkfifo a/.gitignore",
        "rm -rf .git; mkfifo .gitignore",
        "rm -rf .git; mkdir a; mkfifo a/.gitignore",
    ] {
        let sandbox = quiet();
        sandbox.check("a/lint.sh", "paths: '*.py'", "true");
        sandbox.write("a.py", "");
        sandbox.commit();
        sandbox.shell(&format!("rm -f .gitignore; {setup}"));
        let ran = capped(&sandbox, "ccaudit guard scan");
        assert!(
            ran.code == Some(1) && ran.stderr.contains(".gitignore` is not a regular file"),
            "{setup}\n{ran}"
        );
        let ran = capped(&sandbox, "ccaudit run a --changed; ccaudit run a; ccaudit init");
        assert_eq!(ran.code, Some(0), "{setup}\n{ran}");
        if !setup.contains("rm -rf .git") {
            assert!(ran.to_string().contains(".gitignore` is not a regular file"), "{ran}");
        }
    }
}

#[test]
fn compact_and_forget_say_that_they_wait_for_a_reader() {
    for (command, entries_left) in [("compact", 3), ("trail forget --yes --before 2021-01-01", 0)] {
        let sandbox = quiet();
        add_old_entries(&sandbox, 3);
        // The lock that `trail log` holds until a pager has taken all its output.
        let reader = File::open(sandbox.write("../trail/.ccaudit-lock", "")).unwrap();
        reader.lock_shared().unwrap();
        let mut child =
            sandbox.ccaudit(command).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notice = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut notice).unwrap();
        assert!(notice.starts_with("Waiting for another command"), "{notice}");
        drop(reader);
        assert!(child.wait().unwrap().success());
        assert_eq!(holdings(&sandbox).len(), entries_left);
    }
}

#[test]
fn a_stamp_from_the_future_does_not_stop_compaction() {
    let sandbox = quiet();
    add_old_entries(&sandbox, 3);
    sandbox.shell("touch -d '+1 year' ~/.local/state/ccaudit/upkeep");
    turn(&sandbox, "first");
    eventually("the old entries are compacted", || {
        sandbox.shell("find ../trail -name '2020*.json'").is_empty()
    });
}

#[test]
fn a_stamp_from_the_future_does_not_stop_pruning() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("one", |agent| agent.write("one", "1"));
    let store = store_dir(&sandbox);
    std::fs::write(store.join("objects/left-over.tmp"), "").unwrap();
    let usage = json!({ "bytes": 0, "bytes_after_pruning": 0, "pruned": u64::MAX });
    std::fs::write(store.join("usage"), usage.to_string()).unwrap();
    agent.turn("two", |agent| agent.write("two", "2"));
    assert!(!store.join("objects/left-over.tmp").exists());
}

#[test]
fn a_pipe_or_a_huge_or_cut_file_in_the_checkpoint_store_loses_nothing() {
    for damage in ["rm $file; mkfifo $file", "truncate -s 300M $file", "truncate -s 9 $file"] {
        for files in ["lock", "calls", "index", "usage", "sessions/*", "turns/*", "objects/*"] {
            let sandbox = project();
            let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
            agent.turn("one", |agent| agent.write("notes/plan.md", "second plan\n"));
            let second = tree(&sandbox);
            sandbox
                .shell(&format!("for file in {}/{files}; do {damage}; done", store_dir(&sandbox).display()));

            let call = json!({ "tool_name": "Bash", "tool_input": { "command": "mystery" } });
            sandbox.write("../home/event", agent.event("PreToolUse", call).to_string());
            capped_output(&sandbox, "ccaudit --hook-mode <~/event");
            let ran = capped(&sandbox, "ccaudit undo --yes");
            let is_undone = ran.code == Some(0) && tree(&sandbox) == first;
            let is_explained =
                ["not a regular file", "damaged"].iter().any(|words| ran.to_string().contains(words));
            // Undo fails if a record is damaged, even if it restores all that the rest of the record holds.
            let is_intact = [first, second].contains(&tree(&sandbox));
            let is_reported = ran.code == Some(1) && is_explained && is_intact;
            assert!(is_undone || is_reported, "{damage} for {files}\n{ran}");
        }
    }
}

#[test]
fn undo_does_not_skip_to_an_older_turn_if_the_latest_record_is_a_pipe() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("one", |agent| agent.write("one", "1"));
    agent.turn("two", |agent| agent.write("two", "2"));
    sandbox.shell(&format!("set {}/turns/*; rm $2; mkfifo $2", store_dir(&sandbox).display()));
    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(ran.code == Some(1) && sandbox.exists("one"), "{ran}");
    sandbox.shell(&format!("set {}/turns/*; rm $2", store_dir(&sandbox).display()));
    undo(&sandbox, "");
    assert!(!sandbox.exists("one"));
}

/// Writes `count` entries into archives of 100. `fields` is a Python dictionary, which may use the entry's number `n`.
/// The archives' names have no dates, so any of them may hold the newest entry.
fn add_archives(sandbox: &Sandbox, count: usize, fields: &str) {
    let script = format!(
        r#"
import datetime, json, os, zipfile
for first in range(0, {count}, 100):
    with zipfile.ZipFile(f'../trail/archives/copy-{{first}}.zip', 'w', 8, compresslevel=1) as archive:
        for n in range(first, min(first + 100, {count})):
            time = (datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=n)).isoformat() + '.000Z'
            entry = dict(timestamp=time, session_name='s', directory=os.getcwd()) | {fields}
            name = time.replace(':', '-').replace('.', '-') + '__s.json'
            archive.writestr(name, json.dumps(entry, separators=(',', ':')))
"#
    );
    let ran = sandbox.command("python3").args(["-c", &script]).ran();
    assert_eq!(ran.code, Some(0), "{ran}");
}

#[test]
fn a_session_of_300_megabytes_in_renamed_archives_is_reported_and_reviewed() {
    let sandbox = quiet();
    // A turn's id is kept whole, and is quick to read because it is not searched for secrets.
    add_archives(
        &sandbox,
        3_000,
        "dict(event_type='tool_use', message=f'call {n}', prompt_id=' ' * 100_000)",
    );
    let ran = capped(&sandbox, "ccaudit review --output json");
    let review: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran}"));
    assert_eq!(
        (&review["started"], &review["ended"]),
        (&json!("2020-01-01T00:00:00Z"), &json!("2020-01-01T00:49:59Z"))
    );
    let said = capped_output(&sandbox, "ccaudit trail report -o ../page.html");
    let page = sandbox.read("../page.html");
    assert!(said.contains("3000 entries") && page.find("call 0\"") < page.find("call 2999\""), "{said}");

    let ran = capped(&sandbox, "TMPDIR=/nowhere ccaudit review");
    assert!(ran.code == Some(1) && ran.stderr.contains("temporary file in `/nowhere`"), "{ran}");
}

#[test]
fn a_review_counts_every_denial_and_keeps_only_the_start_of_the_later_ones() {
    let sandbox = quiet();
    add_archives(
        &sandbox,
        250,
        "dict(event_type='guard_verdict', verdict='deny', tool_name='Bash', subject='x ' * 500)",
    );
    let review: Value =
        serde_json::from_str(&capped(&sandbox, "ccaudit review --output json").stdout).unwrap();
    let subjects =
        review["refused"].as_array().unwrap().iter().map(|denial| denial["subject"].as_str().unwrap());
    let is_cut: Vec<bool> = subjects.map(|subject| subject.ends_with("[…]")).collect();
    assert_eq!(is_cut, [vec![false; 200], vec![true; 50]].concat());
}

#[test]
fn an_entry_with_millions_of_values_is_read_and_printed_whole() {
    let sandbox = quiet();
    add_archives(&sandbox, 1, "dict(event_type='tool_use', message='rows', tool_input=[{'a': 0}] * 500_000)");
    assert!(capped_output(&sandbox, "ccaudit trail log").contains("rows"));
    capped_output(&sandbox, "ccaudit trail report -o ../page.html");
    let printed: Value = serde_json::from_str(&capped_output(&sandbox, "ccaudit trail log --json")).unwrap();
    assert_eq!(printed["tool_input"].as_array().map(Vec::len), Some(500_000));
}

#[test]
fn undo_flushes_files_in_batches_and_each_before_it_is_renamed() {
    let sandbox = project();
    sandbox.shell("mkdir many; for n in {1..2100}; do echo $n >many/$n; done");
    let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    agent.turn("one", |agent| agent.unknown_program("truncate -s 0 many/*"));
    sandbox.shell("strace -f --seccomp-bpf -qq -o ../calls -e trace=/sync,/^rename,copy_file_range -y ccaudit undo --yes");
    assert_eq!(tree(&sandbox), first);
    let (mut is_flushed, mut flushes, mut renames) = (true, 0, 0);
    for call in sandbox.read("../calls").lines() {
        if call.contains("sync") {
            (is_flushed, flushes) = (true, flushes + 1);
        } else if call.contains(".ccaudit-undo") && call.contains("rename") {
            assert!(is_flushed, "{call}");
            renames += 1;
        } else if call.contains(".ccaudit-undo") {
            is_flushed = false;
        }
    }
    assert!(renames == 2_100 && flushes < 50, "{renames} renames, {flushes} flushes");
}
