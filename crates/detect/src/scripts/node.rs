//! Follows the commands that run a package's scripts: package managers, npm-run-all, concurrently, turbo, nx and
//! lerna.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{NAMES_PER_COMMAND, ScriptContext, ScriptReader, apply_script_name};
use crate::hazard::Hazard;
use crate::manifests::package::{Manager, Package};
use crate::paths::{self, Glob};
use crate::shell::{self, Word};
use crate::step::{Effect, Step};
use crate::tools::option_value;
use crate::tools::wrappers::{after_options, operands};

const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "--dir", "-C", "--cwd"];
const FILTER_OPTIONS: [&str; 4] = ["--filter", "-F", "--workspace", "--scope"];
const FOREACH_OPTIONS: [&str; 5] = ["--include", "--exclude", "--from", "--jobs", "-j"];
const CONCURRENTLY_OPTIONS: [&str; 8] =
    ["-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-m", "-s"];

impl ScriptReader<'_> {
    /// The steps of a script and of its `pre` and `post` scripts. `arguments` are appended, as package managers do.
    pub(crate) fn package_script(&self, package: &Package, name: &str, arguments: &[&str]) -> Vec<Step> {
        let Some(body) = package.script(name) else { return Vec::new() };
        let arguments: String = arguments.iter().map(|word| format!(" {}", shell::quote(word))).collect();
        let mut call = package.call(name);
        if !arguments.is_empty() {
            call.command +=
                &format!("{}{arguments}", if package.manager == Manager::Npm { " --" } else { "" });
        }
        let context = ScriptContext { folder: &package.folder, package: Some(package) };
        let hook = |prefix: &str| {
            let body =
                package.script(&format!("{prefix}{name}")).filter(|_| package.manager != Manager::Yarn);
            body.map(|body| self.shell(&body, context)).unwrap_or_default()
        };
        self.enter(call, format!("{}:{name}", package.folder), || {
            let mut steps = self.shell(&format!("{body}{arguments}"), context);
            apply_script_name(name, &mut steps);
            [hook("pre"), steps, hook("post")].concat()
        })
    }

    /// `None` if the command runs no package's script.
    pub(super) fn node_command(
        &self,
        call: &Step,
        words: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        let (program, arguments) = words.split_first()?;
        let package = || Package::around(self.project, context.folder);
        let steps = match *program {
            "npm" | "pnpm" | "yarn" | "bun" => self.manager_command(call, program, arguments, context),
            "node" if arguments.first() == Some(&"--run") => {
                self.manager_command(call, "pnpm", arguments, context)
            }
            "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => {
                let tasks = operands(arguments, &["--max-parallel"]);
                let is_parallel =
                    *program == "run-p" || arguments.iter().any(|word| ["-p", "--parallel"].contains(word));
                let steps = package().and_then(|package| self.matching_scripts(&package, &tasks));
                if is_parallel { steps.map(in_parallel) } else { steps }
            }
            "concurrently" | "conc" => {
                package().and_then(|package| self.concurrently(&package, arguments, context))
            }
            "turbo" | "nx" | "lerna" => {
                package().and_then(|package| self.task_runner(&package, program, arguments, context))
            }
            _ => return None,
        };
        Some(steps.unwrap_or_else(|| vec![call.clone().with_hazard(Hazard::Unreadable)]))
    }

    fn manager_command(
        &self,
        call: &Step,
        manager: &str,
        words: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        let refuse = |hazard| Some(vec![call.clone().with_hazard(hazard)]);
        let filter_options = [&FILTER_OPTIONS[..], if manager == "npm" { &["-w"] } else { &[] }].concat();
        let with_value = [&FOLDER_OPTIONS[..], &filter_options, &FOREACH_OPTIONS].concat();
        let start = after_options(words, 0, &with_value);
        let (filter, mut is_for_all, mut index) = match words[start..] {
            ["workspace", name, ..] => (Some(name), false, start + 2),
            ["workspaces", "foreach", ..] => (None, true, after_options(words, start + 2, &with_value)),
            ["workspaces", ..] => (None, true, start + 1),
            _ => (None, false, start),
        };
        let has_run_keyword = words.get(index).is_some_and(|word| ["run", "run-script"].contains(word));
        if has_run_keyword {
            index = after_options(words, index + 1, &with_value);
        }
        let name = match words.get(index).copied() {
            None => return refuse(Hazard::Installs),
            Some(name) if has_run_keyword => name,
            Some("install" | "i" | "ci" | "add" | "dlx" | "update" | "upgrade" | "link") => {
                return refuse(Hazard::Installs);
            }
            Some("publish" | "version" | "deploy") => return refuse(Hazard::Publishes),
            Some("audit" | "outdated") => return refuse(Hazard::NeedsServices),
            Some("t") => "test",
            Some(name) => name,
        };
        // npm takes the options before `--` for itself, and the others pass on all that follows the name.
        let dashes = words.iter().position(|word| *word == "--").filter(|at| *at > index);
        let own_end = if manager == "npm" { dashes.unwrap_or(words.len()) } else { index + 1 };
        let (own, passed) = words.split_at(own_end);
        let passed = passed.strip_prefix(&["--"]).unwrap_or(passed);
        let folder = paths::join(context.folder, option_value(own, &FOLDER_OPTIONS).unwrap_or("."));
        let package = Package::around(self.project, &folder)?;
        let filter = filter.or(option_value(own, &filter_options));
        is_for_all |=
            own.iter().any(|word| ["-r", "--recursive", "--workspaces", "-ws", "--ws"].contains(word));
        if is_for_all || filter.is_some() {
            let has_many = own
                .iter()
                .filter(|word| filter_options.iter().any(|option| word.starts_with(option)))
                .count()
                > 1;
            let steps = self.in_members(&package, filter.filter(|_| !has_many), name, passed)?;
            let has_checks = steps.iter().any(|step| step.effect == Effect::Checks);
            Some(if has_checks { steps } else { vec![call.clone().wrapping(&steps)] })
        } else if package.script(name).is_some() {
            Some(self.package_script(&package, name, passed))
        } else if own.contains(&"--if-present") {
            Some(Vec::new())
        } else if manager == "npm" {
            None
        } else {
            // If there is no such script, pnpm, yarn and bun run a package's program of that name.
            let words: Vec<Word> = words[index..].iter().map(|word| Word::new(word)).collect();
            Some(self.command(&words, ScriptContext { folder: &folder, package: Some(&package) }))
        }
    }

    /// The steps of a script in each workspace member that has it. A filter that matches no member selects them
    /// all.
    fn in_members(
        &self,
        package: &Package,
        filter: Option<&str>,
        name: &str,
        arguments: &[&str],
    ) -> Option<Vec<Step>> {
        let all = self.members(package);
        if !self.spend(all.len() / NAMES_PER_COMMAND) {
            return None;
        }
        let mut members: Vec<&Package> = all.iter().collect();
        if let Some(filter) = filter {
            let (by_name, by_folder) = (Glob::new(filter), Glob::new(&paths::join(&package.root, filter)));
            let is_selected = |member: &&Package| {
                member.manifest.get("name").text().is_some_and(|name| by_name.matches(name))
                    || by_folder.matches(&member.folder)
            };
            if members.iter().any(is_selected) {
                members.retain(is_selected);
            }
        }
        members.retain(|member| member.script(name).is_some());
        if members.is_empty() {
            return None;
        }
        Some(members.iter().flat_map(|member| self.package_script(member, name, arguments)).collect())
    }

    /// The members of the package's workspace, which are looked up only once.
    fn members(&self, package: &Package) -> Rc<[Package]> {
        let mut by_root = self.members.borrow_mut();
        by_root.entry(package.root.clone()).or_insert_with(|| package.members(self.project).into()).clone()
    }

    /// The steps of the scripts that npm-run-all's patterns select. In `lint:*`, the `*` stops at a colon.
    fn matching_scripts(&self, package: &Package, tasks: &[&str]) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for task in tasks {
            let words: Vec<&str> = task.split_whitespace().filter(|word| *word != "--").collect();
            let (pattern, arguments) = words.split_first()?;
            let mut names = package.script_names();
            let is_within_limit = self.spend(1 + names.len() / NAMES_PER_COMMAND);
            let glob = Glob::new(&pattern.replace(':', "/"));
            names.retain(|name| glob.matches(&name.replace(':', "/")));
            if names.is_empty() || !is_within_limit {
                return None;
            }
            steps.extend(names.iter().flat_map(|name| self.package_script(package, name, arguments)));
        }
        Some(steps)
    }

    fn concurrently(
        &self,
        package: &Package,
        arguments: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for command in operands(arguments, &CONCURRENTLY_OPTIONS) {
            steps.extend(match command.split_once(':') {
                Some(("npm" | "pnpm" | "yarn" | "bun", task)) => self.matching_scripts(package, &[task])?,
                _ => self.shell(command, context),
            });
        }
        Some(in_parallel(steps))
    }

    /// The steps of a turbo, nx or lerna command. A task keeps its runner, which builds its dependencies first,
    /// unless a member's script has a hazard.
    fn task_runner(
        &self,
        package: &Package,
        runner: &str,
        arguments: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        let with_value = [&FILTER_OPTIONS[..], &["--concurrency", "--cache-dir", "--output-logs"]].concat();
        let listed = arguments.iter().position(|word| ["-t", "--target", "--targets"].contains(word));
        let (start, tasks): (_, Vec<&str>) = match (runner, &operands(arguments, &with_value)[..]) {
            ("turbo", ["watch", ..]) => {
                return Some(vec![context.step(runner, Effect::Hazardous(Hazard::Watches))]);
            }
            ("turbo", ["run", tasks @ ..] | tasks) => ("turbo run", tasks.to_vec()),
            ("lerna", ["run", task, ..]) => ("lerna run", vec![task]),
            ("nx", ["run-many" | "affected", ..]) => {
                let lists = match listed {
                    Some(at) => arguments[at + 1..]
                        .iter()
                        .copied()
                        .take_while(|word| !word.starts_with('-'))
                        .collect(),
                    None => vec![option_value(arguments, &["-t", "--target", "--targets"])?],
                };
                ("nx run-many -t", lists.into_iter().flat_map(|list: &str| list.split(',')).collect())
            }
            _ => return None,
        };
        let passed = arguments.splitn(2, |word| *word == "--").nth(1).unwrap_or_default();
        let mut steps = Vec::new();
        for task in tasks {
            let own = self.in_members(package, None, task, passed)?;
            let earlier = self.tasks_before(package, task).into_iter();
            let earlier = earlier.flat_map(|name| {
                let in_root = name.strip_prefix("//#").map(|name| self.package_script(package, name, &[]));
                in_root.or_else(|| self.in_members(package, None, &name, &[])).unwrap_or_default()
            });
            let all: Vec<Step> = earlier.chain(own.iter().cloned()).collect();
            // An nx project can replace a script with a target of its own, which we do not read.
            let has_own_targets = runner == "nx" && !self.project.folders_with("project.json").is_empty();
            if has_own_targets || !passed.is_empty() || all.iter().any(|step| step.hazard().is_some()) {
                steps.extend(own);
            } else {
                let call = context.step(&format!("{start} {}", shell::quote(task)), Effect::Unknown);
                let call = Step { script: Some(task.to_owned()), ..call.wrapping(&own) };
                steps.push(call);
            }
        }
        Some(steps)
    }

    /// The tasks that `turbo.json` or `nx.json` has run before this one.
    fn tasks_before(&self, package: &Package, task: &str) -> BTreeSet<String> {
        let (turbo, nx) =
            (self.project.tree(&package.root, "turbo.json"), self.project.tree(&package.root, "nx.json"));
        let definitions = [turbo.get("tasks"), turbo.get("pipeline"), nx.get("targetDefaults")]
            .map(|tree| tree.entries())
            .concat();
        let without_package = |name: &str| match name.trim_start_matches('^').split_once('#') {
            Some((package, task)) if package != "//" => task.to_owned(),
            _ => name.trim_start_matches('^').to_owned(),
        };
        let (mut needed_tasks, mut waiting) = (BTreeSet::new(), vec![task.to_owned()]);
        while let Some(task) = waiting.pop() {
            let own = definitions.iter().filter(|(name, _)| without_package(name) == task);
            for needed in own.flat_map(|(_, definition)| definition.get("dependsOn").items()) {
                for name in [needed.texts(), needed.get("target").texts()].concat() {
                    if needed_tasks.insert(without_package(&name)) {
                        waiting.push(without_package(&name));
                    }
                }
            }
        }
        needed_tasks
    }
}

/// Orders steps that run in parallel. Hazardous ones go first, because the tests may need a server that is listed
/// after them.
fn in_parallel(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_key(|step| !matches!(step.effect, Effect::Hazardous(_)));
    steps
}
