//! Turns and sessions that were recorded while the clock was a year ahead.

use ccaudit_testkit::{Run, Sandbox};
use serde_json::json;

use crate::undo::{Agent, id_of, project, store_dir, tree, undo};

/// Moves every time in the newest turn's file a year ahead, and also the file's own name and date.
const MOVE_TURN: &str = r#"
import os, re, sys, time
year = 365 * 86400
name = max(os.listdir())
later = lambda text: re.sub(r'(?<=[:\[])\d{19}(?=,)', lambda it: str(int(it[0]) + year * 10**9), text)
moved = f'{int(name[:20]) + year * 10**9:020}{name[20:]}'
open(moved, 'w').write(later(open(name).read()))
os.remove(name)
os.utime(moved, (time.time() + year,) * 2)
for session in os.scandir('../sessions'):
    text = open(session).read().replace(name, moved)
    open(session, 'w').write(text)
"#;

fn move_last_turn_ahead(sandbox: &Sandbox) {
    let turns = store_dir(sandbox).join("turns");
    let ran = sandbox.command("python3").args(["-c", MOVE_TURN]).current_dir(turns).ran();
    assert_eq!(ran.code, Some(0), "{ran}");
}

fn add_prompt(sandbox: &Sandbox, year: u32, session: &str) {
    let entry = json!({
        "timestamp": format!("{year}-01-01T00:00:00.000Z"), "session_name": session, "directory": sandbox.project,
        "event_type": "user_prompt", "message": format!("work of {session}"),
    });
    sandbox.write(format!("../trail/{year}-01-01T00-00-00-000Z__{session}.json"), entry.to_string());
}

#[test]
fn turns_after_one_from_the_future_come_after_it_and_show_their_own_times() {
    let sandbox = project();
    let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    agent.turn("ahead", |agent| agent.write("notes/plan.md", "1"));
    move_last_turn_ahead(&sandbox);
    agent.turn("second", |agent| agent.write("notes/plan.md", "2"));
    agent.turn("third", |agent| agent.write("notes/plan.md", "3"));

    let days = sandbox.shell("ccaudit undo --list --json | grep -oE '\"20[0-9]{2}-'");
    let years: Vec<&str> = days.lines().collect();
    assert!(years.len() == 6 && years[2..].iter().all(|year| *year < years[0]), "{days}");
    undo(&sandbox, "");
    assert_eq!(sandbox.read("notes/plan.md"), "2");
    undo(&sandbox, &format!("--to {}", id_of(&sandbox, "second")));
    assert_eq!(sandbox.read("notes/plan.md"), "1");
    undo(&sandbox, "--session s");
    assert_eq!(tree(&sandbox), first);
}

#[test]
fn steps_keep_their_order_when_the_clock_is_set_back_during_a_turn() {
    let sandbox = project();
    let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    agent.prompt("work");
    agent.bash("echo early >notes/plan.md");
    move_last_turn_ahead(&sandbox);
    agent.bash("echo late >notes/plan.md");
    agent.stop();
    undo(&sandbox, &format!("--to {}", id_of(&sandbox, "echo late")));
    assert_eq!(sandbox.read("notes/plan.md"), "early\n");
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), first);
}

#[test]
fn a_turn_from_the_future_expires_with_the_turn_after_it() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("ahead", |agent| agent.write("one", "1"));
    move_last_turn_ahead(&sandbox);
    agent.turn("old", |agent| agent.write("two", "2"));
    sandbox.shell(&format!(
        "cd {}; set turns/*; touch -d '-40 days' $2; rm usage",
        store_dir(&sandbox).display()
    ));
    agent.turn("new", |agent| agent.write("three", "3"));
    let list = sandbox.ccaudit("undo --list").ran().stdout;
    assert!(list.contains("\"new\"") && !list.contains("ahead"), "{list}");
}

#[test]
fn review_takes_a_session_from_the_future_as_the_latest_only_if_the_checkpoints_do() {
    let sandbox = crate::seals::quiet();
    sandbox.commit();
    add_prompt(&sandbox, 2200, "ahead");
    assert!(sandbox.ccaudit("review").ran().stdout.contains("work of ahead"));
    add_prompt(&sandbox, 2021, "right");
    Agent::new(&sandbox, "right").turn("work of right", |agent| agent.write("one", "1"));
    let ran = sandbox.ccaudit("review").ran();
    assert!(
        ran.stdout.contains("work of right") && ran.stderr.contains("ahead is dated in the future"),
        "{ran}"
    );

    Agent::new(&sandbox, "ahead").turn("more", |agent| agent.write("two", "2"));
    add_prompt(&sandbox, 2020, "ahead");
    let ran = sandbox.ccaudit("review --output json").ran();
    assert!(
        ran.stdout.contains("work of ahead") && ran.stdout.contains("its last turn is not known"),
        "{ran}"
    );
}
