//! Checks from pre-commit's hooks. Many hooks fix files, so each read-only hook gets a check of its own.

use std::collections::HashSet;

use crate::detection::Detection;
use crate::hazard::Hazard;
use crate::limits::MAX_ENTRIES;
use crate::manifests::python::Environment;
use crate::scripts::{ScriptContext, ScriptReader, names};
use crate::shell::quote;
use crate::step::{Effect, Step};
use crate::tools::Role;
use crate::tree::Tree;

const FILE: &str = ".pre-commit-config.yaml";
/// `--all-files` would miss the files that are not in git yet, which are the agent's newest.
const ON_ALL_FILES: &str = "git ls-files -z --cached --others --exclude-standard | xargs -0 pre-commit run";

#[rustfmt::skip]
const READ_ONLY_HOOKS: &[&str] = &[
    "check-added-large-files", "check-ast", "check-builtin-literals", "check-case-conflict", "check-docstring-first",
    "check-executables-have-shebangs", "check-github-workflows", "check-json", "check-jsonschema",
    "check-merge-conflict", "check-symlinks", "check-toml", "check-xml", "check-yaml", "debug-statements",
    "detect-private-key", "name-tests-test", "python-check-blanket-noqa", "python-no-eval", "validate-pyproject",
];
#[rustfmt::skip]
const FIXING_HOOKS: &[&str] = &[
    "blacken-docs", "double-quote-string-fixer", "end-of-file-fixer", "mixed-line-ending", "pretty-format-json",
    "reorder-python-imports", "requirements-txt-fixer", "trailing-whitespace", "uv-lock",
];
/// The commands of published hooks whose id is not their command.
const ENTRIES: [(&str, &str); 10] = [
    ("biome-check", "biome check --write"),
    ("black-jupyter", "black"),
    ("clippy", "cargo clippy"),
    ("fmt", "cargo fmt"),
    ("golangci-lint", "golangci-lint run --fix"),
    ("prettier", "prettier --write"),
    ("ruff", "ruff check"),
    ("ruff-check", "ruff check"),
    ("ruff-format", "ruff format"),
    ("typos", "typos --write-changes"),
];

struct Hook {
    id: String,
    /// The stage to pass to pre-commit, for a hook that does not run at a commit.
    stage: Option<&'static str>,
    is_local: bool,
    steps: Vec<Step>,
}

pub(super) fn propose(reader: &ScriptReader, detection: &mut Detection) {
    let config = reader.project.tree("", FILE);
    let repositories = config.get("repos").items();
    if repositories.iter().map(|repository| repository.get("hooks").items().len()).sum::<usize>()
        > MAX_ENTRIES
    {
        reader.project.report_file("", FILE, format!("it has more than the limit of {MAX_ENTRIES} hooks"));
        return;
    }
    let mut hooks = Vec::new();
    for repository in repositories {
        let is_local = repository.get("repo").text() == Some("local");
        hooks.extend(
            repository
                .get("hooks")
                .items()
                .iter()
                .filter_map(|hook| read_hook(reader, &config, hook, is_local)),
        );
    }
    let mut seen = HashSet::new();
    for hook in &hooks {
        if !seen.insert(&hook.id) {
            continue;
        }
        let stage = hook.stage.map(|stage| format!(" --hook-stage {stage}")).unwrap_or_default();
        let call =
            Step::new(format!("{ON_ALL_FILES} {}{stage} --files", quote(&hook.id)), "", Effect::Unknown);
        // pre-commit runs all the hooks that have the id.
        let steps: Vec<Step> = hooks
            .iter()
            .filter(|other_hook| other_hook.id == hook.id)
            .flat_map(|other_hook| other_hook.steps.clone())
            .collect();
        let step = call.wrapping(&steps);
        let source = format!("`{}` in {FILE}", hook.id);
        if detection.repeats(&step) || steps.iter().any(|step| detection.runs(step)) {
            continue;
        }
        match (step.effect, installed_formatter(reader, &steps)) {
            (Effect::Checks, _) => {
                detection.add(&hook.id, step, &source);
                if !reader.project.disk.is_on_path("pre-commit") {
                    detection.note("`pre-commit` is not on PATH. Install it first.".to_owned());
                }
                if hooks.iter().any(|other_hook| !other_hook.is_local) {
                    detection
                        .note("pre-commit fetches the hooks that its cache lacks when it runs.".to_owned());
                }
            }
            (_, Some(direct)) => detection.add(&hook.id, direct, &source),
            (Effect::Hazardous(hazard), _) => {
                detection.leave_out(&source, format!("it {}", hazard.description()));
            }
            _ => detection.leave_out(&source, "it may change files".to_owned()),
        }
    }
}

