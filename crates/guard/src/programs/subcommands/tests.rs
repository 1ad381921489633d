//! Runs the examples beside every row.

use std::collections::BTreeSet;

use super::table::{Entry, Outcome};
use crate::Response::{self, Ask, Deny, Warn};
use crate::effect::Act;
use crate::programs::examples::{answer_to_act, check_example};

fn entries() -> impl Iterator<Item = &'static Entry> {
    super::entries().chain([&super::subjects::clouds::ANY_PROVIDER])
}

/// The answer that a row's examples must get. An act that is not listed gets that of the rule which judges it.
fn answer_to(outcome: Outcome) -> (Response, &'static str) {
    let Outcome::Does(act) = outcome else { return (Warn, "secret-shown") };
    match act {
        Act::DestroyData => (Ask, "destroy-data"),
        Act::DropLocalVolumes => (Ask, "drop-volumes"),
        Act::DestroyInfrastructure => (Ask, "destroy-infrastructure"),
        Act::ApplyUnattended => (Ask, "unattended-apply"),

        Act::MakePublic => (Ask, "make-public"),
        Act::KillByName => (Ask, "kill-by-name"),
        Act::WipeDisk => (Deny, "wipe-disk"),
        Act::GrantPrivilege => (Ask, "privilege-escalation"),
        Act::DisableDefence => (Deny, "disable-defences"),
        Act::ChangeSystem => (Deny, "system-files"),
        Act::StopMachine => (Ask, "stop-machine"),
        Act::EraseLogs => (Deny, "erase-logs"),
        Act::Schedule => (Ask, "persistence"),
        Act::DumpCredentials => (Deny, "credential-read"),
        Act::OpenTunnel => (Warn, "public-tunnel"),
        Act::SkipVerification => (Warn, "weakened-check"),
        Act::RemoveGuard => (Deny, "guard-removal"),
        Act::LoosenGuard => (Ask, "checks-edit"),
        _ => answer_to_act(act),
    }
}

#[test]
fn every_row_gives_its_answer_to_its_examples_and_none_to_their_look_alikes() {
    let mut failures = Vec::new();
    for entry in entries() {
        for row in entry.tool().rows {
            assert!(
                !row.matches.is_empty() && !row.ignores.is_empty(),
                "a row of {:?} lacks examples",
                entry.programs
            );
            failures.extend(
                row.matches.iter().filter_map(|command| check_example(command, Some(answer_to(row.outcome)))),
            );
            failures.extend(row.ignores.iter().filter_map(|command| check_example(command, None)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_name_of_a_tool_gets_the_same_answer() {
    let mut failures = Vec::new();
    for entry in entries() {
        let Some(row) = entry.tool().rows.into_iter().next() else { continue };
        let words = row.matches[0].strip_prefix(entry.programs[0]);
        let words =
            words.unwrap_or_else(|| panic!("the first example must start with {}", entry.programs[0]));
        let commands = entry.programs.iter().map(|program| format!("{program}{words}"));
        failures.extend(commands.filter_map(|command| check_example(&command, Some(answer_to(row.outcome)))));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_program_has_one_entry() {
    let mut seen = BTreeSet::new();
    for program in entries().flat_map(|entry| entry.programs) {
        assert!(seen.insert(program.to_ascii_lowercase()), "{program} is listed twice");
    }
}

#[test]
fn every_file_in_the_subjects_folder_is_listed() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/programs/subcommands/subjects");
    let names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let modules = names.filter(|name| name != "mod.rs" && !name.to_string_lossy().starts_with('.')).count();
    assert_eq!(modules, super::subjects::TOOLS.len(), "run scripts/update-rules");
}
