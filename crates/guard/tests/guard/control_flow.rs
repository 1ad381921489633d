//! Branches, `||` and loops: the worst way through a script is the one that is judged.

use ccaudit_guard::Response::{Ask, Deny, Off};

use crate::{assert_all, assert_rule};

#[test]
fn a_variable_may_have_the_value_of_any_branch() {
    assert_rule(
        Ask,
        "discard-work",
        &[
            r#"d=src; [ -n "$CI" ] && d=dist; rm -rf $d"#,
            r#"d=dist; [ -n "$CI" ] || d=src; rm -rf $d"#,
            "if make; then d=src; else d=dist; fi; rm -rf $d",
            r#"case "$MODE" in a) d=dist;; b) d=src;; *) d=dist;; esac; rm -rf $d"#,
            "pick() { make && return; d=dist; }; d=src; pick; rm -rf $d",
            "d=src; for x in a b; do make && break; d=dist; done; rm -rf $d",
            "d=src; while make; do d=dist; done; rm -rf $d",
            "d=dist; while make; do rm -rf $d; d=src; done",
            "d=src; make && eval d=dist; rm -rf $d",
        ],
    );
    assert_all(
        Off,
        &[
            "d=src; d=dist; rm -rf $d",
            "d=src; if make; then d=dist; else d=node_modules; fi; rm -rf $d",
            "d=src; if make; then d=dist; else exit 1; fi; rm -rf $d",
            "d=src; make && d=dist && rm -rf $d",
            r#"d=; [ -n "$d" ] && rm -rf "$d"/*"#,
            "m=a; case $m in a) d=dist;; *) d=src;; esac; rm -rf $d",
            "d=src; [ -d dist ] && d=dist; rm -rf $d",
        ],
    );
}

#[test]
fn work_is_saved_only_where_the_saving_ran() {
    assert_rule(
        Ask,
        "discard-work",
        &[
            "if make; then git stash; else git reset --hard; fi",
            "if make; then git stash; fi; git reset --hard",
            "make && git stash; git reset --hard",
            "git stash || git reset --hard",
            "(make && git stash); git reset --hard",
            "bash -c 'make && git stash'; git reset --hard",
        ],
    );
    assert_all(
        Off,
        &[
            "git stash; git reset --hard",
            "git stash || exit 1; git reset --hard",
            "git stash 2>&1 | tail -1 && git reset --hard",
            "git add -A && git commit -m x; git reset --hard",
            "(make && git stash) && git reset --hard",
            "if git stash; then git reset --hard; fi",
            "if ! git stash; then exit; fi; git reset --hard",
        ],
    );
}

#[test]
fn a_cd_that_fails_leaves_the_script_where_it_was() {
    assert_rule(
        Ask,
        "unchecked-cd",
        &[
            "cd biuld; rm -rf *",
            "git pull; cd biuld; rm -rf *",
            "cd src; cd biuld; rm -rf *",
            "cd biuld || echo oops; rm -rf *",
            "cd biuld && make; rm -rf docs",
            "cd biuld; rm *.json",
            "set -e; cd biuld || true; rm -rf *",
        ],
    );
    assert_all(
        Off,
        &[
            "cd dist || { cd ..; exit 1; }; rm -rf *",
            "cd biuld || exit; rm -rf *",
            "set -e; cd biuld; rm -rf *",
            "if cd biuld; then rm -rf *; fi",
            "mkdir -p /tmp/w && cd /tmp/w; rm -rf *",
            "git clone https://example.com/lib.git; cd lib; rm -rf docs",
            "cd biuld; rm -rf node_modules",
            "pushd biuld; popd; rm -rf docs",
        ],
    );
}

#[test]
fn code_that_handles_a_failure_is_judged_however_unlikely_that_is() {
    assert_rule(
        Deny,
        "delete-vital",
        &[
            "true || rm -rf ~",
            "false && rm -rf ~",
            "{ mkdir x; } || rm -rf ~",
            "f() { cd dist; }; f || rm -rf ~",
            "[ -d dist ] || rm -rf ~",
            "[ -d dist ] && exit; rm -rf ~",
            "(exit 0); rm -rf ~",
            "bash -c 'exit'; echo $(exit) | exit; rm -rf ~",
            "return; break; rm -rf ~",
            "i=0; ((i++)); [ $i = 0 ] || rm -rf ~",
            "on=no; . ./settings; [ $on = yes ] && rm -rf ~",
            "case a in a) ;& b) rm -rf ~;; esac",
            "make && cd /tmp; rm -rf *",
        ],
    );
}

#[test]
fn many_branches_stay_within_bounds_and_hide_nothing() {
    let switches: String =
        (0..40).map(|n| format!("make {n} && v{n}=x && flags=\"$flags -{n}\"; ")).collect();
    assert_all(Off, &[&format!("flags=; {switches} cc $flags; rm -rf dist")]);
    assert_rule(
        Ask,
        "discard-work",
        &[&format!("flags=; d=dist; {switches} make && d=src; {switches} rm -rf $d")],
    );
    let values: String = (0..40).map(|n| format!("make {n} && d=dist{n}; ")).collect();
    assert_rule(Ask, "too-complex", &[&format!("{values} rm -rf $d")]);
}
