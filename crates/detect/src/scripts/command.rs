//! One command of a script.

use super::{Place, Reader, other_programs};
use crate::hazard::Hazard;
use crate::manifests::package::Package;
use crate::manifests::{python, tsconfig};
use crate::paths;
use crate::shell::{self, Word};
use crate::step::{Effect, Step, ToolUse};
use crate::tools::wrappers::{self, Unwrapped, program_name};
use crate::tools::{Objection, Tool, catalog, is_option, option_value};

/// These list the files that differ, and exit 0 all the same.
const LISTING_FORMATTERS: [&Tool; 3] = [&catalog::GOFMT, &catalog::GOFUMPT, &catalog::GOIMPORTS];
/// Turns any output into a failure.
pub(crate) const FAIL_ON_OUTPUT: &str = " | (! grep .)";

impl Reader<'_> {
    pub(crate) fn command(&self, words: &[Word], place: Place) -> Vec<Step> {
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let unwrapped = wrappers::unwrap(&texts);
        let call = place.step(&shell::join(words), Effect::Unknown);
        let mut inner = texts[unwrapped.start..].to_vec();
        let Some(path) = inner.first().copied() else { return Vec::new() };
        inner[0] = program_name(path);
        let variable_hazard = unwrapped.assignments.iter().filter_map(|it| hazard_of_variable(it)).max();
        let installs = unwrapped.installs || self.fetches(&unwrapped, path, place);
        if let Some(hazard) = variable_hazard.or(installs.then_some(Hazard::Installs)) {
            return vec![Step { effect: Effect::Refused(hazard), ..call }];
        }

        let mut steps = if let Some((tool, length)) = known_tool(&inner) {
            vec![self.tool(tool, words, unwrapped.start + length, &unwrapped, place)]
        } else if let Some(mut steps) = self.other_script(&call, path, &inner, place) {
            // The called script relies on the wrappers and variables around this call.
            if unwrapped.start > 0 {
                steps = vec![call.standing_for(&steps)];
            }
            steps
        } else {
            vec![Step { effect: other_programs::effect(&inner, place.folder, self.project), ..call }]
        };
        let environment = python::Environment::of(self.project, place.folder);
        for step in &mut steps {
            if unwrapped.wrappers.contains(&"uv run") {
                step.exports.insert("UV_NO_SYNC=1".to_owned());
            } else if texts
                .iter()
                .take(unwrapped.start + 1)
                .any(|it| !it.contains('/') && environment.holds(self.project, it))
            {
                step.exports.extend(environment.search_path());
            }
        }
        steps
    }

    /// Whether `npx` or the like would have to download the program.
    fn fetches(&self, unwrapped: &Unwrapped, program: &str, place: Place) -> bool {
        let is_there = |package: Package| {
            let name = if program == "tsc" { "typescript" } else { program };
            package.depends_on(self.project, name)
                || paths::upward(place.folder)
                    .any(|it| self.project.has(it, &format!("node_modules/.bin/{program}")))
        };
        unwrapped.wrappers.iter().any(|it| ["npx", "npm exec", "bunx", "bun x"].contains(it))
            && !Package::around(self.project, place.folder).is_some_and(is_there)
    }

    /// The steps of a command that runs another script of the project.
    fn other_script(&self, call: &Step, path: &str, words: &[&str], place: Place) -> Option<Vec<Step>> {
        match words {
            ["make" | "gmake", arguments @ ..] => Some(self.make_command(call, arguments, place)),
            ["sh" | "bash" | "zsh", option, text, ..] if option.starts_with('-') && option.ends_with('c') => {
                Some(call.clone().or_its_parts(self.shell(text, place)))
            }
            ["sh" | "bash" | "zsh", arguments @ ..] => {
                let (options, rest) = arguments.split_at(wrappers::after_options(arguments, 0, &["-o"]));
                self.shell_file(call, rest.first()?, options, &rest[1..], place)
            }
            [_, arguments @ ..] if path.contains('/') && self.is_shell_file(path, place) => {
                self.shell_file(call, path, &[], arguments, place)
            }
            _ => self.node_command(call, words, place),
        }
    }

    fn is_shell_file(&self, path: &str, place: Place) -> bool {
        let file = paths::join(place.folder, path);
        let source = self.project.files.contains(&file).then(|| self.project.disk.read(&file));
        let text = source.flatten().and_then(Result::ok).map(|it| it.text).unwrap_or_default();
        let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        path.ends_with(".sh") || shebang.split(' ').any(|word| word.ends_with("sh"))
    }

    fn shell_file(
        &self,
        call: &Step,
        path: &str,
        options: &[&str],
        arguments: &[&str],
        place: Place,
    ) -> Option<Vec<Step>> {
        let text = self.project.source(place.folder, path)?.text;
        let shebang_options = text
            .lines()
            .next()
            .filter(|it| it.starts_with("#!"))
            .and_then(|it| it.find(" -").map(|at| &it[at..]));
        let arguments = shell::join(&arguments.iter().map(|it| Word::new(it)).collect::<Vec<_>>());
        let body = ["\"$@\"", "\"${@}\"", "${@}", "$@", "$*"]
            .iter()
            .fold(text.clone(), |text, all| text.replace(all, &arguments));
        let body = format!("set {}{}\n{body}", options.join(" "), shebang_options.unwrap_or_default());
        Some(self.enter(call.clone(), paths::join(place.folder, path), || {
            let mut steps = self.shell(&body, place);
            for step in &mut steps {
                step.is_bound |= step.command.contains('$');
            }
            steps
        }))
    }

    /// `words[..start]` start the tool, and the rest are its arguments.
    fn tool(
        &self,
        tool: &'static Tool,
        words: &[Word],
        start: usize,
        unwrapped: &Unwrapped,
        place: Place,
    ) -> Step {
        let (head, arguments) = words.split_at(start);
        let texts: Vec<&str> = arguments.iter().map(|word| word.text.as_str()).collect();
        let mut objection = tool.objection(arguments);
        let is_ci = unwrapped.assignments.iter().any(|it| ["CI=true", "CI=1"].contains(it));
        let asks_to_watch =
            texts.iter().any(|it| ["--watch", "--watchAll", "watch", "-w", "--ui"].contains(it));
        if is_ci && !asks_to_watch && tool.name != "ng test" {
            objection = objection.filter(|it| it.hazard != Hazard::Watches || texts.contains(&"-u"));
        }
        if tool.name == catalog::RUFF.name {
            let missing = python::options_against_ruff_fixes(self.project, place.folder);
            for option in missing.into_iter().filter(|it| !texts.contains(it) && !texts.contains(&"--diff")) {
                let unchanged = Objection { hazard: Hazard::Rewrites, read_only: Some(arguments.to_vec()) };
                objection
                    .get_or_insert(unchanged)
                    .read_only
                    .iter_mut()
                    .for_each(|it| it.insert(0, Word::new(option)));
            }
        }
        let mut avoids = objection.as_ref().map(|it| it.hazard);
        let Some(arguments) = objection.map_or(Some(arguments.to_vec()), |it| it.read_only) else {
            return place.step(&shell::join(words), Effect::Refused(avoids.unwrap_or(Hazard::Unreadable)));
        };
        let mut line = shell::join(&[head, &arguments].concat());
        if LISTING_FORMATTERS.iter().any(|it| it.name == tool.name) {
            line += FAIL_ON_OUTPUT;
            avoids = avoids.or(Some(Hazard::CannotFail));
        }
        let is_path = |word: &&str| {
            word.contains('*')
                || (!word.starts_with('-') && self.project.has(place.folder, word.trim_end_matches("...")))
        };
        let operands =
            texts.iter().copied().filter(is_path).filter(|it| !matches!(*it, "." | "./" | "./..."));
        let operands = operands.map(str::to_owned).collect();
        let tools = vec![ToolUse { operands, ..ToolUse::whole(tool, place.folder) }];
        let step = Step { tools, avoids, ..place.step(&line, Effect::Checks) };
        let only_informs =
            ["--version", "--help", "--init", "--no-run", "--collect-only", "--listTests", "bench"];
        if texts
            .iter()
            .any(|it| only_informs.contains(it) || it.starts_with("-bench") || it.starts_with("-fuzz"))
        {
            place.step(&shell::join(words), avoids.map_or(Effect::Prepares, Effect::Refused))
        } else if [catalog::TSC.name, catalog::VUE_TSC.name].contains(&tool.name) {
            self.typescript(step, &line, &texts, place)
        } else {
            step
        }
    }

    /// `tsc` is a build unless it writes nothing.
    fn typescript(&self, step: Step, line: &str, arguments: &[&str], place: Place) -> Step {
        let config =
            tsconfig::file(place.folder, option_value(arguments, &["-p", "--project"]).unwrap_or("."));
        let builds_references = arguments.iter().any(|it| ["-b", "--build"].contains(it));
        if !builds_references && tsconfig::only_references(self.project, &config).is_some() {
            return Step { effect: Effect::Refused(Hazard::CannotFail), tools: Vec::new(), ..step };
        }
        if arguments.iter().any(|it| is_option(it, "--noEmit"))
            || tsconfig::is_on(self.project, &config, "noEmit")
        {
            return step;
        }
        let check_only = if builds_references { line.to_owned() } else { format!("{line} --noEmit") };
        let effect = step.avoids.map_or(Effect::Prepares, Effect::Refused);
        Step { effect, check_only: Some(place.step(&check_only, Effect::Checks).command), ..step }
    }
}

/// The tool that the words start, and how many of them name it.
fn known_tool(words: &[&str]) -> Option<(&'static Tool, usize)> {
    match words {
        ["node" | "tsx", options @ ..] if options.contains(&"--test") => Some((&catalog::NODE_TEST, 1)),
        ["cargo", toolchain, rest @ ..] if toolchain.starts_with('+') => {
            Tool::of(&[&["cargo"], rest].concat()).map(|(tool, length)| (tool, length + 1))
        }
        _ => Tool::of(words),
    }
}

/// Such as `UPDATE_SNAPSHOTS=1`.
fn hazard_of_variable(assignment: &str) -> Option<Hazard> {
    let (name, value) = assignment.split_once('=')?;
    let hazard = Hazard::of_name(name).filter(|_| !name.contains("DEBUG"))?;
    (matches!(hazard, Hazard::Rewrites | Hazard::Watches) && !["", "0", "false", "no"].contains(&value))
        .then_some(hazard)
}
