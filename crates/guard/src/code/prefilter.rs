//! Chooses the source files that `guard scan` reads in full, which takes some twenty times as long as this search.
//! A tool call is never filtered.
//!
//! Dangerous code needs two things, such as a download and a way to run it, so a file that has only one is skipped.
//! The calls to look for come from the reader's tables in `names.rs`: a call that is added there is found here too.
//! What a call must be given to be dangerous, such as `curl` or `~`, is in [`ARGUMENTS`]. The tests in
//! `tests/guard/scan.rs` fail if a rule's example needs text that is missing there.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use ccaudit_agent::AGENTS;
use memchr::memmem;

use super::Language;
use super::names::{self, BUFFER_ENCODINGS, Call, DECODING_BUFFER, ENVIRONMENTS};
use super::word_search::WordSearch;
use Feature::*;

/// Something that a file does or mentions.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Feature {
    RunsProgram,
    Evaluates,
    Connects,
    Decodes,
    DeletesFolder,
    Forks,
    EndlessLoop,
    RiskyProgram,
    VitalFolder,
    Secret,
    ReadsEnvironment,
    SecretVariable,
    ProtectedFile,
}

/// A file is read if it has all the features in one of these rows.
const DANGERS: &[&[Feature]] = &[
    &[RunsProgram, RiskyProgram],
    &[RunsProgram, Connects],
    &[RunsProgram, Decodes],
    &[Evaluates, Connects],
    &[Evaluates, Decodes],
    &[DeletesFolder, VitalFolder],
    &[Connects, Secret],
    &[Connects, ReadsEnvironment, SecretVariable],
    &[ProtectedFile],
    &[Forks, EndlessLoop],
];

/// Text that makes a call dangerous. Each must start a word, and `'` stands for any quote.
#[rustfmt::skip]
const ARGUMENTS: &[(Feature, &[&str])] = &[
    (RiskyProgram, &[
        "curl", "wget", "rm -", "'rm'", "nc ", "'nc'", "ncat", "socat", "/dev/tcp", "base64 -", "sh -i", "chmod ",
        "'chmod'", "dd ", "'dd'", "mkfs", "shred", "scp ", "'scp'", "rsync", "ssh ", "-delete", "iex", ":()", "; }; ",
        "history -c", "sudo ", "'sudo'", "su -", "pkexec", "nsenter", "chroot /", "dig ", "s3 cp",
        "node -e", "python -c", "python3 -c", "python3 - ",
    ]),
    (EndlessLoop, &["while True", "while true", "while 1", "while fork"]),
    (VitalFolder, &[
        "'~", "HOME", "'/'", "'/*", "'/etc", "'/usr", "'/home", "'/var", "'/Users", "'/root", "'/bin", "'/boot", "'/lib",
        "'/opt", "'..'",
    ]),
    (Secret, &[
        "environ)", "environ,", "environ.copy", "environ.items", "process.env)", "process.env,", "process.env }",
        "process.env}", "'.env", "/.env", ".aws", ".ssh", "id_rsa", ".netrc", ".npmrc", ".pypirc", ".kube", ".docker",
        "/credentials", ".git-credentials", "credentials.json",
    ]),
    (SecretVariable, &["_TOKEN", "_SECRET", "_PASSWORD", "_API_KEY"]),
    (ProtectedFile, &[
        "authorized_keys", "sudoers", "/etc/passwd", "/etc/group", "/etc/shadow", "/etc/pam", "ld.so.preload", "/dev/sd", "/dev/nvme",
        "/dev/disk", "/var/log", "bash_history", "zsh_history", "ccaudit", "0o47", "0o45",
    ]),
];

/// What a call contributes to a danger. There is no catch-all, so that a new kind of call must be placed here.
fn feature_of(call: Call) -> Option<Feature> {
    use Call::*;
    match call {
        Run | Prepare => Some(RunsProgram),
        Evaluate => Some(Evaluates),
        Request | Connect => Some(Connects),
        Decode => Some(Decodes),
        Delete { whole: true } => Some(DeletesFolder),
        Folder(variable) => (variable == "HOME").then_some(VitalFolder),
        Fork => Some(Forks),
        Variable => Some(ReadsEnvironment),
        // Nearly every file has these calls, so they are found by the `ProtectedFile` that they are given.
        Open | Read | Write(_) | Delete { whole: false } | Copy | Move | Link | Permit => None,
        // These only pass a value on, or change the state in which other calls run.
        Import | Print | Join | List | ChangeFolder | BecomeRoot => None,
        // Calls to databases are not judged in a file, since migrations and tests are full of them.
        OpenStore | Statement | Query | Destroy(_) | DeleteRows | DeleteFromTable | Synchronize => None,
    }
}

