//! `ccaudit compact`, and automatic compaction.

use std::collections::BTreeMap;
use std::io::Read;
use std::process::Stdio;

use ccaudit_testkit::{Run, Sandbox, eventually, fakes, fixture};
use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox;
use crate::trail::{prompt, recording};

/// The name and bytes of every entry, loose or archived, with its number of copies.
pub(crate) fn holdings(sandbox: &Sandbox) -> BTreeMap<(String, Vec<u8>), usize> {
    let mut found = BTreeMap::new();
    for path in sandbox.shell("find ../trail -name '2*Z__*.json' -o -name '*.zip'").lines() {
        let mut add = |name: &str, bytes| *found.entry((name.to_owned(), bytes)).or_default() += 1;
        let bytes = std::fs::read(sandbox.project.join(path)).unwrap();
        if path.ends_with(".json") {
            add(path.rsplit('/').next().unwrap(), bytes);
            continue;
        }
        let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
        for index in 0..zip.len() {
            let mut bytes = Vec::new();
            zip.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
            add(&zip.name_for_index(index).unwrap().unwrap(), bytes);
        }
    }
    found
}

/// Adds entries dated 1 January 2020, a millisecond apart.
pub(crate) fn add_old_entries(sandbox: &Sandbox, count: u64) {
    for number in 0..count {
        let time = format!("2020-01-01T00:00:{:02}.{:03}Z", number / 1000, number % 1000);
        let entry =
            json!({ "timestamp": time, "event_type": "user_prompt", "message": fakes::noise(number, 200) });
        sandbox.write(format!("../trail/{}__s.json", time.replace([':', '.'], "-")), entry.to_string());
    }
}

/// A home with claude-code-audit-trail installed, and its entries in `../trail`.
pub(crate) fn with_old_tool() -> Sandbox {
    let sandbox = sandbox();
    sandbox.shell(&format!(
        "cp -r {} ~/.claude; chmod -R u+w ~/.claude; cp -r ~/.claude/audit-trail ../trail; rm -r ~/.claude/audit-trail/*",
        fixture("legacy").display()
    ));
    let config = json!({ "destDir": sandbox.root.join("trail"), "version": "0.1.3" });
    sandbox.write("../home/.claude/audit-trail/config.json", config.to_string());
    sandbox
}

