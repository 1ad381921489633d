//! What each program's output rests on. One that is not listed here cannot be traced.

use std::path::PathBuf;

use super::input::{Input, name_glob, places};

/// `None` if the output may rest on anything else, such as the clock or a file that another file names.
pub(super) fn inputs(program: &str, arguments: &[&str], folders: &[PathBuf]) -> Option<Vec<Input>> {
    let call = Call { arguments, folders };
    let files_unless = |is_indirect: bool| (!is_indirect).then(|| call.files());
    match program {
        // Its `--files` is no short form of the flag below.
        "rg" => ripgrep(&call),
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
        "git" => git(&call),
        _ => None,
    }
}

struct Call<'a> {
    arguments: &'a [&'a str],
    folders: &'a [PathBuf],
}

impl Call<'_> {
    /// Whether a flag has one of these letters, or starts like one of these names. A name may be cut short.
    fn has_flag(&self, letters: &str, names: &[&str]) -> bool {
        self.arguments.iter().any(|word| match word.strip_prefix("--") {
            Some("") => false,
            Some(flag) => {
                let flag = flag.split('=').next().unwrap_or(flag);
                names.iter().any(|name| flag.starts_with(name) || flag.len() > 2 && name.starts_with(flag))
            }
            None => word.starts_with('-') && word.contains(|letter| letters.contains(letter)),
        })
    }

    fn mentions(&self, parts: &[&str]) -> bool {
        self.arguments.iter().any(|word| parts.iter().any(|part| word.contains(part)))
    }

    /// Takes every word for a path, and the value in `--file=PATH` or `-fPATH` too.
    fn named(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.arguments.iter().flat_map(|word| {
            let mark = if word.starts_with("--") { '=' } else { 'f' };
            let value = word.split_once(mark).filter(|_| word.starts_with('-'));
            [*word].into_iter().chain(value.map(|(_, value)| value))
        });
        names.filter(|name| !name.is_empty()).flat_map(|name| places(self.folders, name))
    }

    fn files(&self) -> Vec<Input> {
        self.named().map(Input::File).collect()
    }

    /// Where a program starts that takes these paths, or else the current folder.
    fn roots(&self, paths: &[&str]) -> Vec<PathBuf> {
        if paths.is_empty() {
            return self.folders.to_vec();
        }
        paths.iter().flat_map(|path| places(self.folders, path)).collect()
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

fn is_plain_sed(call: &Call) -> bool {
    let is_known = |flag: &&str| is_among(flag, "-n -E -r -e -nE -En -ne --quiet");
    let (flags, operands): (Vec<&str>, Vec<&str>) = call.arguments.iter().partition(|it| it.starts_with('-'));
    let after_flag = call.arguments.windows(2).filter(|pair| is_among(pair[0], "-e -ne")).map(|pair| pair[1]);
    flags.iter().all(is_known) && after_flag.chain(operands.first().copied()).all(only_edits_text)
}

/// A script of sed's can also read files and run commands.
fn only_edits_text(script: &str) -> bool {
    fn skip_past(rest: &mut std::str::Chars, delimiter: char) {
        while let Some(character) = rest.next().filter(|it| *it != delimiter) {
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
    // Besides links that are followed and times of reading, flags whose value could pass for a path.
    if call.has_flag(
        "LuITw",
        &["deref", "time", "sort", "ignore", "hide", "width", "tabsize", "format", "color"],
    ) {
        return None;
    }
    let (flags, paths): (Vec<&str>, Vec<&str>) = call.arguments.iter().partition(|it| it.starts_with('-'));
    let shows_only_names = flags.iter().all(|flag| flag[1..].chars().all(|it| "1aARdrCxmp".contains(it)));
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
    let paths = call.arguments.iter().take_while(|it| !it.starts_with(['-', '(', '!'])).count();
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

const RIPGREP_SWITCHES: &str = "-n -N -i -s -S -l -c -w -x -v -o -F -U -P -H -I -q -a --line-number --ignore-case \
    --smart-case --files-with-matches --files-without-match --count --word-regexp --invert-match --only-matching \
    --fixed-strings --multiline --pcre2 --with-filename --no-filename --no-heading --heading --no-messages \
    --column --vimgrep --files --hidden";
const RIPGREP_OPTIONS: &str = "-e -g -t -T -A -B -C -m -M --regexp --glob --type --type-not --after-context \
    --before-context --context --max-count --max-columns --max-depth --color";

fn ripgrep(call: &Call) -> Option<Vec<Input>> {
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
    let enters_git = values("--hidden").count() > 0 && !globs.iter().any(|it| it.starts_with("!.git"));
    if enters_git
        || !flags.iter().all(|(it, _)| is_among(it, RIPGREP_SWITCHES) || is_among(it, RIPGREP_OPTIONS))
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

/// What these print rests on the commits, the references, the index, the settings and the files in the work tree.
const GIT_COMMANDS: &str = "diff log show status blame grep ls-files ls-tree cat-file rev-parse rev-list merge-base \
    branch tag describe shortlog name-rev show-ref for-each-ref diff-tree diff-index";
/// The clock, the reference logs, and references that `git for-each-ref` does not list.
const UNTRACED_GIT_WORDS: [&str; 10] =
    ["@{", "_HEAD", "relative", "human", "%ar", "%cr", "%ah", "%ch", "%g", "%G"];
const UNTRACED_GIT_FLAGS: &str = "since until after before walk-reflogs reflog ignored no-index \
    no-exclude-standard recurse-submodules submodule debug ext-diff textconv show-signature show-stash";

fn git(call: &Call) -> Option<Vec<Input>> {
    let (mut folders, mut arguments) = (call.folders.to_vec(), call.arguments);
    let command = loop {
        match arguments {
            ["--no-pager" | "--no-optional-locks" | "-P", rest @ ..] => arguments = rest,
            ["-C", folder, rest @ ..] => (folders, arguments) = (places(&folders, folder), rest),
            _ => break *arguments.first()?,
        }
    };
    let call = Call { arguments: &arguments[1..], folders: &folders };
    let is_untraced_flag = |word: &&str| {
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        name.is_some_and(|name| is_among(name, UNTRACED_GIT_FLAGS)) || *word == "-g"
    };
    let lists_ignored = command == "ls-files"
        && (call.has_flag("i", &[])
            || call.has_flag("ok", &["others"]) && !call.mentions(&["--exclude-standard"]));
    if !is_among(command, GIT_COMMANDS)
        || lists_ignored
        || call.arguments.iter().any(is_untraced_flag)
        || call.mentions(&UNTRACED_GIT_WORDS)
    {
        return None;
    }
    // Given a folder outside its work tree, `git diff` compares whatever is there.
    let visited = folders.iter().cloned().chain(call.named().filter(|place| place.is_dir()));
    Some(visited.map(Input::Repository).chain(call.files()).chain([Input::Tree, Input::History]).collect())
}
