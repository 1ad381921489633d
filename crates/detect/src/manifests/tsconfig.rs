//! Reads `tsconfig.json`.

use crate::paths;
use crate::project::Project;

const MAX_EXTENDS: usize = 8;

/// The file that `tsc -p` reads for a path, which may name a folder.
pub(crate) fn file(folder: &str, path: &str) -> String {
    let path = paths::join(folder, path);
    if path.ends_with(".json") { path } else { paths::join(&path, "tsconfig.json") }
}

/// Whether a compiler option is on, here or in a file of the project that this one extends.
pub(crate) fn is_on(project: &Project, file: &str, option: &str) -> bool {
    let base = |file: &String| {
        let name =
            project.tree("", file).get("extends").texts().pop().filter(|path| path.starts_with('.'))?;
        Some(paths::join(paths::parent(file), &format!("{}.json", name.trim_end_matches(".json"))))
    };
    std::iter::successors(Some(file.to_owned()), base)
        .take(MAX_EXTENDS)
        .map(|file| project.tree("", &file).at(&["compilerOptions", option]))
        .find(|value| value.exists())
        .is_some_and(|value| value.is_true())
}

/// The references of a file that has no sources of its own. Without `--build`, `tsc` checks nothing there.
pub(crate) fn only_references(project: &Project, file: &str) -> Option<Vec<String>> {
    let config = project.tree("", file);
    let (files, include) = (config.get("files"), config.get("include"));
    let is_empty =
        (files.exists() || include.exists()) && files.items().is_empty() && include.items().is_empty();
    is_empty
        .then(|| config.get("references").items().iter().flat_map(|tree| tree.get("path").texts()).collect())
}
