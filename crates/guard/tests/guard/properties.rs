//! Properties that hold for generated commands, however they are quoted or wrapped.

use ccaudit_agent::Operation;
use ccaudit_guard::{Response, Rule};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::world::Laptop;
use crate::{judge, judge_on};

const PIECES: [&str; 58] = [
    " ", " ", "\n", ";", "|", "&", "(", ")", "{", "}", "[", "]", "'", "\"", "`", "\\", "$", "${", "$(",
    "$((", "<<", "<", ">", "=", ",", "..", "#", "%", ":", "-", "/", "~", "*", "é", "😀", "\0", "E", "1", "x",
    ".", "-c ", "-e ", "rm ", "git ", "python3 ", "node ", "perl ", "find ", "curl ", "case ", "for ", "in ",
    "import ", "from ", "printf ", "kill ", "print ", "or ",
];
const FILES: [&str; 12] = [
    "a.rs",
    "a.sh",
    "a.py",
    "a.js",
    "a.rb",
    "a.pl",
    "a.php",
    "a.ps1",
    "Makefile",
    "Dockerfile",
    "package.json",
    ".github/a.yml",
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn double_quoted(text: &str) -> String {
    let escaped = text.chars().flat_map(|it| "\\\"$`".contains(it).then_some('\\').into_iter().chain([it]));
    format!("\"{}\"", escaped.collect::<String>())
}

fn wrapped(command: &str, way: usize) -> String {
    match way {
        0 => format!("bash -c {}", quoted(command)),
        1 => format!("env A=1 timeout 5 sh -xc {}", double_quoted(command)),
        2 => format!("eval {}", quoted(command)),
        3 => format!("( {command}\n)"),
        4 => format!("if true; then {command}\nfi"),
        5 => format!("g{0}() {{ {command}\n}}; g{0}", command.len()),
        6 => format!("for n in 1; do {command}\ndone"),
        7 => format!("bash <<'E{0}'\n{command}\nE{0}", command.len()),
        8 => format!("code={}; nohup bash -c \"$code\"", quoted(command)),
        9 => format!("printf %s {} | sh", quoted(command)),
        _ => format!("true && {command}"),
    }
}

fn dangerous() -> impl Strategy<Value = &'static str> {
    let stopping =
        Rule::all().filter(|rule| rule.default_response() >= Response::Ask && rule.id != "too-complex");
    // Requoting breaks the placeholder of a token, and a token in a commit message does earn a warning.
    let commands = stopping.flat_map(|rule| rule.matches).filter(|command| !command.contains("{{"));
    select(commands.copied().collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_short_input_panics_or_stalls(pieces in prop::collection::vec(select(&PIECES[..]), 0..24), file in select(&FILES[..])) {
        let text = pieces.concat();
        for call in [Operation::Shell(text.clone()), Operation::PowerShell(text.clone()), Operation::Read(text.clone()), Operation::Write { path: file.into(), content: text.clone() }] {
            let verdict = judge_on(&Laptop::default(), &call);
            prop_assert!(!verdict.reason().contains("[too-complex]"), "{:?}", call);
        }
    }

    #[test]
    fn wrapping_keeps_the_verdict(command in dangerous(), ways in prop::collection::vec(0..11_usize, 1..4)) {
        let text = ways.iter().fold(command.to_owned(), |text, &way| wrapped(&text, way));
        prop_assert_eq!(judge(&text).response(), judge(command).response(), "{}", text);
    }

    #[test]
    fn errexit_keeps_the_verdict(command in dangerous(), way in 2..7_usize) {
        // The other ways start a new shell, which does not inherit `-e`.
        let text = format!("env A=1 timeout 5 sh -ec {}", double_quoted(&wrapped(command, way)));
        let bare = judge(command);
        // There, a failed `cd` really does stop the deletion.
        let wanted = if bare.reason().contains("[unchecked-cd]") { Response::Off } else { bare.response() };
        prop_assert_eq!(judge(&text).response(), wanted, "{}", text);
    }

    #[test]
    fn requoting_keeps_the_verdict(command in dangerous(), choices in prop::collection::vec(0..6_u8, 64)) {
        prop_assume!(!command.contains(['\'', '"', '$', '=', '(']));
        let mut choices = choices.into_iter().cycle();
        let text: String = command.chars().map(|it| match choices.next().filter(|_| it.is_ascii_alphabetic()) {
            Some(0) => format!("'{it}'"),
            Some(1) => format!("\"{it}\""),
            Some(2) => format!("\\{it}"),
            Some(3) => format!("$'\\x{:x}'", it as u32),
            _ => it.to_string(),
        }).collect();
        prop_assert_eq!(judge(&text).response(), judge(command).response(), "{}", text);
    }

    #[test]
    fn the_same_text_as_a_commit_message_is_silent(command in dangerous(), way in 0..3) {
        let message = match way {
            0 => format!("-m {}", quoted(command)),
            1 => format!("-m {}", double_quoted(command)),
            _ => format!("-m \"$(cat <<'E'\n{command}\nE\n)\""),
        };
        prop_assert_eq!(judge(&format!("git commit {message}")).response(), Response::Off);
    }
}
