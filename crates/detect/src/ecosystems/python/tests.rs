use crate::ecosystems::test_project::{assert_rows, commands, detect, left_out};

#[test]
fn settings_and_dependencies_declare_tools() {
    assert_rows(
        &[
            ("pyproject.toml [project]\nname = 'a'", &[]),
            ("pyproject.toml [tool.ruff]\nfix = true", &["ruff check --no-fix"]),
            ("pyproject.toml [tool.ruff.format]", &["ruff check --no-fix", "ruff format --check"]),
            ("pyproject.toml [tool.black]\n[tool.isort]", &["black --check .", "isort --check-only ."]),
            ("pyproject.toml [tool.mypy]\nfiles = ['a']", &["mypy"]),
            (
                "pyproject.toml [dependency-groups]\ndev = ['mypy>=1', 'pytest-cov', 'ruff-lsp']",
                &["mypy app"],
            ),
            ("pyproject.toml [tool.poetry.group.dev.dependencies]\npytest = '*'", &["poetry run pytest"]),
            ("pyproject.toml [tool.uv]\ndev-dependencies = ['pytest']", &["uv run --no-sync pytest"]),
            ("setup.cfg [mypy]\nfiles = a\n[tool:pytest]", &["mypy", "pytest"]),
            ("tox.ini [testenv]\ncommands = pytest {posargs}", &["pytest"]),
            ("pytest.ini ", &["pytest"]),
            ("ruff.toml fix-only = true", &["ruff check --no-fix --no-fix-only"]),
            ("mypy.ini [mypy]", &["mypy app"]),
            ("requirements-dev.txt flake8==7\n# black", &["flake8 --extend-exclude .ccaudit,.venv,venv"]),
            (
                ".flake8 [flake8]\nextend-exclude =\n  a, # b\n  c",
                &["flake8 --extend-exclude a,c,.ccaudit,.venv,venv"],
            ),
        ],
        |row| commands(&[row.split_once(' ').unwrap(), ("app/__init__.py", "")]),
    );
}

#[test]
fn a_tool_runs_in_the_projects_environment() {
    assert_rows(
        &[
            ("uv.lock", &["uv run --no-sync pytest"]),
            ("poetry.lock", &["poetry run pytest"]),
            (".venv/bin/pytest", &[".venv/bin/pytest"]),
            (".venv/bin/pytest uv.lock", &[".venv/bin/pytest"]),
            (".venv/bin/pytest uv.lock PATH/uv", &["uv run --no-sync pytest"]),
            (".venv/bin/python PATH/pytest", &["pytest"]),
        ],
        |names| commands(&names.split(' ').chain(["pytest.ini"]).map(|name| (name, "")).collect::<Vec<_>>()),
    );
}

#[test]
fn a_missing_tool_is_left_out_only_where_the_others_are_installed() {
    let manifest = ("pyproject.toml", "[tool.mypy]\n[tool.pyright]");
    assert_eq!(
        left_out(&[manifest, (".venv/bin/mypy", "")]),
        ["pyright in pyproject.toml: it is not installed"]
    );
    let fresh = detect(&[manifest]);
    assert_eq!((fresh.checks.len(), fresh.notes.len()), (2, 2));
}

#[test]
fn tests_need_no_settings() {
    assert_rows(
        &[
            ("def test_a(): pass", &["pytest"]),
            ("class A(unittest.TestCase): pass", &["python3 -m unittest discover -s tests"]),
        ],
        |text| commands(&[("setup.py", ""), ("tests/test_a.py", text)]),
    );
}

#[test]
fn a_member_gets_the_tools_that_the_root_does_not_run_over_it() {
    let root = "[tool.uv.workspace]\nmembers = ['libs/py/*']\n[tool.ruff]\n[tool.pytest.ini_options]\ntestpaths = ['tests']";
    let files =
        [("pyproject.toml", root), ("libs/py/a/pyproject.toml", "[tool.ruff]"), ("libs/py/a/test_a.py", "")];
    let expected = [
        "uv run --no-sync ruff check --no-fix",
        "uv run --no-sync pytest",
        "libs/py/a: uv run --no-sync pytest",
    ];
    assert_eq!(commands(&files), expected);
}

#[test]
fn a_launcher_that_is_not_on_path_gets_a_note() {
    let files = [("PATH/poetry", ""), ("poetry.lock", ""), ("pytest.ini", "")];
    assert!(detect(&files).notes.is_empty());
    assert_eq!(detect(&files[1..]).notes, ["`poetry` is not on PATH. Install it first."]);
}
