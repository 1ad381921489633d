//! The inputs that each program's output depends on. A program that is not listed here cannot be traced.

use std::path::PathBuf;

use super::call::{Call, is_among};
use super::input::Input;
use super::{git, ripgrep};

/// Returns `None` if the output may depend on anything else, such as the clock or a file that another file names.
pub(super) fn inputs(program: &str, arguments: &[&str], folders: &[PathBuf]) -> Option<Vec<Input>> {
    let call = Call { arguments, folders };
    let files_unless = |is_indirect: bool| (!is_indirect).then(|| call.files());
    match program {
        // ripgrep comes first, because its `--files` would be taken for a short form of `--files0-from`.
        "rg" => ripgrep::inputs(&call),
        _ if call.has_flag("", &["files0-from"]) => None,
        "echo" | "pwd" | "true" | "false" | "basename" | "dirname" | "tr" | "seq" => Some(Vec::new()),
        "printf" => (!call.mentions(&["%("])).then(Vec::new),
        "cat" | "head" | "tail" | "wc" | "nl" | "uniq" | "cut" | "cmp" | "tac" | "rev" | "paste" | "comm"
        | "column" | "od" | "xxd" | "base64" | "fold" | "expand" => Some(call.files()),
        "sort" => files_unless(call.has_flag("R", &["random", "sort"])),
        "sha256sum" | "sha1sum" | "shasum" | "md5sum" | "cksum" => {
            files_unless(call.has_flag("c", &["check"]))
        }
        "grep" | "egrep" | "fgrep" => files_unless(call.has_flag("rRd", &["rec", "der", "dir"])),
        "diff" => files_unless(call.named().any(|place| place.is_dir())),
        "jq" => files_unless(
            call.has_flag("fL", &["from-file"])
                || call.mentions(&["env", "$ENV", "now", "import ", "include "]),
        ),
        "sed" => files_unless(!is_plain_sed(&call)),
        // Without a format it prints when a file was last read.
        "stat" if !call.has_flag("c", &["format", "printf"]) || call.mentions(&["x", "X"]) => None,
        "stat" | "file" if call.has_flag("fm", &["files-from", "file-system", "magic"]) => None,
        "stat" | "file" | "test" | "[" | "readlink" | "realpath" => {
            let metadata = call.named().map(|place| Input::Metadata { place, depth: Some(0) });
            Some(metadata.chain(call.files()).collect())
        }
        "ls" => ls(&call),
        "find" => find(&call),
        "tree" if call.has_flag("l", &["from", "gitfile", "info"]) => None,
        "du" if call.has_flag("LX", &["deref", "time", "exclude-from"]) => None,
        "tree" | "du" => {
            let roots = call.named().chain(folders.iter().cloned());
            Some(roots.map(|place| Input::Metadata { place, depth: None }).collect())
        }
        "git" => git::inputs(&call),
        _ => None,
    }
}

fn is_plain_sed(call: &Call) -> bool {
    let is_known = |flag: &&str| is_among(flag, "-n -E -r -e -nE -En -ne --quiet");
    let (flags, operands): (Vec<&str>, Vec<&str>) =
        call.arguments.iter().partition(|word| word.starts_with('-'));
    let after_flag = call.arguments.windows(2).filter(|pair| is_among(pair[0], "-e -ne")).map(|pair| pair[1]);
    flags.iter().all(is_known) && after_flag.chain(operands.first().copied()).all(only_edits_text)
}

/// Whether a sed script only edits text. A script can also read files and run commands.
fn only_edits_text(script: &str) -> bool {
    fn skip_past(rest: &mut std::str::Chars, delimiter: char) {
        while let Some(character) = rest.next().filter(|character| *character != delimiter) {
            if character == '\\' {
                rest.next();
            }
        }
    }
    let mut rest = script.chars();
    while let Some(command) = rest.next() {
        match command {
            '/' => skip_past(&mut rest, '/'),
            's' => {
                let Some(delimiter) = rest.next() else { return false };
                skip_past(&mut rest, delimiter);
                skip_past(&mut rest, delimiter);
            }
            _ if command.is_ascii_digit() || ",$;!+~{}= pdqnglIN".contains(command) => {}
            _ => return false,
        }
    }
    true
}

fn ls(call: &Call) -> Option<Vec<Input>> {
    // These flags follow links, show access times, or take a value that could be mistaken for a path.
    if call.has_flag(
        "LuITw",
        &["deref", "time", "sort", "ignore", "hide", "width", "tabsize", "format", "color"],
    ) {
        return None;
    }
    let (flags, paths): (Vec<&str>, Vec<&str>) =
        call.arguments.iter().partition(|word| word.starts_with('-'));
    let shows_only_names =
        flags.iter().all(|flag| flag[1..].chars().all(|letter| "1aARdrCxmp".contains(letter)));
    let depth = (!call.has_flag("R", &["recursive"])).then_some(1);
    let mut inputs = Vec::new();
    for place in call.roots(&paths) {
        if shows_only_names {
            inputs.push(Input::Names { folder: place, glob: None, depth });
            continue;
        }
        if call.has_flag("af", &["all"]) && place.is_dir() {
            inputs.push(Input::Metadata { place: place.join(".."), depth: Some(0) });
        }
        inputs.push(Input::Metadata { place, depth });
    }
    Some(inputs)
}

fn find(call: &Call) -> Option<Vec<Input>> {
    let paths = call.arguments.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count();
    let (paths, mut rest) = (&call.arguments[..paths], call.arguments[paths..].iter());
    let (mut depth, mut reads_metadata) = (None, false);
    while let Some(&word) = rest.next() {
        if word == "-maxdepth" {
            depth = Some(rest.next()?.parse().ok()?);
        } else if is_among(word, "-name -iname -path -ipath -wholename -regex -iregex -type -mindepth -lname")
        {
            rest.next();
        } else if is_among(word, "-perm -size -user -group -links -xtype") {
            rest.next();
            reads_metadata = true;
        } else if is_among(word, "-empty -executable -readable -writable -ls") {
            reads_metadata = true;
        } else if !is_among(word, "( ) ! -not -o -or -a -and -print -print0 -prune -quit -depth") {
            return None;
        }
    }
    let input = |place| {
        if reads_metadata {
            Input::Metadata { place, depth }
        } else {
            Input::Names { folder: place, glob: None, depth }
        }
    };
    Some(call.roots(paths).into_iter().map(input).collect())
}
