//! Any text as a command, and as a file's content. None of it is run, and the disk is not looked at.
#![no_main]

mod fake_world;

use ccaudit_agent::Operation;

const FILES: [&str; 10] = [
    "a.py",
    "a.js",
    "a.rb",
    "a.pl",
    "a.php",
    "a.rs",
    "Makefile",
    "Dockerfile",
    "package.json",
    ".gitlab-ci.yml",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let write = Operation::Write { path: FILES[text.len() % FILES.len()].into(), content: text.into() };
    for call in [Operation::Shell(text.into()), Operation::PowerShell(text.into()), write] {
        fake_world::judge(&[call], &[]);
    }
});
