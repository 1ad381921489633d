//! Resolves links in paths, and converts between the forms of a Windows path.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use crate::platform::disk;

/// Resolves links in the part of the path that exists, and a last link that leads nowhere yet.
pub fn real_path(path: &Path) -> PathBuf {
    // The usual case takes one system call, where resolving takes one for each part of the path.
    if path.is_absolute()
        && !path.components().any(|part| part == Component::ParentDir)
        && disk::is_free_of_links(path)
    {
        return path.components().collect();
    }
    resolve_links(path)
}

fn resolve_links(path: &Path) -> PathBuf {
    let resolved = path.ancestors().take(256).find_map(|base| {
        let rest = path.strip_prefix(base).ok()?;
        Some(dunce::canonicalize(base).ok()?.components().chain(rest.components()).collect())
    });
    let path: PathBuf = resolved.unwrap_or_else(|| path.to_owned());
    path.read_link().ok().and_then(|target| Some(path.parent()?.join(target))).unwrap_or(path)
}

/// A path as Git Bash and Claude Code's rules spell it: `C:\Users` is `/c/Users`. Any other stays as it is.
pub fn posix_form(path: &str) -> Cow<'_, str> {
    match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}{}", char::from(drive.to_ascii_lowercase()), path[2..].replace('\\', "/")).into()
        }
        [b'\\', b'\\', ..] => path.replace('\\', "/").into(),
        _ => path.into(),
    }
}

/// The reverse of [`posix_form`], on Windows.
pub fn native_form(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
            format!("{}:/{}", char::from(*drive), path.get(3..).unwrap_or_default()).into()
        }
        _ => path.into(),
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::make_link;

    #[test]
    fn the_shortcut_for_a_path_without_links_agrees_with_resolving() {
        let folder = tempfile::tempdir().unwrap();
        let top = resolve_links(folder.path());
        std::fs::create_dir(top.join("dir")).unwrap();
        std::fs::write(top.join("file"), "").unwrap();
        for (target, link) in
            [("dir", "to-dir"), ("file", "to-file"), ("gone", "to-nothing"), ("loop", "loop")]
        {
            make_link(Path::new(target), &top.join(link)).unwrap();
        }
        let parts = ["dir", "file", "gone", "to-dir", "to-file", "to-nothing", "loop", ".", "..", ""];
        for first in parts {
            for second in parts {
                for path in [top.join(first).join(second), top.join(first).join(second).join("dir")] {
                    assert_eq!(real_path(&path).as_os_str(), resolve_links(&path), "{path:?}");
                }
            }
        }
        assert_eq!(real_path(&top.join("to-dir/new")), top.join("dir/new"));
    }
}
