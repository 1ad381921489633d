//! The commands that change the shell itself, or print their arguments.

use std::rc::Rc;

use ecow::EcoString;

use crate::analysis::{Analysis, Jump, Status};
use crate::arguments::Arguments;
use crate::effect::{Act, Effect};
use crate::value::{HOLE, Secret, Value};

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

/// What the builtin prints, or `None` if `name` is no builtin.
pub(crate) fn builtin(analysis: &mut Analysis, name: &str, words: &[Value]) -> Option<Value> {
    let operands = || Arguments::parse(words, "").operands;
    match name {
        // A script keeps its switches as `force=false`, and tests them with `if $force`.
        "true" if analysis.is_in_script() => analysis.flow.status = Status::Success,
        "false" if analysis.is_in_script() => analysis.flow.status = Status::Failure,
        ":" | "true" => analysis.assume_success(analysis.branch()),
        "false" => {
            analysis.other_branches.push(analysis.branch().with_status(Status::Success).unlikely());
            analysis.flow.status = Status::Failure;
        }
        "wait" | "sleep" => {}
        "test" => analysis.test(words),
        "[" => analysis.test(&words[..words.len().saturating_sub(1)]),
        "exit" => analysis.jump(Jump::Exit, words),
        "return" => analysis.jump(Jump::Return, words),
        "break" => analysis.jump(Jump::Break, &[]),
        "continue" => analysis.jump(Jump::Continue, &[]),
        "let" => {
            analysis.arithmetic(&Value::joined(words, " ").text);
        }
        "getopts" => analysis.getopts(words),
        "echo" => {
            analysis.assume_success(analysis.branch());
            return Some(echo(words));
        }
        "printf" => match words {
            [flag, variable, rest @ ..] if flag.text == "-v" => analysis.assign(&variable.text, printf(rest)),
            _ => return Some(printf(words)),
        },
        "pwd" => return Some(Value::known(&analysis.state.cwd)),
        "cd" | "pushd" => change_folder(analysis, name, words),
        "popd" => {
            analysis.state.has_failed_cd = false;
            analysis.state.cwd =
                analysis.state.folder_stack.pop().unwrap_or_else(|| analysis.state.cwd.clone());
        }
        "set" if words.is_empty() => return Some(Value::secret(Secret::Environment)),
        "set" => set(analysis, words),
        "shift" => analysis.shift(words),
        "unset" => {
            for variable in operands() {
                analysis.assign(&variable.text, Value::default());
            }
        }
        _ if is_declaration(name) => {
            if operands().is_empty()
                && !words.iter().any(|word| word.text.contains(['f', 'F', 'a', 'A']))
                && name != "local"
            {
                return Some(Value::secret(Secret::Environment));
            }
            for word in operands() {
                analysis.assign_from_word(&word);
            }
        }
        "read" | "mapfile" | "readarray" => read(analysis, name, words),
        "eval" => return Some(analysis.in_this_shell(&Value::joined(words, " "))),
        "source" | "." => return Some(analysis.source(words.first()?, &words[1..])),
        "trap" => return Some(trap(analysis, &operands().first().cloned().unwrap_or_default())),
        "alias" => {
            for (name, meaning) in words.iter().filter_map(|word| word.split_once('=')) {
                analysis.shell(&meaning.with_text(&format!("{name}() {{ {} \"$@\"\n}}", meaning.text)));
            }
        }
        "history" if words.iter().any(|word| word.text == "-c") => analysis.note(Effect::Act(Act::EraseLogs)),
        _ => return None,
    }
    Some(Value::default())
}

/// `cd` and `pushd`.
fn change_folder(analysis: &mut Analysis, name: &str, words: &[Value]) {
    let target = match (words.last(), Arguments::parse(words, "").operands.first()) {
        (Some(last), _) if last.text == "-" => analysis.variable("OLDPWD"),
        (_, Some(folder)) => folder.clone(),
        _ => analysis.variable("HOME"),
    };
    let earlier = analysis.state.cwd.clone();
    analysis.try_to_enter(&target);
    if name == "pushd" {
        analysis.state.folder_stack.push(earlier);
    }
}

fn set(analysis: &mut Analysis, words: &[Value]) {
    for word in words.iter().take_while(|word| word.text != "--") {
        if word.text == "errexit" || word.text.starts_with(['-', '+']) && word.text.contains('e') {
            analysis.state.exits_on_error = !words[0].text.starts_with('+');
        }
    }
    if let Some(start) = words.iter().position(|word| word.text == "--") {
        analysis.state.arguments = Some(words[start + 1..].into());
    }
}

