//! `cargo test` stops at the first test target that fails, and does not say whether any was left. The project's
//! files can tell, and if no later target holds a test, the run was whole.

use bstr::ByteSlice;
use ccaudit_git::{Tree, read_text};

use crate::Finding;

/// A manifest with one of these words may define targets outside the usual folders.
const OWN_TARGETS: [&str; 4] = ["[[test]]", "[[example]]", "[[bench]]", "members"];

/// Whether it is sure that no test was left to run after the target in which these findings' tests failed.
pub(super) fn was_last_with_tests(findings: &[Finding], tree: &Tree) -> bool {
    let Ok(snapshot) = tree.snapshot() else { return false };
    let paths: Vec<&str> = snapshot.files.iter().filter_map(|file| file.path.to_str().ok()).collect();
    let manifests: Vec<&str> =
        paths.iter().copied().filter(|path| path.rsplit('/').next() == Some("Cargo.toml")).collect();
    let mut targets = findings.iter().filter_map(|finding| Some(finding.test.as_ref()?.split_once(" > ")?.0));
    let (&[manifest], Some(failed)) = (&manifests[..], targets.next()) else { return false };
    if targets.any(|other| other != failed) {
        return false;
    }
    let package = manifest.trim_end_matches("Cargo.toml");
    let files = paths.iter().filter_map(|path| path.strip_prefix(package));
    let read = |file: &str| read_text(&tree.top.join(package).join(file));
    is_last(failed, files, read)
}

/// Cargo runs the library, the programs, the files in `tests/` by their names, and last the examples in docs.
fn is_last<'a>(
    failed: &str,
    mut files: impl Iterator<Item = &'a str>,
    read: impl Fn(&str) -> Option<String>,
) -> bool {
    let lacks = |file: &str, signs: &[&str]| {
        read(file).is_some_and(|text| !signs.iter().any(|sign| text.contains(sign)))
    };
    let is_library = failed == "src/lib.rs";
    let has_library = read("src/lib.rs").is_some();
    let is_done_or_empty = |file: &str| {
        if let Some(name) = file.strip_prefix("tests/") {
            let is_target = name.ends_with(".rs") && !name.contains('/') || name.ends_with("/main.rs");
            return !is_target || failed.starts_with("tests/") && file <= failed;
        } else if !file.starts_with("src/") || !file.ends_with(".rs") {
            return true;
        }
        let is_program = file == "src/main.rs" || file.starts_with("src/bin/");
        let is_later_program = is_program && file != failed && (is_library || failed.starts_with("src/"));
        // A program's tests may stand in any module that it declares.
        (!is_later_program || lacks(file, &["test", "mod "]))
            && (!has_library || read(file).is_some_and(|source| !has_doc_test(&source)))
    };
    let is_usual_target =
        failed.ends_with(".rs") && (failed.starts_with("src/") || failed.starts_with("tests/"));
    is_usual_target && lacks("Cargo.toml", &OWN_TARGETS) && files.all(is_done_or_empty)
}

/// Code in a doc comment is fenced or indented. Docs from elsewhere may hold some too.
fn has_doc_test(source: &str) -> bool {
    let is_code = |doc: &str| doc.contains("```") || doc.contains("~~~") || doc.starts_with("     ");
    let mut docs = source
        .lines()
        .map(str::trim_start)
        .filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
    docs.any(is_code) || ["/**", "/*!", "doc ="].iter().any(|sign| source.contains(sign))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_target_is_last_if_no_later_one_holds_a_test() {
        let example = "/// ```\n/// add(1);\n/// ```";
        for (failed, more, expected) in [
            ("src/lib.rs", &[][..], true),
            ("src/lib.rs", &[("src/main.rs", "fn main() {}"), ("tests/data/a.rs", "")], true),
            ("src/lib.rs", &[("src/main.rs", "#[test] fn t() {}")], false),
            ("src/lib.rs", &[("src/add.rs", example)], false),
            ("src/lib.rs", &[("tests/api.rs", "")], false),
            ("tests/b.rs", &[("tests/a.rs", ""), ("tests/b.rs", ""), ("src/main.rs", "#[test]")], true),
            ("tests/b.rs", &[("tests/b.rs", ""), ("tests/c/main.rs", "")], false),
            ("src/lib.rs", &[("Cargo.toml", "[[test]]")], false),
            ("--lib", &[], false),
        ] {
            let files: Vec<_> =
                more.iter().chain(&[("Cargo.toml", "[package]"), ("src/lib.rs", "/// Adds.")]).collect();
            let read = |name: &str| Some(files.iter().find(|file| file.0 == name)?.1.to_owned());
            assert_eq!(
                super::is_last(failed, files.iter().map(|file| file.0), read),
                expected,
                "{failed} {more:?}"
            );
        }
    }
}
