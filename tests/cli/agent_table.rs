//! Generates the table in `docs/agents.md` from the agents' capabilities.

use std::fmt::Write;

use ccaudit_agent::{AGENTS, Agent};

use crate::references::assert_current;

const START: &str = "<!-- The table is generated from each agent's capabilities. -->\n";
const END: &str = "<!-- End of the table. -->\n";

type Cell = fn(&'static dyn Agent) -> String;

const ROWS: &[(&str, Cell)] = &[
    ("Tested with", |agent| {
        agent.capabilities().tested_version.unwrap_or("Not run: rests on its docs").to_owned()
    }),
    ("Set up with", |agent| match agent.wiring() {
        Some(wiring) => format!("`ccaudit install{}`", wiring.agent_flag()),
        None => "Runs Claude Code's entries".to_owned(),
    }),
    ("The guard can ask you", |agent| either(agent.capabilities().can_ask, "No: it denies")),
    ("The guard can warn the model", |agent| either(agent.capabilities().can_warn_model, "No")),
    ("You see ccaudit's notices", |agent| either(agent.capabilities().can_notify_user, "No")),
    ("Calls that fire no hook", |agent| list(agent.capabilities().unguarded_calls)),
    ("Output that cannot be redacted", |agent| list(agent.capabilities().unredacted_output)),
    ("Audits can run at", |agent| {
        agent.audit_events().iter().map(|event| format!("`{event}`")).collect::<Vec<_>>().join(", ")
    }),
    ("Its own limit on blocks in a row", |agent| {
        agent.capabilities().block_limit.map_or("None known".to_owned(), |limit| limit.to_string())
    }),
    ("Can be the judge", |agent| either(agent.judge().is_some(), "No")),
    ("Its transcripts are read", |agent| either(agent.transcripts().is_some(), "No")),
];

fn either(can: bool, otherwise: &str) -> String {
    if can { "Yes" } else { otherwise }.to_owned()
}

fn list(phrases: &[&str]) -> String {
    if phrases.is_empty() { "None known".to_owned() } else { phrases.join(". ") }
}

fn row(heading: &str, cell: Cell) -> String {
    AGENTS.iter().fold(format!("| {heading} |"), |row, agent| format!("{row} {} |", cell(*agent)))
}

#[test]
fn the_agent_references_table_is_current() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/agents.md")).unwrap();
    let (before, after) = (page.split_once(START).unwrap().0, page.split_once(END).unwrap().1);
    let mut table = row("", |agent| agent.title().to_owned());
    writeln!(table, "\n|---|{}", "---|".repeat(AGENTS.len())).unwrap();
    for (heading, cell) in ROWS {
        writeln!(table, "{}", row(heading, *cell)).unwrap();
    }
    assert_current("docs/agents.md", &format!("{before}{START}\n{table}\n{END}{after}"));
}