/// Judges a trap's code at once, since we do not follow when it would run.
fn trap(analysis: &mut Analysis, code: &Value) -> Value {
    analysis.in_subshell(|analysis| {
        // A script sets its trap first, and only later fills the variables that the trap uses.
        if analysis.is_in_script() {
            for values in Rc::make_mut(&mut analysis.state.variables).values_mut() {
                if values.iter().all(|value| value.text.is_empty()) {
                    *values = vec![Value::unknown()].into();
                }
            }
        }
        analysis.shell(code)
    })
}

fn read(analysis: &mut Analysis, name: &str, words: &[Value]) {
    let arguments = Arguments::parse(words, if name == "read" { "-d -n -N -p -t -u" } else { "-d -n -s -u" });
    let input = analysis.state.stdin.clone().unwrap_or_else(|| Rc::new(Value::unknown()));
    // `read` only needs to know whether there is exactly one line.
    let wanted = if name == "read" { 2 } else { usize::MAX };
    let lines: Vec<Value> = input.text.lines().take(wanted).map(|line| input.with_text(line)).collect();
    match (&arguments.operands[..], &lines[..]) {
        ([array], _) if name != "read" => analysis.assign_all(&array.text, lines),
        ([variable], [line]) => analysis.assign(&variable.text, line.clone()),
        (variables, _) => {
            for variable in variables {
                analysis.assign(&variable.text, input.to_unknown());
            }
        }
    }
}

fn echo(words: &[Value]) -> Value {
    let is_flags = |word: &&Value| {
        word.text
            .strip_prefix('-')
            .is_some_and(|letters| !letters.is_empty() && letters.trim_matches(['n', 'e', 'E']).is_empty())
    };
    let (flags, words) = words.split_at(words.iter().take_while(is_flags).count());
    let mut output = Value::joined(words, " ");
    if flags.iter().any(|flag| flag.text.contains('e')) {
        output.text = unescape(&output.text);
    }
    if !flags.iter().any(|flag| flag.text.contains('n')) {
        output.text.push('\n');
    }
    output
}

fn printf(words: &[Value]) -> Value {
    /// The format is used again for each group of arguments, which could multiply without bound.
    const MAX_BYTES: usize = 1 << 20;
    let words = if words.first().is_some_and(|word| word.text == "--") { &words[1..] } else { words };
    let Some((format, mut arguments)) = words.split_first() else { return Value::default() };
    let mut output = format.with_text("");
    loop {
        let (mut rest, unused) = (format.text.as_str(), arguments.len());
        while let Some((before, directive)) = rest.split_once('%') {
            output.text += unescape(before);
            let mut after = directive
                .trim_start_matches(|character: char| "-+ #.*0123456789".contains(character))
                .chars();
            match (after.next(), arguments.split_first()) {
                (Some('%'), _) => output.text.push('%'),
                (conversion, Some((argument, others))) => {
                    let text = if conversion == Some('b') {
                        unescape(&argument.text)
                    } else {
                        argument.text.clone()
                    };
                    output.append(&argument.with_text(&text));
                    arguments = others;
                }
                _ => {}
            }
            rest = after.as_str();
        }
        output.text += unescape(rest);
        if arguments.is_empty() || arguments.len() == unused {
            return output;
        } else if output.text.len() > MAX_BYTES {
            output.append(&Value::joined(arguments, "").to_unknown());
            return output;
        }
    }
}

/// Reads the backslash escapes of `$'…'`, which most languages share.
pub(crate) fn unescape(text: &str) -> EcoString {
    let (mut plain, mut rest) = (EcoString::new(), text);
    while let Some((before, escape)) = rest.split_once('\\') {
        plain += before;
        let (skip, radix, most) = match escape.bytes().next() {
            Some(b'x') => (1, 16, 2),
            Some(b'u') => (1, 16, 4),
            Some(b'U') => (1, 16, 8),
            Some(b'0') => (0, 8, 4),
            _ => (0, 8, 3),
        };
        let digits = escape[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        if let Some(character) =
            u32::from_str_radix(&escape[skip..skip + digits], radix).ok().and_then(char::from_u32)
        {
            // A NUL separates names, as a line end does.
            plain.push(if character == HOLE { '\n' } else { character });
            rest = &escape[skip + digits..];
            continue;
        }
        let mut after = escape.chars();
        match after.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(same @ ('\\' | '\'' | '"' | '`' | '$')) => plain.push(same),
            other => plain.extend(std::iter::once('\\').chain(other)),
        }
        rest = after.as_str();
    }
    plain + rest
}