/// `None` for a hook that is not about the files, such as one for a commit's message.
fn read_hook(reader: &ScriptReader, config: &Tree, hook: &Tree, is_local: bool) -> Option<Hook> {
    let id = hook.get("id").text().filter(|id| !id.starts_with('-'))?.to_owned();
    let stages =
        [hook.get("stages"), config.get("default_stages")].iter().find(|tree| tree.exists()).map(Tree::texts);
    let runs_at = |stage: &str| {
        stages.as_ref().is_none_or(|all| all.iter().any(|name| name.trim_start_matches("pre-") == stage))
    };
    if !runs_at("commit") && !runs_at("push") {
        return None;
    }
    let own_entry = hook.get("entry");
    let published = ENTRIES.iter().find(|(known, _)| *known == id).map_or(id.as_str(), |(_, entry)| entry);
    let arguments: String =
        hook.get("args").texts().iter().map(|argument| format!(" {}", quote(argument))).collect();
    let is_published = |ids: &[&str]| !own_entry.exists() && ids.contains(&&*id);
    let mut steps =
        if is_published(READ_ONLY_HOOKS) || matches!(hook.get("language").text(), Some("pygrep" | "fail")) {
            vec![Step::new(&id, "", Effect::Checks)]
        } else if is_published(FIXING_HOOKS) {
            vec![Step::new(&id, "", Effect::Hazardous(Hazard::Rewrites))]
        } else {
            let line = format!("{}{arguments}", own_entry.text().unwrap_or(published));
            reader.shell(&line, ScriptContext { folder: "", package: None })
        };
    if is_local
        && names::implies_check(&id)
        && let [step] = &mut steps[..]
        && step.effect == Effect::Unknown
    {
        step.effect = Effect::Checks;
    }
    Some(Hook { id, stage: (!runs_at("commit")).then_some("pre-push"), is_local, steps })
}

/// The read-only form of a hook that fixes files, if its tool is installed outside pre-commit too.
fn installed_formatter(reader: &ScriptReader, steps: &[Step]) -> Option<Step> {
    let [step] = steps else { return None };
    let tool = step.tools.first().filter(|_| step.effect == Effect::Checks)?.tool;
    let environment = Environment::of(reader.project, "");
    let program = step.command.split(' ').next()?;
    let is_python =
        ["ruff", "black", "isort"].contains(&program) && matches!(tool.role, Role::Lint | Role::Format);
    let line = format!("{} .", step.command.replace(" --exit-non-zero-on-fix", ""));
    (is_python && environment.can_run(reader.project, program) == Some(true))
        .then(|| Step { command: environment.command(reader.project, &line), ..step.clone() })
}

#[cfg(test)]
mod tests {
    use super::{FILE, ON_ALL_FILES};
    use crate::ecosystems::test_project::{commands, left_out};

    const CONFIG: &str = "
repos:
  - repo: https://example.com/hooks
    hooks:
      - {id: check-yaml}
      - {id: trailing-whitespace}
      - {id: flake8}
      - {id: black}
      - {id: ruff, args: [--fix]}
      - {id: mystery}
      - {id: commitlint, stages: [commit-msg]}
  - repo: local
    hooks:
      - {id: suite, entry: pytest -q, language: system, stages: [pre-push]}
      - {id: lint, entry: eslint --fix, language: system}
";

    #[test]
    fn only_hooks_that_leave_files_alone_are_run() {
        let hook = |rest| format!("{ON_ALL_FILES} {rest} --files");
        let files = [(FILE, CONFIG), ("PATH/black", "")];
        let expected = [
            hook("check-yaml"),
            hook("flake8"),
            "black --check .".to_owned(),
            hook("suite --hook-stage pre-push"),
        ];
        assert_eq!(commands(&files), expected);
        let reasons: Vec<_> =
            left_out(&files).iter().map(|line| line.replace(&format!(" in {FILE}"), "")).collect();
        let expected = [
            "`trailing-whitespace`: it rewrites files",
            "`ruff`: it rewrites files",
            "`mystery`: it may change files",
            "`lint`: it rewrites files",
        ];
        assert_eq!(reasons, expected);
    }

    #[test]
    fn a_tool_that_has_a_check_gets_no_second_one_and_its_settings_can_make_it_fix() {
        let config = "repos: [{repo: x, hooks: [{id: ruff}]}]";
        assert_eq!(commands(&[(FILE, config), ("ruff.toml", "fix = true")]), ["ruff check --no-fix"]);
    }
}
