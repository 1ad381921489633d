//! Turns an audit's files into a plan, and finds every mistake in them before anything runs.

mod check;
mod check_keys;
mod cycles;
mod frontmatter;
mod inline;
mod items;
mod judge_keys;
mod manifest;
mod not_loaded;
mod packages;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ccaudit_config::{Position, Problem, Problems, Reader, Source, nearest};
use ccaudit_sys::files::real_path;

use crate::plan::{Check, Plan, Policy};
use crate::project::{MANIFEST, Project};
use crate::text::single_spaced;
pub use check_keys::KEYS as CHECK_KEYS;
use cycles::Edge;
use items::{Found, Matches, Target};
pub use manifest::KEYS as MANIFEST_KEYS;
use manifest::{Content, Inline, Manifest, WrittenPath};
use not_loaded::{Search, Searched};
use packages::Route;

const MAX_CHECKS: usize = 20_000;
const MAX_DEPENDENCIES: usize = 2_000_000;
const MAX_INCLUDE_DEPTH: usize = 100;

/// Loads an audit. The plan may be run only if no error was added to `problems`.
pub fn load(project: &Project, name: &str, problems: &mut Problems) -> Plan {
    let dir = match project.audit_dir(name) {
        Ok(dir) => dir,
        Err(problem) => {
            problems.add(problem);
            return Plan::default();
        }
    };
    let mut loader = Loader {
        project,
        problems,
        checks: Vec::new(),
        by_file: HashMap::new(),
        by_audit: HashMap::new(),
        including: Vec::new(),
        edges: Vec::new(),
        routes: Vec::new(),
        searched: Vec::new(),
    };
    let (_, policy) = loader.audit(&dir, &project.default_cwd, None);
    let Loader { mut checks, edges, by_audit, routes, searched, .. } = loader;
    let mut folders: Vec<PathBuf> = by_audit.into_keys().collect();
    folders.sort_by_key(|folder| (*folder != dir, folder.clone()));
    assign_ids_and_labels(&mut checks, &real_path(&project.audits_dir()));
    packages::assign(&mut checks, &routes, project);
    packages::warn_of_missed_packages(&checks, &routes, project, problems);
    not_loaded::warn(&searched, &checks, problems);
    cycles::link(&mut checks, &edges, problems);
    if policy.is_strict {
        warn_of_unless_in_strict_audit(&checks, problems);
    }
    Plan { checks, policy, folders }
}

struct Loader<'a> {
    project: &'a Project,
    problems: &'a mut Problems,
    checks: Vec<Check>,
    /// The index of each file's check. `None` for a file that is not a check.
    by_file: HashMap<PathBuf, Option<usize>>,
    by_audit: HashMap<PathBuf, Vec<usize>>,
    including: Vec<PathBuf>,
    edges: Vec<Edge>,
    /// One for each check.
    routes: Vec<Route>,
    searched: Vec<Searched>,
}

/// The audit whose items are being resolved.
struct Scope<'a> {
    dir: &'a Path,
    cwd: &'a Path,
    /// The folder of the audit that set `cwd`: this one, or one that includes it.
    cwd_set_by: Option<&'a Path>,
    source: &'a Rc<Source>,
}

