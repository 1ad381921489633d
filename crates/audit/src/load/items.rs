//! Finds the files that a path or wildcard in `audit.yaml` stands for.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use ccaudit_config::nearest;
use ccaudit_sys::files::real_path;
use glob::Pattern;

use crate::project::{MANIFEST, has_extension, has_manifest, misnamed_manifests};

/// A message and its hint.
type Mistake = (String, String);

pub(super) struct Found {
    /// The path as found. A link is not resolved, because its own extension sets the kind of check.
    pub(super) path: PathBuf,
    /// The real path, which is the same for every link to one file.
    pub(super) identity: PathBuf,
    /// If the file has no frontmatter, it is a helper or a README and is skipped without an error.
    pub(super) may_be_helper: bool,
}

pub(super) enum Target {
    File(Found),
    Matches(Matches),
    Audit(PathBuf),
}

/// What a wildcard found, and where it looked.
pub(super) struct Matches {
    pub(super) files: Vec<Found>,
    pub(super) folders: Vec<PathBuf>,
    /// The wildcard's last part, which file names must match.
    pub(super) pattern: Pattern,
}

pub(super) fn is_readme(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("README.md"))
}

pub(super) fn looks_like_check(path: &Path) -> bool {
    has_extension(path, "sh") || has_extension(path, "md")
}

/// The possible checks in a folder whose path has no links, by name.
pub(super) fn discover(dir: &Path) -> io::Result<Vec<Found>> {
    let mut found = Vec::new();
    for item in std::fs::read_dir(dir)? {
        let item = item?;
        let (path, name, kind) = (item.path(), item.file_name(), item.file_type()?);
        let name = name.to_string_lossy();
        // macOS leaves `._x.sh` on foreign disks, and Emacs `.#x.sh` while a file is open.
        let is_editor_file = name.starts_with("._") || name.starts_with(".#");
        if looks_like_check(&path) && !is_editor_file && (kind.is_file() || !path.is_dir()) {
            let identity = if kind.is_symlink() { real_path(&path) } else { path.clone() };
            found.push(Found { may_be_helper: name.starts_with('_') || is_readme(&path), path, identity });
        }
    }
    found.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(found)
}

pub(super) fn resolve(audit_dir: &Path, written: &str) -> Result<Target, Mistake> {
    let path = audit_dir.join(written);
    if path.is_dir() {
        if has_manifest(&path) {
            return Ok(Target::Audit(real_path(&path)));
        }
        let hint = match misnamed_manifests(&path).first().and_then(|file| file.file_name()) {
            Some(name) => format!("rename its `{}` to `{MANIFEST}`", name.display()),
            None => format!("to take the checks in it, write \"{}/*\"", written.trim_end_matches('/')),
        };
        return Err((format!("`{written}` is a folder with no `{MANIFEST}`, so it is not an audit"), hint));
    }
    if let (Ok(_), Some(parent), Some(name)) = (path.symlink_metadata(), path.parent(), path.file_name()) {
        if !looks_like_check(&path) {
            let hint = "a check is a `.sh` or `.md` file; to include an audit, name its folder";
            return Err((format!("`{written}` is not a check"), hint.to_owned()));
        }
        return Ok(Target::File(Found {
            path: real_path(parent).join(name),
            identity: real_path(&path),
            may_be_helper: false,
        }));
    }
    if written.contains(['*', '?', '[']) {
        return expand(audit_dir, Path::new(written)).map(Target::Matches);
    }
    Err((format!("there is no file or audit `{written}`"), missing_hint(&path, written)))
}

/// A warning for a valid wildcard that probably does not do what was meant.
pub(super) fn wildcard_warning(written: &str, matched_nothing: bool) -> Option<Mistake> {
    if written.contains("**") {
        let hint = "write one `*/` for each level of folders";
        return Some((
            format!("`**` in `{written}` matches within one folder, as `*` does"),
            hint.to_owned(),
        ));
    }
    let hint = "a wildcard takes `.sh` and `.md` files, relative to this audit's folder";
    matched_nothing.then(|| (format!("`{written}` matches no check"), hint.to_owned()))
}

fn expand(audit_dir: &Path, written: &Path) -> Result<Matches, Mistake> {
    let mut folders = vec![audit_dir.to_owned()];
    for part in written.parent().into_iter().flat_map(Path::components) {
        let mut deeper = Vec::new();
        for folder in folders {
            let literal = folder.join(part);
            match part {
                Component::Normal(wildcard) if !literal.exists() => {
                    let wildcard = pattern(wildcard)?;
                    let items =
                        std::fs::read_dir(&folder).map_err(|error| unreadable(&folder, &error))?.flatten();
                    deeper.extend(
                        items
                            .filter(|item| wildcard.matches(&item.file_name().to_string_lossy()))
                            .map(|item| item.path()),
                    );
                }
                _ => deeper.push(literal),
            }
        }
        folders = deeper.iter().filter(|folder| folder.is_dir()).map(|folder| real_path(folder)).collect();
        folders.sort();
        folders.dedup();
    }
    let wildcard = pattern(written.file_name().unwrap_or_default())?;
    let mut found = Vec::new();
    for folder in &folders {
        found.extend(discover(folder).map_err(|error| unreadable(folder, &error))?);
    }
    found.retain(|file| wildcard.matches(&file.path.file_name().unwrap_or_default().to_string_lossy()));
    Ok(Matches { files: found, folders, pattern: wildcard })
}

fn pattern(part: &OsStr) -> Result<Pattern, Mistake> {
    let written = part.to_string_lossy();
    let mut text = written.replace("[^", "[!");
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    let hint = "close each `[` with `]`";
    Pattern::new(&text)
        .map_err(|error| (format!("`{written}` is not a valid wildcard: {}", error.msg), hint.to_owned()))
}

fn unreadable(folder: &Path, error: &io::Error) -> Mistake {
    (format!("cannot read `{}`: {error}", folder.display()), "check its permissions".to_owned())
}

fn missing_hint(path: &Path, written: &str) -> String {
    if written.contains('\\') {
        return "separate folders with `/` on every system".to_owned();
    }
    let items =
        path.parent().and_then(|folder| std::fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let names: Vec<String> = items.map(|item| item.file_name().to_string_lossy().into_owned()).collect();
    match nearest(&path.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str)) {
        Some(name) => format!("did you mean `{}`?", Path::new(written).with_file_name(name).display()),
        None if written.contains(' ') && !looks_like_check(path) => {
            format!("to run a command, write `- name: …` and below it `run: {written}`")
        }
        None => "paths are relative to this audit's folder, as in `../shared/lint.sh`".to_owned(),
    }
}
