//! Which commands count as a push, and which commits are audited.

use super::Answer::{Fails, Ignored, Passes, Unforeseen};
use super::{ask, check, project, reason};

const FAULT_REPAIRED_ONLY_ON_DISK: &str = "echo BAD >a.py; git commit -qam x; echo repaired >a.py";

#[test]
fn a_push_is_detected_however_the_command_is_written() {
    let setup = format!(
        r#"{FAULT_REPAIRED_ONLY_ON_DISK}; git config alias.up push; git config alias.ship '!git status && git up'
        git config alias.st status; git clone -q . ../other; echo 'git push' >ship.sh
        printf 'ship:\n\tgit push\n' >Makefile; echo '{{"scripts": {{"ship": "git push"}}}}' >package.json"#
    );
    let pushes = [
        "git push",
        "pytest && git push origin main",
        "git -C sub push",
        "cd ../other && git -C ../project push",
        "timeout 60 env A=1 /usr/bin/git push --no-verify",
        "bash -c 'git push'",
        "sh ship.sh",
        "make ship",
        "npm run ship",
        "git up",
        "git ship",
        "git -c alias.go=push go origin main",
        "p() { git push; }; p",
        "python3 -c \"import subprocess; subprocess.run(['git', 'push'])\"",
        "git push origin \"$(git branch --show-current)\"",
        "git push -o --dry-run",
        "git push origin :old main",
        "gh pr create --fill",
    ];
    let others = [
        "echo \"git push\"",
        "git commit -am 'git push'",
        "cat >notes.sh <<EOF\ngit push\nEOF",
        "git st",
        "git push --dry-run",
        "git push -n",
        "git push --help",
        "git push origin --delete old",
        "git push origin :old",
        "git stash push",
        "gh pr create --dry-run",
        "git -C ../other push",
        "cd ../other && git push",
        "git clone ../remote ../new && cd ../new && git push",
        "ssh server git push",
    ];
    let cases = [pushes.map(|it| (it, Fails)).to_vec(), others.map(|it| (it, Ignored)).to_vec()];
    check("push", &setup, &cases.concat());
}

#[test]
fn a_commit_in_the_same_call_is_part_of_the_push() {
    check(
        "push",
        FAULT_REPAIRED_ONLY_ON_DISK,
        &[
            ("git commit -am repair && git push", Passes),
            ("git add -A && git commit --amend --no-edit && git push -f", Passes),
            ("git push && git commit -am repair", Fails),
            ("black . && git commit -am x && git push", Unforeseen),
            ("git pull --rebase && git push", Unforeseen),
            ("npm version patch && git push", Unforeseen),
            ("git push origin \"$(cat name)\"", Unforeseen),
            ("git $(cat verb)", Unforeseen),
            ("git stash && git push", Fails),
        ],
    );
    check(
        "push",
        "echo BAD >new.py",
        &[
            ("git push", Ignored),
            ("git add . && git commit -m x && git push", Fails),
            (
                "b=fix-$(date +%s); git switch -c $b && git add . && git commit -m x && git push -u origin $b",
                Fails,
            ),
        ],
    );
}

#[test]
fn the_branch_that_is_pushed_is_judged_and_not_the_one_checked_out() {
    let branches = "git switch -qc bad; echo BAD >a.py; git commit -qam x; git tag -am v1 v1
        git switch -qc good main; echo more >a.py; git commit -qam x; echo BAD >b.py";
    check(
        "push",
        branches,
        &[
            ("git push -u origin good", Passes),
            ("git push -u origin HEAD", Passes),
            ("git push origin bad", Fails),
            ("git push origin good +bad:other", Fails),
            ("git push origin good:bad", Passes),
            ("git push --all", Fails),
            ("git push --tags", Fails),
            ("git push origin tag v1", Fails),
            ("git tag v2 bad && git push origin v2", Fails),
            ("git checkout bad && git push -u origin HEAD", Fails),
            ("git push origin main", Ignored),
            ("gh pr create --head bad --title x", Fails),
            ("gh pr create --title x", Passes),
        ],
    );
    check("push", &format!("{branches}; git config remote.origin.push bad"), &[("git push", Fails)]);
    check(
        "push",
        &format!("{branches}; git push -q origin bad"),
        &[
            ("git push origin bad", Ignored),
            ("git push origin bad:main", Fails),
            ("gh pr create -H bad", Fails),
            ("git remote add second ../second && git push second bad", Fails),
        ],
    );
}

#[test]
fn checks_are_given_the_files_of_the_new_commits_and_none_that_were_merged_in() {
    let sandbox = project();
    sandbox.check("a/lint.sh", "", r#"tr '\0' ' ' <"$CCAUDIT_CHANGED_FILES" >~/files"#);
    sandbox.shell(
        "git commit -qam lint; git switch -qc topic; echo 1 >old.py; git add .; git commit -qm x; git push -qu origin topic
         git switch -q main; echo theirs >b.py; git commit -qam x; git push -q; git switch -q topic
         echo 2 >a.py; git commit -qam x; git merge -q --no-edit main; echo 3 >sub/c.py; git commit -qam x",
    );
    assert!(ask(&sandbox, "push", "git push").is_null());
    assert_eq!(sandbox.read("../home/files"), "a.py sub/c.py ");
    assert!(ask(&sandbox, "push", "gh pr create").is_null());
    assert!(sandbox.read("../home/files").ends_with("a.py old.py sub/c.py "));
}

#[test]
fn a_forbidden_line_counts_whichever_of_the_pushed_commits_added_it() {
    let sandbox = project();
    sandbox.audit("a", "checks:\n  - {name: no marks, forbid: MARK, paths: ['*.py']}");
    sandbox.shell(
        "rm .ccaudit/audits/a/lint.sh; echo MARK >b.py; git add -A; git commit -qm old; git push -q; git switch -qc topic
         echo MARK >a.py; git commit -qam x; echo more >>b.py; git commit -qam x; echo 1 >notes; git add .; git commit -qm x",
    );
    let assert_denied = |command: &str| {
        let reply = ask(&sandbox, "push", command);
        assert!(
            reason(&reply).contains("a.py:1") && !reason(&reply).contains("b.py:1"),
            "{command}: {reply}"
        );
    };
    assert_denied("git push -u origin HEAD");
    sandbox.shell("git push -q origin topic; echo 2 >notes; git commit -qam x");
    let reply = ask(&sandbox, "push", "git push origin topic");
    assert!(reply.is_null(), "{reply}");
    assert_denied("git push origin topic:main");
    sandbox.shell("git switch -q main; git merge -q --no-ff --no-edit topic");
    assert_denied("git push");
    sandbox.shell("echo repaired >a.py; git commit -qam x");
    assert!(ask(&sandbox, "push", "git push").is_null());
}
