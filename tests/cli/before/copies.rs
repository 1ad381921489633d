//! The temporary copy of the project, in which checks run before a commit or a push.

use std::time::{Duration, SystemTime};

use super::{ask, project, reason, state};

#[test]
fn a_clean_work_tree_needs_no_copy() {
    let sandbox = project();
    sandbox.check("a/lint.sh", "", "pwd >~/folder");
    sandbox.shell("git add -A");
    assert!(ask(&sandbox, "commit", "git commit -m x").is_null());
    assert_eq!(sandbox.read("../home/folder").trim(), sandbox.project.to_str().unwrap());
}

#[test]
fn the_copy_has_the_commit_staged_and_the_users_dependencies_but_not_their_builds() {
    let sandbox = project();
    sandbox.write(".gitignore", "node_modules/\n.env\ndist/\ntools/\ntarget/\n");
    sandbox.write("packages/lib/index.js", "module.exports = 'committed'");
    sandbox.commit();
    sandbox.shell(
        "mkdir -p node_modules/@own node_modules/left dist tools target; echo A=1 >.env; echo old >dist/out
         echo helper >tools/run; echo {} >target/.rustc_info.json; echo left >node_modules/left/index.js
         ln -s ../../packages/lib node_modules/@own/lib
         echo edited >packages/lib/index.js; echo new >new.py; echo stray >stray.py",
    );
    let script = r#"cd "$(dirname "$0")/../../.."; echo built | tee dist/out target/out >a.py
        { cat node_modules/left/index.js .env tools/run node_modules/@own/lib/index.js; echo
          git diff --cached --name-only; git ls-files --others --exclude-standard; } >~/seen"#;
    sandbox.check("a/lint.sh", "", script);
    let initial = state(&sandbox);
    let reply = ask(&sandbox, "commit", "git add new.py && git commit -m x");
    assert!(reply.is_null(), "{reply}");
    assert_eq!(sandbox.read("../home/seen"), "left\nA=1\nhelper\nmodule.exports = 'committed'\nnew.py\n");
    assert_eq!(state(&sandbox), initial);
}

#[test]
fn an_editable_python_install_imports_the_copy() {
    let sandbox = project();
    sandbox.write("src/lib.py", "ANSWER = 1\n");
    sandbox.check(
        "a/lint.sh",
        "",
        ".venv/bin/python -B -c 'import lib; assert lib.ANSWER == 1, lib.__file__'",
    );
    sandbox.commit();
    sandbox.shell(
        r#"python3 -m venv --without-pip .venv; echo "$PWD/src" >"$(echo .venv/lib/*/site-packages)/lib.pth"
        echo 'ANSWER = 2' >src/lib.py; git add src; echo 'ANSWER = 1 # again' >src/lib.py"#,
    );
    let reply = ask(&sandbox, "commit", "git commit -m x");
    assert!(
        reason(&reply).contains(&format!("AssertionError: {}/src/lib.py", sandbox.project.display())),
        "{reply}"
    );
    assert!(ask(&sandbox, "commit", "git commit -am x").is_null());
}

#[test]
fn an_uncommitted_audit_with_a_folder_of_its_own_runs_in_the_copy() {
    let sandbox = project();
    sandbox.shell(
        "git rm -rq --cached .ccaudit; git commit -qm x; echo BAD >sub/c.py; git add sub; echo ok >sub/c.py",
    );
    sandbox.check("a/lint.sh", "", "! grep -Hn BAD c.py");
    sandbox.audit("a", "cwd: ../../../sub");
    let reply = ask(&sandbox, "commit", "git commit -m x");
    assert!(reason(&reply).contains("c.py:1"), "{reply}");
}

#[test]
fn the_copy_has_the_files_of_a_submodule() {
    let sandbox = project();
    sandbox.check("a/lint.sh", "", r#"test -f inner/a.py && tr '\0' ' ' <"$CCAUDIT_CHANGED_FILES" >~/files"#);
    sandbox.shell("git -c protocol.file.allow=always submodule add -q -b main \"$PWD/../remote\" inner");
    sandbox.commit();
    sandbox.shell("echo more >a.py");
    let initial = state(&sandbox);
    let reply = ask(&sandbox, "commit", "git add -A && git commit -m x");
    assert!(reply.is_null(), "{reply}");
    assert_eq!((sandbox.read("../home/files"), state(&sandbox)), ("a.py ".to_owned(), initial));
}

#[test]
fn a_signal_leaves_no_copy_behind() {
    let sandbox = project();
    sandbox.check("a/lint.sh", "", "kill -TERM $(cat ~/pid); sleep 60");
    sandbox.write("../home/call", super::payload(&sandbox, "git commit -am x").to_string());
    let hook = "echo $$ >~/pid; exec ccaudit run a --before commit <~/call";
    assert_eq!(sandbox.shell(&format!("bash -c '{hook}' || echo $?; ls -A ../tmp")), "143\n");
}

#[test]
fn old_and_spare_build_folders_are_removed_unless_they_are_in_use() {
    let sandbox = project();
    sandbox.write(".gitignore", "target/\n");
    sandbox.write("target/.rustc_info.json", "{}");
    sandbox.check("a/lint.sh", "", "echo >>target/runs; wc -l <target/runs >~/runs");
    let builds = sandbox.project.join("../home/.cache/ccaudit/builds");
    let add = |name: &str, days: u64| {
        std::fs::create_dir_all(builds.join(name).join("debug")).unwrap();
        let lock = std::fs::File::create(builds.join(format!("{name}.lock"))).unwrap();
        lock.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60)).unwrap();
        lock
    };
    let left_after_a_commit = || {
        assert!(ask(&sandbox, "commit", "git add -A && git commit -m x").is_null());
        sandbox.shell("cd ~/.cache/ccaudit/builds; echo x*/")
    };
    let in_use = add("x30", 30);
    in_use.lock().unwrap();
    drop([add("x15", 15), add("x13", 13)]);
    assert_eq!(left_after_a_commit(), "x13/ x30/\n");
    in_use.unlock().unwrap();
    drop([add("x1", 1), add("x2", 2), add("x3", 3)]);
    assert_eq!(left_after_a_commit(), "x1/ x2/ x3/\n");
    assert_eq!(sandbox.read("../home/runs").trim(), "2");
}