impl Loader<'_> {
    /// Adds an audit's checks to the plan, and returns them.
    fn audit(&mut self, dir: &Path, inherited_cwd: &Path, cwd_set_by: Option<&Path>) -> (Vec<usize>, Policy) {
        let source = match Source::read(&dir.join(MANIFEST)) {
            Ok(source) => Rc::new(source),
            Err(problem) => {
                self.problems.add(problem);
                return Default::default();
            }
        };
        let manifest = Manifest::read(&source, self.problems);
        let cwd = manifest.cwd.as_ref().map_or(inherited_cwd.to_owned(), |cwd| self.cwd(cwd, dir, &source));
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
                Ok(files) => members = self.files(&files, &scope),
                Err(error) => self.problems.add(Source::unreadable(dir, &error)),
            }
        }
        members.extend(self.items(&manifest, &scope));
        self.including.pop();

        let mut seen = HashSet::new();
        members.retain(|member| seen.insert(*member));
        self.by_audit.insert(dir.to_owned(), members.clone());
        (members, manifest.policy)
    }

    /// Adds what `checks` lists, with the dependencies, and returns it.
    fn items(&mut self, manifest: &Manifest, scope: &Scope) -> Vec<usize> {
        let inline_names: HashSet<String> = manifest
            .inline_checks()
            .filter_map(|inline| Some(inline.name.as_ref()?.to_lowercase()))
            .collect();
        let (mut members, mut by_name) = (Vec::new(), Vec::new());
        let mut inline_checks = HashMap::new();
        for item in manifest.items.iter().flatten() {
            let dependents = match &item.content {
                Content::Path(written) => self.path(written, scope),
                Content::Inline(inline) => Group {
                    checks: Vec::from_iter(self.inline(inline, &mut inline_checks, scope)),
                    named: true,
                },
            };
            for dependency in &item.dependencies {
                // A name may be that of a later item, so it is looked up when all are there.
                if inline_names.contains(&name_key(&dependency.text))
                    || items::resolve(scope.dir, &dependency.text).is_err()
                {
                    by_name.push((dependents.clone(), dependency));
                    continue;
                }
                let prerequisites = self.path(dependency, scope);
                self.depend(&dependents, &prerequisites, dependency.at, scope);
                members.extend(prerequisites.checks);
            }
            members.extend(dependents.checks);
        }
        for (dependents, dependency) in by_name {
            let checks = match inline_checks.get(&name_key(&dependency.text)) {
                Some(&index) => vec![index],
                None => self.named(dependency, &members, scope),
            };
            self.depend(&dependents, &Group { checks, named: true }, dependency.at, scope);
        }
        members
    }

    /// The checks among `members` that have this name, which is known not to be a path.
    fn named(&mut self, name: &WrittenPath, members: &[usize], scope: &Scope) -> Vec<usize> {
        let key = name_key(&name.text);
        let has_name = |index: &usize| self.checks[*index].name.to_lowercase() == key;
        let found: Vec<usize> = members.iter().copied().filter(has_name).collect();
        if found.is_empty() {
            let names = members.iter().map(|&index| &*self.checks[index].name);
            let looks_like_path = name.text.contains('/') || items::looks_like_check(Path::new(&name.text));
            match nearest(&name.text, names).filter(|_| !looks_like_path) {
                Some(similar) => self.problems.add(scope.source.error(
                    name.at,
                    format!("there is no check named `{}`", name.text),
                    format!("did you mean `{similar}`?"),
                )),
                // Resolving the name as a path reports that no such file exists.
                None => {
                    self.path(name, scope);
                }
            }
        }
        found
    }

    /// `earlier` has this audit's inline checks so far, by their names in lower case.
    fn inline(
        &mut self,
        inline: &Inline,
        earlier: &mut HashMap<String, usize>,
        scope: &Scope,
    ) -> Option<usize> {
        if !self.has_room(scope) {
            return None;
        }
        let own_cwd = inline.cwd.as_ref().map(|cwd| self.cwd(cwd, scope.dir, scope.source));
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
        self.checks.push(check);
        self.routes.push(Route::new(&self.including, own_cwd.map(|_| scope.dir).or(scope.cwd_set_by)));
        Some(index)
    }

    fn has_room(&mut self, scope: &Scope) -> bool {
        if self.checks.len() == MAX_CHECKS {
            let message = format!("this audit has more than the limit of {MAX_CHECKS} checks");
            self.problems.add(Problem::about(&scope.source.path, message, "split it"));
        }
        self.checks.len() < MAX_CHECKS
    }

    fn cwd(&mut self, written: &WrittenPath, dir: &Path, source: &Source) -> PathBuf {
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
    fn path(&mut self, written: &WrittenPath, scope: &Scope) -> Group {
        let to_problem = |(message, hint): (String, String)| scope.source.error(written.at, message, hint);
        match items::resolve(scope.dir, &written.text) {
            Ok(Target::File(file)) => Group { checks: self.files(&[file], scope), named: true },
            Ok(Target::Matches(Matches { files, folders, pattern })) => {
                let mut checks = self.files(&files, scope);
                for folder in folders {
                    // `../other/*` means all of that folder's checks, and inline ones come only with their audit.
                    if pattern.as_str() == "*"
                        && !self.including.contains(&folder)
                        && has_inline_checks(&folder)
                    {
                        checks.extend(self.include(&folder, written.at, scope));
                    }
                    self.searched.push(Searched { folder, how: Search::Wildcard(pattern.clone()) });
                }
                if let Some(warning) = items::wildcard_warning(&written.text, checks.is_empty()) {
                    self.problems.add(to_problem(warning).as_warning());
                }
                Group { checks, named: false }
            }
            Ok(Target::Audit(dir)) => Group { checks: self.include(&dir, written.at, scope), named: false },
            Err(mistake) => {
                self.problems.add(to_problem(mistake));
                Group { checks: Vec::new(), named: true }
            }
        }
    }

    fn include(&mut self, dir: &Path, at: Position, scope: &Scope) -> Vec<usize> {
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
            return self.audit(dir, scope.cwd, scope.cwd_set_by).0;
        };
        self.problems.add(scope.source.error(at, message, hint));
        Vec::new()
    }

    fn files(&mut self, files: &[Found], scope: &Scope) -> Vec<usize> {
        files.iter().filter_map(|found| self.file(found, scope)).collect()
    }

    fn file(&mut self, found: &Found, scope: &Scope) -> Option<usize> {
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
            self.checks.push(check);
            self.routes.push(Route::new(&self.including, scope.cwd_set_by));
            self.checks.len() - 1
        });
        self.by_file.insert(found.identity.clone(), index);
        index
    }

    fn depend(&mut self, dependents: &Group, prerequisites: &Group, at: Position, scope: &Scope) {
        if self.edges.len() + dependents.checks.len() * prerequisites.checks.len() > MAX_DEPENDENCIES {
            let message = format!("this makes more than the limit of {MAX_DEPENDENCIES} dependencies");
            self.problems.add(scope.source.error(at, message, "put one check between the two groups"));
            return;
        }
        for &dependent in &dependents.checks {
            // "After `*.sh`" means after the others.
            let others = prerequisites
                .checks
                .iter()
                .filter(|&&other| other != dependent || dependents.named && prerequisites.named);
            self.edges.extend(others.map(|&prerequisite| Edge {
                dependent,
                prerequisite,
                source: scope.source.clone(),
                at,
            }));
        }
    }
}

