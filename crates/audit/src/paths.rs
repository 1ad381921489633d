//! The files that a check is about, by its `paths`.

use std::ffi::OsStr;
use std::path::Path;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Globs from the project's root, which read as in `.gitignore`.
#[derive(Clone, Debug)]
pub struct Paths {
    pub written: Vec<String>,
    /// Two globs for each written one: the first matches inside a folder, and the second matches a file.
    globs: GlobSet,
    /// Each glob as a whole path from the root, such as `**/*.py` for `*.py`.
    patterns: Vec<String>,
}

impl Paths {
    /// Compiles the globs. An error has the index of the invalid one.
    pub(crate) fn new(written: Vec<String>) -> Result<Self, (usize, String)> {
        let (mut set, mut patterns) = (GlobSetBuilder::new(), Vec::new());
        for (index, text) in written.iter().enumerate() {
            let text = text.trim_start_matches('!').replace('\\', "/");
            let text = text.trim_end_matches('/');
            let pattern = match text.trim_start_matches("./").trim_start_matches('/') {
                inside if inside.split('/').any(|part| part == "..") => {
                    return Err((
                        index,
                        "it leads out of the project's root, where these globs start".to_owned(),
                    ));
                }
                "" | "." => "**".to_owned(),
                anchored if text.contains('/') => anchored.to_owned(),
                name => format!("**/{name}"),
            };
            patterns.push(pattern.clone());
            for pattern in [format!("{pattern}/**"), pattern] {
                let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
                set.add(glob.map_err(|error| (index, error.kind().to_string()))?);
            }
        }
        Ok(Self { globs: set.build().map_err(|error| (0, error.kind().to_string()))?, written, patterns })
    }

    /// Whether the globs match `path`. Both `path` and `root_prefix` start at the top of the work tree.
    pub(crate) fn covers(&self, root_prefix: &str, path: &[u8]) -> bool {
        let Some(path) = path.strip_prefix(root_prefix.as_bytes()).map(ByteSlice::to_path_lossy) else {
            return false;
        };
        let is_exclusion = |text: &String| text.starts_with('!');
        let last = self.globs.matches(path).last().map(|index| !is_exclusion(&self.written[index / 2]));
        last.unwrap_or_else(|| self.written.iter().all(is_exclusion))
    }

    /// The indexes of the globs that are no exclusions.
    pub(crate) fn inclusions(&self) -> Vec<usize> {
        (0..self.written.len()).filter(|&index| !self.written[index].starts_with('!')).collect()
    }

    /// Takes the globs that match a file out of `indexes`.
    pub(crate) fn drop_matching(&self, indexes: &mut Vec<usize>, file: &Path) {
        for matching in self.globs.matches(file) {
            indexes.retain(|index| *index != matching / 2);
        }
    }

    /// False only if no file in a folder, or below it, can be covered.
    pub(crate) fn may_cover_inside(&self, folder: &Path) -> bool {
        let inclusions = self.inclusions();
        let last_exclusion = self
            .globs
            .matches(folder)
            .into_iter()
            .map(|index| index / 2)
            .rfind(|index| !inclusions.contains(index));
        let may_lead_there = |index: &usize| {
            let fixed =
                self.patterns[*index].split('/').take_while(|part| !part.contains(['*', '?', '[', '{']));
            fixed.zip(folder).all(|(part, name)| name == part)
        };
        inclusions.is_empty() && last_exclusion.is_none()
            || inclusions.iter().filter(|index| Some(**index) > last_exclusion).any(may_lead_there)
    }

    /// Whether a glob has this name as one of its parts.
    pub(crate) fn names_literally(&self, name: &OsStr) -> bool {
        self.inclusions().into_iter().any(|index| self.patterns[index].split('/').any(|part| name == part))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn globs_read_as_in_gitignore() {
        let files = ["a.py", "src/a.py", "src/deep/a.rs", "docs/src/a.md"];
        for (globs, covered) in [
            ("*.py", "a.py src/a.py"),
            ("/*.py", "a.py"),
            ("./src/", "src/a.py src/deep/a.rs"),
            ("src", "src/a.py src/deep/a.rs docs/src/a.md"),
            ("src/*.{py,rs}", "src/a.py"),
            (r"src\**\*.rs", "src/deep/a.rs"),
            ("src/** !*.rs", "src/a.py"),
            ("!src", "a.py"),
            ("src/** !src/deep/ *.rs", "src/a.py src/deep/a.rs"),
        ] {
            let paths = super::Paths::new(globs.split(' ').map(str::to_owned).collect()).unwrap();
            let found: Vec<_> = files
                .into_iter()
                .filter(|file| paths.covers("app/", format!("app/{file}").as_bytes()))
                .collect();
            assert_eq!(found.join(" "), covered, "{globs}");
        }
    }
}
