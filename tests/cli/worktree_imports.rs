//! In a linked worktree, a check must test the worktree's code, and not the main checkout's.

use ccaudit_testkit::{Ran, Run, Sandbox};

use crate::sandbox;

const WORKTREE: &str = ".claude/worktrees/w";

fn add_worktree(sandbox: &Sandbox) {
    sandbox.write(".gitignore", ".venv\nnode_modules\n__pycache__\n_version.py\n.claude\n");
    sandbox.commit();
    sandbox.shell(&format!("git worktree add -q {WORKTREE}"));
}

/// Makes an edit in the worktree, and runs the audit there with the main checkout's environment on PATH.
fn run_after(sandbox: &Sandbox, edit: &str) -> Ran {
    let line = format!(
        "export PATH=$PWD/.venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1; cd {WORKTREE}
         git checkout -q .; git clean -qfd; {edit}; ccaudit run a --changed"
    );
    sandbox.command("bash").args(["-c", &line]).ran()
}

/// What installers leave in `site-packages` for an editable install of the folder `$SRC`.
const PATH_FILE: &str = "echo $SRC > app.pth";
const FINDER: &str = r#"echo 'import __editable___app_finder' > app.pth
cat > __editable___app_finder.py <<END
import sys, importlib.util
MAPPING = {'app': '$SRC/app'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
END"#;

fn python_project(install: &str, command: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("src/app/__init__.py", "from . import _version\n");
    sandbox.write("src/app/_version.py", "");
    sandbox.write("src/app/sums.py", "ANSWER = 42\n");
    sandbox.write("tests/test.py", "from app.sums import ANSWER\nassert ANSWER == 42, 'wrong answer'\n");
    sandbox.check("a/tests.sh", "", &command.replace("MAIN", sandbox.project.to_str().unwrap()));
    sandbox.shell(&format!(
        "python3 -m venv --without-pip .venv; SRC=$PWD/src; cd .venv/lib/python*/site-packages\n{install}"
    ));
    add_worktree(&sandbox);
    sandbox
}

#[test]
fn an_editable_install_of_the_main_checkout_imports_the_worktree() {
    for install in [PATH_FILE, FINDER] {
        for command in
            ["python tests/test.py", "PYTHONPATH=x:$PYTHONPATH MAIN/.venv/bin/python tests/test.py"]
        {
            let sandbox = python_project(install, command);
            for (edit, expected) in [
                ("echo '# note' >> src/app/sums.py", "PASS"),
                ("echo 'ANSWER = 41' > src/app/sums.py", "wrong answer"),
                ("rm src/app/sums.py", "No module named 'app.sums'"),
                ("rm -r src", "No module named 'app'"),
                ("mv src/app/sums.py src/app/new.py; sed -i s/sums/new/ tests/test.py", "PASS"),
            ] {
                let ran = run_after(&sandbox, edit);
                assert!(ran.stdout.contains(expected), "{install}\n{command}\n{edit}\n{ran}");
            }
        }
    }
}

#[test]
fn a_check_that_keeps_us_from_redirecting_python_does_not_pass() {
    for install in [PATH_FILE, FINDER] {
        for command in ["PYTHONPATH=tests python tests/test.py", "MAIN/.venv/bin/python -I tests/test.py"] {
            let sandbox = python_project(install, command);
            let ran = run_after(&sandbox, "echo 'ANSWER = 41' > src/app/sums.py");
            assert!(
                ran.code == Some(1) && ran.stdout.contains("has an editable install"),
                "{command}\n{ran}"
            );
            let ran = run_after(&sandbox, "echo '# note' >> tests/test.py");
            assert_eq!(ran.code, Some(0), "{command}\n{ran}");
        }
        let sandbox =
            python_project(install, "touch src/app/_version.py; PYTHONPATH=$PWD/src python tests/test.py");
        let ran = run_after(&sandbox, "echo '# note' >> src/app/sums.py");
        assert_eq!(ran.code, Some(0), "{ran}");
    }
}

#[test]
fn the_main_checkout_keeps_its_environment() {
    let sandbox = python_project(PATH_FILE, r#"[ -z "${PYTHONPATH-}${NODE_OPTIONS-}" ]"#);
    sandbox.shell("ccaudit run a");
}

fn node_project(command: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("package.json", r#"{"workspaces": ["packages/*"]}"#);
    sandbox.write("packages/lib/package.json", r#"{"name": "@our/lib", "main": "index.js"}"#);
    sandbox.write("packages/lib/index.js", "module.exports = 42;\n");
    sandbox.write("test.cjs", "require('assert').equal(require('@our/lib'), 42);\n");
    sandbox.write("test.mjs", "import answer from '@our/lib'; process.exitCode = answer - 42;\n");
    sandbox.check("a/tests.sh", "", command);
    sandbox.shell(LINK_WORKSPACE);
    add_worktree(&sandbox);
    std::os::unix::fs::symlink(which::which("node").unwrap(), sandbox.root.join("bin/node")).unwrap();
    sandbox
}

const LINK_WORKSPACE: &str = "mkdir -p node_modules/@our; ln -s ../../packages/lib node_modules/@our/lib";
const BREAK_LIBRARY: &str = "echo 'module.exports = 41' > packages/lib/index.js";

#[test]
fn a_pass_on_the_main_checkouts_workspace_package_is_an_error() {
    for command in ["node test.cjs", "node test.mjs", "NODE_OPTIONS=--no-warnings node test.cjs"] {
        let sandbox = node_project(command);
        let ran = run_after(&sandbox, BREAK_LIBRARY);
        let names_package = ran.to_string().contains("loaded `[ROOT]/project/packages/lib`");
        assert!(
            ran.code == Some(1) && names_package && ran.stdout.contains("npm install"),
            "{command}\n{ran}"
        );
        for harmless in ["echo >> test.cjs", "touch packages/lib/README.md"] {
            let ran = run_after(&sandbox, harmless);
            assert_eq!(ran.code, Some(0), "{command}\n{harmless}\n{ran}");
        }
        let ran = run_after(&sandbox, &format!("{LINK_WORKSPACE}; echo >> packages/lib/index.js"));
        assert_eq!(ran.code, Some(0), "{command}\n{ran}");
        let ran = run_after(&sandbox, BREAK_LIBRARY);
        assert!(ran.stdout.contains("FAIL") && !ran.stdout.contains("npm install"), "{command}\n{ran}");
    }
}

#[test]
fn a_check_that_loads_no_workspace_package_is_not_affected() {
    let ran = run_after(&node_project("node --check packages/lib/index.js"), BREAK_LIBRARY);
    assert_eq!(ran.code, Some(0), "{ran}");
}

#[test]
fn a_check_that_cannot_be_watched_is_not_affected_by_a_package_that_nothing_imports() {
    let sandbox = node_project("NODE_OPTIONS= node --check packages/lib/index.js");
    let ran = run_after(&sandbox, &format!("rm test.?js; {BREAK_LIBRARY}"));
    assert_eq!(ran.code, Some(0), "{ran}");
}