#[derive(Clone)]
struct Group {
    checks: Vec<usize>,
    /// Whether the path named one check outright.
    named: bool,
}

fn has_inline_checks(folder: &Path) -> bool {
    let read = |source| Manifest::read(&source, &mut Problems::default());
    Source::read(&folder.join(MANIFEST))
        .map(read)
        .is_ok_and(|manifest| manifest.inline_checks().next().is_some())
}

/// Warns of `unless` in a strict audit. That runs on all files at a stop, where such a check is always skipped.
fn warn_of_unless_in_strict_audit(checks: &[Check], problems: &mut Problems) {
    for check in checks.iter().filter(|check| check.unless.is_some()) {
        let message = format!("`{}` has `unless`, so this `strict` audit skips it at a stop", check.name);
        problems
            .add(Problem::about(&check.file, message, "move it to an audit that is not strict").as_warning());
    }
}

fn name_key(name: &str) -> String {
    single_spaced(name).to_lowercase()
}

fn assign_ids_and_labels(checks: &mut [Check], audits_dir: &Path) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for check in checks.iter() {
        *uses.entry(check.label.clone()).or_default() += 1;
    }
    for check in checks {
        check.id = check.id_from(audits_dir);
        if uses[&check.name] > 1 {
            check.label = format!("{} ({})", check.name, check.id);
        }
    }
}
