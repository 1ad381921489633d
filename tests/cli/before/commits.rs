//! Which content is audited before a commit.

use super::Answer::{Fails, Ignored, Passes, Unforeseen};
use super::{ask, check, project, reason};

#[test]
fn a_staged_problem_counts_though_the_work_tree_is_fixed() {
    check(
        "commit",
        "echo BAD >a.py; git add a.py; echo repaired >a.py; echo more >b.py",
        &[
            ("git commit -m x", Fails),
            ("git commit -m --dry-run", Fails),
            ("git commit -uall -m x", Fails),
            ("git commit -m \"$(cat <<'EOF'\nA message\nEOF\n)\"", Fails),
            ("git add b.py && git commit -m x", Fails),
            ("git commit -i b.py -m x", Fails),
            ("git commit b.py -m x", Passes),
            ("git commit -am x", Passes),
            ("git add -A && git commit -m x", Passes),
            ("git add -u; git commit -m x", Passes),
            ("cd sub && git add ../a.py && git commit -m x", Passes),
            ("git reset -q && git add b.py && git commit -m x", Passes),
            ("git restore --staged a.py && git add b.py && git commit -m x", Passes),
            ("git rm -f a.py && git add b.py && git commit -m x", Passes),
            ("git mv b.py d.py && git commit -m x", Fails),
            ("git checkout -b topic && git commit -m x", Fails),
            ("git commit --dry-run", Ignored),
            ("git push", Ignored),
        ],
    );
}

#[test]
fn a_problem_that_is_not_in_the_commit_does_not_count() {
    check(
        "commit",
        "echo more >a.py; git add a.py; echo BAD >sub/c.py; mkdir new; echo BAD >new/d.py",
        &[
            ("git commit -m x", Passes),
            ("git commit -m 'do not git commit -a'", Passes),
            ("git add -n . && git commit -m x", Passes),
            ("git add *.py && git commit -m x", Passes),
            ("git add '*.py' && git commit -m x", Fails),
            ("git add . ':!sub' ':!new' && git commit -m x", Passes),
            ("git commit -m x && git add -A", Passes),
            ("git commit -a -m x", Fails),
            ("git commit -m x -- sub/c.py", Fails),
            ("git -C new add . && git commit -m x", Fails),
            ("for f in a.py new; do git add $f; git commit -m x; done", Fails),
        ],
    );
}

#[test]
fn an_amended_commit_is_judged_whole() {
    let cases = [
        ("git commit --amend --no-edit", Fails),
        ("git commit --amend -a --no-edit", Passes),
        ("git reset --soft HEAD~1 && git commit -m x", Fails),
        ("git commit --allow-empty -m x", Ignored),
    ];
    check("commit", "echo BAD >a.py; git commit -qam x; echo repaired >a.py", &cases);
}

#[test]
fn a_first_commit_and_one_in_a_worktree_are_judged() {
    let cases = [("git commit -m x", Fails), ("git add . && git commit -m x", Passes)];
    check("commit", "rm -rf .git; git init -q; echo BAD >a.py; git add .; echo repaired >a.py", &cases);
    check("commit", "rm -rf .git", &[("git init && git add . && git commit -m x", Unforeseen)]);
    check(
        "commit",
        "git worktree add -q ../side; echo BAD >../side/a.py; echo more >a.py; git update-index --split-index",
        &[("git -C ../side commit -am x", Fails), ("git commit -am x", Passes)],
    );
}

#[test]
fn a_change_that_cannot_be_foreseen_matters_only_if_the_commit_takes_it() {
    check(
        "commit",
        "echo more >a.py; git add a.py; printf 'git add -A\\ngit commit -m x\\n' >save.sh",
        &[
            ("black . && git add -A && git commit -m x", Unforeseen),
            ("echo BAD >b.py && git commit -am x", Unforeseen),
            ("sed -i s/a/b/ b.py; git commit b.py -m x", Unforeseen),
            ("python3 -c 'import gen' && git commit -am x", Unforeseen),
            ("git stash pop && git commit -m x", Unforeseen),
            ("git add -p && git commit -m x", Unforeseen),
            ("git add $(cat list) && git commit -m x", Unforeseen),
            ("git add missing.py; git commit -m x", Unforeseen),
            ("GIT_INDEX_FILE=other git commit -m x", Unforeseen),
            ("cd \"$(find-it)\" && git commit -m x", Unforeseen),
            ("git worktree add ../w && cd ../w && git commit -am x", Unforeseen),
            ("pytest && git commit -m x", Passes),
            ("echo BAD >b.py && git add a.py && git commit -m x", Passes),
            ("git status | head >/tmp/status; ls && git add -A && git commit -m x 2>&1 | tail -3", Passes),
            ("git commit -am x && black .", Passes),
            ("bash save.sh", Passes),
            ("mkdir -p new || true && git add -A && git commit -m x", Passes),
            ("rm -f .git/index.lock && git commit -am x", Passes),
            ("cp saved .git/index && git commit -m x", Unforeseen),
            ("[ -f missing ] && git add b.py; git commit -m x", Unforeseen),
        ],
    );
}

#[test]
fn the_end_of_a_merge_is_judged() {
    let conflict =
        "git switch -qc topic; echo one >a.py; git commit -qam x; git switch -q main; echo two >a.py
        git commit -qam x; git merge -q topic || true; echo BAD >a.py";
    let cases = [("git add a.py && git commit --no-edit", Fails), ("git commit --no-edit", Unforeseen)];
    check("commit", conflict, &cases);
    check("commit", &format!("{conflict}; echo three >a.py"), &[("git commit -a --no-edit", Passes)]);
}

#[test]
fn a_denial_names_the_one_place_at_which_to_split_the_call() {
    let sandbox = project();
    sandbox.write("package.json", r#"{"scripts": {"test": "eslint . && jest"}}"#);
    for (before, first, rest) in [
        ("commit", &["pytest"][..], "git add -A && git commit -m x"),
        ("commit", &["ruff check .", "pytest -q"], "git add -A && git commit -m x"),
        ("commit", &["black .", "git add a.py", "pytest"], "git commit -am x"),
        ("commit", &["npm test"], "git add -A && git commit -m x"),
        ("push", &["git pull", "pytest"], "git commit -am x && git push"),
    ] {
        let reply = ask(&sandbox, before, &format!("{} && {rest}", first.join(" && ")));
        let advice = format!("up to and including `{}`", first[first.len() - 1]);
        assert!(reason(&reply).contains(&advice), "{reply}");
        assert!(ask(&sandbox, before, rest).is_null(), "{rest}");
    }
    let reply = ask(&sandbox, "commit", "git commit -m x $(cat list)");
    assert!(reason(&reply).contains("Write out the names"), "{reply}");
}
