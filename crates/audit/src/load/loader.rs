//! Follows an audit's files, wildcards and included audits, and adds each check to the plan once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ccaudit_config::{Position, Problem, Problems, Reader, Source};
use ccaudit_sys::files::real_path;

use super::cycles::Edge;
use super::items::{self, Found, Matches, Target};
use super::manifest::{Inline, Manifest, WrittenPath};
use super::not_loaded::{Search, Searched};
use super::packages::Route;
use super::size::PlanSize;
use super::{check, inline};
use crate::plan::{Check, MAX_CHECKS, Policy};
use crate::project::{MANIFEST, Project};

const MAX_INCLUDE_DEPTH: usize = 100;

/// Collects the checks of one audit and of all that it includes. Checks are identified by their index in `checks`.
pub(super) struct Loader<'a> {
    project: &'a Project,
    pub(super) problems: &'a mut Problems,
    pub(super) checks: Vec<Check>,
    size: PlanSize,
    /// The index of each file's check. `None` for a file that is not a check.
    by_file: HashMap<PathBuf, Option<usize>>,
    /// The checks of each audit that has been loaded.
    pub(super) by_audit: HashMap<PathBuf, Vec<usize>>,
    /// The audits that are being loaded, from the outermost.
    including: Vec<PathBuf>,
    pub(super) edges: Vec<Edge>,
    /// One for each check.
    pub(super) routes: Vec<Route>,
    pub(super) searched: Vec<Searched>,
}

/// The audit whose items are being resolved.
pub(super) struct Scope<'a> {
    pub(super) dir: &'a Path,
    cwd: &'a Path,
    /// The folder of the audit that set `cwd`: this one, or one that includes it.
    cwd_set_by: Option<&'a Path>,
    pub(super) source: &'a Rc<Source>,
}

/// The checks that one item of `audit.yaml` stands for.
#[derive(Clone)]
pub(super) struct Group {
    pub(super) checks: Vec<usize>,
    /// Whether the path named one check outright.
    pub(super) is_named_outright: bool,
}

impl<'a> Loader<'a> {
    pub(super) fn new(project: &'a Project, problems: &'a mut Problems) -> Self {
        Self {
            project,
            problems,
            checks: Vec::new(),
            size: PlanSize::default(),
            by_file: HashMap::new(),
            by_audit: HashMap::new(),
            including: Vec::new(),
            edges: Vec::new(),
            routes: Vec::new(),
            searched: Vec::new(),
        }
    }

    /// Adds an audit's checks to the plan, and returns them.
    pub(super) fn add_audit(
        &mut self,
        dir: &Path,
        inherited_cwd: &Path,
        cwd_set_by: Option<&Path>,
    ) -> (Vec<usize>, Policy) {
        let source = match Source::read(&dir.join(MANIFEST)) {
            Ok(source) => Rc::new(source),
            Err(problem) => {
                self.problems.add(problem);
                return Default::default();
            }
        };
        let manifest = Manifest::read(&source, self.problems);
        let cwd =
            manifest.cwd.as_ref().map_or(inherited_cwd.to_owned(), |cwd| self.resolve_cwd(cwd, dir, &source));
        let cwd_set_by = if manifest.cwd.is_some() { Some(dir) } else { cwd_set_by };
        let scope = Scope { dir, cwd: &cwd, cwd_set_by, source: &source };
        let how = match &manifest.items {
            None => Search::All,
            Some(items) if !items.is_empty() && manifest.inline_checks().count() == items.len() => {
                Search::Inline
            }
            Some(_) => Search::Listed,
        };
        self.searched.push(Searched { folder: dir.to_owned(), how });

        self.including.push(dir.to_owned());
        let mut members = Vec::new();
        if manifest.items.is_none() {
            match items::discover(dir) {
                Ok(files) => members = self.add_files(&files, &scope),
                Err(error) => self.problems.add(Source::unreadable(dir, &error)),
            }
        }
        members.extend(self.add_listed_items(&manifest, &scope));
        self.including.pop();

        let mut seen = HashSet::new();
        members.retain(|member| seen.insert(*member));
        self.by_audit.insert(dir.to_owned(), members.clone());
        (members, manifest.policy)
    }

    /// `earlier` has this audit's inline checks so far, by their names in lower case.
    pub(super) fn add_inline_check(
        &mut self,
        inline: &Inline,
        earlier: &mut HashMap<String, usize>,
        scope: &Scope,
    ) -> Option<usize> {
        if !self.has_room(scope) {
            return None;
        }
        let own_cwd = inline.cwd.as_ref().map(|cwd| self.resolve_cwd(cwd, scope.dir, scope.source));
        // A one-line command names paths from the project's root. From a subfolder, `! grep x src` would pass.
        let audit_cwd = if scope.cwd_set_by.is_some() { scope.cwd } else { &self.project.root };
        let reader = &mut Reader { source: scope.source, problems: self.problems };
        let check = inline::read(inline, scope.dir, own_cwd.as_deref().unwrap_or(audit_cwd), reader);
        let index = self.checks.len();
        if let Some(other) = earlier.insert(check.name.to_lowercase(), index) {
            let line = self.checks[other].line.unwrap_or_default();
            let message = format!("the check in line {line} is also named `{}`", check.name);
            reader.error(inline.node.at, message, "rename one, since a baseline knows each by its name");
        }
        self.push(check, scope);
        self.routes.push(Route::new(&self.including, own_cwd.map(|_| scope.dir).or(scope.cwd_set_by)));
        Some(index)
    }

