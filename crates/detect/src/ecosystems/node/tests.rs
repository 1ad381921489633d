use crate::ecosystems::test_project::{assert_rows, commands, detect, left_out};

fn of_scripts(scripts: &str) -> Vec<String> {
    let manifest = format!(r#"{{"scripts": {{{scripts}}}}}"#);
    commands(&[
        ("package.json", &manifest),
        ("src/a.js", ""),
        ("unit/a.js", ""),
        ("api/a.js", ""),
        ("scripts/ship.sh", "set -e\njest\nnpm publish\n"),
        ("scripts/test.sh", "#!/bin/sh\nset -eu\ncd \"$(dirname \"$0\")/..\"\njest \"$@\"\n"),
    ])
}

#[test]
fn a_script_is_judged_by_what_it_runs() {
    assert_rows(
        &[
            (r#""test": "jest", "lint": "eslint .""#, &["npm test", "npm run lint"]),
            (r#""qa": "eslint .", "build": "tsc", "dev": "vite", "start": "node .""#, &["npm run qa"]),
            (r#""test": "echo \"Error: no test specified\" && exit 1""#, &[]),
            (r#""test": "echo ok", "lint": "true", "check": """#, &[]),
            (r#""test": "node test/server.test.js""#, &["npm test"]),
            (r#""test": "rimraf dist && tsc && mocha dist""#, &["npm test"]),
            (r#""test": "cross-env A=1 nyc --reporter text mocha""#, &["npm test"]),
            (r#""test": "bash scripts/test.sh""#, &["npm test"]),
            (r#""test": "jest -w 2", "lint": "prettier -l .""#, &["npm test", "npm run lint"]),
            (r#""test": "CI=true react-scripts test""#, &["npm test"]),
            (r#""test": "jest --watchAll=false""#, &["npm test"]),
            (r#""test": "jest || exit 1""#, &["npm test"]),
            (r#""lint: $(x) 'a'": "eslint .""#, &[r#"npm run 'lint: $(x) '"'a'""#]),
        ],
        of_scripts,
    );
}

#[test]
fn a_command_with_a_hazard_gives_its_read_only_form_or_nothing() {
    assert_rows(
        &[
            (r#""test": "vitest""#, &["vitest run"]),
            (r#""test": "vitest watch --coverage""#, &["vitest run --coverage"]),
            (r#""test": "jest --watch -u""#, &["jest"]),
            (r#""test": "react-scripts test""#, &["react-scripts test --watchAll=false"]),
            (r#""test": "ng test""#, &["ng test --watch=false"]),
            (r#""test": "node --watch --test""#, &["node --test"]),
            (r#""typecheck": "tsc -w""#, &["tsc --noEmit"]),
            (r#""typecheck": "tsc""#, &["tsc --noEmit"]),
            (r#""lint": "eslint --fix 'src/**/*.js'""#, &["eslint 'src/**/*.js'"]),
            (r#""format": "prettier --write .""#, &["prettier --check ."]),
            (r#""format": "prettier -lw .""#, &[]),
            (r#""lint": "eslint . || true""#, &["eslint ."]),
            (r#""test": "jest | tail""#, &["jest"]),
            (r#""test": "jest; echo done""#, &["jest"]),
            (r#""test": "jest", "posttest": "npm publish""#, &["jest"]),
            (r#""test": "jest", "pretest": "npm install""#, &["jest"]),
            (r#""test": "sh scripts/ship.sh""#, &["jest"]),
            (r#""test": "npm run unit -- --watch", "unit": "mocha""#, &["npm run unit"]),
            (r#""test": "rm -rf src && mocha""#, &["mocha"]),
            (r#""test": "run-p a b", "a": "mocha && cp a b && tap", "b": "vite""#, &[]),
            (r#""test": "npm run build && mocha", "build": "rm -r src && babel lib""#, &[]),
            (r#""test": "node make.js && git diff --exit-code""#, &[]),
            (r#""test": "nodemon --exec mocha""#, &[]),
            (r#""test": "node server.js & mocha""#, &[]),
            (r#""test": "concurrently mocha vite""#, &[]),
            (r#""test": "UPDATE_SNAPSHOTS=1 mocha""#, &[]),
            (r#""test": "playwright test""#, &[]),
            (r#""test": "node scripts/deploy.js""#, &[]),
            (r#""lint": "unknown-linter --fix""#, &[]),
            (r#""lint": "npx eslint .""#, &[]),
            (r#""format": "unknown-formatter .""#, &[]),
            (r#""test": "npm run check", "check": "npm test""#, &[]),
            (r#""test": "jest 'open""#, &[]),
        ],
        of_scripts,
    );
}

#[test]
fn each_tool_gets_one_check_of_its_own() {
    assert_rows(
        &[
            (r#""test": "xo && ava && tsd""#, &["xo", "ava", "tsd"]),
            (r#""test": "npm run lint && jest", "lint": "eslint .""#, &["npm run lint", "jest"]),
            (r#""pretest": "npm run lint", "test": "jest", "lint": "eslint .""#, &["npm run lint", "jest"]),
            (r#""test": "eslint . && tsc && mocha""#, &["eslint .", "tsc && mocha"]),
            (r#""test": "eslint . && node test.js""#, &["eslint .", "node test.js"]),
            (r#""coverage": "jest --coverage", "test:watch": "jest --watch", "test": "jest""#, &["npm test"]),
            (r#""test": "vitest", "test:run": "vitest run""#, &["npm run test:run"]),
            (r#""format": "prettier -w .", "format:check": "prettier -c .""#, &["npm run format:check"]),
            (
                r#""test:unit": "jest unit", "test:api": "jest api""#,
                &["npm run test:unit", "npm run test:api"],
            ),
            (
                r#""lint": "run-p lint:*", "lint:js": "eslint .", "lint:css": "stylelint --fix a""#,
                &["npm run lint:js", "stylelint a"],
            ),
            (r#""release": "jest && node scripts/x.js""#, &[]),
        ],
        of_scripts,
    );
}

#[test]
fn what_is_left_out_has_a_reason() {
    let manifest =
        r#"{"scripts": {"test": "cypress run", "lint": "eslint .", "lint:fix": "eslint --fix ."}}"#;
    assert_eq!(
        left_out(&[("package.json", manifest)]),
        [
            "`test` in package.json: it needs a browser, a container or the network",
            "`lint:fix` in package.json: it rewrites files"
        ]
    );
}

#[test]
fn the_package_manager_comes_from_its_field_and_then_from_the_lock_file() {
    let plain = r#"{"scripts": {"test": "jest"}}"#;
    assert_rows(
        &[
            ("package-lock.json", &["npm test"]),
            ("pnpm-lock.yaml", &["pnpm run test"]),
            ("yarn.lock", &["yarn run test"]),
            ("bun.lock", &["bun run test"]),
            ("bun.lockb", &["bun run test"]),
        ],
        |lock| commands(&[("package.json", plain), (lock, "")]),
    );
    let declared = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "vitest"}}"#;
    assert_eq!(
        commands(&[("package.json", declared), ("package-lock.json", "")]),
        ["yarn exec 'vitest run'"]
    );
}

#[test]
fn a_workspace_is_followed_to_its_members() {
    let each = &["packages/a: npm test", "packages/b: npm test"];
    let workspace = |script: &str, second: &str| {
        let root = format!(
            r#"{{"workspaces": ["packages/*", "!packages/old"], "scripts": {{"test": "{script}"}}}}"#
        );
        commands(&[
            ("package.json", &root),
            ("turbo.json", r#"{"tasks": {"test": {"dependsOn": ["^build"]}}}"#),
            ("packages/a/package.json", r#"{"name": "a", "scripts": {"test": "jest"}}"#),
            ("packages/b/package.json", &format!(r#"{{"scripts": {{{second}}}}}"#)),
            ("packages/old/package.json", r#"{"scripts": {"test": "jest"}}"#),
            ("examples/x/package.json", r#"{"scripts": {"test": "jest"}}"#),
        ])
    };
    assert_rows(
        &[
            ("", each),
            ("npm test --workspaces --if-present", each),
            ("pnpm -r test", each),
            ("pnpm --filter a run test", &["npm test", "packages/b: npm test"]),
            ("yarn workspaces foreach -A run test", each),
            ("turbo run test", &["npm test"]),
            ("nx run-many -t test", &["npm test"]),
            ("turbo run test && eslint .", &["turbo run test", "eslint ."]),
            ("jest", &["npm test"]),
        ],
        |script| workspace(script, r#""test": "jest""#),
    );
    assert_eq!(
        workspace("turbo test", r#""test": "vitest""#),
        ["packages/a: npm test", "packages/b: vitest run"]
    );
    assert_eq!(workspace("turbo test", r#""test": "jest", "build": "np""#), each);
}

#[test]
fn a_tool_that_is_set_up_needs_no_script() {
    let manifest = r#"{"devDependencies": {"typescript": "5", "eslint": "9", "prettier": "3"}}"#;
    let of_config = |config: &str| {
        commands(&[("package.json", manifest), ("eslint.config.js", ""), ("tsconfig.json", config)])
    };
    assert_eq!(of_config("{}"), ["eslint .", "tsc --noEmit"]);
    let references = r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#;
    assert_eq!(of_config(references), ["eslint .", "tsc --noEmit -p ./tsconfig.app.json"]);
}

#[test]
fn a_broken_manifest_is_reported_with_its_line() {
    for manifest in ["{\n\"scripts\": {\"a\" \"b\"}}", "{\"scripts\":\n {\"test\": []}}", "\n[]"] {
        let detection = detect(&[("package.json", manifest)]);
        assert_eq!(
            detection.problems.iter().map(|problem| problem.at.unwrap().line).collect::<Vec<_>>(),
            [2],
            "{manifest}"
        );
    }
}
