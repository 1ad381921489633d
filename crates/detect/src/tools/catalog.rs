//! The tools that are known to check, with the options that make each do something else.

use super::Role::{CompilingLint, Format, Lint, Tests, Types};
use super::{Role, Tool};
use crate::hazard::Hazard::{self, CannotFail, Installs, Rewrites, Watches};

pub(crate) const ESLINT: Tool =
    tool("eslint", Lint).options(&[(Rewrites, &["--fix", "--suppress-all", "--prune-suppressions"])]);
pub(crate) const BIOME: Tool = tool("biome check", Lint)
    .options(&[(Rewrites, &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"])]);
pub(crate) const PRETTIER: Tool = tool("prettier", Format)
    .options(&[(Rewrites, &["--write", "-w"])])
    .unless(CannotFail, &["--check", "-c", "--list-different", "-l"]);
pub(crate) const TSC: Tool =
    tool("tsc", Types).one_package().options(&[(Watches, &["--watch", "-w", "--preserveWatchOutput"])]);
pub(crate) const VUE_TSC: Tool =
    tool("vue-tsc", Types).one_package().options(&[(Watches, &["--watch", "-w", "--preserveWatchOutput"])]);
pub(crate) const JEST: Tool = tool("jest", Tests).options(&[
    (Watches, &["--watch", "--watchAll", "--watch-all"]),
    (Rewrites, &["-u", "--updateSnapshot", "--update-snapshot"]),
]);
pub(crate) const VITEST: Tool = tool("vitest", Tests)
    .options(&[
        (Watches, &["watch", "dev", "--watch", "-w", "--ui", "--open"]),
        (Rewrites, &["-u", "--update"]),
    ])
    .unless(Watches, &["run", "--run", "--watch=false", "--no-watch"]);
pub(crate) const NODE_TEST: Tool = tool("node --test", Tests)
    .one_package()
    .options(&[(Watches, &["--watch", "--inspect-brk"]), (Rewrites, &["--test-update-snapshots"])]);
pub(crate) const BUN_TEST: Tool = tool("bun test", Tests)
    .options(&[(Watches, &["--watch", "--hot"]), (Rewrites, &["--update-snapshots", "-u"])]);
pub(crate) const RUFF: Tool = tool("ruff check", Lint).options(&[
    (Watches, &["--watch", "-w"]),
    (Rewrites, &["--fix", "--fix-only", "--add-noqa"]),
    (CannotFail, &["--exit-zero", "-e"]),
]);
pub(crate) const RUFF_FORMAT: Tool = tool("ruff format", Format).unless(Rewrites, &["--check", "--diff"]);
pub(crate) const BLACK: Tool = tool("black", Format).unless(Rewrites, &["--check"]);
pub(crate) const ISORT: Tool = tool("isort", Format).unless(Rewrites, &["--check-only", "--check", "-c"]);
pub(crate) const FLAKE8: Tool = tool("flake8", Lint).options(&[(CannotFail, &["--exit-zero"])]);
pub(crate) const PYLINT: Tool = tool("pylint", Lint).one_package().options(&[(CannotFail, &["--exit-zero"])]);
pub(crate) const MYPY: Tool =
    tool("mypy", Types).options(&[(Installs, &["--install-types", "--non-interactive"])]);
pub(crate) const PYRIGHT: Tool = tool("pyright", Types).options(&[(Watches, &["--watch", "-w"])]);
pub(crate) const BASEDPYRIGHT: Tool =
    tool("basedpyright", Types).options(&[(Watches, &["--watch", "-w"]), (Rewrites, &["--writebaseline"])]);
pub(crate) const TY: Tool =
    tool("ty check", Types).options(&[(Watches, &["--watch", "-W"]), (CannotFail, &["--exit-zero"])]);
pub(crate) const PYTEST: Tool = tool("pytest", Tests).options(&[
    (Watches, &["--looponfail", "--pdb"]),
    (Rewrites, &["--snapshot-update", "--force-regen", "--regen-all", "--inline-snapshot"]),
]);
pub(crate) const UNITTEST: Tool = tool("unittest", Tests).one_package();
pub(crate) const CARGO_FMT: Tool = tool("cargo fmt", Format).one_package().unless(Rewrites, &["--check"]);
pub(crate) const CLIPPY: Tool = tool("cargo clippy", CompilingLint)
    .one_package()
    .options(&[(Rewrites, &["--fix", "--allow-dirty", "--allow-staged"])]);
pub(crate) const CARGO_TEST: Tool = tool("cargo test", Tests).one_package();
pub(crate) const NEXTEST: Tool = tool("cargo nextest run", Tests).one_package();
pub(crate) const GOFMT: Tool =
    tool("gofmt", Format).options(&[(Rewrites, &["-w"])]).unless(CannotFail, &["-l", "-d"]);
pub(crate) const GOFUMPT: Tool =
    tool("gofumpt", Format).options(&[(Rewrites, &["-w"])]).unless(CannotFail, &["-l", "-d"]);
pub(crate) const GOIMPORTS: Tool =
    tool("goimports", Format).options(&[(Rewrites, &["-w"])]).unless(CannotFail, &["-l", "-d"]);
pub(crate) const GO_VET: Tool = tool("go vet", CompilingLint).one_package().options(&[(Rewrites, &["-fix"])]);
pub(crate) const GOLANGCI: Tool =
    tool("golangci-lint run", CompilingLint).one_package().options(&[(Rewrites, &["--fix"])]);
pub(crate) const STATICCHECK: Tool = tool("staticcheck", CompilingLint).one_package();
pub(crate) const GO_TEST: Tool =
    tool("go test", Tests).one_package().options(&[(Rewrites, &["-update", "--update"])]);

pub(super) const ALL: &[&Tool] = &[
    // JavaScript and TypeScript
    &ESLINT,
    &tool("tslint", Lint).options(&[(Rewrites, &["--fix"]), (CannotFail, &["--force"])]),
    &tool("oxlint", Lint).options(&[(Rewrites, &["--fix", "--fix-suggestions", "--fix-dangerously"])]),
    &tool("stylelint", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("standard", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("ts-standard", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("semistandard", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("xo", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("next lint", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("ng lint", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("expo lint", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("markdownlint-cli2", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("knip", Lint).options(&[(Rewrites, &["--fix"])]),
    &tool("markdownlint", Lint).options(&[(Rewrites, &["--fix", "-f"])]),
    &tool("jshint", Lint),
    &tool("vue-cli-service lint", Lint).options(&[(Rewrites, &["--fix"])]).unless(Rewrites, &["--no-fix"]),
    &BIOME,
    &tool("biome lint", Lint)
        .options(&[(Rewrites, &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"])]),
    &tool("biome format", Lint)
        .options(&[(Rewrites, &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"])]),
    &tool("biome ci", Lint)
        .options(&[(Rewrites, &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"])]),
    &PRETTIER,
    &tool("oxfmt", Format)
        .options(&[(Rewrites, &["--write"])])
        .unless(Rewrites, &["--check", "--list-different"]),
    &tool("dprint check", Format),
    &TSC,
    &VUE_TSC,
    &tool("svelte-check", Types).one_package().options(&[(Watches, &["--watch"])]),
    &tool("astro check", Types).one_package().options(&[(Watches, &["--watch"])]),
    &tool("tsd", Types).one_package(),
    &tool("flow check", Types).one_package(),
    &JEST,
    &VITEST,
    &tool("react-scripts test", Tests)
        .one_package()
        .options(&[(Watches, &["--watch", "--watchAll"]), (Rewrites, &["-u", "--updateSnapshot"])])
        .unless(Watches, &["--watchAll=false"]),
    &tool("craco test", Tests)
        .one_package()
        .options(&[(Watches, &["--watch", "--watchAll"]), (Rewrites, &["-u", "--updateSnapshot"])])
        .unless(Watches, &["--watchAll=false"]),
    &tool("react-app-rewired test", Tests)
        .one_package()
        .options(&[(Watches, &["--watch", "--watchAll"]), (Rewrites, &["-u", "--updateSnapshot"])])
        .unless(Watches, &["--watchAll=false"]),
    &tool("ng test", Tests)
        .one_package()
        .options(&[(Watches, &["--watch"])])
        .unless(Watches, &["--watch=false", "--no-watch"]),
    &tool("mocha", Tests).one_package().options(&[(Watches, &["--watch", "-w", "--inspect-brk"])]),
    &tool("ava", Tests)
        .one_package()
        .options(&[(Watches, &["--watch", "-w"]), (Rewrites, &["--update-snapshots", "-u"])]),
    &tool("tap", Tests).one_package().options(&[(Watches, &["--watch", "-w"]), (Rewrites, &["--snapshot"])]),
    &tool("borp", Tests).one_package().options(&[(Watches, &["--watch", "-w"])]),
    &tool("tstyche", Types).one_package().options(&[(Watches, &["--watch"])]),
    &tool("tape", Tests).one_package(),
    &tool("uvu", Tests).one_package(),
    &tool("jasmine", Tests).one_package(),
    &NODE_TEST,
    &BUN_TEST,
    // Python
    &RUFF,
    &RUFF_FORMAT,
    &BLACK,
    &ISORT,
    &FLAKE8,
    &PYLINT,
    &tool("pycodestyle", Lint),
    &tool("pyflakes", Lint),
    &tool("pydocstyle", Lint),
    &tool("bandit", Lint).options(&[(CannotFail, &["--exit-zero"])]),
    &MYPY,
    &PYRIGHT,
    &BASEDPYRIGHT,
    &TY,
    &PYTEST,
    &UNITTEST,
    &tool("manage.py test", Tests).one_package().options(&[(Watches, &["--pdb"])]),
    // Rust
    &CARGO_FMT,
    &CLIPPY,
    &tool("cargo check", CompilingLint).one_package(),
    &CARGO_TEST,
    &NEXTEST,
    // Go
    &GOFMT,
    &GOFUMPT,
    &GOIMPORTS,
    &GO_VET,
    &GOLANGCI,
    &STATICCHECK,
    &GO_TEST,
    // Any language
    &tool("shellcheck", Lint),
    &tool("yamllint", Lint),
    &tool("actionlint", Lint),
    &tool("hadolint", Lint),
    &tool("codespell", Lint).options(&[(Rewrites, &["--write-changes", "-w"])]),
    &tool("typos", Lint).options(&[(Rewrites, &["--write-changes", "-w"])]),
    &tool("shfmt", Format).options(&[(Rewrites, &["--write", "-w"])]).unless(CannotFail, &["-d", "--diff"]),
    &tool("bats", Tests).one_package(),
    &tool("ctest", Tests).one_package(),
];

const fn tool(name: &'static str, role: Role) -> Tool {
    Tool { name, role, covers_subpackages: true, options: &[], default_hazard: None }
}

impl Tool {
    const fn one_package(self) -> Self {
        Self { covers_subpackages: false, ..self }
    }

    const fn options(self, options: &'static [(Hazard, &'static [&'static str])]) -> Self {
        Self { options, ..self }
    }

    const fn unless(self, hazard: Hazard, options: &'static [&'static str]) -> Self {
        Self { default_hazard: Some((hazard, options)), ..self }
    }
}
