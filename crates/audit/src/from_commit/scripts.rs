//! What a commit's checks reach for, as far as their text shows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_config::{Problem, Source, read_bytes};
use ccaudit_git::StoredFile;

use crate::LoadedAudit;
use crate::plan::Check;
use crate::project::CommitCopy;

/// With one of these, a script may work out the project's folder from its own.
const FINDS_OWN_PLACE: [&str; 9] =
    ["/..", "$0", "${0", "BASH_SOURCE", "dirname", "AUDIT_DIR%", "__file__", "__dir__", "import.meta"];
const SETTINGS: &str = ".ccaudit/settings.json";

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
    pub(super) fn may_leave_their_folder(&self, audit: &LoadedAudit) -> bool {
        let judge = Path::new(&audit.settings.judge_command()[0]);
        judge.starts_with(&self.copy.top)
            || audit.plan.checks.iter().any(|check| check.cwd.starts_with(&self.copy.top))
            || self.texts.iter().any(|text| FINDS_OWN_PLACE.iter().any(|word| text.contains(word)))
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
                let path = &path[path.find(".ccaudit").unwrap_or_default()..];
                // A folder on the way may have become a link.
                named.iter().any(|named| path.starts_with(named) || Path::new(named).starts_with(path))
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

    /// A judge's guard reads the working tree's settings, and a new private path would hide a file from the judge.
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

/// The whole text, if the file is no plain JSON.
fn guard_section(file: &Path) -> Option<serde_json::Value> {
    let text = Source::read(file).ok()?.text;
    match serde_json::from_str::<serde_json::Value>(&text) {
        Ok(settings) => {
            let guard = settings.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case("guard"));
            guard.map(|(_, section)| section.clone())
        }
        Err(_) => Some(text.into()),
    }
}

fn with_helpers(check: &Check, helpers: &[PathBuf]) -> String {
    let without_comments = |text: &str| -> String {
        text.lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .flat_map(|line| [line, "\n"])
            .collect()
    };
    let (mut all, mut seen) = (String::new(), BTreeSet::new());
    let mut pending = vec![without_comments(&check.script())];
    while let Some(text) = pending.pop() {
        let words: BTreeSet<&str> =
            text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).collect();
        for helper in helpers {
            // By its stem, as an `import` names it. The audit's own data quotes paths that it never opens.
            let name = helper.file_name().unwrap_or_default().to_string_lossy();
            let is_data =
                ["yaml", "json", "md"].iter().any(|it| helper.extension().is_some_and(|own| own == *it));
            if !is_data
                && name.split('.').find(|it| !it.is_empty()).is_some_and(|stem| words.contains(stem))
                && seen.insert(helper)
            {
                pending.push(without_comments(&read_bytes(helper).unwrap_or_default().to_str_lossy()));
            }
        }
        all += &text;
    }
    all
}

/// The paths into a `.ccaudit` outside `copy` that a script spells out, each from that name up to a variable or a
/// wildcard. The folder itself is mostly named to leave it out of a search, so it counts only where a path is built on it.
fn audit_paths_in<'a>(text: &'a str, copy: &Path) -> Vec<&'a str> {
    let copy = copy.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let mut paths = Vec::new();
    for (start, _) in text.match_indices(".ccaudit") {
        let (before, rest) = text.split_at(start);
        let end = rest.find(|it: char| it.is_whitespace() || "\"'`;&|()<>$*?[{},:".contains(it));
        let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
        let mut words = before.rsplit(|it: char| it.is_whitespace() || ";&|".contains(it));
        let (word, previous) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_assigned = word.contains('=') && word.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let is_built_on =
            is_assigned || after.starts_with('$') || previous.ends_with("cd") || previous == "pushd";
        let is_whole_folder = [".ccaudit", ".ccaudit/audits"].contains(&path.trim_end_matches('/'));
        if !word.contains(&copy) && (is_built_on || !is_whole_folder) {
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
            (". /copy/.ccaudit/lib.sh", &[]),
            ("for f in .ccaudit/lib/*.sh", &[".ccaudit/lib/"]),
            ("grep -r x --exclude-dir=.ccaudit . ':!.ccaudit/*' ':!.ccaudit/audits/'", &[]),
        ] {
            assert_eq!(super::audit_paths_in(script, "/copy".as_ref()), paths, "{script}");
        }
    }
}
