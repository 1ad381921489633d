//! Decides which checks belong to a package of a monorepo, and so have that package as their root.
//!
//! A `.ccaudit` below the project's root is one of two things. It may be a package's own, whose checks are
//! written for the package's folder. Or it may be a set of shared checks, in a submodule or a vendored folder,
//! which are written for whatever project includes them. Nothing declares which, so we go by what the folder
//! holds and by what the checks' `paths` match.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use ccaudit_sys::files::real_path;

use crate::plan::Check;
use crate::project::project_dir_of;
use crate::{Paths, Project};

const VENDOR_FOLDERS: [&str; 6] =
    ["vendor", "vendored", "third_party", "third-party", "external", "node_modules"];
/// A folder with such a word in its name, and with no package manifest, is a home for shared checks.
const SHARED_AUDIT_WORDS: [&str; 4] = ["audit", "rules", "checks", "polic"];
const PACKAGE_MANIFESTS: [&str; 13] = [
    "package.json",
    "deno.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    "mix.exs",
    "CMakeLists.txt",
];

/// How the audit reached a check.
pub(super) struct Route {
    /// The folders of the audits that lead to it, outermost first.
    audits: Vec<PathBuf>,
    /// The folder of the audit whose `cwd` applies to it.
    pub(super) cwd_set_by: Option<PathBuf>,
    /// The folders with a `.ccaudit` that lead to it on some routes, but not on all.
    other_package_dirs: BTreeSet<PathBuf>,
}

impl Route {
    pub(super) fn new(audits: &[PathBuf], cwd_set_by: Option<&Path>) -> Self {
        Self {
            audits: audits.to_vec(),
            cwd_set_by: cwd_set_by.map(Path::to_owned),
            other_package_dirs: BTreeSet::new(),
        }
    }

    /// Notes a further route. A check runs once, so one that is reached from two packages belongs to neither.
    pub(super) fn add(&mut self, audits: &[PathBuf]) {
        let package_dirs = |audits: &[PathBuf]| -> BTreeSet<PathBuf> {
            audits.iter().filter_map(|audit| project_dir_of(audit)).map(Path::to_owned).collect()
        };
        self.other_package_dirs
            .extend(package_dirs(&self.audits).symmetric_difference(&package_dirs(audits)).cloned());
        self.audits.retain(|audit| {
            project_dir_of(audit).is_none_or(|folder| !self.other_package_dirs.contains(folder))
        });
    }
}

/// Sets `package` for each check that belongs to one, and moves it there unless an audit says where it runs.
pub(super) fn assign(checks: &mut [Check], routes: &[Route], project: &Project) {
    let project_dir = real_path(&project.dir);
    let mut unassigned = vec![true; checks.len()];
    let mut candidates: HashMap<PathBuf, Vec<usize>> = HashMap::new();
    for (index, (check, route)) in checks.iter().zip(routes).enumerate() {
        let package_dirs =
            [&check.file].into_iter().chain(&route.audits).filter_map(|path| project_dir_of(path));
        for folder in package_dirs.filter(|folder| folder.starts_with(&project_dir) && *folder != project_dir)
        {
            let members = candidates.entry(folder.to_owned()).or_default();
            if members.last() != Some(&index) {
                members.push(index);
            }
        }
    }
    if candidates.is_empty() {
        return;
    }

    let root = real_path(&project.root);
    let project_files = std::cell::LazyCell::new(|| files_in(&root));
    // The innermost first, so that a package inside another keeps its own checks.
    let mut candidates = Vec::from_iter(candidates);
    candidates.sort_by(|one, other| other.0.cmp(&one.0));
    for (package_dir, members) in candidates {
        let Some(folder) = Folder::read(&project.in_audited_tree(&package_dir), &root) else { continue };
        let fits: Vec<Fit> = members
            .iter()
            .map(|&index| folder.fit(checks[index].paths.as_ref(), &|| &project_files))
            .collect();
        for (&index, &fit) in members.iter().zip(&fits) {
            let (check, route) = (&mut checks[index], &routes[index]);
            let cwd_project_dir = route.cwd_set_by.as_deref().and_then(project_dir_of);
            let has_own_cwd = cwd_project_dir.is_some_and(|folder| folder.starts_with(&package_dir));
            let is_kept_inside = has_own_cwd && check.cwd.starts_with(&folder.path);
            if !unassigned[index] || !folder.owns(fit, &fits, is_kept_inside) {
                continue;
            }
            unassigned[index] = false;
            // `cwd: ../../..` in an including audit only says "my own root", which is no place for a package's check.
            let is_at_includers_root =
                cwd_project_dir.is_some_and(|folder| project.in_audited_tree(folder) == check.cwd);
            let is_free = route.cwd_set_by.is_none() || !has_own_cwd && is_at_includers_root;
            let expects_root = folder.is_named_by(check);
            if is_free && !expects_root {
                check.cwd.clone_from(&folder.path);
            }
            let works_from_root = check.paths.as_ref().is_none_or(|paths| folder.matches_from_root(paths));
            if !works_from_root || !expects_root && check.cwd.starts_with(&folder.path) {
                check.package.clone_from(&folder.prefix);
            }
        }
    }
}

