//! Makes Python import a worktree's code, although an editable install points at another checkout.
//!
//! `pip install -e .` records the main checkout's path in the virtual environment, so tests in a worktree that
//! share the environment import the main checkout. We put a `sitecustomize` module on PYTHONPATH, which turns
//! those imports to the worktree. That works for every installer, and wherever the environment is. A check that
//! keeps the module from loading is recognised by its text, and its pass is not trusted.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use ccaudit_sys::files::{self, real_path};
use serde_json::json;

use super::worktree::Worktree;
use crate::Context;
use crate::plan::Check;
use crate::scratch::Scratch;
use crate::script_text::{commands_of, replacements_of, words};

const SITECUSTOMIZE: &str = include_str!("sitecustomize.py");
const ENVIRONMENT_NAMES: [&str; 3] = [".venv", "venv", "env"];

pub(super) fn redirect_imports(
    command: &mut Command,
    worktree: &Worktree,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<()> {
    let folder = scratch.dir()?.join("python");
    let module = folder.join("sitecustomize.py");
    if !module.exists() {
        let others: Vec<_> = worktree.others.iter().map(|top| top.to_string_lossy()).collect();
        let checkouts = json!({ "worktree": worktree.top.to_string_lossy(), "others": others });
        files::create_private_dir(&folder)?;
        files::write_private(&folder.join("checkouts.json"), checkouts.to_string().as_bytes())?;
        files::write_private(&module, SITECUSTOMIZE.as_bytes())?;
    }
    command.env("PYTHONPATH", context.caller.with_first("PYTHONPATH", &folder)?);
    Ok(())
}

/// A message if the check may have imported another checkout's code in spite of [`redirect_imports`].
pub(super) fn foreign_import_warning(
    check: &Check,
    worktree: &Worktree,
    context: &Context,
) -> Option<String> {
    let commands = &commands_of(check);
    let search_paths = replacements_of("PYTHONPATH", commands);
    let is_isolated = starts_isolated_python(commands);
    let runs_python = words(commands).any(|word| word.contains("python") || word.contains("pytest"));
    if !is_isolated && (search_paths.is_empty() || !runs_python && !commands.contains("PYTHONPATH")) {
        return None;
    }
    for environment in environments(check, commands, worktree, context) {
        for source in editable_sources(&environment, worktree) {
            let Some(own) = worktree.counterpart(&source) else { continue };
            let is_searched =
                !is_isolated && search_paths.iter().all(|value| leads_to(value, &own, check, context));
            // `python -m` looks in the working folder first, which is all that a flat layout needs.
            let is_beside = !is_isolated && commands.contains(" -m ") && leads_to(".", &own, check, context);
            if !is_searched && !is_beside && worktree.differs_from(&source, context) {
                return Some(format!(
                    "it may have tested `{}` and not this worktree's code: `{}` has an editable install of that \
                     folder, and the check replaces PYTHONPATH or starts Python with `-I` or `-E`. Keep the old value, \
                     as in `PYTHONPATH=\"tests:$PYTHONPATH\"`, or give the worktree a virtual environment of its own",
                    source.display(),
                    environment.display()
                ));
            }
        }
    }
    None
}

/// With `-I` or `-E`, Python ignores PYTHONPATH.
fn starts_isolated_python(commands: &str) -> bool {
    let mut follows_python = false;
    for word in words(commands) {
        if follows_python && word.starts_with('-') && !word.starts_with("--") {
            if word.contains(['I', 'E']) && !word.starts_with("-W") {
                return true;
            }
        } else {
            follows_python = word.rsplit('/').next().is_some_and(|name| name.starts_with("python"));
        }
    }
    false
}

/// Whether a value of PYTHONPATH makes Python find `source`, which is a folder of packages or one package.
fn leads_to(value: &str, source: &Path, check: &Check, context: &Context) -> bool {
    let is_package = source.join("__init__.py").exists() || source.is_file();
    let folder = source.parent().filter(|_| is_package).unwrap_or(source);
    value.split(':').filter(|entry| !entry.is_empty()).any(|entry| {
        // A leading variable is most likely `$PWD` or `$CCAUDIT_PROJECT_DIR`.
        let relative =
            if entry.starts_with('$') { entry.split_once('/').map_or(".", |parts| parts.1) } else { entry };
        let is_at = |base: &Path| real_path(&base.join(relative)) == folder;
        is_at(&check.cwd) || is_at(&context.project.root) || folder.ends_with(relative)
    })
}

/// The virtual environments that the check may use. One that its text names rules out the others.
fn environments(check: &Check, commands: &str, worktree: &Worktree, context: &Context) -> Vec<PathBuf> {
    let existing = |candidates: Vec<PathBuf>| -> Vec<PathBuf> {
        candidates.into_iter().filter(|folder| !site_packages(folder).is_empty()).collect()
    };
    let programs =
        words(commands).filter_map(|word| word.split_once("/bin/").or(word.split_once("/Scripts/")));
    let mut named = Vec::new();
    for (folder, _) in programs {
        match folder.strip_prefix(['$', '~']).and_then(|rest| rest.split_once('/')) {
            Some((_, below)) => {
                let bases = [&check.cwd, &context.project.root].into_iter().chain(&context.home);
                named.extend(
                    bases.chain(&worktree.others).map(|base| base.join(below)).find(|folder| folder.is_dir()),
                );
            }
            None if folder.is_empty() || folder == "#!/usr" || folder == "/usr" => {}
            None => named.push(check.cwd.join(folder.trim_start_matches("#!"))),
        }
    }
    let named = existing(named);
    if !named.is_empty() {
        return named;
    }
    let caller = context.caller;
    let mut candidates: Vec<PathBuf> = ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(|name| caller.get(name))
        .map(PathBuf::from)
        .collect();
    let on_path = caller.get("PATH").into_iter().flat_map(std::env::split_paths);
    candidates.extend(on_path.filter_map(|folder| folder.parent().map(Path::to_owned)));
    for folder in [&check.cwd, &context.project.root] {
        candidates.extend(ENVIRONMENT_NAMES.map(|name| folder.join(name)));
    }
    existing(candidates)
}

fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let versions = std::fs::read_dir(environment.join("lib")).into_iter().flatten().flatten();
    let versions = versions.filter(|item| item.file_name().as_encoded_bytes().starts_with(b"py"));
    let folders = versions.map(|item| item.path()).chain([environment.join("Lib")]);
    folders.map(|folder| folder.join("site-packages")).filter(|folder| folder.is_dir()).collect()
}

/// The paths in other checkouts that an environment's editable installs import from. A `.pth` or `.egg-link`
/// file has them as lines, and the finder module of setuptools or `editables` has them in quotes.
fn editable_sources(environment: &Path, worktree: &Worktree) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for folder in site_packages(environment) {
        for item in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let file = item.path();
            let is_record = match file.extension().and_then(|ending| ending.to_str()) {
                Some("pth" | "egg-link") => true,
                Some("py") => item.file_name().as_encoded_bytes().starts_with(b"_"),
                _ => false,
            };
            if !is_record || !file.is_file() {
                continue;
            }
            let Ok(text) = std::fs::read_to_string(&file) else { continue };
            for piece in text.split(['\n', '\'', '"']).map(|piece| Path::new(piece.trim())) {
                if piece.is_absolute() && worktree.counterpart(&real_path(piece)).is_some() {
                    let is_init = piece.ends_with("__init__.py");
                    sources.push(real_path(piece.parent().filter(|_| is_init).unwrap_or(piece)));
                }
            }
        }
    }
    sources
}
