//! Rough reading of a shell check's text: the scripts that it calls, its words, and the variables that it replaces.

use ccaudit_config::read_bytes;

use crate::plan::Check;

/// The lines of a shell check, and of the scripts and the Makefile that it calls, without comment lines.
pub(crate) fn commands_of(check: &Check) -> String {
    let without_comments = |text: &str| {
        let is_command = |line: &&str| !line.trim_start().starts_with('#') || line.starts_with("#!");
        text.lines().filter(is_command).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let own = without_comments(&check.script());
    let mut called = Vec::new();
    for word in words(&own) {
        let word = word.rsplit_once("_DIR").map_or(word, |(_, rest)| rest.trim_start_matches(['}', '/']));
        if word == "make" {
            called.push(check.cwd.join("Makefile"));
        } else if word.ends_with("sh") || word.contains("scripts/") {
            called.extend([check.cwd.join(word), check.audit_dir.join(word)]);
        }
    }
    called.sort();
    called.dedup();
    let mut commands = own.clone();
    for file in called
        .iter()
        .filter(|file| file.is_file() && file.extension().is_none_or(|extension| extension == "sh"))
    {
        let text = without_comments(&String::from_utf8_lossy(&read_bytes(file).unwrap_or_default()));
        if !text.contains('\0') {
            commands += &text;
        }
    }
    commands
}

/// Splits shell text roughly, at spaces, quotes and operators.
pub(crate) fn words(commands: &str) -> impl Iterator<Item = &str> {
    commands
        .split(|character: char| character.is_whitespace() || "\"'`;&|()=".contains(character))
        .filter(|word| !word.is_empty())
}

/// The values that `commands` give to a variable without keeping what it held.
pub(crate) fn replacements_of<'a>(variable: &str, commands: &'a str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for line in commands.lines() {
        for (position, _) in line.match_indices(variable) {
            let (before, after) = (&line[..position], &line[position + variable.len()..]);
            if before.ends_with(|character: char| character.is_alphanumeric() || "_${".contains(character)) {
                continue;
            }
            if before.ends_with("unset ") || before.ends_with("-u ") {
                values.push("");
            } else if let Some(rest) = after.trim_start_matches([' ', ':']).strip_prefix('=') {
                let rest = rest.trim_start();
                let value = match rest.chars().next() {
                    Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
                    _ => rest.split([' ', ';']).next(),
                };
                values.extend(value.filter(|value| !value.contains(variable)));
            }
        }
        if line.contains("env -i ") {
            values.push("");
        }
    }
    values
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_assignment_that_drops_the_old_value_replaces_it() {
        for (commands, values) in [
            ("PYTHONPATH=src pytest", &["src"][..]),
            ("(PYTHONPATH=src pytest)", &["src"]),
            ("export PYTHONPATH=\"$PWD/a b\"; pytest", &["$PWD/a b"]),
            ("export PYTHONPATH := src", &["src"]),
            ("unset PYTHONPATH", &[""]),
            ("PYTHONPATH=src:$PYTHONPATH pytest", &[]),
            ("PYTHONPATH=\"src${PYTHONPATH:+:$PYTHONPATH}\" pytest", &[]),
            ("MY_PYTHONPATH=src; echo $PYTHONPATH ${PYTHONPATH:=x}", &[]),
        ] {
            assert_eq!(super::replacements_of("PYTHONPATH", commands), values, "{commands}");
        }
    }
}
