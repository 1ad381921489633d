//! Checks for the Python tools that a project has settings for, or depends on.

use std::collections::{BTreeMap, BTreeSet};

use crate::detection::Detection;
use crate::manifests::python::{self, Environment, MANIFEST, ini_section, ini_words};
use crate::paths;
use crate::project::Project;
use crate::shell::quote;
use crate::step::{Step, ToolUse};
use crate::tools::Tool;
use crate::tools::catalog::{
    BASEDPYRIGHT, BLACK, FLAKE8, ISORT, MYPY, PYLINT, PYRIGHT, PYTEST, RUFF, RUFF_FORMAT, TY, UNITTEST,
};
use crate::tree::Tree;

const SHARED_FILES: [&str; 2] = ["setup.cfg", "tox.ini"];
/// Other files that may show that a project formats with ruff.
const COMMAND_FILES: [&str; 3] = [".pre-commit-config.yaml", "tox.ini", "noxfile.py"];

/// Where a tool's settings may be, besides `[tool.NAME]` in `pyproject.toml`.
struct Settings {
    tool: &'static Tool,
    files: &'static [&'static str],
    /// The tool's sections in `setup.cfg` or `tox.ini`.
    sections: &'static [&'static str],
}

const SETTINGS: [Settings; 10] = [
    Settings { tool: &RUFF, files: &["ruff.toml", ".ruff.toml"], sections: &[] },
    Settings { tool: &FLAKE8, files: &[".flake8"], sections: &["flake8"] },
    Settings { tool: &PYLINT, files: &[".pylintrc", "pylintrc"], sections: &[] },
    Settings { tool: &BLACK, files: &[], sections: &[] },
    Settings { tool: &ISORT, files: &[".isort.cfg"], sections: &["isort", "tool:isort"] },
    Settings { tool: &MYPY, files: &["mypy.ini", ".mypy.ini"], sections: &["mypy"] },
    Settings { tool: &PYRIGHT, files: &["pyrightconfig.json"], sections: &[] },
    Settings { tool: &BASEDPYRIGHT, files: &[], sections: &[] },
    Settings { tool: &TY, files: &["ty.toml"], sections: &[] },
    Settings {
        tool: &PYTEST,
        files: &["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"],
        sections: &["pytest", "tool:pytest"],
    },
];

pub(super) fn propose(project: &Project, detection: &mut Detection) {
    let mut folders = BTreeSet::from([""]);
    for name in [MANIFEST, "setup.py", "setup.cfg", "requirements.txt"] {
        folders.extend(project.own_folders_with(name));
    }
    for root in folders.clone() {
        let workspace = project.tree(root, MANIFEST).at(&["tool", "uv", "workspace"]);
        let excluded = workspace.get("exclude").texts().into_iter().map(|glob| format!("!{glob}"));
        let patterns: Vec<String> = workspace.get("members").texts().into_iter().chain(excluded).collect();
        folders.extend(project.members(root, &patterns, MANIFEST));
    }
    for folder in folders {
        PythonFolder { project, path: folder, manifest: project.tree(folder, MANIFEST) }.propose(detection);
    }
}

fn program(tool: &Tool) -> &'static str {
    if tool.name == UNITTEST.name { "python3" } else { tool.name.split(' ').next().unwrap_or_default() }
}

struct PythonFolder<'a> {
    project: &'a Project<'a>,
    path: &'a str,
    manifest: Tree,
}

