//! The files that a check is about, by its `paths`.

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Globs from the project's root, which read as in `.gitignore`.
#[derive(Clone, Debug)]
pub struct Paths {
    pub written: Vec<String>,
    /// Two for each that is written: for a folder, and for a file.
    globs: GlobSet,
}

impl Paths {
    /// An error has the index of the glob at fault.
    pub(crate) fn new(written: Vec<String>) -> Result<Self, (usize, String)> {
        let mut set = GlobSetBuilder::new();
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
            for pattern in [format!("{pattern}/**"), pattern] {
                let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
                set.add(glob.map_err(|error| (index, error.kind().to_string()))?);
            }
        }
        Ok(Self { globs: set.build().map_err(|error| (0, error.kind().to_string()))?, written })
    }

    /// `path` and `root_prefix` start at the top of the work tree.
    pub(crate) fn covers(&self, root_prefix: &str, path: &[u8]) -> bool {
        let Some(path) = path.strip_prefix(root_prefix.as_bytes()).map(ByteSlice::to_path_lossy) else {
            return false;
        };
        let is_exclusion = |text: &String| text.starts_with('!');
        let last = self.globs.matches(path).last().map(|index| !is_exclusion(&self.written[index / 2]));
        last.unwrap_or_else(|| self.written.iter().all(is_exclusion))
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
            let found: Vec<_> =
                files.into_iter().filter(|it| paths.covers("app/", format!("app/{it}").as_bytes())).collect();
            assert_eq!(found.join(" "), covered, "{globs}");
        }
    }
}
