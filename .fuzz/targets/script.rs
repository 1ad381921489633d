//! Any text as a script or a file of recipes that the guard follows. None of it is run.
//!
//! The input's first line is the file's name and the command's arguments. The rest is the file.
#![no_main]

mod fake_world;
mod windows_text;

use ccaudit_agent::Operation;
use ccaudit_guard::Response;

/// Each file, with the command that runs it.
const FILES: [(&str, &str); 13] = [
    ("Makefile", "make"),
    ("justfile", "just"),
    ("Taskfile.yml", "task"),
    ("package.json", "npm run"),
    ("composer.json", "composer run"),
    ("deno.json", "deno task"),
    ("a.sh", "bash a.sh"),
    ("a.ps1", "pwsh -File a.ps1"),
    ("a.bat", "cmd /c a.bat"),
    ("a.py", "python3 a.py"),
    ("a.js", "node a.js"),
    ("a.rb", "ruby a.rb"),
    ("a", "./a"),
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((first_line, text)) = input.split_once('\n') else { return };
    let (name, arguments) = first_line.split_once(' ').unwrap_or((first_line, ""));
    let Some((_, command)) = FILES.iter().find(|file| file.0 == name) else { return };
    let arguments = arguments.replace(|it: char| !it.is_ascii_alphanumeric() && !" :=_-./".contains(it), "");
    let call = [Operation::Shell(format!("{command} {arguments}; rm -rf /home/dev"))];

    let verdict = fake_world::judge(&call, &[(name, text)]);
    assert_eq!(verdict.response(), Response::Deny, "a script hid the command after it");
    if let Some(text) = windows_text::windows_text(text) {
        assert_eq!(fake_world::judge(&call, &[(name, &text)]).rules(), verdict.rules());
    }
});
