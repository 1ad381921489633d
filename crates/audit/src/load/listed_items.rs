//! Adds the items that `checks` lists in `audit.yaml`, and resolves their dependencies by path or by name.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use ccaudit_config::{Position, nearest};

use super::cycles::Edge;
use super::items;
use super::loader::{Group, Loader, Scope};
use super::manifest::{Content, Manifest, WrittenPath};
use crate::text::single_spaced;

const MAX_DEPENDENCIES: usize = 2_000_000;

impl Loader<'_> {
    /// Adds what `checks` lists, with the dependencies, and returns it.
    pub(super) fn add_listed_items(&mut self, manifest: &Manifest, scope: &Scope) -> Vec<usize> {
        let inline_names: HashSet<String> = manifest
            .inline_checks()
            .filter_map(|inline| Some(inline.name.as_ref()?.to_lowercase()))
            .collect();
        let (mut members, mut by_name) = (Vec::new(), Vec::new());
        let mut inline_checks = HashMap::new();
        for item in manifest.items.iter().flatten() {
            let dependents = match &item.content {
                Content::Path(written) => self.add_path(written, scope),
                Content::Inline(inline) => Group {
                    checks: Vec::from_iter(self.add_inline_check(inline, &mut inline_checks, scope)),
                    is_named_outright: true,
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
                let prerequisites = self.add_path(dependency, scope);
                self.add_dependencies(&dependents, &prerequisites, dependency.at, scope);
                members.extend(prerequisites.checks);
            }
            members.extend(dependents.checks);
        }
        for (dependents, dependency) in by_name {
            let checks = match inline_checks.get(&name_key(&dependency.text)) {
                Some(&index) => vec![index],
                None => self.find_by_name(dependency, &members, scope),
            };
            self.add_dependencies(
                &dependents,
                &Group { checks, is_named_outright: true },
                dependency.at,
                scope,
            );
        }
        members
    }

    /// The checks among `members` that have this name, which is known not to be a path.
    fn find_by_name(&mut self, name: &WrittenPath, members: &[usize], scope: &Scope) -> Vec<usize> {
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
                    self.add_path(name, scope);
                }
            }
        }
        found
    }

    fn add_dependencies(&mut self, dependents: &Group, prerequisites: &Group, at: Position, scope: &Scope) {
        if self.edges.len() + dependents.checks.len() * prerequisites.checks.len() > MAX_DEPENDENCIES {
            let message = format!("this makes more than the limit of {MAX_DEPENDENCIES} dependencies");
            self.problems.add(scope.source.error(at, message, "put one check between the two groups"));
            return;
        }
        for &dependent in &dependents.checks {
            // "After `*.sh`" means after the others.
            let others = prerequisites.checks.iter().filter(|&&other| {
                other != dependent || dependents.is_named_outright && prerequisites.is_named_outright
            });
            self.edges.extend(others.map(|&prerequisite| Edge {
                dependent,
                prerequisite,
                source: scope.source.clone(),
                at,
            }));
        }
    }
}

fn name_key(name: &str) -> String {
    single_spaced(name).to_lowercase()
}
