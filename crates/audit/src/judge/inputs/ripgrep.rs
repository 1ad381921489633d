//! The inputs of a ripgrep command.

use super::call::{Call, is_among};
use super::input::{Input, name_glob};

const RIPGREP_SWITCHES: &str = "-n -N -i -s -S -l -c -w -x -v -o -F -U -P -H -I -q -a --line-number --ignore-case \
    --smart-case --files-with-matches --files-without-match --count --word-regexp --invert-match --only-matching \
    --fixed-strings --multiline --pcre2 --with-filename --no-filename --no-heading --heading --no-messages \
    --column --vimgrep --files --hidden";
const RIPGREP_OPTIONS: &str = "-e -g -t -T -A -B -C -m -M --regexp --glob --type --type-not --after-context \
    --before-context --context --max-count --max-columns --max-depth --color";

/// Returns `None` for an unknown flag, which may make ripgrep read other files.
pub(super) fn inputs(call: &Call) -> Option<Vec<Input>> {
    let (mut flags, mut operands) = (Vec::<(String, &str)>::new(), Vec::new());
    let mut rest = call.arguments.iter().copied();
    while let Some(word) = rest.next() {
        if word == "--" {
            operands.extend(rest.by_ref());
        } else if word.starts_with("--") {
            let (name, value) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let value = if is_among(name, RIPGREP_OPTIONS) { value.or_else(|| rest.next())? } else { "" };
            flags.push((name.to_owned(), value));
        } else if let Some(letters) = word.strip_prefix('-') {
            for (at, letter) in letters.char_indices() {
                let (name, attached) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
                if is_among(&name, RIPGREP_OPTIONS) {
                    let value = attached.strip_prefix('=').unwrap_or(attached);
                    flags.push((name, if attached.is_empty() { rest.next()? } else { value }));
                    break;
                }
                flags.push((name, ""));
            }
        } else {
            operands.push(word);
        }
    }
    let values = |names| flags.iter().filter(move |(name, _)| is_among(name, names)).map(|(_, value)| *value);
    let globs: Vec<String> = values("-g --glob").map(str::to_owned).collect();
    let enters_git = values("--hidden").count() > 0 && !globs.iter().any(|glob| glob.starts_with("!.git"));
    if enters_git
        || !flags.iter().all(|(name, _)| is_among(name, RIPGREP_SWITCHES) || is_among(name, RIPGREP_OPTIONS))
    {
        return None;
    }
    let paths = operands.get(usize::from(values("-e --regexp --files").count() == 0)..)?;
    // A glob with a slash starts at the current folder, and not at the one that is searched.
    let wanted = globs.iter().filter(|glob| !glob.starts_with('!'));
    let names: Vec<String> = wanted.map(|glob| name_glob(glob).unwrap_or_else(|| "*".to_owned())).collect();
    let globs = if matches!(paths, [] | ["."]) { &globs } else { &names };
    Some(call.roots(paths).into_iter().map(|folder| Input::search(folder, globs)).collect())
}
