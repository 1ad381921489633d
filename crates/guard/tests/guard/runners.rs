//! Tasks that a package manager, make, just or Task would run.

use ccaudit_guard::Response;

use crate::project::Project;

const PACKAGE: &str = r#"{
  "workspaces": ["packages/*"],
  "scripts": {
    "db:reset": "dropdb shop", "db:status": "psql -l", "db": "psql shop -c",
    "clean": "rm -rf dist coverage", "wipe": "rm -rf src", "build": "tsc",
    "preseed": "npm run db:reset", "seed": "node seed.js",
    "lint": "eslint .", "postlint": "echo done", "loop": "npm run loop",
    "all": "run-s lint db:*", "checks": "npm-run-all --parallel lint build",
    "dev": "concurrently -n a,b \"npm:db:*\" vite", "audit": "dropdb shop"
  }
}"#;

fn monorepo() -> Project {
    Project::with(&[
        ("package.json", PACKAGE),
        (
            "packages/api/package.json",
            r#"{"name": "@shop/api", "scripts": {"fresh": "dropdb shop", "test": "dropdb shop"}}"#,
        ),
        (
            "packages/web/package.json",
            r#"{"name": "@shop/web", "scripts": {"fresh": "rm -rf src", "test": "vitest"}}"#,
        ),
    ])
}

#[test]
fn a_package_script_is_judged_by_what_it_holds() {
    monorepo().assert_drops(&[
        "npm run db:reset",
        "npm run --silent db:reset 2>&1 | tail",
        "pnpm db:reset",
        "yarn db:reset",
        "bun run db:reset",
        "node --run db:reset",
        "cd docs && npm run db:reset",
        "npm run seed",
        "npm run db -- 'DROP TABLE users'",
        "pnpm run db 'DROP TABLE users'",
        "npm run all",
        "npm run dev",
        "pnpm run audit",
    ]);
    monorepo().assert_silent(&[
        "npm run clean",
        "npm run lint",
        "npm run checks",
        "npm run loop",
        "npm run missing",
        "npm run",
        "npm run seed --ignore-scripts",
        "npm run db -- 'SELECT 1'",
        "pnpm audit",
        "npm install",
        "echo npm run db:reset",
        "ssh example.com npm run db:reset",
    ]);
    monorepo().assert_rule(Response::Ask, "discard-work", &["cd docs && npm run wipe"]);
}

#[test]
fn the_reason_names_the_file_and_its_command() {
    let reason = monorepo().judge("npm run seed").reason();
    assert!(reason.contains("`package.json: dropdb shop`"), "{reason}");
}

#[test]
fn only_the_chosen_workspaces_count() {
    monorepo().assert_drops(&[
        "npm run fresh -w @shop/api",
        "npm run fresh --workspace=packages/api",
        "npm run fresh --workspaces",
        "npm --prefix packages/api test",
        "pnpm --filter api fresh",
        "pnpm -r fresh",
        "pnpm -C packages/api run fresh",
        "yarn workspace @shop/api fresh",
        "yarn workspaces foreach -A run fresh",
        "bun run --filter '@shop/*' fresh",
        "npx turbo run fresh",
        "pnpm turbo fresh --filter=@shop/api",
        "cd packages/web && pnpm -w db:reset",
    ]);
    monorepo().assert_silent(&[
        "npm run fresh -w @shop/web",
        "pnpm --filter '!api' fresh",
        "yarn workspace @shop/web test",
        "npx turbo run fresh --filter web",
        "cd packages/api && bun test",
    ]);
}

