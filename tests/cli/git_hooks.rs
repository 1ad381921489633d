//! Audits that run from git's own hooks, in real commits.

use ccaudit_testkit::{Run, Sandbox};
use serde_json::json;

use crate::judge::answer;
use crate::sandbox;

/// A test suite that makes a repository, a clone and a worktree of its own, and checks what is in them.
const TEST_SUITE: &str = r#"set -e
project=$PWD
cd "$(mktemp -d)"
git init -q -b main suite
echo fixture > suite/fixture
git -C suite config user.name Suite
cd suite
git config user.email suite@example.com
git add .
git commit -qm fixture
[ "$(git ls-tree -r --name-only HEAD) $(git log --format=%an)" = 'fixture Suite' ]
git init -q --bare ../bare
git --git-dir ../bare config suite.key value
git clone -q . ../clone
cd "$project"
git worktree add -q --detach "$(mktemp -d)/tree"
"#;
const SHOW_STAGED: &str = "git diff --cached --name-only >> ~/staged";

fn repository_with_hook(hook: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.check("a/suite.sh", "", &format!("{TEST_SUITE}\n{SHOW_STAGED}"));
    sandbox.check("a/after.sh", "", SHOW_STAGED);
    sandbox.audit("a", "checks: [{file: after.sh, dependencies: [suite.sh]}]");
    sandbox.shell("mkdir sub; echo 1 | tee one two sub/three");
    sandbox.commit();
    sandbox.program("pre-commit", &format!("[ -z \"$CCAUDIT_AUDIT_DIR\" ] || exit 0\n{hook}"));
    sandbox.shell("ln -s ../../../bin/pre-commit .git/hooks/pre-commit");
    sandbox
}

#[test]
fn a_test_suites_repository_and_the_users_commit_stay_apart() {
    for hook in ["ccaudit run a", "cd sub && ccaudit run a --changed"] {
        for setup in ["", "git worktree add -q ../linked; cd ../linked", "git config core.splitIndex true"] {
            for (commit, committed) in [
                ("git commit -qm x", "two\n"),
                ("git commit -qam x", "one\nsub/three\ntwo\n"),
                ("cd sub; git -c suite.from=parent --literal-pathspecs commit -qm x three", "sub/three\n"),
            ] {
                let sandbox = repository_with_hook(hook);
                let shown = sandbox.shell(&format!(
                    "{setup}
                     cp ~/../project/.git/config ~/config
                     echo 2 | tee one two sub/three >/dev/null; git add two
                     ({commit})
                     cmp ~/../project/.git/config ~/config
                     git fsck --no-dangling
                     git show --format=%an --name-only"
                ));
                let case = format!("{hook}; {setup}; {commit}");
                assert_eq!(shown, format!("Test\n\n{committed}"), "{case}");
                assert_eq!(sandbox.read("../home/staged"), committed.repeat(2), "{case}");
            }
        }
    }
}

#[test]
fn a_program_that_avoids_the_wrapper_sees_the_commit_and_cannot_harm_it() {
    let sandbox = repository_with_hook("ccaudit run a");
    let suite = "PATH=/usr/bin:/bin; git diff --cached --name-only >> ~/staged
                 cd $(mktemp -d); git init -q; git read-tree --empty; touch fixture; git add .";
    sandbox.check("a/suite.sh", "", suite);
    assert_eq!(sandbox.shell("echo 2 > one; git commit -qm x one; git show --format= --name-only"), "one\n");
    assert_eq!(sandbox.read("../home/staged"), "one\none\n");
}

#[test]
fn a_formatter_can_still_stage_its_repair() {
    for commit in ["git add one; git commit -qm x", "git commit -qam x"] {
        let sandbox = repository_with_hook("ccaudit run a");
        sandbox.check("a/suite.sh", "", "echo formatted > one; git add one");
        assert_eq!(sandbox.shell(&format!("echo 2 > one; {commit}; git show HEAD:one")), "formatted\n");
    }
}

#[test]
fn a_repository_that_only_git_dir_points_to_is_still_found() {
    let sandbox = repository_with_hook("ccaudit run a");
    let shown = sandbox.shell(
        "mv .git ../apart; ln -sf ../../bin/pre-commit ../apart/hooks/; echo 2 > one
         export GIT_DIR=~/../apart GIT_WORK_TREE=$PWD
         sed -i '/git worktree/d' .ccaudit/audits/a/suite.sh
         git commit -qm x one; git show --format= --name-only; git config user.name",
    );
    assert_eq!((shown.as_str(), sandbox.read("../home/staged").as_str()), ("one\nTest\n", "one\none\n"));
}

#[test]
fn a_judge_and_a_nested_audit_cannot_harm_the_users_commit() {
    let sandbox = repository_with_hook("ccaudit run outer && ccaudit run judged");
    sandbox.check("outer/nested.sh", "", "ccaudit run a");
    sandbox.check("judged/review.md", "", "Review.");
    let verdict = answer(&json!({ "passed": true }));
    sandbox.program("claude", &format!("({TEST_SUITE}\n{SHOW_STAGED}) >&2 </dev/null || exit\n{verdict}"));
    let ran = sandbox.command("bash").args(["-c", "echo 2 > one; git commit -qam x"]).ran();
    assert_eq!(ran.code, Some(0), "{ran}");
    assert_eq!(sandbox.shell("git show --format= --name-only"), "one\n");
    assert_eq!(sandbox.read("../home/staged"), "one\n".repeat(3));
}
