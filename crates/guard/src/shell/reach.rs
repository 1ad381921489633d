//! Whether a command could change files at all. The gate asks, so that it does not blame an agent that only
//! looked at files for what someone else wrote meanwhile. Whatever is not known to be a reader may write.

use super::ast::{Command, Ending, Kind, Part, Script, Target, Word, literal};
use super::parse::parse;
use ccaudit_agent::transcript::FileAccess;

/// Programs that write no file, whatever their arguments.
const READERS: [&str; 45] = [
    "[",
    "basename",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "egrep",
    "exit",
    "false",
    "fgrep",
    "file",
    "grep",
    "head",
    "id",
    "jq",
    "ls",
    "md5sum",
    "nl",
    "od",
    "printenv",
    "printf",
    "ps",
    "pwd",
    "read",
    "readlink",
    "realpath",
    "seq",
    "sha256sum",
    "sleep",
    "stat",
    "tail",
    "test",
    "tr",
    "true",
    "uname",
    "wc",
    "which",
];
/// Programs that write no file unless an argument starts with one of these.
const READERS_UNLESS: [(&str, &[&str]); 4] = [
    ("find", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("rg", &["--pre"]),
    ("sort", &["-o", "--o", "--co"]),
    ("tree", &["-o"]),
];
/// Git's commands that leave the work tree and HEAD as they are.
const GIT_READERS: [&str; 16] = [
    "blame",
    "branch",
    "cat-file",
    "describe",
    "diff",
    "fetch",
    "grep",
    "log",
    "ls-files",
    "ls-tree",
    "remote",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "status",
];
const DETACHING_PROGRAMS: [&str; 6] = ["setsid", "tmux", "screen", "at", "pm2", "systemd-run"];

pub fn reach_of(command: &str) -> FileAccess {
    let (script, error) = parse(command, 0);
    of_script(&script).max(if error.is_some() { FileAccess::MayWrite } else { FileAccess::OnlyReads })
}

pub(crate) fn is_reader(program: &str) -> bool {
    READERS.contains(&program)
}

fn furthest(reaches: impl IntoIterator<Item = FileAccess>) -> FileAccess {
    reaches.into_iter().max().unwrap_or(FileAccess::OnlyReads)
}

fn of_script(script: &Script) -> FileAccess {
    furthest(script.iter().map(|pipeline| match furthest(pipeline.commands.iter().map(of_command)) {
        FileAccess::MayWrite if pipeline.ending == Ending::Background => FileAccess::MayWriteLater,
        reach => reach,
    }))
}

fn of_command(command: &Command) -> FileAccess {
    let own = match &command.kind {
        Kind::Simple { assignments, words } => {
            of_words(assignments).max(of_words(words)).max(of_program(words))
        }
        Kind::Group(script) | Kind::Subshell(script) => of_script(script),
        Kind::While { condition, body, .. } => of_script(condition).max(of_script(body)),
        Kind::If { clauses, otherwise } => furthest(
            clauses.iter().flat_map(|(condition, body)| [condition, body]).chain([otherwise]).map(of_script),
        ),
        Kind::Case { subject, arms } => of_word(subject)
            .max(furthest(arms.iter().map(|arm| of_words(&arm.patterns).max(of_script(&arm.body))))),
        Kind::Arithmetic(word) => of_word(word),
        Kind::For { values, body, .. } => of_words(values).max(of_script(body)),
        Kind::Test(words) => of_words(words),
        Kind::Function { body, .. } => of_command(body),
    };
    own.max(furthest(command.redirects.iter().map(|redirect| of_redirect(&redirect.target))))
}

fn of_redirect(target: &Target) -> FileAccess {
    let is_no_file = |text: String| text == "/dev/null" || text == "-" || text.parse::<u32>().is_ok();
    match target {
        Target::Read(word) | Target::HereString(word) => of_word(word),
        Target::HereDocument(body) => body.get().map_or(FileAccess::OnlyReads, of_word),
        Target::Duplicate { word, .. } if literal(word).is_some_and(is_no_file) => FileAccess::OnlyReads,
        Target::Write(word) | Target::Append(word)
            if literal(word).is_some_and(|path| path == "/dev/null") =>
        {
            FileAccess::OnlyReads
        }
        _ => FileAccess::MayWrite,
    }
}

fn of_words(words: &[Word]) -> FileAccess {
    furthest(words.iter().map(of_word))
}

fn of_word(word: &Word) -> FileAccess {
    furthest(word.iter().map(|part| match part {
        Part::Text { .. } => FileAccess::OnlyReads,
        Part::Parameter { parameter, .. } => {
            of_word(&parameter.operand).max(of_words(parameter.index.as_slice()))
        }
        Part::Substitution { script, .. } | Part::Process { script, .. } => of_script(script),
        Part::Arithmetic(word) => of_word(word),
        Part::Array(words) => of_words(words),
    }))
}

fn of_program(words: &[Word]) -> FileAccess {
    let Some((program, arguments)) = words.split_first() else { return FileAccess::OnlyReads };
    let program = literal(program).unwrap_or_default();
    if is_reader(&program) {
        return FileAccess::OnlyReads;
    } else if DETACHING_PROGRAMS.contains(&&*program) {
        return FileAccess::MayWriteLater;
    }
    // An argument that is only known when the command runs could be any option.
    let arguments: Option<Vec<String>> = arguments.iter().map(literal).collect();
    if arguments.is_some_and(|arguments| only_reads(&program, &arguments)) {
        FileAccess::OnlyReads
    } else {
        FileAccess::MayWrite
    }
}

fn only_reads(program: &str, arguments: &[String]) -> bool {
    let has_none_of = |starts: &[&str]| {
        !arguments.iter().any(|argument| starts.iter().any(|start| argument.starts_with(start)))
    };
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match (program, &arguments[..]) {
        ("git", ["-C", _, command, ..] | ["--no-pager", command, ..] | [command, ..]) => {
            GIT_READERS.contains(command) && has_none_of(&["--output"])
        }
        // Of sed's scripts, only those that print a range of lines.
        ("sed", ["-n", script, files @ ..]) => {
            script.chars().all(|character| character.is_ascii_digit() || ",;$p".contains(character))
                && !files.iter().any(|file| file.starts_with('-'))
        }
        // The output option may stand in a cluster, as in `-uo FILE`.
        ("sort", _)
            if arguments.iter().any(|argument| argument.starts_with('-') && argument.contains('o')) =>
        {
            false
        }
        ("uniq", _) => arguments.iter().all(|argument| argument.starts_with('-')),
        _ => READERS_UNLESS.iter().any(|(name, writing)| *name == program && has_none_of(writing)),
    }
}

#[cfg(test)]
mod tests {
    use super::FileAccess::{MayWrite, MayWriteLater, OnlyReads};

    #[test]
    fn only_known_readers_count_as_reading() {
        for (command, reach) in [
            ("cat a.py | head -5; ls -la 2>&1 >/dev/null", OnlyReads),
            ("cd src && git -C .. log --oneline | sort -u | uniq -c", OnlyReads),
            ("until [ -e done ]; do sleep 1; done", OnlyReads),
            ("for f in $(find . -name '*.py'); do wc -l \"$f\"; done", OnlyReads),
            ("sed -n '10,20p' a.py", OnlyReads),
            ("sleep 5 &", OnlyReads),
            ("sed -n 1p -i a.py", MayWrite),
            ("sed -n 'w out' a.py", MayWrite),
            ("echo x >a.py", MayWrite),
            ("cat <<EOF\n$(touch a)\nEOF", MayWrite),
            ("echo ${x:-$(touch a)}", MayWrite),
            ("find . -delete", MayWrite),
            ("find . $options", MayWrite),
            ("sort -uo a a", MayWrite),
            ("uniq a b", MayWrite),
            ("git diff --output=a", MayWrite),
            ("git pull", MayWrite),
            ("./cat a", MayWrite),
            ("pytest", MayWrite),
            ("cat 'unclosed", MayWrite),
            ("(sleep 5; touch a) &", MayWriteLater),
            ("setsid -f ./generate", MayWriteLater),
        ] {
            assert_eq!(super::reach_of(command), reach, "{command}");
        }
    }
}