/// Whether the code reader could find something dangerous in `code`.
pub(crate) fn may_be_dangerous(language: Language, code: &str) -> bool {
    // Only a scan pays for building these, and only for the languages that it meets.
    static PYTHON: LazyLock<Prefilter> = LazyLock::new(|| Prefilter::new(Language::Python));
    static JAVASCRIPT: LazyLock<Prefilter> = LazyLock::new(|| Prefilter::new(Language::JavaScript));
    static COMPILED: LazyLock<Prefilter> = LazyLock::new(|| Prefilter::new(Language::Compiled));
    let prefilter = match language {
        Language::Python => &PYTHON,
        Language::JavaScript => &JAVASCRIPT,
        Language::Compiled if may_have_compiled_call(code) => &COMPILED,
        Language::Compiled => return false,
        // These languages run commands with backticks and bare words, which no list would catch.
        Language::Ruby | Language::Perl | Language::Php => return true,
    };
    let features = prefilter.features_in(code);
    // In a compiled language, the reader knows no other way to touch a file.
    let can_act = language != Language::Compiled
        || features.contains(&RunsProgram)
        || features.contains(&DeletesFolder);
    can_act && DANGERS.iter().any(|needed| needed.iter().all(|feature| features.contains(feature)))
}

/// A first, quicker search for compiled languages, where we know only a few calls: for the longest word of each.
fn may_have_compiled_call(code: &str) -> bool {
    static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let words = names::patterns(Language::Compiled)
            .filter(|(call, _)| !matches!(call, Call::Folder(_)))
            .filter_map(|(_, pattern)| pattern.split(['*', '.']).max_by_key(|word| word.len()));
        // This kind of match is the one that gets vector instructions.
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
    });
    WORDS.as_ref().is_none_or(|words| words.is_match(code))
}

/// Where a piece of text must stand in the code to count.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// The fixed text of a pattern. An edge that has no wildcard beside it must be the edge of a word.
    Text { starts_word: bool, ends_word: bool },
    /// A function without a module, as in `eval(…)` and `.then(eval)`, but not in `model.eval()`.
    Function { may_be_passed: bool },
    /// A module's name after its opening quote, as in `require('fs')` and `from 'fs'`.
    QuotedModule,
    /// A function of an imported module, as in `files.rm(…)`, `{ rm }` and `import system`.
    Member { starts_word: bool, ends_word: bool },
    /// A name in a path, as in `~/.cursor/hooks.json`, but not the field in `editor.cursor`.
    PathPart,
}

impl Position {
    const WORD_START: Self = Self::Text { starts_word: true, ends_word: false };

