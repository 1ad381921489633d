//! Applies the secret and content rules to files.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;

use anyhow::bail;
use bstr::ByteSlice;
use ccaudit_audit::examples::is_in_failing_example;
use ccaudit_guard::{Coverage, FileScanner, ScannedFile};
use ignore::{WalkBuilder, WalkState};

use crate::commands::exit_code;
use crate::folders;
use crate::guard_setup::GuardSetup;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_error, print_warning, to_stderr};

const MAX_FILE_MIB: u64 = 128;
/// Like git, treat a file as binary if it has a NUL within this many bytes.
const SNIFFED_BYTES: u64 = 8000;

const PARTLY_CHECKED: &str = "is past the guard's limits, so only a part of its code was checked";

/// A file, a line number and a message.
type Hit = (PathBuf, usize, String);

pub(super) fn execute(paths: &[PathBuf]) -> anyhow::Result<ExitCode> {
    let (setup, here) = (GuardSetup::here()?, folders::current()?);
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_err()) {
        bail!(
            "there is no file or folder `{}`; name one, or none to scan the current folder",
            path.display()
        );
    }
    let first = paths.first().map_or(Path::new("."), PathBuf::as_path);
    let mut walk = WalkBuilder::new(first);
    // Skip the ignore files of parent folders if they would hide the whole folder that the user named.
    walk.parents(
        !first.is_dir() || ccaudit_git::WorkTree::owning(&ccaudit_sys::files::real_path(first)).is_some(),
    );
    for path in paths.iter().skip(1) {
        walk.add(path);
    }
    walk.hidden(false).require_git(false);
    let roots: Vec<&Path> = paths.iter().skip(1).map(PathBuf::as_path).chain([first]).collect();
    let ignore_errors = ccaudit_git::filter_walk(&mut walk, &roots, &[], |entry| entry.file_name() != ".git");
    if let Ok(error) = ignore_errors.try_recv() {
        bail!(error);
    }

    let (sender, results) = mpsc::channel();
    walk.build_parallel().run(|| {
        let (sender, here, mut buffer) = (sender.clone(), &here, Vec::new());
        let scanner = FileScanner::new(setup.guard());
        Box::new(move |entry| {
            let result = match entry {
                Ok(entry) if is_in_failing_example(&here.join(entry.path())) => return WalkState::Skip,
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    scan(entry.path(), here, &scanner, &mut buffer)
                        .map(|scanned| (entry.path().to_owned(), scanned))
                        .map_err(|error| format!("cannot scan `{}`: {error}", entry.path().display()))
                }
                Ok(_) => return WalkState::Continue,
                Err(error) => Err(error.to_string()),
            };
            let _ = sender.send(result);
            WalkState::Continue
        })
    });
    drop(sender);

    let (mut files, mut hits, mut warnings, mut errors) = (0, Vec::new(), Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok((path, ScannedFile { findings, coverage })) => {
                let path = path.strip_prefix(".").unwrap_or(&path);
                files += 1;
                hits.extend(findings.into_iter().map(|(line, message)| (path.to_owned(), line, message)));
                match coverage {
                    Coverage::Whole => {}
                    Coverage::PartialOfGenerated => {
                        warnings.push(format!("`{}` {PARTLY_CHECKED}; it is generated code", path.display()));
                    }
                    Coverage::Partial => errors.push(format!(
                        "`{}` {PARTLY_CHECKED}; split it, or list it in `.gitignore` to skip it",
                        path.display()
                    )),
                }
            }
            Err(error) => errors.push(error),
        }
    }
    errors.extend(ignore_errors.try_iter().map(|error| format!("cannot scan a folder: {error}")));
    hits.sort();
    hits.dedup();
    warnings.sort();
    errors.sort();
    let line =
        |(path, line, message): &Hit| printable_line(&format!("{}:{line}: {message}", path.display())) + "\n";
    Stdout::print_all(&hits.iter().map(line).collect::<String>())?;
    for warning in &warnings {
        print_warning(warning);
    }
    for error in &errors {
        print_error(error);
    }
    to_stderr(&format!("{} in {}\n", count(hits.len(), "finding"), count(files, "file")));
    Ok(exit_code(hits.is_empty() && errors.is_empty()))
}

fn scan(path: &Path, here: &Path, scanner: &FileScanner, bytes: &mut Vec<u8>) -> io::Result<ScannedFile> {
    let absolute = here.join(path);
    let mut file = std::fs::File::open(path)?;
    bytes.clear();
    file.by_ref().take(SNIFFED_BYTES).read_to_end(bytes)?;
    if bytes.find_byte(0).is_some() {
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            print_warning(&format!("{} is UTF-16 and was not scanned; save it as UTF-8", path.display()));
        }
        return Ok(ScannedFile { findings: Vec::new(), coverage: Coverage::Whole });
    } else if bytes.len() as u64 == SNIFFED_BYTES {
        if file.metadata()?.len() > MAX_FILE_MIB << 20 {
            return Err(io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")));
        }
        file.read_to_end(bytes)?;
    }
    Ok(scanner.scan(&ccaudit_guard::posix_path(&absolute), &bytes.to_str_lossy()))
}
