use crate::ecosystems::test_project::{assert_rows, commands, detect};

#[test]
fn a_target_is_judged_by_its_recipe_and_its_prerequisites() {
    assert_rows(
        &[
            ("test:\n\tpytest\nlint: ; @flake8\nclean:\n\trm -rf build", &["make test", "make lint"]),
            ("check: lint test\nlint:\n\tflake8\ntest:\n\tpytest", &["make lint", "make test"]),
            ("lint:\n\tflake8\n\tmypy \\\n\t  src", &["flake8", "mypy src"]),
            ("test: app\n\t./run-tests\napp: a.c\n\t$(CC) -o $@ $<", &["make test"]),
            ("test: deploy\n\tpytest\ndeploy:\n\tkubectl apply -f .", &[]),
            ("test: venv\n\tpytest\nvenv:\n\tpip install -e .\n\ttouch venv", &["pytest"]),
            ("test:\n\t$(MAKE) serve\n\tpytest\nserve:\n\tpython -m http.server", &[]),
            ("RUFF := ruff\nFLAGS = -q\nFLAGS += --fix\nlint:\n\t$(RUFF) check ${FLAGS}", &["ruff check -q"]),
            ("lint: FLAGS = --fix\nlint:\n\truff check $(FLAGS)", &[]),
            ("include rules.mk", &["make lint"]),
            ("define RUN\nblack .\nendef\nfmt:\n\t$(RUN)", &["black --check ."]),
            ("fmt:\n\truff format\n\tcargo fmt --all", &["ruff format --check", "cargo fmt --check --all"]),
            ("fmt:\n\tgofmt -w .", &["gofmt -l . | (! grep .)"]),
            ("lint:\n\tgofmt -l .", &["gofmt -l . | (! grep .)"]),
            ("lint:\n\ttest -z \"$$(gofmt -l .)\"", &["make lint"]),
            ("lint:\n\t@out=$$(gofmt -l .); if [ -n \"$$out\" ]; then exit 1; fi", &["make lint"]),
            ("lint:\n\tfind . -name '*.go' | xargs gofmt -w", &[]),
            ("lint:\n\t-flake8", &["flake8"]),
            ("lint:\n\tflake8 --exit-zero", &["flake8"]),
            ("lint:\n\tpre-commit run -a", &[]),
            ("test:\n\ttox", &[]),
            ("test:\n\tdocker compose run app pytest", &[]),
            ("test:\n\t$(shell cat x) a", &[]),
            ("A = $(B) $(B)\nB = $(A) $(A)\ntest: test\n\t$(A)", &[]),
            ("spec:\n\tpytest", &["make -B spec"]),
            (".PHONY: spec\nspec:\n\tpytest", &["make spec"]),
        ],
        |text| commands(&[("Makefile", text), ("rules.mk", "lint:\n\tflake8"), ("spec/a.txt", "")]),
    );
}

#[test]
fn a_target_replaces_the_tool_that_it_runs() {
    let files = [("Makefile", "test:\n\tgo test -race ./..."), ("go.mod", "")];
    assert_eq!(commands(&files), ["make test", "gofmt -l . | (! grep .)", "go vet ./..."]);
    let files =
        [("Makefile", "test:\n\tnpm test"), ("package.json", r#"{"scripts": {"test": "node t.js"}}"#)];
    assert_eq!(commands(&files), ["npm test"]);
    let files = [("Makefile", "lint:\n\truff check ."), ("ruff.toml", "fix = true")];
    assert_eq!(commands(&files), ["ruff check --no-fix ."]);
}

#[test]
fn a_recipe_finds_the_environment_and_does_not_sync_it() {
    let exports = |recipe| detect(&[("Makefile", recipe), (".venv/bin/pytest", "")]).checks.remove(0).exports;
    assert_eq!(exports("test:\n\tpytest"), [r#"PATH="$PWD/.venv/bin:$PATH""#]);
    assert_eq!(exports("test:\n\tuv run pytest"), ["UV_NO_SYNC=1"]);
}

#[test]
fn a_recipe_with_spaces_for_its_tab_is_reported() {
    let detection = detect(&[("Makefile", "lint:\n\tflake8\ntest:\n    pytest")]);
    assert_eq!((detection.checks.len(), detection.problems.iter().next().unwrap().at.unwrap().line), (0, 4));
}
