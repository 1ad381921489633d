//! Finds a Python project's environment, and reads its tools' settings.

use crate::paths;
use crate::project::Project;
use crate::tree::Tree;

pub(crate) const MANIFEST: &str = "pyproject.toml";
const RUFF_FILES: [&str; 2] = [".ruff.toml", "ruff.toml"];

/// How a Python tool is started in a folder.
pub(crate) struct Environment {
    /// The folder of a virtual environment's programs: relative to the project's root, and relative to the tool's
    /// folder.
    programs: Option<(String, String)>,
    /// The command that runs a tool in the environment, such as `poetry run`.
    runner: Option<&'static str>,
}

impl Environment {
    pub(crate) fn of(project: &Project, folder: &str) -> Self {
        let programs = paths::ancestors(folder).find_map(|above| {
            let name =
                project.first_of(above, &[".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"])?;
            Some((paths::join(above, name), format!("{}{name}", paths::relative_path_up(folder, above))))
        });
        let runner = paths::ancestors(folder).find_map(|above| {
            let has_table = |name| project.tree(above, MANIFEST).at(&["tool", name]).exists();
            if project.has(above, "uv.lock") || (has_table("uv") && !project.has(above, "poetry.lock")) {
                // Without the option, uv installs packages and writes its lock file.
                Some(("uv", "uv run --no-sync"))
            } else {
                (project.has(above, "poetry.lock") || has_table("poetry")).then_some(("poetry", "poetry run"))
            }
        });
        let runner = runner.filter(|(program, _)| programs.is_none() || project.disk.is_on_path(program));
        Self { programs, runner: runner.map(|(_, command)| command) }
    }

    pub(crate) fn has_program(&self, project: &Project, program: &str) -> bool {
        let names = [program.to_owned(), format!("{program}.exe")];
        self.programs.iter().any(|(folder, _)| names.iter().any(|name| project.has(folder, name)))
    }

    /// Whether a program is installed. `None` if that is unknown, as when poetry keeps the environment outside the
    /// project.
    pub(crate) fn can_run(&self, project: &Project, program: &str) -> Option<bool> {
        let is_installed = self.has_program(project, program) || project.disk.is_on_path(program);
        (is_installed || self.programs.is_some() || self.runner.is_none()).then_some(is_installed)
    }

    /// Whether uv is to run the tools, and has not made their environment yet.
    pub(crate) fn needs_sync(&self) -> bool {
        self.programs.is_none() && self.runner.is_some_and(|runner| runner.starts_with("uv "))
    }

    /// The command that runs `line`, which starts with a program's name, in this environment.
    pub(crate) fn command(&self, project: &Project, line: &str) -> String {
        let program = line.split(' ').next().unwrap_or_default();
        match (self.runner, &self.programs) {
            (Some(runner), _) => format!("{runner} {line}"),
            (None, Some((_, folder)))
                if self.has_program(project, program) || !project.disk.is_on_path(program) =>
            {
                format!("{folder}/{line}")
            }
            _ => line.to_owned(),
        }
    }

    /// The assignment that lets a script find the environment's programs, as if it had been activated.
    pub(crate) fn search_path(&self) -> Option<String> {
        self.programs.as_ref().map(|(_, folder)| format!("PATH=\"$PWD/{folder}:$PATH\""))
    }
}

/// The settings that ruff uses in a folder.
pub(crate) fn ruff_settings(project: &Project, folder: &str) -> Tree {
    let settings = paths::ancestors(folder).map(|above| match project.first_of(above, &RUFF_FILES) {
        Some(file) => project.tree(above, file),
        None => project.tree(above, MANIFEST).at(&["tool", "ruff"]),
    });
    settings.into_iter().find(Tree::exists).unwrap_or_default()
}

/// The options that keep `ruff check` from rewriting files, if the project's settings would make it do so.
pub(crate) fn ruff_no_fix_options(project: &Project, folder: &str) -> Vec<&'static str> {
    let settings = ruff_settings(project, folder);
    let fixes = settings.get("fix").is_true() || settings.get("extend").exists();
    let options = [(fixes, "--no-fix"), (settings.get("fix-only").is_true(), "--no-fix-only")];
    options.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, option)| option).collect()
}

/// The lines of a section of an INI file, if it has that section.
pub(crate) fn ini_section<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let mut lines = text.lines();
    lines.find(|line| {
        line.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) == Some(name)
    })?;
    Some(lines.take_while(|line| !line.starts_with('[')).collect())
}

/// The words of a key's value, which may go on over indented lines.
pub(crate) fn ini_words(section: &[&str], key: &str) -> Vec<String> {
    let mut lines = section.iter().copied();
    let first = lines.find_map(|line| line.split_once(['=', ':']).filter(|(name, _)| name.trim_end() == key));
    let value = first
        .map(|(_, value)| value)
        .into_iter()
        .chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    value
        .flat_map(|line| line.split('#').next().unwrap_or_default().split([' ', '\t', ',']))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