/// Warns of a check that a package lists and that does not run there, if its `paths` then miss that package.
pub(super) fn warn_of_missed_packages(
    checks: &[Check],
    routes: &[Route],
    project: &Project,
    problems: &mut Problems,
) {
    let root = real_path(&project.root);
    for (check, route) in checks.iter().zip(routes) {
        let Some(paths) = &check.paths else { continue };
        for package_dir in &route.other_package_dirs {
            let Some(folder) = Folder::read(&project.in_audited_tree(package_dir), &root) else { continue };
            let is_covered =
                |file: &String| paths.covers(&check.package, format!("{}{file}", folder.prefix).as_bytes());
            let is_missed = |file: &String| paths.covers("", file.as_bytes()) && !is_covered(file);
            if folder.looks_like_package && folder.files.iter().any(is_missed) {
                let message = format!(
                    "this check is listed from several places and runs once, so its `paths` miss `{}`",
                    folder.prefix
                );
                let hint = "give the package's audit a check of its own, which may call this one";
                problems.add(Problem::about(&check.file, message, hint).as_warning());
            }
        }
    }
}

/// What a check's `paths` say about the folder that they were written for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// The globs match the package's files, relative to its own folder.
    Package,
    /// The globs contain the package's path from the project's root.
    WrittenFromRoot,
    /// The globs match files outside the package.
    Elsewhere,
    /// There are no globs, or they match nothing.
    Unknown,
}

/// A folder below the project's root that has a `.ccaudit`.
struct Folder {
    path: PathBuf,
    /// The path from the project's root, ending in `/`.
    prefix: String,
    files: Vec<String>,
    has_code: bool,
    has_manifest: bool,
    /// Whether it would be taken for a package if no `paths` said otherwise.
    looks_like_package: bool,
}

impl Folder {
    fn read(path: &Path, root: &Path) -> Option<Self> {
        let below = path.strip_prefix(root).ok().filter(|_| path.is_dir())?;
        let files = files_in(path);
        let has_code = files.iter().any(|file| !is_boilerplate(file));
        let has_manifest = PACKAGE_MANIFESTS.iter().any(|name| path.join(name).exists());
        let is_vendored = below.iter().any(|part| VENDOR_FOLDERS.iter().any(|name| part == *name));
        let name = below.file_name()?.to_string_lossy().to_lowercase();
        let may_be_shared =
            path.join(".git").exists() || SHARED_AUDIT_WORDS.iter().any(|word| name.contains(word));
        Some(Self {
            path: path.to_owned(),
            prefix: format!("{}/", ccaudit_git::slashed(below)),
            looks_like_package: has_code && !is_vendored && (has_manifest || !may_be_shared),
            files,
            has_code,
            has_manifest,
        })
    }

