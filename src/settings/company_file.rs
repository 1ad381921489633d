//! The company's policy file. No environment variable can change its path, since that would let a user bypass it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ccaudit_config::{Problem, Source};

/// On Windows this is not in `ProgramData`, because any user may create a folder there.
const FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ccaudit"
} else if cfg!(windows) {
    r"C:\Program Files\ccaudit"
} else {
    "/etc/ccaudit"
};

pub(crate) fn folder() -> &'static Path {
    Path::new(FOLDER)
}

pub(crate) fn path() -> PathBuf {
    folder().join("settings.json")
}

/// Whether the policy folder exists. Without one, this single check is all that company policy costs a hook.
pub(crate) fn has_folder() -> bool {
    static HAS_FOLDER: LazyLock<bool> = LazyLock::new(|| may_exist(folder()));
    *HAS_FOLDER
}

/// `None` if there is no such file. It is read once, so that all jobs of a process follow the same policy.
pub(crate) fn source() -> Option<Result<Source, Problem>> {
    static TEXT: LazyLock<Option<Result<String, Problem>>> = LazyLock::new(|| {
        // If the folder is a file or a broken link, reading fails, and the policy counts as invalid.
        if !has_folder() || folder().is_dir() && !may_exist(&path()) {
            return None;
        }
        Some(Source::read(&path()).map(|source| source.text))
    });
    Some(TEXT.clone()?.map(|text| Source::new(&path(), &text)))
}

/// True unless the path is certainly missing. An unreadable folder or a broken link may hide a policy.
fn may_exist(path: &Path) -> bool {
    !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}
