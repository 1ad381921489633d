//! Follows the commands that run a package's scripts: package managers, npm-run-all, concurrently, turbo, nx and
//! lerna.

use std::collections::BTreeSet;

use super::{Place, Reader, trust_name};
use crate::hazard::Hazard;
use crate::manifests::package::{Manager, Package};
use crate::paths;
use crate::shell::{self, Word};
use crate::step::{Effect, Step};
use crate::tools::option_value;
use crate::tools::wrappers::{after_options, operands};

const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "--dir", "-C", "--cwd"];
const FILTER_OPTIONS: [&str; 4] = ["--filter", "-F", "--workspace", "--scope"];
const FOREACH_OPTIONS: [&str; 5] = ["--include", "--exclude", "--from", "--jobs", "-j"];
const CONCURRENTLY_OPTIONS: [&str; 8] =
    ["-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-m", "-s"];

impl Reader<'_> {
    /// A script with its `pre` and `post` scripts. `arguments` are added to its end, as package managers do.
    pub(crate) fn package_script(&self, package: &Package, name: &str, arguments: &[&str]) -> Vec<Step> {
        let Some(body) = package.script(name) else { return Vec::new() };
        let arguments: String = arguments.iter().map(|word| format!(" {}", shell::quote(word))).collect();
        let mut call = package.call(name);
        if !arguments.is_empty() {
            call.command +=
                &format!("{}{arguments}", if package.manager == Manager::Npm { " --" } else { "" });
        }
        let place = Place { folder: &package.folder, package: Some(package) };
        let hook = |prefix: &str| {
            let body =
                package.script(&format!("{prefix}{name}")).filter(|_| package.manager != Manager::Yarn);
            body.map(|body| self.shell(&body, place)).unwrap_or_default()
        };
        self.enter(call, format!("{}:{name}", package.folder), || {
            let mut steps = self.shell(&format!("{body}{arguments}"), place);
            trust_name(name, &mut steps);
            [hook("pre"), steps, hook("post")].concat()
        })
    }

    /// `None` if the command runs no package's script.
    pub(super) fn node_command(&self, call: &Step, words: &[&str], place: Place) -> Option<Vec<Step>> {
        let (program, arguments) = words.split_first()?;
        let package = || Package::around(self.project, place.folder);
        let steps = match *program {
            "npm" | "pnpm" | "yarn" | "bun" => self.manager_command(call, program, arguments, place),
            "node" if arguments.first() == Some(&"--run") => {
                self.manager_command(call, "pnpm", arguments, place)
            }
            "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => {
                let tasks = operands(arguments, &["--max-parallel"]);
                let is_parallel =
                    *program == "run-p" || arguments.iter().any(|it| ["-p", "--parallel"].contains(it));
                let steps = package().and_then(|package| self.matching_scripts(&package, &tasks));
                if is_parallel { steps.map(at_the_same_time) } else { steps }
            }
            "concurrently" | "conc" => {
                package().and_then(|package| self.concurrently(&package, arguments, place))
            }
            "turbo" | "nx" | "lerna" => {
                package().and_then(|it| self.task_runner(&it, program, arguments, place))
            }
            _ => return None,
        };
        Some(
            steps.unwrap_or_else(|| {
                vec![Step { effect: Effect::Refused(Hazard::Unreadable), ..call.clone() }]
            }),
        )
    }

    fn manager_command(&self, call: &Step, manager: &str, words: &[&str], place: Place) -> Option<Vec<Step>> {
        let refuse = |hazard| Some(vec![Step { effect: Effect::Refused(hazard), ..call.clone() }]);
        let filter_options = [&FILTER_OPTIONS[..], if manager == "npm" { &["-w"] } else { &[] }].concat();
        let with_value = [&FOLDER_OPTIONS[..], &filter_options, &FOREACH_OPTIONS].concat();
        let mut filter = None;
        let mut index = after_options(words, 0, &with_value);
        let mut is_for_all = false;
        match words[index..] {
            ["workspace", name, ..] => (filter, index) = (Some(name), index + 2),
            ["workspaces", "foreach", ..] => {
                (is_for_all, index) = (true, after_options(words, index + 2, &with_value));
            }
            ["workspaces", ..] => (is_for_all, index) = (true, index + 1),
            _ => {}
        }
        let says_run = words.get(index).is_some_and(|word| ["run", "run-script"].contains(word));
        if says_run {
            index = after_options(words, index + 1, &with_value);
        }
        let name = match words.get(index).copied() {
            None => return refuse(Hazard::Installs),
            Some(name) if says_run => name,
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
        let folder = paths::join(place.folder, option_value(own, &FOLDER_OPTIONS).unwrap_or("."));
        let package = Package::around(self.project, &folder)?;
        let filter = filter.or(option_value(own, &filter_options));
        is_for_all |=
            own.iter().any(|word| ["-r", "--recursive", "--workspaces", "-ws", "--ws"].contains(word));
        if is_for_all || filter.is_some() {
            let has_many =
                own.iter().filter(|it| filter_options.iter().any(|option| it.starts_with(option))).count()
                    > 1;
            let steps = self.in_members(&package, filter.filter(|_| !has_many), name, passed)?;
            let has_checks = steps.iter().any(|step| step.effect == Effect::Checks);
            Some(if has_checks { steps } else { vec![call.clone().standing_for(&steps)] })
        } else if package.script(name).is_some() {
            Some(self.package_script(&package, name, passed))
        } else if own.contains(&"--if-present") {
            Some(Vec::new())
        } else if manager == "npm" {
            None
        } else {
            // The others run a package's program where there is no such script.
            let words: Vec<Word> = words[index..].iter().map(|word| Word::new(word)).collect();
            Some(self.command(&words, Place { folder: &folder, package: Some(&package) }))
        }
    }

    /// A script in each member of the workspace that has it. A filter that we cannot read selects them all.
    fn in_members(
        &self,
        package: &Package,
        filter: Option<&str>,
        name: &str,
        arguments: &[&str],
    ) -> Option<Vec<Step>> {
        let mut members = package.members(self.project);
        let is_selected = |member: &Package| {
            filter.is_some_and(|filter| {
                member.manifest.get("name").text().is_some_and(|name| paths::matches(filter, name))
                    || paths::matches(&paths::join(&package.root, filter), &member.folder)
            })
        };
        if members.iter().any(is_selected) {
            members.retain(is_selected);
        }
        members.retain(|member| member.script(name).is_some());
        let steps = members.iter().flat_map(|member| self.package_script(member, name, arguments));
        (!members.is_empty()).then(|| steps.collect())
    }

    /// Tasks as npm-run-all takes them: in `lint:*`, the `*` stops at a colon.
    fn matching_scripts(&self, package: &Package, tasks: &[&str]) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for task in tasks {
            let words: Vec<&str> = task.split_whitespace().filter(|word| *word != "--").collect();
            let (pattern, arguments) = words.split_first()?;
            let mut names = package.script_names();
            names.retain(|name| paths::matches(&pattern.replace(':', "/"), &name.replace(':', "/")));
            if names.is_empty() {
                return None;
            }
            steps.extend(names.iter().flat_map(|name| self.package_script(package, name, arguments)));
        }
        Some(steps)
    }

    fn concurrently(&self, package: &Package, arguments: &[&str], place: Place) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for command in operands(arguments, &CONCURRENTLY_OPTIONS) {
            steps.extend(match command.split_once(':') {
                Some(("npm" | "pnpm" | "yarn" | "bun", task)) => self.matching_scripts(package, &[task])?,
                _ => self.shell(command, place),
            });
        }
        Some(at_the_same_time(steps))
    }

    /// Each task stays with its runner, which builds what the task needs first, unless a member's script has a hazard.
    fn task_runner(
        &self,
        package: &Package,
        runner: &str,
        arguments: &[&str],
        place: Place,
    ) -> Option<Vec<Step>> {
        let with_value = [&FILTER_OPTIONS[..], &["--concurrency", "--cache-dir", "--output-logs"]].concat();
        let listed = arguments.iter().position(|it| ["-t", "--target", "--targets"].contains(it));
        let (start, tasks): (_, Vec<&str>) = match (runner, &operands(arguments, &with_value)[..]) {
            ("turbo", ["watch", ..]) => {
                return Some(vec![place.step(runner, Effect::Refused(Hazard::Watches))]);
            }
            ("turbo", ["run", tasks @ ..] | tasks) => ("turbo run", tasks.to_vec()),
            ("lerna", ["run", task, ..]) => ("lerna run", vec![task]),
            ("nx", ["run-many" | "affected", ..]) => {
                let lists = match listed {
                    Some(at) => {
                        arguments[at + 1..].iter().copied().take_while(|it| !it.starts_with('-')).collect()
                    }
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
                let call = place.step(&format!("{start} {}", shell::quote(task)), Effect::Unknown);
                let call = Step { script: Some(task.to_owned()), ..call.standing_for(&own) };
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
            .map(|it| it.entries())
            .concat();
        let without_package = |name: &str| match name.trim_start_matches('^').split_once('#') {
            Some((package, task)) if package != "//" => task.to_owned(),
            _ => name.trim_start_matches('^').to_owned(),
        };
        let (mut found, mut waiting) = (BTreeSet::new(), vec![task.to_owned()]);
        while let Some(task) = waiting.pop() {
            let own = definitions.iter().filter(|(name, _)| without_package(name) == task);
            for needed in own.flat_map(|(_, definition)| definition.get("dependsOn").items()) {
                for name in [needed.texts(), needed.get("target").texts()].concat() {
                    if found.insert(without_package(&name)) {
                        waiting.push(without_package(&name));
                    }
                }
            }
        }
        found
    }
}

/// Puts what is refused first, since a server that is listed last is there for the tests too.
fn at_the_same_time(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_key(|step| !matches!(step.effect, Effect::Refused(_)));
    steps
}
