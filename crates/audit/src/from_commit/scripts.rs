//! Finds the files that a commit's checks use, as far as their text shows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_config::{Problem, Source, read_bytes};
use ccaudit_git::StoredFile;

use crate::plan::Check;
use crate::project::{CommitCopy, MANIFEST, is_in_ccaudit_folder};
use crate::script_helpers::{programs_in, without_comments};
use crate::{LoadedAudit, baseline};

/// A script with one of these words may derive the project's folder from its own path.
const OWN_PATH_WORDS: [&str; 9] =
    ["/..", "$0", "${0", "BASH_SOURCE", "dirname", "AUDIT_DIR%", "__file__", "__dir__", "import.meta"];
const SETTINGS: &str = ".ccaudit/settings.json";
/// The files that ccaudit itself reads. They quote paths that no check opens.
const OWN_FILES: [&str; 3] = [MANIFEST, baseline::FILE, "settings.json"];
/// Parts of the options and statements that leave a folder out of a search.
const LEAVES_OUT: [&str; 9] =
    ["exclude", "ignore", "skip", "prune", "continue", " not in ", " -not ", " ! -", "grep -v"];

pub(super) struct Scripts<'a> {
    copy: &'a CommitCopy,
    /// For each check: its lines and those of the helpers that it names, without comment lines.
    texts: Vec<String>,
}

impl<'a> Scripts<'a> {
    pub(super) fn read(audit: &LoadedAudit, copy: &'a CommitCopy, audit_files: &[&StoredFile]) -> Self {
        let is_check = |path: &PathBuf| audit.plan.checks.iter().any(|check| check.file == *path);
        let helpers = audit_files.iter().map(|file| copy.top.join(&file.path));
        let is_example = |path: &PathBuf| {
            path.iter().skip_while(|part| *part != ".ccaudit").any(|part| part == crate::examples::FOLDER)
        };
        let helpers: Vec<PathBuf> = helpers.filter(|path| !is_example(path) && !is_check(path)).collect();
        Self { copy, texts: audit.plan.checks.iter().map(|check| with_helpers(check, &helpers)).collect() }
    }

    /// Whether anything may look for the project's files around the copy.
    pub(super) fn may_search_outside_audit(&self, audit: &LoadedAudit) -> bool {
        let judge = Path::new(&audit.settings.judge_command()[0]);
        judge.starts_with(&self.copy.top)
            || audit.plan.checks.iter().any(|check| check.cwd.starts_with(&self.copy.top))
            || self.texts.iter().any(|text| OWN_PATH_WORDS.iter().any(|word| text.contains(word)))
    }

    pub(super) fn name_audit_files(&self) -> bool {
        self.texts.iter().any(|text| !audit_paths_in(text, &self.copy.top).is_empty())
    }

    /// The checks that would still open one of these files of the working tree.
    pub(super) fn uses_of(&self, changed: &[String], audit: &LoadedAudit) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (check, text) in audit.plan.checks.iter().zip(&self.texts) {
            let named = audit_paths_in(text, &self.copy.top);
            let is_named = |path: &str| {
                if !is_in_ccaudit_folder(Path::new(path)) {
                    return may_run(text, Path::new(path), &self.copy.top);
                }
                let path = &path[path.find(".ccaudit").unwrap_or_default()..];
                // A script that searches the whole folder is after a helper, unless it names one of ccaudit's files.
                let name = path.rsplit('/').next().unwrap_or_default();
                let is_helper = !OWN_FILES.contains(&name) || text.contains(name);
                let mut named = named.iter().filter(|named| is_helper || !is_whole_folder(named));
                // A folder on the way may have become a link.
                named.any(|named| path.starts_with(named) || Path::new(named).starts_with(path))
            };
            if let Some(path) = changed.iter().find(|path| is_named(path)) {
                let message = format!(
                    "`{}` would use the working tree's `{path}`, which differs from that in {:.12}",
                    check.label, self.copy.commit
                );
                let hint =
                    "in that commit, reach a helper through `$CCAUDIT_AUDIT_DIR` or the script's own folder";
                problems.push(Problem::about(&check.file, message, hint));
            }
        }
        problems
    }

    /// Reports a change to `guard`. A judge's guard reads the working tree's settings, so a new private path would
    /// hide a file from the judge.
    pub(super) fn changed_guard_settings(&self, audit: &LoadedAudit) -> Vec<Problem> {
        if !audit.plan.checks.iter().any(Check::is_judged) {
            return Vec::new();
        }
        let folders = audit.project.dir.ancestors().take_while(|folder| folder.starts_with(&self.copy.top));
        let files = folders.map(|folder| folder.join(SETTINGS));
        let changed =
            files.filter(|file| guard_section(file) != guard_section(&audit.project.in_working_tree(file)));
        let message = format!(
            "`guard` differs from that in {:.12}, and it decides what a judge may read",
            self.copy.commit
        );
        let hint = "change `guard` in a commit of its own, which a person reviews";
        changed.map(|file| Problem::about(&file, &message, hint)).collect()
    }
}

/// The `guard` section of a settings file, or its whole text if it is not plain JSON.
fn guard_section(file: &Path) -> Option<serde_json::Value> {
    let text = Source::read(file).ok()?.text;
    if ccaudit_config::check_json_size(&text).is_err() {
        return Some(text.into());
    }
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(settings) => {
            let guard = settings.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case("guard"));
            guard.map(|(_, section)| section.clone())
        }
        Err(_) => Some(text.into()),
    }
}

