//! Finds files that the agent's commits refer to but do not hold. The checks see such a file and pass, while a
//! fresh clone is broken.

use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;
use ccaudit_git::{Base, Change, Result, Tree, TreePath, read_text};

const MAX_FILES: usize = 500;
const MAX_FOUND: usize = 20;

/// Files whose code is imported by a name without the extension.
const MODULES: [&str; 24] = [
    "py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "rs", "rb", "lua",
    "go", "ex", "hs", "ml", "pm", "scss", "less", "elm", "nim",
];
/// Files that are named after the class in them, which other code uses with no import.
const CLASSES: [&str; 7] = ["java", "kt", "scala", "cs", "swift", "php", "groovy"];
/// A file with one of these names is imported by the name of its folder.
const FOLDER_MODULES: [&str; 4] = ["__init__", "index", "mod", "init"];
const IMPORT_WORDS: [&str; 9] =
    ["import", "from", "require", "require_relative", "mod", "use", "include", "alias", "open"];
/// Extensions of files that mention other files without depending on them.
const PROSE: [&str; 6] = ["md", "rst", "txt", "adoc", "log", "lock"];

/// An uncommitted file that a committed one refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NeededFile {
    pub path: String,
    pub needed_by: String,
}

/// `committed` holds the files that the agent's commits changed.
pub(super) fn find(tree: &Tree, committed: &BTreeSet<&TreePath>) -> Result<Vec<NeededFile>> {
    if committed.is_empty() {
        return Ok(Vec::new());
    }
    let changes = tree.changes(Base::committed(tree, None)?)?;
    let new_files = changes.files.iter().filter(|change| change.before.is_none()).take(MAX_FILES);
    let mut unclaimed: Vec<String> = new_files.map(|change| change.path.to_string()).collect();
    let mut found = Vec::new();
    for path in committed.iter().take(MAX_FILES) {
        if unclaimed.is_empty() || found.len() >= MAX_FOUND {
            break;
        }
        let in_commit = match changes.get(&path.0) {
            Some(Change { before: None, .. }) => None,
            Some(change) => changes.earlier_texts(tree, &[change]).next().flatten(),
            None => read_text(&tree.top.join(path.0.to_path_lossy())),
        };
        let (Some(text), needed_by) = (in_commit, path.to_string()) else { continue };
        let needed = unclaimed.extract_if(.., |file| needs(Path::new(&needed_by), &text, Path::new(file)));
        found.extend(needed.map(|path| NeededFile { path, needed_by: needed_by.clone() }));
    }
    found.truncate(MAX_FOUND);
    Ok(found)
}

/// Whether the file `user`, whose content is `text`, seems to depend on `file`.
fn needs(user: &Path, text: &str, file: &Path) -> bool {
    let (name, stem, extension) = (part(file.file_name()), part(file.file_stem()), part(file.extension()));
    if PROSE.contains(&part(user.extension())) || part(user.file_name()).ends_with("ignore") {
        return false;
    }
    if has_word(text, name) && (name.contains('.') || text.contains(&format!("/{name}"))) {
        return true;
    }
    if CLASSES.contains(&extension) {
        return has_word(text, stem);
    }
    if !MODULES.contains(&extension) || !MODULES.contains(&part(user.extension())) {
        return false;
    }
    // Go compiles all the files of a folder together, and imports the folder.
    let is_go = extension == "go";
    if is_go && stem.ends_with("_test") {
        return false;
    } else if is_go && file.parent() == user.parent() {
        return part(user.extension()) == "go";
    }
    let folder = part(file.parent().and_then(Path::file_name));
    let module = if is_go || FOLDER_MODULES.contains(&stem) { folder } else { stem };
    text.lines().any(|line| has_word(line, module) && is_import(line, module))
}

/// One item of an import that spans lines counts too.
fn is_import(line: &str, module: &str) -> bool {
    let line = line.trim();
    let is_comment = ["# ", "//", "/*", "*", "--"].iter().any(|start| line.starts_with(start));
    let is_item = line.trim_end_matches(',') == module || line.ends_with(&format!("/{module}\""));
    !is_comment && (is_item || IMPORT_WORDS.iter().any(|word| has_word(line, word)))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let stands_alone = |(start, _)| {
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    };
    !word.is_empty() && text.match_indices(word).any(stands_alone)
}

fn part(name: Option<&std::ffi::OsStr>) -> &str {
    name.and_then(|name| name.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_needed_where_code_refers_to_it() {
        for (user, text, file, is_needed) in [
            ("app.py", "from pkg.helper import x", "pkg/helper.py", true),
            ("app.py", "from pkg import (\n    helper,\n)", "pkg/helper.py", true),
            ("app.py", "import pkg", "pkg/__init__.py", true),
            ("app.py", "open('data/rates.json')", "data/rates.json", true),
            ("a.ts", "import {\n x,\n} from './date-utils';", "date-utils.ts", true),
            ("a.js", "const x = require('./lib')", "lib/index.js", true),
            ("src/lib.rs", "pub mod parser;", "src/parser.rs", true),
            ("a.c", "#include \"util.h\"", "util.h", true),
            ("run.sh", "./scripts/deploy --now", "scripts/deploy", true),
            ("A.java", "new Helper().run();", "Helper.java", true),
            ("cmd/main.go", "func main() { run() }", "cmd/run.go", true),
            ("main.go", "import (\n\t\"example.com/m/store\"\n)", "store/db.go", true),
            ("cmd/main.go", "func main() {}", "cmd/main_test.go", false),
            ("app.py", "import logging\nlogger.debug('x')", "debug.py", false),
            ("app.py", "import helpers", "helper.py", false),
            ("app.py", "# import scratch later", "scratch.py", false),
            ("app.py", "notes = []", "notes.txt", false),
            ("app.py", "out = 1", "out", false),
            ("README.md", "See plan.py", "plan.py", false),
            (".dockerignore", "plan.py", "plan.py", false),
        ] {
            assert_eq!(needs(Path::new(user), text, Path::new(file)), is_needed, "{text} and {file}");
        }
    }
}