#[test]
fn an_install_runs_the_projects_own_hooks() {
    let project = Project::with(&[("package.json", r#"{"scripts": {"postinstall": "dropdb shop"}}"#)]);
    project.assert_drops(&["npm ci", "pnpm install --frozen-lockfile", "yarn"]);
    project.assert_silent(&["npm ci --ignore-scripts", "npm install left-pad", "yarn --version"]);
}

#[test]
fn composer_and_deno_have_scripts_too() {
    let project = Project::with(&[
        (
            "composer.json",
            r#"{"scripts": {"drop": "dropdb shop", "fresh": ["echo a", "@drop"], "test": "phpunit"}}"#,
        ),
        (
            "deno.jsonc",
            r#"{"tasks": { /* a */ "drop": "dropdb shop", "fresh": {"command": "ls", "dependencies": ["drop"]}, "a": "ls"}}"#,
        ),
    ]);
    project.assert_drops(&[
        "composer fresh",
        "composer run-script drop",
        "deno task drop",
        "deno task fresh",
    ]);
    project.assert_silent(&["composer test", "composer install", "deno task a"]);
}

const MAKEFILE: &str = "\
include make/db.mk
OUT ?= dist
ROOT := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
.PHONY: all clean docs
all: build # the default
build:
\t@cc -o app main.c
clean:
\t-$(RM) -r $(OUT)
fresh: build drop
again:
\t$(MAKE) -C db \\
\t  empty
lines:
\tcd dist
\trm -rf src
one-line:
\tcd dist && rm -rf src
ifeq ($(MODE),reset)
start: drop
else
start: ; @echo starting
endif
run-%:
\t$* shop
tidy: OUT = $(ROOT)/src
tidy: clean
unset:
\trm -rf $(BUILD_DIR)/*
.env:
\tcp .env.example .env
setup: .env
define remove
\t$(1) $(2)
endef
called:
\t$(call remove,dropdb,$(patsubst %.db,%,shop.db))
";

#[test]
fn make_runs_its_goals_and_their_prerequisites() {
    let project = Project::with(&[
        ("Makefile", MAKEFILE),
        ("make/db.mk", ".DEFAULT_GOAL := all\nDB = shop\ndrop:\n\tdropdb $(DB)\n"),
        ("db/Makefile", "empty:\n\tdropdb $(or $(DB),shop)\n"),
    ]);
    project.assert_drops(&[
        "make drop",
        "make -j 4 build fresh",
        "make again",
        "make -C db",
        "make -f db/Makefile",
        "make start MODE=reset",
        "MODE=reset make start",
        "make run-dropdb",
        "make called",
    ]);
    project.assert_silent(&[
        "make",
        "make clean",
        "make -n drop",
        "make drop --dry-run",
        "make drop DB=shop_test",
        "make again DB=shop_test",
        "make start",
        "make one-line",
        "make setup",
        "make missing",
        "cd docs && make drop",
    ]);
    project.assert_rule(
        Response::Ask,
        "discard-work",
        &["make clean OUT=src", "OUT=src make clean", "make lines", "make tidy"],
    );
    project.assert_rule(Response::Deny, "delete-vital", &["make unset BUILD_DIR=", "make clean OUT=$HOME"]);
    project.assert_rule(Response::Warn, "unchecked-variable", &["make unset"]);
    assert!(project.judge("make fresh").reason().contains("`make/db.mk: dropdb shop`"));
}

const JUSTFILE: &str = r#"
import 'more.just'
mod ops
name := env("DB", "shop")
out := justfile_directory() / "dist"
alias d := drop

# Lists the recipes.
default:
    @just --list

[group('db')]
drop db=name:
    dropdb {{db}}

fresh: build (drop "shop") && build
safe: (drop "shop_test")

@build:
    cargo build

clean +folders=out:
    rm -rf {{ folders }}

script:
    #!/usr/bin/env bash
    db=shop
    dropdb "$db"

python:
    #!/usr/bin/env python3
    print("dropdb shop")

lines:
    cd dist
    rm -rf src
"#;

#[test]
fn just_fills_in_parameters_and_variables() {
    let project = Project::with(&[
        ("justfile", JUSTFILE),
        ("more.just", "imported $db:\n  dropdb $db\n"),
        ("ops/mod.just", "wipe:\n  dropdb shop\n"),
    ]);
    project.assert_drops(&[
        "just drop",
        "just d shop",
        "just build fresh",
        "cd docs && just script",
        "just imported shop",
        "just ops wipe",
        "just ops::wipe",
    ]);
    project.assert_silent(&[
        "just",
        "just drop shop_test",
        "just name=shop_test drop",
        "just --set name shop_test drop",
        "DB=shop_test just drop",
        "just safe",
        "just clean",
        "just python",
        "just imported",
        "just -n drop",
        "just --show drop",
        "just --no-deps fresh",
    ]);
    project.assert_rule(Response::Ask, "discard-work", &["just clean dist src", "just lines"]);
}

const TASKFILE: &str = r#"
version: '3'
includes:
  ops: ./ops
vars:
  DB: '{{.DB | default "shop"}}'
tasks:
  default: echo hello
  drop:
    aliases: [d]
    cmds:
      - dropdb {{.DB}}
  fresh:
    deps: [drop]
  safe:
    cmds:
      - task: drop
        vars: {DB: shop_test}
  clean:
    dir: dist
    cmd: rm -rf src
  sql: psql shop -c {{.CLI_ARGS}}
"#;

#[test]
fn task_follows_dependencies_and_included_files() {
    let project = Project::with(&[
        ("Taskfile.yml", TASKFILE),
        ("ops/Taskfile.yml", "tasks:\n  wipe:\n    - dropdb shop\n"),
    ]);
    project.assert_drops(&[
        "task drop",
        "task d",
        "task fresh",
        "task ops:wipe",
        "task sql -- 'DROP TABLE users'",
    ]);
    project.assert_silent(&[
        "task",
        "task safe",
        "task clean",
        "task drop DB=shop_test",
        "task --dry drop",
        "task -l",
    ]);
}

#[test]
fn recipes_that_never_end_earn_a_warning_and_hide_nothing_after_them() {
    let padding = "1,".repeat(20_000);
    let package = format!(r#"{{"scripts": {{"a": "npm run a; npm run a; npm run a"}}, "x": [{padding}1]}}"#);
    for (file, text, command) in [
        ("Makefile", "include Makefile Makefile\nall:\n\techo\n".to_owned(), "make"),
        ("Makefile", "A = $(A)$(A)\nall:\n\techo $(A)\n".to_owned(), "make"),
        ("justfile", "import 'justfile'\na:\n  echo\n".to_owned(), "just"),
        ("justfile", format!("a: {}\n  echo\n", "a ".repeat(30_000)), "just"),
        ("Taskfile.yml", format!("tasks:\n  a:\n    deps: [{}a]\n", "a,".repeat(15_000)), "task a"),
        ("package.json", package, "npm run a"),
    ] {
        let project = Project::with(&[(file, &text)]);
        assert_eq!(
            project.judge(&format!("{command}; dropdb shop")).rules(),
            ["destroy-data", "script-unread"],
            "{file}"
        );
    }
}

#[test]
fn a_file_with_thousands_of_recipes_is_read_to_its_end() {
    let names = |prefix: &str| (0..4_000).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>();
    let targets = format!("all: {}\n\tdropdb shop\n{}:\n", names("a").join(" "), names("b").join(" "));
    Project::with(&[("Makefile", &targets)]).assert_drops(&["make"]);

    let conditions = format!("{}all:\n\tdropdb shop\n", "ifndef A\n".repeat(7_000));
    Project::with(&[("Makefile", &conditions)]).assert_drops(&["make"]);

    let package =
        format!(r#"{{"scripts": {{"{}": "", "last": "dropdb shop"}}}}"#, names("a").join(r#"": "", ""#));
    Project::with(&[("package.json", &package)]).assert_drops(&["npm run last"]);
}

#[test]
fn an_else_inside_a_branch_that_is_not_taken_is_not_taken_either() {
    let makefile = "all:\nifdef A\nifdef B\nelse\n\tdropdb shop\nendif\nendif\n";
    let project = Project::with(&[("Makefile", makefile)]);
    project.assert_silent(&["make", "make A=1 B=1"]);
    project.assert_drops(&["make A=1"]);
}