fn with_helpers(check: &Check, helpers: &[PathBuf]) -> String {
    let (mut all, mut seen) = (String::new(), BTreeSet::new());
    let mut pending = vec![without_comments(&check.script())];
    while let Some(text) = pending.pop() {
        let words: BTreeSet<&str> =
            text.split(|character: char| !character.is_alphanumeric() && !"_-".contains(character)).collect();
        for helper in helpers {
            let name = helper.file_name().unwrap_or_default().to_string_lossy();
            let is_data = ["yaml", "json", "md"]
                .iter()
                .any(|ending| helper.extension().is_some_and(|own| own == *ending));
            let is_named = if is_data {
                !OWN_FILES.contains(&&*name) && text.contains(&format!("/{name}"))
            } else {
                // By its stem, as an `import` names it.
                name.split('.').find(|part| !part.is_empty()).is_some_and(|stem| words.contains(stem))
            };
            if is_named && seen.insert(helper) {
                pending.push(without_comments(&read_bytes(helper).unwrap_or_default().to_str_lossy()));
            }
        }
        all += &text;
    }
    all
}

/// Whether a script may run the working tree's `helper`, which lies outside `.ccaudit`, by a path that it puts together.
fn may_run(text: &str, helper: &Path, copy: &Path) -> bool {
    let copy = copy.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // A path into the copy is trusted, so it is replaced by a harmless command that ends the line.
    let outside_copy = |word| if str::contains(word, &copy) { "true\n" } else { word };
    let text: String = text.split_inclusive(char::is_whitespace).map(outside_copy).collect();
    let words: BTreeSet<&str> =
        text.split(|character: char| !character.is_alphanumeric() && !"_-.".contains(character)).collect();
    let is_written =
        |path: &Path| path.file_name().is_none_or(|name| words.contains(&*name.to_string_lossy()));
    let is_own_place = |start: &str| {
        OWN_PATH_WORDS
            .iter()
            .chain(&["CCAUDIT_AUDIT_DIR", "CCAUDIT_PROGRAM"])
            .any(|word| start.contains(word))
    };
    programs_in(&text).iter().filter(|program| !is_own_place(program.start)).any(|program| {
        // A variable or a `cd` must supply what the word leaves out, so the script has to name that folder too.
        let written_parts = program.path.iter().count();
        let left_out = helper.ancestors().nth(written_parts.max(1));
        (written_parts > 0 || !program.start.is_empty())
            && helper.ends_with(&program.path)
            && is_written(helper)
            && left_out.is_some_and(is_written)
    })
}

fn is_whole_folder(path: &str) -> bool {
    [".ccaudit", ".ccaudit/audits"].contains(&path.trim_end_matches('/'))
}

/// The paths into a `.ccaudit` outside `copy` that a script spells out, each from that name up to a variable or a
/// wildcard. The folder itself does not count where it is left out of a search, or where git is asked what changed in it.
fn audit_paths_in<'a>(text: &'a str, copy: &Path) -> Vec<&'a str> {
    let copy = copy.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut paths = Vec::new();
    for (start, _) in text.match_indices(".ccaudit") {
        let (before, rest) = text.split_at(start);
        let end = rest
            .find(|character: char| character.is_whitespace() || "\"'`;&|()<>$*?[{},:".contains(character));
        let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
        let mut words =
            before.rsplit(|character: char| character.is_whitespace() || ";&|".contains(character));
        let (word, previous) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_assigned = word.contains('=')
            && word.starts_with(|character: char| character.is_alphabetic() || character == '_');
        let goes_on = after
            .trim_start_matches(['"', '\'', '*', '/'])
            .starts_with(|character: char| character.is_alphanumeric() || "$._{".contains(character));
        let is_built_on = is_assigned || goes_on || previous.ends_with("cd") || previous == "pushd";
        let line_start = before.rsplit('\n').next().unwrap_or_default();
        let line = format!("{line_start}{}", rest.lines().next().unwrap_or_default()).to_lowercase();
        let is_left_out =
            LEAVES_OUT.iter().chain(&["git diff", "git status"]).any(|word| line.contains(word));
        let option = if word.starts_with('-') || previous.contains('=') { word } else { previous };
        let is_pattern = option.starts_with('-') && (option.contains("exclude") || option.contains("ignore"));
        let is_negated = word.contains('!') || word.contains(":^") || is_pattern;
        let counts = !is_whole_folder(path) || !is_negated && (is_built_on || !is_left_out);
        if !word.contains(&copy) && counts {
            paths.push(path);
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_counts_unless_it_only_leaves_the_folder_out() {
        for (script, paths) in [
            (". .ccaudit/lib.sh; run", &[".ccaudit/lib.sh"][..]),
            ("python3 \"$CCAUDIT_PROJECT_DIR/.ccaudit/audits/a/x.py\"", &[".ccaudit/audits/a/x.py"]),
            (
                "dir=$root/.ccaudit; cd .ccaudit/audits; . .ccaudit/$x",
                &[".ccaudit", ".ccaudit/audits", ".ccaudit/"],
            ),
            ("make -C .ccaudit; join('.ccaudit', 'a.txt')", &[".ccaudit", ".ccaudit"]),
            ("grep --exclude=x -f .ccaudit/*.txt \".ccaudit\"/a", &[".ccaudit/", ".ccaudit"]),
            ("find . -path ./.ccaudit -prune\nlint --ignore .ccaudit\ngit diff -- .ccaudit", &[]),
            ("flake8 --extend-exclude .ccaudit,.venv; lint --ignore-pattern '.ccaudit/*.js'", &[]),
            (". /copy/.ccaudit/lib.sh", &[]),
            ("for f in .ccaudit/lib/*.sh", &[".ccaudit/lib/"]),
            ("grep -r x --exclude-dir=.ccaudit . ':!.ccaudit/*' ':!.ccaudit/audits/'", &[]),
        ] {
            assert_eq!(super::audit_paths_in(script, "/copy".as_ref()), paths, "{script}");
        }
    }
}
