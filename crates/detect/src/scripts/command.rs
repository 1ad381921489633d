//! Works out what one command of a script does.

use super::{MAX_COMMAND_DEPTH, NAMES_PER_COMMAND, ScriptContext, ScriptReader, other_programs};
use crate::hazard::Hazard;
use crate::limits::MAX_SCRIPT_BYTES;
use crate::manifests::package::Package;
use crate::manifests::{python, tsconfig};
use crate::paths;
use crate::shell::{self, Word};
use crate::step::{Effect, Step, ToolUse};
use crate::tools::wrappers::{self, Unwrapped, program_name};
use crate::tools::{HazardousArguments, Tool, catalog, is_option, option_value};

/// Formatters that list the files that differ, and still exit with 0.
const LISTING_FORMATTERS: [&Tool; 3] = [&catalog::GOFMT, &catalog::GOFUMPT, &catalog::GOIMPORTS];
/// Turns any output into a failure.
pub(crate) const FAIL_ON_OUTPUT: &str = " | (! grep .)";

impl ScriptReader<'_> {
    pub(crate) fn command(&self, words: &[Word], context: ScriptContext) -> Vec<Step> {
        let depth = self.command_depth.get();
        if depth == MAX_COMMAND_DEPTH || !self.spend(1 + words.len() / NAMES_PER_COMMAND) {
            return vec![context.step(&shell::join(words), Effect::Hazardous(Hazard::Unreadable))];
        }
        self.command_depth.set(depth + 1);
        let steps = self.follow_command(words, context);
        self.command_depth.set(depth);
        steps
    }

    fn follow_command(&self, words: &[Word], context: ScriptContext) -> Vec<Step> {
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let unwrapped = wrappers::unwrap(&texts);
        let call = context.step(&shell::join(words), Effect::Unknown);
        let mut inner = texts[unwrapped.start..].to_vec();
        let Some(path) = inner.first().copied() else { return Vec::new() };
        inner[0] = program_name(path);
        let variable_hazard =
            unwrapped.assignments.iter().filter_map(|assignment| hazard_of_variable(assignment)).max();
        let installs = unwrapped.installs || self.downloads(&unwrapped, path, context);
        if let Some(hazard) = variable_hazard.or(installs.then_some(Hazard::Installs)) {
            return vec![call.with_hazard(hazard)];
        }

        let mut steps = if let Some((tool, length)) = known_tool(&inner) {
            vec![self.tool(tool, words, unwrapped.start + length, &unwrapped, context)]
        } else if let Some(mut steps) = self.other_script(&call, path, &inner, context) {
            // The called script relies on the wrappers and variables around this call.
            if unwrapped.start > 0 {
                steps = vec![call.wrapping(&steps)];
            }
            steps
        } else {
            vec![Step { effect: other_programs::effect(&inner, context.folder, self.project), ..call }]
        };
        let environment = python::Environment::of(self.project, context.folder);
        let uses_environment = texts[..=unwrapped.start]
            .iter()
            .any(|word| !word.contains('/') && environment.has_program(self.project, word));
        for step in &mut steps {
            if unwrapped.wrappers.contains(&"uv run") {
                step.exports.insert("UV_NO_SYNC=1".to_owned());
            } else if uses_environment {
                step.exports.extend(environment.search_path());
            }
        }
        steps
    }

    /// Whether `npx` or the like would have to download the program.
    fn downloads(&self, unwrapped: &Unwrapped, program: &str, context: ScriptContext) -> bool {
        let is_installed = |package: Package| {
            let name = if program == "tsc" { "typescript" } else { program };
            package.depends_on(self.project, name)
                || paths::ancestors(context.folder)
                    .any(|ancestor| self.project.has(ancestor, &format!("node_modules/.bin/{program}")))
        };
        unwrapped.wrappers.iter().any(|wrapper| ["npx", "npm exec", "bunx", "bun x"].contains(wrapper))
            && !Package::around(self.project, context.folder).is_some_and(is_installed)
    }

    /// The steps of a command that runs another script of the project.
    fn other_script(
        &self,
        call: &Step,
        path: &str,
        words: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        match words {
            ["make" | "gmake", arguments @ ..] => Some(self.make_command(call, arguments, context)),
            ["sh" | "bash" | "zsh", option, text, ..] if option.starts_with('-') && option.ends_with('c') => {
                Some(call.clone().keep_or_split(self.shell(text, context)))
            }
            ["sh" | "bash" | "zsh", arguments @ ..] => {
                let (options, rest) = arguments.split_at(wrappers::after_options(arguments, 0, &["-o"]));
                self.shell_file(call, rest.first()?, options, &rest[1..], context)
            }
            [_, arguments @ ..] if path.contains('/') && self.is_shell_file(path, context) => {
                self.shell_file(call, path, &[], arguments, context)
            }
            _ => self.node_command(call, words, context),
        }
    }

    fn is_shell_file(&self, path: &str, context: ScriptContext) -> bool {
        let file = paths::join(context.folder, path);
        let source = if self.project.files.contains(&file) { self.project.disk.read(&file) } else { None };
        let text = source.and_then(Result::ok).map(|source| source.text).unwrap_or_default();
        let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        path.ends_with(".sh") || shebang.split(' ').any(|word| word.ends_with("sh"))
    }

    fn shell_file(
        &self,
        call: &Step,
        path: &str,
        options: &[&str],
        arguments: &[&str],
        context: ScriptContext,
    ) -> Option<Vec<Step>> {
        let text = self.project.source(context.folder, path)?.text;
        let shebang_options = text
            .lines()
            .next()
            .filter(|line| line.starts_with("#!"))
            .and_then(|line| line.find(" -").map(|at| &line[at..]));
        let arguments =
            shell::join(&arguments.iter().map(|argument| Word::new(argument)).collect::<Vec<_>>());
        if text.len() + text.matches('$').count().saturating_mul(arguments.len()) > 16 * MAX_SCRIPT_BYTES {
            return Some(vec![call.clone().with_hazard(Hazard::Unreadable)]);
        }
        let mut body = text.clone();
        for all_arguments in ["\"$@\"", "\"${@}\"", "${@}", "$@", "$*"] {
            body = body.replace(all_arguments, &arguments);
        }
        let body = format!("set {}{}\n{body}", options.join(" "), shebang_options.unwrap_or_default());
        Some(self.enter(call.clone(), paths::join(context.folder, path), || {
            let mut steps = self.shell(&body, context);
            for step in &mut steps {
                step.needs_its_script |= step.command.contains('$');
            }
            steps
        }))
    }

    /// The hazard in a tool's arguments, taking into account its variables and its settings in the project.
    fn hazard_in_context(
        &self,
        tool: &Tool,
        arguments: &[Word],
        unwrapped: &Unwrapped,
        folder: &str,
    ) -> Option<HazardousArguments> {
        let has = |option: &str| arguments.iter().any(|word| word.text == option);
        let mut hazardous = tool.find_hazard(arguments);
        // With `CI` set, most test runners do not watch unless they are asked to.
        let is_ci = unwrapped.assignments.iter().any(|assignment| ["CI=true", "CI=1"].contains(assignment));
        let asks_to_watch = ["--watch", "--watchAll", "watch", "-w", "--ui"].into_iter().any(has);
        if is_ci && !asks_to_watch && tool.name != "ng test" {
            hazardous = hazardous.filter(|found| found.hazard != Hazard::Watches || has("-u"));
        }
        if tool.name == catalog::RUFF.name && !has("--diff") {
            for option in python::ruff_no_fix_options(self.project, folder) {
                if has(option) {
                    continue;
                }
                let unchanged =
                    HazardousArguments { hazard: Hazard::Rewrites, read_only: Some(arguments.to_vec()) };
                if let Some(read_only) = &mut hazardous.get_or_insert(unchanged).read_only {
                    read_only.insert(0, Word::new(option));
                }
            }
        }
        hazardous
    }

    /// `words[..start]` start the tool, and the rest are its arguments.
    fn tool(
        &self,
        tool: &'static Tool,
        words: &[Word],
        start: usize,
        unwrapped: &Unwrapped,
        context: ScriptContext,
    ) -> Step {
        let (head, arguments) = words.split_at(start);
        let texts: Vec<&str> = arguments.iter().map(|word| word.text.as_str()).collect();
        let hazardous = self.hazard_in_context(tool, arguments, unwrapped, context.folder);
        let mut avoids = hazardous.as_ref().map(|found| found.hazard);
        let Some(arguments) = hazardous.map_or(Some(arguments.to_vec()), |found| found.read_only) else {
            return context
                .step(&shell::join(words), Effect::Hazardous(avoids.unwrap_or(Hazard::Unreadable)));
        };
        let mut line = shell::join(&[head, &arguments].concat());
        if LISTING_FORMATTERS.iter().any(|other| other.name == tool.name) {
            line += FAIL_ON_OUTPUT;
            avoids = avoids.or(Some(Hazard::CannotFail));
        }
        let is_path = |word: &&str| {
            word.contains('*')
                || (!word.starts_with('-') && self.project.has(context.folder, word.trim_end_matches("...")))
        };
        let operands =
            texts.iter().copied().filter(is_path).filter(|path| !matches!(*path, "." | "./" | "./..."));
        let operands = operands.map(str::to_owned).collect();
        let tools = vec![ToolUse { operands, ..ToolUse::whole(tool, context.folder) }];
        let step = Step { tools, avoids, ..context.step(&line, Effect::Checks) };
        let non_checking_options =
            ["--version", "--help", "--init", "--no-run", "--collect-only", "--listTests", "bench"];
        if texts.iter().any(|word| {
            non_checking_options.contains(word) || word.starts_with("-bench") || word.starts_with("-fuzz")
        }) {
            context.step(&shell::join(words), avoids.map_or(Effect::Prepares, Effect::Hazardous))
        } else if [catalog::TSC.name, catalog::VUE_TSC.name].contains(&tool.name) {
            self.typescript(step, &line, &texts, context)
        } else {
            step
        }
    }

    /// Adjusts a step that runs `tsc`, which counts as a build unless it writes no files.
    fn typescript(&self, step: Step, line: &str, arguments: &[&str], context: ScriptContext) -> Step {
        let config =
            tsconfig::file(context.folder, option_value(arguments, &["-p", "--project"]).unwrap_or("."));
        let builds_references = arguments.iter().any(|word| ["-b", "--build"].contains(word));
        if !builds_references && tsconfig::only_references(self.project, &config).is_some() {
            return Step { effect: Effect::Hazardous(Hazard::CannotFail), tools: Vec::new(), ..step };
        }
        if arguments.iter().any(|word| is_option(word, "--noEmit"))
            || tsconfig::is_on(self.project, &config, "noEmit")
        {
            return step;
        }
        let check_only = if builds_references { line.to_owned() } else { format!("{line} --noEmit") };
        let effect = step.avoids.map_or(Effect::Prepares, Effect::Hazardous);
        Step { effect, check_only: Some(context.step(&check_only, Effect::Checks).command), ..step }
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

/// The hazard of an assignment such as `UPDATE_SNAPSHOTS=1`.
fn hazard_of_variable(assignment: &str) -> Option<Hazard> {
    let (name, value) = assignment.split_once('=')?;
    let hazard = Hazard::of_name(name).filter(|_| !name.contains("DEBUG"))?;
    (matches!(hazard, Hazard::Rewrites | Hazard::Watches) && !["", "0", "false", "no"].contains(&value))
        .then_some(hazard)
}