    fn has_room(&mut self, scope: &Scope) -> bool {
        if self.checks.len() == MAX_CHECKS {
            let message = format!("this audit has more than the limit of {MAX_CHECKS} checks");
            self.problems.add(Problem::about(&scope.source.path, message, "split it"));
        }
        self.checks.len() < MAX_CHECKS && self.size.passed_limit().is_none()
    }

    fn push(&mut self, check: Check, scope: &Scope) {
        self.size.add(&check);
        self.checks.push(check);
        if let Some(limit) = self.size.passed_limit() {
            let message = format!("this audit has more than the limit of {limit}");
            self.problems.add(Problem::about(&scope.source.path, message, "split it"));
        }
    }

    fn resolve_cwd(&mut self, written: &WrittenPath, dir: &Path, source: &Source) -> PathBuf {
        let cwd = self.project.place_to_run(&real_path(&dir.join(&written.text)));
        if !cwd.is_dir() {
            let mut hint =
                "`cwd` is absolute, or relative to this file: the project's root is `../../..`".to_owned();
            if self.project.root.join(&written.text).is_dir() {
                hint += &format!(", so write `../../../{}`", written.text.trim_start_matches("./"));
            }
            self.problems.add(source.error(
                written.at,
                format!("there is no folder `{}`", cwd.display()),
                hint,
            ));
        }
        cwd
    }

    /// The checks that one path in `audit.yaml` stands for.
    pub(super) fn add_path(&mut self, written: &WrittenPath, scope: &Scope) -> Group {
        let to_problem = |(message, hint): (String, String)| scope.source.error(written.at, message, hint);
        match items::resolve(scope.dir, &written.text) {
            Ok(Target::File(file)) => {
                Group { checks: self.add_files(&[file], scope), is_named_outright: true }
            }
            Ok(Target::Matches(Matches { files, folders, pattern })) => {
                let mut checks = self.add_files(&files, scope);
                for folder in folders {
                    // `../other/*` means all of that folder's checks, and inline ones come only with their audit.
                    if pattern.as_str() == "*"
                        && !self.including.contains(&folder)
                        && has_inline_checks(&folder)
                    {
                        checks.extend(self.include_audit(&folder, written.at, scope));
                    }
                    self.searched.push(Searched { folder, how: Search::Wildcard(pattern.clone()) });
                }
                if let Some(warning) = items::wildcard_warning(&written.text, checks.is_empty()) {
                    self.problems.add(to_problem(warning).as_warning());
                }
                Group { checks, is_named_outright: false }
            }
            Ok(Target::Audit(dir)) => {
                Group { checks: self.include_audit(&dir, written.at, scope), is_named_outright: false }
            }
            Err(mistake) => {
                self.problems.add(to_problem(mistake));
                Group { checks: Vec::new(), is_named_outright: true }
            }
        }
    }

    fn include_audit(&mut self, dir: &Path, at: Position, scope: &Scope) -> Vec<usize> {
        if let Some(members) = self.by_audit.get(dir) {
            for &member in members {
                self.routes[member].add(&self.including);
            }
            return members.clone();
        }
        let (message, hint) = if let Some(start) = self.including.iter().position(|open| open == dir) {
            let names = self.including[start..].iter().map(PathBuf::as_path).chain([dir]);
            let names: Vec<_> =
                names.map(|dir| dir.file_name().unwrap_or_default().to_string_lossy()).collect();
            (format!("audits include each other: {}", names.join(" → ")), "remove one of these items")
        } else if self.including.len() > MAX_INCLUDE_DEPTH {
            (format!("audits are nested more than {MAX_INCLUDE_DEPTH} deep"), "include them side by side")
        } else {
            return self.add_audit(dir, scope.cwd, scope.cwd_set_by).0;
        };
        self.problems.add(scope.source.error(at, message, hint));
        Vec::new()
    }

    fn add_files(&mut self, files: &[Found], scope: &Scope) -> Vec<usize> {
        files.iter().filter_map(|found| self.add_file(found, scope)).collect()
    }

    fn add_file(&mut self, found: &Found, scope: &Scope) -> Option<usize> {
        match self.by_file.get(&found.identity) {
            Some(&Some(index)) => {
                self.routes[index].add(&self.including);
                // The audit in the check's own folder decides where it runs, whichever audit reached it first.
                if found.path.parent() == Some(scope.dir) {
                    self.checks[index].audit_dir = scope.dir.to_owned();
                    self.checks[index].cwd = scope.cwd.to_owned();
                    self.routes[index].cwd_set_by = scope.cwd_set_by.map(Path::to_owned);
                } else if let check = &self.checks[index]
                    && check.cwd != scope.cwd
                    && check.file.parent() != Some(&check.audit_dir)
                {
                    let message = format!(
                        "this check runs once, in `{}`, and not in `{}`",
                        check.cwd.display(),
                        scope.cwd.display()
                    );
                    let hint = "two audits list it with different `cwd`s; give each a check of its own, or run them apart";
                    self.problems.add(Problem::about(&check.file, message, hint).as_warning());
                }
                return Some(index);
            }
            Some(None) if found.may_be_helper => return None,
            _ => {}
        }
        if !self.has_room(scope) {
            return None;
        }
        let index = check::read(found, scope.dir, scope.cwd, self.problems).map(|check| {
            self.push(check, scope);
            self.routes.push(Route::new(&self.including, scope.cwd_set_by));
            self.checks.len() - 1
        });
        self.by_file.insert(found.identity.clone(), index);
        index
    }
}

fn has_inline_checks(folder: &Path) -> bool {
    let read = |source| Manifest::read(&source, &mut Problems::default());
    Source::read(&folder.join(MANIFEST))
        .map(read)
        .is_ok_and(|manifest| manifest.inline_checks().next().is_some())
}
