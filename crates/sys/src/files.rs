//! Paths, and files that only their owner can read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub use tempfile::TempDir;

use crate::platform::disk;
pub use crate::staged::{Staged, remove_staged};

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

/// A new folder under `parent` that is removed on drop.
pub fn private_temp_dir(parent: &Path) -> io::Result<TempDir> {
    builder(0o700).prefix("ccaudit-").tempdir_in(parent).map_err(|error| naming(parent, &error))
}

fn builder(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    disk::permissions(mode).map(|permissions| builder.permissions(permissions));
    builder
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    disk::private_dir().recursive(true).create(path).map_err(|error| naming(path, &error))
}

/// Opens a file for reading, unless it is a named pipe, a device or a folder: opening a pipe would wait for ever.
/// An error does not name the file.
pub fn open_regular(path: &Path) -> io::Result<std::fs::File> {
    require_regular(&path.metadata()?)?;
    std::fs::File::open(path)
}

/// Reads a whole regular file of at most `max_bytes`. An error does not name the file.
pub fn read_regular(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    require_regular(&metadata)?;
    if metadata.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The error for a file that is past a limit of some whole mebibytes.
pub fn too_large(max_bytes: u64) -> io::Error {
    let cause = format!("it is larger than the limit of {} MiB", max_bytes >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

fn require_regular(metadata: &std::fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Writes a new file that need not survive a crash.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = disk::private_file().write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).map_err(|error| naming(path, &error))
}

/// Replaces a file so that a reader sees the old content or the new, never a part.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace(path, bytes, &mut tempfile::Builder::new(), None)
}

/// As [`replace_private`], for content that is too large to hold in memory.
pub fn replace_private_with(
    path: &Path,
    write: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace_with(path, write, &mut tempfile::Builder::new(), None)
}

/// Replaces a file of the user's in the same way. It keeps its mode, and a link to it stays a link.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = real_path(path);
    fs_err::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let mode = path.metadata().ok().map(|old| old.permissions());
    if mode.as_ref().is_some_and(Permissions::readonly) {
        return Err(naming(&path, &io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    replace(&path, bytes, &mut builder(if mode.is_some() { 0o600 } else { 0o666 }), mode)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    builder: &mut tempfile::Builder,
    mode: Option<Permissions>,
) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes), builder, mode)
}

fn replace_with(
    path: &Path,
    write_content: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
    builder: &mut tempfile::Builder,
    mode: Option<Permissions>,
) -> io::Result<()> {
    let write = || {
        // A kill leaves it behind, so its name says whose it is.
        let mut file = builder
            .prefix(".ccaudit-")
            .suffix(".tmp")
            .tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        write_content(file.as_file_mut())?;
        mode.map(|mode| file.as_file().set_permissions(mode)).transpose()?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| naming(path, &error))
}

pub(crate) fn naming(path: &Path, error: &io::Error) -> io::Error {
    // tempfile adds the temporary name, which means nothing to a user.
    let message = error.to_string();
    let cause = message.split(" at path \"").next().unwrap_or_default();
    io::Error::new(error.kind(), format!("cannot write `{}`: {cause}", path.display()))
}

/// Bounds a cache, by removing the files that were written first.
pub fn keep_newest(folder: &Path, count: usize) {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    if files.len() > count {
        files.sort_by_cached_key(|file| age(file));
        files[count..].iter().for_each(|file| _ = std::fs::remove_file(file));
    }
}

/// Whether a stamp or a cached result was written within `lifetime` of now. One that a wrong clock dated far in the
/// future is not fresh, or it would never expire.
pub fn is_fresh(path: &Path, lifetime: Duration) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < lifetime)
}

/// The time since a file was last written. It is zero for a date in the future, so that a clock which was set back
/// gets nothing deleted. Use [`is_fresh`] for stamps and caches.
pub fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Gives a mark the present time. It is made, with its folder, if need be.
pub fn touch(path: &Path) -> io::Result<()> {
    match disk::touch(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
            open_private(path).map(drop)
        }
        other => other,
    }
}

/// Of a file or a folder.
pub fn sync(path: &Path) -> io::Result<()> {
    disk::sync(path).map_err(|error| naming(path, &error))
}

