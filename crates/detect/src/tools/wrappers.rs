//! Programs that start another, such as `cross-env`, `uv run` and `python -m`.

use super::{Tool, is_option};
use crate::paths;

/// The known wrappers, each with its options that take a value.
const WRAPPERS: &[(&str, &[&str])] = &[
    ("bun x", &["-p", "--package"]),
    ("bunx", &["-p", "--package"]),
    ("c8", COVERAGE_OPTIONS),
    ("coverage run", &["--source", "--rcfile", "--include", "--omit", "--data-file"]),
    ("cross-env", &[]),
    ("dotenv", &["-e", "-c", "-v"]),
    ("env", &["-u"]),
    ("exec", &[]),
    ("npm exec", &["-p", "--package"]),
    ("npx", &["-p", "--package"]),
    ("nyc", COVERAGE_OPTIONS),
    ("pdm run", &[]),
    ("pipenv run", &[]),
    ("pnpm exec", &[]),
    ("poetry run", &[]),
    ("shx", &[]),
    ("time", &[]),
    (
        "uv run",
        &["--group", "--only-group", "--extra", "--package", "--python", "-p", "--with", "--env-file"],
    ),
    ("xargs", &["-n", "-P", "-I", "-L"]),
    ("yarn exec", &[]),
];
const COVERAGE_OPTIONS: &[&str] = &[
    "--branches",
    "--exclude",
    "--functions",
    "--include",
    "--lines",
    "--reporter",
    "--require",
    "--statements",
    "-n",
    "-o",
    "-r",
    "-x",
];
const PYTHON_OPTIONS: &[&str] = &["-W", "-X"];
const NODE_OPTIONS: &[&str] = &["--import", "--loader", "--require", "-r"];

/// A command with its wrappers and leading assignments taken apart.
#[derive(Default)]
pub(crate) struct Unwrapped<'a> {
    /// The index of the real program among the words.
    pub(crate) start: usize,
    pub(crate) assignments: Vec<&'a str>,
    pub(crate) wrappers: Vec<&'static str>,
    /// A wrapper was told to fetch a package.
    pub(crate) installs: bool,
}

pub(crate) fn unwrap<'a>(words: &[&'a str]) -> Unwrapped<'a> {
    let mut unwrapped = Unwrapped::default();
    while let Some(&word) = words.get(unwrapped.start) {
        let rest = &words[unwrapped.start..];
        let program = program_name(word);
        let wrapper = WRAPPERS.iter().find(|(name, _)| match name.split_once(' ') {
            Some((first, second)) => program == first && rest.get(1) == Some(&second),
            None => program == *name,
        });
        if is_assignment(word) {
            unwrapped.assignments.push(word);
            unwrapped.start += 1;
        } else if let Some((name, with_value)) = wrapper {
            let length = after_options(rest, name.split(' ').count(), with_value);
            let downloads =
                |word: &&str| ["--with", "--isolated"].iter().any(|option| is_option(word, option));
            unwrapped.installs |= rest[..length].iter().any(downloads);
            unwrapped.wrappers.push(name);
            unwrapped.start += length;
        } else if program == "timeout" {
            unwrapped.start += (after_options(rest, 1, &["-k", "-s"]) + 1).min(rest.len());
        } else if let Some(exec) = rest.iter().position(|word| program == "find" && word.starts_with("-exec"))
        {
            unwrapped.wrappers.push("find");
            unwrapped.start += exec + 1;
        } else {
            let is_python = program
                .trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
                == "python";
            let script = after_options(rest, 1, if is_python { PYTHON_OPTIONS } else { NODE_OPTIONS });
            let inner: Vec<&str> = rest[script..].iter().take(2).map(|word| program_name(word)).collect();
            let runs_module = is_python && (rest[..script].contains(&"-m") || Tool::of(&inner).is_some());
            let runs_package =
                program == "node" && rest.get(script).is_some_and(|path| path.contains("node_modules/"));
            if !runs_module && !runs_package {
                break;
            }
            unwrapped.start += script;
        }
    }
    unwrapped
}

/// `jest` for `./node_modules/jest/bin/jest.js`.
pub(crate) fn program_name(word: &str) -> &str {
    match paths::file_name(word) {
        "_mocha" => "mocha",
        "py.test" => "pytest",
        name if word.contains("node_modules/") => name.split('.').next().unwrap_or(name),
        name => name,
    }
}

pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_')
    })
}

/// The index of the first word from `start` on that is neither an option nor an option's value.
pub(crate) fn after_options(words: &[&str], start: usize, with_value: &[&str]) -> usize {
    let mut index = start;
    while let Some(option) = words.get(index).filter(|word| word.starts_with('-')) {
        index += if with_value.contains(option) { 2 } else { 1 };
    }
    index.min(words.len())
}

/// The words before any `--` that are neither options nor their values.
pub(crate) fn operands<'a>(words: &[&'a str], with_value: &[&str]) -> Vec<&'a str> {
    let words = words.split(|word| *word == "--").next().unwrap_or_default();
    let next =
        |index: usize| Some(after_options(words, index, with_value)).filter(|next| *next < words.len());
    std::iter::successors(next(0), |index| next(index + 1)).map(|index| words[index]).collect()
}