    /// `project_files` is asked only if the folder's own files do not decide, since a project may be huge.
    fn fit<'a>(&self, paths: Option<&Paths>, project_files: &dyn Fn() -> &'a Vec<String>) -> Fit {
        let Some(paths) = paths else { return Fit::Unknown };
        let covers = |file: &String| paths.covers("", file.as_bytes());
        let globs = || paths.written.iter().map(|glob| glob.trim_start_matches(['!', '.', '/']));
        let matches_inside = self.files.iter().any(covers);
        let spells_way = globs().any(|glob| format!("{glob}/").starts_with(&self.prefix));
        if (spells_way || !matches_inside)
            && self.matches_from_root(paths)
            && !self.repeats_own_name(matches_inside)
        {
            return Fit::WrittenFromRoot;
        }
        let matches_outside =
            || project_files().iter().any(|file| !file.starts_with(&self.prefix) && covers(file));
        // `src/**` names a folder of the package, while `*.py` may just as well meet a shared check's helper.
        let names_folder = globs().any(|glob| glob.contains('/') && !glob.starts_with('*'));
        if matches_inside
            && (self.looks_like_package || self.has_code && (names_folder || !matches_outside()))
        {
            Fit::Package
        } else if matches_outside() {
            Fit::Elsewhere
        } else {
            Fit::Unknown
        }
    }

    /// In a package `api` that holds a folder `api`, the glob `api/**` can be read either way. It matches inside.
    fn repeats_own_name(&self, matches_inside: bool) -> bool {
        matches_inside && self.path.join(&self.prefix).is_dir()
    }

    fn matches_from_root(&self, paths: &Paths) -> bool {
        self.files.iter().any(|file| paths.covers("", format!("{}{file}", self.prefix).as_bytes()))
    }

    /// Whether a check is this package's. One whose `paths` do not tell goes with the others of its folder.
    fn owns(&self, fit: Fit, all_fits: &[Fit], is_kept_inside: bool) -> bool {
        match fit {
            Fit::Package => true,
            Fit::WrittenFromRoot => false,
            Fit::Elsewhere => is_kept_inside,
            Fit::Unknown if all_fits.contains(&Fit::WrittenFromRoot) => false,
            Fit::Unknown if is_kept_inside || all_fits.contains(&Fit::Package) => true,
            Fit::Unknown => {
                self.looks_like_package && (self.has_manifest || !all_fits.contains(&Fit::Elsewhere))
            }
        }
    }

    /// Whether a script names this folder from the project's root, as in `cd packages/api`.
    fn is_named_by(&self, check: &Check) -> bool {
        if check.is_judged() || self.path.join(&self.prefix).exists() {
            return false;
        }
        names_path(&check.script(), self.prefix.trim_end_matches('/'))
    }
}

/// Whether shell text uses `path` as a path. Comments and messages do not count.
fn names_path(script: &str, path: &str) -> bool {
    const BEFORE_FOLDER: [&str; 6] = ["cd", "pushd", "-C", "--prefix", "--cwd", "--directory"];
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    for command in lines.flat_map(|line| line.split([';', '&', '|', '('])) {
        let command = command.replace(['"', '\'', '{', '}', ')'], "");
        let words: Vec<&str> = command.split([' ', '\t', '=']).filter(|word| !word.is_empty()).collect();
        let mut previous = "";
        for word in words.into_iter().take_while(|word| !["echo", "printf", "#"].contains(word)) {
            let bare = word.trim_start_matches("$CCAUDIT_PROJECT_DIR/").trim_start_matches("./");
            // A single word such as `api` may be anything, unless it stands where a folder does.
            let is_path = word.contains('/') || BEFORE_FOLDER.contains(&previous);
            if is_path && Path::new(bare).starts_with(path) {
                return true;
            }
            previous = word;
        }
    }
    false
}

/// Whether this is a README, a licence or a similar file, which even a repository of only checks has.
fn is_boilerplate(file: &str) -> bool {
    let name = file.to_lowercase();
    ["readme", "license", "licence", "copying", "changelog", "contributing", "."]
        .iter()
        .any(|start| name.starts_with(start))
}

/// The files that git would not ignore, from `folder`, without the audits' own.
fn files_in(folder: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).git_global(false).require_git(false);
    let ignore_errors = ccaudit_git::filter_walk(&mut walk, &[folder], &[], |entry| {
        ![".git", ".ccaudit", ".claude", "node_modules"].iter().any(|name| entry.file_name() == *name)
    });
    if ignore_errors.try_recv().is_ok() {
        return Vec::new();
    }
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files
        .filter_map(|entry| Some(ccaudit_git::slashed(entry.path().strip_prefix(folder).ok()?).to_string()))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_names_a_package_only_by_using_its_path() {
        for (script, path, expected) in [
            ("cd packages/api && npm test", "packages/api", true),
            ("ruff check \"${CCAUDIT_PROJECT_DIR}/packages/api/src\"", "packages/api", true),
            ("npm --prefix=api test", "api", true),
            ("pytest ./api", "api", true),
            ("pytest -k api tests/api", "api", false),
            ("pytest packages/api-client", "packages/api", false),
            (
                "# for packages/api\ntest -e x || { echo 'packages/api fails'; exit 1; }",
                "packages/api",
                false,
            ),
        ] {
            assert_eq!(super::names_path(script, path), expected, "{script}");
        }
    }
}