/// Syncs files or folders, which may lie on different disks.
pub fn sync_anywhere(paths: &[PathBuf]) -> io::Result<()> {
    let mut by_disk: BTreeMap<u64, Vec<PathBuf>> = BTreeMap::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| naming(path, &error))?;
        by_disk.entry(disk::device_of(&metadata)).or_default().push(path.clone());
    }
    by_disk.values().try_for_each(|paths| sync_all(&paths[0], &paths[1..]))
}

/// Syncs a folder or a file, and some files on the same disk.
pub fn sync_all(folder: &Path, files: &[PathBuf]) -> io::Result<()> {
    // One call for the whole disk also waits for other programs' writes, so it pays only for many files.
    if files.len() > 64
        && let Some(result) = disk::sync_file_system(folder)
    {
        return result.map_err(|error| naming(folder, &error));
    }
    // A disk serves syncs that wait at the same time with one flush.
    let sync_each = |files: &[PathBuf]| files.iter().try_for_each(|file| sync(file));
    std::thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(16).max(1));
        let threads: Vec<_> = shares
            .map(|share| (share, std::thread::Builder::new().spawn_scoped(scope, move || sync_each(share))))
            .collect();
        sync(folder)?;
        threads.into_iter().try_for_each(|(share, thread)| {
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| sync_each(share))
        })
    })
}

/// The permission bits, as `chmod` takes them.
pub fn mode_of(metadata: &std::fs::Metadata) -> u32 {
    disk::mode_of(metadata)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    disk::set_mode(path, mode).map_err(|error| naming(path, &error))
}

/// Makes a symbolic link at `path`.
pub fn make_link(target: &Path, path: &Path) -> io::Result<()> {
    disk::make_link(target, path).map_err(|error| naming(path, &error))
}

/// Does `work`, which removes or replaces the file at `path`. Windows refuses both while the file is read-only.
pub fn despite_read_only(path: &Path, work: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let refusal = match work() {
        Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied => error,
        other => return other,
    };
    let read_only = path.symlink_metadata().ok().filter(|it| it.is_file() && it.permissions().readonly());
    let Some(metadata) = read_only else { return Err(refusal) };
    set_mode(path, 0o600)?;
    work().inspect_err(|_| _ = set_mode(path, mode_of(&metadata)))
}

/// Sets the time of modification, also of a read-only file.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    disk::open_for_times(path)?.set_modified(time)
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Waits for the lock, which lasts until the file is dropped or the process ends.
pub fn lock(path: &Path) -> io::Result<std::fs::File> {
    let file = open_private(path)?;
    file.lock().map(|()| file).map_err(|error| naming(path, &error))
}

/// As [`lock`], but gives up after `patience`.
pub fn lock_within(path: &Path, patience: Duration) -> io::Result<std::fs::File> {
    let (file, began) = (open_private(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(naming(path, &error)),
            Err(TryLockError::WouldBlock) if began.elapsed() > patience => {
                let cause = format!("another process has held `{}` for too long", path.display());
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// For appending and reading, and made if need be.
pub fn open_private(path: &Path) -> io::Result<std::fs::File> {
    let open = || {
        let file = disk::private_file().read(true).append(true).create(true).open(path)?;
        require_regular(&file.metadata()?)?;
        Ok(file)
    };
    open().map_err(|error| naming(path, &error))
}

/// Writes a script that only its owner can read and run.
pub fn write_program(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace(path, bytes, &mut tempfile::Builder::new(), disk::permissions(0o700))
}

/// Replaces a program, even one that is running. The copy has the original's time.
pub fn copy_program(original: &Path, copy: &Path) -> io::Result<()> {
    create_private_dir(copy.parent().unwrap_or(Path::new(".")))?;
    let fresh = copy.with_added_extension("new");
    replace(&fresh, &fs_err::read(original)?, &mut tempfile::Builder::new(), disk::permissions(0o755))?;
    fs_err::OpenOptions::new()
        .write(true)
        .open(&fresh)?
        .file()
        .set_modified(fs_err::metadata(original)?.modified()?)?;
    disk::replace_program(&fresh, copy).map_err(|error| naming(copy, &error))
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

/// The way back, on Windows.
pub fn native_form(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
            format!("{}:/{}", char::from(*drive), path.get(3..).unwrap_or_default()).into()
        }
        _ => path.into(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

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
