//! Tests the `EXAMPLES` that stand beside each file's `PROGRAMS`. An example is only text for the guard, and none is ever run.

use ccaudit_agent::Operation;

use super::ALL_PROGRAMS;
use crate::Response;
use crate::analysis::EffectRecord;
use crate::effect::{Act, Effect};
use crate::wildcard::{PatternList, matches_any};
use crate::{FileKind, Guard, Rule, Settings, Surroundings, Uncommitted, World};

/// The expected response and the one rule that gives it. `None` means that the guard says nothing.
pub(super) type Answer = Option<(Response, &'static str)>;

/// Each row has program names, a command in which `PROGRAM` stands for each of them, and its answer.
pub(super) type Examples = &'static [(PatternList, &'static str, Answer)];

const ALL_EXAMPLES: &[Examples] = &[
    super::git::EXAMPLES,
    super::undo::EXAMPLES,
    super::text::EXAMPLES,
    super::processes::EXAMPLES,
    super::files::EXAMPLES,
    super::generators::EXAMPLES,
    super::find::EXAMPLES,
    super::archives::EXAMPLES,
    super::network::EXAMPLES,
    super::remote_copy::EXAMPLES,
    super::wrappers::EXAMPLES,
    super::interpreters::EXAMPLES,
    super::containers::EXAMPLES,
    super::databases::EXAMPLES,
    super::system::EXAMPLES,
];

/// A made-up machine with no git, whose only files are `FILES`.
struct BareMachine;

const FILES: [&str; 4] =
    ["/home/dev/.ssh/id_rsa", "/home/dev/Documents/a.txt", "/home/dev/app/.env", "/home/dev/app/.env.test"];

impl World for BareMachine {
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let is_folder = FILES.iter().any(|file| file.starts_with(&format!("{path}/")));
        if is_folder { Some(FileKind::Folder) } else { FILES.contains(&path).then_some(FileKind::File) }
    }

    fn read(&self, _: &str) -> Option<String> {
        None
    }

    fn list(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn work_tree(&self, _: &str) -> Option<String> {
        None
    }

    fn branch(&self, _: &str) -> Option<String> {
        None
    }

    fn uncommitted(&self, _: &str, _: &[String], _: bool) -> Option<Vec<Uncommitted>> {
        Some(Vec::new())
    }

    fn has_own_commits(&self, _: &str, _: &str) -> Option<bool> {
        Some(false)
    }
}

/// Judges a command, and returns a description of the mismatch if it does not get the wanted answer.
pub(super) fn check_example(command: &str, wanted: Answer) -> Option<String> {
    let (home, project) = ("/home/dev".to_owned(), "/home/dev/app".to_owned());
    let surroundings = Surroundings { home, cwd: project.clone(), project, ..Surroundings::default() };
    let guard = Guard { settings: &Settings::default(), surroundings: &surroundings, world: &BareMachine };
    let verdict = guard.judge(&[Operation::Shell(command.to_owned())]);
    let response = verdict.response();
    let deciding = verdict.findings.iter().filter(|finding| finding.response == response);
    let mut given: Vec<(Response, &str)> = deciding.map(|finding| (response, &*finding.rule)).collect();
    given.dedup();
    (given != Vec::from_iter(wanted)).then(|| format!("{command}: wanted {wanted:?}, got {given:?}"))
}

/// The default answer of the rule that judges an act.
pub(super) fn answer_to_act(act: Act) -> (Response, &'static str) {
    let guard =
        Guard { settings: &Settings::default(), surroundings: &Surroundings::default(), world: &BareMachine };
    let verdict = guard.judge_effects(|_| vec![EffectRecord::of_whole_call(Effect::Act(act))]);
    let rule = verdict.findings.first().and_then(|finding| Rule::find(&finding.rule));
    (verdict.response(), rule.unwrap_or_else(|| panic!("no rule judges {act:?}")).id)
}

#[test]
fn no_program_has_two_models() {
    let lists: Vec<PatternList> = ALL_PROGRAMS.iter().copied().flatten().map(|(names, _)| *names).collect();
    for name in lists.iter().flat_map(|names| names.split_whitespace()) {
        assert_eq!(lists.iter().filter(|names| matches_any(names, name)).count(), 1, "{name}");
    }
}

#[test]
fn every_program_gives_its_example_an_answer_that_an_unknown_one_would_not() {
    let mut failures = Vec::new();
    for (programs, command, answer) in ALL_EXAMPLES.concat() {
        for program in programs.split_whitespace() {
            failures.extend(check_example(&command.replace("PROGRAM", &program.replace('*', "1")), answer));
        }
        if check_example(&command.replace("PROGRAM", "unheard-of"), answer).is_none() {
            failures.push(format!("{command}: any program gets this answer"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_program_has_an_example() {
    let tried: Vec<&str> = ALL_EXAMPLES
        .iter()
        .copied()
        .flatten()
        .flat_map(|(programs, ..)| programs.split_whitespace())
        .collect();
    let known = ALL_PROGRAMS.iter().copied().flatten().flat_map(|(programs, _)| programs.split_whitespace());
    let untried: Vec<&str> = known.filter(|program| !tried.contains(program)).collect();
    assert!(untried.is_empty(), "add these to EXAMPLES: {untried:?}");
}
