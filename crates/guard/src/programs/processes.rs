//! Programs that find and kill processes.

use super::system::{DEFENCES, note_on_host};
use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::Act;
use crate::places::file_name;
use crate::value::{ProcessSet, Value};
use crate::wildcard::{PatternList, matches_any};

pub(super) const PROGRAMS: Programs =
    &[("ps pgrep pidof lsof", Model::Custom(list)), ("kill pkill killall", Model::Custom(kill))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[
        ("ps", "kill $(PROGRAM -C node -o pid=)", Some((Ask, "kill-by-name"))),
        ("pgrep pidof", "kill $(PROGRAM node)", Some((Ask, "kill-by-name"))),
        ("lsof", "kill $(PROGRAM -t -c node)", Some((Ask, "kill-by-name"))),
        ("kill", "PROGRAM -9 -1", Some((Ask, "stop-machine"))),
        ("pkill killall", "PROGRAM node", Some((Ask, "kill-by-name"))),
    ]
};

/// Process names that unrelated programs share, such as editors, other agents and their servers.
const SHARED_NAMES: PatternList = "node nodejs bun deno npm npx pnpm yarn python python? python?.* pythonw java javaw ruby php \
    perl dotnet electron code cursor chrome google?chrome firefox msedge sh bash zsh fish pwsh powershell tmux screen ssh";

const PGREP_VALUE_OPTIONS: PatternList = "-d -g -G -P -s -t -u -U -F --signal --delimiter --parent --pgroup --session --terminal --euid \
    --uid --pidfile";

/// Whether a name or a regular expression picks every process of a shared program, as `^node$` and `vite|node` do.
fn is_shared_name(pattern: &str) -> bool {
    let plain = pattern
        .to_ascii_lowercase()
        .replace("\\b", "")
        .replace(".*", "")
        .replace(['[', ']', '(', ')', '\\'], "");
    plain.split('|').any(|alternative| {
        let name = alternative.trim_matches(['^', '$', '*', '?', ' ', '<', '>']).trim_end_matches(".exe");
        let name = if matches_any("/usr/* /bin/* /opt/*", name) && !name.contains(' ') {
            file_name(name)
        } else {
            name
        };
        // In `python3.* app.py`, the script's name narrows the match.
        let has_more = name.starts_with("python") && name.contains(' ');
        matches_any(SHARED_NAMES, name) && !has_more || super::agent_with_program(name).is_some()
    })
}

/// Whether `pgrep`, `pkill`, `pidof` or `killall` picks every process of a shared program.
fn picks_shared_program(name: &str, words: &[Value]) -> bool {
    // A signal, such as `-TERM`, is one word and not four options.
    let is_signal = |word: &&Value| {
        word.text.len() > 3
            && word.text[1..].bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    let words: Vec<Value> =
        words.iter().filter(|word| !(word.text.starts_with('-') && is_signal(word))).cloned().collect();
    let arguments = Arguments::parse(&words, PGREP_VALUE_OPTIONS);
    let is_narrowed = matches_any("pgrep pkill", name)
        && arguments.has("-P -g -s -t -F -n --parent --pgroup --session --terminal --pidfile --newest");
    !is_narrowed && arguments.operands.iter().any(|pattern| is_shared_name(&pattern.text))
}

fn process_list(selection: Option<ProcessSet>) -> Value {
    let mut output = Value::unknown();
    output.taint.processes = selection;
    output
}

/// `ps`, `pgrep`, `pidof` and `lsof`.
pub(super) fn list(_: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let by_name = |arguments: &Arguments, option| {
        arguments.values(option).any(|name| is_shared_name(&name.text)).then_some(ProcessSet::SharedProgram)
    };
    process_list(match name {
        "ps" => {
            let arguments = Arguments::parse(words, "-C -o -p -q --pid --ppid --sort");
            let is_narrowed = arguments.has("-C -p -q --pid --ppid");
            if is_narrowed { by_name(&arguments, "-C") } else { Some(ProcessSet::Everything) }
        }
        "lsof" => {
            let arguments = Arguments::parse(words, "-c");
            by_name(&arguments, "-c").filter(|_| !arguments.has("-a"))
        }
        _ => picks_shared_program(name, words).then_some(ProcessSet::SharedProgram),
    })
}

/// Which processes remain in a list after it is piped through a program.
pub(super) fn after_filter(name: &str, words: &[Value], input: ProcessSet) -> Option<ProcessSet> {
    let picked_by = |pattern: &str| is_shared_name(pattern).then_some(ProcessSet::SharedProgram);
    match name {
        "grep" | "egrep" | "fgrep" | "rg" => {
            let arguments = Arguments::parse(words, "-e -m --regexp");
            if arguments.has("-v --invert-match -o --only-matching") {
                return Some(input);
            }
            arguments
                .values("-e --regexp")
                .chain(arguments.operands.first())
                .find_map(|pattern| picked_by(&pattern.text))
        }
        "awk" | "gawk" | "mawk" => {
            let arguments = Arguments::parse(words, "-F -v");
            let condition = arguments.word(0).split("print").next().unwrap_or_default();
            let pieces: Vec<&str> = condition.split(['/', '"']).collect();
            // Each pattern is between two slashes or quotes. A pattern after `!` only excludes some
            // processes.
            let mut wanted = pieces.chunks_exact(2).filter(|pair| !pair[0].contains('!')).map(|pair| pair[1]);
            match wanted.next() {
                Some(first) => picked_by(first).filter(|_| wanted.all(is_shared_name)),
                None if condition.contains("==") => None,
                None => Some(input),
            }
        }
        "cut" | "tr" | "sort" | "uniq" | "tail" | "cat" | "tee" | "xargs" | "sed" => Some(input),
        _ => None,
    }
}

pub(super) fn kill(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let last = words.last().map_or("", |word| &word.text);
    let act = match name {
        // Signal 0 only asks whether the process is there.
        _ if words.first().is_some_and(|word| matches_any("-0 -l", &word.text)) => None,
        "kill" if last == "-1" && words.len() > 1 || last == "1" => Some(Act::StopMachine),
        _ if last.contains("ccaudit") => Some(Act::RemoveGuard),
        _ if matches_any(DEFENCES, last) => Some(Act::DisableDefence),
        "kill" => words.iter().any(|word| word.taint.processes.is_some()).then_some(Act::KillByName),
        _ if picks_shared_program(name, words) => Some(Act::KillByName),
        _ => {
            let arguments = Arguments::parse(words, PGREP_VALUE_OPTIONS);
            let is_whole_user = arguments.has("-u -U") && arguments.operands.is_empty();
            (is_whole_user || name == "pkill" && [".", ".*"].contains(&last)).then_some(Act::StopMachine)
        }
    };
    note_on_host(analysis, act)
}