#[test]
fn the_old_tools_folder_is_adopted_and_compacted_with_every_entry_intact() {
    let sandbox = with_old_tool();
    let before = holdings(&sandbox);
    assert_eq!(before.len(), 13);
    sandbox.shell("ccaudit install");
    assert!(!sandbox.read("../home/.claude/settings.json").contains("audit_trail"));
    assert_snapshot!(sandbox.ccaudit("compact").ran(), @"
    exit 0
    Archived 8 entries to [ROOT]/trail/archives/2026-04-28T09-36-16.191Z_2026-04-28T10-26-24.773Z.zip.
    ");
    assert_eq!((holdings(&sandbox), sandbox.entries().len()), (before, 0));
    assert_eq!(sandbox.shell("stat -c %a ../trail/archives/2026-04-28*"), "600\n");
    assert_eq!(sandbox.shell("ccaudit trail compact"), "No audit entries to compact.\n");
}

#[test]
fn only_old_entries_are_touched() {
    let sandbox = recording();
    add_old_entries(&sandbox, 2);
    sandbox.hook("hook", &prompt(&sandbox, "recent"));
    let others = [
        "package.json",
        "notes.txt",
        "2020-02-01T00-00-00-000Z__cut.json",
        "sub/2020-01-01T00-00-00-000Z__s.json",
    ];
    for name in others {
        sandbox.write(format!("../trail/{name}"), "{");
    }
    assert_snapshot!(sandbox.ccaudit("compact --older-than 30d").ran(), @"
    exit 0
    Archived 2 entries to [ROOT]/trail/archives/2020-01-01T00-00-00.000Z_2020-01-01T00-00-00.001Z.zip.
    --- stderr
    warning: [ROOT]/trail/2020-02-01T00-00-00-000Z__cut.json was left as it is: it is not a valid entry: EOF while parsing an object at line 1 column 1
    ");
    for name in others {
        sandbox.shell(&format!("rm ../trail/{name}"));
    }
    assert_eq!(sandbox.entries().iter().map(|it| &it["message"]).collect::<Vec<_>>(), ["recent"]);
}

#[test]
fn without_space_nothing_is_lost_and_the_next_run_finishes() {
    let sandbox = recording();
    add_old_entries(&sandbox, 300);
    let before = holdings(&sandbox);
    let starved = sandbox.command("bash").args(["-c", "ulimit -f 40; ccaudit compact"]).ran();
    assert!(starved.code == Some(1) && starved.stderr.contains("no entry lost"), "{starved}");
    assert_eq!(
        (holdings(&sandbox), sandbox.shell("ls -A ../trail/archives")),
        (before.clone(), String::new())
    );
    sandbox.shell("ccaudit compact");
    assert_eq!((holdings(&sandbox), sandbox.entries().len()), (before, 0));
}

#[test]
fn a_killed_compaction_loses_nothing_and_the_next_run_makes_no_duplicates() {
    let sandbox = recording();
    add_old_entries(&sandbox, 3000);
    let before = holdings(&sandbox);
    let (archives, first) =
        (sandbox.root.join("trail/archives"), "../trail/2020-01-01T00-00-00-000Z__s.json");
    let has = |ending: &str| {
        archives.read_dir().unwrap().flatten().any(|it| it.path().extension().unwrap() == ending)
    };
    let stages: [&dyn Fn() -> bool; 4] =
        [&|| true, &|| has("tmp"), &|| has("zip"), &|| !sandbox.exists(first)];
    for is_reached in stages {
        let mut child = sandbox.ccaudit("compact").stdout(Stdio::null()).spawn().unwrap();
        while !is_reached() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(holdings(&sandbox).keys().eq(before.keys()));
    }
    sandbox.shell("ccaudit compact");
    assert!(holdings(&sandbox) == before && sandbox.entries().is_empty() && !has("tmp"));
}

#[test]
fn a_loose_entry_is_deleted_only_if_an_archive_has_the_same_bytes() {
    let sandbox = recording();
    add_old_entries(&sandbox, 3);
    sandbox.shell("ccaudit compact");
    add_old_entries(&sandbox, 2);
    sandbox.shell("sed -i s/user_prompt/tool_answer/ ../trail/*001Z__s.json");
    assert_snapshot!(sandbox.ccaudit("compact").ran(), @"
    exit 0
    Archived 1 entries to [ROOT]/trail/archives/2020-01-01T00-00-00.001Z_2020-01-01T00-00-00.001Z.zip.
    Removed the loose copies of 1 entry that an archive already held.
    ");
    assert_eq!(holdings(&sandbox).into_values().collect::<Vec<_>>(), [1; 4]);
}

#[test]
fn compaction_is_safe_with_concurrent_writers_and_compactions() {
    let sandbox = recording();
    add_old_entries(&sandbox, 500);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sandbox.shell("for run in 1 2 3 4 5; do ccaudit compact; done"));
            scope.spawn(|| {
                (0..15).for_each(|_| assert!(sandbox.hook("hook", &prompt(&sandbox, "x")).is_null()));
            });
        }
    });
    assert_eq!(holdings(&sandbox).into_values().collect::<Vec<_>>(), [1; 560]);
}

#[test]
fn old_entries_are_compacted_automatically_unless_the_setting_is_never() {
    let sandbox = recording();
    add_old_entries(&sandbox, 2);
    sandbox.hook("hook", &prompt(&sandbox, "recent"));
    for settings in
        [r#"{"trail": {"compactAfter": "Never"}}"#, r#"{"trail": {"compactAfter": "never" "redact": true}}"#]
    {
        sandbox.write("../home/.ccaudit/settings.json", settings);
        sandbox.shell("ccaudit compact --unattended");
        assert_eq!(sandbox.entries().len(), 3);
    }
    sandbox.shell("rm ~/.ccaudit/settings.json");
    sandbox.hook("hook", &sandbox.payload("SessionStart"));
    eventually("the old entries are archived", || sandbox.shell("ls ../trail | grep -c json") == "1\n");
    assert_eq!(holdings(&sandbox).len(), 3);
}

#[test]
fn compact_without_a_trail_says_how_to_set_one_up() {
    assert_snapshot!(sandbox().ccaudit("compact").ran(), @"
    exit 1
    --- stderr
    error: there is no trail yet; `ccaudit install` sets one up
    ");
}

#[test]
fn a_failed_background_compaction_is_reported_at_the_next_stop() {
    let sandbox = recording();
    add_old_entries(&sandbox, 1);
    sandbox.shell("rmdir ../trail/archives; touch ../trail/archives");
    let told = || sandbox.hook("hook", &sandbox.payload("Stop")).to_string();
    eventually("the user is told", || told().contains("could not be sealed and compacted"));
    assert!(!told().contains("compacted"));
    assert!(sandbox.ccaudit("status").ran().stdout.contains("Not a directory"));
}