impl PythonFolder<'_> {
    fn propose(&self, detection: &mut Detection) {
        let (project, environment) = (self.project, Environment::of(self.project, self.path));
        let tools = self.declared_tools();
        let is_set_up = tools
            .iter()
            .any(|(tool, _)| tool.name != UNITTEST.name && environment.has_program(project, program(tool)));
        for (tool, file) in &tools {
            let (mut step, file) = (self.step(tool, &environment), paths::join(self.path, file));
            let is_tested =
                tool.name == UNITTEST.name && detection.covers(&ToolUse::whole(&PYTEST, self.path));
            if detection.repeats(&step) || is_tested {
                continue;
            }
            let source = format!("{} in {file}", tool.name);
            if environment.can_run(project, program(tool)) == Some(false) {
                let has_alternative = |(other, _): &(&Tool, String)| {
                    other.role == tool.role && environment.can_run(project, program(other)) == Some(true)
                };
                // In a project that is not set up yet, all its tools are missing, and all are wanted.
                if is_set_up || tools.iter().any(has_alternative) {
                    detection.leave_out(&source, "it is not installed".to_owned());
                    continue;
                }
                detection.note(format!(
                    "`{}` is not installed. Install it, or activate its environment.",
                    program(tool)
                ));
            }
            if environment.needs_sync() {
                detection.note("There is no `.venv`. Run `uv sync` first.".to_owned());
            }
            // An application that is not installed is found only through the current folder.
            if tool.name == PYTEST.name
                && !self.manifest.get("build-system").exists()
                && !project.has(self.path, "src")
            {
                step.exports.insert("PYTHONPATH=\"$PWD${PYTHONPATH:+:$PYTHONPATH}\"".to_owned());
            }
            detection.add(tool.name, step, &file);
        }
    }

    /// Each tool, with the file that declares it.
    fn declared_tools(&self) -> Vec<(&'static Tool, String)> {
        let dependencies = self.dependencies();
        let declared = |tool_use: &Settings| {
            Some((
                tool_use.tool,
                self.settings_file(tool_use).or(dependencies.get(program(tool_use.tool)).cloned())?,
            ))
        };
        let mut tools: Vec<_> = SETTINGS.iter().filter_map(declared).collect();
        let has =
            |tools: &[(&Tool, String)], tool: &Tool| tools.iter().any(|(other, _)| other.name == tool.name);
        if has(&tools, &RUFF)
            && !has(&tools, &BLACK)
            && let Some(file) = self.ruff_format_file(&tools[0].1)
        {
            tools.insert(1, (&RUFF_FORMAT, file));
        }
        let is_python_project =
            self.project.first_of(self.path, &[MANIFEST, "setup.py", "setup.cfg", "requirements.txt"]);
        if let Some(file) =
            self.test_files().next().filter(|_| !has(&tools, &PYTEST) && is_python_project.is_some())
        {
            let text = self.project.text(self.path, file);
            let is_discovered = !file.contains('/')
                || self.project.has(self.path, &paths::join(paths::parent(file), "__init__.py"));
            let is_unittest = text.contains("unittest.TestCase") && !text.contains("pytest");
            if !is_unittest || is_discovered || self.project.has(self.path, "tests") {
                tools.push((if is_unittest { &UNITTEST } else { &PYTEST }, file.to_owned()));
            }
        }
        tools
    }

    fn test_files(&self) -> impl Iterator<Item = &str> {
        self.project.files_in(self.path).filter(|file| {
            let name = paths::file_name(file);
            !file.starts_with('.')
                && name.ends_with(".py")
                && (name.starts_with("test_") || name.ends_with("_test.py"))
        })
    }

    fn settings_file(&self, settings: &Settings) -> Option<String> {
        let has_section = |file: &&str| {
            let text = self.project.text(self.path, file);
            settings.sections.iter().any(|name| ini_section(&text, name).is_some())
        };
        let in_manifest = self.manifest.at(&["tool", program(settings.tool)]).exists().then_some(MANIFEST);
        let own = self.project.first_of(self.path, settings.files);
        own.or(in_manifest).or(SHARED_FILES.into_iter().find(has_section)).map(str::to_owned)
    }

    /// The file that shows that the project formats with ruff. Many projects only lint with it.
    fn ruff_format_file(&self, ruff_file: &str) -> Option<String> {
        if python::ruff_settings(self.project, self.path).get("format").exists() {
            return Some(ruff_file.to_owned());
        }
        let workflows = self.project.files.iter().filter(|file| file.starts_with(".github/workflows/"));
        let mut files = COMMAND_FILES.into_iter().chain(workflows.map(String::as_str));
        let formats = |file: &&str| {
            ["ruff format", "ruff-format"].iter().any(|words| self.project.text("", file).contains(words))
        };
        files.find(formats).map(|file| format!("{}{file}", paths::relative_path_up(self.path, "")))
    }

    /// The project's dependencies, each with the file that lists it.
    fn dependencies(&self) -> BTreeMap<String, String> {
        let values = |tree: Tree| tree.entries().into_iter().map(|(_, value)| value).collect::<Vec<_>>();
        let poetry = self.manifest.at(&["tool", "poetry"]);
        let mut lists = vec![
            self.manifest.at(&["tool", "uv", "dev-dependencies"]),
            self.manifest.at(&["project", "dependencies"]),
        ];
        lists.extend(values(self.manifest.at(&["project", "optional-dependencies"])));
        lists.extend(values(self.manifest.get("dependency-groups")));
        let tables = values(poetry.get("group")).into_iter().map(|group| group.get("dependencies"));
        let keys = tables
            .chain([poetry.get("dev-dependencies")])
            .flat_map(|tree| tree.entries())
            .map(|(name, _)| name);
        let mut lines: Vec<(String, &str)> =
            lists.iter().flat_map(Tree::texts).chain(keys).map(|text| (text, MANIFEST)).collect();

        let is_list = |file: &&str| {
            let is_named = paths::parent(file) == "requirements"
                || (!file.contains('/') && file.contains("requirements"));
            *file == "tox.ini" || (is_named && (file.ends_with(".txt") || file.ends_with(".in")))
        };
        for file in self.project.files_in(self.path).filter(is_list) {
            let text = self.project.text(self.path, file);
            // A compiled list also holds what the tools themselves need, such as pylint's isort.
            if !text.contains("# via") {
                let entries =
                    text.lines().map(|line| line.trim_start_matches("deps").trim_start_matches("commands"));
                lines
                    .extend(entries.map(|line| (line.trim_start_matches([' ', '\t', '=']).to_owned(), file)));
            }
        }
        let name = |line: &str| {
            line.split(|character: char| !character.is_alphanumeric() && !"-_.".contains(character))
                .next()
                .map(str::to_lowercase)
        };
        lines.into_iter().rev().filter_map(|(line, file)| Some((name(&line)?, file.to_owned()))).collect()
    }

    /// A list in a tool's settings, wherever they are.
    fn setting(&self, table: &[&str], sections: &[&str], key: &str) -> Vec<String> {
        let mut words = self.manifest.at(table).get(key).texts();
        for file in ["mypy.ini", ".mypy.ini", "pytest.ini", ".flake8"].into_iter().chain(SHARED_FILES) {
            let text = self.project.text(self.path, file);
            words.extend(
                sections
                    .iter()
                    .filter_map(|name| ini_section(&text, name))
                    .flat_map(|section| ini_words(&section, key)),
            );
        }
        words
    }

    /// The folders of the project's own code, for tools that would fail on the other files.
    fn sources(&self) -> Vec<String> {
        if self.project.files_in(self.path).any(|file| file.starts_with("src/") && file.ends_with(".py")) {
            return vec!["src".to_owned()];
        }
        let packages = self.project.files_in(self.path).filter_map(|file| file.strip_suffix("/__init__.py"));
        let is_own = |name: &&str| {
            !name.contains('/') && !name.starts_with(['-', '.']) && !["test", "tests"].contains(name)
        };
        packages.filter(is_own).map(str::to_owned).collect()
    }

    /// Flake8's patterns for the virtual environments in this folder that it would not skip by their names.
    fn other_environment_patterns(&self) -> Vec<String> {
        let start = if self.path.is_empty() { String::new() } else { format!("{}/", self.path) };
        let is_skipped = |name: &str| [".venv", "venv", ".tox", ".nox"].contains(&name);
        // Flake8 splits the list at commas and spaces, and reads each part as a glob.
        let is_special = |letter: char| letter.is_whitespace() || ",[*".contains(letter);
        let environments = self.project.disk.virtual_environments().iter();
        environments
            .filter_map(|folder| folder.strip_prefix(&start))
            .filter(|folder| !folder.split('/').any(is_skipped))
            // A bare `env` would also exclude a package of that name.
            .map(|folder| format!("./{}", folder.replace(is_special, "?")))
            .collect()
    }

    fn step(&self, tool: &'static Tool, environment: &Environment) -> Step {
        let as_arguments = |paths: &[String]| match paths {
            [] => ".".to_owned(),
            paths => paths.iter().map(|path| quote(path)).collect::<Vec<_>>().join(" "),
        };
        let mut operands = Vec::new();
        let line = match tool.name {
            "ruff check" => {
                let only_fixes =
                    python::ruff_no_fix_options(self.project, self.path).contains(&"--no-fix-only");
                format!("ruff check --no-fix{}", if only_fixes { " --no-fix-only" } else { "" })
            }
            "ruff format" => "ruff format --check".to_owned(),
            "black" => "black --check .".to_owned(),
            "isort" => "isort --check-only .".to_owned(),
            "flake8" => {
                // Unlike the others, flake8 enters virtual environments. The option replaces the setting.
                let own = ["extend-exclude", "extend_exclude"]
                    .map(|key| self.setting(&["tool", "flake8"], &["flake8"], key));
                let usual = [".ccaudit", ".venv", "venv"].map(str::to_owned).to_vec();
                let excluded = [own.concat(), usual, self.other_environment_patterns()].concat();
                format!("flake8 --extend-exclude {}", quote(&excluded.join(",")))
            }
            "pylint" => format!("pylint --recursive=y {}", as_arguments(&self.sources())),
            "mypy" => {
                operands = ["files", "packages", "modules"]
                    .map(|key| self.setting(&["tool", "mypy"], &["mypy"], key))
                    .concat();
                if operands.is_empty() {
                    operands = self.sources();
                    format!("mypy {}", as_arguments(&operands))
                } else {
                    "mypy".to_owned()
                }
            }
            "pytest" => {
                let tables: [&[&str]; 2] = [&["tool", "pytest", "ini_options"], &["tool", "pytest"]];
                operands =
                    tables.map(|table| self.setting(table, &["pytest", "tool:pytest"], "testpaths")).concat();
                "pytest".to_owned()
            }
            "unittest"
                if self.project.has(self.path, "tests")
                    && !self.project.has(self.path, "tests/__init__.py") =>
            {
                "python3 -m unittest discover -s tests".to_owned()
            }
            "unittest" => "python3 -m unittest".to_owned(),
            name => name.to_owned(),
        };
        let mut step = Step::running(tool, environment.command(self.project, &line), self.path);
        step.tools[0].operands = operands;
        step
    }
}

#[cfg(test)]
mod tests;