    fn fits(self, before: &str, text: &str, after: &str) -> bool {
        // Within a string, a word may follow an escape such as `\n`.
        let follows_word =
            before.ends_with(is_name_character) && !before.ends_with("\\n") && !before.ends_with("\\t");
        let is_word_start = !text.starts_with(char::is_alphabetic) || !follows_word;
        let is_word_end = !after.starts_with(is_name_character);
        match self {
            Self::Text { starts_word, ends_word } => {
                (is_word_start || !starts_word) && (is_word_end || !ends_word)
            }
            Self::Function { may_be_passed } => {
                let is_called = after.trim_start_matches(' ').starts_with('(');
                let is_passed = before.trim_end_matches(' ').ends_with(['(', '=']) && is_word_end;
                is_word_start && !before.ends_with('.') && (is_called || may_be_passed && is_passed)
            }
            Self::PathPart => !follows_word && !before.ends_with([')', ']', '?']) && is_word_end,
            Self::QuotedModule => is_quoted_import(before, after),
            Self::Member { starts_word, ends_word } => {
                let before = if starts_word { before } else { before.trim_end_matches(is_name_character) };
                let before_spaces = before.trim_end();
                let rest = after.trim_start_matches(is_name_character).trim_start_matches(' ');
                let ends_item = rest.starts_with([',', '}', ':', ')', '\n', '\r']) || rest.starts_with("as ");
                let is_listed = before_spaces.ends_with(['{', ',', '(']) && ends_item;
                let is_imported = is_listed || before_spaces.ends_with("import");
                (before.ends_with('.') || before.ends_with(QUOTES) || is_imported)
                    && (is_word_end || !ends_word)
            }
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether the text around a quoted name makes it an import, as in `require('fs/promises')` or `from "fs"`.
fn is_quoted_import(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let importer = before.strip_suffix('(').map_or(before, str::trim_end);
    let is_import = importer.ends_with("from") || names::is_import_function(last_word(importer));
    let name_ends = after.trim_start_matches("/promises").trim_start_matches("-extra").starts_with(QUOTES);
    is_import && name_ends
}

fn last_word(text: &str) -> &str {
    text.rsplit(|character| !is_name_character(character)).next().unwrap_or_default()
}

const QUOTES: [char; 3] = ['\'', '"', '`'];

/// A piece of text to search for.
#[derive(Clone, PartialEq)]
struct Term {
    text: String,
    position: Position,
}

impl Term {
    fn is_in(&self, code: &str) -> bool {
        memmem::find_iter(code.as_bytes(), &self.text).any(|start| self.fits_at(code, start))
    }

    fn fits_at(&self, code: &str, start: usize) -> bool {
        self.position.fits(&code[..start], &self.text, &code[start + self.text.len()..])
    }
}

/// The ways in which code can write a call that matches `pattern`. Each is a list of terms that must all be present,
/// with the rarest first.
fn spellings(language: Language, call: Call, pattern: &str) -> Vec<Vec<Term>> {
    let mut spellings = if pattern.contains(['.', '*']) {
        vec![fixed_text(pattern)]
    } else {
        let position = Position::Function { may_be_passed: call == Call::Evaluate };
        vec![vec![Term { text: pattern.to_owned(), position }]]
    };
    if language == Language::Compiled {
        // The reader takes Rust's `::` for a dot.
        spellings.push(fixed_text(&pattern.replace('.', "::")));
        return spellings;
    }
    // After `from os import system`, the module and the function stand apart.
    let module = pattern.split('.').next().unwrap_or_default().trim_matches('*');
    let function = pattern.rsplit_once('.').map_or("", |(_, function)| function);
    let position =
        Position::Member { starts_word: !function.starts_with('*'), ends_word: !function.ends_with('*') };
    let function = Term { text: function.trim_matches('*').to_owned(), position };
    if !module.is_empty() && !module.contains('*') {
        for import in imports_of(language, module) {
            spellings.push(if function.text.is_empty() {
                vec![import]
            } else {
                vec![import, function.clone()]
            });
        }
    }
    spellings
}

/// The ways to import a module after which its calls need not name it.
fn imports_of(language: Language, module: &str) -> Vec<Term> {
    let mut quoted = with_each_quote(&format!("'{module}"), Position::QuotedModule);
    if language == Language::JavaScript {
        quoted.extend(fixed_text(&format!("node:{module}")));
        return quoted;
    }
    let statements = [format!("from {module}"), format!("{module} as"), format!("import {module}.*")];
    statements.iter().flat_map(|statement| fixed_text(statement)).chain(quoted).collect()
}

/// The pieces of text between the wildcards of `pattern`, the longest first.
fn fixed_text(pattern: &str) -> Vec<Term> {
    let pieces: Vec<&str> = pattern.split('*').collect();
    let term = |(index, piece): (usize, &&str)| Term {
        text: (*piece).to_owned(),
        position: Position::Text { starts_word: index == 0, ends_word: index + 1 == pieces.len() },
    };
    let mut terms: Vec<Term> =
        pieces.iter().enumerate().filter(|(_, piece)| !piece.is_empty()).map(term).collect();
    terms.sort_by_key(|term| std::cmp::Reverse(term.text.len()));
    terms
}

/// The terms for `text`, one for each kind of quote if it has a `'`.
fn with_each_quote(text: &str, position: Position) -> Vec<Term> {
    let quotes = if text.contains('\'') { &QUOTES[..] } else { &QUOTES[..1] };
    let term = |quote: &char| Term { text: text.replace('\'', &quote.to_string()), position };
    quotes.iter().map(term).collect()
}

/// Each feature, with a list of terms that shows it if all are present.
fn evidence(language: Language) -> Vec<(Feature, Vec<Term>)> {
    let mut evidence = Vec::new();
    for (call, pattern) in names::patterns(language) {
        if let Some(feature) = feature_of(call) {
            evidence.extend(spellings(language, call, pattern).into_iter().map(|terms| (feature, terms)));
        }
    }
    for encoding in BUFFER_ENCODINGS {
        for quoted in with_each_quote(&format!("'{encoding}'"), Position::WORD_START) {
            evidence.push((Decodes, [vec![quoted], fixed_text(DECODING_BUFFER)].concat()));
        }
    }
    // The last word is enough, since code may take the name apart: `const { env } = process`.
    for name in ENVIRONMENTS {
        evidence.push((ReadsEnvironment, fixed_text(last_word(name))));
    }
    let arguments = ARGUMENTS.iter().flat_map(|(feature, texts)| texts.iter().map(|text| (*feature, *text)));
    for (feature, text) in arguments {
        evidence.extend(
            with_each_quote(text, Position::WORD_START).into_iter().map(|term| (feature, vec![term])),
        );
    }
    for agent in AGENTS {
        let folder = Term { text: agent.protection().folder.to_owned(), position: Position::PathPart };
        evidence.push((ProtectedFile, vec![folder]));
    }
    evidence
}

/// Finds the features of one language. One pass looks for the first term of every list, and the other terms of a list
/// are looked for only if its first is found, since they are often common words such as `get`.
struct Prefilter {
    first_terms: WordSearch,
    /// In the order of the patterns in `first_terms`.
    evidence: Vec<(Feature, Vec<Term>)>,
}

impl Prefilter {
    fn new(language: Language) -> Self {
        let evidence = evidence(language);
        let first_terms: Vec<&str> = evidence.iter().map(|(_, terms)| terms[0].text.as_str()).collect();
        Self { first_terms: WordSearch::new(&first_terms), evidence }
    }

    fn features_in(&self, code: &str) -> Vec<Feature> {
        let mut features = Vec::new();
        let mut is_checked = vec![false; self.evidence.len()];
        self.first_terms.search(code, |index, start| {
            let (feature, terms) = &self.evidence[index];
            if is_checked[index] || features.contains(feature) || !terms[0].fits_at(code, start) {
                return;
            }
            is_checked[index] = true;
            if terms[1..].iter().all(|term| term.is_in(code)) {
                features.push(*feature);
            }
        });
        features
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_in_the_tables_is_found_directly_and_through_an_import() {
        for language in [Language::Python, Language::JavaScript, Language::Compiled] {
            let prefilter = Prefilter::new(language);
            let mut checked = 0;
            for (call, pattern) in names::patterns(language) {
                let Some(feature) = feature_of(call) else { continue };
                let name = pattern.replace(".*.", ".x.").replace("fs.*", "fs.").replace('*', "x");
                let mut samples = vec![format!("{name}(a)")];
                if let Some((module, function)) = name.rsplit_once('.')
                    && pattern.split('.').next().is_some_and(|first| !first.contains('*'))
                {
                    match language {
                        Language::Python => samples.push(format!("from {module} import {function} as f")),
                        Language::JavaScript if !module.contains('.') => {
                            samples.push(format!("const {{ {function} }} = require('node:{module}')"));
                        }
                        _ => {}
                    }
                }
                for code in samples {
                    assert!(prefilter.features_in(&code).contains(&feature), "{language:?}: {code}");
                    checked += 1;
                }
            }
            assert!(checked > 0, "{language:?}");
        }
    }

    #[test]
    fn a_file_that_names_an_agents_folder_is_read() {
        for agent in AGENTS {
            let folder = agent.protection().folder;
            for path in
                [format!("'~/{folder}/a'"), format!("home, \"{folder}\""), format!("'cd\\n{folder}/a'")]
            {
                assert!(may_be_dangerous(Language::Python, &format!("open({path}, 'w')")), "{path}");
            }
        }
    }

    #[test]
    fn a_file_with_half_of_a_danger_is_skipped() {
        for (language, code) in [
            (Language::Python, "import subprocess\nsubprocess.run(['make'])"),
            (Language::Python, "import requests\nmodel.eval()\nrequests.get(url)"),
            (Language::JavaScript, "fetch(url); pattern.exec(text)"),
            (Language::JavaScript, "fetch(url, { mode: 'use-credentials' }); editor.cursor = view().cursor"),
            (Language::JavaScript, "fetch(url); throw Error('UNEXPECTED_TOKEN')"),
            (Language::Compiled, "// Install it with curl."),
        ] {
            assert!(!may_be_dangerous(language, code), "{code}");
        }
    }
}
