//! Checks for each Go module. `./...` does not reach into another module, even in a workspace.

use crate::detection::Detection;
use crate::paths;
use crate::project::Project;
use crate::scripts::command::FAIL_ON_OUTPUT;
use crate::step::{Step, ToolUse};
use crate::tools::catalog::{GO_TEST, GO_VET, GOFMT, GOFUMPT, GOIMPORTS, GOLANGCI, STATICCHECK};

const MANIFEST: &str = "go.mod";
const GOLANGCI_FILES: [&str; 4] = [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];
/// Runs gofmt on the project's own files. Unlike `go`, gofmt would enter `vendor`, `testdata` and hidden folders.
const GOFMT_OWN_FILES: &str =
    "find . -name '*.go' ! -path '*/vendor/*' ! -path '*/testdata/*' ! -path '*/.*' -exec gofmt -l {} +";

pub(super) fn propose(project: &Project, detection: &mut Detection) {
    let workspace = project.text("", "go.work");
    let used = workspace
        .lines()
        .flat_map(|line| line.split("//").next().unwrap_or_default().split([' ', '\t', '"', '(', ')']));
    let used: Vec<String> = used.filter(|word| word.starts_with('.')).map(str::to_owned).collect();
    let mut modules = project.own_folders_with(MANIFEST);
    if !used.is_empty() {
        // Go refuses to work in a module that the workspace above it does not use.
        modules.retain(|folder| {
            folder.is_empty() && used.iter().any(|module| paths::join("", module).is_empty())
        });
        modules.extend(project.members("", &used, MANIFEST));
    }
    for folder in modules {
        let sources: Vec<&str> = project.files_in(folder).filter(|file| file.ends_with(".go")).collect();
        let is_not_own_code = |file: &&str| {
            file.split('/').any(|part| part.starts_with('.') || ["vendor", "testdata"].contains(&part))
        };
        let has_other_code = project.has(folder, "vendor") || sources.iter().any(is_not_own_code);
        let mut checks = Vec::new();
        if ![&GOFUMPT, &GOIMPORTS].into_iter().any(|tool| detection.covers(&ToolUse::whole(tool, folder))) {
            checks.push((
                &GOFMT,
                format!("{}{FAIL_ON_OUTPUT}", if has_other_code { GOFMT_OWN_FILES } else { "gofmt -l ." }),
            ));
        }
        checks.push((&GO_VET, "go vet ./...".to_owned()));
        if paths::ancestors(folder).any(|above| project.first_of(above, &GOLANGCI_FILES).is_some()) {
            // golangci-lint's settings can turn fixing on.
            checks.push((&GOLANGCI, "golangci-lint run --fix=false".to_owned()));
        }
        if project.has(folder, "staticcheck.conf") {
            checks.push((&STATICCHECK, "staticcheck ./...".to_owned()));
        }
        checks.push((&GO_TEST, "go test ./...".to_owned()));
        for (tool, command) in checks {
            let program = tool.name.split(' ').next().unwrap_or_default();
            let is_new = detection.add_unless_repeated(
                tool.name,
                Step::running(tool, command, folder),
                &paths::join(folder, MANIFEST),
            );
            if is_new && !project.disk.is_on_path(program) {
                detection.note(format!("`{program}` is not on PATH. Install it first."));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::test_project::commands;

    #[test]
    fn gofmt_can_fail_and_leaves_vendored_code_alone() {
        assert_eq!(commands(&[("go.mod", "")]), ["gofmt -l . | (! grep .)", "go vet ./...", "go test ./..."]);
        let found = commands(&[("go.mod", ""), ("vendor/a/a.go", ""), (".golangci.yml", "")]);
        assert!(found[0].contains("! -path '*/vendor/*'"));
        assert_eq!(found[2], "golangci-lint run --fix=false");
    }

    #[test]
    fn each_module_that_a_workspace_uses_has_its_checks() {
        let work = "go 1.22\nuse (\n\t./a/b/c // api\n\t// ./old\n)\n";
        assert_eq!(
            commands(&[("go.work", work), ("a/b/c/go.mod", ""), ("old/go.mod", "")]),
            ["a/b/c: gofmt -l . | (! grep .)", "a/b/c: go vet ./...", "a/b/c: go test ./..."]
        );
    }
}
